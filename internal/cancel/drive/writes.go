package drive

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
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

const (
	// lateTime is how long after an action a write still counts as its doing.
	lateTime = 3 * time.Second
	// maxRounds bounds the questions about one action.
	maxRounds      = 4
	maxShownFields = 12
)

// review asks about what the last action tried to send, and on a yes sends it. Unless insist is
// set, it leaves alone what the page can go on without.
func (s *Session) review(ctx context.Context, insist bool) error {
	if s.page.Dialog != nil || s.last == nil {
		return nil
	}
	_, approved := s.guard.Revoke()
	for range maxRounds {
		own, sent := s.guard.Own(), s.ledger.sent()
		stuck := insist || s.last.order.Step.Click != "" && !s.last.cause.Consent && !differs(s.page, s.last.page)
		if len(own)+len(sent.approved)+len(sent.allowed) == 0 && stuck {
			own, approved = s.guard.Doubtful(), false
		}
		if len(own) == 0 || !insist && !approved && s.canWait(own) {
			return nil
		}
		if slices.ContainsFunc(sent.approved, func(w guard.Write) bool { return w.Method != http.MethodGet }) {
			if err := s.checkAccount(ctx); err != nil || s.isCancelled() {
				return err
			}
		}
		if !approved || slices.ContainsFunc(own, s.needsOwnYes) {
			if err := s.approve(ctx, s.questionOf(own, sent.approved)); err != nil {
				return err
			}
		}
		approved = false
		if err := s.release(ctx, own); err != nil || s.page.Dialog != nil {
			return err
		}
	}
	return nil
}

// needsOwnYes reports whether a yes to a click, given beforehand, does not cover a request.
func (s *Session) needsOwnYes(h *guard.Held) bool {
	return h.Label != s.last.cause.Label || h.Method != guard.Message && !s.guard.Rules().Owns(h.URL)
}

// isDraft reports whether a held request is a socket's nameless word on a field's value. Some apps
// send one for each field, so it waits, and is asked about with the click that follows.
func isDraft(h *guard.Held) bool { return h.Method == guard.Message && !h.Says() && h.Draft }

// canWait reports whether the page has gone on without the requests, none of which names a change.
func (s *Session) canWait(own []*guard.Held) bool {
	if slices.ContainsFunc(own, (*guard.Held).Says) || wording.Commits(s.last.cause.Label) {
		return false
	}
	// A link that only looks has loaded its page, and so has left them behind.
	if !s.guard.Touched() && len(s.ledger.sent().approved) == 0 {
		return true
	}
	if !slices.ContainsFunc(own, func(h *guard.Held) bool { return !isDraft(h) }) {
		return slices.ContainsFunc(s.page.Controls(), s.isOnward) && s.Service.LeadsOn(s.page)
	}
	asksServer := slices.ContainsFunc(own, func(h *guard.Held) bool { return h.Method == guard.Message || h.Method == http.MethodGet })
	return !asksServer && slices.ContainsFunc(s.waysOn(s.page, s.last.page.Controls()), s.isOnward)
}

// release sends requests that have had their yes, repeating the action if the page has let go of one.
func (s *Session) release(ctx context.Context, own []*guard.Held) error {
	before, wanted := s.page, slices.Clone(s.ledger.sent().approved)
	for _, h := range own {
		if h.Method != guard.Message {
			s.adopt(h.Origin())
		}
	}
	if !allWait(own) {
		for _, h := range own {
			wanted = append(wanted, h.Write)
		}
	} else if wanted = s.guard.Release(own); len(wanted) == 0 {
		return s.awaitAnswer(ctx, before, own[len(own)-1].Method == guard.Message)
	}
	s.guard.Discard(nil)
	if err := s.repeat(ctx, wanted); err != nil || s.page.Dialog != nil {
		return err
	}
	if unsent, _ := s.guard.Revoke(); len(unsent) == len(wanted) && !s.guard.Holds() {
		return refusef("%s was approved, but the page did not send it again", service.Quote(unsent[0].String()))
	}
	return nil
}

func allWait(own []*guard.Held) bool {
	return !slices.ContainsFunc(own, func(h *guard.Held) bool { return !h.Waits() })
}

// awaitAnswer waits for the page to take in the site's answer. On a socket nothing marks its end.
func (s *Session) awaitAnswer(ctx context.Context, before snapshot.Page, onSocket bool) error {
	if err := s.settle(ctx); err != nil {
		return err
	}
	if onSocket {
		_, err := s.lookUntil(ctx, patience, func() bool { return differs(s.page, before) && !loadingWords.MatchString(s.page.Text()) })
		if err := cmp.Or(err, s.settle(ctx)); err != nil {
			return err
		}
	}
	return s.followNewTab(ctx, before)
}

// questionOf asks about an action's own requests. sent is what the action has sent already.
func (s *Session) questionOf(own []*guard.Held, sent []guard.Write) question {
	main := len(own) - 1
	if i := slices.IndexFunc(own, (*guard.Held).Says); i >= 0 {
		main = i
	}
	q := question{text: "Send " + own[main].String() + " to " + s.last.order.Step.String()}
	q.details = s.fieldsOf(own[main].Write)
	for i, h := range own {
		if i != main {
			q.details = append(append(q.details, "Also sends  "+h.String()), s.fieldsOf(h.Write)...)
		}
		if h.Method != guard.Message && !s.guard.Rules().Owns(h.URL) {
			q.details = append(q.details, "Adds origin "+h.Origin())
		}
	}
	if !allWait(own) {
		for _, write := range sent {
			q.text += ", and " + write.String() + " a second time"
		}
	}
	if own[main].Method == http.MethodGet {
		q.closing = "This may only open a page, but a link can also act at once. If an offer follows, pawl may decline it. Approve?"
	}
	return q
}

func (s *Session) fieldsOf(write guard.Write) []string {
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(write.Fields)) {
		value := text.Clip(s.browser.Mask(write.Fields[name]), 80)
		if browser.SecretName.MatchString(name) {
			value = browser.Hidden
		}
		fields = append(fields, text.Clip(name, 40)+"="+value)
	}
	if extra := len(fields) - maxShownFields; extra > 0 {
		fields = append(fields[:maxShownFields], fmt.Sprintf("and %d more", extra))
	}
	if len(fields) == 0 {
		return nil
	}
	return []string{"Fields      " + strings.Join(fields, ", ")}
}
