package service

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/wording"
)

// A Challenge is something on a page that only the person may answer.
type Challenge string

// The challenges. Each completes "the site asks for ...".
const (
	SignIn       Challenge = "a sign-in"
	Password     Challenge = "a password"
	Captcha      Challenge = "proof that you are human"
	SecondFactor Challenge = "a verification code"
)

var (
	signInURL   = regexp.MustCompile(`(?i)^[^?#]*/(log|sign)[-_]?(in|on)([/.?#]|$)`)
	signInWords = regexp.MustCompile(`(?i)^(please )?(log|sign)[ -]?(in|on)\b`)

	captchaPhrases = []string{
		"not a robot", "you're human", "you are human", "you are a human", "I am human",
		"characters you see", "solve the captcha", "complete the captcha", "enter the captcha",
	}
	codePhrases = []string{
		"verification code", "authentication code", "authenticator", "one-time code", "one-time password",
		"two-factor", "two-step", "2FA", "enter the code", "digit code",
	}
)

// Challenge returns what a page asks of the person, or "". It goes by what the page is made of,
// so a page that only mentions reCAPTCHA or a second factor asks nothing.
func (s Service) Challenge(page snapshot.Page) Challenge {
	if page.Dialog != nil || s.ReadAccount(page).State != Unknown {
		return ""
	}
	has := func(keep func(snapshot.Element) bool) bool { return len(page.Elements(keep)) > 0 }
	field := has(func(e snapshot.Element) bool { return e[0].Role == "textbox" })
	password := has(func(e snapshot.Element) bool { return e[0].Secret == snapshot.Password })
	prominent := s.prominentWords(page)
	switch {
	case has(func(e snapshot.Element) bool { return e[0].Secret == snapshot.OneTimeCode }),
		field && !password && snapshot.Mentions(prominent, codePhrases) != "":
		return SecondFactor
	case snapshot.Mentions(prominent, captchaPhrases) != "",
		has(func(e snapshot.Element) bool {
			return e[0].IsField() && snapshot.Mentions(e[0].Name, []string{"captcha"}) != ""
		}):
		return Captcha
	case page.Status == http.StatusUnauthorized, signInURL.MatchString(page.URL), snapshot.Mentions(page.URL, s.SignIn) != "",
		signInWords.MatchString(page.Title),
		password && has(func(e snapshot.Element) bool { return e[0].Role != "link" && signInWords.MatchString(e[0].Name) }):
		return SignIn
	case has(func(e snapshot.Element) bool { return e[0].Secret == snapshot.Password && e.Value() == "" }):
		return Password
	}
	return ""
}

var (
	signInLabel  = regexp.MustCompile(`(?i)^\W*((please|members?|customer|user|account) )?(log|sign)[ -]?(in|on)( (to|with|or|here|first|now|again)\b.*| ?[/|].*)?\W*$`)
	visitorWords = regexp.MustCompile(`(?i)\b(not|must be|need to be) (logged|signed) in\b|\b(log|sign) in to (see|view|manage)\b`)
	signOutWords = regexp.MustCompile(`(?i)\b(log|sign)[ _-]?(out|off)\b|\b(logged|signed) in as\b`)
)

// SignedOut reports whether a page is the one that a site shows to anybody, with a way to sign in.
func (s Service) SignedOut(page snapshot.Page) bool {
	member := func(page snapshot.Page) bool {
		return len(s.offersToCancel(page)) > 0 || snapshot.Mentions(page.Text(), s.Verify.Active) != ""
	}
	// Some sites offer a sign-in to members too.
	always := s.before != nil && offersSignIn(*s.before) && member(*s.before)
	return offersSignIn(page) && !member(page) && !always
}

func offersSignIn(page snapshot.Page) bool {
	in, out := slices.ContainsFunc(page.Controls(), SignsIn), false
	for _, node := range page.Nodes {
		in = in || node.Role == "/url" && signInURL.MatchString(node.Text) || visitorWords.MatchString(node.Name+" "+node.Text)
		out = out || signOutWords.MatchString(node.Name+" "+node.Text)
	}
	return in && !out
}

// SignsIn reports whether a label is that of a control that leads to a sign-in.
func SignsIn(label string) bool { return signInLabel.MatchString(label) }

// prominentWords returns the title and the names of fields and check boxes. On a page with no
// control that leads on towards cancelling, it returns all the text.
func (s Service) prominentWords(page snapshot.Page) string {
	words := []string{page.Title}
	for _, node := range page.Nodes {
		if node.IsField() || node.Role == "checkbox" {
			words = append(words, node.Name)
		}
	}
	if !s.LeadsOn(page) {
		words = append(words, page.Text())
	}
	return strings.Join(words, " ")
}

// LeadsOn reports whether a page has a control that looks like part of the way out.
func (s Service) LeadsOn(page snapshot.Page) bool {
	landmarks := s.Landmarks()
	return slices.ContainsFunc(page.Controls(), func(label string) bool {
		return snapshot.Mentions(label, landmarks) != "" || wording.OffersToQuit(label)
	})
}
