package guard

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/cancel/wording"
)

// An effect is what a request says of itself.
type effect int

const (
	opaque effect = iota
	reads
	writes
)

// A call is a request, with what can be read from it.
type call struct {
	Request
	write  Write
	target *url.URL
	// names are what it calls its operations, and numbered says that it has an id for one instead.
	names    []string
	numbered bool
	effect   effect
}

var (
	// operationKey matches the fields in which the usual protocols name an operation, alone or in a batch.
	operationKey = regexp.MustCompile(`(?i)^(\?|\d+\.|payload\.)?_?(operationName|operation|op|method|action|command|cmd|do|procedure|intent)$`)
	messageKey   = regexp.MustCompile(`^(\d+\.)?(type|event|target)$`)
	hashKey      = regexp.MustCompile(`(?i)sha256Hash$|(^|\.|\?)(doc|document|query|operation)_?id$`)
	actionHeader = regexp.MustCompile(`(?i)(action|operation-name|method-override|amz-target)$`)
	identifier   = regexp.MustCompile(`^[A-Za-z_][\w.:/-]{0,63}$`)
)

func newCall(request Request, target *url.URL) call {
	c := call{Request: request, target: target}
	address := Origin(target) + target.EscapedPath()
	if strings.HasPrefix(target.Scheme, "ws") {
		address = "ws" + strings.TrimPrefix(address, "http")
	}
	c.write = Write{Method: request.Method, URL: address, Fields: fieldsOf(request, target)}
	var ids []string
	note := func(value string) {
		if identifier.MatchString(value) && !wording.IsToken(value) {
			c.names = append(c.names, value)
		} else {
			ids = append(ids, digest(value))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.write.Fields)) {
		switch value := c.write.Fields[key]; {
		case value == "" || value == "<nil>":
		case hashKey.MatchString(key):
			ids = append(ids, digest(value))
		case operationKey.MatchString(key), request.Method == Message && messageKey.MatchString(key):
			note(value)
		case request.Method == Message && key == "0" && identifier.MatchString(value):
			note(value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(request.Header)) {
		if actionHeader.MatchString(name) {
			note(request.Header.Get(name))
		}
	}
	if isBinary(request.Body) {
		ids = append(ids, digest(request.Body))
	}
	c.numbered = len(ids) > 0
	if c.write.Operation = strings.Join(c.names, ", "); c.write.Operation == "" {
		c.write.Operation = strings.Join(ids, ", ")
	}
	c.effect = c.readEffect()
	return c
}

// digest is too short to give a secret away, and long enough to tell two operations apart.
func digest(value string) string { return fmt.Sprintf("#%.3x", sha256.Sum256([]byte(value))) }

func (c call) readEffect() effect {
	if c.KeepsAlive() || c.isQuery() {
		return reads
	}
	if !c.isGet() && c.Method != http.MethodPost && c.Method != Message {
		return writes
	}
	for key, value := range c.write.Fields {
		if strings.HasSuffix(key, "query") && mutates(value) {
			return writes
		}
	}
	own, route := effectOfAll(c.names), c.routeEffect()
	switch {
	case own == writes, route == writes:
		return writes
	case own == reads && len(c.names) >= c.batchSize():
		return reads
	case c.saysGrave():
		return writes
	case len(c.names) == 0 && !c.numbered:
		return route
	}
	return opaque
}

func (c call) isQuery() bool {
	return c.Method == http.MethodPost && !c.navigates() && !c.target.Query().Has("query") && onlyQueries(c.Body)
}

// batchSize counts the objects in a body that is a list of calls.
func (c call) batchSize() int {
	calls := map[string]bool{}
	for key := range c.write.Fields {
		if index, _, nested := strings.Cut(key, "."); nested && digits.FindString(index) == index {
			calls[index] = true
		}
	}
	return len(calls)
}

// routeEffect reads the path. A socket's, or that of a page whose action has an id, names no operation.
func (c call) routeEffect() effect {
	if c.Method == Message || c.numbered {
		return opaque
	}
	last := c.lastSegment()
	found := effectOfAll(strings.Split(last, ","))
	if found == opaque && wording.Grave.In(c.target.Path) && !wording.Views.Ends(wording.Split(last)) && !inquires(last) {
		return writes
	}
	return found
}

// lastSegment returns the last part of the path that is no id.
func (c call) lastSegment() string {
	for _, segment := range slices.Backward(strings.Split(c.target.Path, "/")) {
		if len(wording.Split(segment)) > 0 && !wording.IsToken(segment) {
			return strings.TrimSuffix(segment, pageSuffix.FindString(segment))
		}
	}
	return ""
}

var pageSuffix = regexp.MustCompile(`\.(json|html?|php|aspx?|data)$`)

func effectOfAll(names []string) effect {
	all := opaque
	for i, name := range names {
		switch found := effectOf(name); {
		case found == writes:
			return writes
		case i == 0 || found == opaque:
			all = found
		}
	}
	return all
}

// effectOf reads a name such as GetCancelOptions, subscription.get or list.unsubscribe.
func effectOf(name string) effect {
	all, verb := wording.Split(name), wording.Split(name[strings.LastIndexAny(name, "./:")+1:])
	joined := slices.Contains(all, "and") || slices.Contains(all, "or")
	switch {
	case len(verb) == 0:
		return opaque
	case wording.Change.Ends(verb):
		return writes
	case wording.Read[verb[0]] && !joined, verb[len(verb)-1] == "query":
		return reads
	case inquires(name) && !joined:
		return opaque
	case wording.Change.Any(all):
		return writes
	}
	return opaque
}

// inquires tells a name such as CancelEligibility, whose only word of a change is what it asks about.
func inquires(name string) bool {
	words := slices.DeleteFunc(wording.Split(name), func(word string) bool { return wording.Quit[word] })
	return wording.Inquiries.Ends(words) && !wording.Change.Any(words)
}

// saysGrave looks through the fields for a word such as "cancel". Prose and addresses do not count.
func (c call) saysGrave() bool {
	if isBinary(c.Body) {
		return false
	}
	for key, value := range c.write.Fields {
		plain := len(value) <= 40 && !strings.ContainsAny(value, " /") && !wording.IsToken(value) && !inquires(value)
		if plain && wording.Grave.In(value) || wording.Grave.In(key) && value != "false" {
			return true
		}
	}
	return false
}

// isGrave reports whether the request says that it changes the subscription or its bill.
func (c call) isGrave() bool {
	return c.effect == writes && (wording.Grave.In(c.lastSegment()+" "+c.write.Operation) || c.saysGrave())
}

var (
	pulse    = regexp.MustCompile(`(?i)\b(ping|pong|heartbeat|keep.?alive)\b|^\{"type":6\}`)
	envelope = regexp.MustCompile(`^(ping|pong|heartbeat|keep|alive|keepalive|type|event|op|action|method|msg|phoenix|topic|` +
		`payload|ref|join|id|t|ts|time|timestamp|seq|null|jsonrpc)$`)
)

// KeepsAlive reports whether a request says nothing but that its sender is still there.
func (r Request) KeepsAlive() bool {
	if strings.Contains(r.URL, "EIO=") && slices.Contains([]string{"2", "3", "5", "2probe"}, r.Body) {
		return true
	}
	says := func(word string) bool { return !envelope.MatchString(word) }
	return r.Method == Message && len(r.Body) < 200 && pulse.MatchString(r.Body) && !slices.ContainsFunc(wording.Split(r.Body), says)
}

var (
	counterKey = regexp.MustCompile(`(?i)^\??(seq|request_?id)$|[cx]srf|nonce`)
	clockKey   = regexp.MustCompile(`(?i)^\??(_|t|ts|time|timestamp)$`)
	clockValue = regexp.MustCompile(`^1\d{9}(\d{3})?$`)
)

// varies reports whether a field is one by which two sendings of a read differ. A link has none.
func (c call) varies(key, value string) bool {
	counts := counterKey.MatchString(key) || key == "id" && len(c.names) > 0
	return key == "?_rsc" || !c.isGet() && counts || !c.navigates() && clockKey.MatchString(key) && clockValue.MatchString(value)
}

// fingerprint is the same only for requests that ask the same thing. Unlike Resembles it tells ids
// apart, since an id may be all that differs between a read and a write.
func (c call) fingerprint() string {
	fields := maps.Clone(c.write.Fields)
	maps.DeleteFunc(fields, c.varies)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q", c.write, fields)))
}
