package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

type object = map[string]any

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

func (c *Client) params(model string, request provider.Request) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: model}
	if request.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(request.System))
	}
	for _, m := range request.Messages {
		params.Messages = append(params.Messages, writeMessage(m))
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: Schema(tool),
		}))
	}
	// OpenAI has renamed the field; the other servers have not.
	if limit := openai.Int(int64(request.MaxTokens)); request.MaxTokens > 0 && c.endpoint.URL == OpenAI.URL {
		params.MaxCompletionTokens = limit
	} else if request.MaxTokens > 0 {
		params.MaxTokens = limit
	}
	return params
}

// Schema is a tool's parameters as the SDK takes them. Properties keep their order, which models follow.
func Schema(tool provider.Tool) map[string]any {
	schema := object{}
	for name, value := range gjson.ParseBytes(tool.Parameters).Map() {
		schema[name] = json.RawMessage(value.Raw)
	}
	return schema
}

func writeMessage(m provider.Message) openai.ChatCompletionMessageParamUnion {
	switch m.From {
	case provider.Assistant:
		return openai.ChatCompletionMessageParamUnion{OfAssistant: assistantMessage(m)}
	case provider.ToolResult:
		return openai.ToolMessage(wire.Text(m), m.CallID)
	}
	return openai.UserMessage(wire.Text(m))
}

func assistantMessage(m provider.Message) *openai.ChatCompletionAssistantMessageParam {
	kept := wire.Kept[extras](api, m)
	message := &openai.ChatCompletionAssistantMessageParam{}
	message.Content.OfString = openai.String(wire.Text(m))
	message.SetExtraFields(kept.Message.addTo(object{}))
	for i, c := range m.Calls {
		call := &openai.ChatCompletionMessageFunctionToolCallParam{ID: c.ID}
		call.Function.Name, call.Function.Arguments = c.Name, string(wire.Arguments(c))
		if i < len(kept.Calls) {
			call.SetExtraFields(kept.Calls[i].addTo(object{}))
		}
		message.ToolCalls = append(message.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{OfFunction: call})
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
