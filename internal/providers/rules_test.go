package providers_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/providers/chat"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

// The servers in this file hold pawl to a vendor's rules, and not only to its formats.

const (
	chatHi      = `{"choices":[{"message":{"content":"Hi"}}]}`
	responsesHi = `{"output":[{"type":"message","content":[{"type":"output_text","text":"Hi"}]}]}`
	claudeHi    = `{"content":[{"type":"text","text":"Hi"}]}`
)

// ruled serves what judge answers.
func ruled(t *testing.T, judge func(r *http.Request, body gjson.Result) (int, string)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, answer := judge(r, gjson.ParseBytes(body))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func refusal(message string) string { return openAIError("invalid_request_error", "", message) }

func listOf(names ...string) string {
	return `{"data":[{"id":"` + strings.Join(names, `"},{"id":"`) + `"}]}`
}

func saysHi(t *testing.T, spec, yaml string, request provider.Request) {
	t.Helper()
	m := open(t, spec, yaml)
	if err := m.Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	if reply, err := m.Generate(t.Context(), request); err != nil || reply.Message.Text != "Hi" {
		t.Fatalf("%s: %+v, %v", spec, reply, err)
	}
}

func mustBeMended(t *testing.T, spec, yaml, want string) {
	t.Helper()
	if err := open(t, spec, yaml).Validate(t.Context()); failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %s", spec, err, want)
	}
}

func TestAKeyOfSeveralWorkspaces(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "made-up")
	t.Setenv("ANTHROPIC_WORKSPACE_ID", "")
	t.Setenv("ANTHROPIC_BASE_URL", ruled(t, func(r *http.Request, _ gjson.Result) (int, string) {
		if r.Header.Get("anthropic-workspace-id") != "wrkspc_1" {
			return 400, refusal("anthropic-workspace-id is required when authenticating with an identity-linked API key")
		}
		return 200, claudeHi
	}))
	mustBeMended(t, "anthropic", "", "ANTHROPIC_WORKSPACE_ID")
	saysHi(t, "anthropic", "providers: {anthropic: {headers: {anthropic-workspace-id: wrkspc_1}}}", hello)
	t.Setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
	saysHi(t, "anthropic", "", hello)
}

func TestAHeaderIsAsSecretAsAKey(t *testing.T) {
	t.Setenv("TOKEN", "made-up-gate-token")
	url := ruled(t, func(r *http.Request, _ gjson.Result) (int, string) {
		gate := r.Header.Get("X-Gate")
		return 403, refusal(fmt.Sprintf("%s is not %s, nor is %s", gate, strings.TrimPrefix(gate, "Token "), r.Header.Get("X-Team")))
	})
	for _, kind := range []string{"anthropic", "openai", "openai, api: responses", "gemini", "ollama"} {
		entry := "providers: {own: {type: " + kind + ", model: m, base_url: " + url + ", headers: %s}}"
		_, err := open(t, "own", fmt.Sprintf(entry, `{X-Gate: "Token ${TOKEN}", X-Team: made-up-team}`)).Generate(t.Context(), hello)
		if !strings.Contains(fmt.Sprint(err), "[redacted] is not [redacted], nor is [redacted]") {
			t.Errorf("%s: %v", kind, err)
		}
		mustBeMended(t, "own", fmt.Sprintf(entry, `{X-Gate: "a\nb"}`), "X-Gate holds a line break")
		mustBeMended(t, "own", fmt.Sprintf(entry, `{X-Gate: "${NOT_SET}"}`), "NOT_SET is not set")
	}
}

func TestAMisspeltModelIsRefused(t *testing.T) {
	url := ruled(t, func(r *http.Request, _ gjson.Result) (int, string) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/v1beta/models"):
			return 200, `{"models":[{"name":"models/mind-large-2"}]}`
		case strings.HasSuffix(r.URL.Path, "/models"):
			return 200, listOf("mind-large-2", "other")
		case strings.HasSuffix(r.URL.Path, "/mind-large-l"):
			return 200, `{"id":"mind-large-2"}`
		}
		return 404, "Not Found"
	})
	for _, kind := range []string{"anthropic", "openai", "gemini"} {
		entry := "providers: {own: {type: " + kind + ", base_url: " + url + "}}"
		mustBeMended(t, "own:mind-lrage-2", entry, `did you mean "mind-large-2"?`)
		for _, taken := range []string{"mind-large-2", "mind-large-l", "mind-large", "anything"} {
			if err := open(t, "own:"+taken, entry).Validate(t.Context()); err != nil {
				t.Errorf("%s: %v", kind, err)
			}
		}
	}
}

func TestABaseURLThatCannotWorkIsRefused(t *testing.T) {
	url := ruled(t, func(r *http.Request, _ gjson.Result) (int, string) {
		switch r.URL.Path {
		case "/v1/models":
			return 200, listOf("m")
		case "/app/models":
			return 200, "<html>Sign in</html>"
		}
		return 404, "Not Found"
	})
	mustBeMended(t, "own:m", "providers: {own: {base_url: "+url+"}}", "add /v1")
	mustBeMended(t, "own:m", "providers: {own: {base_url: "+url+"/app}}", "check the base URL")
}

func TestOpenAIsRegionsAreItsOwn(t *testing.T) {
	for host, want := range map[string]bool{"eu.api.openai.com": true, "api.openai.com": true, "eu.api.openai.com.example.test": false} {
		endpoint, err := wire.Resolve(chat.OpenAI, provider.Config{BaseURL: "https://" + host + "/v1"})
		if err != nil || endpoint.Official != want {
			t.Errorf("%s: %+v, %v", host, endpoint, err)
		}
	}
}

