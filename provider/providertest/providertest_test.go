package providertest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/provider"
)

// A plain provider sends requests, and reads replies, as their own JSON. It may have one flaw.
type plain struct{ url, flaw string }

func (plain) Info() provider.Info { return provider.Info{Name: "plain", Description: "JSON over HTTP"} }

func (p plain) Validate(ctx context.Context) (err error) {
	if p.flaw == "generates to validate" {
		_, err = p.Generate(ctx, provider.Request{})
	}
	return err
}

func (p plain) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	if p.flaw == "drops the system prompt" {
		request.System = ""
	}
	reply, err := p.post(ctx, request)
	switch {
	case err != nil && p.flaw == "retries":
		return p.post(ctx, request)
	case p.flaw == "drops calls":
		reply.Message.Calls = reply.Message.Calls[:min(len(reply.Message.Calls), 1)]
	case p.flaw == "hides a cut":
		reply.Stop = provider.Finished
	}
	return reply, err
}

func (p plain) post(ctx context.Context, request provider.Request) (reply provider.Reply, err error) {
	body, _ := json.Marshal(request)
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, p.url, bytes.NewReader(body))
	req.Header.Set("Authorization", os.Getenv(KeyEnv))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return reply, &provider.Error{Kind: provider.Unreachable}
	}
	defer resp.Body.Close()
	body, _ = io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	if resp.StatusCode == http.StatusOK && json.Unmarshal(body, &reply) == nil {
		return reply, nil
	}
	kinds := map[int]provider.Kind{
		200: provider.BadReply, 400: provider.BadRequest, 401: provider.Misconfigured, 413: provider.TooLong,
		429: provider.RateLimited, 500: provider.Unavailable, 503: provider.Unavailable,
	}
	failed := &provider.Error{Kind: kinds[resp.StatusCode], Message: resp.Status}
	failed.RetryAfter, _ = time.ParseDuration(resp.Header.Get("Retry-After") + "s")
	if p.flaw == "quotes the key" {
		failed.Message = string(body)
	}
	return reply, failed
}

func TestPlainProvider(t *testing.T) {
	open := func(config provider.Config) (provider.Provider, error) {
		return plain{config.BaseURL, os.Getenv("FLAW")}, nil
	}
	Run(t, HTTP(open, func(scene Scene) (int, any) {
		stop := map[Fault]provider.Stop{"": provider.Finished, OutOfTokens: provider.CutOff, Declined: provider.Refusal}[scene.Fault]
		reply := provider.Reply{Message: provider.Message{Text: scene.Text, Calls: scene.Calls}, Stop: stop, Usage: scene.Usage}
		return map[Fault]int{TooLong: http.StatusRequestEntityTooLarge}[scene.Fault], reply
	}))
}

func TestTheSuiteFindsFlaws(t *testing.T) {
	for flaw, failing := range map[string]string{
		"generates to validate":   "validate",
		"drops the system prompt": "text",
		"retries":                 "server_error",
		"drops calls":             "several_calls",
		"hides a cut":             "out_of_tokens",
		"quotes the key":          "wrong_key",
	} {
		suite := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestPlainProvider$")
		suite.Env = append(os.Environ(), "FLAW="+flaw)
		if out, _ := suite.CombinedOutput(); !strings.Contains(string(out), "FAIL: TestPlainProvider/"+failing) {
			t.Errorf("a provider that %s passes %s:\n%s", flaw, failing, out)
		}
	}
}
