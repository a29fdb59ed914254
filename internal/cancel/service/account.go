package service

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/wording"
	"github.com/pawl/pawl/internal/text"
)

// A State is what a page says of the subscription.
type State string

// The states of a subscription.
const (
	Unknown         State = "unknown"
	Active          State = "active"
	Cancelled       State = "cancelled"
	Paused          State = "paused"
	BilledElsewhere State = "billed_elsewhere"
)

// A Reading is a state and the reason to believe it.
type Reading struct {
	State State `json:"state"`
	// Why completes "the account page ...".
	Why string `json:"why"`
}

var usualPausedPhrases = []string{
	"membership is paused", "subscription is paused", "account is paused", "plan is paused",
	"membership is on hold", "subscription is on hold", "account is on hold",
}

// Since returns the service with the account page as the run found it. From then on only a change
// of that page shows a cancellation.
func (s Service) Since(before snapshot.Page) Service {
	s.before = &before
	return s
}

// ReadAccount judges a freshly loaded account page. Any other page proves nothing.
func (s Service) ReadAccount(page snapshot.Page) Reading {
	switch {
	case !s.IsAccount(page):
		return Reading{Unknown, "led to " + text.Line(page.URL)}
	case failed(page):
		return Reading{Unknown, fmt.Sprintf("answered with HTTP %d", page.Status)}
	case s.SignedOut(page):
		return Reading{Unknown, "is that of a visitor who is not signed in"}
	}
	reading := s.Read(page)
	if reading.State == Cancelled {
		return s.weigh(page, reading)
	}
	return reading
}

func failed(page snapshot.Page) bool {
	return page.Status != 0 && page.Status != http.StatusNotModified
}

// IsAccount reports whether a page is where the account's URL should lead: there, where it led
// before, or to a portal that has an address for each session.
func (s Service) IsAccount(page snapshot.Page) bool {
	switch {
	case SamePage(page.URL, s.AccountURL()):
		return true
	case !s.Rules().Owns(page.URL), signInURL.MatchString(page.URL):
		return false
	case s.before != nil:
		return LikePage(page.URL, s.before.URL)
	}
	landing, err := url.Parse(page.URL)
	return err == nil && slices.ContainsFunc(strings.Split(landing.Path, "/"), wording.IsID)
}

// supposes matches a sentence that says what would or could happen, or has not.
var supposes = regexp.MustCompile(`(?i)^\W*(if|when|once|should|after|wenn|falls|si)\b|` +
	`\b(if|when|once|after|should|unless|until) you (\w+ to )?(cancel|leave|unsubscribe|go on|continue|confirm|end)|` +
	`^\W*(cancel|unsubscribe) (any|at any|now|today|and|your)|\b(by|on|upon|after) cancell?(ing|ation)\b|\bwould\b|\?$|` +
	`\b(can|may|cannot|could) be cancell?ed|\bnot (yet )?(been )?cancell?ed`)

// weigh decides whether the words of a cancelled account, which a page has, are evidence.
func (s Service) weigh(page snapshot.Page, reading Reading) Reading {
	var earlier []string
	if s.before != nil && !failed(*s.before) {
		earlier = sentences(*s.before)
	}
	offer, why := s.offersToCancel(page), ""
	for _, phrase := range s.Verify.Cancelled {
		has := func(words string) bool { return snapshot.Mentions(words, []string{phrase}) != "" }
		if !has(page.Text()) {
			continue
		}
		saying := slices.DeleteFunc(sentences(page), func(sentence string) bool { return !has(sentence) })
		stated := slices.DeleteFunc(slices.Clone(saying), supposes.MatchString)
		switch {
		case len(saying) > 0 && len(stated) == 0:
			why = "says only " + Quote(saying[0])
		case earlier != nil && !has(s.before.Text()):
			return reading
		case len(offer) > 0:
			why = "still offers " + Quote(offer[0])
		case earlier == nil && s.wayIn(page) != "":
			why = "may offer to cancel behind " + Quote(s.wayIn(page))
		case earlier == nil, len(without(stated, earlier)) > 0:
			return reading
		default:
			why = "said " + Quote(phrase) + " before the run too"
		}
	}
	return Reading{Unknown, why}
}

var sentenceEnd = regexp.MustCompile(`(\pL\pL[.!?])\s+`)

func sentences(page snapshot.Page) []string {
	return strings.Split(sentenceEnd.ReplaceAllString(strings.Join(page.Lines(), "\n"), "$1\n"), "\n")
}

func (s Service) firstClick() Step {
	if i := slices.IndexFunc(s.Steps, func(step Step) bool { return step.Click != "" && !step.Optional }); i >= 0 {
		return s.Steps[i]
	}
	return Step{}
}

