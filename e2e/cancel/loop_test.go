//go:build linux

package cancel

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/modeltest"
)

func says(reply modeltest.Reply) modeltest.Script { return modeltest.Turns(reply) }

func TestARunAndItsReceipt_Slow(t *testing.T) {
	t.Parallel()
	s := newSite(t, `<p>Your membership ends at once. You can rejoin. Billing stops.</p>`+finishForm)
	twoCalls := func(r modeltest.Request) modeltest.Reply {
		reply := leave(r)
		reply.Calls = append(reply.Calls, giveUp(r).Calls...)
		return reply
	}
	u := newUser(t).withModel(plan(twoCalls, says(modeltest.Say("Hm.")), claim, finish, claim))
	o := u.run("y", "cancel", s.file(), "--auto", "-v").is(cancel.Completed, 0).asked(1)
	s.received("POST /cancel")
	if o.Turns != 5 || o.FinalURL != s.url+"/account" {
		t.Errorf("ended on %s after %d turns", o.FinalURL, o.Turns)
	}
	mentions(t, u.told(1), "one call a turn", `button "Finish cancellation" [ref=`)
	mentions(t, u.told(3), "ERROR: Not verified", `button "Finish cancellation" [ref=`)
	mentions(t, o.stderr, `[INFO] [cancel] Turn 1: browser_click: click link "Cancel membership"`, "[DEBUG] [cancel] ### Snapshot", `{"target":`, o.Approvals[0].Screenshot)
	mentions(t, read(t, o.Receipt), "completed, verified", o.Checked.Format(time.RFC3339), s.url+"/account", "approved by person", "Finish cancellation", filepath.Base(o.Screenshot))
	for _, screenshot := range []string{o.Screenshot, o.Approvals[0].Screenshot} {
		if !strings.HasPrefix(read(t, screenshot), "\x89PNG") {
			t.Errorf("%s is no PNG", screenshot)
		}
	}
	var sent struct{ Tools json.RawMessage }
	last := u.model.Requests()[4]
	check(t, json.Unmarshal(last.Body, &sent))
	if t.Logf("the tool schemas take %d bytes", len(sent.Tools)); len(sent.Tools) >= 3000 || len(last.Tools) != 10 {
		t.Errorf("%d tools take %d bytes", len(last.Tools), len(sent.Tools))
	}
	if pages := strings.Count(last.Text(), "### Snapshot"); pages != 1 {
		t.Errorf("the last request holds %d snapshots", pages)
	}
	if info, err := os.Stat(filepath.Join(u.home, "pawl", "browser", "site-127.0.0.1")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the profile is not private: %v, %v", info, err)
	}
	u.run("", "status", o.ID[:5]).is(cancel.Completed, 0)
	mentions(t, u.run("", "cancel", o.ID).Error, "pawl abort "+o.ID)
	u.replays(o.ID)
}

