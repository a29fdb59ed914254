//go:build linux

package cancel

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/testkit"
)

// restart makes the account active again.
func (s *site) restart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancelled, s.writes = false, nil
}

func TestAnAddressAlone_Slow(t *testing.T) {
	each(t, map[string]func(*testing.T){
		"the person confirms, and the file works next time": func(t *testing.T) {
			s, u := newSite(t, continueForm), newUser(t).withModel(honest)
			o := u.run("y y y", "cancel", s.url+"/account", "--auto").is(cancel.Completed, 0).asked(3)
			mentions(t, o.stderr, "Before      Next billing date: 1 May.", "After       Your membership ends on 1 May.")
			s.received("POST /cancel")
			u.replays(o.ID)
			s.restart()
			u.run("y y y", "cancel", o.ServiceFile).is(cancel.Completed, 0).asked(2)
			s.received("POST /cancel")
		},
		"the person is not sure, and looks again": func(t *testing.T) {
			s, u := newSite(t, continueForm), newUser(t).withModel(honest)
			o := u.run("y y n", "cancel", s.url+"/account", "--auto").is(cancel.Unconfirmed, 1)
			mentions(t, string(u.run("", "status", o.ID).Reason), string(cancel.Unconfirmed))
			u.run("", "resume", o.ID).is(cancel.Unconfirmed, 1)
			o = u.run("y", "resume", o.ID).is(cancel.Completed, 0).asked(1)
			mentions(t, read(t, o.ServiceFile), "Your membership ends on", `click: "Continue"`)
			s.received("POST /cancel")
			u.replays(o.ID)
		},
		"a page that has not changed is not put to the person": func(t *testing.T) {
			s := newSite(t, continueForm).handle("/cancel", redirect("/done"))
			newUser(t).withModel(honest).run("y y y", "cancel", s.url+"/account", "--auto").is(cancel.Unconfirmed, 1).asked(2)
			s.received("POST /cancel")
		},
		"a portal on another origin": func(t *testing.T) {
			s, u := newSite(t, ""), newUser(t).withModel(honest)
			s.handle("/leave", redirect(s.other+"/last")).page("/last", continueForm)
			o := u.run("y y y y", "cancel", s.url+"/account", "--auto").is(cancel.Completed, 0)
			mentions(t, o.stderr, "Add the origin "+s.other)
			s.restart()
			u.run("y y", "cancel", o.ServiceFile).is(cancel.Completed, 0)
			s.received("POST /cancel")
		},
		"a change that was refused stays refused in the next run": func(t *testing.T) {
			const flush = `if (localStorage.out) fetch('/x', {method: 'POST', body: localStorage.out}).then(() => delete localStorage.out)`
			s := newSite(t, button(`localStorage.out = 7; `+flush).html).page("/account", activePage+`<script>`+flush+`</script>`)
			u := newUser(t)
			for range 2 {
				u.run("n", "cancel", s.file(clicks("Continue"))).is(cancel.HumanRejected, 1)
				s.received()
			}
		},
		"a snap's profile": func(t *testing.T) {
			s, u := newSite(t, finishForm), newUser(t)
			real, err := exec.LookPath("chromium")
			check(t, err)
			// As a snap does, this refuses a profile in a hidden folder.
			testkit.Write(t, u.home, map[string]string{"wrapper": "#!/bin/sh\n# Stands for /snap/bin/chromium.\n" +
				"case $1 in */.*) exit 1;; esac\nexec " + real + ` "$@"`})
			check(t, os.Chmod(filepath.Join(u.home, "wrapper"), 0o700))
			u.env = append(u.env, "PAWL_BROWSER="+filepath.Join(u.home, "wrapper"), "PAWL_HOME="+filepath.Join(u.home, ".state"))
			u.run("y", "cancel", s.file(clicks("Finish"))).is(cancel.Completed, 0)
		},
	}, []string{"the person confirms, and the file works next time"}, func(t *testing.T, test func(*testing.T)) { test(t) })
}

func TestASiteThatCannotBeRead_Slow(t *testing.T) {
	shows := func(html string) func(*site) string {
		return func(s *site) string { return s.page("/account", html).url }
	}
	each(t, map[string]func(*site) string{
		"certificate": func(s *site) string {
			untrusted := httptest.NewUnstartedServer(s)
			untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
			untrusted.StartTLS()
			s.t.Cleanup(untrusted.Close)
			return untrusted.URL
		},
		"redirects": func(s *site) string { return s.handle("/account", redirect("/account")).url },
		"reloads":   shows(activePage + `<script>setTimeout(() => location.reload(), 100)</script>`),
		"spins":     shows(`<p>Loading</p><script>setInterval(() => fetch('/again'), 100)</script>`),
		"hangs": func(s *site) string {
			return s.handle("/account", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }).url
		},
	}, []string{"certificate"}, func(t *testing.T, serve func(*site) string) {
		s, u := newSite(t, finishForm), newUser(t).withModel(honest)
		address, want := serve(s), "never settles"
		if strings.HasPrefix(address, "https") {
			want = "certificate does not verify"
		}
		mentions(t, u.run("y y", "cancel", address+"/account", "--auto").is(cancel.MCPError, 3).Error, want)
		if s.received(); len(u.model.Requests()) > 0 {
			t.Error("the model was called")
		}
	})
}
