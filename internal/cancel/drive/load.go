package drive

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/service"
)

const (
	// restTime is how long a page of unknown words must stand still, and loadPatience how long it has to.
	restTime     = 1200 * time.Millisecond
	loadPatience = 20 * time.Second
	maxReloads   = 5
)

// loadAccount does not mend a lost connection, as its tab would be lost too.
func (s *Session) loadAccount(ctx context.Context, reload bool) (page snapshot.Page, err error) {
	_, documents := s.browser.Activity()
	read := func() error {
		if page, err = s.awaitAccount(ctx, documents); err == nil {
			page, err = s.withoutForeignFrames(ctx, page)
		}
		return err
	}
	if !reload {
		err = read()
		return page, err
	}
	if !s.aside {
		s.guard.Load()
	}
	err = s.browser.Fresh(ctx, s.Service.AccountURL(), read)
	return page, err
}

// restless starts the error for a page that does not come to rest.
const restless = "it was still"

// awaitAccount looks until the page has drawn itself. The less its words say, the longer it must
// have stood still. documents is the browser's count from before the page was opened.
func (s *Session) awaitAccount(ctx context.Context, documents int) (snapshot.Page, error) {
	var last snapshot.Page
	began, changed := time.Now(), time.Now()
	for {
		page, err := s.browser.Snapshot(ctx)
		if browser.IsFatal(err) {
			return page, err
		}
		busy, loaded := s.browser.Activity()
		if busy || err != nil || differs(page, last) {
			changed = time.Now()
		}
		rest, late := s.restNeeded(page), time.Since(began) > loadPatience
		switch last = page; {
		case loaded-documents > maxReloads:
			return page, refusef("%s reloading itself after %d loads", restless, maxReloads)
		case page.Dialog != nil && !late:
			err = s.browser.AnswerDialog(ctx, false)
		case err == nil && time.Since(changed) >= rest && (loaded-documents <= 1 || !busy):
			return page, nil
		// A clock or a poll never stops, on a page that works all the same.
		case err == nil && time.Since(began) > patience+rest && (len(page.Controls()) > 0 || s.Service.Challenge(page) != ""):
			return page, nil
		case err == nil && s.mayUnblock && time.Since(changed) >= restTime && s.isBlocked():
			return page, nil
		case late && (s.before == nil || err != nil):
			return page, refusef("%s loading after %d s%s", restless, int(loadPatience.Seconds()), s.whatWasDropped())
		case late:
			return page, nil
		default:
			err = browser.Pause(ctx, pollTime)
		}
		if err != nil {
			return page, err
		}
	}
}

// isBlocked reports whether the page has asked for something that a yes could let it have.
func (s *Session) isBlocked() bool {
	return s.Service.Unwritten() && len(s.guard.Strangers()) > 0 || slices.ContainsFunc(s.guard.Own(), (*guard.Held).MayServe)
}

func (s *Session) whatWasDropped() string {
	if origins := s.guard.Strangers(); len(origins) > 0 {
		return ", and had tried to post to " + strings.Join(origins, " and ") + ", which is not under the service's origins"
	}
	return ""
}

var loadingWords = regexp.MustCompile(`(?i)\b(loading|please wait|connecting|running)\b`)

func (s *Session) restNeeded(page snapshot.Page) time.Duration {
	state, words := s.Service.Read(page).State, page.Text()
	switch {
	case page.Status != 0, state == service.Active, s.Service.Challenge(page) != "", s.before == nil && s.Service.LeadsOn(page):
		return 0
	case state == service.Cancelled:
		return restTime // An app may draw an empty account first, and fill it in later.
	case state != service.Unknown:
		return pollTime
	case words == "", len(words) < 200 && loadingWords.MatchString(words):
		return 2 * loadPatience
	case len(words) < 40, s.before != nil && len(s.Service.Change(page).New) == 0 && len(s.Service.Change(page).Gone) > 0:
		return patience
	}
	return restTime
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
