package providers_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/provider"
)

var thoughtful = modeltest.Reply{
	Text: "I will look.", Reasoning: "It is in a.go <&>",
	Calls: []modeltest.Call{{Name: "read_file", Arguments: `{"path":"a.go"}`}, {Name: "read_file", Arguments: `{"path":"b.go"}`}},
}

// answered returns hello, followed by a message and a result for each of its calls.
func answered(m provider.Message) provider.Request {
	request := hello
	request.Messages = []provider.Message{hello.Messages[0], m}
	for _, call := range m.Calls {
		request.Messages = append(request.Messages, provider.Message{From: provider.ToolResult, CallID: call.ID, Tool: call.Name, Text: "SUCCESS"})
	}
	return request
}

func mustGenerate(t *testing.T, p provider.Provider, request provider.Request) provider.Reply {
	t.Helper()
	reply, err := p.Generate(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestAStreamThatWasNotAskedFor(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		streamed := thoughtful
		streamed.Fault = modeltest.Streamed
		var replies []provider.Reply
		for _, reply := range []modeltest.Reply{thoughtful, streamed} {
			got := mustGenerate(t, c.open(t, c.config(modeltest.New(t, modeltest.Turns(reply)).URL)), hello)
			if !strings.Contains(string(got.Message.Opaque), modeltest.Signature(reply.Reasoning)) {
				t.Errorf("the signature is not in %s", got.Message.Opaque)
			}
			got.Raw, got.Message.Opaque = nil, nil
			replies = append(replies, got)
		}
		if !reflect.DeepEqual(replies[0], replies[1]) {
			t.Errorf("plain: %+v\nstreamed: %+v", replies[0], replies[1])
		}
	})
}

func TestReasoningOutlivesTheRepairOfACall(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		server := modeltest.New(t, modeltest.Turns(thoughtful))
		p := c.open(t, c.config(server.URL))
		m := mustGenerate(t, p, hello).Message
		m.Calls = []provider.Call{{ID: m.Calls[0].ID, Name: "read_file", Arguments: `{"path":"mended.go"}`}}
		mustGenerate(t, p, answered(m))
		body := string(server.Requests()[1].Body)
		if !strings.Contains(body, modeltest.Signature(thoughtful.Reasoning)) || !strings.Contains(body, "mended.go") || strings.Contains(body, "b.go") {
			t.Error(body)
		}
	})
}

func TestAnthropicDropsReasoningThatItRefuses(t *testing.T) {
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(string(r.Body), "signature") {
			return modeltest.Reply{Status: http.StatusBadRequest, Text: "messages.1.content.0: Invalid `signature` in `thinking` block"}
		}
		return thoughtful
	})
	p := httpClients[0].open(t, provider.Config{BaseURL: server.URL})
	mustGenerate(t, p, answered(mustGenerate(t, p, hello).Message))
	if n := len(server.Requests()); n != 3 {
		t.Errorf("%d requests, want 3", n)
	}
}

func TestRequestsHoldCachingLimitsAndParams(t *testing.T) {
	wanted := map[modeltest.API]map[string]string{
		modeltest.Anthropic: {"max_tokens": "99", "system.0.cache_control.type": "ephemeral", "messages.2.content.1.cache_control.type": "ephemeral"},
		modeltest.Responses: {"max_output_tokens": "99", "prompt_cache_key": "pawl-", "store": "false", "include.0": "reasoning.encrypted_content"},
		modeltest.Chat:      {"max_tokens": "99"},
		modeltest.Gemini:    {"generationConfig.maxOutputTokens": "99"},
	}
	eachClient(t, func(t *testing.T, c client) {
		server := modeltest.New(t, modeltest.Turns(thoughtful))
		config := c.config(server.URL)
		config.Params = map[string]any{"extra": map[string]any{"effort": "low"}}
		p := c.open(t, config)
		request := answered(mustGenerate(t, p, hello).Message)
		request.MaxTokens = 99
		mustGenerate(t, p, request)
		body := gjson.ParseBytes(server.Requests()[1].Body)
		for path, want := range wanted[c.speaks] {
			if !strings.HasPrefix(body.Get(path).String(), want) || body.Get("extra.effort").Str != "low" {
				t.Errorf("want %s at %s, and the params, in %s", want, path, body)
			}
		}
	})
}

