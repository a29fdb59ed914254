package agent

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/provider"
)

// DefaultWindow is the bytes that a request may hold after its prompt. With a first request of
// 6 kB, it keeps every later one under 32 kB.
const DefaultWindow = 24_000

const (
	leastWindow = 3_000
	// maxOpaque bounds providers' own data, such as reasoning, in the turns before the latest.
	maxOpaque = 64_000
	// envelope allows for what an API wraps around a message or a call.
	envelope = 160
	// leastShare is what is left of a result however many share a turn: its headline.
	leastShare  = 100
	maxToolName = 64
)

// A window is what a model still sees of a conversation: the last turns whole, and a line for
// each call before those.
type window struct {
	limit  int
	turns  []*turn
	digest []string
	// lossy says that some result is no longer shown whole.
	lossy bool
}

func (w *window) add(t *turn) { w.turns = append(w.turns, t) }

func (w *window) last() *turn {
	if len(w.turns) == 0 {
		return nil
	}
	return w.turns[len(w.turns)-1]
}

// shrink answers a request that was too long for the model.
func (w *window) shrink() { w.limit = max(min(w.limit, w.size())/2, leastWindow) }

// messages returns the prompt and as much of the conversation as fits. view is what tools keep in
// sight; it is needed only once the results that showed it are gone.
func (w *window) messages(prompt, view string) []provider.Message {
	if !w.fits(view, w.limit) {
		w.lossy = true
		// Folding to well under the limit keeps the next requests' prefix the same, for caches.
		for len(w.turns) > 1 && !w.fits(view, w.limit*2/3) {
			w.foldOldest()
		}
	}
	memory := w.memory(view)
	messages := []provider.Message{{From: provider.User, Text: paragraphs(prompt, memory)}}
	if len(w.turns) == 1 {
		return append(messages, w.turns[0].within(w.limit-WireSize(memory))...)
	}
	for _, t := range w.turns {
		messages = append(messages, t.messages()...)
	}
	return messages
}

func (w *window) fits(view string, limit int) bool {
	opaque := 0
	for _, t := range w.turns[:max(len(w.turns)-1, 0)] {
		opaque += len(t.reply.Opaque)
	}
	return opaque <= maxOpaque && WireSize(w.memory(view))+w.size() <= limit
}

func (w *window) size() int {
	size := 0
	for _, t := range w.turns {
		size += sizeOf(t.messages())
	}
	return size
}

func (w *window) foldOldest() {
	for _, s := range w.turns[0].steps {
		w.digest = append(w.digest, fmt.Sprintf("turn %d: %s", w.turns[0].number, s.summary()))
	}
	w.turns = slices.Delete(w.turns, 0, 1)
}

func (w *window) memory(view string) string {
	if !w.lossy {
		return ""
	}
	for WireSize(strings.Join(w.digest, "\n")) > w.limit/10 {
		w.digest = w.digest[1:]
	}
	digest := ""
	if len(w.digest) > 0 {
		digest = "Earlier calls, whose results are no longer shown:\n" + strings.Join(w.digest, "\n")
	}
	return paragraphs(Fit(view, w.limit/2), digest)
}

// messages answers native calls one by one, and calls that were written as text in one text.
func (t *turn) messages() []provider.Message {
	messages := []provider.Message{t.reply}
	if len(t.reply.Calls) == 0 {
		var results []string
		for _, s := range t.steps {
			results = append(results, s.result.Text)
		}
		return append(messages, provider.Message{From: provider.User, Text: paragraphs(append(results, t.note)...)})
	}
	for _, s := range t.steps {
		messages = append(messages, provider.Message{
			From: provider.ToolResult, CallID: s.call.ID, Tool: t.reply.Calls[len(messages)-1].Name,
			Text: s.result.Text, Failed: !s.result.OK,
		})
	}
	last := &messages[len(messages)-1]
	last.Text = paragraphs(last.Text, t.note)
	return messages
}

