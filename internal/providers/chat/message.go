package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

type object = wire.Object

const api = "chat"

// extras are the fields of a reply that the format does not define. Some
// servers keep signed reasoning there, and refuse the next turn without it.
type extras struct {
	Message fields   `json:"message,omitempty"`
	Calls   []fields `json:"calls,omitempty"`
}

type fields map[string]json.RawMessage

func (f fields) addTo(to object) object {
	for name, value := range f {
		to[name] = value
	}
	return to
}

// writeRequest returns a request's body. OpenAI has renamed the limit on a reply; most other servers have not.
func writeRequest(model string, request provider.Request, renamedLimit bool) object {
	var messages []object
	if request.System != "" {
		messages = append(messages, object{"role": "system", "content": request.System})
	}
	lasting := 0
	for _, m := range request.Messages {
		if messages = append(messages, writeMessage(m)); !m.Passing && wire.Text(m) != "" {
			lasting = len(messages) - 1
		}
	}
	if strings.Contains(model, "anthropic/") {
		markForCache(messages, lasting)
	}
	body := object{"model": model, "messages": messages}
	if len(request.Tools) > 0 {
		body["tools"] = Tools(request.Tools)
	}
	if request.MaxTokens > 0 && renamedLimit {
		body["max_completion_tokens"] = request.MaxTokens
	} else if request.MaxTokens > 0 {
		body["max_tokens"] = request.MaxTokens
	}
	return body
}

// markForCache is for Claude behind a router, which caches only up to a mark: the first message, and
// the last that will be sent again.
func markForCache(messages []object, lasting int) {
	for i, m := range messages {
		if m["content"] == "" {
			continue
		}
		part := object{"type": "text", "text": m["content"]}
		if m["content"] = []object{part}; i == 0 || i == lasting {
			part["cache_control"] = object{"type": "ephemeral"}
		}
	}
}

// Tools returns the definitions of tools. Their properties keep their order, which models follow.
func Tools(tools []provider.Tool) (all []wire.Object) {
	for _, tool := range tools {
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters}
		all = append(all, object{"type": "function", "function": function})
	}
	return all
}

func writeMessage(m provider.Message) object {
	switch m.From {
	case provider.Assistant:
		return assistantMessage(m)
	case provider.ToolResult:
		return object{"role": "tool", "content": wire.Text(m), "tool_call_id": m.CallID}
	}
	return object{"role": "user", "content": wire.Text(m)}
}

func assistantMessage(m provider.Message) object {
	kept := wire.Kept[extras](api, m)
	var calls []object
	for i, c := range m.Calls {
		call := object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": string(wire.Arguments(c))}}
		if i < len(kept.Calls) {
			kept.Calls[i].addTo(call)
		}
		calls = append(calls, call)
	}
	message := kept.Message.addTo(object{"role": "assistant", "content": wire.Text(m)})
	if calls != nil {
		message["tool_calls"] = calls
	}
	return message
}

func readReply(body []byte) (provider.Reply, error) {
	choice := gjson.GetBytes(body, "choices.0")
	message := choice.Get("message")
	if !message.IsObject() {
		return provider.Reply{}, wire.BadReply("the reply has no message: %s", wire.Excerpt(string(body)))
	}
	reply := provider.Reply{Message: readMessage(message), Stop: provider.Finished, Raw: body}
	switch finish, refusal := choice.Get("finish_reason").Str, message.Get("refusal").Str; {
	case finish == "length":
		reply.Stop = provider.CutOff
	case finish == "content_filter", refusal != "":
		reply.Stop, reply.Message.Text = provider.Refusal, cmp.Or(refusal, reply.Message.Text)
	}
	usage := gjson.GetBytes(body, "usage")
	reply.Usage = provider.Usage{
		InputTokens:      int(usage.Get("prompt_tokens").Int()),
		OutputTokens:     int(usage.Get("completion_tokens").Int()),
		CachedTokens:     int(usage.Get("prompt_tokens_details.cached_tokens").Int()),
		CacheWriteTokens: int(usage.Get("prompt_tokens_details.cache_write_tokens").Int()),
	}
	// Some servers leave reasoning out of completion_tokens, and bill it all the same.
	if u := &reply.Usage; u.InputTokens > 0 {
		u.OutputTokens = max(u.OutputTokens, int(usage.Get("total_tokens").Int())-u.InputTokens)
	}
	return reply, nil
}

func readMessage(message gjson.Result) provider.Message {
	m := provider.Message{From: provider.Assistant, Text: readContent(message.Get("content"))}
	kept := extras{Message: fieldsBut(message, "role", "content", "tool_calls", "function_call", "refusal", "annotations", "audio")}
	hasExtras := kept.Message != nil
	for _, call := range message.Get("tool_calls").Array() {
		// String gives an object's JSON, for the servers that send arguments unquoted.
		m.Calls = append(m.Calls, provider.Call{
			ID:        call.Get("id").String(),
			Name:      call.Get("function.name").String(),
			Arguments: call.Get("function.arguments").String(),
		})
		extra := fieldsBut(call, "id", "type", "index", "function")
		kept.Calls, hasExtras = append(kept.Calls, extra), hasExtras || extra != nil
	}
	if old := message.Get("function_call"); m.Calls == nil && old.Get("name").Str != "" {
		m.Calls = []provider.Call{{Name: old.Get("name").Str, Arguments: old.Get("arguments").String()}}
	}
	if hasExtras {
		m.Opaque = wire.Keep(api, kept)
	}
	return m
}

// readContent reads a string or a list of parts.
func readContent(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var b strings.Builder
	for _, part := range content.Array() {
		b.WriteString(part.Str + part.Get("text").Str)
	}
	return b.String()
}

// fieldsBut returns the fields of an object that hold something and are not known, or nil.
func fieldsBut(from gjson.Result, known ...string) fields {
	var rest fields
	for name, value := range from.Map() {
		if name == "" || value.String() == "" || slices.Contains(known, name) {
			continue
		}
		if rest == nil {
			rest = fields{}
		}
		rest[name] = json.RawMessage(value.Raw)
	}
	return rest
}
