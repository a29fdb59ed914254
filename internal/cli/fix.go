package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/fix/fixview"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/pullrequest"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
)

func (s *session) fixCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Turn a linter's backlog into a branch of proved commits",
		Long: `Turn a linter's backlog into a branch of proved commits.

pawl tries the linters' own edits first, and then, with --model, asks a model for the rest.
Every patch is proved by the project's checks and tests, in pawl's own checkout.
Your files change only with --apply.`,
		Example: "  pawl fix --dry-run\n  pawl fix\n  pawl fix --model anthropic --budget 5 --rule errcheck internal/",
	}
	return s.asFixRun(command, func(options *app.FixOptions, paths []string) { options.Paths = paths })
}

// asFixRun gives a command the flags and the action of a fix run. take puts its arguments into the options.
func (s *session) asFixRun(command *cobra.Command, take func(*app.FixOptions, []string)) *cobra.Command {
	var options app.FixOptions
	var dryRun, publish bool
	var destination pullrequest.Options
	flags := command.Flags()
	addFixFlags(flags, &options)
	flags.StringArrayVar(&options.Findings, "finding", nil, "only this finding: an id or `RULE@PATH:LINE`")
	flags.StringVar(&options.From, "from", "", "take the findings and their edits from a saved `REPORT`")
	flags.BoolVar(&options.Apply, "apply", false, "bring the fixes into your working tree too")
	flags.StringVar((*string)(&options.Split), "split", "", "also make a branch, and with --pr a pull request, for each `KIND`: owner, rule or dir")
	flags.BoolVar(&dryRun, "dry-run", false, "show what a run would try and cost, and change nothing")
	flags.BoolVar(&publish, "pr", false, "push the fixes, and open or update one pull request through gh")
	addPullRequestFlags(flags, &destination)
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		take(&options, args)
		if err := checkFixFlags(flags, options); err != nil {
			return err
		}
		if err := s.checkPullRequest(ctx, publish, destination); err != nil {
			return err
		}
		if dryRun {
			plan, err := s.app.PlanFix(ctx, options)
			if err != nil {
				return err
			}
			return s.print(plan, func(t *report.Terminal) { fixview.DrawPlan(t, plan) })
		}
		result, err := s.app.Fix(ctx, options)
		if result == nil {
			return err
		}
		if publish && err == nil && result.Status == run.Done {
			s.exit = result.ExitCode()
			return s.publish(ctx, result.ID, destination, func(t *report.Terminal) { app.Draw(t, result) })
		}
		return s.printRun(result, err)
	})
	return command
}

// addFixFlags adds the flags that mean the same for any repository.
func addFixFlags(flags *pflag.FlagSet, o *app.FixOptions) {
	flags.StringSliceVar(&o.Rules, "rule", nil, "only findings of this `RULE`")
	addEnableFlag(flags, &o.Enable)
	flags.StringVar((*string)(&o.Severity), "severity", "", "only findings of at least this `LEVEL`: info, warning or error")
	flags.IntVar(&o.Limit, "limit", 0, "at most `N` findings")
	flags.StringVar(&o.Model, "model", "", "ask this `PROVIDER[:NAME]` for what the linters cannot fix (default none)")
	flags.IntVarP(&o.Jobs, "jobs", "j", fix.DefaultJobs, "run `N` model tasks at once")
	flags.IntVar(&o.MaxTurns, "max-turns", agent.DefaultMaxTurns, "give each model task at most `N` replies")
	addBudgetFlag(flags, &o.Budget, budgetUsage)
	flags.BoolVar(&o.UnsafeEdits, "unsafe-edits", false, "also try the edits that a linter calls unsafe or suggestions")
	flags.StringVar((*string)(&o.MinEvidence), "min-evidence", "", "escalate fixes below this `GRADE`: untested, tested or equivalent")
	flags.BoolVar(&o.ProveEach, "prove-each", false, "prove every commit, not only the last")
	flags.StringVar(&o.Branch, "branch", "", "the `NAME` of the new branch (default pawl/fix-RUN)")
	flags.BoolVar(&o.Strict, "strict", false, "exit 1 unless every finding was fixed")
	flags.StringVar(&o.Sandbox, "sandbox", "auto", sandboxUsage)
	flags.BoolVar(&o.RetryRejected, "retry-rejected", false, "also try findings whose fix a person rejected")
	flags.BoolVar(&o.SkipValidation, "skip-validation", false, "do not test the model's key and connection first")
}

func checkFixFlags(flags *pflag.FlagSet, o app.FixOptions) error {
	for _, count := range []struct {
		flag  string
		value int
	}{{"limit", o.Limit}, {"jobs", o.Jobs}, {"max-turns", o.MaxTurns}} {
		if count.value < 1 && flags.Changed(count.flag) {
			return failure.Usage("--%s is %d", count.flag, count.value).Try("give it a number of 1 or more")
		}
	}
	if err := oneOf("severity", o.Severity, finding.Info, finding.Warning, finding.Error); err != nil {
		return err
	}
	if err := oneOf("min-evidence", o.MinEvidence, proof.Grades...); err != nil {
		return err
	}
	return cmp.Or(oneOf("split", o.Split, fix.Splits...), checkSandbox(o.Sandbox))
}