// within returns the turn's messages with the longest texts cut to fit. A reply that carries a
// provider's own data stays whole, since that data may sign it.
func (t *turn) within(limit int) []provider.Message {
	if whole := t.messages(); sizeOf(whole) <= limit {
		return whole
	}
	cut := *t
	if len(cut.reply.Calls) == 0 {
		cut.reply.Opaque = nil // It repeats the text, and no API needs it without a call.
	}
	if cut.reply.Opaque == nil {
		cut.reply.Text = Fit(cut.reply.Text, limit/4)
		cut.shortenCalls(limit - WireSize(cut.reply.Text) - limit/8)
	}
	shown := cut.steps
	cut.steps = nil
	var results []string
	for _, s := range shown {
		results = append(results, s.result.Text)
		cut.steps = append(cut.steps, &step{call: s.call, result: Result{OK: s.result.OK}})
	}
	share := max(Share(results, limit-sizeOf(cut.messages())-len(results)*WireSize("\n\n")), leastShare)
	for i, s := range cut.steps {
		s.result.Text = Fit(results[i], share)
	}
	return cut.messages()
}

// shortenCalls makes the calls and the headlines of their results fit. It empties arguments that
// are huge, and then leaves out the calls before the last, which may have ended the task.
func (t *turn) shortenCalls(limit int) {
	calls := slices.Clone(t.reply.Calls)
	cost := func(i int) int {
		if len(calls) == 0 {
			return leastShare
		}
		return leastShare + 2*envelope + WireSize(calls[i].Name+calls[i].Arguments)
	}
	for i := range calls {
		if len(calls[i].Name) > maxToolName {
			calls[i] = provider.Call{ID: calls[i].ID, Name: "unknown", Arguments: "{}"}
		} else if cost(i) > limit/2 {
			calls[i].Arguments = "{}"
		}
	}
	if !slices.Equal(calls, t.reply.Calls) {
		t.note = paragraphs("Arguments that are too long to repeat are shown as {}.", t.note)
	}
	last := len(t.steps) - 1
	for i := range last {
		if limit -= cost(i); limit < cost(last) {
			t.note = paragraphs(fmt.Sprintf("Your reply had %d calls, too many to show. Make fewer at a time.", len(t.steps)), t.note)
			t.steps = append(t.steps[:i:i], t.steps[last])
			if len(calls) > 0 {
				calls = append(calls[:i], calls[last])
			}
			break
		}
	}
	t.reply.Calls = calls
}

func sizeOf(messages []provider.Message) int {
	size := 0
	for _, message := range messages {
		size += envelope + WireSize(message.Text)
		for _, call := range message.Calls {
			size += envelope + WireSize(call.Name+call.Arguments)
		}
	}
	return size
}

// WireSize returns the bytes that a text takes in a request, where JSON escapes can multiply it.
func WireSize(s string) int { return len(encode(s)) - len(`""`) }

// CutMark ends a text that Fit has cut.
const CutMark = " [cut to fit]"

// Fit cuts a text to at most limit bytes of WireSize, and says so at its end.
func Fit(s string, limit int) string {
	if WireSize(s) <= limit {
		return s
	}
	end := sort.Search(min(len(s), max(limit, 0)), func(n int) bool { return WireSize(text.Clip(s, n+1)+CutMark) > limit })
	return text.Clip(s, end) + CutMark
}

// Share returns the largest WireSize to which texts can be cut so that they fit in total together.
// Short texts stay whole, and leave more for the others.
func Share(texts []string, total int) int {
	sizes := make([]int, len(texts))
	for i, s := range texts {
		sizes[i] = WireSize(s)
	}
	slices.Sort(sizes)
	remaining := total
	for i, size := range sizes {
		if share := remaining / (len(sizes) - i); size > share {
			return share
		}
		remaining -= size
	}
	return total
}
