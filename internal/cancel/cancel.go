// Package cancel is the job that ends a subscription in a browser.
//
// A model or a service file's steps propose moves, package drive makes them, and the journal keeps
// what came of each. Only the account page, freshly loaded, can say that the job is done.
package cancel

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/cancel/drive"
	"github.com/pawl/pawl/internal/cancel/practice"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/run"
)

// Job is the name of the job in a run.
const Job = "cancel"

// Settings are what a run is made with, and resumed and replayed with.
type Settings struct {
	Service service.Service `json:"service"`
	// Model is empty for a run that follows the service's steps.
	Model        string  `json:"model,omitempty"`
	MaxTurns     int     `json:"max_turns"`
	Budget       float64 `json:"budget,omitempty"`
	DryRun       bool    `json:"dry_run,omitempty"`
	NoCheckpoint bool    `json:"no_checkpoint,omitempty"`
	Headless     bool    `json:"headless,omitempty"`
	// ProfileDir is empty for the site's own profile.
	ProfileDir string `json:"profile_dir,omitempty"`
}

// Parts are what a live run works with.
type Parts struct {
	Model    *providers.Model
	Observer run.Observer
	Asker    run.Asker
	// Profiles is the folder that holds each site's own browser profile.
	Profiles string
}

const (
	kindSite    = "cancel-site"
	kindArrival = "cancel-arrival"
	kindMove    = "cancel-move"
	kindEnding  = "cancel-ending"
)

// A job is one process's work on a run.
type job struct {
	Settings
	Parts
	run *run.Run
	// recorded are the moves that earlier processes made, and moves are those met so far in this one.
	recorded, moves []drive.Move
	// before is the account page as the run found it.
	before *drive.Account
	// session is nil in a replay.
	session *drive.Session
	turns   int
}

// Run carries a run on from its journal to an ending, and sets its status.
func Run(ctx context.Context, r *run.Run, parts Parts) error {
	j, err := newJob(r, r.History, parts)
	if err != nil {
		return err
	}
	j.announce()
	end, err := j.live(ctx)
	if pending, ok := errors.AsType[*agent.PendingError](err); ok {
		return r.SetStatus(run.Waiting, fmt.Sprintf("%v, then run pawl resume %s", pending, r.ID), nil)
	}
	if err != nil {
		return j.fail(ctx, err)
	}
	return j.finish(end)
}

func newJob(r *run.Run, history *run.History, parts Parts) (j *job, err error) {
	j = &job{Parts: parts, run: r}
	if err := history.Settings(&j.Settings); err != nil {
		return nil, err
	}
	j.recorded, err = run.All[drive.Move](history, kindMove)
	return j, err
}

func (j *job) announce() {
	if j.Service.Notice != "" {
		j.logf(run.Warning, "%s", j.Service.Notice)
	}
	if j.NoCheckpoint && !j.DryRun {
		j.logf(run.Warning, "--no-checkpoint: every checkpoint and write is approved without asking you.")
	}
	if !j.Headless && !browser.HasDisplay() {
		j.Headless = true
		j.logf(run.Info, "There is no display, so the browser runs headless.")
	}
}

func (j *job) live(ctx context.Context) (ending, error) {
	if j.Service.Practice != "" {
		site, err := practice.Start(ctx, j.Service.Practice, filepath.Join(j.run.Dir, "practice-account.json"))
		if err != nil {
			return ending{}, err
		}
		defer site.Close()
		if err := j.run.Append(kindSite, "", site.URL); err != nil {
			return ending{}, err
		}
		j.Service = j.Service.At(site.URL)
	}
	j.logf(run.Info, "Opening %s", j.Service.AccountURL())
	earlier, err := run.All[drive.Move](j.run.History, kindArrival)
	if err != nil {
		return ending{}, err
	}
	if err := j.openBrowser(ctx, earlier); err != nil {
		return ending{}, err
	}
	defer j.session.Close(ctx)
	arrival, err := j.session.Arrive(ctx, slices.ContainsFunc(j.recorded, func(m drive.Move) bool { return m.Unconfirmed }))
	if err != nil {
		return ending{}, err
	}
	arrivals, err := j.recordArrival(arrival)
	if err != nil {
		return ending{}, err
	}
	return j.decide(ctx, arrivals)
}

