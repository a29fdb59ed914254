package hook

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/testkit"
)

// An agent works in a repository where every change gets one verdict. The real proof is tested through the binary.
type agent struct {
	*testing.T
	hook    Hook
	verdict proof.Verdict
	edits   int
	// bases are the trees that the proof was asked to judge against.
	bases []string
}

func newAgent(t *testing.T, verdict proof.Verdict) *agent {
	t.Setenv("CLAUDE_PROJECT_DIR", "")
	a := &agent{T: t, verdict: verdict}
	a.hook = Hook{Dir: testkit.Repo(t, map[string]string{"a.txt": "a", "sub/b.txt": "b"}), StateDir: t.TempDir(), Look: look, Prove: func(_ context.Context, _, base string) (*proof.Proof, error) {
		if a.bases = append(a.bases, base); a.verdict == "" {
			return nil, errors.New("no linter")
		}
		return &proof.Proof{Verdict: a.verdict, Warnings: []string{"a limit"}, Obligations: []proof.Obligation{{Name: proof.Tests, Faults: []proof.Fault{{Detail: "the cause"}}}}}, nil
	}}
	return a
}

func look(ctx context.Context, dir string) (git.Snapshot, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return git.Snapshot{}, err
	}
	defer repo.Close()
	return repo.SnapshotAll(ctx)
}

func (a *agent) edit() {
	a.edits++
	testkit.Write(a, a.hook.Dir, map[string]string{"a.txt": fmt.Sprint(a.edits)})
}

func (a *agent) send(event string, continued bool) Reply {
	a.Helper()
	reply, err := a.hook.Handle(a.Context(), Payload{Session: "../s", Event: event, Continued: continued})
	if err != nil {
		a.Fatal(err)
	}
	return reply
}

func TestOnlyARefusalBlocks(t *testing.T) {
	for verdict, want := range map[proof.Verdict][2]bool{proof.Proved: {}, proof.Refused: {true, false}, proof.Review: {false, true}, proof.Undecided: {false, true}} {
		a := newAgent(t, verdict)
		a.edit()
		reply := a.send(stopEvent, false)
		if said := reply.Reason + reply.Message; !strings.Contains(said, "- a limit\n- no sandbox") {
			t.Errorf("%s: its limits are missing from %q", verdict, said)
		}
		if got := [2]bool{strings.Contains(reply.Reason, "the cause"), strings.Contains(reply.Message, "the cause")}; got != want || (reply.Decision == "block") != want[0] {
			t.Errorf("%s: %+v", verdict, reply)
		}
	}
}

func TestBlockingEndsAndStartsAgainNextTurn(t *testing.T) {
	a := newAgent(t, proof.Refused)
	a.edit()
	blocked := ""
	for _, continued := range "-+++++++-+" {
		blocked += map[string]string{"block": "B", "": "."}[a.send(stopEvent, continued == '+').Decision]
	}
	if blocked != "BBBBB...BB" {
		t.Error(blocked)
	}
}

func TestTheAgentAnswersForItsOwnWorkAlone(t *testing.T) {
	a := newAgent(t, proof.Refused)
	a.edit()
	a.send(promptEvent, false)
	if reply := a.send(stopEvent, false); reply != (Reply{}) || len(a.bases) > 0 {
		t.Fatalf("the person's work was judged: %+v", reply)
	}
	a.send(promptEvent, false)
	a.edit()
	testkit.Git(t, a.hook.Dir, "commit", "-qam", "hidden")
	// The person interrupts, and prompts again.
	a.send(promptEvent, false)
	if reply := a.send(stopEvent, false); reply.Decision != "block" || testkit.Git(t, a.hook.Dir, "show", a.bases[0]+":a.txt") != "1" {
		t.Fatalf("%+v against %v", reply, a.bases)
	}
}

func TestAFailureNeverBlocks(t *testing.T) {
	noProof, noState := newAgent(t, ""), newAgent(t, proof.Refused)
	noState.hook.StateDir = filepath.Join(noState.hook.Dir, "a.txt")
	for _, a := range []*agent{noProof, noState} {
		a.edit()
		if reply, err := a.hook.Handle(t.Context(), Payload{Event: stopEvent}); err == nil || reply != (Reply{}) {
			t.Errorf("%+v, %v", reply, err)
		}
	}
}

func TestTheProjectIsWhereTheSessionStarted(t *testing.T) {
	a, worktree := newAgent(t, proof.Proved), testkit.Repo(t, nil)
	t.Setenv("CLAUDE_PROJECT_DIR", a.hook.Dir)
	for cwd, want := range map[string]string{filepath.Join(a.hook.Dir, "sub"): a.hook.Dir, t.TempDir(): a.hook.Dir, worktree: worktree} {
		if got := a.hook.projectDir(t.Context(), Payload{Cwd: cwd}); got != want {
			t.Errorf("from %s: got %s, want %s", cwd, got, want)
		}
	}
}

func TestMalformedPayloads(t *testing.T) {
	for _, input := range []string{"", "{", "null", "[]", "{}", "hello", `{"cwd": 7}`} {
		if _, err := ReadPayload(strings.NewReader(input)); err == nil {
			t.Errorf("%q passed", input)
		}
	}
}
