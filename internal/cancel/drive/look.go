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
	"github.com/pawl/pawl/internal/run"
)

const (
	// patience is how long a page gets to show what a step needs.
	patience = 5 * time.Second
	maxWait  = 30 * time.Second
	pollTime = 200 * time.Millisecond
)

// look reads the current tab into s.page.
func (s *Session) look(ctx context.Context) error {
	return s.surviving(ctx, func() error {
		page, err := s.browser.Snapshot(ctx)
		if err != nil && !browser.IsFatal(err) {
			// A snapshot fails while one page gives way to the next.
			if err = s.browser.Settle(ctx); err == nil {
				page, err = s.browser.Snapshot(ctx)
			}
		}
		if err != nil {
			return err
		}
		if page.Dialog != nil {
			page.URL, page.Title, page.Tabs = s.page.URL, s.page.Title, s.page.Tabs
		}
		s.page = page
		return nil
	})
}

// lookUntil looks until the page is as wanted or the time is up, and reports which.
func (s *Session) lookUntil(ctx context.Context, limit time.Duration, wanted func() bool) (bool, error) {
	for deadline := time.Now().Add(limit); ; {
		if err := s.look(ctx); err != nil {
			return false, err
		}
		if met := wanted(); met || s.page.Dialog != nil || time.Now().After(deadline) {
			return met, nil
		}
		if err := browser.Pause(ctx, pollTime); err != nil {
			return false, err
		}
	}
}

func (s *Session) shows(words string) bool {
	return snapshot.Mentions(s.page.Text(), []string{words}) != ""
}

func (s *Session) wait(ctx context.Context, order Order) error {
	limit := order.duration()
	var err error
	gone := true
	if order.Gone == "" {
		err = browser.Pause(ctx, limit)
	} else {
		gone, err = s.lookUntil(ctx, cmp.Or(limit, patience), func() bool { return !s.shows(order.Gone) })
	}
	if err == nil {
		err = s.review(ctx, true)
	}
	if err == nil && !gone {
		return refusef("the page still shows %s", service.Quote(order.Gone))
	}
	return err
}

// surviving runs work that changes nothing, and runs it again if the connection had to be mended.
func (s *Session) surviving(ctx context.Context, work func() error) error {
	err := work()
	if !errors.Is(err, browser.ErrLost) {
		return err
	}
	if err := s.reconnect(ctx); err != nil {
		return err
	}
	return work()
}

// reconnect mends a lost connection, once, and finds the page again.
func (s *Session) reconnect(ctx context.Context) error {
	if s.reconnected {
		return browser.ErrLost
	}
	s.reconnected = true
	s.guard.Revoke()
	s.logf(run.Warning, "The connection to the browser was lost; reconnecting.")
	// A new server cannot attach to a page that a dialog blocks.
	if s.page.Dialog == nil && s.browser.Alive() {
		err := s.reattach(ctx)
		if err == nil || s.browser.Alive() {
			return err
		}
	}
	if err := s.browser.Restart(ctx); err != nil {
		return err
	}
	return s.retrace(ctx, s.path())
}

func (s *Session) reattach(ctx context.Context) error {
	if err := s.browser.Reconnect(ctx); err != nil {
		return err
	}
	page, err := s.browser.Snapshot(ctx)
	if tab := slices.IndexFunc(page.Tabs, func(tab snapshot.Tab) bool { return tab.URL == s.page.URL }); tab >= 0 {
		return s.browser.SelectTab(ctx, tab)
	}
	return err
}

// followNewTab switches to a tab that the last action opened on the service's site.
func (s *Session) followNewTab(ctx context.Context, before snapshot.Page) error {
	newest := len(s.page.Tabs) - 1
	if newest < max(len(before.Tabs), 1) || s.page.Tabs[newest].Current || !s.guard.Rules().Owns(s.page.Tabs[newest].URL) {
		return nil
	}
	if err := s.surviving(ctx, func() error { return s.browser.SelectTab(ctx, newest) }); err != nil {
		return err
	}
	return s.look(ctx)
}
