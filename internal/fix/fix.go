// Package fix turns a backlog of findings into a branch of proved commits and a list of escalations.
//
// A run is deterministic code over its journal: each reply and each settlement is recorded, so that
// running it again from the top resumes it, and on another journal replays it.
package fix

import (
	"context"
	"errors"
	"fmt"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/fix/adopt"
	"github.com/pawl/pawl/internal/fix/repeat"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// A Job is one run with the parts that it needs.
type Job struct {
	Settings
	Run     *run.Run
	Repo    *git.Repo
	Prover  Prover
	Adviser interface {
		Adviser
		Fixers
	}
	Marker *adopt.Marker
	// Agent is nil for a run with no model.
	Agent      *agent.Model
	Embeddings *codetools.Embeddings
	// Shelf shares the templates of proved fixes with other runs.
	Shelf      repeat.Shelf
	Rejections Rejections
	Observer   run.Observer

	ledger *ledger
	// tipFindings are all that the checks say of the ledger's tip, and atTip finds those of the base
	// among them by id.
	tipFindings []finding.Finding
	atTip       map[string]int
	// offered is the tree that the fixers last ran on.
	offered git.Tree
	// answers counts the approvals and rejections that have been carried out.
	answers       int
	resumeWarning string
	// declined holds what was asked for and could not be done. The run ends all the same.
	declined []error
}

// Work carries the run on from wherever its journal ends, and sets its status unless it fails.
func (j *Job) Work(ctx context.Context) error {
	if !Finished(j.Run.History) {
		if err := j.clearBacklog(ctx); err != nil {
			return j.salvage(ctx, err)
		}
		if err := j.finishBranch(ctx); err != nil {
			return errors.Join(err, j.recordAccount())
		}
		if err := j.Run.Append(kindLedger, "0", j.ledger); err != nil {
			return err
		}
	}
	if err := j.loadLedger(); err != nil {
		return err
	}
	if err := j.publish(ctx); err != nil {
		return errors.Join(err, j.recordAccount())
	}
	if err := errors.Join(j.carryOutAnswers(ctx), j.recordAccount()); err != nil {
		return err
	}
	if err := j.Run.SetStatus(run.Done, j.next(), nil); err != nil {
		return err
	}
	j.Observer.Emit(run.Event{Type: run.WorkflowCompleted, Run: j.Run.ID, Phase: "fix"})
	return errors.Join(j.declined...)
}

// Resume is Work for a run that had stopped.
func (j *Job) Resume(ctx context.Context) error {
	if head, err := j.Repo.Resolve(ctx, "HEAD"); err == nil && head != j.Snapshot.HeadTree {
		j.resumeWarning = fmt.Sprintf("your branch has moved since the run began; it goes on from its own snapshot, of commit %.12s", j.Snapshot.Head)
		j.Observer.Logf(run.Warning, "fix", "%s", j.resumeWarning)
	}
	return j.Work(ctx)
}

// clearBacklog is the job itself. Each patch goes through settle, which asks the proof, and then land,
// which credits it with its findings.
func (j *Job) clearBacklog(ctx context.Context) error {
	if err := j.takeBaseline(ctx); err != nil {
		return err
	}
	if err := j.tryLintersEdits(ctx); err != nil {
		return err
	}
	if err := j.askModel(ctx); err != nil {
		return err
	}
	if err := j.doubleCheck(ctx); err != nil {
		return err
	}
	return j.cutCommits(ctx, 0)
}

// loadLedger reads a finished run's ledger as the last answer left it.
func (j *Job) loadLedger() error {
	for j.Run.Has(kindLedger, fmt.Sprint(j.answers+1)) {
		j.answers++
	}
	if j.ledger != nil {
		return nil
	}
	j.ledger = new(ledger)
	_, err := j.Run.Find(kindLedger, fmt.Sprint(j.answers), j.ledger)
	return err
}

// salvage puts what is proved so far on the branch when the run cannot go on.
func (j *Job) salvage(ctx context.Context, cause error) error {
	if j.ledger == nil {
		return cause
	}
	if ctx.Err() != nil || j.ledger.Commit != "" {
		return errors.Join(cause, j.recordAccount())
	}
	j.ledger.leaveOpen("the run stopped before it was tried")
	err := j.doubleCheck(ctx)
	if err == nil {
		err = j.cutCommits(ctx, 0)
	}
	if err == nil {
		err = j.finishBranch(ctx)
	}
	if err == nil {
		err = j.moveBranch(ctx)
	}
	if err = errors.Join(err, j.recordAccount()); err != nil {
		return errors.Join(cause, err)
	}
	if pending, ok := errors.AsType[*agent.PendingError](cause); ok {
		return j.await(pending)
	}
	return cause
}

// A baseline is how the snapshot stands.
type baseline struct {
	proof.Judges
	Findings  Findings     `json:"findings"`
	Warnings  []string     `json:"warnings"`
	Undecided string       `json:"undecided,omitempty"`
	Effort    proof.Effort `json:"effort"`
}

func (j *Job) baseline(ctx context.Context) (baseline, error) {
	b, err := run.Once(j.Run, kindBaseline, "", func() (baseline, error) {
		if err := errors.Join(j.keep(ctx, string(j.Snapshot.Tree)), j.keep(ctx, string(j.ownSnapshot().Tree))); err != nil {
			return baseline{}, err
		}
		b, err := j.Prover.Baseline(ctx, j.Snapshot.Tree)
		if err != nil {
			return baseline{}, err
		}
		if b.NoJudge != nil && len(b.Findings) > 0 {
			return baseline{}, failure.Usage("%w: %s", ErrNoAnswer, b.NoJudge.Detail).Try("%s", b.NoJudge.Remedy)
		}
		if b.Undecided != "" && len(b.Findings) == 0 {
			return baseline{}, noAnswer(b.Undecided)
		}
		return baseline{Judges: b.Judges, Findings: b.Findings, Warnings: b.Warnings, Undecided: b.Undecided, Effort: j.Prover.TakeEffort()}, nil
	})
	j.Prover.KeepTo(b.Judges)
	return b, err
}

// ErrNoAnswer means that nothing can be proved, because a check or the tests crash or hang.
var ErrNoAnswer = errors.New("the checks or tests give no answer on the base")

func noAnswer(why string) error {
	return failure.Usage("%w: %s", ErrNoAnswer, why).Try("run the tool yourself to see why, or give it a longer timeout in pawl.yaml")
}

func (j *Job) takeBaseline(ctx context.Context) error {
	j.enter("baseline", "Running the checks and tests", 0)
	b, err := j.baseline(ctx)
	if err != nil {
		return err
	}
	chosen, warnings, err := j.choose(b.Findings)
	if err != nil {
		return err
	}
	j.ledger = newLedger(j.Snapshot.Tree, chosen)
	j.ledger.Judges, j.ledger.Effort, j.ledger.Sandbox = b.Judges, b.Effort, j.Prover.Sandbox()
	j.ledger.warn(append(b.Warnings, warnings...)...)
	j.startAtBase(b.Findings, chosen)
	for _, e := range j.ledger.Entries {
		if runID, rejected := j.Rejected[e.ID]; rejected {
			e.close(Skipped, "a person rejected its fix in run "+runID+"; --retry-rejected tries it again")
		} else if b.Undecided != "" {
			e.close(Failed, "undecided on the base: "+b.Undecided)
		}
	}
	if j.Run.Replaying() == nil {
		j.Observer.Logf(run.Info, "fix", "run %s: %s", j.Run.ID, text.Count(len(chosen), "finding"))
	}
	return j.recordAccount()
}

// Started reports whether the run got as far as knowing its findings.
func (j *Job) Started() bool { return j.Run.Has(kindResult, "") }

func (j *Job) enter(phase, title string, total int) {
	event := run.Event{Type: run.PhaseEntered, Run: j.Run.ID, Phase: phase, Message: title, Total: total}
	if phase == "linter" || phase == "proof" {
		event.Estimate = j.Prover.Estimate()
	}
	j.Observer.Emit(event)
}

// keep saves a tree or commit that the journal names from git's collector.
func (j *Job) keep(ctx context.Context, object string) error {
	if j.Run.Replaying() != nil {
		return nil
	}
	return j.Repo.Keep(ctx, j.Run.ID, object, object)
}
