package drive

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/cancel/service"
)

// maxHandOvers is how often in a row the person is asked to sign in.
const maxHandOvers = 3

// passChallenges looks at the page, and hands it to the person for as long as it asks for them.
func (s *Session) passChallenges(ctx context.Context) error {
	if err := s.look(ctx); err != nil {
		return err
	}
	for handed := 1; ; handed++ {
		challenge, before := s.Service.Challenge(s.page), s.page
		// A password field that the person has passed over is not part of the way out.
		if challenge == service.Password && handed > 1 && s.Service.LeadsOn(s.page) {
			s.passedOver = s.page.URL
		}
		if challenge == "" || challenge == service.Password && s.page.URL == s.passedOver {
			return nil
		}
		if err := s.handOver(ctx, challenge, handed); err != nil {
			return err
		}
		if err := s.look(ctx); err != nil {
			return err
		}
		// The person may have signed in elsewhere, as by a link in a mail.
		if s.page.URL == before.URL && s.Service.Challenge(s.page) == challenge {
			if err := s.retrace(ctx, Path(s.Service, append(slices.Clone(s.moves), *s.move))); err != nil {
				return err
			}
		}
	}
}

// handOver gives the person the browser until they answer. Nothing reads the page meanwhile.
func (s *Session) handOver(ctx context.Context, challenge service.Challenge, attempt int) error {
	advice := "Do that in the browser's window"
	abandoned := declined(fmt.Sprintf("The site asks for %s, which only you can give", challenge))
	if s.Headless {
		advice = "The browser has no window, so you may have to run again on a screen, without --headless. Otherwise do that now"
		abandoned += "; run again on a screen, without --headless"
	}
	if attempt > maxHandOvers || s.Asker == nil || s.move.Order.Verb == Glance {
		return abandoned
	}
	s.guard.Revoke()
	sent := s.ledger.sent()
	done := s.guard.SignIn(s.move.Order.Verb == Act && !s.aside)
	answer, err := s.Asker(ctx, fmt.Sprintf("\nThe site asks for %s. %s, then press Enter (or type no): ", challenge, advice))
	done()
	for _, write := range s.ledger.sent().allowed {
		s.browser.Remember(write)
	}
	s.ledger.reset(sent)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil, answer == "n", answer == "no":
		return abandoned
	}
	if s.move.SignedIn = true; challenge == service.SignIn {
		s.move.SignInPages = append(s.move.SignInPages, s.page.URL)
	}
	s.notef("The site asked for %s, and the browser was handed to the person.", challenge)
	if s.aside {
		return s.browser.Settle(ctx)
	}
	return s.surviving(ctx, func() error { return cmp.Or(s.browser.Settle(ctx), s.browser.Mark(ctx)) })
}
