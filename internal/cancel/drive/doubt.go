package drive

import (
	"slices"

	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/cancel/wording"
)

// mayBeDone reports whether the last request that had a yes may have been the cancellation: the
// site took it, and the page shows no way on. With claimed, whoever gives the orders thinks so too,
// and only a control that plainly goes on says otherwise.
func (s *Session) mayBeDone(claimed bool) bool {
	moves := append(slices.Clone(s.moves), *s.move)
	at := lastApproved(moves)
	if at < 0 || s.before == nil || s.page.Dialog != nil {
		return false
	}
	sent := moves[at]
	// An error or a sign-in page in answer means that the site did nothing.
	turnedDown := sent.Rejected || slices.ContainsFunc(moves[at:], func(m Move) bool { return m.SignedIn && m.Done != nil })
	wentOn := slices.ContainsFunc(moves[at+1:], func(m Move) bool {
		return m.Done != nil && m.Done.Click != "" && !wording.LeadsAway(m.Done.Click)
	})
	if turnedDown || wentOn && !sent.Final || s.Service.Read(s.page).State == service.BilledElsewhere {
		return false
	}
	// What was there to click already is no way on, unless the page is another.
	var known []string
	if at > 0 && service.LikePage(moves[at-1].Page.URL, s.page.URL) && (claimed || sent.Final) {
		known = moves[at-1].Page.Controls()
	}
	ways := s.waysOn(s.page, known)
	switch {
	case !sent.wrote():
		return claimed && len(ways) == 0
	case claimed, sent.saidFinal() && !s.asksMore():
		return !slices.ContainsFunc(ways, s.isOnward)
	case !sent.Final && !slices.ContainsFunc(s.page.Controls(), wording.Undoes):
		return false
	}
	return len(ways) == 0
}

// lastApproved returns the index of the last move that sent something with a yes, or -1.
func lastApproved(moves []Move) int {
	at := len(moves) - 1
	for at >= 0 && len(moves[at].Approved) == 0 {
		at--
	}
	return at
}

// asksMore reports whether the page has something to fill in, as a survey does.
func (s *Session) asksMore() bool {
	return slices.ContainsFunc(s.page.Nodes, func(n snapshot.Node) bool { return n.IsField() || slices.Contains(toggles, n.Role) })
}

// startsOver reports whether a click would go round again: the account page is back with all that
// it had, and the same click there has led to an approved request before.
func (s *Session) startsOver(step service.Step) bool {
	at, change := lastApproved(s.moves), s.Service.Change(s.page)
	if at < 0 || step.Click == "" || !s.Service.IsAccount(s.page) || len(change.Gone) > 0 {
		return false
	}
	// New words beside a button that has just sent something may ask for a second click.
	if s.moves[at].wrote() && len(change.New) == 0 {
		at++
	}
	return slices.ContainsFunc(s.moves[:at], func(m Move) bool { return m.Done != nil && m.Done.Click == step.Click })
}

// waysOn returns the controls of a page that may go on with the cancellation: those that the
// account page lacked, that are not known, and that neither leave nor undo.
func (s *Session) waysOn(page snapshot.Page, known []string) []string {
	if s.before != nil && (s.Service.IsAccount(page) || !service.LikePage(page.URL, string(s.Service.StartURL))) {
		known = slices.Concat(known, s.before.Page.Controls())
	}
	// A dialog's button often repeats the label of the one that opened it.
	left := map[string]int{}
	for _, label := range known {
		left[label] = 1
	}
	return slices.DeleteFunc(page.Controls(), func(label string) bool {
		left[label]--
		old := slices.Contains(known, label) && (left[label] >= 0 || !wording.OffersToQuit(label))
		anew := wording.OffersToQuit(label) && s.before != nil && !service.LikePage(page.URL, s.before.Page.URL) && s.cameFromAccount()
		return label == "" || old && !anew || wording.LeadsAway(label)
	})
}

// cameFromAccount reports whether the last click was on the account page, so that the next page may
// well repeat its label.
func (s *Session) cameFromAccount() bool {
	return s.last != nil && service.LikePage(s.last.page.URL, s.before.Page.URL)
}

func (s *Session) isOnward(label string) bool {
	return wording.Onward.In(label) || snapshot.Mentions(label, s.Service.Landmarks()) != ""
}
