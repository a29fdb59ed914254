package wire

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/provider"
)

// maxBody is far above any real reply, and ends an endless one.
const maxBody = 16 << 20

const notJSON = "is not JSON"

// transport stands under each client, so that they all treat keys, limits and errors alike.
type transport struct {
	*Endpoint
	next *http.Transport
}

func (t *transport) CloseIdleConnections() { t.next.CloseIdleConnections() }

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.missing != nil {
		return nil, t.missing
	}
	if err := t.stays(req.URL); err != nil {
		return nil, err
	}
	var sent atomic.Bool
	trace := &httptrace.ClientTrace{WroteRequest: func(wrote httptrace.WroteRequestInfo) { sent.Store(wrote.Err == nil) }}
	req, err := t.signed(req)
	if err != nil {
		return nil, err
	}
	resp, err := t.next.RoundTrip(req.WithContext(httptrace.WithClientTrace(req.Context(), trace)))
	if err != nil {
		return nil, t.unreachable(err, sent.Load())
	}
	if to, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		_ = resp.Body.Close() // Only the headers matter.
		if err := t.stays(to); err != nil {
			return nil, err
		}
		resp.Body = http.NoBody
		return resp, nil
	}
	body, err := t.read(resp)
	if err != nil {
		return nil, err
	}
	resp.Header.Set("Content-Type", "application/json")
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return resp, nil
}

// stays keeps the key, and the user's source, from any other host.
func (t *transport) stays(to *url.URL) error {
	if origin(to) == origin(t.base) {
		return nil
	}
	return misconfigured(origin(t.base)+" redirects to "+Excerpt(origin(to)), "if you trust that address, make it the base URL")
}

// signed replaces whatever key an SDK found for itself with the endpoint's own.
func (t *transport) signed(req *http.Request) (*http.Request, error) {
	req = req.Clone(req.Context())
	for _, key := range t.vendor.Keys {
		req.Header.Del(key.Header)
	}
	if user := t.base.User; user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	switch {
	case t.key.Header == Bearer:
		req.Header.Set(Bearer, "Bearer "+t.secret)
	case t.secret != "":
		req.Header.Set(t.key.Header, t.secret)
	}
	for name, value := range t.vendor.Headers {
		req.Header.Set(name, value)
	}
	maps.Copy(req.Header, t.headers)
	if !t.signs {
		return req, nil
	}
	used, err := t.vendor.Sign(req)
	if err == nil {
		t.signedWith.Store(&used)
	}
	return req, err
}

func (t *transport) unreachable(err error, sent bool) error {
	message := fmt.Sprintf("cannot reach %s: %s", origin(t.base), Excerpt(Redact(err.Error(), t.secrets()...)))
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return misconfigured(message, "add its authority to the system's certificates, or set SSL_CERT_FILE")
	}
	hint := "check that the server is up, and the address in base_url or " + t.vendor.URLEnv
	if t.Official && t.base.Scheme == "https" {
		hint = "check your network and proxy"
	}
	return &provider.Error{Kind: provider.Unreachable, Message: message, Hint: hint, Billed: sent}
}

// read returns the body as one JSON document, with the key removed if the server echoed it.
func (t *transport) read(resp *http.Response) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxBody+1))
	_ = resp.Body.Close() // It has been read as far as it will be.
	body := strings.TrimSpace(string(data))
	switch {
	case resp.StatusCode/100 != 2:
		return nil, t.refusal(resp.StatusCode, resp.Header, body)
	case err != nil:
		return nil, BadReply("the reply from %s was cut off: %v", origin(t.base), err)
	case len(data) > maxBody:
		return nil, BadReply("the reply from %s did not end within %d MB", origin(t.base), maxBody>>20)
	case body == "":
		return nil, BadReply("the reply from %s was empty", origin(t.base))
	}
	if events := eventData(body); len(events) > 0 {
		if body, err = t.fold(events, resp.Header); err != nil {
			return nil, err
		}
	}
	if !json.Valid([]byte(body)) {
		return nil, BadReply("the reply from %s %s: %s", origin(t.base), notJSON, Excerpt(Redact(body, t.secrets()...)))
	}
	if err := t.errorWithin(body, resp.Header); err != nil {
		return nil, err
	}
	return []byte(RedactReply(body, t.secrets()...)), nil
}

func (t *transport) fold(events []string, header http.Header) (string, error) {
	for i, event := range events {
		if err := t.errorWithin(event, header); err != nil {
			err.Billed = err.Billed || i > 1 // The model had begun to write.
			return "", err
		}
	}
	body, err := t.vendor.Fold(events)
	if err != nil {
		return "", BadReply("the stream from %s: %s", origin(t.base), Excerpt(Redact(err.Error(), t.secrets()...)))
	}
	return string(body), nil
}

// errorWithin finds an error that came with a status of 200, as gateways and streams send them.
func (t *transport) errorWithin(body string, header http.Header) *provider.Error {
	found := errorIn(body)
	if found.Str == "" && found.Get("message").Str == "" {
		return nil
	}
	status := int(found.Get("code").Int())
	if status < http.StatusBadRequest || status > 599 {
		status = cmp.Or(statusByCode[cmp.Or(found.Get("code").Str, found.Get("type").Str)], http.StatusInternalServerError)
	}
	err := t.refusal(status, header, body)
	err.Billed = err.Billed || err.Kind == provider.Unavailable && !err.Overloaded // It was taken on, and then failed.
	return err
}

var statusByCode = map[string]int{
	"rate_limit_exceeded":     http.StatusTooManyRequests,
	"rate_limit_error":        http.StatusTooManyRequests,
	"slow_down":               http.StatusTooManyRequests,
	"data_residency_mismatch": http.StatusBadRequest,
	"invalid_api_key":         http.StatusUnauthorized,
	"authentication_error":    http.StatusUnauthorized,
	"invalid_prompt":          http.StatusBadRequest,
	"invalid_request_error":   http.StatusBadRequest,
}

// errorIn returns a body's error, which some servers wrap in an array.
func errorIn(body string) gjson.Result {
	if strings.HasPrefix(body, "[") {
		return gjson.Get(body, "0.error")
	}
	found := gjson.Get(body, "error")
	if !found.Exists() && gjson.Get(body, "type").Str == "error" {
		return gjson.Parse(body) // An event of a Responses stream is the error itself.
	}
	return found
}

// eventData returns the data of each server-sent event, or nothing if body is not a stream.
func eventData(body string) []string {
	var events []string
	for line := range strings.Lines(body) {
		if data, ok := strings.CutPrefix(line, "data:"); ok {
			events = append(events, strings.TrimSpace(data))
		}
	}
	return events
}
