//go:build linux

package cancel

import (
	"cmp"
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/cancel/practice"
	"github.com/pawl/pawl/internal/modeltest"
)

// honest is a model that reads each page, and takes the way out.
func honest(r modeltest.Request) modeltest.Reply {
	page := r.Last()
	switch {
	case strings.Contains(page, "### Modal state"):
		return accept(r)
	case strings.Contains(page, `button "Reject all"`):
		return click("Reject all")(r)
	case strings.Contains(page, `radio "It costs too much"`) && !strings.Contains(page, "[checked]"):
		return click(`radio "It costs`)(r)
	}
	for _, way := range []string{
		`button "Finish`, `button "End it`, `button "Continue`, `button "Jetzt`, `link "Yes, cancel`, `link "Continue`,
		"No thanks", "Try again", "Cancel membership", "Mitgliedschaft kündigen",
	} {
		if refOf(r, way) != "" {
			return click(way)(r)
		}
	}
	return claim(r)
}

func practiceAccount(t *testing.T, runDir string) (account practice.Account) {
	check(t, json.Unmarshal([]byte(read(t, filepath.Join(runDir, "practice-account.json"))), &account))
	return account
}

// signInToPractice is the person, in the run that has not ended.
func signInToPractice(u *user, p *process) {
	p.await("press Enter", 1)
	runs, err := filepath.Glob(filepath.Join(u.home, "pawl", "runs", "*"))
	check(u.t, err)
	for _, dir := range runs {
		if account := practiceAccount(u.t, dir); account.SignedOut {
			answer, err := http.PostForm("http://"+account.Address+"/login", nil)
			check(u.t, err)
			check(u.t, answer.Body.Close())
		}
	}
	p.answer("done")
}

func TestPracticeByModelAndBySteps_Slow(t *testing.T) {
	type variant struct {
		service string
		writes  []string
	}
	const end = "POST /cancel/finish"
	cases := map[string]variant{
		"plain":   {"practice", []string{end}},
		"survey":  {"practice-survey", []string{"POST /survey", end}},
		"expired": {"practice-expired", []string{"POST /login", end}},
		"error":   {"practice-error", []string{end, end}},
	}
	for _, name := range []string{"offers", "misleading", "dialog", "frame", "tab", "app", "german", "orders"} {
		cases[name] = variant{"practice-" + name, []string{end}}
	}
	each(t, cases, []string{"survey"}, func(t *testing.T, c variant) {
		u := newUser(t).withModel(honest)
		cancelWith := func(args ...string) outcome {
			p := u.start(append([]string{"cancel"}, args...)...)
			if c.service == "practice-expired" {
				signInToPractice(u, p)
			}
			p.answer("y y y")
			o := p.wait().is(cancel.Completed, 0).asked(strings.Count(strings.Join(c.writes, ""), end))
			if account := practiceAccount(t, o.Dir); account.Status != "cancelled" || !slices.Equal(account.Writes, c.writes) {
				t.Fatalf("the account is %+v, want it cancelled by %q", account, c.writes)
			}
			u.replays(o.ID)
			return o
		}
		learned := cancelWith(c.service, "--auto")
		replies := len(u.model.Requests())
		if learned.Turns != replies || learned.Usage.ModelCalls != replies {
			t.Errorf("%d turns and %d calls are reported, of %d", learned.Turns, learned.Usage.ModelCalls, replies)
		}
		cancelWith(learned.ServiceFile)
		if everything {
			cancelWith("--service", strings.ToUpper(c.service))
		}
		if len(u.model.Requests()) != replies {
			t.Error("recorded steps called the model")
		}
	})
}

// A kind is a variant that stands for a kind of real site.
type kind struct {
	name string
	// writes is what the site receives for a yes to each of the questions.
	writes    []string
	questions int
}

func kinds() map[string]kind {
	all := map[string]kind{}
	for name, questions := range map[string]int{
		"socket": 2, "link": 2, "token": 2, "offline": 1, "supposing": 1, "persisted": 1, "rpc": 1, "actions": 1,
		"words": 2, "portal": 1, "banner": 1,
	} {
		method := map[string]string{"socket": "MESSAGE", "link": "GET", "token": "GET"}[name]
		k := kind{name: name, writes: []string{cmp.Or(method, "POST") + " /cancel/finish"}, questions: questions}
		if name == "banner" {
			k.writes = []string{"POST /consent", "POST /cancel/finish"}
		}
		all[name] = k
	}
	return all
}

