//go:build linux

package cancel

import (
	"html"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pawl/pawl/internal/cancel"
)

const password = "made-up p&ss 7319"

// typist is a script that plays the person: once /turn answers yes, it does their part.
func typist(part string) string {
	return `<script>t = setInterval(async () => { if (await (await fetch('/turn')).text() == 'yes' && t) { clearInterval(t); t = 0; ` + part + ` } }, 200)</script>`
}

// onCue lets the typist start when pawl hands the browser over, and presses Enter when the site has seen a URL.
func onCue(s *site, p *process, finished string) {
	p.await("press Enter", 1)
	s.handle("/turn", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("yes")) })
	eventually(s.t, "the person has finished", func() bool { return s.visited(s.url + finished) })
	p.answer("done")
}

func keepsSecret(u *user, o outcome) {
	_, tail, _ := strings.Cut(password, "&") // JSON escapes the ampersand.
	for _, written := range []string{tail, url.QueryEscape(tail)} {
		for _, request := range u.model.Requests() {
			if strings.Contains(string(request.Body), written) {
				u.t.Errorf("the model got the password in turn %d", request.Turn)
			}
		}
		if files := filesWith(u.t, o.Dir, written); files != nil || strings.Contains(o.stderr, written) {
			u.t.Errorf("the password is in the log, or in %q", files)
		}
	}
}

func TestSignIn_Slow(t *testing.T) {
	each(t, map[string]func(*testing.T){
		"by hand, and it lasts": func(t *testing.T) {
			s := newSite(t, finishForm).page("/login", `<form method=post action=/session><input type=password name=pw aria-label=Password><button>Go</button></form>`+
				typist(`document.forms[0].pw.value = '`+password+`'; document.forms[0].submit()`))
			s.handle("/session", func(w http.ResponseWriter, r *http.Request) {
				http.SetCookie(w, &http.Cookie{Name: "session", Value: "1", MaxAge: 3600})
				redirect("/welcome")(w, r)
			})
			s.handle("/account", func(w http.ResponseWriter, r *http.Request) {
				switch _, err := r.Cookie("session"); {
				case err != nil:
					redirect("/login")(w, r)
				case len(s.written()) < 2:
					serve(w, activePage+"<p>You signed in with "+html.EscapeString(password))
				default:
					serve(w, endedPage)
				}
			})
			u := newUser(t).withModel(plan(leave, finish, claim))
			profile := filepath.Join(u.home, "my profile")
			p := u.start("cancel", s.file(), "--auto", "-v", "--profile-dir", profile)
			p.await("press Enter", 1)
			mentions(t, u.run("", "cancel", s.file(), "--auto", "--profile-dir", profile).is(cancel.MCPError, 3).Error, "in use", "--profile-dir")
			onCue(s, p, "/welcome")
			p.answer("y")
			keepsSecret(u, p.wait().is(cancel.Completed, 0))
			s.received("POST /session", "POST /cancel")
			u.run("", "cancel", s.file(), "--auto", "--profile-dir", profile).is(cancel.AlreadyCancelled, 0)
		},
		"a password that stays on the page": func(t *testing.T) {
			s := newSite(t, `<form method=post action=/cancel><label>Your key <input type=password name=key></label><p id=echo></p><button>Continue</button></form>`+
				typist(`echo.innerText = document.forms[0].key.value = '`+password+`'; fetch('/typed')`))
			u := newUser(t).withModel(plan(leave, click(`button "Continue`), claim))
			p := u.start("cancel", s.file(), "--auto", "-v")
			onCue(s, p, "/typed")
			p.answer("y")
			keepsSecret(u, p.wait().is(cancel.Completed, 0))
			mentions(t, u.told(1), "[hidden]")
			s.received("POST /cancel")
		},
		"a session that expires at the last click": func(t *testing.T) {
			s := newSite(t, finishForm).page("/login", `<title>Sign in</title>`+typist(`location = '/account?back'; fetch('/typed', {keepalive: true})`))
			s.handle("/cancel", func(w http.ResponseWriter, r *http.Request) {
				s.handle("/cancel", nil)
				redirect("/login")(w, r)
			})
			p := newUser(t).start("cancel", s.file(clicks("Finish cancellation")))
			p.answer("y")
			onCue(s, p, "/typed")
			p.answer("y")
			p.wait().is(cancel.Completed, 0).asked(2)
			s.received("POST /cancel", "POST /cancel")
		},
		"a CAPTCHA and then a code": func(t *testing.T) {
			var stage atomic.Int32
			s := newSite(t, "").handle("/leave", func(w http.ResponseWriter, _ *http.Request) {
				serve(w, []string{`<label><input type=checkbox>I'm not a robot</label>`, `<input autocomplete=one-time-code aria-label=Digits>`, finishForm}[stage.Load()])
			})
			p := newUser(t).start("cancel", s.file(clicks("Finish cancellation")), "--no-checkpoint")
			for _, challenge := range []string{"proof that you are human", "a verification code"} {
				p.await("asks for "+challenge, 1)
				stage.Add(1)
				p.answer("done")
			}
			p.wait().is(cancel.Completed, 0)
			s.received("POST /cancel")
		},
		"a password field that is beside the point": func(t *testing.T) {
			s := newSite(t, `<input type=password aria-label="New password">`+finishForm)
			newUser(t).run("done y", "cancel", s.file(clicks("Finish cancellation"))).is(cancel.Completed, 0)
			s.received("POST /cancel")
		},
		"a token that the browser stores": func(t *testing.T) {
			const put = `r = indexedDB.open('app'); r.onupgradeneeded = () => r.result.createObjectStore('keys'); r.onsuccess = () => `
			s := newSite(t, finishForm).page("/login", `<title>Sign in</title>`+typist(`localStorage.who = 'ann'; `+put+
				`r.result.transaction('keys', 'readwrite').objectStore('keys').put({a: 1}, 'auth').onsuccess = () => fetch('/typed')`))
			s.handle("/account", func(w http.ResponseWriter, _ *http.Request) {
				page := map[bool]string{false: activePage, true: endedPage}[len(s.written()) > 0]
				serve(w, `<body><script>`+put+`r.result.transaction('keys').objectStore('keys').get('auth').onsuccess = event => `+
					`event.target.result && localStorage.who ? document.body.innerHTML = '`+page+`' : location = '/login'</script>`)
			})
			u := newUser(t)
			p := u.start("cancel", s.file(clicks("Finish cancellation")))
			onCue(s, p, "/typed")
			p.answer("y")
			p.wait().is(cancel.Completed, 0)
			u.run("", "cancel", s.file(clicks("Finish cancellation"))).is(cancel.AlreadyCancelled, 0)
		},
		"nobody is there": func(t *testing.T) {
			s := newSite(t, "").handle("/account", redirect("/login"))
			u := newUser(t).withModel(leave)
			mentions(t, u.run("", "cancel", s.file(), "--auto", "--headless").is(cancel.HumanRejected, 1).Summary, "sign-in", "--headless")
			if len(u.model.Requests()) > 0 {
				t.Error("the model was shown a sign-in page")
			}
		},
	}, []string{"a password that stays on the page"}, func(t *testing.T, test func(*testing.T)) { test(t) })
}
