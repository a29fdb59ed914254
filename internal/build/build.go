package build

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/run"
)

// Parts are what a build works with.
type Parts struct {
	Repo   *git.Repo
	Prover *proof.Prover
	// Breakage says what the checks and tests hold against the proved code, on files that the user has changed since.
	Breakage func(ctx context.Context, base, tree git.Tree) (string, error)
	// RunCheck and RunTests serve a model's tools. They take edits to the snapshot.
	RunCheck, RunTests codetools.Runner
	// Repair mends the imports and formatting of what a model did with tools.
	Repair     func(context.Context, *git.Files, git.Edits) (git.Edits, error)
	Embeddings *codetools.Embeddings
	// Model opens one of the workflow's models. A replay never calls it.
	Model    func(spec string) (*providers.Model, error)
	Observer run.Observer
}

type job struct {
	Parts
	state
	settings Settings
	run      *run.Run
	folder   folder
	models   map[string]*agent.Model
	// decision is that of the step under way.
	decision *Decision
}

func open(r *run.Run, parts Parts) (*job, error) {
	settings, last, err := load(r.History)
	return &job{Parts: parts, state: last, settings: settings, run: r, folder: folder{r}, models: map[string]*agent.Model{}}, err
}

// Resume carries a new or interrupted build on, until it ends or a person is needed.
func Resume(ctx context.Context, r *run.Run, parts Parts) error {
	j, err := open(r, parts)
	if err != nil {
		return err
	}
	return j.carryOn(ctx, nil)
}

// An Answer is a person's approval or rejection.
type Answer struct {
	Approve  bool
	Feedback string
	// Response takes the place of the response file, unless it is nil.
	Response []byte
}

// Check says why the run cannot take the answer, if it cannot.
func (a Answer) Check(h *run.History) error {
	_, s, err := load(h)
	switch {
	case err != nil:
		return err
	case h.State().Status.Ended():
		return failure.Usage("run %s has ended as %s", h.ID, h.State().Status).Try("start a new build")
	case !a.Approve && a.Response != nil:
		return failure.Usage("reject takes no --response").Try("give it to pawl approve")
	case s.Changed != nil:
		return nil
	case !a.Approve && strings.TrimSpace(a.Feedback) == "":
		return failure.Usage("reject needs feedback for the next prompt").Try("say what is wrong with -f TEXT")
	case (!a.Approve || a.Response != nil) && (s.Ended != "" || s.Phase == Complete || s.Stage == Prompt && s.Due == writing):
		return failure.Usage("run %s is between two gates", h.ID).Try("go on with pawl resume %s", h.ID)
	}
	return nil
}

// Give answers the gate at which the build stands, and carries it on.
func (a Answer) Give(ctx context.Context, r *run.Run, parts Parts) error {
	j, err := open(r, parts)
	if err != nil {
		return err
	}
	if a.Response != nil {
		if err := j.folder.replace(j.responseFile(), a.Response); err != nil {
			return err
		}
	}
	return j.carryOn(ctx, &command{Approve: a.Approve, Feedback: strings.TrimSpace(a.Feedback), Supplied: a.Response != nil})
}

// carryOn takes steps until the build ends or waits. Only the first hears the command, so that no
// approval falls on something that the person has not seen.
func (j *job) carryOn(ctx context.Context, given *command) error {
	for j.Ended == "" {
		in, err := j.look(given)
		if err == nil {
			err = j.step(ctx, in)
		}
		if pending, ok := errors.AsType[*agent.PendingError](err); ok {
			return j.run.SetStatus(run.Waiting, "pawl resume "+j.run.ID, pending)
		}
		if err == nil {
			err = j.run.Append(kindStep, "", stepRecord{Input: in, Decision: j.decision, State: j.state})
		}
		if err != nil {
			return err
		}
		if given = nil; j.waits() {
			break
		}
	}
	return j.announce()
}

// look reads the files that a person may have changed.
func (j *job) look(given *command) (input, error) {
	names := []string{}
	if j.Phase != Complete {
		names = append(names, j.file(Prompt), j.file(Response))
	}
	for _, w := range j.Watched {
		names = append(names, w.File)
	}
	in := input{Command: given, Files: map[string]string{}}
	for _, name := range names {
		var err error
		if in.Files[name], err = j.store(name); err != nil {
			return in, err
		}
	}
	return in, nil
}

