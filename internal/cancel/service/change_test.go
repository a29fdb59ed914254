package service

import (
	"slices"
	"testing"

	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
)

const (
	account   = "https://example.com/account"
	offer     = `link "Cancel membership" [ref=e1]`
	signIn    = `link "Sign in" [ref=e2]`
	billed    = "paragraph: Next payment on 1 May."
	ends      = "paragraph: Your membership ends on 1 May."
	supposing = "paragraph: Hello. If you cancel, your membership ends on 1 May."
	slogan    = "paragraph: Your membership ends whenever you like."
	otherwise = "paragraph: Your plan will not renew after May 1, 2031."
)

func TestOnlyAChangeIsEvidence(t *testing.T) {
	const cancelled, ask, neither = "cancelled", "ask", "neither"
	for name, c := range map[string]struct {
		before, after []string
		want          string
	}{
		"cancelled already":            {nil, []string{ends}, cancelled},
		"already, but it offers to":    {nil, []string{ends, offer}, neither},
		"already, if you cancel":       {nil, []string{supposing}, neither},
		"already, but signed out":      {nil, []string{ends, signIn}, neither},
		"already, on a members' login": {nil, []string{ends, `button "Member login" [ref=e2]`}, neither},
		"already, for a visitor":       {nil, []string{ends, "text: You are not signed in."}, neither},
		"already, as a question":       {nil, []string{"heading: What happens when my membership ends?"}, neither},
		"already, as an invitation":    {nil, []string{"text: Cancel any time and your membership ends that month."}, neither},
		"already, were you to cancel":  {nil, []string{"text: Your membership ends only when you decide to cancel."}, neither},
		"new words":                    {[]string{billed, offer}, []string{ends}, cancelled},
		"a new sentence":               {[]string{supposing, offer}, []string{ends}, cancelled},
		"the same words":               {[]string{slogan, offer}, []string{slogan, offer}, neither},
		"the same words, and a clock":  {[]string{ends, "text: 10:01"}, []string{ends, "text: 10:02"}, neither},
		"the same words, and no offer": {[]string{slogan, offer}, []string{slogan}, ask},
		"other words":                  {[]string{billed, offer}, []string{otherwise}, ask},
		"other words, and the offer":   {[]string{billed, offer}, []string{otherwise, offer}, neither},
		"one of two":                   {[]string{offer, offer}, []string{offer}, ask},
		"signed out since":             {[]string{billed, offer}, []string{ends, signIn}, neither},
		"a sign-in link for all":       {[]string{billed, offer, signIn}, []string{ends, signIn}, cancelled},
		"an error":                     {[]string{billed, offer}, []string{"text: Something went wrong"}, neither},
	} {
		s, after := Service{StartURL: account, Verify: Verify{Cancelled: []string{"membership ends"}}}, pageOf(t, account, "", c.after...)
		if c.before != nil {
			s = s.Since(pageOf(t, account, "", c.before...))
		}
		got := neither
		if s.ReadAccount(after).State == Cancelled {
			got = cancelled
		} else if s.MayBeCancelled(after) {
			got = ask
		}
		if got != c.want {
			t.Errorf("%s: %s, want %s (%s)", name, got, c.want, s.ReadAccount(after).Why)
		}
	}
}

func TestAFormerMemberMayBeSentElsewhere(t *testing.T) {
	s := Service{StartURL: account}.Since(pageOf(t, account, "", billed, offer))
	for line, want := range map[string]bool{
		`button "Rejoin" [ref=e1]`: true, "text: Back soon.": false, `button "Confirm the cancellation" [ref=e1]`: false,
	} {
		if s.MayBeCancelled(pageOf(t, "https://example.com/plans", "", line)) != want {
			t.Errorf("%s should be put to the person: %v", line, want)
		}
	}
}

func TestTheAccountPageIsWhereItsURLLedBefore(t *testing.T) {
	s := Service{StartURL: account}.Since(snapshot.Page{URL: "https://example.com/p/session/k3j4h5g6f7"})
	for address, want := range map[string]bool{
		"https://example.com/p/session/z9y8x7w6v5":      true,
		"https://example.com/p/session/z9y8x7w6v5/done": false,
		"https://example.com/p/session/done":            false,
		"https://example.net/p/session/z9y8x7w6v5":      false,
	} {
		if s.IsAccount(snapshot.Page{URL: address}) != want {
			t.Errorf("%s should count: %v", address, want)
		}
	}
}

func TestLearnedPhrasesOutlastADate(t *testing.T) {
	s := Service{StartURL: account}.Since(pageOf(t, account, "", billed, offer))
	verify := s.VerifyBy(pageOf(t, account, "", "paragraph: Today's tip is to drink more water than you think you need.", otherwise))
	if !slices.Equal(verify.Cancelled, []string{"Your plan will not renew after"}) || !slices.Equal(verify.Active, []string{"Cancel membership"}) {
		t.Errorf("it learned %+v", verify)
	}
}
