package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/fix/fixview"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/pullrequest"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
)

// A published run has a pull request, or one for each part, unless it fixed nothing.
type published struct {
	*fix.Result
	PullRequest  *pullrequest.PullRequest   `json:"pull_request"`
	PullRequests []*pullrequest.PullRequest `json:"pull_requests,omitempty"`
	// Closed holds the addresses of the pull requests whose parts are gone.
	Closed []string `json:"closed,omitempty"`
}

func (s *session) prCommand() *cobra.Command {
	var destination pullrequest.Options
	command := s.runCommand("pr", "Push a fix run, and open or update its pull request through gh", func(ctx context.Context, prefix string) error {
		return s.publish(ctx, prefix, destination, func(*report.Terminal) {})
	})
	addPullRequestFlags(command.Flags(), &destination)
	return command
}

func addPullRequestFlags(flags *pflag.FlagSet, o *pullrequest.Options) {
	flags.StringVar(&o.Branch, "pr-branch", "", "push the pull request to `pawl/NAME` (default "+pullrequest.DefaultBranch+")")
	flags.StringVar(&o.Base, "pr-base", "", "ask to merge into `BRANCH` (default: the current one if it is pushed, else the remote's default)")
}

// checkPullRequest fails before a run starts if its pull request could not be made.
func (s *session) checkPullRequest(ctx context.Context, wanted bool, destination pullrequest.Options) error {
	if !wanted {
		if destination != (pullrequest.Options{}) {
			return failure.Usage("--pr-branch and --pr-base are for a pull request").Try("add --pr")
		}
		return nil
	}
	repo, err := git.Open(ctx, s.app.Dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	return pullrequest.Check(ctx, repo, destination)
}

// publish prints a run's pull request below what draw draws.
func (s *session) publish(ctx context.Context, prefix string, destination pullrequest.Options, draw func(*report.Terminal)) error {
	result, _, err := s.app.FinishedFix(prefix)
	if err != nil {
		return err
	}
	outcome := published{Result: result}
	if result.Branch != nil || result.Series != "" {
		s.progress.Observe(run.Event{Type: run.PhaseEntered, Phase: "pr", Message: "Pushing the pull request"})
		switch {
		case len(result.Parts) > 0:
			outcome.PullRequests, err = s.app.PublishParts(ctx, result, destination)
		case result.Series == "" || result.Branch != nil && result.Counts.Fixed > 0:
			outcome.PullRequest, err = s.app.Publish(ctx, result, destination)
		}
		if err == nil {
			outcome.Closed, err = s.app.CloseParts(ctx, result, destination)
		}
		if err == nil {
			s.progress.Observe(run.Event{Type: run.WorkflowCompleted, Phase: "pr"})
		} else if result.Branch != nil {
			err = fmt.Errorf("%w. The fixes are safe on %s, and pawl pr %s tries again", err, *result.Branch, result.ID)
		}
	}
	return s.printBeside(outcome, err, func(t *report.Terminal) {
		if draw(t); len(result.Parts) > 0 {
			fixview.DrawPullRequests(t, outcome.PullRequests)
		} else if err == nil {
			fixview.DrawPullRequest(t, outcome.PullRequest)
		}
		fixview.DrawClosed(t, outcome.Closed)
	})
}
