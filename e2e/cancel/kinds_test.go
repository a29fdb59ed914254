//go:build linux

package cancel

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/modeltest"
)

// clicking is a model that clicks the first of these that the page has. With none, it claims success.
func clicking(labels ...string) modeltest.Script {
	return func(r modeltest.Request) modeltest.Reply {
		for _, label := range labels {
			if refOf(r, label) != "" {
				return click(label)(r)
			}
		}
		return claim(r)
	}
}

// guess writes a service file that knows only one phrase of a cancelled account.
func (s *site) guess(steps string) string {
	path := filepath.Join(s.t.TempDir(), "gym.yaml")
	check(s.t, os.WriteFile(path, fmt.Appendf(nil, "start_url: %s/account\nverify: {cancelled: membership ends}\n%s", s.url, steps), 0o600))
	return path
}

// endsAt makes a path that names no change end the account.
func (s *site) endsAt(path string) *site {
	return s.handle(path, func(http.ResponseWriter, *http.Request) { s.end() })
}

func TestWhatTheBrowserKeeps(t *testing.T) {
	const flush = `<script>if (localStorage.out) fetch('/x', {method: 'POST', body: '7'})</script>`
	table(t, map[string]func(*testing.T){
		"a link stores the change, and its page sends it": func(t *testing.T) {
			s := newSite(t, `<a href=/account onclick="localStorage.out = 7">Continue</a>`).page("/account", activePage+flush).endsAt("/x")
			newUser(t).run("n", "cancel", s.file(clicks("Continue"))).is(cancel.HumanRejected, 1).asked(1)
			s.received()
		},
		"a switch stores a change, and an approved link's page sends it": func(t *testing.T) {
			s := newSite(t, "").page("/plans", flush).endsAt("/x").page("/account", `<p>Next billing date: 1 May.</p>
				<label><input type=checkbox onchange="localStorage.out = 7">Yearly</label><a href=/plans>Cancel membership</a>`)
			newUser(t).run("y n", "cancel", s.file("steps: [{click: Yearly}, {click: Cancel membership}]")).is(cancel.HumanRejected, 1).asked(2)
			s.received()
		},
		"a script's cookie does not outlast the run": func(t *testing.T) {
			s := newSite(t, button(`document.cookie = 'gone=1; max-age=3600'; location = '/account'`).html).
				page("/account", activePage+`<script>if (document.cookie) document.body.innerHTML = '`+endedPage+`'</script>`)
			u := newUser(t)
			for range 2 {
				u.run("y y", "cancel", s.file(clicks("Continue"))).is(cancel.VerificationFailed, 1)
			}
		},
	})
}

func TestWhatOnlyLooksCancelled(t *testing.T) {
	const (
		behind = `<p>Your membership ends on 1 May, and then renews.</p><a href=/plan>Manage my plan</a>`
		steps  = "steps: [{click: Manage my plan}, {click: Continue}]"
	)
	table(t, map[string]func(*testing.T){
		"the way out is a page further": func(t *testing.T) {
			s := newSite(t, "").page("/account", behind).page("/plan", continueForm)
			newUser(t).run("n", "cancel", s.guess(steps)).is(cancel.HumanRejected, 1).asked(1)
		},
		"that page has no way out": func(t *testing.T) {
			s, u := newSite(t, "").page("/account", behind).page("/plan", `<p>You have no plan.</p>`), newUser(t)
			u.replays(u.run("", "cancel", s.guess(steps)).is(cancel.AlreadyCancelled, 0).asked(0).ID)
		},
		"an app draws an empty account first": func(t *testing.T) {
			s := newSite(t, finishForm).page("/account", endedPage+`<script>setTimeout(() => document.body.innerHTML = '`+activePage+`', 900)</script>`)
			newUser(t).run("n", "cancel", s.file(clicks("Finish"))).is(cancel.HumanRejected, 1).asked(1)
		},
	})
}

