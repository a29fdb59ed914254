package modeltest

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// The shapes follow ChatCompletion and ChatCompletionChunk in openai-go.
var chatFormat = format{
	endpoint:   regexp.MustCompile(`/chat/completions$`),
	read:       readChat,
	reply:      chatReply,
	events:     chatEvents,
	failure:    openAIFailure,
	models:     object{"object": "list", "data": []object{{"id": ModelName, "object": "model", "created": 1, "owned_by": "modeltest"}}},
	overloaded: http.StatusServiceUnavailable,
	tooLong:    "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.",
	wrongKey:   openAIWrongKey,
}

var openAIWrongKey = refusal{http.StatusUnauthorized, "Incorrect API key provided: "}

func openAIFailure(status int, message, _ string) object {
	failure := object{"message": message, "type": "invalid_request_error", "param": nil, "code": nil}
	switch {
	case status == http.StatusUnauthorized:
		failure["code"] = "invalid_api_key"
	case status == http.StatusTooManyRequests:
		failure["type"], failure["code"] = "requests", "rate_limit_exceeded"
	case status == http.StatusServiceUnavailable:
		failure["type"], failure["code"] = "service_unavailable_error", "server_is_overloaded"
	case status >= http.StatusInternalServerError:
		failure["type"] = "server_error"
	case strings.Contains(message, " context "):
		failure["code"] = "context_length_exceeded"
	}
	return object{"error": failure}
}

func readChat(body gjson.Result, req *Request) {
	req.Tools = stringsOf(body.Get("tools.#.function.name"))
	for _, m := range body.Get("messages").Array() {
		message := Message{Role: m.Get("role").Str, Text: textOf(m.Get("content")), CallID: m.Get("tool_call_id").Str}
		if message.Role == "system" {
			req.System += message.Text
			continue
		}
		for _, c := range m.Get("tool_calls").Array() {
			message.Calls = append(message.Calls, Call{c.Get("id").Str, c.Get("function.name").Str, c.Get("function.arguments").String()})
		}
		req.Messages = append(req.Messages, message)
	}
}

func chatReply(req Request, reply Reply) object {
	message := object{"role": "assistant", "content": nil, "refusal": nil}
	if reply.Fault == Refusal {
		message["refusal"] = reply.Text
	} else if reply.Text != "" {
		message["content"] = reply.Text
	}
	if reply.Reasoning != "" {
		message["reasoning_content"] = reply.Reasoning
	}
	var calls []object
	for _, c := range reply.Calls {
		calls = append(calls, chatCall(c, c.Arguments, reply))
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	return object{
		"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": req.Model, "usage": chatUsage(reply.Usage),
		"choices": []object{{"index": 0, "message": message, "finish_reason": chatFinish(reply), "logprobs": nil}},
	}
}

// chatCall carries the signature where Gemini's compatible endpoint puts it.
func chatCall(c Call, arguments string, reply Reply) object {
	call := object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": arguments}}
	if reply.Reasoning != "" {
		call["extra_content"] = object{"google": object{"thought_signature": Signature(reply.Reasoning)}}
	}
	return call
}

func chatFinish(reply Reply) string { return stopWord(reply, "stop", "tool_calls", "length", "stop") }

func chatUsage(u Usage) object {
	return object{
		"prompt_tokens": u.Input, "completion_tokens": u.Output, "total_tokens": u.Input + u.Output,
		"prompt_tokens_details": object{"cached_tokens": u.Cached},
	}
}

func chatEvents(req Request, reply Reply) []any {
	chunk := func(delta object, finish any) object {
		return object{
			"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": req.Model,
			"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}},
		}
	}
	events := []any{chunk(object{"role": "assistant"}, nil)}
	for _, half := range halves(reply.Text) {
		events = append(events, chunk(object{"content": half}, nil))
	}
	for i, c := range reply.Calls {
		arguments := halves(c.Arguments)
		first, rest := chatCall(c, arguments[0], reply), object{"function": object{"arguments": arguments[1]}}
		for _, piece := range []object{first, rest} {
			piece["index"] = i
			events = append(events, chunk(object{"tool_calls": []object{piece}}, nil))
		}
	}
	last := chunk(object{}, chatFinish(reply))
	last["usage"] = chatUsage(reply.Usage)
	return append(events, last, "[DONE]")
}
