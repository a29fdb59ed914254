package guard

import (
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Request is what the browser is about to send.
type Request struct {
	// ID names the request until it is answered.
	ID string
	// RedirectedFrom is the ID of the request whose answer was a redirect to this one.
	RedirectedFrom string
	Method         string
	URL            string
	ContentType    string
	Body           string
	// Navigates says that the answer becomes a page, as a form's does.
	Navigates bool
}

// A Write is a request that may change something.
type Write struct {
	Method string `json:"method"`
	// URL has no query, which is part of Fields.
	URL string `json:"url"`
	// Operation names a GraphQL mutation.
	Operation string `json:"operation,omitempty"`
	// Fields are the parameters of the query and the body. They may hold secrets, and are never stored.
	Fields map[string]string `json:"-"`
	// OnLoad marks a stopped write that a newly loaded page made of its own accord.
	OnLoad bool `json:"-"`
}

// String names the endpoint that the write goes to.
func (w Write) String() string {
	if w.Operation != "" {
		return fmt.Sprintf("%s %s (%s)", w.Method, w.URL, w.Operation)
	}
	return w.Method + " " + w.URL
}

func newWrite(request Request, target *url.URL) Write {
	write := Write{Method: request.Method, URL: Origin(target) + target.EscapedPath(), Fields: map[string]string{}}
	write.Operation, _ = graphQL(request.Body)
	for name, values := range target.Query() {
		write.Fields["?"+name] = strings.Join(values, ",")
	}
	var document any
	if json.Unmarshal([]byte(request.Body), &document) == nil {
		flatten("", document, write.Fields)
	} else if form, ok := parseForm(request); ok {
		for name, values := range form {
			write.Fields[name] = strings.Join(values, ",")
		}
	} else if request.Body != "" {
		write.Fields["body"] = request.Body
	}
	return write
}

func parseForm(request Request) (url.Values, bool) {
	kind, parameters, _ := mime.ParseMediaType(request.ContentType) // An unreadable type is no form.
	switch kind {
	case "application/x-www-form-urlencoded":
		form, err := url.ParseQuery(request.Body)
		return form, err == nil
	case "multipart/form-data":
		// With room for the whole body, no part of it is written to disk.
		form, err := multipart.NewReader(strings.NewReader(request.Body), parameters["boundary"]).ReadForm(int64(len(request.Body)))
		if err == nil {
			return form.Value, true
		}
	}
	return nil, false
}

func flatten(path string, value any, into map[string]string) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			flatten(path+"."+key, item, into)
		}
	case []any:
		for i, item := range value {
			flatten(fmt.Sprintf("%s.%d", path, i), item, into)
		}
	case float64:
		into[strings.TrimPrefix(path, ".")] = strconv.FormatFloat(value, 'f', -1, 64)
	default:
		into[strings.TrimPrefix(path, ".")] = fmt.Sprint(value)
	}
}

// SameShape reports whether two writes have one endpoint and the same fields, whatever their values.
func (w Write) SameShape(other Write) bool {
	return w.String() == other.String() && maps.EqualFunc(w.Fields, other.Fields, func(_, _ string) bool { return true })
}

// Resembles reports whether w is another sending of the samples that go to its endpoint. It must
// have their fields and agree on each, except where they differ themselves or hold a nonce.
func (w Write) Resembles(samples ...Write) bool {
	samples = slices.DeleteFunc(slices.Clone(samples), func(sample Write) bool {
		return !w.SameShape(sample)
	})
	if len(samples) == 0 {
		return false
	}
	for name, value := range w.Fields {
		first := samples[0].Fields[name]
		varies := slices.ContainsFunc(samples, func(sample Write) bool { return sample.Fields[name] != first })
		if value != first && !varies && !nonceName.MatchString(name) && (!isNonce(value) || !isNonce(first)) {
			return false
		}
	}
	return true
}

// Repeats reports whether w resembles any one of the earlier writes.
func (w Write) Repeats(earlier []Write) bool {
	return slices.ContainsFunc(earlier, func(other Write) bool { return w.Resembles(other) })
}

// withoutDigits blurs the counters and timings by which one heartbeat differs from the next.
func (w Write) withoutDigits() Write {
	blurred := Write{Method: w.Method, URL: w.URL, Operation: w.Operation, Fields: map[string]string{}}
	for name, value := range w.Fields {
		if isNonce(value) {
			value = ""
		}
		blurred.Fields[name] = digits.ReplaceAllString(value, "")
	}
	return blurred
}

var (
	digits    = regexp.MustCompile(`[0-9.]+`)
	nonceName = regexp.MustCompile(`(?i)[cx]srf|nonce|token$|idempotency`)
)

// isNonce recognises a token, an id or a time: one long word with digits spread through it.
func isNonce(value string) bool {
	count := 0
	for _, r := range value {
		if '0' <= r && r <= '9' {
			count++
		}
	}
	return len(value) >= 10 && !strings.ContainsAny(value, " \n") && (count >= 5 || count > 0 && len(value) >= 22)
}
