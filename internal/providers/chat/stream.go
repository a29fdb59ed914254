package chat

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Fold joins the chunks of a stream into a plain reply.
func Fold(events []string) ([]byte, error) {
	var (
		message = pieces{}
		calls   []*streamedCall
		finish  string
		usage   any
		ended   bool
	)
	for _, event := range events {
		if event == "[DONE]" {
			ended = true
			break
		}
		if !gjson.Valid(event) {
			return nil, errors.New("a chunk is not JSON")
		}
		chunk := gjson.Parse(event)
		delta := chunk.Get("choices.0.delta")
		message.add(delta, "role", "tool_calls")
		for _, piece := range delta.Get("tool_calls").Array() {
			calls = addCall(calls, piece)
		}
		if reason := chunk.Get("choices.0.finish_reason").Str; reason != "" {
			finish, ended = reason, true
		}
		if counted := chunk.Get("usage"); counted.IsObject() {
			usage = json.RawMessage(counted.Raw)
		}
	}
	if !ended {
		return nil, errors.New("it stopped before its end")
	}
	whole, list := message.joined(), []object{}
	for _, call := range calls {
		function := call.function.joined()
		if call.name != "" {
			function["name"] = call.name
		}
		list = append(list, call.extra.addTo(object{"id": call.id, "function": function}))
	}
	whole["tool_calls"] = list
	return json.Marshal(object{"choices": []object{{"message": whole, "finish_reason": finish}}, "usage": usage})
}

type streamedCall struct {
	index    int64
	id, name string
	function pieces
	extra    fields
}

// addCall adds a piece to its call. Some servers number every call 0, so a new id starts a new call too.
func addCall(calls []*streamedCall, piece gjson.Result) []*streamedCall {
	index, id := piece.Get("index").Int(), piece.Get("id").Str
	var call *streamedCall
	for _, earlier := range calls {
		if earlier.index == index && (id == "" || id == earlier.id) {
			call = earlier
		}
	}
	if call == nil {
		call = &streamedCall{index: index, id: id, function: pieces{}, extra: fields{}}
		calls = append(calls, call)
	}
	if call.name == "" {
		call.name = piece.Get("function.name").Str
	}
	call.function.add(piece.Get("function"), "name")
	for name, value := range fieldsBut(piece, "id", "type", "index", "function") {
		call.extra[name] = value
	}
	return calls
}

// pieces holds each field's values in order of arrival.
type pieces map[string][]gjson.Result

func (p pieces) add(delta gjson.Result, except ...string) {
	for name, value := range delta.Map() {
		if value.Type != gjson.Null && !slices.Contains(except, name) {
			p[name] = append(p[name], value)
		}
	}
}

// joined concatenates strings, and takes the last of any other value.
func (p pieces) joined() object {
	whole := object{}
	for name, values := range p {
		if last := values[len(values)-1]; last.Type != gjson.String {
			whole[name] = json.RawMessage(last.Raw)
			continue
		}
		var b strings.Builder
		for _, value := range values {
			b.WriteString(value.Str)
		}
		whole[name] = b.String()
	}
	return whole
}
