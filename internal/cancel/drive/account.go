package drive

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/text"
)

// A site may take a moment to show a cancellation that it has accepted.
const (
	readingsAfterWrite = 3
	betweenReadings    = time.Second
)

// firstReading reads the account page in the tab that the run goes on in. Any word of that tab that
// could end the run is checked in a clean one.
func (s *Session) firstReading(ctx context.Context) error {
	s.mayUnblock = true
	err := s.readAccount(ctx, 1)
	if s.mayUnblock = false; err != nil {
		return err
	}
	s.page = s.move.Account.Page
	if err := s.unblock(ctx); err != nil {
		return err
	}
	for _, held := range s.guard.Discard(nil) {
		s.notef("The page sends %s by itself. That names a change, so it is dropped.", text.Clip(text.Line(held.String()), 200))
	}
	if err := s.browser.Mark(ctx); err != nil {
		return err
	}
	if s.isCancelled() || s.Service.MayBeCancelled(s.page) || len(s.moves) > 0 && s.browser.StoresMore() {
		return s.checkAccount(ctx)
	}
	return nil
}

// unblock offers what an account page with no way out has asked for in vain, and reads it again:
// other origins, and requests that name a change, as one that renews a session does.
func (s *Session) unblock(ctx context.Context) error {
	isForeign := s.Service.Unwritten() && !s.guard.Rules().Owns(s.page.URL)
	manages := snapshot.Mentions(strings.Join(s.page.Controls(), "\n"), []string{"manage"}) != ""
	isOfUse := manages || s.Service.LeadsOn(s.page) || s.Service.Read(s.page).State != service.Unknown
	if !isForeign && (isOfUse || !s.isBlocked()) {
		return nil
	}
	if err := s.offerOrigin(ctx, s.page.URL, "The account page needs"); err != nil {
		return err
	}
	for _, origin := range s.guard.Strangers() {
		if err := s.offerOrigin(ctx, origin, "The account page needs"); err != nil && !isDeclined(err) {
			return err
		}
	}
	for _, held := range s.guard.Discard(nil) {
		if !held.MayServe() || s.ReadOnly {
			continue
		}
		if err := s.approve(ctx, question{
			text:    "Send " + held.String() + " each time the account page loads",
			details: s.fieldsOf(held.Write),
			closing: "The page sends this by itself and may need it, but it names a change. Approve?",
		}); err == nil {
			s.guard.Routine(held)
		} else if !isDeclined(err) {
			return err
		}
	}
	if err := s.readAccount(ctx, 1); err != nil {
		return err
	}
	s.page = s.move.Account.Page
	return nil
}

// checkAccount reads the account page in a tab that has nothing of the browser's own but the
// sign-in, and leaves the current one as it is.
func (s *Session) checkAccount(ctx context.Context) error {
	readings := 1
	if s.mayBeDone(true) {
		readings = readingsAfterWrite
	}
	if s.page.Dialog == nil {
		s.guard.Revoke()
	}
	page := s.page
	read := func(whole bool) error {
		s.aside, s.mayRetry = true, !whole && s.browser.StoresMore()
		defer func() { s.aside, s.mayRetry, s.page = false, false, page }()
		return s.browser.Aside(ctx, whole, func() error { return s.readAccount(ctx, readings) })
	}
	return s.surviving(ctx, func() error {
		err := read(false)
		if errors.Is(err, errNeedsMore) {
			err = read(true)
		}
		if browser.IsFatal(err) {
			return err
		}
		return cmp.Or(s.browser.SelectTab(ctx, page.CurrentTab()), err)
	})
}

// errNeedsMore means that the sign-in is among stored entries that do not look like one.
var errNeedsMore = browser.Refusal("the page is signed out")

// readAccount loads the account page in the current tab, up to a number of times until it says
// that the subscription is cancelled, and puts it in the move.
func (s *Session) readAccount(ctx context.Context, readings int) (err error) {
	s.move.Account = nil
	var page snapshot.Page
	for handed, reload := 0, true; ; {
		earlier := page
		page, err = s.loadAccount(ctx, reload)
		// Wherever a sign-in has led need not come to rest.
		if err != nil && !reload && !browser.IsFatal(err) && ctx.Err() == nil {
			reload = true
			continue
		}
		if err != nil {
			return err
		}
		challenge := s.Service.Challenge(page)
		if challenge == "" && handed == 0 && s.Service.SignedOut(page) {
			challenge = service.SignIn
		}
		// A sign-in may last only as long as its page, so that page is read before it is loaded anew.
		signedInThere := !reload && challenge == "" && s.Service.IsAccount(page) && !s.Service.SignedOut(page)
		changed := s.Service.MayBeCancelled(page)
		steady := s.Service.ReadAccount(page).State == service.Cancelled || changed && slices.Equal(page.Controls(), earlier.Controls())
		switch {
		case !reload && !signedInThere:
			reload = true
			continue
		case challenge != "" && s.mayRetry:
			return errNeedsMore
		case challenge != "":
			s.page, handed, reload = page, handed+1, false
			err = s.handOver(ctx, challenge, handed)
		case readings > 1 && !signedInThere && !steady:
			readings--
			err = browser.Pause(ctx, betweenReadings)
		default:
			return s.keepAccount(ctx, page)
		}
		if err != nil {
			return err
		}
	}
}

func (s *Session) keepAccount(ctx context.Context, page snapshot.Page) (err error) {
	account := Account{Time: time.Now().UTC(), Page: page}
	// The person may be shown this page beside a later one.
	if state := s.Service.ReadAccount(page).State; state != service.Active || s.mayBeDone(true) {
		account.Screenshot, err = s.screenshot(ctx, "account")
	}
	s.move.Account = &account
	return err
}
