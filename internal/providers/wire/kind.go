package wire

import (
	"net/http"
	"regexp"
	"time"

	"github.com/pawl/pawl/provider"
)

// Servers agree on no status for these, so their codes and words have to do.
var (
	// garbled is a call that the server could not parse from its own model's output: Ollama, llama.cpp and Groq.
	garbled = regexp.MustCompile(`(?i)error parsing tool call|failed to parse (tool call|input at pos)|` +
		`model produced output that does not match|tool_use_failed`)
	// flagged is a prompt that a filter stopped: OpenAI and Azure.
	flagged = regexp.MustCompile(`(?i)"(content_filter|cyber_policy|bio_policy|misalignment_policy_violation)"|` +
		`flagged (as potentially violating|for possible)|content management policy`)
	tooLong = regexp.MustCompile(`(?i)context[ _](length|window|size|limit)|prompt is too long|input is too long|` +
		`input token count|maximum (prompt|model) length|too many (input )?tokens|no user query found`)
	overloaded = regexp.MustCompile(`(?i)overloaded|high demand|(at|over|out of) capacity`)
	// aboveRateLimit is one request that is larger than a whole minute's allowance, so that no wait helps.
	aboveRateLimit = regexp.MustCompile(`(?i)request too large for`)
	badKey         = regexp.MustCompile(`(?i)API_KEY_INVALID|API key (not valid|expired)|invalid.api.key`)
	// noCredit leaves out "exceeded your current quota", which Gemini also says of a busy minute.
	noCredit = regexp.MustCompile(`(?i)insufficient_quota|credit.balance.(is too low|exhausted)|(spend|usage)_limit_(reached|exceeded)|` +
		`credits are depleted|spend(ing)? cap\b|quota exceeded\. check your plan|"FAILED_PRECONDITION"|` +
		`"quotaId":\s*"[^"]*PerDay|exhausted your daily quota|\blimit: 0([^\d.]|\.\D|$)`)
)

const (
	statusCancelled    = 499 // Google's, for a request that it gave up
	statusProxyTimeout = 524 // Cloudflare's
	statusOverloaded   = 529 // Anthropic's
)

// KindOf classifies a failed request by its status and by what the server said.
func KindOf(status int, said string) provider.Kind {
	switch {
	case garbled.MatchString(said):
		// This comes first because it quotes the model, which may have written any of the words below.
		return provider.BadReply
	case flagged.MatchString(said):
		return provider.Declined
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden,
		noCredit.MatchString(said), badKey.MatchString(said):
		return provider.Misconfigured
	case status == http.StatusTooManyRequests && !aboveRateLimit.MatchString(said):
		return provider.RateLimited
	case status == http.StatusRequestEntityTooLarge, aboveRateLimit.MatchString(said), tooLong.MatchString(said):
		return provider.TooLong
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == statusCancelled,
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return provider.Unavailable
	}
	return provider.BadRequest
}

// Overloaded reports whether a server said that it is too busy.
func Overloaded(status int, said string) bool {
	return status == http.StatusServiceUnavailable || status == statusOverloaded || overloaded.MatchString(said)
}

// GaveUp reports whether a status is that of a server or gateway that stopped waiting for a model at work.
func GaveUp(status int) bool {
	return status == http.StatusGatewayTimeout || status == statusCancelled || status == statusProxyTimeout
}

// CreditHint is the hint for a failure that is the account's and not the key's, or else empty.
func CreditHint(status int, said string) string {
	if status != http.StatusPaymentRequired && !noCredit.MatchString(said) {
		return ""
	}
	return "check the account's credit and limits"
}

var askedWait = regexp.MustCompile(`(?i)(?:try again|retry) in ((?:\d+(?:\.\d+)?(?:ms|h|m|s))+)\b`)

// WaitIn returns the wait that an error's text asks for, or zero.
func WaitIn(said string) time.Duration {
	found := askedWait.FindStringSubmatch(said)
	if found == nil {
		return 0
	}
	wait, _ := time.ParseDuration(found[1]) // One that overflows is no wait.
	return min(wait, longestWait)
}
