package drive

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/service"
)

// A site may take a moment to show a cancellation that it has accepted.
const (
	readingsAfterWrite = 3
	betweenReadings    = time.Second
)

// verify reads the account page. If that is not cancelled because a write of the last action was
// stopped unnoticed, it asks about the write and reads again.
func (s *Session) verify(ctx context.Context) error {
	if err := s.checkAccount(ctx); err != nil || s.isCancelled() || s.last == nil || s.page.Dialog != nil {
		return err
	}
	if err := s.outwaitLast(ctx); err != nil {
		return err
	}
	stopped := s.withoutChatter(slices.Concat(s.last.setAside, s.guard.Stopped()))
	if s.last.setAside = nil; len(stopped) == 0 {
		return nil
	}
	if err := s.negotiate(ctx, stopped); err != nil {
		return err
	}
	return s.checkAccount(ctx)
}

func (s *Session) isCancelled() bool {
	return s.move.Account != nil && s.Service.ReadAccount(s.move.Account.Page).State == service.Cancelled
}

// checkAccount reads the account page in a tab of its own, and leaves the current one as it is.
func (s *Session) checkAccount(ctx context.Context) error {
	readings := 1
	if sent := s.ledger.sent(); len(sent.approved) > 0 && !sent.rejected {
		readings = readingsAfterWrite
	}
	if s.page.Dialog == nil {
		s.guard.Revoke()
	}
	page, loaded := s.page, s.guard.Loaded()
	defer s.guard.SetLoaded(loaded)
	return s.surviving(ctx, func() error {
		if err := s.browser.NewTab(ctx); err != nil {
			return err
		}
		err := s.readAccount(ctx, readings)
		if s.page = page; browser.IsFatal(err) {
			return err
		}
		return cmp.Or(s.browser.CloseTab(ctx), s.browser.SelectTab(ctx, page.CurrentTab()), err)
	})
}

// readAccount loads the account page in the current tab, up to a number of times until it says
// that the subscription is cancelled, and puts it in the move.
func (s *Session) readAccount(ctx context.Context, readings int) (err error) {
	s.move.Account = nil
	var page snapshot.Page
	for handed := 0; ; {
		if page, err = s.loadAccount(ctx); err != nil {
			return err
		}
		if challenge := s.Service.Challenge(page); challenge != "" {
			handed++
			err = s.handOver(ctx, challenge, handed)
		} else if readings--; readings > 0 && s.Service.ReadAccount(page).State != service.Cancelled {
			err = browser.Pause(ctx, betweenReadings)
		} else {
			break
		}
		if err != nil {
			return err
		}
	}
	account := Account{Time: time.Now().UTC(), Page: page}
	if state := s.Service.ReadAccount(page).State; state != service.Active && state != service.Unknown {
		account.Screenshot, err = s.screenshot(ctx, "account")
	}
	s.move.Account = &account
	return err
}

// loadAccount does not mend a lost connection, as its tab would be lost too.
func (s *Session) loadAccount(ctx context.Context) (page snapshot.Page, err error) {
	err = s.browser.Fresh(ctx, s.Service.AccountURL(), func() error {
		for deadline := time.Now().Add(patience); ; {
			if page, err = s.browser.Snapshot(ctx); err != nil {
				return err
			}
			settled := page.Status != 0 || !service.SamePage(page.URL, s.Service.AccountURL()) ||
				s.Service.Read(page).State != service.Unknown || s.Service.Challenge(page) != "" || s.last == nil && s.Service.LeadsOn(page)
			switch {
			case page.Dialog == nil && settled, time.Now().After(deadline):
				page, err = s.withoutForeignFrames(ctx, page)
				return err
			case page.Dialog != nil:
				err = s.browser.AnswerDialog(ctx, false)
			default:
				err = browser.Pause(ctx, pollTime)
			}
			if err != nil {
				return err
			}
		}
	})
	return page, err
}

// withoutForeignFrames empties the frames of other sites, such as adverts, whose words prove nothing.
func (s *Session) withoutForeignFrames(ctx context.Context, page snapshot.Page) (snapshot.Page, error) {
	if s.Service.Challenge(page) != "" {
		return page, nil
	}
	for i := 0; i < len(page.Nodes); i++ {
		if page.Nodes[i].Role != "iframe" {
			continue
		}
		address, err := s.browser.FrameURL(ctx, page.Nodes[i].Ref)
		if browser.IsFatal(err) {
			return page, err
		}
		if !s.guard.Rules().Owns(address) {
			page.Nodes = slices.Delete(page.Nodes, i+1, i+len(page.Element(i)))
		}
	}
	return page, nil
}
