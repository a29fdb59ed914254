package app

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/build"
	"github.com/pawl/pawl/internal/build/profile"
	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/testkit"
)

// A player answers prompts at random, well or badly, as a model or as a person. Each piece of code
// that it writes has a serial number, by which it knows what it has passed in review.
type player struct {
	mu     sync.Mutex
	random *rand.Rand
	serial int
	passed map[string]bool
}

const isHealthy = "set -e\ngrep -q health=good state.sh\n"

var serialInPatch = regexp.MustCompile(`(?m)^\+(serial=\d+)$`)

func (p *player) pick(choices ...string) string { return choices[p.random.IntN(len(choices))] }

func (p *player) code() string {
	p.serial++
	return fmt.Sprintf("serial=%d\nhealth=%s\n", p.serial, p.pick("good", "good", "good", "bad"))
}

func (p *player) answer(prompt string) string {
	switch {
	case strings.Contains(prompt, "DECISION: <"):
		return p.pick("DECISION: APPROVED", "DECISION: APPROVED", "DECISION: APPROVED", "not approved")
	case p.random.IntN(8) == 0:
		return p.pick("", "All done.", "```\n# ../outside.sh\nx\n```")
	case strings.Contains(prompt, "Review the change below"):
		verdict := p.pick("PASS\nissues_critical: 0", "PASS\nissues_critical: 0", "PASS\nissues_critical: 1", "FAIL\nissues_critical: 0")
		if verdict == "PASS\nissues_critical: 0" {
			p.passed[serialInPatch.FindStringSubmatch(prompt)[1]] = true
		}
		return "@@@REVIEW_META\nverdict: " + verdict + "\nissues_total: 1\nmissing_inputs: 0\n@@@\n"
	case strings.Contains(prompt, "Write a plan"):
		return "Change state.sh."
	}
	return "```sh\n# state.sh\n" + p.code() + "```\n```sh\n# test.sh\n" + isHealthy + "grep -q serial state.sh\n```\n"
}

func (p *player) reply(request modeltest.Request) modeltest.Reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.random.IntN(10) == 0 {
		return modeltest.Reply{Status: 400}
	}
	return modeltest.Say(p.answer(request.Task()))
}

// meddle edits an approved file, and says what it did.
func (p *player) meddle(t *testing.T, r *build.Result) string {
	name, content := "plan.md", fmt.Sprintf("Change state.sh, take %d.", p.random.Int())
	if n := len(r.Iterations); n > 0 && p.random.IntN(2) == 0 {
		name, content = fmt.Sprintf("iteration-%d/code/state.sh", n), p.code()
	}
	if _, isApproved := r.Hashes[name]; !isApproved || r.Status.Ended() {
		return "nothing"
	}
	testkit.Write(t, r.Dir, map[string]string{name: content})
	return name
}

var buildSeeds = flag.Uint64("build-seeds", 16, "how many builds to play with random commands")

func TestBuildUnderRandomCommands_Slow(t *testing.T) {
	dir := testkit.Repo(t, map[string]string{
		"state.sh":  "health=good\n",
		"test.sh":   isHealthy,
		"pawl.yaml": "checks: []\ntests:\n  - run: sh test.sh\n",
	})
	home, endings := t.TempDir(), map[run.Status]int{}
	for seed := range *buildSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := &player{random: rand.New(rand.NewPCG(seed, 6)), passed: map[string]bool{}}
			a := &App{Dir: dir, Store: run.Store{Home: home}, User: modeltest.New(t, p.reply).User()}
			r := playBuild(t, a, p)
			endings[r.Status]++
			if replay, err := a.Replay(t.Context(), r.ID); err != nil || !replay.Same {
				t.Errorf("replay: %+v, %v", replay, err)
			}
		})
	}
	t.Log(endings)
	if endings[run.Done] < 5 || endings[run.Aborted] == 0 || endings[run.Failed] == 0 {
		t.Errorf("too few endings of some kind were tried: %v", endings)
	}
}

