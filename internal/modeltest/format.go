package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// A format is what differs between the APIs.
type format struct {
	endpoint *regexp.Regexp
	read     func(body gjson.Result, into *Request)
	reply    func(Request, Reply) object
	events   func(Request, Reply) []any
	failure  func(status int, message, retryAfter string) object
	models   object

	overloaded int    // the status for it
	tooLong    string // the message for it
	// wrongKey is the status and the words, before the key, with which a key is refused.
	wrongKey refusal
}

type refusal struct {
	status  int
	message string
}

var formats = map[API]format{
	Chat:      chatFormat,
	Responses: responsesFormat,
	Anthropic: anthropicFormat,
	Gemini:    geminiFormat,
}

const callIDFormat = "call_t%d_%d"

func readRequest(api API, r *http.Request, body []byte) Request {
	doc := gjson.ParseBytes(body)
	req := Request{API: api, Header: r.Header, Body: body, Model: doc.Get("model").Str, Stream: doc.Get("stream").Bool(), Turn: 1}
	if match := geminiFormat.endpoint.FindStringSubmatch(r.URL.Path); match != nil {
		req.Model, req.Stream = match[1], match[2] == "streamGenerateContent"
	}
	formats[api].read(doc, &req)
	for _, m := range req.Messages {
		if m.Role != "assistant" {
			continue
		}
		for _, call := range m.Calls {
			var turn, index int
			if _, err := fmt.Sscanf(call.ID, callIDFormat, &turn, &index); err == nil {
				req.Turn = turn
			}
		}
		req.Turn++
	}
	return req
}

// complete fills in what a script may leave out.
func complete(req Request, reply Reply) Reply {
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		call := &reply.Calls[i]
		if call.ID == "" {
			call.ID = fmt.Sprintf(callIDFormat, req.Turn, i+1)
		}
		call.Name = offeredAs(call.Name, req.Tools)
	}
	if reply.Usage == (Usage{}) {
		said := render([]Message{{Text: reply.Text, Calls: reply.Calls}})
		reply.Usage = Usage{Input: len(req.Body) / 4, Output: len(said)/4 + 1}
	}
	return reply
}

// offeredAs finds a tool under the prefix that an agent CLI gives to MCP tools.
func offeredAs(name string, offered []string) string {
	for _, tool := range offered {
		if strings.HasPrefix(tool, "mcp_") && strings.HasSuffix(tool, "_"+name) {
			return tool
		}
	}
	return name
}

// unpaired describes a call without a result, or the reverse. Every real API refuses both.
func unpaired(messages []Message) string {
	var open []string
	for _, m := range messages {
		if m.Role == "tool" {
			i := slices.Index(open, m.CallID)
			if i < 0 {
				return fmt.Sprintf("the result for %q follows no such call", m.CallID)
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range m.Calls {
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Sprintf("the call %q has no result", open[0])
	}
	return ""
}

// textOf reads content that is either a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	return strings.Join(stringsOf(content.Get("#.text")), "\n")
}

func stringsOf(list gjson.Result) []string {
	var all []string
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

// argumentsObject is for the APIs that carry arguments as an object, and so cannot carry broken ones.
func argumentsObject(call Call) any {
	if !json.Valid([]byte(call.Arguments)) {
		return object{}
	}
	return json.RawMessage(call.Arguments)
}

// halves splits s in two, as a stream would.
func halves(s string) []string {
	runes := []rune(s)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// stopWord picks an API's word for why a reply ended.
func stopWord(reply Reply, done, calls, length, refusal string) string {
	switch {
	case reply.Fault == Length:
		return length
	case reply.Fault == Refusal:
		return refusal
	case len(reply.Calls) > 0:
		return calls
	}
	return done
}
