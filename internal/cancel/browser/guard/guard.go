// Package guard decides, for each request and socket message of a browser, whether it may leave.
//
// It goes by what caused the request, and by what the request says of itself. What a page asks for
// as it loads is a read, unless it names a change. What follows an action is held for a person,
// unless it is plainly a read.
package guard

import (
	"net/http"
	"net/url"
	"slices"
	"sync"

	"github.com/pawl/pawl/internal/cancel/wording"
)

// A Fate is what became of a write.
type Fate string

// The fates of a write.
const (
	// Read was taken for a read, because the page sent it as it loaded.
	Read Fate = "read"
	// Allowed needed no approval of its own.
	Allowed Fate = "allowed"
	// Approved had a yes. It is reported before it leaves.
	Approved Fate = "approved"
	// Answered is the site's answer to an Approved write.
	Answered Fate = "answered"
	// Withdrawn follows an Approved write that never left, as its page had given up on it.
	Withdrawn Fate = "withdrawn"
	// Stopped waits in Guard.Own for someone to ask about it.
	Stopped Fate = "stopped"
	// Dropped is never sent, and nobody is asked.
	Dropped Fate = "dropped"
	// Muted is Dropped for analytics. The page is told that all went well.
	Muted Fate = "muted"
	// Barred is not sent, because it was sent before and may have taken effect.
	Barred Fate = "barred"

	// unremarkable is sent, and not reported.
	unremarkable Fate = ""
)

// A Report is told each write's fate, from any goroutine. If it fails, the write is not sent.
// The status is that of an Answered write.
type Report func(write Write, fate Fate, status int) error

// A Verdict is what the browser is to do with a request.
type Verdict int

// The verdicts.
const (
	Refuse Verdict = iota
	Send
	// Feign answers in the site's stead.
	Feign
)

// A Deliver carries out the verdict on one request, and reports whether the request was still there.
type Deliver func(Verdict) bool

// Bounds on what a page that writes in a loop can make the guard remember.
const (
	maxHeld  = 40
	maxKnown = 5000
)

// A Guard is safe for concurrent use, and may outlive the browser that it guards.
type Guard struct {
	report Report

	mu        sync.Mutex
	rules     Rules
	signingIn bool
	phase     phase
	cause     Cause
	// left says that a new document has loaded since the action, and allowed that it sent a write that needs no yes.
	left, allowed bool
	// queued says that an action sent nothing, so that a page may have stored it to send later.
	queued bool
	// stored says that an action with no yes did store something, which no approved write has taken along yet.
	stored bool
	// opened holds the fingerprints of the pages that were loaded, and revisits says that the latest was among them.
	opened   map[string]bool
	revisits bool
	// known holds the fingerprints of what pages asked for as they loaded, and shared their endpoints.
	known, shared map[string]bool
	// strangers are the other origins that a page tried to read from.
	strangers []string

	held, doubtful []*Held
	permits        []Write
	// sent holds the approved writes that the site did not turn down. Those from fresh on are this action's.
	sent  []*sending
	fresh int
}

// A sending is an approved write that has left.
type sending struct {
	Write
	id string
	// final says that it may have been the cancellation. Until answered is set, its outcome is unknown.
	final, answered bool
	// evident says that it was a document, or named a change.
	evident bool
	// moved says that the site did nothing, and wants the same write elsewhere.
	moved, rejected bool
}

// New returns a guard that holds every request that it cannot tell to be harmless.
func New(rules Rules, report Report) *Guard {
	g := &Guard{rules: rules, report: report, known: map[string]bool{}, shared: map[string]bool{}, opened: map[string]bool{}}
	for _, page := range rules.Pages {
		g.Trust(page)
	}
	return g
}

// Rules returns the guard's rules.
func (g *Guard) Rules() Rules {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.rules
}

// Adopt makes an origin one of the service's own.
func (g *Guard) Adopt(origin string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.rules.Origins = append(slices.Clone(g.rules.Origins), origin)
}

// Trust lets a page be loaded at any time.
func (g *Guard) Trust(page string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if target, err := url.Parse(page); err == nil {
		g.known[newCall(Request{Method: http.MethodGet}, target).fingerprint()] = true
	}
}

