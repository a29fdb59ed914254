package drive

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/cancel/wording"
	"github.com/pawl/pawl/internal/text"
)

// An action is the last step taken, whose writes may still be on their way.
type action struct {
	order Order
	// before is the path that led to its page.
	before []Move
	ended  time.Time
	// page is the one that it was taken on, and named says that a checkpoint's phrase names it.
	page  snapshot.Page
	named bool
	cause guard.Cause
	// stored is what the site kept in the browser until then.
	stored string
	// accounted counts its approved writes that are in a move.
	accounted int
}

// act takes a step: find, ask if need be, find again, do, and see what the page tried to send.
func (s *Session) act(ctx context.Context, order Order) error {
	element, err := s.find(ctx, order)
	if err != nil {
		return err
	}
	done := order.Step
	if element != nil {
		order, done = Bind(order.Step, s.page, element), order.Step.Aim(s.page, element)
	}
	switch {
	case done.Wait != "":
		s.move.Done = &done
		return s.review(ctx, false)
	case done.Dialog == "" && done.Tab == nil && s.mayBeDone(wording.Undoes(done.Click) || s.startsOver(done)):
		s.notef("The site may have taken the cancellation, so nothing more is clicked.")
		return s.conclude(ctx)
	}
	checkpoint := s.checkpoint(order.Step, element)
	if checkpoint != nil {
		if element, err = s.pass(ctx, *checkpoint, order); err != nil {
			return err
		}
	}
	s.begin(ctx, order, element, checkpoint != nil)
	s.move.From, s.move.Link, s.move.Checkpoint = s.page.URL, s.last.cause.Link, checkpoint != nil
	// Neither a banner nor a sign-in will be there every time.
	done.Optional = done.Optional || s.last.cause.Consent || service.SignsIn(done.Click)
	err = s.perform(ctx, order.Step, element, lateTime)
	if err == nil || s.move.Unknown {
		s.move.Done = &done
	}
	if err == nil {
		err = s.review(ctx, false)
	}
	sent := s.ledger.sent()
	if s.move.Allowed = sent.allowed; err == nil && sent.barred && s.page.Dialog == nil {
		return s.conclude(ctx)
	}
	return err
}

// Bind returns the order to take a step on this very element of a page.
func Bind(step service.Step, page snapshot.Page, element snapshot.Element) Order {
	return Order{Verb: Act, Step: step.Pin(page, element), Ref: element[0].Ref, URL: page.URL}
}

// begin closes the books on the last action, and opens them for the next.
func (s *Session) begin(ctx context.Context, order Order, element snapshot.Element, approved bool) {
	s.account()
	step, next := order.Step, &action{order: order, before: s.path(), page: s.page, named: approved}
	// An alert or another tab is no new cause: a click's yes outlasts one that comes before its write.
	if s.last != nil && (step.Tab != nil || step.Dialog != "" && !asksConsent(s.page.Dialog)) {
		return
	}
	for _, held := range s.guard.Discard(func(h *guard.Held) bool { return step.Dialog != "" || isDraft(h) }) {
		s.notef("The page tried to send %s, which was stopped.", text.Clip(text.Line(held.String()), 200))
	}
	next.cause = s.causeOf(step, element)
	cause := next.cause
	cause.Approved = approved
	// A page that shows a dialog does not answer.
	if s.page.Dialog == nil {
		next.stored, _ = s.browser.Stored(ctx) // What cannot be read counts as changed, and the action meets the same error.
		cause.AfterStore = s.last != nil && s.last.stored != next.stored
	} else if s.last != nil {
		next.stored = s.last.stored
	}
	s.last = next
	s.ledger.reset(tally{})
	s.guard.Begin(cause)
}

