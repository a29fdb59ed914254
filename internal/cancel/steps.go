package cancel

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/drive"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/run"
)

const serviceFile = "service.yaml"

// followSteps takes the service's recorded steps, with no model.
func (j *job) followSteps(ctx context.Context, page snapshot.Page) (ending, error) {
	steps := j.Service.Steps
	if j.DryRun {
		first := max(0, slices.IndexFunc(steps, func(s service.Step) bool { return !s.Optional || s.Locate(page) != nil }))
		return j.dryRun(steps[first].String(), page), nil
	}
	end, err := j.walk(ctx, steps)
	// A sign-in on the way may have left the browser anywhere.
	if err == nil && end.Reason == VerificationFailed && slices.ContainsFunc(j.moves, func(m drive.Move) bool { return m.SignedIn }) {
		end, err = j.walk(ctx, append([]service.Step{{Open: j.Service.StartURL}}, steps...))
	}
	return end, err
}

func (j *job) dryRun(action string, page snapshot.Page) ending {
	return ending{Reason: DryRun, Summary: "Nothing was done. The first action would be: " + action, URL: page.URL, Turns: j.turns}
}

// walk takes steps until one fails, and then lets the account page judge.
func (j *job) walk(ctx context.Context, steps []service.Step) (ending, error) {
	var last drive.Move
	outcome, inDoubt := "Every step was taken, but ", false
	for i := 0; i < len(steps) || last.Page.Dialog != nil; i++ {
		label, step := fmt.Sprintf("Step %d", i+1), service.Step{Dialog: service.Accept}
		// A file need not foresee a dialog: to accept one is a checkpoint anyway.
		if i < len(steps) && (last.Page.Dialog == nil || steps[i].Dialog != "") {
			step = steps[i]
		} else if label, i = "Dialog", i-1; len(j.moves) > maxMovesPerStep*(len(steps)+1) {
			break
		}
		var err error
		if last, err = j.do(ctx, label, drive.Order{Verb: drive.Act, Step: step}); err != nil {
			return ending{}, err
		}
		if end := j.endingOf(last); end.Reason != "" {
			return end, nil
		}
		inDoubt = inDoubt || last.Unknown && j.caughtUp()
		if last.Problem != "" && !last.Unknown && !step.Optional {
			outcome = fmt.Sprintf("%s failed: %s; and ", label, last.Problem)
			break
		}
	}
	check, err := j.do(ctx, "At the end", drive.Order{Verb: drive.Verify})
	end := j.endingOf(check)
	if err != nil || end.Reason != "" {
		return end, err
	}
	if inDoubt {
		return end, errInDoubt
	}
	end.Reason, end.Summary = VerificationFailed, outcome+j.whyUnverified(check)
	return j.explained(end, last), nil
}

// maxMovesPerStep ends a walk on a page that opens one dialog after another.
const maxMovesPerStep = 5

// saveSteps writes the service with the steps that the model took, and reports whether it had any.
func (j *job) saveSteps(account snapshot.Page) (bool, error) {
	var settings Settings
	if err := j.run.Settings(&settings); err != nil {
		return false, err
	}
	arrivals, err := run.All[drive.Move](j.run.History, kindArrival)
	moves, movesErr := run.All[drive.Move](j.run.History, kindMove)
	if err := errors.Join(err, movesErr); err != nil {
		return false, err
	}
	path := drive.Path(j.Service, moves)
	if len(path) == 0 {
		return false, nil
	}
	learned := settings.Service
	learned.Steps, learned.Origins, learned.Verify = nil, j.Service.Origins, j.Service.VerifyBy(account)
	for _, m := range slices.Concat(arrivals, moves) {
		learned.SignIn = j.Service.WithSignIn(learned.SignIn, m.SignInPages)
	}
	for _, m := range path {
		step := *m.Done
		step.Open = j.Service.Shorten(step.Open)
		learned.Steps = append(learned.Steps, step)
	}
	content, err := learned.YAML()
	if err == nil {
		_, err = j.run.WriteFile(serviceFile, content)
	}
	return true, err
}