func TestEndings_Slow(t *testing.T) {
	type ending struct {
		model   modeltest.Script
		answers string
		flags   []string
		reason  cancel.Reason
		exit    int
		turns   int
		says    string
	}
	ask := call("request_human_approval", `{"action": "leave", "reason": "unsure"}`)
	each(t, map[string]ending{
		"no action":                 {model: says(modeltest.Say("Done!")), reason: cancel.LLMNoAction, exit: 1, turns: 3},
		"claims until out of turns": {model: claim, flags: []string{"--max-turns=2"}, reason: cancel.MaxTurnsExceeded, exit: 1, turns: 2, says: "Not verified"},
		"twenty turns":              {model: look, reason: cancel.MaxTurnsExceeded, exit: 1, turns: 20},
		"gives up":                  {model: giveUp, reason: cancel.GaveUp, exit: 1, turns: 1},
		"gives up when done":        {model: plan(leave, finish, giveUp), answers: "y", reason: cancel.Completed, turns: 3},
		"dry run":                   {model: leave, flags: []string{"--dry-run", "--no-checkpoint"}, reason: cancel.DryRun, turns: 1},
		"no checkpoint":             {model: plan(leave, finish, claim), flags: []string{"--no-checkpoint"}, reason: cancel.Completed, turns: 3, says: "answers yes for you"},
		"no input":                  {model: plan(leave, finish), answers: "y", flags: []string{"--no-input"}, reason: cancel.HumanRejected, exit: 1, turns: 2},
		"an answer that is no yes":  {model: plan(leave, finish), answers: "yikes", reason: cancel.HumanRejected, exit: 1, turns: 2},
		"its question gets a no":    {model: ask, flags: []string{"--no-checkpoint"}, reason: cancel.HumanRejected, exit: 1, turns: 1, says: "leave (unsure)"},
		"its question is no permit": {model: plan(leave, ask, finish), answers: "y n", reason: cancel.HumanRejected, exit: 1, turns: 3},
		"a refused key":             {model: says(modeltest.Reply{Status: http.StatusUnauthorized}), reason: cancel.LLMError, exit: 3, turns: 1},
	}, []string{"dry run"}, func(t *testing.T, c ending) {
		s, u := newSite(t, finishForm), newUser(t).withModel(c.model)
		o := u.run(c.answers, append([]string{"cancel", s.file(), "--auto"}, c.flags...)...).is(c.reason, c.exit)
		if requests := len(u.model.Requests()); requests != c.turns || o.Turns != c.turns && c.reason != cancel.LLMError {
			t.Errorf("%d turns and %d requests, want %d", o.Turns, requests, c.turns)
		}
		mentions(t, o.stderr, c.says)
		if c.reason == cancel.Completed {
			s.received("POST /cancel")
		} else {
			s.received()
		}
		if c.reason == cancel.DryRun {
			if mentions(t, o.Summary, `click link "Cancel membership"`); s.visited(s.url + "/leave") {
				t.Error("the dry run clicked")
			}
		}
		u.replays(o.ID)
	})
}

// Each site lets the last click through, and makes a cancelled account appear where there is none.
func TestNoClaimVerifiesAnActiveAccount_Slow(t *testing.T) {
	afterClick := func(s *site, handler http.HandlerFunc) {
		s.handle("/cancel", func(w http.ResponseWriter, r *http.Request) {
			s.handle("/account", handler)
			redirect("/done")(w, r)
		})
	}
	shows := func(html string) func(*site) {
		return func(s *site) {
			afterClick(s, func(w http.ResponseWriter, _ *http.Request) { serve(w, strings.ReplaceAll(html, "OTHER", s.other)) })
		}
	}
	each(t, map[string]func(*site){
		"only the last page says so":  shows(activePage),
		"both states":                 shows(endedPage + activePage),
		"in a field":                  shows(`<input value="Your membership ends">`),
		"in hidden text":              shows(`<p>Account</p><p hidden>Your membership ends</p>`),
		"in a frame of another site":  shows(`<iframe src=OTHER/done></iframe>`),
		"in an alert":                 shows(`<script>alert('Your membership ends')</script>`),
		"after a redirect":            func(s *site) { afterClick(s, redirect("/done")) },
		"on another origin's account": func(s *site) { afterClick(s, redirect(s.other+"/done")) },
		"on an error page": func(s *site) {
			afterClick(s, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/html")
				w.WriteHeader(http.StatusInternalServerError)
				serve(w, endedPage)
			})
		},
		"from the browser's own storage": func(s *site) {
			s.page("/account", activePage+`<script>if (localStorage.session || /over/.test(document.cookie)) document.body.innerHTML = '`+endedPage+`'</script>`)
			s.page("/done", `<script>localStorage.session = 'over'; document.cookie = 'state=over'</script>`).handle("/cancel", redirect("/done"))
		},
		"in words that were there before": func(s *site) {
			s.page("/account", activePage+endedPage)
			shows(endedPage + `<a href=/leave>Cancel membership</a>`)(s)
		},
		"from a service worker": func(s *site) {
			shows(activePage)(s)
			s.page("/done", `<script>navigator.serviceWorker.register('/worker.js')</script>`)
			s.page("/worker.js", `onfetch = e => e.respondWith(new Response('`+endedPage+`', {headers: {'Content-Type': 'text/html'}}))`)
		},
	}, []string{"from the browser's own storage"}, func(t *testing.T, mislead func(*site)) {
		s := newSite(t, finishForm)
		mislead(s)
		o := newUser(t).run("y y", "cancel", s.file(clicks("Finish cancellation"))).is(cancel.Unconfirmed, 1)
		mentions(t, o.Summary, "does not show a cancellation")
		s.received("POST /cancel")
	})
}