func (s *Session) causeOf(step service.Step, element snapshot.Element) guard.Cause {
	// A click on a part of a control is a click on all of it.
	if step.Click != "" && !element[0].IsControl() {
		around := s.page.Around(element[0].Ref)
		if i := slices.IndexFunc(around, func(e snapshot.Element) bool { return e[0].IsControl() }); i >= 0 {
			element = around[i]
		}
	}
	cause := guard.Cause{Page: s.page.URL, Opens: step.Open != ""}
	cause.Fills = element != nil && (step.Click == "" || element[0].IsField() || slices.Contains([]string{"radio", "option"}, element[0].Role))
	switch {
	case step.Dialog != "":
		cause.Label = step.String()
	case step.Click != "" && !slices.Contains(toggles, element[0].Role):
		cause.Label, cause.Link, cause.Consent = service.NameOf(element), s.linkOf(element), inBanner(s.page, element)
		// A name need not be the text that a person sees, so both have to be harmless.
		if shown := element.Text(); snapshot.Fold(shown) != snapshot.Fold(cause.Label) {
			cause.Label = strings.TrimSpace(cause.Label + " " + shown)
		}
	case element != nil:
		// The label of a field says what it holds, not that it is harmless.
		cause.Label = step.String()
	}
	return cause
}

// find looks at the page anew, and returns the order's element if it has one and may be used.
func (s *Session) find(ctx context.Context, order Order) (element snapshot.Element, err error) {
	step, limit := order.Step, max(order.duration(), patience)
	if order.Ref != "" || step.Optional {
		limit = 0
	}
	there := func() bool {
		if step.Target() == "" {
			return step.Wait == "" || s.shows(step.Wait)
		}
		element = locate(s.page, order)
		return element != nil && !element[0].Is("disabled")
	}
	found, err := s.lookUntil(ctx, limit, there)
	// The page may be waiting for the answer to what the last action sent.
	if err == nil && !found && !step.Optional && !s.repeating && s.guard.Holds() {
		if err = s.review(ctx, true); err == nil {
			found, err = s.lookUntil(ctx, limit, there)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case s.page.Dialog != nil && step.Dialog == "":
		return nil, refusef("a dialog is open, and must be answered first")
	case s.page.Dialog == nil && step.Dialog != "":
		return nil, refusef("no dialog is open")
	case !found && step.Wait != "":
		return nil, refusef("the page does not show %s", service.Quote(step.Wait))
	case !found && element != nil:
		return nil, refusef("%s is disabled", service.Quote(step.Target()))
	case !found && order.Ref != "":
		return nil, refusef("the page has changed, and %s is no longer there; nothing was done", service.Quote(step.Target()))
	case !found:
		return nil, refusef("the page has no %s", service.Quote(step.Target()))
	case element == nil:
		return nil, nil
	}
	return element, s.vet(ctx, step, element)
}

// locate trusts a ref only while it names what it did: refs are dealt anew for each tab and server.
func locate(page snapshot.Page, order Order) snapshot.Element {
	if order.Ref == "" {
		return order.Step.Locate(page)
	}
	if !service.LikePage(page.URL, order.URL) {
		return nil
	}
	if e := page.Find(order.Ref); e != nil && e[0].Role == order.Step.Role && service.NameOf(e) == order.Step.Target() {
		return e
	}
	return order.Step.Locate(page)
}

func (s *Session) vet(ctx context.Context, step service.Step, element snapshot.Element) error {
	name, link := service.Quote(step.Target()), s.linkOf(element)
	if err := s.offerOrigin(ctx, s.page.URL, "The site has led to"); err != nil {
		return err
	}
	// With no file, the question about such a link offers its origin too.
	rules := s.guard.Rules()
	offered := rules.Offer && strings.HasPrefix(link, "http")
	switch {
	case !rules.Owns(s.page.URL):
		return refusef("this page is not on one of the service's origins, so nothing is done on it")
	case link != "" && !rules.Owns(link) && !offered:
		return refusef("%s leads to %s, which is not on one of the service's origins", name, service.Quote(link))
	case step.Type != "" && !element[0].IsField():
		return refusef("%s is not a text field", name)
	case step.Type != "" && element[0].Secret != "":
		return refusef("%s is for the person alone to fill in", name)
	}
	return nil
}

// linkOf returns the whole URL that an element leads to, or "" if it only runs a script.
func (s *Session) linkOf(element snapshot.Element) string {
	written := strings.TrimSpace(element.Link())
	base, baseErr := url.Parse(s.page.URL)
	link, err := url.Parse(written)
	if written == "" || strings.HasPrefix(strings.ToLower(written), "javascript:") || baseErr != nil {
		return ""
	}
	if err != nil {
		return written
	}
	return base.ResolveReference(link).String()
}

// perform does a step once, and waits up to limit for it to have an effect.
func (s *Session) perform(ctx context.Context, step service.Step, element snapshot.Element, limit time.Duration) error {
	before := s.page
	err := s.send(ctx, step, element)
	if covered(err) {
		err = s.pastBanner(ctx, step, element, err)
	}
	s.last.ended = time.Now()
	if errors.Is(err, browser.ErrLost) || errors.Is(err, browser.ErrTimeout) {
		return s.giveUpOn(ctx, err)
	}
	// A click times out while it waits for a slow answer to its write, and an opening fails if it is stopped.
	if err != nil && (browser.IsFatal(err) || len(s.ledger.sent().approved) == 0 && !s.guard.Holds()) {
		s.guard.Revoke()
		return err
	}
	waiting := s.guard.Permitting()
	reacted := func() bool {
		if s.page.URL != before.URL || s.guard.Holds() || len(s.page.Tabs) > len(before.Tabs) || s.ledger.sent().barred {
			return true
		}
		idle := step.Click != "" && s.guard.Touched() && !differs(s.page, before) && !s.last.cause.Consent
		return !s.guard.Permitting() && !idle
	}
	if _, err := s.lookUntil(ctx, limit, reacted); err != nil {
		return err
	}
	if waiting && !s.guard.Permitting() {
		if err := s.settle(ctx); err != nil {
			return err
		}
	}
	return s.followNewTab(ctx, before)
}

// differs reports whether two looks at a tab show more than a move of the focus.
func differs(page, other snapshot.Page) bool {
	return page.URL != other.URL || !slices.EqualFunc(page.Nodes, other.Nodes, func(a, b snapshot.Node) bool {
		return a.Role == b.Role && a.Name == b.Name && a.Text == b.Text && a.Is("checked") == b.Is("checked") && a.Is("disabled") == b.Is("disabled")
	})
}

func (s *Session) settle(ctx context.Context) error {
	if err := s.surviving(ctx, func() error { return s.browser.Settle(ctx) }); err != nil {
		return err
	}
	return s.look(ctx)
}

// giveUpOn handles an action that got no answer. It may have happened, so it is never repeated.
func (s *Session) giveUpOn(ctx context.Context, cause error) error {
	s.guard.Revoke()
	s.move.Unknown = true
	if errors.Is(cause, browser.ErrLost) {
		if err := s.reconnect(ctx); err != nil {
			return err
		}
	}
	return refusef("%v, so nobody knows whether this took effect; it was not repeated", cause)
}

func (s *Session) send(ctx context.Context, step service.Step, element snapshot.Element) error {
	switch {
	case step.Click != "":
		return s.browser.Click(ctx, element[0].Ref)
	case step.Type != "":
		return s.browser.Type(ctx, element[0].Ref, step.Text)
	case step.Select != "":
		return s.browser.Select(ctx, element[0].Ref, step.Values)
	case step.Dialog != "":
		return s.browser.AnswerDialog(ctx, step.Dialog == service.Accept)
	case step.Tab != nil:
		return s.browser.SelectTab(ctx, *step.Tab)
	case step.Open != "":
		return s.browser.Navigate(ctx, s.Service.URL(step.Open))
	}
	return nil
}

// toggles are the roles on which a second click undoes the first, or does nothing.
var toggles = []string{"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}

// repeat takes the last action again, with a permit for each of the wanted writes.
func (s *Session) repeat(ctx context.Context, wanted []guard.Write) error {
	order := s.last.order
	s.repeating = true
	defer func() { s.repeating = false }()
	// A form that was stopped on its way to a new tab leaves that tab in front.
	if err := s.surviving(ctx, func() error { return s.browser.SelectTab(ctx, s.page.CurrentTab()) }); browser.IsFatal(err) {
		return err
	}
	element, err := s.find(ctx, order)
	if browser.IsFatal(err) {
		return err
	}
	if err != nil || slices.Contains(toggles, order.Step.Role) {
		// The stopped write has left the page in another state.
		if err := s.retrace(ctx, s.last.before); err != nil {
			return err
		}
		if element, err = s.find(ctx, order); err != nil {
			return err
		}
	}
	s.guard.Discard(nil)
	s.guard.Permit(s.last.cause, wanted)
	return s.perform(ctx, order.Step, element, 2*patience)
}
