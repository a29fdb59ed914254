//go:build full

package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/cli/fleet"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/testkit"
)

const fleetKey = "made-up-fleet-key"

// A platform is a real Temporal server, a scripted model, and bare repositories of the project "sums".
type platform struct {
	testing.TB
	dir, port string
	remotes   []string
	model     *modeltest.Server
	server    *exec.Cmd
}

func newPlatform(t testing.TB, repos int, replyTime string) *platform {
	testkit.Need(t, "temporal", "bwrap")
	script, err := modeltest.Parse(strings.ReplaceAll(sumsModel, "\ncall edit_file", "\ndelay "+replyTime+"\ncall edit_file"))
	if err != nil {
		t.Fatal(err)
	}
	p := &platform{TB: t, dir: t.TempDir(), model: modeltest.New(t, script)}
	source := sumsRepo(t)
	for i := range repos {
		p.remotes = append(p.remotes, filepath.Join(p.dir, fmt.Sprintf("repo%d.git", i)))
		testkit.Git(t, p.dir, "clone", "-q", "--bare", source, p.remotes[i])
	}
	testkit.Write(t, p.dir, map[string]string{"list.txt": strings.Join(p.remotes, "\n") + "\n"})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, p.port, _ = net.SplitHostPort(listener.Addr().String())
	_ = listener.Close()
	p.startServer()
	return p
}

func (p *platform) command(home string, args ...string) *exec.Cmd {
	command := exec.Command(args[0], args[1:]...)
	command.Dir = p.dir
	command.Env = append(userEnv(filepath.Join(p.dir, home)), "TEMPORAL_ADDRESS=127.0.0.1:"+p.port, "OPENAI_BASE_URL="+p.model.URL+"/v1", "OPENAI_API_KEY="+fleetKey)
	return command
}

func (p *platform) start(home string, args ...string) *exec.Cmd {
	command := p.command(home, args...)
	if err := command.Start(); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { kill(command) })
	return command
}

func kill(command *exec.Cmd) {
	_ = command.Process.Kill()
	_ = command.Wait()
}

func (p *platform) startServer() {
	p.server = p.start("server", "temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", p.port, "--db-filename", "temporal.db")
	p.await("the server", func() bool { return p.command("user", "temporal", "workflow", "count").Run() == nil })
}

func (p *platform) startWorker(name string, flags ...string) *exec.Cmd {
	return p.start(name, append([]string{"pawl", "fleet", "worker"}, flags...)...)
}

