package service

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/wording"
)

// A Change is how the account page differs from the one that the run found.
type Change struct{ Gone, New []string }

// Change compares a page with the one given to Since. A number, such as a clock's, changes nothing.
func (s Service) Change(page snapshot.Page) Change {
	if s.before == nil {
		return Change{}
	}
	then, now := s.before.Lines(), page.Lines()
	return Change{Gone: without(then, now), New: without(now, then)}
}

// String completes "the account page ...".
func (c Change) String() string {
	if line := telling(c.New); line != "" {
		return "now says " + Quote(line)
	}
	return "no longer says " + Quote(telling(c.Gone))
}

// SpeaksOfEnd reports whether the new words mention an end, or offer to start again.
func (c Change) SpeaksOfEnd() bool {
	words := wording.Split(strings.Join(c.New, " "))
	return wording.Ended.Any(words) || wording.Undo.Any(words)
}

var numbers = regexp.MustCompile(`\d+`)

// without returns the lines that others lack, or have fewer of.
func without(lines, others []string) (left []string) {
	key := func(line string) string {
		return numbers.ReplaceAllString(snapshot.Fold(wording.WithoutTokens(line)), "0")
	}
	count := map[string]int{}
	for _, line := range others {
		count[key(line)]++
	}
	for _, line := range lines {
		if count[key(line)]--; count[key(line)] < 0 {
			left = append(left, line)
		}
	}
	return left
}

// telling returns the line that says most about an end.
func telling(lines []string) string {
	worth := func(line string) int {
		words, score := wording.Split(line), min(len(line), 60)
		if wording.Ended.Any(words) {
			score += 200
		}
		if wording.Undo.Any(words) || wording.Views.Any(words) {
			score += 100
		}
		return score
	}
	return slices.MaxFunc(append([]string{""}, lines...), func(a, b string) int { return cmp.Compare(worth(a), worth(b)) })
}

var inconclusive = regexp.MustCompile(`(?i)went wrong|\berror\b|try again|unavailable|\b(process(ing|ed)|loading)\b`)

// MayBeCancelled reports whether an account page is worth the person's judgement: the service's
// phrases do not settle it, it has changed, and it offers to cancel less than it did.
func (s Service) MayBeCancelled(page snapshot.Page) bool {
	if s.before == nil || failed(page) || s.SignedOut(page) || s.Challenge(page) != "" {
		return false
	}
	change := s.Change(page)
	// Some sites send a former member from the account page to one that sells the subscription again.
	isFarewell := s.Rules().Owns(page.URL) && change.SpeaksOfEnd() && !slices.ContainsFunc(page.Controls(), wording.Onward.In)
	if !s.IsAccount(page) && !isFarewell {
		return false
	}
	said := strings.Join(change.New, "\n")
	broken := page.Text() == "" || inconclusive.MatchString(said) || snapshot.Mentions(page.Text(), s.Verify.Errors) != ""
	if s.ReadAccount(page).State != Unknown || broken {
		return false
	}
	offered, offers := len(s.offersToCancel(*s.before)), len(s.offersToCancel(page))
	if offered > 0 || offers > 0 {
		return offers < offered && len(change.Gone) > 0
	}
	lostControl := len(without(s.before.Controls(), page.Controls())) > 0
	return len(change.New) > 0 && (lostControl || wording.Ended.In(said) || len(change.Gone) > 0 && !s.Unwritten())
}

// varying matches the parts of a sentence that will be different next time.
var varying = regexp.MustCompile(`(?i)\S*[\d@]\S*|\b(january|february|march|april|may|june|july|august|september|october|` +
	`november|december|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|(mon|tues|wednes|thurs|fri|satur|sun)day)\b`)

// phraseOf returns a lasting part of one of the lines, that another page does not have.
func phraseOf(lines []string, other snapshot.Page) []string {
	var candidates []string
	for _, line := range lines {
		for _, sentence := range strings.Split(sentenceEnd.ReplaceAllString(line, "$1\n"), "\n") {
			for _, part := range varying.Split(sentence, -1) {
				part = strings.Trim(part, " .,:;!-–()")
				if len(part) >= 5 && len(part) <= maxQuoteBytes && snapshot.Mentions(other.Text(), []string{part}) == "" {
					candidates = append(candidates, part)
				}
			}
		}
	}
	if best := telling(candidates); best != "" {
		return []string{best}
	}
	return nil
}

// VerifyBy returns the service's phrases, with what it takes to tell a cancelled account page from
// the one that the run found.
func (s Service) VerifyBy(cancelled snapshot.Page) Verify {
	verify := s.Verify
	if s.before == nil || s.ReadAccount(cancelled).State == Cancelled {
		return verify
	}
	change := s.Change(cancelled)
	verify.Cancelled = slices.Concat(verify.Cancelled, phraseOf(change.New, *s.before))
	if len(verify.Active) == 0 {
		verify.Active = phraseOf(s.offersToCancel(*s.before), cancelled)
	}
	if len(verify.Active) == 0 {
		verify.Active = phraseOf(change.Gone, cancelled)
	}
	// With no words to go by, the person will be asked again.
	if len(verify.Cancelled)+len(verify.Active) == 0 {
		verify.Cancelled = []string{"has been cancelled"}
	}
	return verify
}

// WithSignIn adds to a list for sign_in the pages on which a person signed in, if their URLs tell them apart.
func (s Service) WithSignIn(known, pages []string) []string {
	for _, page := range pages {
		parsed, err := url.Parse(page)
		if err != nil || len(parsed.Path) < 2 || slices.ContainsFunc(strings.Split(parsed.Path, "/"), wording.IsID) {
			continue
		}
		part := parsed.Host + parsed.Path
		ordinary := slices.ContainsFunc(s.Openable(), func(open string) bool { return strings.Contains(open, part) })
		if !ordinary && !wording.Grave.In(parsed.Path) && !slices.Contains(known, part) {
			known = append(slices.Clone(known), part)
		}
	}
	return known
}