func TestParametersKeepTheirOrder(t *testing.T) {
	const properties = `"properties":{"path":{"type":"string"},"content":{"type":"string"}}`
	eachClient(t, func(t *testing.T, c client) {
		if c.speaks == modeltest.Gemini {
			return // Its SDK sorts them.
		}
		server, request := modeltest.New(t, modeltest.Turns(thoughtful)), hello
		request.Tools = []provider.Tool{{Name: "write_file", Parameters: []byte(`{"type":"object",` + properties + `}`)}}
		mustGenerate(t, c.open(t, c.config(server.URL)), request)
		if body := string(server.Requests()[0].Body); !strings.Contains(body, properties) {
			t.Error(body)
		}
	})
}

func TestTheConnectTimeoutIsApartFromTheResponseTimeout(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		silent, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer silent.Close()
		config := c.config("https://" + silent.Addr().String())
		config.ConnectTimeout = 20 * time.Millisecond
		_, err = c.open(t, config).Generate(t.Context(), hello)
		if failed, ok := errors.AsType[*provider.Error](err); !ok || failed.Kind != provider.Unreachable || !strings.Contains(failed.Message, "timeout") {
			t.Errorf("no handshake: %v", err)
		}
	})
}

func TestEmbeddings(t *testing.T) {
	server := vendorsAt(t)
	texts := make([]string, providers.EmbedBatch)
	for i := range texts {
		texts[i] = strings.Repeat("word ", i+1)
	}
	for _, spec := range []string{"openai", "gemini", "ollama:embed"} {
		m, err := providers.OpenEmbedder(userOf(t, "embeddings: "+spec))
		if err != nil {
			t.Fatal(err)
		}
		vectors, usage, err := m.Embed(t.Context(), texts, providers.Unmetered(0))
		if err != nil || len(vectors) != len(texts) || usage != (provider.Usage{InputTokens: len(texts) * modeltest.TokensPerText}) {
			t.Fatalf("%s: %d vectors for %+v, %v", spec, len(vectors), usage, err)
		}
		for i, vector := range vectors {
			if count := slices.Max(vector); int(count) != i+1 {
				t.Fatalf("%s: text %d has the vector of text %v", spec, i+1, count)
			}
		}
	}
	if _, err := providers.OpenEmbedder(userOf(t, "embeddings: anthropic")); err == nil || len(server.Requests()) > 0 {
		t.Errorf("embeddings from anthropic: %v", err)
	}
}

func TestEmbeddingsThatReportNoUsageAreEstimated(t *testing.T) {
	url := answering(t, http.StatusOK, fixed(`{"data":[{"embedding":[1]}]}`))
	m, err := providers.OpenEmbedder(userOf(t, "{embeddings: 'own:m', providers: {own: {base_url: "+url+"}}}"))
	if err != nil {
		t.Fatal(err)
	}
	if _, usage, err := m.Embed(t.Context(), []string{strings.Repeat("word", 99)}, providers.Unmetered(0)); err != nil || usage != (provider.Usage{InputTokens: 100, Estimated: true}) {
		t.Errorf("got %+v, %v", usage, err)
	}
}

func TestAModelThatOllamaLacks(t *testing.T) {
	t.Setenv("OLLAMA_HOST", strings.TrimPrefix(answering(t, http.StatusOK, fixed(`{"data":[{"id":"qwen3:latest","owned_by":"library"}]}`)), "http://"))
	for model, want := range map[string]string{"qwen3": "<nil>", "": "<nil>", "qwen3:32b": "only qwen3; run ollama pull qwen3:32b"} {
		if err := open(t, "ollama:"+model, "").Validate(t.Context()); !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("%q: %v, want %s", model, err, want)
		}
	}
}
