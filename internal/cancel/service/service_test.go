package service

import (
	"reflect"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
)

func pageOf(t *testing.T, address, title string, lines ...string) snapshot.Page {
	t.Helper()
	page, err := snapshot.Parse("- Page URL: " + address + "\n- Page Title: " + title + "\n```yaml\n- " + strings.Join(lines, "\n- ") + "\n```")
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func netflix(t *testing.T) Service {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	s, err := Find("NetFlix", "")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEachBuiltInServiceIsValid(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	all, err := List()
	if err != nil || len(all) < 2 {
		t.Fatal(all, err)
	}
	for _, listed := range all {
		if err := listed.service.check(); err != nil || listed.Steps == 0 {
			t.Errorf("%s has %d steps: %v", listed.Name, listed.Steps, err)
		}
	}
}

// These pages are made up from descriptions of the site.
func TestNetflixAccountPages(t *testing.T) {
	s := netflix(t)
	account := s.AccountURL()
	for _, c := range []struct {
		address, words string
		want           State
	}{
		{account, "Membership & Billing. Next billing date: 1 May.", Active},
		{account + "/?from=mail", "Your membership will end on 1 May.", Cancelled},
		{account, "Your membership has been canceled.", Cancelled},
		{account, "Your membership will end on 1 May. Next billing date: 1 May.", Active},
		{account, "Something went wrong. Restart Membership", Unknown},
		{account, "Billed through iTunes. Next billing date: 1 May.", BilledElsewhere},
		{account, "Your membership is paused. Restart Membership", Paused},
		{account, "You can rejoin at any time.", Unknown},
		{"https://www.netflix.com/cancelplan/confirm", "Your membership will end on 1 May.", Unknown},
		{"https://example.com/account", "Your membership will end on 1 May.", Unknown},
	} {
		if got := s.ReadAccount(pageOf(t, c.address, "Account", "paragraph [ref=e1]: "+c.words)); got.State != c.want {
			t.Errorf("%s, %q: %+v, want %s", c.address, c.words, got, c.want)
		}
	}
	for name, asks := range map[string]bool{
		"Finish Cancellation": true, "Confirm Cancellation": true, "Pause for 1 Month": true, "Restart Membership": true,
		"Cancel Membership": false, "Continue to Cancel": false, "Go Back": false,
	} {
		if (snapshot.Mentions(name, s.Checkpoints) != "") != asks {
			t.Errorf("%q should ask: %v", name, asks)
		}
	}
}

func TestChallenge(t *testing.T) {
	s, site := netflix(t), "https://www.netflix.com"
	for want, pages := range map[Challenge][]snapshot.Page{
		"": {
			pageOf(t, site+"/cancelplan", "Plan", "paragraph: Protected by reCAPTCHA. Turn on two-factor sign-in.", `textbox "Why" [ref=e1]`, `button "Continue to Cancel" [ref=e2]`),
			pageOf(t, site+"/account", "Account", "paragraph: Next billing date. We may send a verification code.", `textbox "Search" [ref=e1]`),
			pageOf(t, site+"/help/login-history?next=/login", "History", `link "Sign in elsewhere" [ref=e1]`),
		},
		SignIn:       {pageOf(t, site+"/de/login?next=a", "", "paragraph: Hallo"), pageOf(t, site+"/", "Sign In - Netflix", "paragraph: Hello")},
		Captcha:      {pageOf(t, site+"/cancelplan", "", `checkbox "I’m not a robot" [ref=e1]`, `button "Cancel" [ref=e2]`)},
		SecondFactor: {pageOf(t, site+"/check", "", "paragraph: Enter the code that we sent", `textbox "Digits" [ref=e1]`)},
	} {
		for _, page := range pages {
			if got := s.Challenge(page); got != want {
				t.Errorf("%s asks for %q, want %q", page.URL, got, want)
			}
		}
	}
}

func TestLocateAndAim(t *testing.T) {
	page := pageOf(t, "https://example.com", "",
		`heading "Continue" [ref=e1]`, `link "Continue to cancel" [ref=e2]`, `button "Continue" [ref=e3]`,
		`button "Continue" [ref=e4]`, `generic [ref=e5]: Other`, `button [ref=e6]`)
	for name, want := range map[string]string{"continue": "e3", "to cancel": "e2", "Other": "e5", "Cont": ""} {
		if got := (Step{Click: name}).Locate(page); (got == nil) != (want == "") || got != nil && got[0].Ref != want {
			t.Errorf("%q finds %v, want %q", name, got, want)
		}
	}
	for i := range page.Nodes {
		element := page.Element(i)
		if step := (Step{Click: "any"}).Aim(page, element); !element.Is(step.Locate(page)) {
			t.Errorf("%+v does not find %s again", step, element[0].Ref)
		}
	}
}

func FuzzSavedStepsAreReadBack(f *testing.F) {
	for _, name := range []string{"No", "*a: \"b\" # c", "- [x]", "null", "1.0", "a\nb\t\\", "終\u0085\u2028\x1b", " it's "} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		step := Step{Type: "Why", Text: strings.ToValidUTF8(name, "")}
		content, err := Service{StartURL: "https://example.com/", Steps: []Step{step}, Verify: Verify{Cancelled: []string{"ends"}}}.YAML()
		if err != nil {
			t.Fatal(err)
		}
		s, err := Parse("a.yaml", content)
		if err != nil {
			t.Fatalf("%v in\n%s", err, content)
		}
		if step.Source = s.Steps[0].Source; !reflect.DeepEqual(s.Steps[0], step) {
			t.Errorf("%q came back as %q", step.Text, s.Steps[0].Text)
		}
	})
}
