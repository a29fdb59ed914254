package agent

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/modeltest"
)

func TestOldTurnsBecomeADigest(t *testing.T) {
	r := newRig(t, finish)
	r.server.Play(func(request modeltest.Request) modeltest.Reply { return read(fmt.Sprint("big", request.Turn)) })
	task := r.task()
	task.MaxTurns = 12
	task.Tools[0].View = func() string { return "kept in view" }
	r.play(task, OutOfTurns)
	requests := r.server.Requests()
	holds(t, requests[11].Text(), "the task", "kept in view", `turn 1: read_file {"path":"big1"} -> SUCCESS: big1`, "a line of big11\n")
	if strings.Contains(requests[11].Text(), "a line of big1\n") || strings.Contains(requests[1].Text(), "kept in view") {
		t.Error("an old result is still shown, or a view is shown before it is needed")
	}
	if grown := strings.Count(r.journal(), `a line of big1\n`); grown > 2*400 {
		t.Errorf("the journal holds one result %d times", grown/400)
	}
}

func TestNoReplyMakesTheNextRequestLarge(t *testing.T) {
	huge := strings.Repeat("<x>", 50_000)
	for name, c := range map[string]struct {
		reply modeltest.Reply
		told  string
	}{
		"a long text":          {say(huge), "no tool call"},
		"long arguments":       {calls("read_file", `{"path":"a","content":"`+huge+`"}`), "too long to repeat"},
		"a long name":          {calls(huge, "{}"), "unknown tool"},
		"many calls":           {calls(slices.Repeat([]string{"read_file", `{"path":"big"}`}, 300)...), "300 calls"},
		"many calls as a text": {say(strings.Repeat("read_file(path='big')\n", 300)), "300 calls"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, finish)
			r.server.Play(inOrder(r.server, c.reply, finish))
			r.play(r.task(), Stopped)
			r.told(2, c.told)
			if size := len(r.server.Requests()[1].Body); size > DefaultWindow+1000 || len(r.ran) > maxCallsPerReply+1 {
				t.Errorf("after %d calls, a request of %d bytes", len(r.ran), size)
			}
		})
	}
}

func TestTheWindowShrinksToFitASmallModel(t *testing.T) {
	r := newRig(t, finish)
	limit := 5000
	r.server.Play(func(request modeltest.Request) modeltest.Reply {
		switch {
		case len(request.Body) > limit:
			return modeltest.Reply{Fault: modeltest.TooLong}
		case request.Turn < 4:
			return read(fmt.Sprint("big", request.Turn))
		}
		return finish
	})
	r.play(r.task(), Stopped)

	limit = 0
	task := r.task()
	task.ID = "hopeless"
	r.play(task, TooLong)
}

func TestFittedTextsShareTheirRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringN(0, 200, -1), 1, 6).Draw(t, "texts")
		room := rapid.IntRange(20*len(texts), 1000).Draw(t, "room")
		share, total := Share(texts, room), 0
		for _, text := range texts {
			fitted := Fit(text, share)
			if total += WireSize(fitted); !utf8.ValidString(fitted) || total > room || WireSize(text) <= room/len(texts) && fitted != text {
				t.Fatalf("%q became %q, bringing the total to %d", text, fitted, total)
			}
		}
	})
}
