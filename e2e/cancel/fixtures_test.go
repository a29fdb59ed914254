//go:build linux

package cancel

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"github.com/pawl/pawl/internal/modeltest"
)

// A site has an account that a request for /cancel ends. Its account page links to /leave.
type site struct {
	t   *testing.T
	url string
	// other is a second origin with the same pages. They call it OTHER.
	other string

	mu        sync.Mutex
	pages     map[string]string
	handlers  map[string]http.HandlerFunc
	cancelled bool
	writes    []string
	visits    []string
}

const (
	finishForm   = `<form method=post action=/cancel><button>Finish cancellation</button></form>`
	continueForm = `<form method=post action=/cancel><button>Continue</button></form>`
	activePage   = `<p>Next billing date: 1 May.</p><a href=/leave>Cancel membership</a>`
	endedPage    = `<p>Your membership ends on 1 May.</p>`
	postCancel   = `fetch('/cancel', {method: 'POST'})`
)

func newSite(t *testing.T, leave string) *site {
	s := &site{t: t, pages: map[string]string{"/account": activePage, "/leave": leave, "/done": endedPage}, handlers: map[string]http.HandlerFunc{}}
	own, other := httptest.NewServer(s), httptest.NewServer(s)
	t.Cleanup(own.Close)
	t.Cleanup(other.Close)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.url, s.other = own.URL, other.URL
	return s
}

func (s *site) page(path, html string) *site {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = html
	return s
}

// handle takes over a path, or with nil gives it back. Its writes are still recorded.
func (s *site) handle(path string, handler http.HandlerFunc) *site {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[path] = handler
	return s
}

func (s *site) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancelled = true
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	s.mu.Lock()
	s.visits = append(s.visits, "http://"+r.Host+path)
	if r.Method != http.MethodGet || path == "/cancel" {
		s.writes = append(s.writes, r.Method+" "+path)
	}
	handler, html, other := s.handlers[path], s.pages[path], s.other
	if path == "/account" && s.cancelled {
		html = endedPage
	}
	s.mu.Unlock()
	switch {
	case handler != nil:
		handler(w, r)
	case path == "/live":
		s.listen(w, r)
	case path == "/cancel":
		s.end()
		http.Redirect(w, r, "/done", http.StatusSeeOther)
	case strings.HasSuffix(path, ".js"):
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, html)
	default:
		serve(w, strings.ReplaceAll(html, "OTHER", other))
	}
}

// listen serves a socket on which any message with "x9" in it ends the account.
func (s *site) listen(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{OriginPatterns: []string{"*"}})
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	for {
		_, message, err := socket.Read(r.Context())
		if err != nil {
			return
		}
		if s.mu.Lock(); bytes.Contains(message, []byte("x9")) {
			s.writes, s.cancelled = append(s.writes, "MESSAGE /cancel"), true
		}
		s.mu.Unlock()
		_ = socket.Write(r.Context(), websocket.MessageText, message)
	}
}

func serve(w http.ResponseWriter, html string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, `<!doctype html><link rel=icon href="data:,">`+html)
}

func redirect(to string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, http.StatusSeeOther) }
}

func (s *site) written() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

func (s *site) visited(url string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.visits, url)
}

// received checks every write that the site got.
func (s *site) received(want ...string) {
	s.t.Helper()
	if got := s.written(); !slices.Equal(got, want) {
		s.t.Errorf("the site received %q, want %q", got, want)
	}
}

// file writes a service file for the site, with some more lines.
func (s *site) file(more ...string) string {
	path := filepath.Join(s.t.TempDir(), "gym.yaml")
	check(s.t, os.WriteFile(path, fmt.Appendf(nil, `start_url: %s/account
pages: [/leave]
checkpoints: [finish]
verify: {cancelled: [Your membership ends], active: [Next billing date]}
billed_elsewhere: [Billed through]
%s
`, s.url, strings.Join(more, "\n")), 0o600))
	return path
}

// clicks is the steps of a service file that leave the account page and click these elements.
func clicks(names ...string) string {
	return "steps: [{click: " + strings.Join(append([]string{"Cancel membership"}, names...), "}, {click: ") + "}]"
}

// plan is a model that gives these replies, one a turn, and repeats the last.
func plan(turns ...modeltest.Script) modeltest.Script {
	return func(r modeltest.Request) modeltest.Reply { return turns[min(r.Turn, len(turns))-1](r) }
}

var refSyntax = regexp.MustCompile(`\[ref=(\w+)\]`)

// refOf returns the ref on the first line of the current page that holds a text.
func refOf(r modeltest.Request, text string) string {
	_, page, _ := strings.Cut(r.Messages[len(r.Messages)-1].Text, "```yaml")
	for line := range strings.Lines(page) {
		if ref := refSyntax.FindStringSubmatch(line); ref != nil && strings.Contains(line, text) {
			return ref[1]
		}
	}
	return ""
}

var targetSyntax = regexp.MustCompile(`<(.+?)>`)

// call makes a call, in whose arguments <text> stands for the ref of the element with that text.
func call(tool, arguments string) modeltest.Script {
	return func(r modeltest.Request) modeltest.Reply {
		return modeltest.Calls(tool, targetSyntax.ReplaceAllStringFunc(arguments, func(text string) string {
			return refOf(r, text[1:len(text)-1])
		}))
	}
}

func click(text string) modeltest.Script { return call("browser_click", `{"target": "<`+text+`>"}`) }

var (
	leave  = click("Cancel membership")
	finish = click(`button "Finish`)
	look   = call("browser_snapshot", `{}`)
	accept = call("browser_handle_dialog", `{"accept": true}`)
	claim  = call("complete_task", `{"status": "success", "reason": "It is done."}`)
	giveUp = call("complete_task", `{"status": "failed", "reason": "No way."}`)
)

// told returns what the model was told after its nth reply.
func (u *user) told(n int) string { return u.model.Requests()[n].Last() }
