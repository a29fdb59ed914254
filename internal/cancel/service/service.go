// Package service describes a subscription site: where its account page is, how to read that page,
// and the steps that end the subscription.
package service

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/practice"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

// A Service is the content of a service file.
type Service struct {
	Source      config.Position `json:"-"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	// Notice is shown at the start of every run.
	Notice string `json:"notice,omitempty"`
	// Practice names a variant of the built-in site, which then supplies the origin of StartURL.
	Practice string    `json:"practice,omitempty"`
	StartURL Address   `json:"start_url"`
	Origins  []Address `json:"origins,omitempty"`
	// Pages may be opened directly, beside the start and account pages.
	Pages           []Address       `json:"pages,omitempty"`
	Goal            string          `json:"goal,omitempty"`
	Steps           []Step          `json:"steps,omitempty"`
	AllowWrites     []guard.Pattern `json:"allow_writes,omitempty"`
	Checkpoints     config.List     `json:"checkpoints,omitempty"`
	Verify          Verify          `json:"verify"`
	BilledElsewhere config.List     `json:"billed_elsewhere,omitempty"`
	Paused          config.List     `json:"paused,omitempty"`
	// SignIn holds parts of the URLs of sign-in pages that pawl would not recognise.
	SignIn config.List `json:"sign_in,omitempty"`

	// before is the account page as the run found it.
	before *snapshot.Page
}

// Verify says how the account page shows the state of the subscription.
type Verify struct {
	Source    config.Position `json:"-"`
	URL       Address         `json:"url,omitempty"`
	Cancelled config.List     `json:"cancelled,omitempty"`
	Active    config.List     `json:"active,omitempty"`
	// Errors mark a page that says nothing about the account.
	Errors config.List `json:"errors,omitempty"`
}

// An Address is an http or https URL, or a path on the origin of the start URL.
type Address string

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Address) UnmarshalText(written []byte) error {
	parsed, err := url.Parse(strings.TrimSpace(string(written)))
	switch {
	case err == nil && parsed.User != nil:
		return fmt.Errorf("the URL on %s holds a login; remove it, and sign in by hand", parsed.Host)
	case err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" && !strings.Contains(parsed.Host, "*"):
	case err == nil && parsed.Scheme == "" && parsed.Host == "" && strings.HasPrefix(parsed.Path, "/"):
	default:
		return fmt.Errorf("%q is not a URL such as https://example.com/account", written)
	}
	*a = Address(strings.TrimSpace(string(written)))
	return nil
}

func (a Address) isPath() bool { return strings.HasPrefix(string(a), "/") }

// Parse reads a service file. Its errors name the line.
func Parse(file string, content []byte) (Service, error) {
	s := Service{Source: config.Position{File: file, Line: 1}}
	if err := config.DecodeYAML(file, content, &s); err != nil {
		return Service{}, err
	}
	s.Name = cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	return s, s.check()
}

// FromURL returns a service of which nothing is known but its account page.
func FromURL(address string) (Service, error) {
	var start Address
	if err := start.UnmarshalText([]byte(address)); err != nil || start.isPath() {
		if parsed, _ := url.Parse(address); parsed != nil && parsed.User != nil {
			return Service{}, failure.Usage("the address on %s holds a login", parsed.Host).Try("remove it, and sign in by hand")
		}
		return Service{}, failure.Usage("%s is not an HTTP or HTTPS address", Quote(address)).
			Try("give the address of your account page, such as https://example.com/account")
	}
	parsed, err := url.Parse(string(start))
	return Service{Name: parsed.Hostname(), StartURL: start}, err
}

// Unwritten reports whether the service comes from an address alone, with no file.
func (s Service) Unwritten() bool { return len(s.Verify.Cancelled)+len(s.Verify.Active) == 0 }

// With returns the service with further origins.
func (s Service) With(origins ...string) Service {
	for _, origin := range origins {
		if !s.Rules().Owns(origin) {
			s.Origins = append(slices.Clone(s.Origins), Address(origin))
		}
	}
	return s
}

func (s Service) check() error {
	verify := cmp.Or(s.Verify.Source, s.Source)
	switch {
	case s.StartURL == "":
		return invalid(s.Source, "start_url is missing", "give the URL of the account page")
	case s.StartURL.isPath() != (s.Practice != ""):
		return invalid(s.Source, "start_url must be a whole URL, or a path with practice", "write it as https://example.com/account")
	case s.Practice != "" && !slices.Contains(practice.Variants(), s.Practice):
		return invalid(s.Source, fmt.Sprintf("unknown practice site %q", s.Practice), text.Suggest(s.Practice, practice.Variants()))
	case len(s.Verify.Cancelled)+len(s.Verify.Active) == 0:
		return invalid(verify, "verify.cancelled is missing", "list words that the account page shows once the subscription has ended")
	case slices.ContainsFunc(slices.Concat(s.Verify.Cancelled, s.Verify.Active, s.Verify.Errors), isBlank):
		return invalid(verify, "verify holds an empty phrase", "remove it, as it would match every page")
	case slices.ContainsFunc(slices.Concat(s.Checkpoints, s.BilledElsewhere, s.Paused, s.SignIn), isBlank):
		return invalid(s.Source, "a list holds an empty phrase", "remove it, as it would match every page")
	}
	rules := s.Rules()
	if !rules.Owns(s.AccountURL()) {
		return invalid(verify, "verify.url is not on one of the service's origins", "add its origin to origins")
	}
	for _, step := range s.Steps {
		if err := step.check(); err != nil {
			return err
		}
		if step.Open != "" && !rules.Owns(s.URL(step.Open)) {
			return invalid(step.Source, "this step opens a page that is not on one of the service's origins", "add its origin to origins")
		}
	}
	return nil
}

func isBlank(phrase string) bool { return snapshot.Fold(phrase) == "" }

func invalid(at config.Position, problem, remedy string) error {
	return failure.Usage("%s: %s", at, problem).Try("%s", remedy)
}

// URL resolves an address against the start URL.
func (s Service) URL(address Address) string {
	start, err := url.Parse(string(s.StartURL))
	if err != nil || !address.isPath() || s.StartURL.isPath() {
		return string(address)
	}
	return guard.Origin(start) + string(address)
}

// Shorten is the reverse of URL.
func (s Service) Shorten(address Address) Address {
	if path, ok := strings.CutPrefix(string(address), s.URL("/")); ok {
		return Address("/" + path)
	}
	return address
}

// At returns the service with the origin of its practice site filled in.
func (s Service) At(origin string) Service {
	s.StartURL = Address(origin) + s.StartURL
	return s
}

// ProfileName names the service's own browser profile. It is the site's host and not the service's
// name, so that a file cannot borrow the sign-in of another site.
func (s Service) ProfileName() string {
	start, err := url.Parse(string(s.StartURL))
	if err != nil || s.Practice != "" {
		return "practice"
	}
	return "site-" + strings.ToLower(strings.ReplaceAll(start.Hostname(), ":", "-"))
}

// AccountURL returns the page that proves the state of the subscription.
func (s Service) AccountURL() string { return s.URL(cmp.Or(s.Verify.URL, s.StartURL)) }

// Rules returns what the write guard needs to know.
func (s Service) Rules() guard.Rules {
	rules := guard.Rules{Allow: s.AllowWrites, Offer: s.Unwritten()}
	for _, address := range append([]Address{s.StartURL}, s.Origins...) {
		if parsed, err := url.Parse(s.URL(address)); err == nil {
			rules.Origins = append(rules.Origins, guard.Origin(parsed))
		}
	}
	return rules
}

// Openable returns the URLs that may be opened directly. On some sites to load a URL is to act,
// so any other page has to be reached by a click.
func (s Service) Openable() []string {
	var urls []string
	for _, address := range slices.Concat([]Address{s.StartURL, Address(s.AccountURL())}, s.Pages) {
		if whole := s.URL(address); !slices.Contains(urls, whole) && s.Rules().Owns(whole) {
			urls = append(urls, whole)
		}
	}
	return urls
}

// Landmarks returns words that mark the controls of this service's way out.
func (s Service) Landmarks() []string {
	words := slices.Concat([]string{"cancel", "unsubscribe"}, s.Checkpoints)
	for _, step := range s.Steps {
		words = append(words, step.Target())
	}
	return words
}
