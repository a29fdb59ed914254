package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/cancel/wording"
)

// A Held is a request that waits for a yes.
type Held struct {
	Write
	// Label is that of the action that it followed, and Draft says that this only filled a field.
	Label string
	Draft bool
	call  call
	// mayRead says that a page sent it as it loaded, and may need its answer.
	mayRead bool
	// deliver is nil for a request that was not kept waiting, and so must be made again.
	deliver Deliver
}

// Waits reports whether the request can still be sent without repeating its action.
func (h *Held) Waits() bool { return h.deliver != nil }

// Says reports whether the request loads a document, or says of itself that it changes something.
func (h *Held) Says() bool { return h.call.navigates() || h.call.effect == writes }

// MayServe reports whether a page could need the request in order to load: it is a script's, and
// says nothing of the subscription or its bill.
func (h *Held) MayServe() bool { return !h.call.navigates() && !h.call.isGrave() }

// Origin returns the origin that the request goes to.
func (h *Held) Origin() string { return Origin(h.call.target) }

// hold keeps a request for Own, and reports whether it is kept waiting.
func (g *Guard) hold(c call, deliver Deliver) bool {
	twin := slices.ContainsFunc(g.held, func(h *Held) bool { return h.call.fingerprint() == c.fingerprint() })
	if twin || len(g.held) >= maxHeld {
		return false
	}
	h := &Held{Write: c.write, Label: g.cause.Label, Draft: g.cause.Fills, call: c, mayRead: g.phase != touched}
	if !c.navigates() {
		h.deliver = deliver
	}
	g.held = append(g.held, h)
	return h.Waits()
}

// Holds reports whether any request waits for a yes.
func (g *Guard) Holds() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.held) > 0
}

// Stalls reports whether a page is waiting for the answer to a held request.
func (g *Guard) Stalls() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.held, func(h *Held) bool { return h.Waits() && h.Method != Message })
}

// Own returns the held requests that are the action's own. Beside a link's page, a form or a
// request that names a change, a script's nameless requests are taken for analytics.
func (g *Guard) Own() []*Held {
	g.mu.Lock()
	link, _, _ := strings.Cut(g.cause.Link, "#")
	evident := slices.ContainsFunc(g.held, func(h *Held) bool {
		return h.call.URL == link || h.Says() && !h.call.isGet()
	})
	evident = evident || slices.ContainsFunc(g.sent[g.fresh:], func(s *sending) bool { return s.evident && !s.rejected })
	g.mu.Unlock()
	isNoise := func(h *Held) bool {
		return evident && !h.Says() && !h.mayRead && h.Method != Message && h.call.URL != link
	}
	for _, h := range g.take(isNoise) {
		_ = g.report(h.Write, Muted, 0) // It is not sent either way.
		h.deliver(Feign)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.held)
}

// Routine takes a held request for a read from now on.
func (g *Guard) Routine(h *Held) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.known[h.call.fingerprint()], g.shared[h.URL] = true, true
}

// Doubtful returns, once, what was muted since the action began and may have been its own request.
func (g *Guard) Doubtful() []*Held {
	g.mu.Lock()
	defer g.mu.Unlock()
	doubtful := g.doubtful[:min(len(g.doubtful), 1)]
	g.doubtful = nil
	return doubtful
}

func (g *Guard) take(wanted func(*Held) bool) (taken []*Held) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.held = slices.DeleteFunc(g.held, func(h *Held) bool {
		if !wanted(h) {
			return false
		}
		taken = append(taken, h)
		return true
	})
	return taken
}

// Discard refuses the held requests that keep does not accept, and returns them. keep may be nil.
func (g *Guard) Discard(keep func(*Held) bool) []*Held {
	taken := g.take(func(h *Held) bool { return keep == nil || !keep(h) })
	for _, h := range taken {
		if h.Waits() {
			h.deliver(Refuse)
		}
	}
	return taken
}