// Judge delivers the verdict on a request: at once, or when the person has answered. A document
// cannot wait, since its tab would hang; it is refused, and a permit lets its next sending through.
func (g *Guard) Judge(request Request, deliver Deliver) {
	target, err := url.Parse(request.URL)
	if err != nil {
		deliver(Refuse)
		return
	}
	c := newCall(request, target)
	g.mu.Lock()
	fate := g.decide(c)
	if c.Kind == Page && !c.Aside && c.RedirectedFrom == "" && fate != Stopped && len(g.opened) < maxKnown {
		g.revisits, g.opened[c.fingerprint()] = g.opened[c.fingerprint()], true
	}
	waits := fate == Stopped && g.hold(c, deliver)
	g.mu.Unlock()
	recorded := fate == unremarkable || g.report(c.write, fate, 0) == nil
	switch {
	case waits:
	case fate == Muted:
		deliver(Feign)
	case recorded && slices.Contains([]Fate{unremarkable, Read, Allowed, Approved}, fate):
		deliver(Send)
	default:
		deliver(Refuse)
	}
}

func (g *Guard) decide(c call) Fate {
	switch {
	case c.Method == http.MethodOptions, c.isGet() && (c.RedirectedFrom != "" || g.signingIn):
		return unremarkable
	case g.signingIn && !g.inDoubt(c.write):
		return Allowed
	case g.followsRedirect(c), !c.Aside && !g.inDoubt(c.write) && g.usePermit(c):
		return g.approve(c)
	case c.isGet():
		return g.decideGet(c)
	}
	return g.decideWrite(c)
}

func (g *Guard) decideGet(c call) Fate {
	foreign := !g.rules.Owns(c.URL)
	switch {
	case c.Aside, g.known[c.fingerprint()]:
		return unremarkable
	case g.phase != touched && c.write.Repeats(g.sentNow()) && c.Kind == Fetch:
		return Dropped
	case g.phase != touched, g.left && c.effect != writes:
		g.learn(c)
		return unremarkable
	case foreign && c.Kind != Page && c.routeEffect() != writes:
		return unremarkable
	case g.cause.Consent && c.recordsConsent(), c.harmlessGet(g.cause, len(g.sent) > 0):
		return unremarkable
	case g.mutes(c):
		return Muted
	}
	return g.stop(c)
}

func (g *Guard) decideWrite(c call) Fate {
	own := g.rules.Owns(c.URL) || c.Method == Message
	untouched := c.Aside || g.phase != touched
	switch {
	case g.allows(c), own && g.cause.Consent && !untouched && c.recordsConsent():
		g.allowed = g.allowed || !untouched
		return Allowed
	case own && (c.isQuery() || c.KeepsAlive()):
		g.shared[c.write.URL] = true
		return unremarkable
	case untouched && c.navigates() && c.signsIn():
		return Allowed
	case g.mutes(c):
		return Muted
	case !own && (untouched || !g.rules.Offer):
		if origin := Origin(c.target); len(g.strangers) < maxHeld && !slices.Contains(g.strangers, origin) {
			g.strangers = append(g.strangers, origin)
		}
		return Dropped
	case own && g.known[c.fingerprint()]:
		return Read
	case c.write.Repeats(g.sentNow()):
		return Dropped
	case own && g.isRead(c, untouched):
		if g.phase == consented && !c.Aside && c.effect != reads {
			return Allowed
		}
		g.learn(c)
		return Read
	case c.Aside, g.rules.ReadOnly:
		return Dropped
	}
	return g.stop(c)
}

// isRead reports whether a request that is no GET may leave with no yes of its own.
func (g *Guard) isRead(c call, untouched bool) bool {
	switch {
	case c.navigates(), c.effect == writes:
		return false
	case !untouched, g.stored && !c.Aside:
		// A name is the site's word, and counts for less than a label that says "confirm".
		return c.effect == reads && !wording.Commits(g.cause.Label)
	case g.rules.ReadOnly:
		return c.Body != "" || c.effect == reads
	}
	return true
}

