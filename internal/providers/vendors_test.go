package providers_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/provider"
)

func openAIError(kind, code, message string) string {
	return fmt.Sprintf(`{"error":{"message":%q,"type":%q,"param":null,"code":%q}}`, message, kind, code)
}

func googleError(code int, status, message string, details ...string) string {
	return fmt.Sprintf(`{"error":{"code":%d,"message":%q,"status":%q,"details":[%s]}}`, code, message, status, strings.Join(details, ","))
}

func googleQuota(id, message string) string {
	return googleError(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details. "+message,
		`{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId": "`+id+`"}]}`)
}

const flaggedPrompt = "Invalid prompt: your prompt was flagged as potentially violating our usage policy."

// The statuses, codes and telling words are those of the vendors' docs, their own clients and their users' reports.
func TestTheErrorsThatVendorsSend(t *testing.T) {
	const credit = "credit and limits"
	for name, c := range map[string]struct {
		status int
		body   string
		kind   provider.Kind
		wait   time.Duration
		hint   string
	}{
		"OpenAI, a busy minute":  {429, openAIError("tokens", "rate_limit_exceeded", "Rate limit reached for m. Please try again in 11.5s."), provider.RateLimited, 11500 * time.Millisecond, ""},
		"OpenAI, a busy day":     {429, openAIError("requests", "rate_limit_exceeded", "Rate limit reached for m. Please try again in 7m12s."), provider.RateLimited, 432 * time.Second, ""},
		"OpenAI, above a minute": {429, openAIError("tokens", "rate_limit_exceeded", "Request too large for m on tokens per min (TPM): Limit 30000, Requested 30601."), provider.TooLong, 0, ""},
		"OpenAI, no credit":      {429, openAIError("insufficient_quota", "credit_balance_exhausted", ""), provider.Misconfigured, 0, credit},
		"OpenAI, a spend limit":  {429, openAIError("", "project_spend_limit_exceeded", ""), provider.Misconfigured, 0, credit},
		"OpenAI, overload":       {503, openAIError("service_unavailable_error", "server_is_overloaded", ""), provider.Unavailable, 0, ""},
		"OpenAI, too long":       {400, openAIError("invalid_request_error", "context_length_exceeded", ""), provider.TooLong, 0, ""},
		"OpenAI, a filter":       {400, openAIError("invalid_request_error", "invalid_prompt", flaggedPrompt), provider.Declined, 0, ""},
		"OpenAI, a late filter":  {200, `{"status":"failed","output":[],"error":{"code":"bio_policy","message":"Stopped."}}`, provider.Declined, 0, ""},
		"OpenAI, in a stream":    {200, `data: {"type":"error","code":"slow_down","message":"Slow down."}`, provider.RateLimited, 0, ""},
		"Azure, a filter":        {400, openAIError("", "content_filter", "The response was filtered."), provider.Declined, 0, ""},

		"Gemini, a busy minute":   {429, googleQuota("GenerateRequestsPerMinutePerProjectPerModel", "limit: 10\nPlease retry in 20.5s."), provider.RateLimited, 20500 * time.Millisecond, ""},
		"Gemini, a spent day":     {429, googleQuota("GenerateRequestsPerDayPerProjectPerModel-FreeTier", ""), provider.Misconfigured, 0, credit},
		"Gemini, not in the plan": {429, googleQuota("GenerateRequestsPerMinutePerProjectPerModel", "limit: 0, model: m"), provider.Misconfigured, 0, credit},
		"Gemini, no credit":       {429, googleError(429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."), provider.Misconfigured, 0, credit},
		"Gemini, a spending cap":  {429, googleError(429, "RESOURCE_EXHAUSTED", "Your project has exceeded its spending cap."), provider.Misconfigured, 0, credit},
		"Gemini, no billing":      {400, googleError(400, "FAILED_PRECONDITION", "Enable billing."), provider.Misconfigured, 0, credit},
		"Gemini, given up":        {499, googleError(499, "CANCELLED", ""), provider.Unavailable, 0, ""},

		"Ollama, a garbled call":    {500, `{"error":"error parsing tool call: raw='{\"new_text\":\"invalid API key\"]'"}`, provider.BadReply, 0, ""},
		"llama.cpp, a garbled call": {500, `{"error":{"code":500,"message":"Failed to parse input at pos 13","type":"server_error"}}`, provider.BadReply, 0, ""},
		"Groq, a garbled call":      {400, openAIError("invalid_request_error", "tool_use_failed", "Failed to call a function."), provider.BadReply, 0, ""},
	} {
		url := answering(t, c.status, fixed(c.body))
		eachClient(t, func(t *testing.T, client client) {
			_, err := client.open(t, client.config(url)).Generate(t.Context(), hello)
			failed, ok := errors.AsType[*provider.Error](err)
			if !ok || failed.Kind != c.kind || failed.RetryAfter != c.wait || !strings.Contains(failed.Hint, c.hint) {
				t.Errorf("%s: %#v, want %s after %v", name, err, c.kind, c.wait)
			}
		})
	}
}

func TestAFlaggedPromptIsARefusal(t *testing.T) {
	server := modeltest.New(t, modeltest.Turns(modeltest.Reply{Status: http.StatusBadRequest, Text: flaggedPrompt}))
	reply, err := server.Open(t).Generate(t.Context(), hello)
	if err != nil || reply.Stop != provider.Refusal || !strings.Contains(reply.Message.Text, flaggedPrompt) || len(server.Requests()) != 1 {
		t.Errorf("got %+v, %v, after %d requests", reply, err, len(server.Requests()))
	}
}

func TestValidationFindsAProjectThatCannotUseGemini(t *testing.T) {
	url := answering(t, http.StatusBadRequest, fixed(googleError(400, "FAILED_PRECONDITION", "Enable billing.")))
	if err := open(t, "own", "providers: {own: {type: gemini, base_url: "+url+"}}").Validate(t.Context()); failure.ExitCode(err) != failure.ExitUsage {
		t.Errorf("got %v, want exit code 2", err)
	}
}
