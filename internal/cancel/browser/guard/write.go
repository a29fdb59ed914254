package guard

import (
	"encoding/json"
	"fmt"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pawl/pawl/internal/cancel/wording"
)

// A Kind is the way in which a request leaves a page.
type Kind int

// The kinds of request.
const (
	// Fetch is a script's request, or the opening of a socket.
	Fetch Kind = iota
	// Page and Frame are requests whose answer becomes a document.
	Page
	Frame
	// Asset is a script, a style, an image or the like.
	Asset
	// Beacon is a request whose answer the page cannot read.
	Beacon
)

// Message is the Method of a message on a socket.
const Message = "MESSAGE"

// A Request is what the browser is about to send.
type Request struct {
	// ID names the request until it is answered.
	ID string
	// RedirectedFrom is the ID of the request whose answer was a redirect to this one.
	RedirectedFrom string
	Kind           Kind
	Method         string
	URL            string
	Header         http.Header
	Body           string
	// Aside says that it comes from the tab that reads the account page, where nothing is clicked.
	Aside bool
}

func (r Request) navigates() bool { return r.Kind == Page || r.Kind == Frame }

func (r Request) isGet() bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

// A Write is a request that may change something.
type Write struct {
	Method string `json:"method"`
	// URL has no query, which is part of Fields.
	URL string `json:"url"`
	// Operation tells apart the calls that share an endpoint.
	Operation string `json:"operation,omitempty"`
	// Fields are the parameters of the query and the body. They may hold secrets, and are never stored.
	Fields map[string]string `json:"-"`
}

// String names the endpoint that the write goes to.
func (w Write) String() string {
	if w.Operation != "" {
		return fmt.Sprintf("%s %s (%s)", w.Method, w.URL, w.Operation)
	}
	return w.Method + " " + w.URL
}

// packetType is what Socket.IO puts before a message's JSON.
var packetType = regexp.MustCompile(`^\d+(/[^,]*,)?\d*\[`)

// payload returns a body without the framing of Socket.IO or SignalR.
func payload(body string) string {
	return strings.TrimSuffix(packetType.ReplaceAllString(body, "["), "\x1e")
}

func fieldsOf(request Request, target *url.URL) map[string]string {
	fields := map[string]string{}
	for name, values := range target.Query() {
		fields["?"+name] = strings.Join(values, ",")
	}
	var document any
	if json.Unmarshal([]byte(payload(request.Body)), &document) == nil {
		flatten("", document, fields)
	} else if form, ok := parseForm(request); ok {
		for name, values := range form {
			fields[name] = strings.Join(values, ",")
		}
	} else if isBinary(request.Body) {
		fields["body"] = strings.Join(legible.FindAllString(request.Body, 20), " ")
	} else if request.Body != "" {
		fields["body"] = request.Body
	}
	return fields
}

var legible = regexp.MustCompile(`[ -~]{4,}`)

func isBinary(body string) bool {
	return !utf8.ValidString(body) || strings.ContainsFunc(payload(body), func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) })
}

func parseForm(request Request) (url.Values, bool) {
	kind, parameters, _ := mime.ParseMediaType(request.Header.Get("Content-Type")) // An unreadable type is no form.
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

// Resembles reports whether w is another sending of a write: it has the same endpoint and fields,
// and agrees on each that holds no nonce.
func (w Write) Resembles(other Write) bool {
	if w.String() != other.String() || len(w.Fields) != len(other.Fields) {
		return false
	}
	for name, value := range w.Fields {
		was, had := other.Fields[name]
		nonce := nonceName.MatchString(name) || wording.IsToken(value) && wording.IsToken(was)
		if !had || value != was && !nonce {
			return false
		}
	}
	return true
}

// Repeats reports whether w resembles any one of the earlier writes.
func (w Write) Repeats(earlier []Write) bool {
	return slices.ContainsFunc(earlier, w.Resembles)
}

// withoutDigits blurs the counters and timings by which one heartbeat differs from the next.
func (w Write) withoutDigits() Write {
	blurred := Write{Method: w.Method, URL: w.URL, Operation: w.Operation, Fields: map[string]string{}}
	for name, value := range w.Fields {
		if wording.IsToken(value) {
			value = ""
		}
		blurred.Fields[name] = digits.ReplaceAllString(value, "")
	}
	return blurred
}

var (
	digits    = regexp.MustCompile(`[0-9.]+`)
	nonceName = regexp.MustCompile(`(?i)[cx]srf|nonce|token$|idempotency|^\?_rsc$`)
)
