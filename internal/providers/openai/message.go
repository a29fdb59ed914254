package openai

import (
	"encoding/json"
	"slices"

	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

const api = "responses"

type item = responses.ResponseInputItemUnionParam

func input(messages []provider.Message) []item {
	var items []item
	for _, m := range messages {
		switch m.From {
		case provider.Assistant:
			items = append(items, assistantItems(m)...)
		case provider.ToolResult:
			result := responses.ResponseInputItemParamOfFunctionCallOutput(wire.Text(m))
			result.OfFunctionCallOutput.CallID = param.NewOpt(m.CallID)
			items = append(items, result)
		default:
			items = append(items, responses.ResponseInputItemParamOfMessage(wire.Text(m), responses.EasyInputMessageRoleUser))
		}
	}
	return items
}

// assistantItems gives back a reply's own items, with the calls as pawl has them now. The API refuses
// reasoning without the item that followed it, so a reply that pawl rewrote, or that has nothing else, goes without.
func assistantItems(m provider.Message) []item {
	kept := wire.Kept[[]json.RawMessage](api, m)
	original, _ := readItems(kept)
	var items, reasoning []item
	calls := m.Calls
	for _, raw := range kept {
		switch {
		case isReasoning(raw):
			reasoning = append(reasoning, param.Override[item](raw))
			continue
		case gjson.GetBytes(raw, "type").Str != "function_call":
		case len(calls) > 0 && calls[0].ID == gjson.GetBytes(raw, "call_id").Str:
			raw, _ = sjson.SetBytes(raw, "name", calls[0].Name) // It is an object, as it has a type.
			raw, _ = sjson.SetBytes(raw, "arguments", string(wire.Arguments(calls[0])))
			calls = calls[1:]
		default:
			reasoning = nil
			continue
		}
		items, reasoning = append(append(items, reasoning...), param.Override[item](raw)), nil
	}
	if len(items) > 0 && len(calls) == 0 && m.Text == original.Text {
		return items
	}
	items = nil
	if text := wire.Text(m); text != "" {
		items = append(items, responses.ResponseInputItemParamOfMessage(text, responses.EasyInputMessageRoleAssistant))
	}
	for _, call := range m.Calls {
		items = append(items, responses.ResponseInputItemParamOfFunctionCall(string(wire.Arguments(call)), call.ID, call.Name))
	}
	return items
}

func isReasoning(raw json.RawMessage) bool { return gjson.GetBytes(raw, "type").Str == "reasoning" }

func hasPhase(raw json.RawMessage) bool { return gjson.GetBytes(raw, "phase").Str != "" }

func readItems(items []json.RawMessage) (m provider.Message, refused bool) {
	m.From = provider.Assistant
	for _, raw := range items {
		switch output := gjson.ParseBytes(raw); output.Get("type").Str {
		case "message":
			for _, part := range output.Get("content").Array() {
				m.Text += part.Get("text").Str + part.Get("refusal").Str
				refused = refused || part.Get("type").Str == "refusal"
			}
		case "function_call":
			m.Calls = append(m.Calls, provider.Call{ID: output.Get("call_id").Str, Name: output.Get("name").Str, Arguments: output.Get("arguments").String()})
		}
	}
	return m, refused
}

func readReply(response *responses.Response) (provider.Reply, error) {
	if response == nil || !response.JSON.Output.Valid() || response.Status == responses.ResponseStatusFailed {
		return provider.Reply{}, wire.BadReply("the reply has no output")
	}
	var items []json.RawMessage
	for _, output := range response.Output {
		items = append(items, json.RawMessage(output.RawJSON()))
	}
	message, refused := readItems(items)
	if slices.ContainsFunc(items, isReasoning) || slices.ContainsFunc(items, hasPhase) {
		message.Opaque = wire.Keep(api, items)
	}
	usage := response.Usage
	reply := provider.Reply{Message: message, Stop: provider.Finished, Raw: json.RawMessage(response.RawJSON()), Usage: provider.Usage{
		InputTokens:      int(usage.InputTokens),
		OutputTokens:     int(usage.OutputTokens),
		CachedTokens:     int(usage.InputTokensDetails.CachedTokens),
		CacheWriteTokens: int(usage.InputTokensDetails.CacheWriteTokens),
	}}
	switch {
	case refused, response.IncompleteDetails.Reason == "content_filter":
		reply.Stop = provider.Refusal
	case response.Status == responses.ResponseStatusIncomplete:
		reply.Stop = provider.CutOff
	}
	return reply, nil
}
