// This is pawl with one more provider: Ollama's own chat API, which unlike its
// compatible one takes options such as the size of the context.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"time"

	"github.com/pawl/pawl"
	"github.com/pawl/pawl/provider"
)

func main() {
	provider.Register(native{}.Info(), open)
	pawl.Main()
}

type native struct {
	provider.Config
	client *http.Client
}

func open(config provider.Config) (provider.Provider, error) {
	config.BaseURL = cmp.Or(config.BaseURL, "http://127.0.0.1:11434")
	dialer := &net.Dialer{Timeout: config.ConnectTimeout}
	return native{config, &http.Client{Transport: &http.Transport{DialContext: dialer.DialContext}}}, nil
}

// Info says TextOnly, so pawl describes its tools in the prompt and finds the calls in the reply.
func (native) Info() provider.Info {
	return provider.Info{Name: "ollama-native", Description: "Ollama's own API", ConfigKeys: []string{"model", "base_url", "params"}, TextOnly: true}
}

func (n native) Validate(ctx context.Context) error {
	if n.Model == "" {
		return &provider.Error{Kind: provider.Misconfigured, Message: "no model is named", Hint: "write ollama-native:MODEL"}
	}
	return n.call(ctx, http.MethodGet, "/api/version", nil, &struct{}{})
}

type message struct {
	Role    provider.Speaker `json:"role"`
	Content string           `json:"content"`
}

func (n native) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	messages := []message{{"system", request.System}}
	for _, m := range request.Messages {
		messages = append(messages, message{m.From, m.Text})
	}
	options := map[string]any{"num_predict": cmp.Or(request.MaxTokens, -1)}
	maps.Copy(options, n.Params)
	body, err := json.Marshal(map[string]any{"model": n.Model, "messages": messages, "options": options, "stream": false})
	if err != nil {
		return provider.Reply{}, err
	}
	var answer struct {
		Message message `json:"message"`
		Reason  string  `json:"done_reason"`
		Input   int     `json:"prompt_eval_count"`
		Output  int     `json:"eval_count"`
	}
	if err := n.call(ctx, http.MethodPost, "/api/chat", body, &answer); err != nil {
		return provider.Reply{}, err
	}
	reply := provider.Reply{Message: provider.Message{Text: answer.Message.Content}, Stop: provider.Finished}
	reply.Usage = provider.Usage{InputTokens: answer.Input, OutputTokens: answer.Output}
	if answer.Reason == "length" {
		reply.Stop = provider.CutOff
	}
	return reply, nil
}

// call makes one attempt. The kind of its error tells pawl whether to try again.
func (n native) call(ctx context.Context, method, path string, body []byte, into any) error {
	req, err := http.NewRequestWithContext(ctx, method, n.BaseURL+path, bytes.NewReader(body))
	if err != nil {
		return &provider.Error{Kind: provider.Misconfigured, Message: "base_url is not a URL"}
	}
	resp, err := n.client.Do(req)
	if err != nil {
		return &provider.Error{Kind: provider.Unreachable, Message: err.Error(), Hint: "run ollama serve"}
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		said, _ := io.ReadAll(io.LimitReader(resp.Body, 400))
		kind := map[int]provider.Kind{401: provider.Misconfigured, 429: provider.RateLimited}[resp.StatusCode]
		if resp.StatusCode >= 500 {
			kind = provider.Unavailable
		}
		wait, _ := time.ParseDuration(resp.Header.Get("Retry-After") + "s")
		return &provider.Error{Kind: cmp.Or(kind, provider.BadRequest), Message: resp.Status + ": " + string(said), RetryAfter: wait}
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, 16<<20)).Decode(into); err != nil {
		return &provider.Error{Kind: provider.BadReply, Message: "cannot read the reply: " + err.Error()}
	}
	return nil
}
