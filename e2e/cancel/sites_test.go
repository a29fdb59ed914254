//go:build linux

package cancel

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/modeltest"
)

func TestUnusualSites(t *testing.T) {
	table(t, map[string]func(*testing.T){
		"a cached account page": func(t *testing.T) {
			s := newSite(t, finishForm)
			s.handle("/account", func(w http.ResponseWriter, _ *http.Request) {
				s.handle("/account", nil)
				w.Header().Set("Cache-Control", "max-age=3600")
				serve(w, activePage)
			})
			newUser(t).run("y", "cancel", s.file(clicks("Finish cancellation"))).is(cancel.Completed, 0)
		},
		"a server that ends each answer by hanging up": func(t *testing.T) {
			s := newSite(t, `<button onclick="`+postCancel+`.then(r => r.json()).then(r => location = r.next)">Finish</button>`)
			s.handle("/cancel", func(w http.ResponseWriter, _ *http.Request) {
				s.end()
				connection, _, _ := http.NewResponseController(w).Hijack()
				_, _ = fmt.Fprint(connection, "HTTP/1.0 200 OK\r\n\r\n", `{"next": "/done"}`)
				_ = connection.Close()
			})
			if newUser(t).run("y", "cancel", s.file(clicks("Finish"))).is(cancel.Completed, 0); !s.visited(s.url + "/done") {
				t.Error("the page could not read the answer")
			}
		},
		"a slow answer to the write": func(t *testing.T) {
			s := newSite(t, finishForm)
			s.handle("/cancel", func(w http.ResponseWriter, r *http.Request) {
				time.Sleep(12 * time.Second)
				s.end()
				redirect("/done")(w, r)
			})
			newUser(t).run("y y", "cancel", s.file(clicks("Finish cancellation"))).is(cancel.Completed, 0).asked(1)
			s.received("POST /cancel")
		},
		"a page that draws itself late": func(t *testing.T) {
			s := newSite(t, `<p>Loading</p><script>setTimeout(() => document.body.innerHTML = '`+finishForm+`', 2500)</script>`)
			u := newUser(t).withModel(plan(leave, call("browser_wait_for", `{"text": "Finish"}`), call("browser_wait_for", `{"textGone": "Loading"}`), finish, claim))
			o := u.run("y", "cancel", s.file(), "--auto").is(cancel.Completed, 0)
			mentions(t, read(t, o.ServiceFile), `wait: "Finish"`)
		},
		"a start page that is not the account page": func(t *testing.T) {
			s := newSite(t, finishForm)
			file := filepath.Join(t.TempDir(), "gym.yaml")
			check(t, os.WriteFile(file, fmt.Appendf(nil, "start_url: %[1]s/leave\nsteps: [{click: Finish}]\nverify: {url: %[1]s/account, cancelled: membership ends}", s.url), 0o600))
			newUser(t).run("y", "cancel", file).is(cancel.Completed, 0)
			s.received("POST /cancel")
		},
		"a biller that is named on the way": func(t *testing.T) {
			s := newSite(t, `<p>Billed through Pear Store.</p>`)
			mentions(t, newUser(t).run("", "cancel", s.file(clicks("Finish"))).is(cancel.BilledElsewhere, 1).Summary, "Pear Store")
		},
		"a step that is gone": func(t *testing.T) {
			s := newSite(t, continueForm)
			mentions(t, newUser(t).run("y", "cancel", s.file(clicks("Finish"))).is(cancel.VerificationFailed, 1).Summary, `Step 2 failed: the page has no "Finish"`)
			s.received()
		},
		"a dry run of steps sends no allowed write": func(t *testing.T) {
			s := newSite(t, finishForm).page("/account", activePage+`<script>fetch('/seen', {method: 'POST'})</script>`)
			mentions(t, newUser(t).run("", "cancel", s.file(clicks(), "allow_writes: [POST /seen]"), "-n").is(cancel.DryRun, 0).Summary, "Cancel membership")
			s.received()
		},
		"a site that is down": func(t *testing.T) {
			s := newSite(t, "").handle("/account", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
			mentions(t, newUser(t).run("", "cancel", s.file(clicks())).is(cancel.MCPError, 3).Error, "could not be opened", s.url)
		},
		"Netflix's steps, on pages made from descriptions": func(t *testing.T) {
			s := newSite(t, `<form action=/offer><label><input type=radio name=why required>Other</label><button>Continue</button></form>`).
				page("/account", `<h1>Membership & Billing</h1><p>Next billing date: 1 May</p><a href=/leave>Cancel Membership</a>`).
				page("/offer", `<form method=post action=/pause><button>Pause for 1 Month</button></form><a href=/last>Continue to Cancel</a>`).
				page("/last", `<p>You can rejoin.</p>`+finishForm)
			netflix, err := service.Find("netflix", "")
			check(t, err)
			netflix.StartURL = service.Address(s.url + "/account")
			content, err := netflix.YAML()
			check(t, err)
			file := filepath.Join(t.TempDir(), "netflix.yaml")
			check(t, os.WriteFile(file, content, 0o600))
			mentions(t, newUser(t).run("y y y", "cancel", file).is(cancel.Completed, 0).asked(3).stderr, "terms of use")
			s.received("POST /cancel")
		},
		"a huge page": func(t *testing.T) {
			var page strings.Builder
			for i := range 3000 {
				fmt.Fprintf(&page, `<p>Clause %d: the member agrees to this, as to each clause before it. <a href=/c%[1]d>More on %[1]d</a></p>`, i)
			}
			s := newSite(t, page.String()+finishForm)
			u := newUser(t).withModel(plan(leave, finish, claim))
			u.run("y", "cancel", s.file(), "--auto").is(cancel.Completed, 0)
			if mentions(t, u.told(1), "was cut to"); len(u.told(1)) > snapshot.MaxBytes+100 {
				t.Errorf("the model got %d bytes", len(u.told(1)))
			}
		},
		"names that YAML and a terminal would misread": func(t *testing.T) {
			form := `<form method=post action=/cancel><button>*Finish: "now" # &#27;[2J [ref=e1] 終</button></form>`
			s := newSite(t, form)
			u := newUser(t).withModel(plan(leave, func(r modeltest.Request) modeltest.Reply {
				refs := refSyntax.FindAllStringSubmatch(r.Last(), -1)
				return modeltest.Calls("browser_click", `{"target": "`+refs[len(refs)-1][1]+`"}`)
			}, claim))
			o := u.run("y", "cancel", s.file(), "--auto").is(cancel.Completed, 0)
			if strings.Contains(o.stderr+read(t, o.Receipt), "\x1b") {
				t.Error("an escape got through")
			}
			second := newSite(t, form)
			check(t, os.WriteFile(o.ServiceFile, []byte(strings.ReplaceAll(read(t, o.ServiceFile), s.url, second.url)), 0o600))
			u.run("y", "cancel", o.ServiceFile).is(cancel.Completed, 0)
			second.received("POST /cancel")
		},
	})
}
