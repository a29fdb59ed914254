package agent

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/providers"
	_ "github.com/pawl/pawl/internal/providers/anthropic"
)

const claudeTurns = 12

// claudeRig reads a new file in each turn, under the rules of Anthropic's API.
func claudeRig(t *testing.T, stem string) (*rig, Task) {
	r := newRig(t)
	r.server.Play(modeltest.LikeClaude(func(request modeltest.Request) modeltest.Reply { return read(fmt.Sprint(stem, request.Turn)) }))
	var err error
	r.provider, err = providers.Open("anthropic", config.User{Providers: map[string]config.Provider{"anthropic": {BaseURL: r.server.URL}}})
	if err != nil {
		t.Fatal(err)
	}
	task := r.task()
	task.MaxTurns = claudeTurns
	return r, task
}

func TestAFoldCostsNoSecondRequest(t *testing.T) {
	r, task := claudeRig(t, "big")
	r.play(task, OutOfTurns)
	r.wasAsked(claudeTurns)
	reasonedAfterAFold := false
	for _, request := range r.server.Requests() {
		folded := strings.Contains(request.Text(), "Earlier calls")
		reasonedAfterAFold = reasonedAfterAFold || folded && strings.Contains(string(request.Body), `"signature"`)
	}
	if !reasonedAfterAFold {
		t.Error("once the history was folded, no reasoning went back to the model")
	}
}

func TestATrailerStaysOutOfTheCache(t *testing.T) {
	r, task := claudeRig(t, "small")
	pages := 0
	task.Trailer = func(context.Context) (string, error) {
		pages++
		return fmt.Sprint("page ", pages), nil
	}
	r.play(task, OutOfTurns)
	r.wasAsked(claudeTurns)
	if u := r.run.State().Usage; u.CachedTokens < u.InputTokens*2/3 {
		t.Errorf("%d of %d tokens came from the cache", u.CachedTokens, u.InputTokens)
	}
}