func TestASiteThatIsSlowToShowIt(t *testing.T) {
	const form = `<form method=post action=/x><button>%s</button></form>`
	type late struct{ label, after string }
	each(t, map[string]late{
		"it leads back to the account": {"Continue", ""},
		"it links back to the account": {"Continue", `<p>Thank you.</p><a href=/account>Back to my account</a>`},
		"it sells in unknown words":    {"Confirm", `<p>Sorry to see you go.</p><form method=post action=/y><button>Come back</button></form>`},
	}, nil, func(t *testing.T, c late) {
		s := newSite(t, fmt.Sprintf(form, c.label)).page("/x", c.after)
		if c.after == "" {
			s.handle("/x", redirect("/account"))
		}
		u := newUser(t).withModel(clicking(c.label, "Cancel membership", "Back to", "Come back"))
		u.run("y y y y", "cancel", s.file(), "--auto").is(cancel.Unconfirmed, 1).asked(1)
		s.received("POST /x")
	})
}

func TestWhatAPageNeedsToLoad(t *testing.T) {
	after := func(request string) string {
		return `<p>Loading</p><script>fetch(` + request + `).then(() => document.body.innerHTML = '` + activePage + `')</script>`
	}
	table(t, map[string]func(*testing.T){
		"an API on another origin": func(t *testing.T) {
			s := newSite(t, continueForm).page("/account", after(`'OTHER/data', {method: 'POST', body: '1', mode: 'no-cors'}`))
			o := newUser(t).withModel(honest).run("y y y y", "cancel", s.url+"/account", "--auto").is(cancel.Completed, 0)
			mentions(t, read(t, o.ServiceFile), s.other)
		},
		"an origin that the file lacks": func(t *testing.T) {
			s := newSite(t, continueForm).page("/account", after(`'OTHER/data', {method: 'POST', body: '1', mode: 'no-cors'}`))
			mentions(t, newUser(t).run("y", "cancel", s.file(clicks())).is(cancel.MCPError, 3).Error, "post to "+s.other)
		},
		"a mutation that renews the session": func(t *testing.T) {
			s := newSite(t, continueForm).page("/account", after(`'/graphql', {method: 'POST', body: '{"query": "mutation { refresh }"}'}`))
			o := newUser(t).run("y n", "cancel", s.file(clicks("Continue"))).is(cancel.HumanRejected, 1).asked(2)
			mentions(t, o.stderr, "each time the account page loads")
			for _, write := range s.written() {
				mentions(t, write, "POST /graphql")
			}
		},
	})
}

func TestWhatCostsNoQuestion(t *testing.T) {
	table(t, map[string]func(*testing.T){
		"analytics of each sort": func(t *testing.T) {
			const watch = `<script>onclick = () => { fetch('/t?e=click'); new Image().src = '/p?n=' + Math.random();
				fetch('/events/cancel_click', {method: 'POST'}); fetch('/api/consent', {method: 'PUT', body: 'implied'}) }</script>`
			s := newSite(t, "").page("/account", `<p>Next billing date: 1 May.</p><button onclick="d.show()">Cancel membership</button>
				<dialog id=d><button onclick="setTimeout(() => `+postCancel+`, 300)">Finish</button></dialog>`+watch)
			newUser(t).run("y y y", "cancel", s.file(clicks("Finish"))).is(cancel.Completed, 0).asked(1)
			s.received("POST /cancel")
		},
		"but an image that is the action's own does": func(t *testing.T) {
			s := newSite(t, button(`new Image().src = '/x?u=' + 7`).html).endsAt("/x")
			p := newUser(t).start("cancel", s.file(clicks("Continue")))
			if p.await("[y/N]", 1); s.visited(s.url + "/x") {
				t.Error("it was sent unasked")
			}
			p.answer("y")
			p.wait().is(cancel.Completed, 0).asked(1)
		},
	})
}
