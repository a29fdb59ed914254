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
	// passedOver is a page whose password field the person chose to leave empty.
	passedOver string
}

// Open starts the browser for a run that has made these moves so far.
func Open(ctx context.Context, options Options, moves []Move) (*Session, error) {
	s := &Session{Options: options, moves: slices.Clone(moves), ledger: newLedger(options.Run)}
	rules := s.Service.Rules()
	rules.ReadOnly = s.ReadOnly
	s.guard = guard.New(rules, s.ledger.record)
	earlier, err := Writes(s.Run.History)
	if err != nil {
		return nil, err
	}
	for _, write := range earlier {
		if write.Fate == guard.Approved && write.Status < http.StatusBadRequest {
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

// Arrive reads the account page. Unless that settles the matter, it goes on to the start page, or
// to where the earlier moves had led.
func (s *Session) Arrive(ctx context.Context) (Move, error) {
	m, err := s.make(ctx, Order{Verb: Verify}, func() error {
		if err := s.surviving(ctx, func() error { return s.readAccount(ctx, 1) }); err != nil {
			return err
		}
		s.page = s.move.Account.Page
		s.disregard(s.guard.Stopped()...)
		state, path := s.Service.ReadAccount(s.page).State, s.path()
		if state != service.Active && state != service.Unknown || len(path) == 0 && s.Service.AccountURL() == string(s.Service.StartURL) {
			return nil
		}
		return s.surviving(ctx, func() error { return s.retrace(ctx, path) })
	})
	if err == nil && m.Account == nil && m.Declined == "" {
		err = fmt.Errorf("%w: %s: %s", ErrNoSite, s.Service.AccountURL(), m.Problem)
	}
	return m, err
}

// ErrNoSite means that the account page could not be loaded at the start.
var ErrNoSite = errors.New("the site could not be opened")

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
			return s.checkAccount(ctx)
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
	if err == nil && s.move.Declined == "" && order.Verb != Glance {
		err = s.absorb(s.passChallenges(ctx))
	}
	for _, note := range s.ledger.takeNotes() {
		s.notef("%s", note)
	}
	s.move.Page = s.page.Cut(s.Service.Landmarks())
	return *s.move, cmp.Or(ctx.Err(), s.ledger.failure(), err)
}

// declined is the error of a question that got a no.
type declined string

func (d declined) Error() string { return string(d) }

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
