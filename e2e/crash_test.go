package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/testkit"
)

// killPoints is raised by the tag "full".
var killPoints = 12

// sumsModel mends one function at once, and the other after a refusal.
const sumsModel = `
when task add.sh turn 1
call edit_file {"path": "lib/add.sh", "start_line": 3, "end_line": 3, "new_content": "\techo $(($1 * $2))"}
call complete {"summary": "wrong"}
when task add.sh
call edit_file {"path": "lib/add.sh", "old_text": "*", "new_text": "+"}
call complete {"summary": "right"}
when task less.sh
call edit_file {"path": "lib/less.sh", "start_line": 3, "end_line": 3, "new_content": "\techo $(($1 - $2))"}
call complete {"summary": "right"}
`

// A sumsUser has the project "sums", an empty home and a scripted model.
type sumsUser struct {
	t          *testing.T
	home, repo string
	model      *modeltest.Server
}

func newSumsUser(t *testing.T) *sumsUser {
	script, err := modeltest.Parse(sumsModel)
	if err != nil {
		t.Fatal(err)
	}
	return &sumsUser{t: t, home: t.TempDir(), repo: sumsRepo(t), model: modeltest.New(t, script)}
}

func sumsRepo(t testing.TB) string {
	repo := testkit.Repo(t, nil)
	if err := unpackProject("sums", repo); err != nil {
		t.Fatal(err)
	}
	testkit.Git(t, repo, "add", "-A")
	testkit.Git(t, repo, "commit", "-qm", "sums")
	return repo
}

func (u *sumsUser) command(args ...string) *exec.Cmd {
	command := exec.Command("pawl", append(args, "--json")...)
	command.Dir = u.repo
	command.Env = append(userEnv(u.home), "OPENAI_BASE_URL="+u.model.URL+"/v1", "PAWL_MODEL=openai:"+modeltest.ModelName)
	return command
}

func (u *sumsUser) pawl(args ...string) (result fix.Result) {
	u.t.Helper()
	out, err := u.command(args...).Output()
	if err != nil || json.Unmarshal(out, &result) != nil {
		u.t.Errorf("pawl %v: %v\n%s", args, err, out)
	}
	return result
}

// journal returns the run's id and its records so far.
func (u *sumsUser) journal() (id string, records []byte) {
	paths, _ := filepath.Glob(filepath.Join(u.home, ".home", "pawl", "runs", "[0-9a-f]*", "journal.jsonl"))
	if len(paths) == 0 {
		return "", nil
	}
	records, _ = os.ReadFile(paths[0])
	return filepath.Base(filepath.Dir(paths[0])), records
}

func (u *sumsUser) killAfter(records int, delay time.Duration, args ...string) {
	command := u.command(args...)
	if err := command.Start(); err != nil {
		u.t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for len(ended) == 0 {
		if _, journal := u.journal(); bytes.Count(journal, []byte("\n")) >= records {
			time.Sleep(delay)
			_ = command.Process.Kill()
			break
		}
		time.Sleep(time.Millisecond)
	}
	<-ended
}

func TestAKilledRunResumesToTheSameTree_Slow(t *testing.T) {
	t.Parallel()
	alone := newSumsUser(t)
	want := alone.pawl("fix", "--apply")
	_, journal := alone.journal()
	records := bytes.Count(journal, []byte("\n"))
	wantTree := testkit.Git(t, alone.repo, "rev-parse", want.Tip+"^{tree}")
	if want.Counts.Fixed != 4 {
		t.Fatalf("left alone, the run gave %+v", want.Counts)
	}
	for seed := range killPoints {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			u := newSumsUser(t)
			u.killAfter(2+random.IntN(records-2), time.Duration(random.IntN(4)*random.IntN(15))*time.Millisecond, "fix", "--apply")
			id, journal := u.journal()
			if status := u.pawl("status", id).Status; status != run.Interrupted && status != run.Done {
				t.Errorf("a killed run is %s", status)
			}
			unanswered := bytes.Count(journal, []byte(`"kind":"model-request"`)) - bytes.Count(journal, []byte(`"kind":"model-reply"`))

			got := u.pawl("resume", id)
			if tree := testkit.Git(t, u.repo, "rev-parse", *got.Branch+"^{tree}"); tree != wantTree || got.Counts != want.Counts || len(got.Commits) != len(want.Commits) {
				t.Errorf("the resumed run has the tree %s and %+v, want %s and %+v", tree, got.Counts, wantTree, want.Counts)
			}
			if diff := testkit.Git(t, u.repo, "diff", got.Tip); diff != "" {
				t.Errorf("the user's files differ from the branch:\n%s", diff)
			}
			// Only a request whose reply was not on record at the kill may be made again.
			if asked := len(u.model.Requests()); got.Usage.ModelCalls != want.Usage.ModelCalls || asked > want.Usage.ModelCalls+unanswered {
				t.Errorf("the model was asked %d times, %d of them in vain, and the run counts %d", asked, unanswered, got.Usage.ModelCalls)
			}
		})
	}
}

func TestTwoRunsInOneRepositoryDoNotDisturbEachOther(t *testing.T) {
	t.Parallel()
	u := newSumsUser(t)
	var results [2]fix.Result
	var running sync.WaitGroup
	for i, path := range []string{"lib/add.sh", "lib/less.sh"} {
		running.Go(func() { results[i] = u.pawl("fix", path) })
	}
	running.Wait()
	var changed []string
	for _, result := range results {
		if result.Counts.Fixed != 2 {
			t.Fatalf("a run gave %+v", result.Counts)
		}
		changed = append(changed, testkit.Git(t, u.repo, "diff", "--name-only", "main", *result.Branch))
	}
	if !slices.Equal(changed, []string{"lib/add.sh", "lib/less.sh"}) {
		t.Errorf("the branches change %q", changed)
	}
}
