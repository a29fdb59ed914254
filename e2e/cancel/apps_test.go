//go:build linux && full

package cancel

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/testkit"
)

// An app is a real program on loopback, in a folder made from an archive in testdata.
type app struct {
	t   *testing.T
	dir string
	env []string
}

func newApp(t *testing.T, name string, env ...string) *app {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	check(t, err)
	a := &app{t: t, dir: t.TempDir()}
	check(t, txtar.Write(archive, a.dir))
	a.env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + a.dir}, env...)
	return a
}

// beside returns the real folder of a program, which holds the rest of its installation.
func beside(t *testing.T, program string) string {
	testkit.Need(t, program)
	path, err := exec.LookPath(program)
	check(t, err)
	path, err = filepath.EvalSymlinks(path)
	check(t, err)
	return filepath.Dir(path)
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func (a *app) run(args ...string) string {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = a.dir, a.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		a.t.Fatalf("%s: %v\n%s", args, err, out)
	}
	return string(out)
}

// serve starts a server, and returns its origin once it listens.
func (a *app) serve(port string, args ...string) string {
	server, err := proc.Start(a.t.Context(), proc.Command{Args: args, Dir: a.dir, Env: a.env})
	check(a.t, err)
	a.t.Cleanup(server.Kill)
	go func() { _, _ = io.Copy(io.Discard, server.Stdout) }()
	eventually(a.t, args[0]+" listens", func() bool {
		select {
		case <-server.Done():
			a.t.Fatalf("%s ended: %s", args, server.Stderr())
		default:
		}
		connection, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && connection.Close() == nil
	})
	return "http://127.0.0.1:" + port
}

// acts returns what the app has done to the account, and forgets it.
func (a *app) acts() string {
	log := filepath.Join(a.dir, "acts.log")
	done, _ := os.ReadFile(log)
	_ = os.Remove(log)
	return strings.TrimSpace(string(done))
}

// tryApp declines an offer and the cancellation, then cancels from the address, and again by the saved file.
func tryApp(a *app, address string) {
	t, u := a.t, newUser(a.t).withModel(clicking("Switch to annual"))
	did := func(want string) {
		t.Helper()
		if got := a.acts(); got != want {
			t.Fatalf("the app did %q, want %q", got, want)
		}
	}
	mentions(t, u.run("n", "cancel", address, "--auto").is(cancel.HumanRejected, 1).asked(1).stderr, "pay $240 now")
	did("")
	u.model.Play(clicking("Continue", "Cancel membership"))
	u.run("y n", "cancel", address, "--auto").is(cancel.HumanRejected, 1).asked(2)
	did("")
	o := u.run("y y y y", "cancel", address, "--auto").is(cancel.Completed, 0).asked(3)
	did("cancel")
	u.run("y y y y", "cancel", o.ServiceFile).is(cancel.Completed, 0).asked(2)
	u.run("y", "cancel", o.ServiceFile).is(cancel.AlreadyCancelled, 0).asked(0)
	did("cancel")
}

func TestStreamlit(t *testing.T) {
	testkit.Need(t, "streamlit")
	a, port := newApp(t, "streamlit"), freePort(t)
	tryApp(a, a.serve(port, "streamlit", "run", "app.py", "--server.port", port))
}

func TestNextServerActions(t *testing.T) {
	modules := filepath.Join(beside(t, "next"), "..", "..", "..")
	a, port := newApp(t, "next", "NEXT_TELEMETRY_DISABLED=1"), freePort(t)
	check(t, os.Symlink(modules, filepath.Join(a.dir, "node_modules")))
	a.run("next", "build", "--webpack")
	tryApp(a, a.serve(port, "next", "start", "--hostname", "127.0.0.1", "--port", port)+"/account")
}

// signInByHand plays the person on Postorius's pages.
var signInByHand = typist(`form = document.querySelector('[name=password]')?.form;
	if (form) { form.login.value = 'ann'; form.password.value = '` + password + `'; form.submit() }
	else if (link = document.querySelector('a[href*="/login"]')) link.click(); else fetch('/signed-in')`)

func TestPostorius(t *testing.T) {
	bin, corePort, webPort := beside(t, "mailman"), freePort(t), freePort(t)
	a := newApp(t, "postorius", "CORE_PORT="+corePort, "PYTHONPATH=.", "DJANGO_SETTINGS_MODULE=settings", "PASSWORD="+password)
	python, config := filepath.Join(bin, "python"), filepath.Join(a.dir, "mailman.cfg")
	check(t, os.WriteFile(config, []byte(strings.NewReplacer("PORT", corePort, "HERE", a.dir).Replace(read(t, config))), 0o600))
	a.serve(corePort, filepath.Join(bin, "runner"), "--config", config, "--runner", "rest")
	a.run(python, "member.py", "create")
	web, err := url.Parse(a.serve(webPort, python, "-m", "django", "runserver", "--noreload", "127.0.0.1:"+webPort))
	check(t, err)

	var unsubscribes atomic.Int32
	var cue, signedIn atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(web)
	proxy.ModifyResponse = func(answer *http.Response) error {
		if !strings.HasPrefix(answer.Header.Get("Content-Type"), "text/html") || signedIn.Load() {
			return nil
		}
		page, err := io.ReadAll(answer.Body)
		answer.Header.Del("Content-Length")
		answer.Body = io.NopCloser(bytes.NewReader(append(page, signInByHand...)))
		return err
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/turn":
			_, _ = io.WriteString(w, map[bool]string{true: "yes"}[cue.Load()])
			return
		case r.URL.Path == "/signed-in":
			signedIn.Store(true)
			return
		case strings.Contains(r.URL.Path, "unsubscribe"):
			unsubscribes.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	received := func(want int32, member string) {
		t.Helper()
		if got, is := unsubscribes.Swap(0), a.run(python, "member.py", "show"); got != want || !strings.Contains(is, member) {
			t.Fatalf("%d requests to unsubscribe, want %d; Mailman says %s", got, want, is)
		}
	}
	address := front.URL + "/lists/news.lists.example/"
	u := newUser(t).withModel(clicking(`button "Unsubscribe`, `link "Unsubscribe`))

	// Signed out, the page offers to subscribe, as it does after a cancellation.
	guess := filepath.Join(u.home, "guess.yaml")
	check(t, os.WriteFile(guess, fmt.Appendf(nil, "start_url: %s\nsteps: [{click: Unsubscribe}]\nverify: {cancelled: Subscribe}", address), 0o600))
	u.run("", "cancel", guess).is(cancel.HumanRejected, 1)

	p := u.start("cancel", address, "--auto")
	p.await("press Enter", 1)
	cue.Store(true)
	eventually(t, "the person has signed in", signedIn.Load)
	p.answer("done n")
	keepsSecret(u, p.wait().is(cancel.HumanRejected, 1).asked(1))
	received(0, "member: True")

	o := u.run("y y y", "cancel", address, "--auto").is(cancel.Completed, 0).asked(2)
	received(1, "member: False")
	a.run(python, "member.py", "join")
	u.run("y y y", "cancel", o.ServiceFile).is(cancel.Completed, 0).asked(1)
	received(1, "member: False")
}
