package wire

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"
)

var variableInHeader = regexp.MustCompile(`\$\{\w+\}`)

// readHeaders takes the vendor's headers from their variables, and then the user's own, which win.
func (e *Endpoint) readHeaders(own map[string]string, usualURL bool) {
	e.headers = http.Header{}
	for _, extra := range e.vendor.Extras {
		// Another vendor's server may stand at the usual URL if that needs no key.
		if value := strings.TrimSpace(os.Getenv(extra.Env)); value != "" && usualURL && (e.Official || !e.vendor.KeylessElsewhere) {
			e.setHeader(extra.Header, value)
		}
	}
	for name, value := range own {
		e.setHeader(name, strings.TrimSpace(variableInHeader.ReplaceAllStringFunc(value, func(written string) string {
			variable := strings.Trim(written, "${}")
			found := strings.TrimSpace(os.Getenv(variable))
			if e.hidden = append(e.hidden, found); found == "" {
				e.Lacks(variable+" is not set", "set it, or take it out of headers in your config")
			}
			return found
		})))
	}
}

func (e *Endpoint) setHeader(name, value string) {
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		// Not quoted: a whole "Name: value" may stand there.
		e.Lacks("a name under headers is not that of a header", "write each as Name: value")
	case !httpguts.ValidHeaderFieldValue(value):
		e.Lacks(fmt.Sprintf("the header %s holds a line break or control character", name), "write its value on one line")
	}
	e.headers.Set(name, value)
	// A server may quote a token without its scheme.
	e.hidden = append(e.hidden, value)
	if scheme, token, ok := strings.Cut(value, " "); ok && !strings.Contains(scheme+token, " ") {
		e.hidden = append(e.hidden, token)
	}
}

// hasOwnKey reports whether the user's headers carry the key.
func (e *Endpoint) hasOwnKey() bool {
	for _, key := range e.vendor.Keys {
		if e.headers.Get(key.Header) != "" {
			return true
		}
	}
	return false
}
