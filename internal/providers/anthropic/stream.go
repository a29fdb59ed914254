package anthropic

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"github.com/tidwall/gjson"
)

// A streamedBlock is a block's opening, and the text that has come since for each of its fields.
type streamedBlock struct {
	fields map[string]json.RawMessage
	added  map[string]*strings.Builder
}

// fold joins the events of a stream into a plain reply.
func fold(events []string) ([]byte, error) {
	var blocks []streamedBlock
	message, usage := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	for _, data := range events {
		if !gjson.Valid(data) {
			return nil, errors.New("an event is not JSON")
		}
		switch event := gjson.Parse(data); event.Get("type").Str {
		case "message_start":
			message, usage = fieldsOf(event.Get("message")), fieldsOf(event.Get("message.usage"))
		case "message_delta":
			maps.Copy(message, fieldsOf(event.Get("delta")))
			maps.Copy(usage, fieldsOf(event.Get("usage")))
		case "content_block_start":
			blocks = append(blocks, streamedBlock{fieldsOf(event.Get("content_block")), map[string]*strings.Builder{}})
		case "content_block_delta":
			index := event.Get("index").Int()
			if index < 0 || index >= int64(len(blocks)) {
				return nil, errors.New("an event adds to a block that has not begun")
			}
			blocks[index].add(event.Get("delta"))
		case "message_stop":
			whole, content := object{}, []object{}
			for name, value := range message {
				whole[name] = value
			}
			for _, b := range blocks {
				content = append(content, b.joined())
			}
			whole["content"], whole["usage"] = content, usage
			return json.Marshal(whole)
		}
	}
	return nil, errors.New("it stopped before its end")
}

func (b streamedBlock) add(delta gjson.Result) {
	for name, value := range delta.Map() {
		if name == "type" || value.Type != gjson.String {
			continue
		}
		if b.added[name] == nil {
			b.added[name] = &strings.Builder{}
		}
		b.added[name].WriteString(value.Str)
	}
}

func (b streamedBlock) joined() object {
	whole := object{}
	for name, value := range b.fields {
		whole[name] = value
	}
	for name, text := range b.added {
		if name != "partial_json" {
			whole[name] = gjson.ParseBytes(b.fields[name]).Str + text.String()
		} else if gjson.Valid(text.String()) {
			whole["input"] = json.RawMessage(text.String())
		}
	}
	return whole
}

// fieldsOf leaves out nulls, which in a delta mean no change.
func fieldsOf(from gjson.Result) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{}
	for name, value := range from.Map() {
		if value.Type != gjson.Null {
			fields[name] = json.RawMessage(value.Raw)
		}
	}
	return fields
}
