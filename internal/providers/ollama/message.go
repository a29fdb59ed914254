package ollama

import (
	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

const api = "ollama"

func messages(request provider.Request) []wire.Object {
	var all []wire.Object
	if request.System != "" {
		all = append(all, wire.Object{"role": "system", "content": request.System})
	}
	for _, m := range request.Messages {
		message := wire.Object{"role": m.From, "content": wire.Text(m)}
		if m.From == provider.ToolResult {
			message["tool_name"], message["tool_call_id"] = m.Tool, m.CallID
		}
		if thinking := wire.Kept[string](api, m); thinking != "" {
			message["thinking"] = thinking
		}
		var calls []wire.Object
		for _, call := range m.Calls {
			calls = append(calls, wire.Object{"id": call.ID, "function": wire.Object{"name": call.Name, "arguments": wire.Arguments(call)}})
		}
		if calls != nil {
			message["tool_calls"] = calls
		}
		all = append(all, message)
	}
	return all
}

func readReply(body []byte) (provider.Reply, error) {
	whole := gjson.ParseBytes(body)
	message := whole.Get("message")
	if !message.IsObject() {
		return provider.Reply{}, wire.BadReply("the reply has no message: %s", wire.Excerpt(string(body)))
	}
	reply := provider.Reply{
		Message: provider.Message{From: provider.Assistant, Text: message.Get("content").Str}, Stop: provider.Finished, Raw: body,
		Usage: provider.Usage{InputTokens: int(whole.Get("prompt_eval_count").Int()), OutputTokens: int(whole.Get("eval_count").Int())},
	}
	for _, call := range message.Get("tool_calls").Array() {
		reply.Message.Calls = append(reply.Message.Calls, provider.Call{
			ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: call.Get("function.arguments").String(),
		})
	}
	if thinking := message.Get("thinking").Str; thinking != "" {
		reply.Message.Opaque = wire.Keep(api, thinking)
	}
	if whole.Get("done_reason").Str == "length" {
		reply.Stop = provider.CutOff
	}
	return reply, nil
}
