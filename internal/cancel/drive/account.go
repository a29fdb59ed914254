package drive

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
	if err := s.readAccount(ctx, 1); err != nil {
		return err
	}
	s.page = s.move.Account.Page
	wanted := slices.DeleteFunc(append(s.guard.Strangers(), s.page.URL), s.guard.Rules().Owns)
	if s.Service.Unwritten() && len(wanted) > 0 && (!s.Service.LeadsOn(s.page) || !s.guard.Rules().Owns(s.page.URL)) {
		if err := s.offerOrigins(ctx, wanted); err != nil {
			return err
		}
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

// offerOrigins offers each origin that the account page needs, and reads that page again.
func (s *Session) offerOrigins(ctx context.Context, wanted []string) error {
	for _, address := range wanted {
		err := s.offerOrigin(ctx, address, "The account page needs")
		if _, no := errors.AsType[declined](err); err != nil && (!no || address == s.page.URL) {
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
		if page, err = s.loadAccount(ctx, reload); err != nil {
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