func playBuild(t *testing.T, a *App, p *player) *build.Result {
	options := BuildOptions{Typed: profile.ParseInputs([]string{"task=Count"}), Sandbox: "off", MaxIterations: 2 + p.random.IntN(2)}
	options.Approver, options.MaxRetries = p.pick(build.Manual, build.Skip, modeltest.ModelName), new(p.random.IntN(2))
	for _, phase := range build.Phases {
		options.Providers = append(options.Providers, phase.Role()+":"+p.pick(build.Manual, modeltest.ModelName))
	}
	view, err := a.Build(t.Context(), options)
	if view == nil {
		t.Fatal(err)
	}
	r := view.(*build.Result)
	for commands, afterEnd := 0, 0; commands < 30 && afterEnd < 3; commands++ {
		before := r
		command := giveRandomCommand(t, a, p, r)
		if view, err = a.Status(r.ID); err != nil {
			t.Fatal(err)
		}
		r = view.(*build.Result)
		t.Logf("%s: %s at %s: %s", command, r.Status, r.Position, r.LastError)
		if n := len(r.Iterations); n > 0 && r.Iterations[n-1].Proof != nil {
			t.Log(r.Iterations[n-1].Proof.Faults().Reason())
		}
		if before.Status.Ended() {
			if afterEnd++; !r.Updated.Equal(before.Updated) {
				t.Fatalf("%s moved a run that had ended", command)
			}
		}
		if r.Status == run.Error && !strings.Contains(r.LastError, "400") {
			t.Fatal("an error that is not the model's")
		}
		checkBuild(t, a.Dir, r, p)
	}
	return r
}

func giveRandomCommand(t *testing.T, a *App, p *player, r *build.Result) string {
	ctx := t.Context()
	a.Started = time.Now()
	// A command's own error is not the point: many are refused, rightly.
	switch n := p.random.IntN(50); {
	case n < 1:
		_, _ = a.Abort(ctx, r.ID)
		return "abort"
	case n < 5:
		_, _ = a.Resume(ctx, r.ID, 0)
		return "resume"
	case n < 9:
		_, _ = a.Answer(ctx, r.ID, Answer{Feedback: "Again."})
		return "reject"
	case n < 15:
		return "edit " + p.meddle(t, r)
	case n < 30 || r.ChangedFile != "" || r.Status.Ended():
		_, _ = a.Answer(ctx, r.ID, Answer{Approve: true})
		return "approve"
	}
	prompt, err := os.ReadFile(r.PromptFile)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = a.Answer(ctx, r.ID, Answer{Approve: true, Response: []byte(p.answer(string(prompt)))})
	return "approve --response"
}

// checkBuild takes the player's word and git's for what was proved and reviewed, not the run's.
func checkBuild(t *testing.T, dir string, r *build.Result, p *player) {
	branch := testkit.Git(t, dir, "branch", "--list", "pawl/build-"+r.ID)
	if (branch != "") != (r.Status == run.Done) {
		t.Fatalf("the run is %s, and its branch is %q", r.Status, branch)
	}
	if branch == "" {
		return
	}
	serial, health, _ := strings.Cut(testkit.Git(t, dir, "show", branch+":state.sh"), "\n")
	if health != "health=good" || !p.passed[serial] {
		t.Fatalf("done with %s and %s; the reviews passed %v", serial, health, p.passed)
	}
	plan, err := os.ReadFile(filepath.Join(r.Dir, "plan.md"))
	hash := fmt.Sprintf("%x", sha256.Sum256(plan))
	if err != nil || !slices.ContainsFunc(r.Decisions, func(d build.Decision) bool { return d.Approved && d.Phase == build.Plan && d.SHA256 == hash }) {
		t.Fatalf("done with a plan that nobody approved: %q, %v", plan, err)
	}
}

// TestStoredBuildOfFormat1 opens a run that an earlier pawl wrote. Never regenerate it.
func TestStoredBuildOfFormat1(t *testing.T) {
	a := &App{Store: run.Store{Home: t.TempDir()}}
	if err := os.CopyFS(filepath.Join(a.Store.Home, "runs", "0123456789"), os.DirFS("testdata/format1/build")); err != nil {
		t.Fatal(err)
	}
	view, err := a.Status("0")
	if err != nil {
		t.Fatal(err)
	}
	r := view.(*build.Result)
	if r.Status != run.Done || r.Branch == nil || r.Plan != "Add farewell to greet.sh.\n" || len(r.Iterations) != 3 || r.Usage.ModelCalls != 7 {
		t.Fatalf("got %+v", r)
	}
	refused, failed, last := r.Iterations[0], r.Iterations[1], r.Iterations[2]
	if refused.Proof.Verdict != proof.Refused || failed.Verdict.Pass || failed.Review != "Add a note." || !last.Verdict.Pass || !strings.Contains(last.Patch, "+farewell") {
		t.Errorf("got %+v", r.Iterations)
	}
	if rejection := r.Decisions[1]; rejection.Approved || rejection.Feedback != "Name the file." || r.Hashes["iteration-3/code/NOTES.md"] == "" {
		t.Errorf("got %+v and %v", rejection, r.Hashes)
	}
	if log, err := a.Log("0"); err != nil || len(log.Calls) != 2 || log.Calls[0].Tool != "write_file" {
		t.Errorf("got %+v, %v", log, err)
	}
}
