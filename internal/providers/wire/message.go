package wire

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pawl/pawl/provider"
)

// Keep wraps an API's own data for Message.Opaque, under the API's name.
func Keep(api string, data any) json.RawMessage {
	kept, err := json.Marshal(map[string]any{api: data})
	if err != nil {
		return nil // Only JSON that was just decoded is kept.
	}
	return kept
}

// Kept returns what Keep stored in m for api, or the zero T.
func Kept[T any](api string, m provider.Message) T {
	var kept map[string]T
	if json.Unmarshal(m.Opaque, &kept) != nil {
		var none T
		return none
	}
	return kept[api]
}

// Text is m's text, or a stand-in where an API would refuse an empty message.
// It is empty only if m has calls.
func Text(m provider.Message) string {
	switch {
	case strings.TrimSpace(m.Text) != "":
		return m.Text
	case len(m.Calls) > 0:
		return ""
	}
	return "(empty)"
}

// Arguments is a call's arguments as a JSON object. Servers refuse a history
// with anything else in it, even what their own model wrote.
func Arguments(call provider.Call) json.RawMessage {
	if arguments := strings.TrimSpace(call.Arguments); strings.HasPrefix(arguments, "{") && json.Valid([]byte(arguments)) {
		return json.RawMessage(arguments)
	}
	return json.RawMessage("{}")
}

// Unedited reports whether m still says what the model wrote, in a form that its
// server will take back. pawl may have repaired, shortened or dropped calls.
func Unedited(m, original provider.Message) bool {
	if original.Text == "" && len(original.Calls) == 0 {
		return false
	}
	return m.Text == original.Text && slices.EqualFunc(m.Calls, original.Calls, func(now, then provider.Call) bool {
		return now.ID == then.ID && now.Name == then.Name && compact(Arguments(now)) == compact([]byte(then.Arguments))
	})
}

// compact spells JSON in one way, as a trip through the journal may change its spaces and escapes.
func compact(data json.RawMessage) string {
	spelled, _ := json.Marshal(data) // What is not JSON equals nothing that is.
	return string(spelled)
}

// Turns groups a conversation into alternating runs of the model's messages and
// everyone else's, for the APIs that want all of a reply's results together.
func Turns(messages []provider.Message) [][]provider.Message {
	var turns [][]provider.Message
	for i, m := range messages {
		if i == 0 || (m.From == provider.Assistant) != (messages[i-1].From == provider.Assistant) {
			turns = append(turns, nil)
		}
		turns[len(turns)-1] = append(turns[len(turns)-1], m)
	}
	return turns
}
