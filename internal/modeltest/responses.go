package modeltest

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// The shapes follow Response and ResponseStreamEventUnion in openai-go.
var responsesFormat = format{
	endpoint:   regexp.MustCompile(`/responses$`),
	read:       readResponses,
	reply:      responsesReply,
	events:     responsesEvents,
	failure:    openAIFailure,
	overloaded: http.StatusServiceUnavailable,
	tooLong:    "Your input exceeds the context window of this model. Please adjust your input and try again.",
	wrongKey:   openAIWrongKey,
}

// namespaceMark joins a namespace of tools to the name of one of them.
const namespaceMark = "/_"

func readResponses(body gjson.Result, req *Request) {
	req.System = body.Get("instructions").Str
	req.Tools = responsesTools(body.Get("tools"), "")
	for _, item := range body.Get("input").Array() {
		switch kind, role := item.Get("type").Str, item.Get("role").Str; {
		case kind == "additional_tools":
			req.Tools = append(req.Tools, responsesTools(item.Get("tools"), "")...)
		case kind == "function_call", kind == "custom_tool_call":
			if n := len(req.Messages); n == 0 || req.Messages[n-1].Role != "assistant" {
				req.Messages = append(req.Messages, Message{Role: "assistant"})
			}
			last := &req.Messages[len(req.Messages)-1]
			last.Calls = append(last.Calls, Call{item.Get("call_id").Str, item.Get("name").Str, item.Get("arguments").Str + item.Get("input").Str})
		case kind == "function_call_output", kind == "custom_tool_call_output":
			req.Messages = append(req.Messages, Message{Role: "tool", CallID: item.Get("call_id").Str, Text: textOf(item.Get("output"))})
		case role == "system", role == "developer":
			req.System += textOf(item.Get("content"))
		case role != "":
			req.Messages = append(req.Messages, Message{Role: role, Text: textOf(item.Get("content"))})
		}
	}
}

func responsesTools(tools gjson.Result, prefix string) []string {
	var names []string
	for _, tool := range tools.Array() {
		if name := tool.Get("name").Str; tool.Get("type").Str == "namespace" {
			names = append(names, responsesTools(tool.Get("tools"), name+namespaceMark)...)
		} else {
			names = append(names, prefix+name)
		}
	}
	return names
}

func responsesOutput(reply Reply) []object {
	output := []object{}
	if reply.Reasoning != "" {
		output = append(output, object{"type": "reasoning", "id": "rs_1", "summary": []object{}, "encrypted_content": Signature(reply.Reasoning)})
	}
	if reply.Text != "" {
		part := object{"type": "output_text", "text": reply.Text, "annotations": []object{}}
		if reply.Fault == Refusal {
			part = object{"type": "refusal", "refusal": reply.Text}
		}
		output = append(output, object{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": []object{part}})
	}
	for _, c := range reply.Calls {
		item := object{"type": "function_call", "id": "fc_" + c.ID, "call_id": c.ID, "name": c.Name, "arguments": c.Arguments, "status": "completed"}
		if reply.Freeform {
			item["type"], item["input"] = "custom_tool_call", c.Arguments
			delete(item, "arguments")
		}
		if namespace, name, ok := strings.Cut(c.Name, namespaceMark); ok {
			item["namespace"], item["name"] = namespace, name
		}
		output = append(output, item)
	}
	return output
}

func responsesReply(req Request, reply Reply) object {
	u := reply.Usage
	response := object{
		"id": fmt.Sprint("resp_", req.Turn), "object": "response", "created_at": 1, "model": req.Model,
		"status": "completed", "error": nil, "incomplete_details": nil, "output": responsesOutput(reply),
		"usage": object{
			"input_tokens": u.Input, "output_tokens": u.Output, "total_tokens": u.Input + u.Output,
			"input_tokens_details":  object{"cached_tokens": u.Cached, "cache_write_tokens": 0},
			"output_tokens_details": object{"reasoning_tokens": 0},
		},
	}
	if reply.Fault == Length {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	return response
}

func responsesEvents(req Request, reply Reply) []any {
	response := responsesReply(req, reply)
	events := []any{object{"type": "response.created", "response": object{"id": response["id"], "status": "in_progress"}}}
	for i, item := range responsesOutput(reply) {
		events = append(events, object{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	return append(events, object{"type": fmt.Sprint("response.", response["status"]), "response": response})
}