func TestNewerModelsBehindAGateway(t *testing.T) {
	url := ruled(t, func(r *http.Request, body gjson.Result) (int, string) {
		switch {
		case r.Method == http.MethodGet:
			return 200, listOf("gpt-image-2", "whisper-1", "text-embedding-3-small", "newest")
		case body.Get("model").Str != "newest":
			return 400, refusal("This is not a chat model.")
		case strings.HasSuffix(r.URL.Path, "/responses"):
			return 200, responsesHi
		case body.Get("max_tokens").Exists():
			return 400, refusal("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
		case body.Get("tools").Exists():
			return 400, refusal("Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead.")
		}
		return 200, chatHi
	})
	request := hello
	request.MaxTokens = 99
	saysHi(t, "own", "providers: {own: {base_url: "+url+"}}", request)
	request.Tools = []provider.Tool{{Name: "read_file", Parameters: []byte(`{"type":"object"}`)}}
	saysHi(t, "own", "providers: {own: {base_url: "+url+"}}", request)
}

func TestReasoningNeedsItsFollowingItem(t *testing.T) {
	const reasoning, call = `{"type":"reasoning","id":"rs_1"}`, `{"type":"function_call","id":"fc_1","call_id":"1","name":"a","arguments":"{"}`
	for _, output := range []string{reasoning, reasoning + "," + call, call + "," + reasoning} {
		url := ruled(t, func(_ *http.Request, body gjson.Result) (int, string) {
			items := body.Get("input").Array()
			for i, item := range items {
				if item.Get("type").Str == "reasoning" && (i+1 == len(items) || items[i+1].Get("id").Str != "fc_1") {
					return 400, refusal("Item 'rs_1' of type 'reasoning' was provided without its required following item.")
				}
			}
			return 200, `{"output":[` + output + `]}`
		})
		p := httpClients[2].open(t, provider.Config{API: "responses", BaseURL: url})
		mustGenerate(t, p, answered(mustGenerate(t, p, hello).Message))
	}
}

func TestClaudeBehindARouterIsMarkedForCaching(t *testing.T) {
	server := modeltest.New(t, modeltest.Turns(thoughtful))
	for model, want := range map[string]int{"anthropic/claude-sonnet-5.5": 2, "qwen/qwen3-coder": 0} {
		p := client{name: "openai-compatible"}.open(t, provider.Config{Model: model, BaseURL: server.URL})
		mustGenerate(t, p, answered(mustGenerate(t, p, hello).Message))
		requests := server.Requests()
		if body := string(requests[len(requests)-1].Body); strings.Count(body, "cache_control") != want {
			t.Errorf("want %d marks in %s", want, body)
		}
	}
}

func TestALimitUnderParamsYieldsToABudget(t *testing.T) {
	server := modeltest.New(t, modeltest.Turns(modeltest.Say("Hi")))
	m := open(t, "own:m", "providers: {own: {base_url: "+server.URL+", params: {max_tokens: 5000}}}")
	for asked, want := range map[int]int64{0: 5000, 300: 300} {
		request := hello
		request.MaxTokens = asked
		_, err := m.Generate(t.Context(), request)
		requests := server.Requests()
		if got := gjson.GetBytes(requests[len(requests)-1].Body, "max_tokens").Int(); err != nil || got != want {
			t.Errorf("asked for %d, and sent %d: %v", asked, got, err)
		}
	}
}

func TestOllamaGetsAContextThatFits(t *testing.T) {
	sizes := map[int64]bool{}
	t.Setenv("OLLAMA_HOST", ruled(t, func(r *http.Request, body gjson.Result) (int, string) {
		switch r.URL.Path {
		case "/api/version":
			return 200, `{"version":"0.30.0"}`
		case "/v1/models":
			return 200, `{"data":[{"id":"qwen3:latest","owned_by":"library"}]}`
		case "/api/show":
			return 200, `{"capabilities":["completion"],"model_info":{"qwen3.context_length":40960}}`
		}
		size := cmp.Or(body.Get("options.num_ctx").Int(), 4096)
		switch sizes[size] = true; {
		case r.URL.Path != "/api/chat" || int64(len(body.Raw))/4 > min(size, 40960):
			return 200, `{"message":{"content":"What was the task?"}}`
		case body.Get("tools").Exists():
			return 400, `{"error":"qwen3 does not support tools"}`
		}
		return 200, `{"message":{"content":"Hi"}}`
	}))
	m := open(t, "ollama:qwen3", "")
	for _, words := range []int{10, 4000, 15_000, 10, 22_000, 50_000} {
		reply, err := m.Generate(t.Context(), provider.Request{
			Messages: []provider.Message{{From: provider.User, Text: strings.Repeat("word ", words)}},
			Tools:    []provider.Tool{{Name: "read_file", Parameters: []byte(`{"type":"object"}`)}},
		})
		if fits := words < 50_000; fits && reply.Message.Text != "Hi" || !fits && !strings.Contains(fmt.Sprint(err), "do not fit") {
			t.Errorf("%d words: %q, %v", words, reply.Message.Text, err)
		}
	}
	if len(sizes) > 3 {
		t.Errorf("the model was loaded with each of %v", sizes)
	}
	mustBeMended(t, "ollama:qwne3", "", `did you mean "qwen3"?`)
}