// Release sends held requests that have had their yes, in order. It returns those that did not leave.
func (g *Guard) Release(approved []*Held) (unsent []Write) {
	g.take(func(h *Held) bool { return slices.Contains(approved, h) })
	for _, h := range approved {
		if !h.Waits() {
			unsent = append(unsent, h.Write)
			continue
		}
		g.mu.Lock()
		before := g.phase
		g.approve(h.call)
		s := g.sent[len(g.sent)-1]
		g.mu.Unlock()
		if g.report(h.Write, Approved, 0) != nil {
			h.deliver(Refuse)
		} else if !h.deliver(Send) {
			g.mu.Lock()
			g.phase, s.answered, s.rejected = before, true, true
			g.mu.Unlock()
			_ = g.report(h.Write, Withdrawn, 0) // Unrecorded, it counts as sent, which is safe.
			unsent = append(unsent, h.Write)
		}
	}
	return unsent
}

// approve notes that a request leaves with a yes.
func (g *Guard) approve(c call) Fate {
	final := wording.Commits(g.cause.Label) || c.isGrave() && !c.isGet() || c.isGet() && !c.isPlain(g.cause.Page)
	g.sent = append(g.sent, &sending{Write: c.write, id: c.ID, final: final, evident: c.navigates() || c.effect == writes, answered: c.ID == ""})
	g.phase, g.cause.Approved, g.queued, g.stored = consented, false, false, g.stored && c.isGet()
	return Approved
}

// sentNow returns the writes that this action has sent.
func (g *Guard) sentNow() (sent []Write) {
	for _, s := range g.sent[g.fresh:] {
		if !s.rejected {
			sent = append(sent, s.Write)
		}
	}
	return sent
}

// Final reports whether this action sent something that has the look of a last step.
func (g *Guard) Final() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.sent[g.fresh:], func(s *sending) bool { return s.final })
}

// inDoubt reports whether a write repeats one that may have taken effect.
func (g *Guard) inDoubt(write Write) bool {
	for i, s := range g.sent {
		// The fields of a write that another process sent are not known.
		same := s.Fields == nil && s.String() == write.String() || write.withoutDigits().Resembles(s.withoutDigits())
		if same && (!s.answered || s.final && !s.rejected && i < g.fresh && write.Resembles(s.Write)) {
			return true
		}
	}
	return false
}

func (g *Guard) followsRedirect(c call) bool {
	i := slices.IndexFunc(g.sent, func(s *sending) bool { return s.moved && s.id == c.RedirectedFrom })
	if i >= 0 {
		g.sent[i].moved, g.sent[i].rejected = false, true
	}
	return i >= 0 && g.rules.Owns(c.URL)
}

func (g *Guard) unanswered(id string) *sending {
	if i := slices.IndexFunc(g.sent, func(s *sending) bool { return s.id == id && !s.answered }); i >= 0 {
		return g.sent[i]
	}
	return nil
}

// Awaits reports whether a request is an approved write that has had no answer.
func (g *Guard) Awaits(id string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.unanswered(id) != nil
}

// AwaitsAny reports whether any approved write has had no answer.
func (g *Guard) AwaitsAny() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.sent, func(s *sending) bool { return !s.answered })
}

// Bar keeps a write that another process sent from being sent again, as an unanswered one is.
func (g *Guard) Bar(write Write) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.sent = append(g.sent, &sending{Write: write, id: write.String()})
	g.fresh = len(g.sent)
}

// Permit lets the next sending of each of these writes through, as their action is repeated.
func (g *Guard) Permit(cause Cause, writes []Write) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.phase, g.cause, g.permits, g.left = touched, cause, slices.Clone(writes), false
}

func (g *Guard) usePermit(c call) bool {
	i := slices.IndexFunc(g.permits, c.write.Resembles)
	if i >= 0 {
		g.permits = slices.Delete(g.permits, i, i+1)
	}
	return i >= 0
}

// Permitting reports whether a yes has yet to be used.
func (g *Guard) Permitting() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.permits) > 0 || g.cause.Approved
}

// Revoke withdraws each unused yes. It returns the writes that had a permit, and whether the action had a yes beforehand.
func (g *Guard) Revoke() (permits []Write, beforehand bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	permits, beforehand = g.permits, g.cause.Approved
	g.permits, g.cause.Approved = nil, false
	return permits, beforehand
}
