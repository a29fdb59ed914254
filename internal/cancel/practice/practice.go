// Package practice is a subscription site with real account state, to try pawl cancel on.
package practice

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"io/fs"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
)

//go:embed *.html
var sources embed.FS

var pages = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(sources, "*.html")) })

// Variants returns the names of the site's variants.
func Variants() []string {
	return []string{
		"plain", "survey", "offers", "misleading", "dialog", "frame", "tab", "app", "german",
		"expired", "error", "orders", "cancelled", "billed", "paused",
		"socket", "link", "token", "offline", "visitor", "supposing", "persisted", "rpc", "actions", "words", "late", "portal", "banner",
	}
}

const finishPath = "/cancel/finish"

// webhookDelay is how long the variant "late" takes to show a cancellation.
const webhookDelay = 30 * time.Second

// An Account is all that the site remembers.
type Account struct {
	Variant string `json:"variant"`
	// Address is where the site listens, so that a resumed run finds its pages again.
	Address string `json:"address"`
	// Status is active, cancelled, paused or billed.
	Status    string `json:"status"`
	Discount  bool   `json:"discount"`
	SignedOut bool   `json:"signed_out"`
	// Failures is how many more cancellations the server will fail.
	Failures int `json:"failures"`
	// Due is when a cancellation that the site has taken will show.
	Due time.Time `json:"due,omitzero"`
	// Consented says that the cookie banner has had its answer.
	Consented bool `json:"consented,omitempty"`
	// Writes lists each write that the site received.
	Writes []string `json:"writes"`
}

// A Site is a running practice site.
type Site struct {
	// URL is the site's origin.
	URL string

	file   string
	server *http.Server

	mu      sync.Mutex
	account Account
}

// Start serves a variant on a loopback port. The account is kept in file, and goes on from there.
func Start(ctx context.Context, variant, file string) (*Site, error) {
	s := &Site{file: file, account: newAccount(variant)}
	saved, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(saved, &s.account)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.account.Address)
	if err != nil {
		return nil, failure.Unreachable("serve the practice site: %w", err).Try("start a new run")
	}
	s.account.Address = listener.Addr().String()
	if err := s.save(); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	s.URL = "http://" + s.account.Address
	s.server = &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.server.Serve(listener) }()
	return s, nil
}

func newAccount(variant string) Account {
	account := Account{Variant: variant, Address: "127.0.0.1:0", Status: "active", Writes: []string{}}
	switch variant {
	case "expired", "visitor":
		account.SignedOut = true
	case "cancelled", "billed", "paused":
		account.Status = variant
	case "error":
		account.Failures = 1
	}
	return account
}

// Close stops the site.
func (s *Site) Close() { _ = s.server.Close() }

func (s *Site) save() error {
	encoded, err := json.MarshalIndent(s.account, "", "  ")
	if err != nil {
		return err
	}
	return disk.WriteFile(s.file, encoded, 0o600)
}

// ServeHTTP implements http.Handler.
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/live" {
		s.live(w, r)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	account, path := &s.account, r.URL.Path
	if !account.Due.IsZero() && time.Now().After(account.Due) {
		account.Status, account.Due = "cancelled", time.Time{}
		_ = s.save() // The next start finds the same.
	}
	isApp := slices.Contains(appVariants, account.Variant)
	switch {
	case r.Method == http.MethodPost && isApp:
		s.call(w, r)
	case r.Method == http.MethodPost:
		s.act(w, r, path)
	case path == finishPath && account.Variant == "link", path == "/go" && r.URL.Query().Get("t") == account.WriteID():
		s.act(w, r, finishPath)
	case path == "/":
		http.Redirect(w, r, "/account", http.StatusSeeOther)
	case path == "/account" && account.Variant == "portal":
		http.Redirect(w, r, "/portal/"+rand.Text(), http.StatusSeeOther)
	case strings.HasPrefix(path, "/portal/"):
		s.render(w, http.StatusOK, "/account")
	case path == "/cancel/confirm" && account.SignedOut:
		http.Redirect(w, r, "/login", http.StatusSeeOther)
	case pages().Lookup(path) == nil:
		http.NotFound(w, r)
	case isApp:
		s.render(w, http.StatusOK, account.Variant)
	case account.Variant == "german":
		s.render(w, http.StatusOK, "german "+path)
	default:
		s.render(w, http.StatusOK, path)
	}
}

func (s *Site) render(w http.ResponseWriter, status int, page string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pages().ExecuteTemplate(w, page, s.account) // A page that the variant lacks stays empty.
}

func (s *Site) act(w http.ResponseWriter, r *http.Request, path string) {
	next, ok := s.write(r.Method, path)
	if !ok {
		s.render(w, http.StatusInternalServerError, "error")
		return
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
}

// write changes the account, and returns the page that comes next.
func (s *Site) write(method, path string) (next string, ok bool) {
	account := &s.account
	account.Writes = append(account.Writes, method+" "+path)
	next, ok = "/account", true
	switch path {
	case "/login":
		if account.SignedOut = false; account.Variant == "expired" {
			next = "/cancel/confirm"
		}
	case "/consent":
		account.Consented = true
	case "/annual", "/collect", "/a":
	case "/survey":
		next = "/cancel/confirm"
	case "/discount":
		account.Discount = true
	case "/pause":
		account.Status = "paused"
	case "/restart":
		account.Status = "active"
	case finishPath:
		if ok = account.Failures == 0 && !account.SignedOut && account.Status != "billed"; ok {
			account.Status, next = "cancelled", "/cancel/done"
		}
		if ok && account.Variant == "late" {
			account.Status, account.Due = "active", time.Now().Add(webhookDelay)
		}
		account.Failures = max(account.Failures-1, 0)
	default:
		ok = false
	}
	return next, s.save() == nil && ok
}
