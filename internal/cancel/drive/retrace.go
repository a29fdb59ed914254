package drive

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/run"
)

// retrace brings the browser back to where a path had led, with no model, as far as it can without
// sending an approved write again. The caller finds out from the page how far that was.
func (s *Session) retrace(ctx context.Context, path []Move) error {
	start, rest := string(s.Service.StartURL), path
	for i, m := range path {
		if s.canSkip(m) {
			start, rest = m.Page.URL, path[i+1:]
		}
	}
	s.guard.Discard(nil)
	s.guard.Load()
	if err := s.browser.Navigate(ctx, start); err != nil {
		return err
	}
	for _, m := range rest {
		if m.Unknown || m.wrote() && !s.wasOnTheWay(m.Approved...) {
			break
		}
		s.logf(run.Debug, "retracing: %s", m.Done)
		if err := s.redo(ctx, m); m.Done.Optional && !browser.IsFatal(err) {
			continue
		} else if browser.IsFatal(err) {
			return err
		} else if err != nil {
			s.logf(run.Debug, "retracing ends here: %v", err)
			break
		}
	}
	return s.look(ctx)
}

// canSkip reports whether a move had an effect, and led to a page that can be opened without it.
func (s *Session) canSkip(m Move) bool {
	sent, landing := slices.Concat(m.Allowed, m.Approved), m.Page.URL
	return (m.Checkpoint || len(sent) > 0) && !m.SignedIn && !m.Unknown &&
		s.guard.Rules().Owns(landing) && !strings.Contains(landing, browser.Hidden) &&
		!service.SamePage(landing, m.From) && !service.SamePage(landing, m.Link) &&
		!slices.ContainsFunc(sent, func(write guard.Write) bool { return service.SamePage(landing, write.URL) })
}

// wasOnTheWay reports whether each of the writes only opened a further page of the cancellation, by
// a link or a socket's message. Such a step may be taken again.
func (s *Session) wasOnTheWay(writes ...guard.Write) bool {
	return !slices.ContainsFunc(writes, func(write guard.Write) bool {
		return write.Method != http.MethodGet && write.Method != guard.Message || !slices.ContainsFunc(s.moves, func(m Move) bool {
			sentIt := slices.ContainsFunc(m.Approved, func(w guard.Write) bool { return w.String() == write.String() })
			return sentIt && !m.Final && len(s.waysOn(m.Page, nil)) > 0
		})
	})
}

// redo takes a step again. A link that led on is a page; any other step with a yes needs a new one.
func (s *Session) redo(ctx context.Context, m Move) error {
	element, err := s.find(ctx, Order{Verb: Act, Step: *m.Done})
	if err != nil {
		return err
	}
	cause := s.causeOf(*m.Done, element)
	if cause.Approved = len(m.Approved) > 0; m.wrote() || cause.Approved && !s.wasOnTheWay(m.Approved...) {
		again := question{text: capitalised(m.Done.String()) + " again, to get back to where the run was"}
		if err := s.approve(ctx, again); err != nil {
			return err
		}
	}
	before, sent := s.page, s.ledger.sent()
	defer s.ledger.reset(sent)
	s.guard.Begin(cause)
	if err := s.send(ctx, *m.Done, element); err != nil {
		return err
	}
	if _, unused := s.guard.Revoke(); unused {
		s.guard.Release(s.guard.Own())
		err = s.browser.Settle(ctx)
	}
	if err := cmp.Or(err, s.look(ctx)); err != nil {
		return err
	}
	return s.followNewTab(ctx, before)
}
