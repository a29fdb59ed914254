package providers_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/provider"
)

// answering serves whatever *body holds, to any request.
func answering(t testing.TB, status int, body *atomic.Value) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body.Load().(string))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func fixed(body string) *atomic.Value {
	var held atomic.Value
	held.Store(body)
	return &held
}

func TestCompatibleServersThatStray(t *testing.T) {
	const function = `"function":{"name":"read_file","arguments":"{\"path\":\"a.go\"}"}`
	for name, message := range map[string]string{
		"arguments as an object": `{"tool_calls":[{"id":"1","function":{"name":"read_file","arguments":{"path":"a.go"}}}]}`,
		"an empty id":            `{"content":"","tool_calls":[{"id":"",` + function + `}]}`,
		"a number for an id":     `{"content":null,"tool_calls":[{"id":7,` + function + `}]}`,
		"content in parts":       `{"content":[{"type":"text","text":""}],"tool_calls":[{` + function + `}]}`,
		"the old function_call":  `{"function_call":{"name":"read_file","arguments":"{\"path\":\"a.go\"}"}}`,
	} {
		url := answering(t, http.StatusOK, fixed(`{"choices":[{"finish_reason":"stop","message":`+message+`}]}`))
		reply, err := open(t, "own:m", "providers: {own: {base_url: "+url+"}}").Generate(t.Context(), hello)
		if calls := reply.Message.Calls; err != nil || len(calls) != 1 || calls[0].ID == "" || calls[0].Arguments != `{"path":"a.go"}` || !reply.Usage.Estimated {
			t.Errorf("%s: %+v, %v", name, reply, err)
		}
	}
}

func TestErrorsInOddPlaces(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		kind   provider.Kind
		wait   time.Duration
	}{
		{400, `[{"error":{"code":400,"message":"said so"}}]`, provider.BadRequest, 0},
		{400, `{"error":{"message":"said so","details":[{"reason":"API_KEY_INVALID"}]}}`, provider.Misconfigured, 0},
		{429, `{"error":{"message":"said so","code":"insufficient_quota"}}`, provider.Misconfigured, 0},
		{429, `{"error":{"message":"said so","details":[{},{"retryDelay":"12s"}]}}`, provider.RateLimited, 12 * time.Second},
		{400, `{"error":{"message":"said so","type":"exceed_context_size_error"}}`, provider.TooLong, 0},
		{502, "<html>\x1b[2Jsaid so</html>", provider.Unavailable, 0},
		{200, `{"error":{"code":429,"message":"said so"}}`, provider.RateLimited, 0},
		{200, "event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\",\"message\":\"said so\"}}\n\n", provider.Unavailable, 0},
	} {
		url := answering(t, c.status, fixed(c.body))
		eachClient(t, func(t *testing.T, client client) {
			_, err := client.open(t, client.config(url)).Generate(t.Context(), hello)
			failed, ok := errors.AsType[*provider.Error](err)
			if !ok || failed.Kind != c.kind || failed.RetryAfter != c.wait || !strings.Contains(failed.Message, "said so") || strings.Contains(failed.Message, "\x1b") {
				t.Errorf("%s: %#v, want %s", c.body, err, c.kind)
			}
		})
	}
}

// wholeReplies returns a plain and a streamed reply as they are on c's wire.
func wholeReplies(t testing.TB, c client) (bodies []string) {
	paths := map[modeltest.API]string{modeltest.Responses: "/responses", modeltest.Anthropic: "/v1/messages", modeltest.Gemini: "/v1beta/models/m:generateContent"}
	for _, fault := range []modeltest.Fault{"", modeltest.Streamed} {
		reply := thoughtful
		reply.Fault = fault
		url := modeltest.New(t, modeltest.Turns(reply)).URL + cmp.Or(paths[c.speaks], "/chat/completions")
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, nil)
		if c.speaks == modeltest.Anthropic {
			req.Header.Set("Anthropic-Version", "2023-06-01")
		}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(resp.Body)
		if err := errors.Join(err, resp.Body.Close()); err != nil {
			t.Fatal(err)
		}
		bodies = append(bodies, string(body))
	}
	return bodies
}

func TestAReplyCutAtAnyByteIsWholeOrRetried(t *testing.T) {
	for _, c := range httpClients[:4] {
		body := fixed("")
		p := c.open(t, provider.Config{Model: "m", API: c.api, BaseURL: answering(t, http.StatusOK, body)})
		for _, whole := range wholeReplies(t, c) {
			body.Store(whole)
			want := mustGenerate(t, p, hello).Message
			for end := range len(whole) {
				body.Store(whole[:end])
				reply, err := p.Generate(t.Context(), hello)
				if failed, ok := errors.AsType[*provider.Error](err); (!ok || failed.Kind != provider.BadReply) && !reflect.DeepEqual(reply.Message, want) {
					t.Fatalf("%v, given %s\ngot %+v, %v", c, whole[:end], reply.Message, err)
				}
			}
		}
	}
}

// FuzzReply checks that whatever a server sends is an error of a known kind, or a reply that can be journalled and sent back.
func FuzzReply(f *testing.F) {
	body := fixed("")
	url := answering(f, http.StatusOK, body)
	var all []provider.Provider
	for _, c := range httpClients[:4] {
		all = append(all, c.open(f, provider.Config{Model: "m", API: c.api, BaseURL: url}))
		for _, whole := range wholeReplies(f, c) {
			f.Add(whole)
		}
	}
	for _, odd := range []string{"null", "[]", "7", `{"candidates":[null]}`, `{"candidates":[{"content":{"parts":[null,7]}}]}`,
		`{"content":[null,7]}`, `{"output":[null,7]}`, `{"choices":[{"message":{"tool_calls":[null,7]}}]}`,
		`data: {"type":"content_block_delta","index":-1}`, "data: null\ndata: [DONE]"} {
		f.Add(odd)
	}
	f.Fuzz(func(t *testing.T, sent string) {
		body.Store(sent)
		for _, p := range all {
			reply, err := p.Generate(t.Context(), hello)
			if err == nil {
				if _, err = json.Marshal(reply); err == nil {
					_, err = p.Generate(t.Context(), answered(reply.Message))
				}
				if err != nil {
					t.Errorf("%s accepted the reply, but then: %v", p.Info().Name, err)
				}
			} else if _, ok := errors.AsType[*provider.Error](err); !ok {
				t.Errorf("%s: %#v", p.Info().Name, err)
			}
		}
	})
}

func TestUsageThatAServerLeavesOut(t *testing.T) {
	for usage, want := range map[string]provider.Usage{
		`{"prompt_tokens":21,"completion_tokens":5,"total_tokens":86}`: {InputTokens: 21, OutputTokens: 65},
		`{"prompt_tokens":21,"completion_tokens":5}`:                   {InputTokens: 21, OutputTokens: 5},
		`{"prompt_tokens":0,"completion_tokens":500}`:                  {InputTokens: 6, OutputTokens: 500, Estimated: true},
	} {
		url := answering(t, http.StatusOK, fixed(`{"choices":[{"message":{"content":"Hi"}}],"usage":`+usage+`}`))
		if reply, err := open(t, "own:m", "providers: {own: {base_url: "+url+"}}").Generate(t.Context(), hello); err != nil || reply.Usage != want {
			t.Errorf("%s: got %+v, %v; want %+v", usage, reply.Usage, err, want)
		}
	}
}
