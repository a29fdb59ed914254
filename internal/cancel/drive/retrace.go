package drive

import (
	"context"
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
	if err := s.browser.Navigate(ctx, start); err != nil {
		return err
	}
	for _, m := range rest {
		if len(m.Approved) > 0 || m.Unknown {
			break
		}
		s.logf(run.Debug, "retracing: %s", m.Done)
		if err := s.redo(ctx, m); browser.IsFatal(err) {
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

func (s *Session) redo(ctx context.Context, m Move) error {
	element, err := s.find(ctx, Order{Verb: Act, Step: *m.Done})
	if err != nil {
		return err
	}
	// Its effect may lie where the guard cannot see, unless all that it did was to open a dialog.
	if q := s.checkpoint(*m.Done, element); q != nil && m.Page.Dialog == nil {
		q.text += " again, to get back to where the run was"
		if err := s.approve(ctx, *q); err != nil {
			return err
		}
	}
	before := s.page
	if err := s.send(ctx, *m.Done, element); err != nil {
		return err
	}
	if err := s.look(ctx); err != nil {
		return err
	}
	return s.followNewTab(ctx, before)
}
