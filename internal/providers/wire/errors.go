package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/provider"
)

func (e *Endpoint) refusal(status int, header http.Header, body string) *provider.Error {
	found := errorIn(body)
	said := cmp.Or(found.Get("message").Str, found.Str, gjson.Get(body, "message").Str, body, http.StatusText(status))
	err := &provider.Error{
		Kind:       KindOf(status, body),
		Message:    fmt.Sprintf("%s answered %d: %s", origin(e.base), status, Excerpt(Redact(said, e.secrets()...))),
		RetryAfter: cmp.Or(retryAfter(header, found), WaitIn(said)),
		Status:     status,
		Overloaded: Overloaded(status, body),
		Billed:     GaveUp(status),
	}
	switch credit := CreditHint(status, body); {
	case err.Kind == provider.Misconfigured && credit != "":
		err.Hint = credit
	case strings.Contains(said, "anthropic-workspace-id"):
		err.Hint = "set ANTHROPIC_WORKSPACE_ID, or that header under headers in your config"
	case err.Kind == provider.Misconfigured && e.signs:
		err.Hint = "check that your sign-in may use this model"
	case err.Kind == provider.Misconfigured && e.hasOwnKey():
		err.Hint = "check the key under headers in your config"
	case err.Kind == provider.Misconfigured && e.secret != "":
		err.Hint = "check the key in " + e.key.Env
	case err.Kind == provider.Misconfigured:
		err.Hint = "no key was sent; name its variable with key_env in your config"
	case status == http.StatusNotFound:
		err.Hint = "check the model's name and the base URL"
	}
	return err
}

// longestWait keeps an absurd Retry-After from overflowing a Duration.
const longestWait = 365 * 24 * time.Hour

func retryAfter(header http.Header, failure gjson.Result) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	seconds := 0.0
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		seconds = ms / 1000
	} else if s, err := strconv.ParseFloat(value, 64); err == nil {
		seconds = s
	} else if when, err := http.ParseTime(value); err == nil {
		seconds = time.Until(when).Seconds()
	} else if delay, err := time.ParseDuration(failure.Get("details.#.retryDelay|0").Str); err == nil {
		seconds = delay.Seconds() // Google says it in the body.
	}
	if seconds > 0 {
		return time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second))
	}
	return 0
}

// BadReply reports a reply that could not be read.
func BadReply(format string, args ...any) *provider.Error {
	return &provider.Error{Kind: provider.BadReply, Message: fmt.Sprintf(format, args...)}
}

// Cause returns the error of an Endpoint's client from under an SDK's wrapping.
// Any other error means that the SDK could not read the reply.
func Cause(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if known, ok := errors.AsType[*provider.Error](err); ok {
		return known
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // The URL may hold a password.
	}
	return BadReply("cannot read the reply: %s", Excerpt(err.Error()))
}

// Excerpt makes a server's or a program's words fit an error message. Redact them first.
func Excerpt(s string) string {
	const limit = 400
	return text.Line(text.Clip(strings.Join(strings.Fields(text.Clip(s, 16*limit)), " "), limit))
}