// wayIn returns the name of the first step's control, such as "Manage my plan", on a page that has it and
// does not offer to start again.
func (s Service) wayIn(page snapshot.Page) string {
	first := s.firstClick()
	if first.Click == "" || first.Locate(page) == nil || slices.ContainsFunc(page.Controls(), wording.Undoes) {
		return ""
	}
	return first.Click
}

// WasCancelled reports whether an account page that has the words of a cancelled account is borne
// out by the pages behind it, none of which offers to cancel or says otherwise.
func (s Service) WasCancelled(account snapshot.Page, behind []snapshot.Page) bool {
	further := s
	further.Steps, further.before = nil, nil
	doubts := func(page snapshot.Page) bool {
		state := s.Read(page).State
		goesOn := slices.ContainsFunc(s.Steps, func(step Step) bool {
			return step.Click != "" && step.Click != s.firstClick().Click && !wording.OnlyLooks(step.Click) && step.Locate(page) != nil
		})
		return goesOn || len(further.offersToCancel(page)) > 0 || state != Unknown && state != Cancelled || failed(page) || page.Text() == ""
	}
	saysSo := further.ReadAccount(account).State == Cancelled && len(s.offersToCancel(account)) == 0
	return saysSo && s.wayIn(account) != "" && len(behind) > 0 && !slices.ContainsFunc(behind, doubts)
}

// offersToCancel returns the labels of the controls that start a cancellation.
func (s Service) offersToCancel(page snapshot.Page) []string {
	first := s.firstClick().Click
	return slices.DeleteFunc(page.Controls(), func(label string) bool {
		isFirst := first != "" && snapshot.Fold(label) == snapshot.Fold(first) && !wording.OnlyLooks(label)
		return !isFirst && !wording.OffersToQuit(label)
	})
}

// Read judges the words of a page. It says Cancelled only if nothing on the page says otherwise.
func (s Service) Read(page snapshot.Page) Reading {
	words := page.Text()
	pausedPhrases := s.Paused
	if len(pausedPhrases) == 0 {
		pausedPhrases = usualPausedPhrases
	}
	cancelled, active := snapshot.Mentions(words, s.Verify.Cancelled), snapshot.Mentions(words, s.Verify.Active)
	paused, billed := snapshot.Mentions(words, pausedPhrases), snapshot.Mentions(words, s.BilledElsewhere)
	broken := snapshot.Mentions(words, s.Verify.Errors)
	says := func(state State, phrase string) Reading {
		return Reading{state, "says " + Quote(sentence(page, phrase))}
	}
	switch {
	case cancelled != "" && active+paused+broken == "":
		return says(Cancelled, cancelled)
	case billed != "":
		return says(BilledElsewhere, billed)
	case paused != "":
		return says(Paused, paused)
	case active != "":
		return says(Active, active)
	case broken != "":
		return says(Unknown, broken)
	}
	if len(s.Verify.Cancelled) == 0 {
		return Reading{Unknown, "does not show a cancellation"}
	}
	return Reading{Unknown, "has none of the words of a cancelled account, such as " + Quote(s.Verify.Cancelled[0])}
}

var closeUp = strings.NewReplacer(" .", ".", " ,", ",")

// sentence returns the words around a phrase, which hold the date or the biller.
func sentence(page snapshot.Page, phrase string) string {
	for i, node := range page.Nodes {
		if node.IsField() || snapshot.Mentions(node.Name+" "+node.Text, []string{phrase}) == "" {
			continue
		}
		// Markup splits "Billed through <b>Apple</b>" into a run of text and its siblings.
		around := i
		for node.Role == "text" && around > 0 && page.Nodes[around].Depth >= node.Depth {
			around--
		}
		for _, words := range []string{page.Element(around).Label(), node.Text} {
			if len(words) <= maxQuoteBytes && snapshot.Mentions(words, []string{phrase}) != "" {
				return closeUp.Replace(words)
			}
		}
		break
	}
	return phrase
}

// LikePage is SamePage, except that an id in one path may be another in the other.
func LikePage(address, wanted string) bool {
	got, gotErr := url.Parse(address)
	want, wantErr := url.Parse(wanted)
	if gotErr != nil || wantErr != nil || guard.Origin(got) != guard.Origin(want) {
		return false
	}
	segments := func(u *url.URL) []string { return strings.Split(strings.TrimSuffix(u.Path, "/"), "/") }
	return slices.EqualFunc(segments(got), segments(want), func(a, b string) bool {
		return a == b || wording.IsID(a) && (wording.IsID(b) || len(a) == len(b)) || wording.IsID(b) && len(a) == len(b)
	})
}

// SamePage reports whether a URL has the origin and path of the wanted one.
func SamePage(address, wanted string) bool {
	got, gotErr := url.Parse(address)
	want, wantErr := url.Parse(wanted)
	if gotErr != nil || wantErr != nil || guard.Origin(got) != guard.Origin(want) {
		return false
	}
	return strings.TrimSuffix(got.Path, "/") == strings.TrimSuffix(want.Path, "/")
}
