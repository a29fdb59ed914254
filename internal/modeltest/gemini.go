package modeltest

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// The shapes follow GenerateContentResponse and APIError in google.golang.org/genai.
var geminiFormat = format{
	endpoint:   regexp.MustCompile(`/models/([^:]+):(generateContent|streamGenerateContent)$`),
	read:       readGemini,
	reply:      geminiReply,
	events:     geminiEvents,
	failure:    geminiFailure,
	models:     object{"models": []object{{"name": "models/" + ModelName}}},
	overloaded: http.StatusServiceUnavailable,
	tooLong:    "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
	wrongKey:   refusal{http.StatusBadRequest, geminiWrongKey},
}

const geminiWrongKey = "API key not valid. Please pass a valid API key. "

func geminiFailure(status int, message, retryAfter string) object {
	names := map[int]string{
		http.StatusBadRequest:         "INVALID_ARGUMENT",
		http.StatusUnauthorized:       "UNAUTHENTICATED",
		http.StatusForbidden:          "PERMISSION_DENIED",
		http.StatusNotFound:           "NOT_FOUND",
		http.StatusTooManyRequests:    "RESOURCE_EXHAUSTED",
		http.StatusServiceUnavailable: "UNAVAILABLE",
	}
	failure := object{"code": status, "message": message, "status": cmp.Or(names[status], "INTERNAL")}
	const kinds = "type.googleapis.com/google.rpc."
	switch {
	case retryAfter != "":
		failure["details"] = []object{{"@type": kinds + "RetryInfo", "retryDelay": retryAfter + "s"}}
	case strings.HasPrefix(message, geminiWrongKey):
		failure["details"] = []object{{"@type": kinds + "ErrorInfo", "reason": "API_KEY_INVALID", "domain": "googleapis.com"}}
	}
	return object{"error": failure}
}

func readGemini(body gjson.Result, req *Request) {
	req.System = textOf(body.Get("systemInstruction.parts"))
	req.Tools = stringsOf(body.Get("tools.#.functionDeclarations.#.name|@flatten"))
	for _, content := range body.Get("contents").Array() {
		message := Message{Role: "user", Text: textOf(content.Get("parts"))}
		if content.Get("role").Str == "model" {
			message.Role = "assistant"
		}
		for _, c := range content.Get("parts.#.functionCall").Array() {
			message.Calls = append(message.Calls, Call{c.Get("id").Str, c.Get("name").Str, c.Get("args").Raw})
		}
		for _, r := range content.Get("parts.#.functionResponse").Array() {
			result := cmp.Or(r.Get("response.output").String(), r.Get("response.error").String())
			req.Messages = append(req.Messages, Message{Role: "tool", CallID: r.Get("id").Str, Text: result})
		}
		if message.Text != "" || message.Calls != nil {
			req.Messages = append(req.Messages, message)
		}
	}
}

func geminiParts(reply Reply) []object {
	parts := []object{}
	if reply.Fault == Refusal {
		return parts // A filter leaves no content.
	}
	if reply.Text != "" {
		parts = append(parts, object{"text": reply.Text})
	}
	for _, c := range reply.Calls {
		parts = append(parts, object{"functionCall": object{"id": c.ID, "name": c.Name, "args": argumentsObject(c)}})
	}
	if reply.Reasoning != "" && len(parts) > 0 {
		parts[len(parts)-max(len(reply.Calls), 1)]["thoughtSignature"] = Signature(reply.Reasoning)
	}
	return parts
}

func geminiReply(req Request, reply Reply) object {
	u, thoughts := reply.Usage, 0
	if reply.Reasoning != "" {
		thoughts = u.Output / 2 // Gemini counts them apart.
	}
	return object{
		"modelVersion": req.Model,
		"candidates": []object{{
			"index": 0, "content": object{"role": "model", "parts": geminiParts(reply)},
			"finishReason": stopWord(reply, "STOP", "STOP", "MAX_TOKENS", "SAFETY"),
		}},
		"usageMetadata": object{
			"promptTokenCount": u.Input, "candidatesTokenCount": u.Output - thoughts, "thoughtsTokenCount": thoughts,
			"cachedContentTokenCount": u.Cached, "totalTokenCount": u.Input + u.Output,
		},
	}
}

// geminiEvents sends a chunk for each part. The last one has the finish reason and the usage.
func geminiEvents(req Request, reply Reply) []any {
	var events []any
	parts := geminiParts(reply)
	for ; len(parts) > 1; parts = parts[1:] {
		events = append(events, object{"candidates": []object{{"index": 0, "content": object{"role": "model", "parts": parts[:1]}}}})
	}
	last := geminiReply(req, reply)
	last["candidates"].([]object)[0]["content"] = object{"role": "model", "parts": parts}
	return append(events, last)
}