func (p *platform) await(what string, happened func() bool) {
	for deadline := time.Now().Add(10 * time.Minute); !happened(); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			p.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (p *platform) fleet(args ...string) *fleet.Status {
	status := &fleet.Status{}
	out, err := p.command("user", append([]string{"pawl", "fleet", "--json"}, args...)...).Output()
	if err != nil || json.Unmarshal(out, status) != nil {
		p.Fatalf("pawl fleet %v: %v\n%s", args, err, out)
	}
	return status
}

func (p *platform) awaitStatus(what string, holds func(*fleet.Status) bool) (status *fleet.Status) {
	p.await(what, func() bool {
		// A server that has just been restarted may not answer yet.
		out, err := p.command("user", "pawl", "fleet", "status", "--json").Output()
		status = &fleet.Status{}
		return err == nil && json.Unmarshal(out, status) == nil && holds(status)
	})
	return status
}

const scripted = "--model=openai:" + modeltest.ModelName

func TestACampaignSurvivesALostWorkerAndARestartedServer(t *testing.T) {
	p := newPlatform(t, 30, "500ms")
	// The last entry leads to the model's own port, which serves no repository.
	withLogin := strings.Replace(p.model.URL, "//", "//ann:made-up-password@", 1) + "/missing.git"
	testkit.Write(t, p.dir, map[string]string{"list.txt": strings.Join(append(p.remotes, withLogin), "\n")})
	doomed := p.startWorker("one")
	p.startWorker("two")
	p.startWorker("three")
	p.fleet("run", "list.txt", "--push", "--detach", scripted)

	p.awaitStatus("busy workers", func(s *fleet.Status) bool { return s.Count(run.Done) >= 3 && s.Count(run.Running) >= 6 })
	kill(doomed)
	p.awaitStatus("the middle", func(s *fleet.Status) bool { return s.Count(run.Done) >= 12 })
	kill(p.server)
	p.startServer()
	status := p.awaitStatus("the end", (*fleet.Status).Ended)

	retried := 0
	for i, remote := range p.remotes {
		repo := status.Repos[i]
		if retried += repo.Attempts - 1; repo.Status != run.Done || repo.Counts != (fix.Counts{Found: 4, Fixed: 4}) {
			t.Fatalf("%s: %+v", remote, repo)
		}
		if branches := testkit.Git(t, remote, "for-each-ref", "--format=%(refname:short)"); branches != "main\n"+*repo.Branch {
			t.Errorf("%s has the branches %q", remote, branches)
		}
		if changed := testkit.Git(t, remote, "diff", "--shortstat", "main", *repo.Branch); !strings.Contains(changed, "4 insertions") {
			t.Errorf("%s: %s", remote, changed)
		}
	}
	if retried == 0 || status.Repos[30].Status != run.Failed {
		t.Errorf("%d attempts were made again, and the missing repository is %s", retried, status.Repos[30].Status)
	}

	history, err := p.command("user", "temporal", "workflow", "show", "--workflow-id", status.Campaign, "--output", "json").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, payload := range regexp.MustCompile(`"data":\s*"([^"]+)"`).FindAllSubmatch(history, -1) {
		decoded, _ := base64.StdEncoding.DecodeString(string(payload[1]))
		history = append(history, decoded...)
	}
	for text, wanted := range map[string]bool{"missing.git": true, "spelling": true, "made-up-password": false, fleetKey: false, "Prints t": false, "echo $((": false} {
		if bytes.Contains(history, []byte(text)) != wanted {
			t.Errorf("the history holds %q: %v", text, !wanted)
		}
	}
}

func TestAnInterruptCancelsTheCampaign(t *testing.T) {
	p := newPlatform(t, 4, "1h")
	p.startWorker("one")
	following := p.start("user", "pawl", "fleet", "run", "list.txt", "--push", scripted)
	p.await("a request", func() bool { return len(p.model.Requests()) > 0 })
	_ = following.Process.Signal(os.Interrupt)
	if _ = following.Wait(); following.ProcessState.ExitCode() != 130 {
		t.Errorf("the command exited %d", following.ProcessState.ExitCode())
	}
	if status := p.awaitStatus("the end", (*fleet.Status).Ended); status.Status != run.Aborted || status.Count(run.Aborted) != 4 {
		t.Errorf("the campaign is %+v", status)
	}
}

// BenchmarkThreeWorkers gives how many times as fast three workers are as one, at 2 s a reply.
func BenchmarkThreeWorkers(b *testing.B) {
	p := newPlatform(b, 30, "2s")
	campaign := func(workers ...string) time.Duration {
		queue := fmt.Sprint("--queue=", len(workers))
		for _, name := range workers {
			defer kill(p.startWorker(name, queue))
		}
		started := time.Now()
		if status := p.fleet("run", "list.txt", "-j", "1", queue, scripted); status.Counts.Fixed != 4*len(p.remotes) {
			b.Fatalf("the campaign gave %+v", status.Counts)
		}
		return time.Since(started)
	}
	for b.Loop() {
		three, one := campaign("one", "two", "three"), campaign("one")
		b.ReportMetric(one.Seconds(), "s-for-one")
		b.ReportMetric(three.Seconds(), "s-for-three")
		b.ReportMetric(one.Seconds()/three.Seconds(), "times-as-fast")
	}
}
