package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/testkit"
)

// A greeterBuild is the greeter in a repository of its own, with a model that needs three iterations for it.
type greeterBuild struct {
	t         *testing.T
	dir, work string
	model     *modeltest.Server
}

func newGreeterBuild(t *testing.T) *greeterBuild {
	testkit.Need(t, "bwrap")
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join("testdata/build", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	files, answers := map[string]string{}, map[string]modeltest.Reply{}
	for _, name := range []string{"greet.sh", "test.sh", "pawl.yaml"} {
		files[name] = read("greeter/" + name)
	}
	for _, name := range []string{"plan", "broken", "code", "pass", "fail"} {
		answers[name] = modeltest.Say(read("answers/" + name + ".md"))
	}
	script := func(request modeltest.Request) modeltest.Reply {
		says := func(words string) bool { return strings.Contains(request.Task(), words) }
		switch {
		case says("You are the planner"):
			return answers["plan"]
		case says("You are the generator"):
			return answers["broken"]
		case says("The engine refused"):
			return answers["code"]
		case says("You are the reviser") && request.Turn == 1:
			return modeltest.Calls("write_file", `{"path": "NOTES.md", "content": "Says goodbye."}`)
		case says("You are the reviser"):
			return modeltest.Calls("complete", `{"summary": "Noted."}`)
		case says("NOTES.md"):
			return answers["pass"]
		}
		return answers["fail"]
	}
	return &greeterBuild{t: t, dir: testkit.Repo(t, files), work: t.TempDir(), model: modeltest.New(t, script)}
}

func (g *greeterBuild) command(args ...string) *exec.Cmd {
	command := exec.Command("pawl", append(args, "--json")...)
	command.Dir = g.dir
	command.Env = append(userEnv(g.work), "OPENAI_BASE_URL="+g.model.URL+"/v1", "PAWL_MODEL=openai:"+modeltest.ModelName)
	return command
}

type buildView struct{ Run, Status, Phase, Stage, Branch string }

func (g *greeterBuild) run(args ...string) (view buildView) {
	out, err := g.command(args...).Output()
	if err != nil || json.Unmarshal(out, &view) != nil {
		g.t.Fatalf("pawl %v: %v\n%s", args, err, out)
	}
	return view
}

// journal returns the name of the only run and its whole records so far.
func (g *greeterBuild) journal() (id string, records []byte) {
	found, _ := filepath.Glob(filepath.Join(g.work, ".home/pawl/runs/[0-9a-f]*/journal.jsonl"))
	if len(found) == 0 {
		return "", nil
	}
	records, _ = os.ReadFile(found[0])
	return filepath.Base(filepath.Dir(found[0])), records[:bytes.LastIndexByte(records, '\n')+1]
}

// killAt starts pawl and kills it once the journal has this many records.
func (g *greeterBuild) killAt(records int, args ...string) {
	command := g.command(args...)
	if err := command.Start(); err != nil {
		g.t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for len(ended) == 0 {
		if _, journal := g.journal(); bytes.Count(journal, []byte("\n")) >= records {
			_ = command.Process.Kill() // It may just have ended.
			break
		}
		time.Sleep(200 * time.Microsecond)
	}
	<-ended
}

func TestBuildSurvivesKill_Slow(t *testing.T) { killBuilds(t, 20) }

// killBuilds kills a build after every so many records of its journal, and after each of the last, which deliver.
func killBuilds(t *testing.T, stride int) {
	t.Parallel()
	start := []string{"build", "--task", "Farewell", "--approver", "skip", "--apply"}
	whole := newGreeterBuild(t)
	want := testkit.Git(t, whole.dir, "rev-parse", whole.run(start...).Branch+"^{tree}")
	_, journal := whole.journal()
	replies, length := len(whole.model.Requests()), bytes.Count(journal, []byte("\n"))

	for records := 2; records < length; records++ {
		if records%stride != 0 && records < length-4 {
			continue
		}
		t.Run(fmt.Sprint("after record ", records), func(t *testing.T) {
			g := newGreeterBuild(t)
			g.killAt(records, start...)
			id, journal := g.journal()
			if status := g.run("status", id).Status; status != "interrupted" && status != "done" {
				t.Errorf("a killed run is %s", status)
			}
			// A second server, since the first may yet read a request of the dead process.
			g.model = newGreeterBuild(t).model
			view := g.run("resume", id)
			if view.Status != "done" || testkit.Git(t, g.dir, "rev-parse", view.Branch+"^{tree}") != want {
				t.Fatalf("resumed to %+v, with another tree", view)
			}
			if kept, bought := bytes.Count(journal, []byte(`"kind":"model-reply"`)), len(g.model.Requests()); kept+bought != replies {
				t.Errorf("%d replies were kept and %d bought, where %d make a build", kept, bought, replies)
			}
			if commits := testkit.Git(t, g.dir, "rev-list", "--count", "--all"); commits != "2" {
				t.Errorf("the repository has %s commits", commits)
			}
			testkit.Git(t, g.dir, "add", "-A")
			if testkit.Git(t, g.dir, "write-tree") != want {
				t.Error("the working tree is not the result")
			}
		})
	}
}

func TestOfTwoApprovalsOneActs(t *testing.T) {
	t.Parallel()
	g := newGreeterBuild(t)
	id := g.run("build", "--task", "Farewell").Run
	refused := make(chan struct{})
	g.model.Play(func(modeltest.Request) modeltest.Reply {
		<-refused
		return modeltest.Say("A plan.")
	})
	codes := make(chan int)
	for range 2 {
		go func() {
			command := g.command("approve", id)
			_ = command.Run() // The exit code tells.
			codes <- command.ProcessState.ExitCode()
		}()
	}
	got := []int{<-codes}
	close(refused)
	got = append(got, <-codes)
	if view := g.run("status", id); !slices.Equal(got, []int{2, 0}) || view.Phase != "plan" || view.Stage != "response" || len(g.model.Requests()) != 1 {
		t.Errorf("exit codes %v left %+v after %d requests", got, view, len(g.model.Requests()))
	}
}
