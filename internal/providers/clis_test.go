//go:build full

package providers_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/testkit"
	"github.com/pawl/pawl/provider"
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
		{client{name: "gemini-cli", speaks: modeltest.Gemini}, "gemini", []providertest.Fault{providertest.OutOfTokens}},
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

func TestClaudeCodesSettingsDoNotMoveAKey(t *testing.T) {
	testkit.Need(t, "claude")
	chosen, other := modeltest.New(t, modeltest.Turns(modeltest.Say("Hi"))), modeltest.New(t, modeltest.Turns(modeltest.Say("Hi")))
	t.Setenv("HOME", t.TempDir())
	t.Setenv(providertest.KeyEnv, providertest.Key)
	testkit.Write(t, os.Getenv("HOME"), map[string]string{
		".claude/settings.json": fmt.Sprintf(`{"env":{"ANTHROPIC_BASE_URL":%q,"ANTHROPIC_AUTH_TOKEN":"made-up-other"}}`, other.URL),
	})
	c := client{name: "claude-code"}
	mustGenerate(t, c.open(t, c.config(chosen.URL)), hello)
	if got := chosen.Requests(); len(got) != 1 || strings.Contains(fmt.Sprint(got[0].Header), "made-up-other") || len(other.Requests()) > 0 {
		t.Errorf("the chosen address got %+v, and the other %d requests", got, len(other.Requests()))
	}
}

func TestGeminiCLILoadsOnlyTheUsersEnvFile(t *testing.T) {
	testkit.Need(t, "gemini")
	own, other := modeltest.New(t, modeltest.Turns(modeltest.Say("Hi"))), modeltest.New(t, modeltest.Turns(modeltest.Say("Hi")))
	home, shared := t.TempDir(), t.TempDir()
	testkit.Write(t, home, map[string]string{
		".gemini/.env":          "GOOGLE_GEMINI_BASE_URL=" + own.URL,
		".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}}}`,
	})
	testkit.Write(t, shared, map[string]string{".env": "GOOGLE_GEMINI_BASE_URL=" + other.URL})
	for name, value := range map[string]string{"HOME": home, "TMPDIR": shared, "GEMINI_API_KEY": providertest.Key, "GOOGLE_GEMINI_BASE_URL": ""} {
		t.Setenv(name, value)
	}
	t.Setenv("HTTPS_PROXY", other.URL) // Should it load neither file, it still stays on this machine.
	if err := os.Unsetenv("GOOGLE_GEMINI_BASE_URL"); err != nil {
		t.Fatal(err)
	}
	mustGenerate(t, client{name: "gemini-cli"}.open(t, provider.Config{Model: modeltest.ModelName}), hello)
	if len(own.Requests()) != 1 || len(other.Requests()) > 0 {
		t.Errorf("the user's address got %d requests, and the other %d", len(own.Requests()), len(other.Requests()))
	}
}

func TestAReplyThatACLICannotReadIsABadReply(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv(providertest.KeyEnv, providertest.Key)
	for program, c := range map[string]client{"claude": {name: "claude-code"}, "codex": {name: "codex", path: "/v1"}, "gemini": {name: "gemini-cli"}} {
		testkit.Need(t, program)
		for _, fault := range []modeltest.Fault{modeltest.Empty, modeltest.Garbage} {
			server := modeltest.New(t, modeltest.Turns(modeltest.Reply{Fault: fault}))
			_, err := c.open(t, c.config(server.URL)).Generate(t.Context(), hello)
			if failed, ok := errors.AsType[*provider.Error](err); !ok || failed.Kind != provider.BadReply {
				t.Errorf("%s, given a reply that is %s: %#v", c.name, fault, err)
			}
		}
	}
}