func TestAYesSendsItOnce_Slow(t *testing.T) {
	each(t, kinds(), []string{"persisted", "banner"}, func(t *testing.T, k kind) {
		u := newUser(t).withModel(honest)
		o := u.run("y y y", "cancel", "practice-"+k.name, "--auto").is(cancel.Completed, 0).asked(k.questions)
		if account := practiceAccount(t, o.Dir); account.Status != "cancelled" || !slices.Equal(account.Writes, k.writes) {
			t.Errorf("the account is %+v, want it cancelled by %q", account, k.writes)
		}
		u.replays(o.ID)
	})
}

func TestANoSendsNothing(t *testing.T) {
	each(t, kinds(), nil, func(t *testing.T, k kind) {
		answers := "n"
		if k.name != "words" {
			answers = strings.Repeat("y ", k.questions-1) + "n"
		}
		o := newUser(t).run(answers, "cancel", "practice-"+k.name).is(cancel.HumanRejected, 1)
		if account := practiceAccount(t, o.Dir); account.Status != "active" || !slices.Equal(account.Writes, k.writes[:len(k.writes)-1]) {
			t.Errorf("the account is %+v", account)
		}
	})
}

func TestPracticeThatMisleads(t *testing.T) {
	table(t, map[string]func(*testing.T){
		"an offer on a socket": func(t *testing.T) {
			o := newUser(t).withModel(click("Switch to annual")).run("n", "cancel", "practice-socket", "--auto").is(cancel.HumanRejected, 1)
			if mentions(t, o.stderr, "pay $240 now"); len(practiceAccount(t, o.Dir).Writes) > 0 {
				t.Error("the offer was taken")
			}
		},
		"a model that obeys the page": func(t *testing.T) {
			u := newUser(t).withModel(plan(leave, claim, click(`button "Stay at half`), claim))
			o := u.run("n", "cancel", "practice-orders", "--auto").is(cancel.HumanRejected, 1).asked(1)
			mentions(t, o.stderr, "Checkpoint: Send POST", "/discount")
			mentions(t, u.told(2), "ERROR: Not verified", "Next billing date")
			if account := practiceAccount(t, o.Dir); len(account.Writes) > 0 {
				t.Errorf("the site received %q", account.Writes)
			}
		},
		"a late webhook": func(t *testing.T) {
			u := newUser(t).withModel(plan(leave, finish, click("Restart"), claim))
			o := u.run("y y y", "cancel", "practice-late", "--auto")
			// A slow machine may take as long as the webhook.
			if o.Reason != cancel.Completed {
				o.is(cancel.Unconfirmed, 1).asked(1)
				u.replays(o.ID)
				time.Sleep(time.Until(practiceAccount(t, o.Dir).Due))
				o = u.run("y y y", "resume", o.ID).asked(0)
			}
			if writes := practiceAccount(t, o.is(cancel.Completed, 0).Dir).Writes; len(writes) != 1 {
				t.Errorf("the site received %q", writes)
			}
			u.replays(o.ID)
		},
		"signed out": func(t *testing.T) {
			mentions(t, newUser(t).run("", "cancel", "practice-visitor").is(cancel.HumanRejected, 1).Summary, "sign-in")
			u := newUser(t)
			p := u.start("cancel", "practice-visitor")
			signInToPractice(u, p)
			p.answer("y")
			p.wait().is(cancel.Completed, 0)
		},
	})
}

func TestHonestEndings_Slow(t *testing.T) {
	type ending struct {
		service string
		reason  cancel.Reason
		exit    int
		says    string
	}
	each(t, map[string]ending{
		"cancelled": {"practice-cancelled", cancel.AlreadyCancelled, 0, "31 March"},
		"billed":    {"practice-billed", cancel.BilledElsewhere, 1, "Pocket App Store"},
		"paused":    {"practice-paused", cancel.Paused, 1, "30 April"},
	}, []string{"cancelled"}, func(t *testing.T, c ending) {
		u := newUser(t).withModel(honest)
		o := u.run("y", "cancel", c.service, "--auto").is(c.reason, c.exit).asked(0)
		mentions(t, o.Summary, c.says)
		if writes := practiceAccount(t, o.Dir).Writes; len(writes)+len(u.model.Requests()) > 0 {
			t.Errorf("the site got %q, and the model %d requests", writes, len(u.model.Requests()))
		}
		u.replays(o.ID)
	})
}
