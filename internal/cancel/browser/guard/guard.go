// Package guard decides, for each request that a browser makes, whether it may leave.
//
// It never holds a request for a person: pages time out, and a dying browser lets go of what is
// held. A write that needs approval is stopped at once, and a permit lets its next sending through.
package guard

import (
	"net/http"
	"net/url"
	"slices"
	"sync"
)

// A Fate is what became of a write.
type Fate string

// The fates of a write.
const (
	// Allowed needed no approval.
	Allowed Fate = "allowed"
	// Approved used up a permit. It is reported before it leaves.
	Approved Fate = "approved"
	// Answered is the site's answer to an Approved write.
	Answered Fate = "answered"
	// Stopped waits in Guard.Stopped for someone to ask about it.
	Stopped Fate = "stopped"
	// Dropped is never sent, and nobody is asked.
	Dropped Fate = "dropped"
	// Barred is not sent, because it was sent before and may have taken effect.
	Barred Fate = "barred"
)

// A Report is told each write's fate, from any goroutine. If it fails, the write is not sent.
// The status is that of an Answered write.
type Report func(write Write, fate Fate, status int) error

// Bounds on what a page that writes in a loop can make the guard remember.
const (
	maxStopped    = 20
	maxBackground = 200
)

// A Guard is safe for concurrent use, and may outlive the browser that it guards.
type Guard struct {
	rules  Rules
	report Report

	mu        sync.Mutex
	signingIn bool
	loaded    bool
	// A permit holds samples of the one write that it lets through; with none, it is for any.
	permits    [][]Write
	stopped    []Write
	background []Write
	// unanswered holds the approved writes whose outcome is unknown, by request.
	unanswered map[string]Write
	redirected map[string]bool
	approved   []Write
}

// New returns a guard that stops every write that the rules do not allow.
func New(rules Rules, report Report) *Guard {
	return &Guard{rules: rules, report: report, unanswered: map[string]Write{}, redirected: map[string]bool{}}
}

// Rules returns the rules that the guard was made with.
func (g *Guard) Rules() Rules { return g.rules }

// Admit reports whether a request may leave.
func (g *Guard) Admit(request Request) bool {
	if slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, request.Method) {
		return true
	}
	target, err := url.Parse(request.URL)
	if err != nil {
		return false
	}
	_, onlyQueries := graphQL(request.Body)
	if onlyQueries && request.Method == http.MethodPost && !target.Query().Has("query") && g.rules.Owns(request.URL) {
		return true
	}
	write := newWrite(request, target)
	fate := g.decide(request, target, write)
	return g.report(write, fate, 0) == nil && (fate == Allowed || fate == Approved)
}

func (g *Guard) decide(request Request, target *url.URL, write Write) Fate {
	g.mu.Lock()
	defer g.mu.Unlock()
	continuesApproved := g.redirected[request.RedirectedFrom]
	delete(g.redirected, request.RedirectedFrom)
	switch {
	case g.signingIn && !write.Repeats(g.approved), g.rules.allows(request.Method, target):
		return Allowed
	case !g.rules.Owns(request.URL), g.rules.ReadOnly:
		return Dropped
	case g.inDoubt(write):
		return Barred
	case continuesApproved, g.usePermit(write):
		g.unanswered[request.ID] = write
		g.approved = append(g.approved, write)
		return Approved
	case g.isBackground(write):
		return Dropped
	}
	if write.OnLoad = g.loaded && !request.Navigates; len(g.stopped) < maxStopped && !write.Repeats(g.stopped) {
		g.stopped = append(g.stopped, write)
	}
	return Stopped
}

func (g *Guard) inDoubt(write Write) bool {
	for _, earlier := range g.unanswered {
		// The fields of a write that another process sent are not known.
		if earlier.Fields == nil && earlier.String() == write.String() || write.withoutDigits().Resembles(earlier.withoutDigits()) {
			return true
		}
	}
	return false
}

func (g *Guard) isBackground(write Write) bool {
	return write.withoutDigits().Repeats(g.background)
}

func (g *Guard) usePermit(write Write) bool {
	for i, samples := range g.permits {
		if write.Resembles(samples...) || len(samples) == 0 && !g.isBackground(write) {
			g.permits = slices.Delete(g.permits, i, i+1)
			return true
		}
	}
	return false
}

// Answer tells the guard the status with which the site answered a request.
func (g *Guard) Answer(id string, status int) {
	g.mu.Lock()
	write, approved := g.unanswered[id]
	delete(g.unanswered, id)
	// These two redirects mean that the site did nothing, and wants the same write elsewhere.
	if approved && (status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect) {
		g.redirected[id] = true
	}
	g.mu.Unlock()
	if approved {
		_ = g.report(write, Answered, status) // Unrecorded, the outcome counts as unknown, which is safe.
	}
}

// Awaits reports whether a request is an approved write that has had no answer.
func (g *Guard) Awaits(id string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	_, waiting := g.unanswered[id]
	return waiting
}

// AwaitsAny reports whether any approved write has had no answer.
func (g *Guard) AwaitsAny() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.unanswered) > 0
}

// Bar keeps a write that another process sent from being sent again, as an unanswered one is.
func (g *Guard) Bar(write Write) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unanswered[write.String()] = write
}

// Permit lets one write through: one that resembles the samples or, given none, the first.
func (g *Guard) Permit(samples ...Write) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.permits = append(g.permits, samples)
}

// Permitting reports whether a permit is unused.
func (g *Guard) Permitting() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.permits) > 0
}

// Revoke withdraws the unused permits, and returns the samples of each.
func (g *Guard) Revoke() [][]Write {
	g.mu.Lock()
	defer g.mu.Unlock()
	unused := g.permits
	g.permits = nil
	return unused
}

// Loaded reports whether a document has loaded since the last action.
func (g *Guard) Loaded() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.loaded
}

// SetLoaded says whether a document has loaded since the last action.
func (g *Guard) SetLoaded(loaded bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.loaded = loaded
}

// HasStopped reports whether Stopped would return anything.
func (g *Guard) HasStopped() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.stopped) > 0
}

// Stopped returns the distinct writes stopped since it was last called.
func (g *Guard) Stopped() []Write {
	g.mu.Lock()
	defer g.mu.Unlock()
	stopped := g.stopped
	g.stopped = nil
	return stopped
}

// Disregard marks writes as the page's own chatter. Their like is dropped, and uses up no permit
// that was given for a click.
func (g *Guard) Disregard(writes ...Write) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, write := range writes {
		g.background = append(g.background, write.withoutDigits())
	}
	g.background = g.background[max(0, len(g.background)-maxBackground):]
}

// SignIn lets writes through until done is called, as a person is at the browser.
func (g *Guard) SignIn() (done func()) {
	g.setSigningIn(true)
	return func() { g.setSigningIn(false) }
}

func (g *Guard) setSigningIn(on bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.signingIn = on
}