func (j *job) openBrowser(ctx context.Context, arrivals []drive.Move) (err error) {
	j.learn(arrivals, len(arrivals))
	options := drive.Options{
		Service: j.Service, Run: j.run, Observer: j.Observer, Asker: j.Asker,
		ProfileDir: j.ProfileDir, Headless: j.Headless, ReadOnly: j.DryRun, NoCheckpoint: j.NoCheckpoint,
	}
	if options.ProfileDir == "" {
		options.ProfileDir = browser.DefaultProfile(j.Profiles, j.Service.ProfileName())
	}
	j.session, err = drive.Open(ctx, options, j.before, j.recorded)
	return err
}

// learn takes in the origins that the person has added, and the account page of the first arrival
// if that is among the first few.
func (j *job) learn(arrivals []drive.Move, few int) {
	for _, m := range slices.Concat(arrivals, j.recorded) {
		j.Service = j.Service.With(m.Origins...)
	}
	if few > 0 && arrivals[0].Account != nil {
		j.before, j.Service = arrivals[0].Account, j.Service.Since(arrivals[0].Account.Page)
	}
}

func (j *job) recordArrival(arrival drive.Move) ([]drive.Move, error) {
	if err := j.run.Append(kindArrival, "", arrival); err != nil {
		return nil, err
	}
	j.logf(run.Debug, "%s", arrival.Page)
	return run.All[drive.Move](j.run.History, kindArrival)
}

// decide is the part of the job that a replay runs too. Each process has added an arrival: the
// first is where the moves began, and the last is what the account page says now.
func (j *job) decide(ctx context.Context, arrivals []drive.Move) (ending, error) {
	if end := j.endingOnArrival(arrivals); end.Reason != "" {
		return end, nil
	}
	j.learn(arrivals, 1)
	var end ending
	var err error
	if j.Settings.Model != "" {
		end, err = j.askModel(ctx, arrivals[0].Page)
	} else {
		end, err = j.followSteps(ctx, arrivals[0].Page)
	}
	if err != nil {
		return end, err
	}
	return j.secondOpinion(ctx, end)
}

// do makes a move, unless the journal holds what came of it.
func (j *job) do(ctx context.Context, label string, order drive.Order) (m drive.Move, err error) {
	switch next := len(j.moves); {
	case next < len(j.recorded):
		if m = j.recorded[next]; m.Order.String() != order.String() {
			return m, &departure{fmt.Sprintf("move %d was to %s, and now is to %s", next+1, m.Order, order)}
		}
	case j.session == nil:
		return m, errUnrecorded
	default:
		j.logf(run.Info, "%s: %s", label, order)
		if m, err = j.session.Do(ctx, order); err != nil {
			return m, err
		}
		if err := j.run.Append(kindMove, "", m); err != nil {
			return m, err
		}
		if m.Problem != "" && !order.Step.Optional {
			j.logf(run.Warning, "%s: %s", label, m.Problem)
		}
		j.logf(run.Debug, "%s", m.Page)
	}
	j.moves, j.Service = append(j.moves, m), j.Service.With(m.Origins...)
	return m, nil
}

// caughtUp reports whether the job is past what earlier processes did, and so has news to log.
func (j *job) caughtUp() bool { return len(j.moves) > len(j.recorded) }

func (j *job) logf(level run.Level, format string, args ...any) {
	j.Observer.Logf(level, Job, format, args...)
}

// modelError marks an error as the model's, where any other is the browser's.
type modelError struct{ error }

func (e modelError) Unwrap() error { return e.error }

// fail records why a run stopped short of an ending, and returns the error with its exit code.
func (j *job) fail(ctx context.Context, err error) error {
	end := ending{Reason: MCPError, Turns: j.turns}
	_, ofModel := errors.AsType[modelError](err)
	switch {
	case ctx.Err() != nil:
		end.Reason = Interrupted
	case ofModel:
		end.Reason = LLMError
	case errors.Is(err, drive.ErrCertificate):
		err = failure.Unreachable("%w", err).Try("nothing was sent; check the address, and your clock and network")
	case errors.Is(err, drive.ErrUnsettled):
		err = failure.Unreachable("%w", err).Try("nothing was clicked; see whether the page works in your own browser")
	case errors.Is(err, drive.ErrNoSite):
		err = failure.Unreachable("%w", err).Try("check the service's URLs and your connection")
	case errors.Is(err, browser.ErrLost), errors.Is(err, browser.ErrTimeout):
		err = failure.Unreachable("%w", err).Try("pawl resume %s reads the account page before it does anything", j.run.ID)
	}
	return errors.Join(err, j.run.Append(kindEnding, "", end))
}
