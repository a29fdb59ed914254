// Package drive carries out orders in a live browser: it finds their elements, stops at
// checkpoints, asks about writes, and hands the browser to the person for a sign-in.
package drive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/run"
)

// Options are what a Session works with.
type Options struct {
	Service    service.Service
	Run        *run.Run
	Observer   run.Observer
	Asker      run.Asker
	ProfileDir string
	Headless   bool
	// ReadOnly sends no write but those of a sign-in.
	ReadOnly     bool
	NoCheckpoint bool
}

// A Session is a browser at work on one service. It is for one goroutine.
type Session struct {
	Options
	browser *browser.Browser
	guard   *guard.Guard
	ledger  *ledger

	// page is the current tab as it was last seen, and move is the one under way.
	page snapshot.Page
	move *Move
	// moves are those that have ended, in this process or an earlier one.
	moves       []Move
	last        *action
	reconnected bool
	// repeating says that an action is being taken again, for a write that has had its yes.
	repeating bool
	// before is the account page as the run found it, once it has.
	before *Account
	// aside says that the current tab is the one that only reads the account page.
	aside bool
	// mayRetry says that a sign-in page there is a reason to give it more of what the browser stored.
	mayRetry bool
	// mayUnblock says that the account page is being read for the first time, so that what it lacks can still be offered.
	mayUnblock bool
	// passedOver is a page whose password field the person chose to leave empty.
	passedOver string
}

// Open starts the browser for a run that found the account page as before, which may be nil, and has
// made these moves since.
func Open(ctx context.Context, options Options, before *Account, moves []Move) (*Session, error) {
	s := &Session{Options: options, before: before, moves: slices.Clone(moves), ledger: newLedger(options.Run)}
	rules := s.Service.Rules()
	rules.ReadOnly, rules.Pages = s.ReadOnly, s.Service.Openable()
	s.guard = guard.New(rules, s.ledger.record)
	earlier, err := Writes(s.Run.History)
	if err != nil {
		return nil, err
	}
	for _, write := range earlier {
		if write.Fate == guard.Approved && write.Status < http.StatusBadRequest && !s.wasOnTheWay(write.Write) {
			s.guard.Bar(write.Write)
		}
	}
	s.browser, err = browser.Open(ctx, browser.Options{ProfileDir: s.ProfileDir, Headless: s.Headless, Guard: s.guard})
	if err != nil {
		return nil, err
	}
	s.logf(run.Debug, "Playwright MCP listed its tools in %s", s.browser.ListedIn().Round(time.Millisecond))
	return s, nil
}

// Close ends the browser.
func (s *Session) Close(ctx context.Context) {
	s.browser.Close(ctx)
	s.ledger.close()
}

// Arrive reads the account page. Unless that settles the matter, or the run only looks, it goes on
// to the start page, or to where the earlier moves had led.
func (s *Session) Arrive(ctx context.Context, onlyLook bool) (Move, error) {
	m, err := s.make(ctx, Order{Verb: Verify}, func() error {
		s.move.Unconfirmed = onlyLook
		if err := s.surviving(ctx, func() error { return s.firstReading(ctx) }); err != nil {
			return err
		}
		state, path := s.Service.ReadAccount(s.move.Account.Page).State, s.path()
		if s.before == nil {
			s.before, s.Service = s.move.Account, s.Service.Since(s.move.Account.Page)
		} else if err := s.askIfChanged(ctx); err != nil {
			return err
		}
		settled := s.move.Unconfirmed || s.move.Account.Confirmed || state != service.Active && state != service.Unknown
		if settled || len(path) == 0 && s.Service.AccountURL() == string(s.Service.StartURL) {
			return nil
		}
		return s.surviving(ctx, func() error { return s.retrace(ctx, path) })
	})
	if err == nil && m.Account == nil && m.Declined == "" {
		err = fmt.Errorf("%w: %s: %s", whyNoSite(m.Problem), s.Service.AccountURL(), m.Problem)
	}
	return m, err
}

// Why the account page could not be read at the start.
var (
	ErrNoSite      = errors.New("the site could not be opened")
	ErrCertificate = errors.New("the site's certificate does not verify")
	ErrUnsettled   = errors.New("the page never settles")
)

func whyNoSite(problem string) error {
	switch {
	case strings.Contains(problem, "net::ERR_CERT"):
		return ErrCertificate
	case strings.Contains(problem, "TOO_MANY_REDIRECTS"), strings.Contains(problem, "Timeout"), strings.HasPrefix(problem, restless):
		return ErrUnsettled
	}
	return ErrNoSite
}

// Do carries out an order. It fails only if the run cannot go on.
func (s *Session) Do(ctx context.Context, order Order) (Move, error) {
	m, err := s.make(ctx, order, func() error {
		switch order.Verb {
		case Act:
			return s.act(ctx, order)
		case Ask:
			return s.approve(ctx, question{text: "The model asks: " + order.Question, personOnly: true})
		case Verify:
			return s.verify(ctx)
		case Glance:
			return s.conclude(ctx)
		}
		return s.wait(ctx, order)
	})
	s.moves = append(s.moves, m)
	return m, err
}

// make does the work of one move, and then sees where the browser stands.
func (s *Session) make(ctx context.Context, order Order, work func() error) (Move, error) {
	s.move = &Move{Order: order}
	err := s.absorb(work())
	s.account()
	over := s.move.Declined != "" || s.move.Unconfirmed || order.Verb == Glance || s.before == nil
	if err == nil && !over {
		err = s.absorb(s.passChallenges(ctx))
	}
	for _, note := range s.ledger.takeNotes() {
		s.notef("%s", note)
	}
	s.move.Page = s.page.Cut(s.Service.Landmarks())
	return *s.move, cmp.Or(ctx.Err(), s.ledger.failure(), err)
}

// account puts into the move what the last action has sent and no move has yet.
func (s *Session) account() {
	if s.last == nil {
		return
	}
	sent := s.ledger.sent()
	if fresh := sent.approved[min(s.last.accounted, len(sent.approved)):]; len(fresh) > 0 {
		s.move.Approved = append(s.move.Approved, fresh...)
		s.move.Final, s.move.Rejected = s.guard.Final() || s.last.named, sent.rejected
	}
	s.last.accounted = len(sent.approved)
}

// declined is the error of a question that got a no.
type declined string

func (d declined) Error() string { return string(d) }

func isDeclined(err error) bool {
	_, no := errors.AsType[declined](err)
	return no
}

// absorb puts into the move an error that the run outlives, and returns any other.
func (s *Session) absorb(err error) error {
	if no, ok := errors.AsType[declined](err); ok {
		s.move.Declined = string(no)
	} else if err != nil && !browser.IsFatal(err) {
		s.move.Problem = cmp.Or(s.move.Problem, err.Error())
	} else {
		return err
	}
	return nil
}

func refusef(format string, args ...any) error { return browser.Refusal(fmt.Sprintf(format, args...)) }

func (s *Session) path() []Move { return Path(s.Service, s.moves) }

func (s *Session) logf(level run.Level, format string, args ...any) {
	s.Observer.Logf(level, "cancel", format, args...)
}

// notef tells both the person and the model.
func (s *Session) notef(format string, args ...any) {
	const maxNotes = 8
	if note := s.browser.Mask(fmt.Sprintf(format, args...)); len(s.move.Notes) < maxNotes && !slices.Contains(s.move.Notes, note) {
		s.logf(run.Warning, "%s", note)
		s.move.Notes = append(s.move.Notes, note)
	}
}
