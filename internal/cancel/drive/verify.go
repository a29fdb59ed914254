package drive

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/cancel/service"
)

// verify ends the last action, asking about whatever it has left unsent, and reads the account page.
func (s *Session) verify(ctx context.Context) error {
	unsent := func() bool { return s.last != nil && s.page.Dialog == nil && s.guard.Touched() }
	if unsent() {
		if err := s.outwaitLast(ctx); err != nil {
			return err
		}
		if err := s.review(ctx, true); err != nil {
			return err
		}
	}
	if err := s.conclude(ctx); err != nil || !unsent() || s.isCancelled() || s.move.Account.Confirmed || s.move.Unconfirmed {
		return err
	}
	// A page that shows the change as made may keep it to send later, or when it next loads.
	if !s.guard.Holds() && s.last.order.Step.Click != "" && s.showsItDone() {
		if err := cmp.Or(s.browser.Navigate(ctx, s.Service.AccountURL()), s.look(ctx)); err != nil {
			return err
		}
	}
	if !s.guard.Holds() {
		return nil
	}
	if err := s.review(ctx, true); err != nil {
		return err
	}
	return s.conclude(ctx)
}

func (s *Session) showsItDone() bool {
	return s.Service.IsAccount(s.page) && !slices.ContainsFunc(s.page.Controls(), s.isOnward)
}

// conclude reads the account page, and says in the move if the run must end unconfirmed.
func (s *Session) conclude(ctx context.Context) error {
	s.account()
	doubt := s.mayBeDone(true) || s.ledger.sent().barred
	err := s.checkAccount(ctx)
	if err == nil {
		err = s.askIfChanged(ctx)
	}
	s.move.Unconfirmed = s.move.Unconfirmed || doubt
	return err
}

func (s *Session) isCancelled() bool {
	return s.move.Account != nil && s.Service.ReadAccount(s.move.Account.Page).State == service.Cancelled
}

// askIfChanged lets the person judge an account page that no longer offers to cancel, and whose
// words pawl does not know.
func (s *Session) askIfChanged(ctx context.Context) error {
	now := s.move.Account
	wentOut := func(m Move) bool { return len(m.Approved)+len(m.Allowed) > 0 }
	moves := append(slices.Clone(s.moves), *s.move)
	saidNo := slices.ContainsFunc(moves, func(m Move) bool { return m.Declined != "" })
	if now == nil || saidNo || !slices.ContainsFunc(moves, wentOut) && !s.guard.AwaitsAny() || !s.Service.MayBeCancelled(now.Page) {
		return nil
	}
	// A file has said what to expect. Other words count if they speak of an end, or once the person resumes to look.
	// Only then, too, does a page count that the account's address did not lead to before.
	change := s.Service.Change(now.Page)
	expected := s.Service.IsAccount(now.Page) && (s.Service.Unwritten() || change.SpeaksOfEnd())
	if !expected && !s.move.Unconfirmed {
		return nil
	}
	err := s.approve(ctx, question{
		text:       "Take the change of the account page for a cancellation",
		details:    slices.Concat(s.showSide("Before", change.Gone, s.before), s.showSide("After", change.New, now)),
		closing:    "Does the account page now show a cancelled subscription?",
		about:      now,
		personOnly: true,
	})
	if isDeclined(err) {
		s.move.Unconfirmed = true
		return nil
	}
	now.Confirmed = err == nil
	return err
}

func (s *Session) showSide(heading string, lines []string, account *Account) (shown []string) {
	const maxLines = 8
	if extra := len(lines) - maxLines; extra > 0 {
		lines = append(slices.Clone(lines[:maxLines]), fmt.Sprintf("and %d more lines", extra))
	}
	if len(lines) == 0 {
		lines = []string{"(no words of its own)"}
	}
	if account == s.before && account.Screenshot != "" {
		lines = append(slices.Clone(lines), filepath.Join(s.Run.Dir, account.Screenshot))
	}
	for _, line := range lines {
		shown, heading = append(shown, fmt.Sprintf("%-12s%s", heading, line)), ""
	}
	return shown
}
