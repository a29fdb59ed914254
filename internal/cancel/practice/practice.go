// Package practice is a subscription site with real account state, to try pawl cancel on.
package practice

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"html/template"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
)

//go:embed pages.html
var pagesSource string

var pages = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pagesSource)) })

// Variants returns the names of the site's variants.
func Variants() []string {
	return []string{
		"plain", "survey", "offers", "misleading", "dialog", "frame", "tab", "app", "german",
		"expired", "error", "orders", "cancelled", "billed", "paused",
	}
}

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
	account := Account{Variant: variant, Address: "127.0.0.1:0", Status: "active", SignedOut: variant == "expired", Writes: []string{}}
	switch variant {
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
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.URL.Path == "/graphql":
		s.graphQL(w, r)
	case r.Method == http.MethodPost:
		s.post(w, r)
	case r.URL.Path == "/":
		http.Redirect(w, r, "/account", http.StatusSeeOther)
	case r.URL.Path == "/cancel/confirm" && s.account.SignedOut:
		http.Redirect(w, r, "/login", http.StatusSeeOther)
	case pages().Lookup(r.URL.Path) == nil:
		http.NotFound(w, r)
	case s.account.Variant == "app":
		s.render(w, http.StatusOK, "app")
	case s.account.Variant == "german":
		s.render(w, http.StatusOK, "german "+r.URL.Path)
	default:
		s.render(w, http.StatusOK, r.URL.Path)
	}
}

func (s *Site) render(w http.ResponseWriter, status int, page string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pages().ExecuteTemplate(w, page, s.account) // A page that the variant lacks stays empty.
}

func (s *Site) post(w http.ResponseWriter, r *http.Request) {
	next, ok := s.write(r.URL.Path)
	if !ok {
		s.render(w, http.StatusInternalServerError, "error")
		return
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
}

// write changes the account, and returns the page that comes next.
func (s *Site) write(path string) (next string, ok bool) {
	account := &s.account
	account.Writes = append(account.Writes, "POST "+path)
	next, ok = "/account", true
	switch path {
	case "/login":
		account.SignedOut, next = false, "/cancel/confirm"
	case "/survey":
		next = "/cancel/confirm"
	case "/discount":
		account.Discount = true
	case "/pause":
		account.Status = "paused"
	case "/restart":
		account.Status = "active"
	case "/cancel/finish":
		if ok = account.Failures == 0 && !account.SignedOut && account.Status != "billed"; ok {
			account.Status, next = "cancelled", "/cancel/done"
		}
		account.Failures = max(account.Failures-1, 0)
	default:
		ok = false
	}
	return next, s.save() == nil && ok
}

func (s *Site) graphQL(w http.ResponseWriter, r *http.Request) {
	var call struct{ Query string }
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if strings.HasPrefix(call.Query, "mutation") {
		s.write("/cancel/finish")
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"data": map[string]string{"status": s.account.Status}})
}