// allows applies allow_writes. A pattern names an endpoint, so it cannot speak for one that serves
// many operations, nor for a click that says it is final.
func (g *Guard) allows(c call) bool {
	if !g.rules.allows(c.Method, c.target) {
		return false
	}
	acting := g.phase == touched && !c.Aside
	many := c.numbered || g.shared[c.write.URL]
	grave := wording.Grave.In(c.write.Operation) || c.write.Operation == "" && len(c.write.Fields) < 3 && c.saysGrave()
	if !acting {
		if c.Body != "" && c.Kind == Fetch {
			g.learn(c)
		}
		return !grave
	}
	return !grave && !many && !wording.Commits(g.cause.Label)
}

// mutes reports whether a request is analytics, or a cookie banner's. It keeps those that may be more.
func (g *Guard) mutes(c call) bool {
	is, sure := c.telemetry(g.cause)
	if g.cause.Consent && g.phase == touched && !c.navigates() && !c.isGet() && c.Method != Message && !c.isGrave() {
		return !g.known[c.fingerprint()] && c.effect != reads
	}
	if is && !sure && g.phase == touched && !c.Aside && g.rules.Owns(c.URL) && len(g.doubtful) < maxHeld {
		g.doubtful = append(g.doubtful, &Held{Write: c.write, call: c})
	}
	return is
}

// learn remembers what a page asks for as it loads, so that it may ask again after a click.
func (g *Guard) learn(c call) {
	if (g.phase == loading || c.Aside) && c.Kind != Asset && c.effect != writes && len(g.known) < maxKnown {
		g.known[c.fingerprint()] = true
		g.shared[c.write.URL] = g.shared[c.write.URL] || !c.isGet()
	}
}

// stop holds a request, unless it is barred or it is the one that a yes beforehand was for.
func (g *Guard) stop(c call) Fate {
	own := c.navigates() || c.effect == writes
	switch {
	case g.inDoubt(c.write):
		return Barred
	case g.cause.Approved && own && g.rules.Owns(c.URL):
		return g.approve(c)
	}
	return Stopped
}

// Answer tells the guard the status with which the site answered a request.
func (g *Guard) Answer(id string, status int) {
	g.mu.Lock()
	s := g.unanswered(id)
	if s != nil {
		s.answered, s.rejected = true, status >= http.StatusBadRequest
		s.moved = s.Method != http.MethodGet && (status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect)
	}
	g.mu.Unlock()
	if s != nil {
		_ = g.report(s.Write, Answered, status) // Unrecorded, the outcome counts as unknown, which is safe.
	}
}

// Begin says that an action is about to be taken.
func (g *Guard) Begin(cause Cause) {
	g.mu.Lock()
	defer g.mu.Unlock()
	unanswered := g.phase == touched && !g.cause.onlyLooks() && !g.cause.Consent && !g.allowed
	silent := unanswered && g.cause.Label != "" && !g.cause.Fills
	g.stored = g.stored || cause.AfterStore && unanswered
	g.queued, g.left, g.allowed = g.queued || silent, false, false
	g.phase, g.cause, g.fresh, g.permits, g.doubtful = touched, cause, len(g.sent), nil, nil
}

// Load says that pawl itself is about to open a page that is known to be one.
func (g *Guard) Load() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.phase, g.cause, g.permits = loading, Cause{}, nil
}

// Arrived says that a tab has a new document. If the way to it was sound, what follows is its own doing.
func (g *Guard) Arrived() {
	g.mu.Lock()
	defer g.mu.Unlock()
	// A page that was loaded before has shown what it reads. Anything more may be what the link's own script stored.
	harmless := g.cause.Link != "" && !g.revisits || g.cause.onlyLooks() || g.cause.Consent || g.allowed
	if g.left = true; g.phase == consented || harmless && !g.queued {
		g.phase = loading
	}
}

// Touched reports whether the page is still the one that an unapproved action was taken on.
func (g *Guard) Touched() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.phase == touched
}

// Strangers returns the other origins whose requests were dropped.
func (g *Guard) Strangers() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(g.strangers), g.rules.Owns)
}

// SignIn lets requests through until done is called, as a person is at the browser. A write that
// was answered with a sign-in page did nothing, so with retry it may be approved again.
func (g *Guard) SignIn(retry bool) (done func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.signingIn = true
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.signingIn = false; retry {
			g.phase = loading
			for _, s := range g.sent {
				s.rejected = s.rejected || s.answered
			}
		}
	}
}