// step does the one thing that is due. If it fails, the recorded state stands and the step can be taken again.
func (j *job) step(ctx context.Context, in input) error {
	j.decision = nil
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, w := range j.Watched {
		if in.Files[w.File] != w.Hash {
			return j.reconsider(ctx, w, in)
		}
	}
	if j.Changed != nil {
		// The change was undone, and the command was about the change.
		j.Changed = nil
		return nil
	}
	switch {
	case j.Phase == Complete:
		return j.deliver(ctx)
	case in.rejects():
		j.reject(in)
		return nil
	case j.Due == judging || in.supplies():
		return j.judge(ctx, in)
	case j.Due == acting:
		return j.act(ctx, in)
	case j.Stage == Prompt:
		return j.writePrompt(ctx)
	}
	return j.writeResponse(ctx, in)
}

// act takes what a gate has passed into the build, and leaves the stage.
func (j *job) act(ctx context.Context, in input) error {
	hash := j.Visit.Passed.SHA256
	switch {
	case in.Files[j.file(j.Stage)] != hash:
		j.proceed(judging) // It was edited after an interruption.
		return nil
	case j.Stage == Prompt:
		given := j.Visit.Given
		j.move(approved)
		j.Visit.Prompt, j.Visit.Given = hash, given
		return nil
	case j.Phase == Plan:
		j.watch(j.file(Response), hash, j.Position)
		if err := j.adoptPlan(hash, j.Position); err != nil {
			return err
		}
		j.move(approved)
		return nil
	case j.Phase == Review:
		return j.takeReview(hash)
	}
	return j.takeCode(ctx, hash)
}

// move follows the table, unless that would start an iteration too many.
func (j *job) move(on outcome) {
	next := j.after(on)
	if next.Iteration > j.settings.MaxIterations {
		j.Ended, j.Visit = run.Failed, visit{Reason: j.whyFailed()}
		return
	}
	isNewIteration := next.Iteration > j.Iteration
	j.Position, j.Visit = next, visit{}
	j.proceed(writing)
	if isNewIteration {
		j.emit(run.IterationStarted, "")
	}
}

func (j *job) whyFailed() string {
	why := "was refused by the proof"
	if j.Phase == Review {
		why = "failed its review"
	}
	return fmt.Sprintf("the code of iteration %d %s, and --max-iterations allows no more; it is kept in %s", j.Iteration, why, j.codeFolder())
}

// announce records the status that the state amounts to.
func (j *job) announce() error {
	var reason error
	if j.reason() != "" {
		reason = errors.New(j.reason())
	}
	switch j.Ended {
	case run.Done:
		j.emit(run.WorkflowCompleted, "")
		next := "git merge " + j.Branch
		if j.settings.Apply {
			next = "git status"
		}
		return j.run.SetStatus(run.Done, next, nil)
	case run.Failed:
		j.emit(run.WorkflowFailed, "")
		return j.run.SetStatus(run.Failed, "pawl report "+j.run.ID, reason)
	}
	at := j.shownAt()
	j.Observer.Emit(j.event(run.ApprovalRequired, at, at.file(at.Stage)))
	return j.run.SetStatus(run.Waiting, "pawl approve "+j.run.ID, reason)
}

func (j *job) emit(kind, file string) { j.Observer.Emit(j.event(kind, j.Position, file)) }

func (j *job) event(kind string, at Position, file string) run.Event {
	event := run.Event{Type: kind, Run: j.run.ID, Component: Job, Phase: string(at.Phase), Iteration: at.Iteration, Message: phases[at.Phase].doing}
	if file != "" {
		event.Path = j.folder.path(file)
	}
	return event
}

func (j *job) model(spec string) (*agent.Model, error) {
	if j.models[spec] == nil {
		var opened *providers.Model
		if j.run.Replaying() == nil {
			var err error
			if opened, err = j.Model(spec); err != nil {
				return nil, err
			}
		}
		j.models[spec] = agent.NewModel(opened, j.run, agent.ModelOptions{Budget: j.settings.Budget, Observer: j.Observer})
	}
	return j.models[spec], nil
}

func (j *job) role() Role { return j.settings.Workflow[j.Phase] }
