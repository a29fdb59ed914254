package modeltest

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"

	"github.com/tidwall/gjson"
)

const statusOverloaded = 529

// The shapes follow Message and MessageStreamEventUnion in anthropic-sdk-go.
var anthropicFormat = format{
	endpoint:   regexp.MustCompile(`/v1/messages$`),
	read:       readAnthropic,
	reply:      anthropicReply,
	events:     anthropicEvents,
	failure:    anthropicFailure,
	models:     object{"data": []object{{"type": "model", "id": ModelName}}, "has_more": false},
	overloaded: statusOverloaded,
	tooLong:    "prompt is too long: 210000 tokens > 200000 maximum",
	wrongKey:   refusal{http.StatusUnauthorized, "invalid x-api-key: "},
}

func anthropicFailure(status int, message, _ string) object {
	kinds := map[int]string{
		http.StatusBadRequest:      "invalid_request_error",
		http.StatusUnauthorized:    "authentication_error",
		http.StatusForbidden:       "permission_error",
		http.StatusNotFound:        "not_found_error",
		http.StatusTooManyRequests: "rate_limit_error",
		statusOverloaded:           "overloaded_error",
	}
	return object{"type": "error", "error": object{"type": cmp.Or(kinds[status], "api_error"), "message": message}}
}

func readAnthropic(body gjson.Result, req *Request) {
	req.System = textOf(body.Get("system"))
	req.Tools = stringsOf(body.Get("tools.#.name"))
	for _, m := range body.Get("messages").Array() {
		message := Message{Role: m.Get("role").Str, Text: textOf(m.Get("content"))}
		if message.Role == "system" {
			req.System += "\n" + message.Text
			continue
		}
		for _, block := range m.Get("content").Array() {
			switch block.Get("type").Str {
			case "tool_use":
				message.Calls = append(message.Calls, Call{block.Get("id").Str, block.Get("name").Str, block.Get("input").Raw})
			case "tool_result":
				req.Messages = append(req.Messages, Message{Role: "tool", CallID: block.Get("tool_use_id").Str, Text: textOf(block.Get("content"))})
			}
		}
		if message.Text != "" || message.Calls != nil {
			req.Messages = append(req.Messages, message)
		}
	}
}

func anthropicContent(reply Reply) []object {
	content := []object{}
	if reply.Reasoning != "" {
		content = append(content, object{"type": "thinking", "thinking": reply.Reasoning, "signature": Signature(reply.Reasoning)})
	}
	if reply.Text != "" {
		content = append(content, object{"type": "text", "text": reply.Text})
	}
	for _, c := range reply.Calls {
		content = append(content, object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": argumentsObject(c)})
	}
	return content
}

func anthropicReply(req Request, reply Reply) object {
	u := reply.Usage
	return object{
		"id": fmt.Sprint("msg_", req.Turn), "type": "message", "role": "assistant", "model": req.Model, "content": anthropicContent(reply),
		"stop_reason": stopWord(reply, "end_turn", "tool_use", "max_tokens", "refusal"), "stop_sequence": nil,
		"usage": object{
			"input_tokens": u.Input - u.Cached, "output_tokens": u.Output,
			"cache_read_input_tokens": u.Cached, "cache_creation_input_tokens": 0,
		},
	}
}

func anthropicEvents(req Request, reply Reply) []any {
	start := anthropicReply(req, reply)
	stop := object{"stop_reason": start["stop_reason"], "stop_sequence": nil}
	start["content"], start["stop_reason"] = []object{}, nil
	start["usage"].(object)["output_tokens"] = 1 // The count comes at the end.
	events := []any{object{"type": "message_start", "message": start}}
	for i, block := range anthropicContent(reply) {
		deltas := takeDeltas(block)
		events = append(events, object{"type": "content_block_start", "index": i, "content_block": block})
		for _, delta := range deltas {
			events = append(events, object{"type": "content_block_delta", "index": i, "delta": delta})
		}
		events = append(events, object{"type": "content_block_stop", "index": i})
	}
	return append(events,
		object{"type": "message_delta", "delta": stop, "usage": object{"output_tokens": reply.Usage.Output}},
		object{"type": "message_stop"})
}

// takeDeltas empties a block, and returns the deltas that fill it again.
func takeDeltas(block object) []object {
	var deltas []object
	for _, field := range []string{"text", "thinking", "signature"} {
		if value, ok := block[field]; ok {
			deltas = append(deltas, object{"type": field + "_delta", field: value})
			block[field] = ""
		}
	}
	if input, ok := block["input"]; ok {
		for _, half := range halves(encode(input)) {
			deltas = append(deltas, object{"type": "input_json_delta", "partial_json": half})
		}
		block["input"] = object{}
	}
	return deltas
}
