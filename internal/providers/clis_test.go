//go:build full

package providers_test

import (
	"testing"

	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/testkit"
	"github.com/pawl/pawl/provider/providertest"
)

func TestContractOfAgentCLIs(t *testing.T) {
	for _, c := range []struct {
		client
		program string
		// unseen are the faults of which the CLI says nothing: a reply's end passes for an ordinary one.
		unseen []providertest.Fault
	}{
		{client{name: "claude-code", speaks: modeltest.Anthropic}, "claude", nil},
		{client{name: "codex", path: "/v1", speaks: modeltest.Responses}, "codex", []providertest.Fault{providertest.Declined}},
		{client{name: "gemini-cli", speaks: modeltest.Gemini}, "gemini", []providertest.Fault{providertest.Declined, providertest.OutOfTokens}},
	} {
		t.Run(c.name, func(t *testing.T) {
			testkit.Need(t, c.program)
			t.Setenv("HOME", t.TempDir())
			// A CLI reads an endless reply until the response timeout, so to pawl that is a stall.
			providertest.Run(t, func(t *testing.T, scene providertest.Scene) providertest.Stage {
				stage := c.setup(t, scene)
				stage.RetryAfter = 0 // None of them passes it on.
				if c.program == "claude" && scene.Fault == providertest.BadRequest {
					// Claude Code tries a refused request again without each of its optional features.
					stage.Received = func() []string { return nil }
				}
				return stage
			}, append(c.unseen, providertest.Endless)...)
		})
	}
}
