package guard

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/net/idna"
)

// Rules say which writes need no approval.
type Rules struct {
	// Origins are the service's own, as Origin writes them. A write to any other is dropped.
	Origins []string
	// Offer holds a write to another origin for a question, where otherwise it is dropped.
	Offer bool
	// Pages are the URLs that may be loaded at any time.
	Pages []string
	Allow []Pattern
	// ReadOnly drops the writes in Allow too.
	ReadOnly bool
}

// Owns reports whether a URL belongs to the service.
func (r Rules) Owns(address string) bool {
	target, err := url.Parse(address)
	return err == nil && slices.Contains(r.Origins, Origin(target))
}

func (r Rules) allows(method string, target *url.URL) bool {
	return !r.ReadOnly && slices.ContainsFunc(r.Allow, func(p Pattern) bool { return p.matches(method, target, r.Origins) })
}

// Origin returns a URL's scheme, host and port as the browser writes them. A socket has its site's.
func Origin(target *url.URL) string {
	host := strings.ToLower(target.Host)
	scheme := strings.Replace(target.Scheme, "ws", "http", 1)
	if port := target.Port(); scheme == "http" && port == "80" || scheme == "https" && port == "443" {
		host = strings.TrimSuffix(host, ":"+port)
	}
	if ascii, err := idna.ToASCII(host); err == nil {
		host = ascii
	}
	return scheme + "://" + host
}

// IsLoopback reports whether a host name or address means this machine.
func IsLoopback(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}

// A Pattern matches writes, as in "POST /survey/*" or "PUT https://api.example.com/answers?step=1".
// A bare path means any of the service's origins.
type Pattern string

var writeMethods = []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Pattern) UnmarshalText(written []byte) error {
	if _, _, ok := Pattern(written).parse(); !ok {
		return fmt.Errorf(`%q is not a method and a path, such as "POST /survey"`, written)
	}
	*p = Pattern(written)
	return nil
}

func (p Pattern) parse() (method string, target *url.URL, ok bool) {
	method, address, _ := strings.Cut(strings.TrimSpace(string(p)), " ")
	method = strings.ToUpper(method)
	target, err := url.Parse(strings.TrimSpace(address))
	ok = err == nil && slices.Contains(writeMethods, method) && strings.HasPrefix(target.Path, "/") && doublestar.ValidatePattern(target.Path)
	return method, target, ok
}

func (p Pattern) matches(method string, target *url.URL, origins []string) bool {
	wantedMethod, wanted, ok := p.parse()
	if !ok {
		return false
	}
	if wanted.Host != "" {
		origins = []string{Origin(wanted)}
	}
	// The browser resolves dot segments, but a server may find more behind an escaped slash.
	if method != wantedMethod || !slices.Contains(origins, Origin(target)) || strings.Contains(target.Path, "..") {
		return false
	}
	for name, values := range wanted.Query() {
		if !slices.Equal(target.Query()[name], values) {
			return false
		}
	}
	return doublestar.MatchUnvalidated(wanted.Path, target.Path)
}
