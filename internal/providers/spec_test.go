package providers_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/provider"
)

func userOf(t testing.TB, yaml string) (user config.User) {
	t.Helper()
	if err := config.DecodeYAML("config.yaml", []byte(yaml), &user); err != nil {
		t.Fatal(err)
	}
	return user
}

func open(t testing.TB, spec, yaml string) *providers.Model {
	t.Helper()
	m, err := providers.Open(spec, userOf(t, yaml))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

const ownProviders = `
providers:
  gpt-local: {base_url: "http://127.0.0.1:1/v1", model: qwen, response_timeout: 20m}
  script: {command: cat}
  work: {type: claude, model: claude-haiku-4-5}
  typo: {type: antropic}
  odd: {type: openai, api: soap}
  nowhere: {base_url: "user:hunter2@localhost"}
`

func TestSpecs(t *testing.T) {
	t.Setenv("OPENAI_BASE_URL", "")
	for spec, want := range map[string]string{
		"claude":                  "anthropic claude-sonnet-5-5",
		"claude:claude-opus-5":    "anthropic claude-opus-5",
		"claude-opus-5":           "anthropic claude-opus-5",
		"claude-code":             "claude-code ",
		"gemini-cli":              "gemini-cli ",
		"gemini-2.5-pro":          "gemini gemini-2.5-pro",
		" gpt-5 ":                 "openai gpt-5",
		"o3":                      "openai o3",
		"ft:gpt-4o:org::id":       "openai ft:gpt-4o:org::id",
		"ollama:qwen2.5-coder:7b": "ollama qwen2.5-coder:7b",
		"gpt-local":               "openai qwen",
		"gpt-local:other":         "openai other",
		"script":                  "command ",
		"work":                    "anthropic claude-haiku-4-5",
		"manual":                  "manual ",
	} {
		if info := open(t, spec, ownProviders).Info(); info.Name+" "+info.Model != want {
			t.Errorf("%q is %s %s, want %s", spec, info.Name, info.Model, want)
		}
	}
	if m := open(t, "none", ""); m != nil {
		t.Errorf("none is %v", m)
	}
}

func TestBadSpecs(t *testing.T) {
	for spec, want := range map[string]string{
		"antropic:x": `unknown provider "antropic"; did you mean anthropic? The providers are anthropic, azure, bedrock, claude-code, codex`,
		"llama3":     "gpt-local, manual",
		":x":         `unknown provider ""`,
		"typo":       `config.yaml:6: provider "typo" has the unknown type "antropic"`,
		"odd":        `unknown api "soap"; write responses or chat`,
		"nowhere":    "base_url is not an http or https URL",
	} {
		_, err := providers.Open(spec, userOf(t, ownProviders))
		if failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v, want %s", spec, err, want)
		}
	}
}

func TestTimeouts(t *testing.T) {
	usual, own := open(t, "anthropic", ""), open(t, "gpt-local", ownProviders)
	if info := usual.Info(); info.ConnectTimeout != 10*time.Second || info.ResponseTimeout != 300*time.Second {
		t.Errorf("the default timeouts: %+v", info)
	}
	if own.Info().ResponseTimeout != 20*time.Minute {
		t.Errorf("where the user chose: %v", own.Info().ResponseTimeout)
	}
}

func TestPrices(t *testing.T) {
	const prices = ownProviders + `
prices:
  qwen: {input: 1, output: 2}
  gpt-5: {input: 10, output: 20, cached: 1, cache_write: 30}
  ollama: {input: 0, output: 0}
`
	const unknown = -1
	usage := provider.Usage{InputTokens: 6e6, CachedTokens: 2e6, CacheWriteTokens: 1e6, OutputTokens: 4e6}
	for spec, want := range map[string]float64{
		"claude-haiku-4-5":          3*1 + 2*0.1 + 1*1.25 + 4*5,
		"claude-haiku-4-5-20251001": 3*1 + 2*0.1 + 1*1.25 + 4*5,
		"gpt-local":                 6*1 + 4*2,
		"gpt-5":                     3*10 + 2*1 + 1*30 + 4*20,
		"ollama:any":                0,
		"manual":                    0,
		"claude-haiku-4-5-turbo":    unknown,
		"gpt-local:other":           unknown,
		"claude-code":               unknown,
		"script":                    unknown,
	} {
		got := float64(unknown)
		if price := open(t, spec, prices).Price; price != nil {
			got = price.Cost(usage)
		}
		if math.Abs(got-want) > 1e-9 {
			t.Errorf("%s costs %v, want %v", spec, got, want)
		}
	}
	t.Setenv("OPENAI_BASE_URL", "")
	for _, vendor := range []string{"anthropic", "openai", "gemini"} {
		if open(t, vendor, "").Price == nil {
			t.Errorf("the default model of %s has no price", vendor)
		}
	}
}

func TestAPriceLeftOutIsNotZero(t *testing.T) {
	for _, price := range []string{"", "{}", "{input: 3}", "{input: -1, output: 2}", "{input: 1, output: .inf}", "{input: 1, output: 2, cached: -1}"} {
		err := config.DecodeYAML("config.yaml", []byte("prices:\n  qwen: "+price), &config.User{})
		if failure.ExitCode(err) != failure.ExitUsage || !strings.HasPrefix(err.Error(), "config.yaml:2: qwen: a price needs") {
			t.Errorf("%q: %v", price, err)
		}
	}
}

func TestEmbeddingsHaveTheirOwnPrice(t *testing.T) {
	t.Setenv("OPENAI_BASE_URL", "")
	const unknown = -1
	for spec, want := range map[string]float64{
		"openai": 0.02, "text-embedding-3-large": 0.13, "gemini": 0.15, "ollama:priced": 7, "ollama:other": unknown, "openai:other": unknown,
	} {
		m, err := providers.OpenEmbedder(userOf(t, "{prices: {priced: {input: 7, output: 0}}, embeddings: '"+spec+"'}"))
		if err != nil {
			t.Fatal(err)
		}
		got := float64(unknown)
		if m.Price != nil {
			got = m.Price.Input
		}
		if got != want {
			t.Errorf("%s costs %v, want %v", spec, got, want)
		}
	}
}
