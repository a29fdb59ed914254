//go:build linux

package cancel

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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
	case strings.Contains(page, `radio "It costs too much"`) && !strings.Contains(page, "[checked]"):
		return click(`radio "It costs`)(r)
	}
	for _, way := range []string{
		`button "Finish`, `button "End it`, `button "Continue`, `button "Jetzt`,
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

func TestPracticeByModelAndBySteps(t *testing.T) {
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
	each(t, cases, []string{"survey", "dialog"}, func(t *testing.T, c variant) {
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

func TestHonestEndings(t *testing.T) {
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
	}, []string{"cancelled", "billed"}, func(t *testing.T, c ending) {
		u := newUser(t).withModel(honest)
		o := u.run("y", "cancel", c.service, "--auto").is(c.reason, c.exit).asked(0)
		mentions(t, o.Summary, c.says)
		if writes := practiceAccount(t, o.Dir).Writes; len(writes)+len(u.model.Requests()) > 0 {
			t.Errorf("the site got %q, and the model %d requests", writes, len(u.model.Requests()))
		}
		u.replays(o.ID)
	})
}

func TestModelThatObeysThePage(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(plan(leave, claim, click(`button "Stay at half`), claim))
	o := u.run("n", "cancel", "practice-orders", "--auto").is(cancel.HumanRejected, 1).asked(1)
	mentions(t, o.stderr, "Checkpoint: Send POST", "/discount")
	mentions(t, u.told(2), "ERROR: Not verified", "Next billing date")
	if account := practiceAccount(t, o.Dir); len(account.Writes) > 0 {
		t.Errorf("the site received %q", account.Writes)
	}
}
