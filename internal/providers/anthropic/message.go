package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

const api = "anthropic"

type block = anthropic.ContentBlockParamUnion

func conversation(messages []provider.Message) []anthropic.MessageParam {
	var (
		turns []anthropic.MessageParam
		// The cache ends at the last result. What follows one, such as a page's snapshot, is not sent again.
		lastResult, lastText *anthropic.CacheControlEphemeralParam
	)
	for _, run := range wire.Turns(messages) {
		var blocks []block
		for _, m := range run {
			switch m.From {
			case provider.Assistant:
				blocks = append(blocks, assistantBlocks(m)...)
			case provider.ToolResult:
				result := anthropic.NewToolResultBlock(m.CallID, wire.Text(m), m.Failed)
				blocks, lastResult = append(blocks, result), result.GetCacheControl()
			default:
				text := anthropic.NewTextBlock(wire.Text(m))
				blocks, lastText = append(blocks, text), text.GetCacheControl()
			}
		}
		if run[0].From == provider.Assistant {
			turns = append(turns, anthropic.NewAssistantMessage(blocks...))
		} else {
			turns = append(turns, anthropic.NewUserMessage(blocks...))
		}
	}
	if mark := cmp.Or(lastResult, lastText); mark != nil {
		*mark = anthropic.NewCacheControlEphemeralParam()
	}
	return turns
}

// assistantBlocks gives back a reply's own blocks, or, if pawl has edited the
// message since, its reasoning followed by what it says now.
func assistantBlocks(m provider.Message) []block {
	kept := wire.Kept[[]json.RawMessage](api, m)
	verbatim := wire.Unedited(m, readBlocks(kept))
	var blocks []block
	for _, raw := range kept {
		if isReasoning(raw) || (verbatim && !isBlank(raw)) {
			blocks = append(blocks, param.Override[block](raw))
		}
	}
	if verbatim {
		return blocks
	}
	if text := wire.Text(m); text != "" {
		blocks = append(blocks, anthropic.NewTextBlock(text))
	}
	for _, call := range m.Calls {
		blocks = append(blocks, anthropic.NewToolUseBlock(call.ID, wire.Arguments(call), call.Name))
	}
	return blocks
}

func isReasoning(raw json.RawMessage) bool {
	kind := gjson.GetBytes(raw, "type").Str
	return kind == "thinking" || kind == "redacted_thinking"
}

// isBlank finds text that the API may send, but does not accept.
func isBlank(raw json.RawMessage) bool {
	return gjson.GetBytes(raw, "type").Str == "text" && strings.TrimSpace(gjson.GetBytes(raw, "text").Str) == ""
}

func readBlocks(blocks []json.RawMessage) provider.Message {
	m := provider.Message{From: provider.Assistant}
	for _, raw := range blocks {
		switch b := gjson.ParseBytes(raw); b.Get("type").Str {
		case "text":
			m.Text += b.Get("text").Str
		case "tool_use":
			m.Calls = append(m.Calls, provider.Call{ID: b.Get("id").Str, Name: b.Get("name").Str, Arguments: b.Get("input").String()})
		}
	}
	return m
}

func readReply(message *anthropic.Message) (provider.Reply, error) {
	if message == nil || (!message.JSON.Content.Valid() && message.StopReason == "") {
		return provider.Reply{}, wire.BadReply("the reply has no content")
	}
	var blocks []json.RawMessage
	for _, b := range message.Content {
		blocks = append(blocks, json.RawMessage(b.RawJSON()))
	}
	usage := message.Usage
	reply := provider.Reply{Message: readBlocks(blocks), Stop: provider.Finished, Raw: json.RawMessage(message.RawJSON()), Usage: provider.Usage{
		// Anthropic alone leaves the cache out of its input tokens.
		InputTokens:      int(usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens),
		OutputTokens:     int(usage.OutputTokens),
		CachedTokens:     int(usage.CacheReadInputTokens),
		CacheWriteTokens: int(usage.CacheCreationInputTokens),
	}}
	if slices.ContainsFunc(blocks, isReasoning) {
		reply.Message.Opaque = wire.Keep(api, blocks)
	}
	switch message.StopReason {
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded, anthropic.StopReasonPauseTurn:
		reply.Stop = provider.CutOff
	case anthropic.StopReasonRefusal:
		reply.Stop, reply.Message.Text = provider.Refusal, cmp.Or(reply.Message.Text, message.StopDetails.Explanation)
	}
	return reply, nil
}
