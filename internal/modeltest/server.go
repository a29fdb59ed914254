package modeltest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// ModelName is the one model that a Server lists. It answers to any name.
const ModelName = "scripted"

// A Server plays a Script and records what it is sent.
type Server struct {
	// URL has no path. OpenAI's clients want URL + "/v1".
	URL string

	http    *httptest.Server
	closing chan struct{}
	once    sync.Once

	mu       sync.Mutex
	script   Script
	key      string
	requests []Request
	embedded []string
}

// Start serves script until Close.
func Start(script Script) *Server {
	s := &Server{script: script, closing: make(chan struct{})}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	return s
}

// New serves script until the test ends.
func New(t testing.TB, script Script) *Server {
	s := Start(script)
	t.Cleanup(s.Close)
	return s
}

// Close stops the server, ending any reply that is stalled.
func (s *Server) Close() {
	s.once.Do(func() {
		close(s.closing)
		s.http.CloseClientConnections()
		s.http.Close()
	})
}

// Play replaces the script and forgets what was recorded.
func (s *Server) Play(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script, s.requests, s.embedded = script, nil, nil
}

// RequireKey makes the server refuse any other key, and quote it as careless servers do.
func (s *Server) RequireKey(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.key = key
}

// Requests returns the requests to generate, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Key returns the API key in a request's headers, wherever its API puts it.
func Key(h http.Header) string {
	return cmp.Or(h.Get("X-Api-Key"), h.Get("X-Goog-Api-Key"), strings.TrimPrefix(h.Get("Authorization"), "Bearer "))
}

// Signature is the opaque data that accompanies reasoning, and that a client must send back.
func Signature(reasoning string) string {
	return base64.StdEncoding.EncodeToString([]byte("signed:" + reasoning))
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	api, path := apiOf(r), r.URL.Path
	s.mu.Lock()
	wanted := s.key
	s.mu.Unlock()
	switch {
	case wanted != "" && Key(r.Header) != wanted:
		refuse(w, api, formats[api].wrongKey.status, formats[api].wrongKey.message+Key(r.Header))
	case r.Method == http.MethodGet && strings.Contains(path, "/models"):
		writeJSON(w, http.StatusOK, formats[api].models)
	case strings.HasSuffix(path, "/embeddings"), strings.HasSuffix(path, ":batchEmbedContents"):
		writeJSON(w, http.StatusOK, s.embed(api, body))
	case r.Method == http.MethodPost && formats[api].endpoint.MatchString(path):
		s.generate(w, r, api, body)
	default:
		refuse(w, api, http.StatusNotFound, "no such endpoint: "+path)
	}
}

func apiOf(r *http.Request) API {
	switch {
	case r.Header.Get("Anthropic-Version") != "":
		return Anthropic
	case strings.Contains(r.URL.Path, "/v1beta/"):
		return Gemini
	case strings.HasSuffix(r.URL.Path, "/responses"):
		return Responses
	}
	return Chat
}

func (s *Server) generate(w http.ResponseWriter, r *http.Request, api API, body []byte) {
	req := readRequest(api, r, body)
	s.mu.Lock()
	s.requests = append(s.requests, req)
	script := s.script
	s.mu.Unlock()

	if problem := unpaired(req.Messages); problem != "" {
		refuse(w, api, http.StatusBadRequest, problem)
		return
	}
	reply := script(req)
	if !s.wait(r, time.After(reply.Delay)) {
		return
	}
	if reply.RetryAfter != "" {
		w.Header().Set("Retry-After", reply.RetryAfter)
	}
	switch f := formats[api]; {
	case reply.Fault == Hang:
		s.wait(r, nil)
	case reply.Fault == Overloaded:
		refuse(w, api, f.overloaded, "Overloaded")
	case reply.Fault == TooLong:
		refuse(w, api, http.StatusBadRequest, f.tooLong)
	case reply.Raw != "":
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
		_, _ = io.WriteString(w, reply.Raw)
	case reply.Status != 0:
		refuse(w, api, reply.Status, cmp.Or(reply.Text, http.StatusText(reply.Status)))
	default:
		s.send(w, r, req, complete(req, reply))
	}
}

// send writes a successful reply, as far as its fault allows.
func (s *Server) send(w http.ResponseWriter, r *http.Request, req Request, reply Reply) {
	f := formats[req.API]
	body, contentType := encode(f.reply(req, reply)), "application/json"
	if req.Stream || reply.Fault == Streamed {
		body, contentType = eventStream(f.events(req, reply)), "text/event-stream"
	}
	w.Header().Set("Content-Type", contentType)
	switch reply.Fault {
	case Empty:
	case Garbage:
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "<html><body>Sign in to the network</body></html>")
	case Endless:
		for chunk := body[:len(body)/2]; ; chunk = strings.Repeat(" ", 1<<16) {
			if _, err := io.WriteString(w, chunk); err != nil {
				return
			}
		}
	case Stall, Cut:
		_, _ = io.WriteString(w, body[:len(body)/2])
		_ = http.NewResponseController(w).Flush()
		if reply.Fault == Stall {
			s.wait(r, nil)
		}
		panic(http.ErrAbortHandler)
	default:
		if req.Stream && req.API == Responses && len(reply.Calls) > 1 {
			s.pace(w, r, body)
			return
		}
		_, _ = io.WriteString(w, body)
	}
}

// pace takes time over each item of a stream, as a model does. Codex makes calls that reach it together in any order.
func (s *Server) pace(w http.ResponseWriter, r *http.Request, stream string) {
	for event := range strings.SplitAfterSeq(stream, "\n\n") {
		if strings.HasPrefix(event, "event: response.output_item.done") && !s.wait(r, time.After(250*time.Millisecond)) {
			return
		}
		_, _ = io.WriteString(w, event)
		_ = http.NewResponseController(w).Flush()
	}
}

// wait reports whether until came before the client left or the server closed.
func (s *Server) wait(r *http.Request, until <-chan time.Time) bool {
	select {
	case <-until:
		return true
	case <-r.Context().Done():
	case <-s.closing:
	}
	return false
}

func refuse(w http.ResponseWriter, api API, status int, message string) {
	wait := w.Header().Get("Retry-After")
	if api == Gemini {
		w.Header().Del("Retry-After") // Gemini says it in the body alone.
	}
	writeJSON(w, status, formats[api].failure(status, message, wait))
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, encode(v))
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("modeltest: %v", err))
	}
	return string(data)
}

// eventStream writes server-sent events. A string is sent as it is.
func eventStream(events []any) string {
	var b strings.Builder
	for _, event := range events {
		if fields, ok := event.(object); ok && fields["type"] != nil {
			fmt.Fprintf(&b, "event: %s\n", fields["type"])
		}
		data, ok := event.(string)
		if !ok {
			data = encode(event)
		}
		fmt.Fprintf(&b, "data: %s\n\n", data)
	}
	return b.String()
}
