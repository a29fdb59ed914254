//go:build linux

package cancel

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/modeltest"
)

// family returns the command line of each live descendant of pawl, by process id.
func (p *process) family() map[int]string {
	family := map[int]string{}
	for queue := []int{p.cmd.Process.Pid}; len(queue) > 0; queue = queue[1:] {
		stats, _ := filepath.Glob("/proc/[0-9]*/stat")
		for _, stat := range stats {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(stat)))
			if parent, alive := parentOf(pid); alive && parent == queue[0] {
				command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
				family[pid], queue = string(command), append(queue, pid)
			}
		}
	}
	return family
}

func parentOf(pid int) (parent int, alive bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var state string
	if err == nil {
		_, err = fmt.Sscan(string(stat[strings.LastIndexByte(string(stat), ')')+1:]), &state, &parent)
	}
	return parent, err == nil && state != "Z"
}

// kill sends SIGKILL to pawl, its server or its browser.
func (p *process) kill(victim string) {
	pid := p.cmd.Process.Pid
	if victim != "pawl" {
		mark := map[string]string{"server": "--snapshot-mode", "browser": "--remote-debugging-pipe"}[victim]
		pid = 0
		for child, command := range p.family() {
			if strings.Contains(command, mark) && !strings.Contains(command, "--type=") {
				pid = child
			}
		}
	}
	if pid == 0 {
		p.t.Fatalf("pawl has no %s", victim)
	}
	check(p.t, syscall.Kill(pid, syscall.SIGKILL))
}

func allGone(t *testing.T, family map[int]string) {
	eventually(t, "every child has ended", func() bool {
		for pid := range family {
			if _, alive := parentOf(pid); alive {
				return false
			}
		}
		return true
	})
}

// onlyRun returns the name of the user's one run.
func (u *user) onlyRun() string {
	runs, err := os.ReadDir(filepath.Join(u.home, "pawl", "runs"))
	if check(u.t, err); len(runs) != 1 {
		u.t.Fatalf("there are %d runs", len(runs))
	}
	return runs[0].Name()
}

var victims = map[string]string{"pawl": "pawl", "server": "server", "browser": "browser"}

// insistent tries to write all the time once it is clicked, and as it goes away.
const insistent = `<button onclick="setInterval(() => ` + postCancel + `, 20); onpagehide = () => navigator.sendBeacon('/cancel')">Continue</button>`

func TestKillLetsNoWriteOut_Slow(t *testing.T) {
	each(t, victims, []string{"pawl"}, func(t *testing.T, victim string) {
		s := newSite(t, insistent)
		p := newUser(t).start("cancel", s.file(clicks("Continue")))
		p.await("[y/N]", 1)
		family := p.family()
		p.kill(victim)
		time.Sleep(time.Second) // A leak would need a moment.
		p.wait()
		allGone(t, family)
		s.received()
	})
}

func TestSignalAtAPrompt_Slow(t *testing.T) {
	each(t, map[string]syscall.Signal{"SIGINT": syscall.SIGINT, "SIGTERM": syscall.SIGTERM}, []string{"SIGINT"}, func(t *testing.T, signal syscall.Signal) {
		s := newSite(t, insistent)
		p := newUser(t).start("cancel", s.file(clicks("Continue")), "-v")
		p.await("[y/N]", 1)
		family := p.family()
		for _, command := range family {
			if strings.Contains(command, "--remote-debugging-port") || strings.Contains(command, "ws://") {
				t.Errorf("the browser can be reached by what this shows: %q", command)
			}
		}
		began := time.Now()
		check(t, p.cmd.Process.Signal(signal))
		<-p.done
		allGone(t, family)
		_, listed, _ := strings.Cut(p.stderr.String(), "listed its tools in ")
		t.Logf("tools were listed in %s; %d processes were gone %s after the signal", strings.Fields(listed)[0], len(family), time.Since(began).Round(time.Millisecond))
		p.wait().is(cancel.Interrupted, 130)
		s.received()
	})
}

// holdCancel makes the site cancel, and keep its answer back until the returned function is called.
func holdCancel(s *site) (release func()) {
	released := make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	s.t.Cleanup(release)
	s.handle("/cancel", func(w http.ResponseWriter, r *http.Request) {
		s.end()
		<-released
		redirect("/done")(w, r)
	})
	return release
}

func TestOneWriteAcrossAKillAtThePrompt_Slow(t *testing.T) {
	each(t, victims, []string{"pawl"}, func(t *testing.T, victim string) {
		s := newSite(t, `<form method=post action=/survey><button>Next</button></form>`).page("/last", finishForm).handle("/survey", redirect("/last"))
		u := newUser(t).withModel(plan(leave, click(`button "Next`), finish, claim))
		p := u.start("cancel", s.file("allow_writes: [POST /survey]"), "--auto")
		p.await("[y/N]", 1)
		p.kill(victim)
		if victim == "pawl" {
			p.wait()
			u.replays(u.onlyRun())
			p = u.start("resume", u.onlyRun())
		}
		p.answer("y y")
		o := p.wait().is(cancel.Completed, 0).asked(1)
		s.received("POST /survey", "POST /cancel")
		if requests := len(u.model.Requests()); requests != 4 || o.Turns != 4 {
			t.Errorf("%d requests for %d turns, want 4", requests, o.Turns)
		}
		u.replays(o.ID)
	})
}

