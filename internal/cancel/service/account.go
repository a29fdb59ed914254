package service

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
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

// ReadAccount judges a freshly loaded account page. Any other page proves nothing.
func (s Service) ReadAccount(page snapshot.Page) Reading {
	switch {
	case !SamePage(page.URL, s.AccountURL()):
		return Reading{Unknown, "led to " + text.Line(page.URL)}
	case page.Status != 0 && page.Status != http.StatusNotModified:
		return Reading{Unknown, fmt.Sprintf("answered with HTTP %d", page.Status)}
	}
	return s.Read(page)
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

// SamePage reports whether a URL has the origin and path of the wanted one.
func SamePage(address, wanted string) bool {
	got, gotErr := url.Parse(address)
	want, wantErr := url.Parse(wanted)
	if gotErr != nil || wantErr != nil || guard.Origin(got) != guard.Origin(want) {
		return false
	}
	return strings.TrimSuffix(got.Path, "/") == strings.TrimSuffix(want.Path, "/")
}
