package providers_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/pawl/pawl/internal/modeltest"
	_ "github.com/pawl/pawl/internal/providers/agentcli"
	_ "github.com/pawl/pawl/internal/providers/anthropic"
	_ "github.com/pawl/pawl/internal/providers/bedrock"
	_ "github.com/pawl/pawl/internal/providers/gemini"
	_ "github.com/pawl/pawl/internal/providers/openai"
	_ "github.com/pawl/pawl/internal/providers/vertex"
	"github.com/pawl/pawl/provider"
	"github.com/pawl/pawl/provider/providertest"
)

// A client is a provider, set to speak one wire format.
type client struct {
	name, api, path string
	speaks          modeltest.API
}

var httpClients = []client{
	{name: "anthropic", speaks: modeltest.Anthropic},
	{name: "gemini", speaks: modeltest.Gemini},
	{name: "openai", api: "responses", path: "/v1", speaks: modeltest.Responses},
	{name: "openai", path: "/v1", speaks: modeltest.Chat},
	{name: "openai-compatible", path: "/v1", speaks: modeltest.Chat},
	{name: "ollama", speaks: modeltest.Chat},
}

func (c client) String() string { return c.name + "_" + string(c.speaks) }

func eachClient(t *testing.T, test func(*testing.T, client)) {
	t.Setenv(providertest.KeyEnv, providertest.Key)
	for _, c := range httpClients {
		t.Run(c.String(), func(t *testing.T) { test(t, c) })
	}
}

func (c client) config(url string) provider.Config {
	return provider.Config{Model: modeltest.ModelName, BaseURL: url + c.path, API: c.api, KeyEnv: providertest.KeyEnv}
}

func (c client) open(t testing.TB, config provider.Config) provider.Provider {
	t.Helper()
	p, err := provider.New(c.name, config)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestContract(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) { providertest.Run(t, c.setup) })
}

const retryAfter = 7

var faultyReplies = map[providertest.Fault]modeltest.Reply{
	providertest.WrongKey:    {Status: http.StatusUnauthorized},
	providertest.RateLimited: {Status: http.StatusTooManyRequests, RetryAfter: fmt.Sprint(retryAfter)},
	providertest.ServerError: {Status: http.StatusInternalServerError},
	providertest.BadRequest:  {Status: http.StatusBadRequest},
	providertest.Overloaded:  {Fault: modeltest.Overloaded},
	providertest.TooLong:     {Fault: modeltest.TooLong},
	providertest.StallBefore: {Fault: modeltest.Hang},
	providertest.StallDuring: {Fault: modeltest.Stall},
	providertest.Severed:     {Fault: modeltest.Cut},
	providertest.Empty:       {Fault: modeltest.Empty},
	providertest.Garbage:     {Fault: modeltest.Garbage},
	providertest.Endless:     {Fault: modeltest.Endless},
	providertest.OutOfTokens: {Fault: modeltest.Length},
	providertest.Declined:    {Fault: modeltest.Refusal},
}

func (c client) setup(t *testing.T, scene providertest.Scene) providertest.Stage {
	first := faultyReplies[scene.Fault]
	first.Reasoning = scene.Reasoning
	first.Usage = modeltest.Usage{Input: scene.Usage.InputTokens, Output: scene.Usage.OutputTokens, Cached: scene.Usage.CachedTokens}
	if first.Status == 0 {
		first.Text = scene.Text
	}
	for _, call := range scene.Calls {
		first.Calls = append(first.Calls, modeltest.Call(call))
	}
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if r.API != c.speaks {
			t.Errorf("the request is in the format %s", r.API)
		}
		if r.Turn > 1 && scene.Fault == "" {
			return modeltest.Say(providertest.LastWords)
		}
		return first
	})
	server.RequireKey(providertest.Key)
	switch scene.Fault {
	case providertest.WrongKey:
		server.RequireKey("another")
	case providertest.Down:
		server.Close()
	}
	return providertest.Stage{
		Provider:   c.open(t, c.config(server.URL)),
		Signature:  modeltest.Signature(scene.Reasoning),
		RetryAfter: retryAfter,
		Received: func() (bodies []string) {
			for _, r := range server.Requests() {
				bodies = append(bodies, string(r.Body))
			}
			return bodies
		},
	}
}

// A command's backend is a shell script that records its input.
func TestContractOfCommand(t *testing.T) {
	scripts := map[providertest.Fault]string{
		"":                       `printf '%s\n' "$2"`,
		providertest.WrongKey:    `echo "Error code: 401 - wrong key $PROVIDERTEST_KEY" >&2; exit 1`,
		providertest.RateLimited: `echo 'Rate limit reached' >&2; exit 1`,
		providertest.ServerError: `exit 1`,
		providertest.Overloaded:  `echo 'HTTP 529 Overloaded' >&2; exit 1`,
		providertest.BadRequest:  `echo 'unknown option --model' >&2; exit 2`,
		providertest.TooLong:     `echo 'the prompt is too long' >&2; exit 1`,
		providertest.Down:        `echo 'connection refused' >&2; exit 7`,
		providertest.StallBefore: `sleep 600`,
		providertest.StallDuring: `echo half; sleep 600`,
		providertest.Severed:     `echo half; kill -9 $$`,
		providertest.Empty:       `true`,
		providertest.Endless:     `yes`,
	}
	providertest.Run(t, func(t *testing.T, scene providertest.Scene) providertest.Stage {
		dir := t.TempDir()
		command := []string{"sh", "-c", `cat >"$1/$$"; ` + scripts[scene.Fault], "sh", dir, scene.Text}
		return providertest.Stage{
			Provider: client{name: "command"}.open(t, provider.Config{Command: command, KeyEnv: providertest.KeyEnv}),
			Received: func() []string { return filesIn(t, dir) },
		}
		// Any text is a reply, and nothing in it can mark how it ended.
	}, providertest.Garbage, providertest.OutOfTokens, providertest.Declined)
}

func filesIn(t *testing.T, dir string) (contents []string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		contents = append(contents, string(data))
	}
	return contents
}
