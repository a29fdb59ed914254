// Package wire is what providers share on the way to a model and back: where a
// key may go, a bounded reading of replies, one reading of errors, and the forms
// that a conversation takes.
package wire

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/pawl/pawl/provider"
)

// ConfigKeys are the settings that every HTTP provider reads.
var ConfigKeys = []string{"model", "base_url", "key_env", "headers", "params", "connect_timeout", "response_timeout"}

// A Vendor says where an API usually is, and how it takes a key.
type Vendor struct {
	URL    string
	URLEnv string
	// Hosts, if set, matches the vendor's other hosts, such as those of regions.
	Hosts *regexp.Regexp
	// Normalize, if set, completes a base URL that was written in short.
	Normalize func(string) string
	// Keys are tried in order. The first one's header also serves key_env.
	Keys []Key
	// Extras are optional variables for headers that say whose account a request is for.
	Extras []Key
	// Headers go with every request.
	Headers map[string]string
	// Sign, if set, authorises a request to the usual URL that has no key, and returns the secrets that it used.
	Sign func(*http.Request) ([]string, error)
	// KeylessElsewhere says that a server named by URLEnv may need no key.
	KeylessElsewhere bool
	// Fold turns the data of a stream's events into the body of a plain reply.
	Fold func(events []string) ([]byte, error)
}

// Without is a Vendor.Normalize that drops the endings which people copy along with a base URL.
func Without(endings ...string) func(string) string {
	return func(address string) string {
		for _, ending := range endings {
			address = strings.TrimSuffix(address, ending)
		}
		return address
	}
}

// A Key is an environment variable, and the header in which its value travels.
type Key struct{ Env, Header string }

// Bearer is the Key.Header of a bearer token.
const Bearer = "Authorization"

// An Endpoint is a base URL with the key that was set for it.
type Endpoint struct {
	// URL has no trailing slash.
	URL string
	// Official says that URL is the vendor's own.
	Official bool
	// Client adds the key, reaches no other host, and fails with a
	// *provider.Error unless the reply is a whole JSON document without an error.
	Client *http.Client

	vendor  Vendor
	base    *url.URL
	key     Key
	secret  string
	headers http.Header
	// hidden are the secrets in headers, and signedWith those of the latest signed request.
	hidden     []string
	signs      bool
	signedWith atomic.Pointer[[]string]
	missing    *provider.Error
}

// Resolve combines the user's settings with the vendor's usual variables.
func Resolve(v Vendor, config provider.Config) (*Endpoint, error) {
	usual := v.clean(cmp.Or(strings.TrimSpace(os.Getenv(v.URLEnv)), v.URL))
	e := &Endpoint{URL: usual, vendor: v}
	source := v.URLEnv
	if config.BaseURL != "" {
		e.URL, source = v.clean(config.BaseURL), "base_url"
	}
	base, err := url.Parse(e.URL)
	if err != nil || base.Hostname() == "" || (base.Scheme != "http" && base.Scheme != "https") {
		// The value is not quoted: it may hold a password.
		return nil, misconfigured(source+" is not an http or https URL", "write it like "+v.URL)
	}
	e.base, e.Official = base, origin(base) == origin(mustParse(v.URL))
	e.Official = e.Official || v.Hosts != nil && v.Hosts.MatchString(strings.ToLower(base.Hostname()))
	e.readHeaders(config.Headers, e.URL == usual)
	e.findKey(config.KeyEnv, e.URL == usual)
	e.Client = &http.Client{Transport: &transport{e, &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: config.ConnectTimeout}).DialContext,
		TLSHandshakeTimeout: config.ConnectTimeout,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 16,
	}}}
	return e, nil
}

func (v Vendor) clean(address string) string {
	address = strings.TrimRight(strings.TrimSpace(address), "/")
	if v.Normalize != nil {
		return v.Normalize(address)
	}
	return address
}

// findKey reads keyEnv if the user named one. The vendor's own variables belong
// to the usual URL, so any other gets no key from them.
func (e *Endpoint) findKey(keyEnv string, usualURL bool) {
	var candidates []Key
	switch {
	case keyEnv != "":
		candidates = []Key{{keyEnv, e.vendor.Keys[0].Header}}
	case e.hasOwnKey():
		return
	case usualURL && (e.vendor.Keys[0].Env != "" || e.vendor.Sign != nil):
		candidates = e.vendor.Keys
	default:
		return
	}
	for _, key := range candidates {
		if secret := strings.TrimSpace(os.Getenv(key.Env)); secret != "" {
			e.key, e.secret = key, secret
			break
		}
	}
	switch {
	case strings.ContainsFunc(e.secret, unicode.IsControl):
		e.missing = misconfigured(e.key.Env+" holds a line break or control character", "set it to the key alone")
	case e.secret != "":
	case keyEnv == "" && e.vendor.Sign != nil:
		e.signs = true
	case keyEnv != "" || e.Official || !e.vendor.KeylessElsewhere:
		e.missing = MissingKey(candidates[0].Env)
	}
}

var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// MissingKey reports that a key's variable is not set.
func MissingKey(variable string) *provider.Error {
	if !variableName.MatchString(variable) {
		// Not quoted, in case it is the key itself.
		return misconfigured("key_env names no variable that is set", "write the variable's name there, not the key")
	}
	return misconfigured(variable+" is not set", "set it to your API key")
}

// Lacks makes every request fail for want of a setting. A factory must not, so that a run can be replayed without it.
func (e *Endpoint) Lacks(message, hint string) { e.missing = misconfigured(message, hint) }

// Signs reports whether requests are authorised by the vendor's Sign.
func (e *Endpoint) Signs() bool { return e.signs }

// Host returns the name of the server, in lower case.
func (e *Endpoint) Host() string { return strings.ToLower(e.base.Hostname()) }

var hostLabel = regexp.MustCompile(`^[a-z0-9-]+$`)

// Label returns a region's name if it can stand in a host's, and otherwise "unset".
func Label(region string) string {
	if !hostLabel.MatchString(region) {
		return "unset"
	}
	return region
}

// secrets are what a request carries that no reply may repeat: the key, headers, and a login in the base URL.
func (e *Endpoint) secrets() []string {
	secrets := append([]string{e.secret}, e.hidden...)
	if used := e.signedWith.Load(); used != nil {
		secrets = append(secrets, *used...)
	}
	if login := e.base.User; login != nil {
		password, _ := login.Password()
		// A token may stand alone, in the place of the name.
		basic := base64.StdEncoding.EncodeToString([]byte(login.Username() + ":" + password))
		secrets = append(secrets, basic, cmp.Or(password, login.Username()))
	}
	// One secret may hold another.
	slices.SortStableFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}

// Close ends idle connections.
func (e *Endpoint) Close() error {
	e.Client.CloseIdleConnections()
	return nil
}

func origin(u *url.URL) string { return strings.ToLower(u.Scheme + "://" + u.Host) }

func mustParse(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil {
		panic(fmt.Sprintf("wire: a vendor's URL: %v", err))
	}
	return u
}

func misconfigured(message, hint string) *provider.Error {
	return &provider.Error{Kind: provider.Misconfigured, Message: message, Hint: hint}
}
