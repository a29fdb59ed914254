package cli

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/build/buildview"
	"github.com/pawl/pawl/internal/build/profile"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/report"
)

func (s *session) buildCommand() *cobra.Command {
	var options app.BuildOptions
	var inputs []string
	var maxRetries int
	command := &cobra.Command{
		Use:   "build",
		Short: "Plan, generate, review and revise a change, a gate at a time",
		Long: "Plan, generate, review and revise a change, a gate at a time. The result is a branch.\n\n" +
			"A profile's inputs are flags too: pawl profiles NAME lists them.",
		Example: `  pawl build --task "Add a --quiet flag"` + "\n" +
			"  pawl build --profile jpa-mt --entity Order --model claude --approver skip",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return failure.Usage("pawl build takes only flags, not %q", args[0]).Try(`name a profile with --profile, and quote a task: --task "..."`)
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Profile, "profile", "", "the profile's `NAME` or folder (default feature)")
	flags.StringArrayVar(&inputs, "set", nil, "give the profile an input as `KEY=VALUE`")
	flags.StringSliceVar(&options.Providers, "providers", nil, "who answers, as `ROLE:MODEL`,...: planner, generator, reviewer, reviser")
	flags.StringVar(&options.Model, "model", "", "the `MODEL` of every other role (default manual)")
	flags.StringVar(&options.Approver, "approver", "", "`WHO` passes the gates: manual, skip or a model (default manual)")
	flags.IntVar(&options.MaxIterations, "max-iterations", 0, "fail once the code was written `N` times (default 5)")
	flags.IntVar(&maxRetries, "max-retries", 0, "ask a model again up to `N` times when a gate rejects its answer")
	flags.IntVar(&options.MaxTurns, "max-turns", 0, "give a model `N` replies for each answer (default 40)")
	addBudgetFlag(flags, &options.Budget, budgetUsage)
	flags.StringVar(&options.Sandbox, "sandbox", "", "`MODE` of the sandbox: auto, require or off")
	flags.StringVar(&options.Branch, "branch", "", "the `NAME` of the result (default pawl/build-RUN)")
	flags.StringVar(&options.TaskID, "task-id", "", "a ticket's `ID`, for the commit")
	flags.BoolVar(&options.Apply, "apply", false, "bring the result into the working tree too")
	flags.BoolVar(&options.SkipValidation, "skip-validation", false, "do not try the models and tools before the run is made")
	command.RunE = s.action(func(ctx context.Context, _ []string) error {
		if flags.Changed("max-iterations") && options.MaxIterations < 1 {
			return failure.Usage("--max-iterations is %d", options.MaxIterations).Try("allow 1 or more")
		}
		if flags.Changed("max-retries") {
			options.MaxRetries = &maxRetries
		}
		options.Typed = profile.ParseInputs(inputs)
		flags.VisitAll(func(flag *pflag.Flag) { options.OtherFlags = append(options.OtherFlags, "--"+flag.Name) })
		return s.printRun(s.app.Build(ctx, options))
	})
	return command
}

var looksLikeFlag = regexp.MustCompile(`(?s)^--?[A-Za-z][\w-]*(=.*)?$`)

// withBuildInputs rewrites a build's command line for cobra, which must know every flag before it
// parses: init with a profile becomes build, and each flag that build lacks becomes a --set.
func withBuildInputs(root *cobra.Command, args []string) []string {
	command, rest, err := root.Find(args)
	hasProfile := slices.ContainsFunc(rest, func(arg string) bool { return arg == "--profile" || strings.HasPrefix(arg, "--profile=") })
	if err != nil || command.Parent() != root || command.Name() != "build" && (command.Name() != "init" || !hasProfile) {
		return args
	}
	rewritten := []string{"build"}
	command, _, _ = root.Find(rewritten)
	command.InitDefaultHelpFlag()
	for i := 0; i < len(rest); i++ {
		name, isLong := strings.CutPrefix(rest[i], "--")
		name, _, hasValue := strings.Cut(name, "=")
		known, hasNext := command.Flag(name), !hasValue && i+1 < len(rest)
		switch {
		case !isLong || name == "":
			rewritten = append(rewritten, rest[i])
		case known != nil && known.NoOptDefVal == "" && hasNext:
			rewritten, i = append(rewritten, rest[i], rest[i+1]), i+1
		case known != nil:
			rewritten = append(rewritten, rest[i])
		case hasNext && !looksLikeFlag.MatchString(rest[i+1]):
			rewritten, i = append(rewritten, "--set="+name+"="+rest[i+1]), i+1
		default:
			rewritten = append(rewritten, "--set="+rest[i][2:])
		}
	}
	return rewritten
}

func (s *session) profilesCommand() *cobra.Command {
	var copyTo string
	command := &cobra.Command{Use: "profiles [NAME]", Short: "List the profiles of build, or show or copy one", Args: cobra.MaximumNArgs(1)}
	command.Flags().StringVar(&copyTo, "copy", "", "copy the profile into `DIR`, to change it there")
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		if len(args) == 0 {
			return s.listProfiles(ctx, copyTo)
		}
		found, err := s.app.Profile(ctx, args[0])
		if err != nil {
			return err
		}
		if copyTo == "" {
			return s.print(map[string]any{"profile": found}, func(t *report.Terminal) { buildview.DrawProfile(t, found) })
		}
		if err := found.CopyTo(s.app.Path(copyTo)); err != nil {
			return err
		}
		return s.print(map[string]any{"profile": found, "copy": s.app.Path(copyTo)}, func(t *report.Terminal) {
			t.Item(report.Good, "Copied the profile.")
			t.Next("pawl build --profile " + copyTo)
		})
	})
	return command
}

func (s *session) listProfiles(ctx context.Context, copyTo string) error {
	if copyTo != "" {
		return failure.Usage("--copy needs the name of a profile").Try("see pawl profiles")
	}
	all, err := s.app.Profiles(ctx)
	if err != nil {
		return err
	}
	return s.print(map[string]any{"profiles": all}, func(t *report.Terminal) { buildview.DrawProfiles(t, all) })
}
