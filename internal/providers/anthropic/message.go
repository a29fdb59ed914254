package anthropic

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"hash"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

type object = wire.Object

// kept is a reply's Opaque. Its reasoning is signed together with all that came before it, and the
// API refuses it once any of that has changed.
type kept struct {
	Blocks []json.RawMessage `json:"anthropic"`
	// Prefix is the digest of the request that it answered.
	Prefix string `json:"prefix,omitempty"`
}

// A digest follows a request as it is written, without its cache marks.
type digest struct{ hash.Hash }

func (d digest) add(value any) { _ = json.NewEncoder(d).Encode(value) } // Post reports what cannot be encoded.

func (d digest) String() string { return hex.EncodeToString(d.Sum(nil)[:8]) }

var cacheMark = object{"type": "ephemeral"}

// writeRequest returns a request's body, and its digest.
func writeRequest(request provider.Request) (object, string) {
	body, prefix := object{}, digest{sha256.New()}
	prefix.add([]any{request.System, request.Tools})
	if request.System != "" {
		// The tools come before the system prompt, so this mark caches both for every task.
		body["system"] = []object{{"type": "text", "text": request.System, "cache_control": cacheMark}}
	}
	var tools []object
	for _, tool := range request.Tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.Description, "input_schema": tool.Parameters})
	}
	if tools != nil {
		body["tools"] = tools
	}
	body["messages"] = conversation(request.Messages, prefix)
	return body, prefix.String()
}

func conversation(messages []provider.Message, prefix digest) []object {
	var turns []object
	// The cache ends at the last block that the next request will repeat.
	var lasting object
	for _, run := range wire.Turns(messages) {
		role, content := "user", []object{}
		for _, m := range run {
			var blocks []object
			switch m.From {
			case provider.Assistant:
				role, blocks = "assistant", assistantBlocks(m, prefix.String())
			case provider.ToolResult:
				result := []object{textBlock(wire.Text(m))}
				blocks = []object{{"type": "tool_result", "tool_use_id": m.CallID, "content": result, "is_error": m.Failed}}
			default:
				blocks = []object{textBlock(wire.Text(m))}
			}
			prefix.add(blocks)
			content = append(content, blocks...)
			if last := blocks[len(blocks)-1]; !m.Passing && !isReasoning(last) {
				lasting = last
			}
		}
		turns = append(turns, object{"role": role, "content": content})
	}
	if lasting != nil {
		lasting["cache_control"] = cacheMark
	}
	return turns
}

func textBlock(text string) object { return object{"type": "text", "text": text} }

// assistantBlocks gives back a reply's own blocks, or, if pawl has edited the message since, its
// reasoning followed by what it says now. Reasoning is left out unless it still follows its own prefix.
func assistantBlocks(m provider.Message, prefix string) []object {
	var k kept
	_ = json.Unmarshal(m.Opaque, &k) // Another API's data, or none, leaves nothing to give back.
	verbatim := wire.Unedited(m, readBlocks(k.Blocks))
	var blocks []object
	for _, raw := range k.Blocks {
		block := object{}
		for name, value := range gjson.ParseBytes(raw).Map() {
			block[name] = json.RawMessage(value.Raw)
		}
		block["type"] = gjson.GetBytes(raw, "type").Str
		if reasoning := isReasoning(block); reasoning && cmp.Or(k.Prefix, prefix) == prefix || !reasoning && verbatim && !isBlank(raw) {
			blocks = append(blocks, block)
		}
	}
	if verbatim && slices.ContainsFunc(blocks, func(b object) bool { return !isReasoning(b) }) {
		return blocks
	}
	if text := wire.Text(m); text != "" {
		blocks = append(blocks, textBlock(text))
	}
	for _, call := range m.Calls {
		blocks = append(blocks, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": wire.Arguments(call)})
	}
	return blocks
}

func isReasoning(block object) bool {
	return block["type"] == "thinking" || block["type"] == "redacted_thinking"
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

var stops = map[string]provider.Stop{
	"max_tokens":                    provider.CutOff,
	"model_context_window_exceeded": provider.CutOff,
	"pause_turn":                    provider.CutOff,
	"refusal":                       provider.Refusal,
}

func readReply(body []byte, prefix string) (provider.Reply, error) {
	message := gjson.ParseBytes(body)
	content, stop := message.Get("content"), message.Get("stop_reason").Str
	if !content.IsArray() && stop == "" {
		return provider.Reply{}, wire.BadReply("the reply has no content")
	}
	k, reasoned := kept{Prefix: prefix}, false
	for _, b := range content.Array() {
		k.Blocks = append(k.Blocks, json.RawMessage(b.Raw))
		reasoned = reasoned || isReasoning(object{"type": b.Get("type").Str})
	}
	count := func(name string) int { return int(message.Get("usage." + name + "_tokens").Int()) }
	reply := provider.Reply{Message: readBlocks(k.Blocks), Stop: cmp.Or(stops[stop], provider.Finished), Raw: body, Usage: provider.Usage{
		// Anthropic alone leaves the cache out of its input tokens.
		InputTokens:      count("input") + count("cache_read_input") + count("cache_creation_input"),
		OutputTokens:     count("output"),
		CachedTokens:     count("cache_read_input"),
		CacheWriteTokens: count("cache_creation_input"),
	}}
	if reasoned {
		reply.Message.Opaque, _ = json.Marshal(k) // The blocks were just read as JSON.
	}
	if reply.Stop == provider.Refusal {
		reply.Message.Text = cmp.Or(reply.Message.Text, message.Get("stop_details.explanation").Str)
	}
	return reply, nil
}