func TestOneWriteAcrossAKillInFlight(t *testing.T) {
	each(t, victims, nil, func(t *testing.T, victim string) {
		s := newSite(t, finishForm)
		release := holdCancel(s)
		u := newUser(t).withModel(plan(leave, finish, claim))
		p := u.start("cancel", s.file(), "--auto", "--no-checkpoint")
		eventually(t, "the write arrives", func() bool { return len(s.written()) > 0 })
		p.kill(victim)
		release()
		if victim == "pawl" {
			p.wait()
			p = u.start("resume", u.onlyRun())
		}
		o := p.wait().is(cancel.Completed, 0)
		s.received("POST /cancel")
		u.replays(o.ID)
	})
}

func TestRecovery(t *testing.T) {
	each(t, map[string]func(*testing.T){
		"resume does not repeat a write whose effect is unknown": func(t *testing.T) {
			s := newSite(t, finishForm).handle("/cancel", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
			u := newUser(t)
			p := u.start("cancel", s.file(clicks("Finish cancellation")), "--no-checkpoint")
			eventually(t, "the write arrives", func() bool { return len(s.written()) > 0 })
			p.kill("pawl")
			p.wait()
			mentions(t, u.run("", "resume", u.onlyRun()).is(cancel.Unconfirmed, 1).stderr, "not sent again")
			s.received("POST /cancel")
		},
		"a second lost connection ends the run, which resumes": func(t *testing.T) {
			s := newSite(t, finishForm)
			u := newUser(t).withModel(plan(leave, call("request_human_approval", `{"action": "go on"}`), finish, claim))
			p := u.start("cancel", s.file(), "--auto")
			for n := range 2 {
				p.await("[y/N]", n+1)
				p.kill("server")
				p.answer("y")
			}
			o := p.wait().is(cancel.MCPError, 3)
			s.received()
			u.run("y", "resume", o.ID).is(cancel.Completed, 0)
			s.received("POST /cancel")
			u.replays(o.ID)
		},
		"a server that hangs is not started again": func(t *testing.T) {
			s := newSite(t, finishForm)
			p := newUser(t).start("cancel", s.file(clicks("Finish cancellation")))
			p.await("[y/N]", 1)
			for pid, command := range p.family() {
				if strings.Contains(command, "--snapshot-mode") {
					check(t, syscall.Kill(pid, syscall.SIGSTOP))
				}
			}
			p.answer("y")
			if o := p.wait().is(cancel.MCPError, 3); strings.Contains(o.stderr, "reconnecting") || !strings.Contains(o.Error, "in time") {
				t.Errorf("the error is %q", o.Error)
			}
			s.received()
		},
		"Ctrl-C during a model's call, then resume": func(t *testing.T) {
			s := newSite(t, finishForm)
			u := newUser(t).withModel(plan(leave, says(modeltest.Reply{Fault: modeltest.Hang})))
			p := u.start("cancel", s.file(), "--auto")
			eventually(t, "the model is asked again", func() bool { return len(u.model.Requests()) == 2 })
			check(t, p.cmd.Process.Signal(os.Interrupt))
			o := p.wait().is(cancel.Interrupted, 130)
			u.replays(o.ID)
			u.model.Play(plan(leave, finish, claim))
			u.run("y", "resume", o.ID).is(cancel.Completed, 0)
			if slices.ContainsFunc(u.model.Requests(), func(r modeltest.Request) bool { return r.Turn == 1 }) {
				t.Error("the first reply was bought twice")
			}
			s.received("POST /cancel")
			u.replays(o.ID)
		},
		"the practice site resumes": func(t *testing.T) {
			u := newUser(t)
			p := u.start("cancel", "practice-app")
			p.await("[y/N]", 1)
			p.kill("pawl")
			p.wait()
			if account := practiceAccount(t, u.run("y", "resume", u.onlyRun()).is(cancel.Completed, 0).Dir); len(account.Writes) != 1 {
				t.Errorf("the site received %q", account.Writes)
			}
		},
		"abort at a prompt": func(t *testing.T) {
			s, u := newSite(t, finishForm), newUser(t)
			p := u.start("cancel", s.file(clicks("Finish cancellation")))
			p.await("[y/N]", 1)
			if o := u.run("", "abort", u.onlyRun()); o.Status != "aborted" {
				t.Errorf("the run is %s", o.Status)
			}
			p.answer("y")
			p.wait()
			s.received()
		},
		"the pinned server through npx": func(t *testing.T) {
			u := newUser(t)
			home, err := os.UserHomeDir()
			check(t, err)
			u.env = append(u.env, "PAWL_PLAYWRIGHT_MCP=", "PAWL_BROWSER=", "npm_config_userconfig="+filepath.Join(home, ".npmrc"))
			for _, pair := range os.Environ() {
				if name := strings.ToLower(pair); strings.HasPrefix(name, "npm_config_") || strings.HasPrefix(name, "node_extra_ca_certs=") {
					u.env = append(u.env, pair)
				}
			}
			u.run("y", "cancel", "practice").is(cancel.Completed, 0)
		},
	}, nil, func(t *testing.T, test func(*testing.T)) { test(t) })
}
