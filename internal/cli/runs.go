package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// runCommand makes a command whose one argument names a run.
func (s *session) runCommand(name, short string, do func(ctx context.Context, prefix string) error) *cobra.Command {
	return &cobra.Command{
		Use:   name + " RUN",
		Short: short,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return failure.Usage("pawl %s takes the name of one run", name).Try("see pawl list")
			}
			return nil
		},
		RunE: s.action(func(ctx context.Context, args []string) error { return do(ctx, args[0]) }),
	}
}

// oneOf checks the value of a flag that has a fixed set of them. The empty value passes.
func oneOf[T ~string](flag string, value T, known ...T) error {
	if value == "" || slices.Contains(known, value) {
		return nil
	}
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	return failure.Usage("unknown --%s %q", flag, value).Try("%s", text.Suggest(string(value), names))
}

func (s *session) listCommand() *cobra.Command {
	var status string
	var filter app.ListOptions
	command := &cobra.Command{Use: "list", Short: "List runs, newest first", Args: cobra.NoArgs}
	command.Flags().StringVar(&status, "status", "", "only runs with this `STATUS`")
	command.Flags().StringVar(&filter.Profile, "profile", "", "only builds with this `PROFILE`")
	command.Flags().UintVar(&filter.Limit, "limit", 0, "only the newest `N`")
	command.RunE = s.action(func(context.Context, []string) error {
		err := oneOf("status", run.Status(status), run.Running, run.Waiting, run.Done, run.Failed, run.Error, run.Interrupted, run.Aborted, run.Damaged)
		if err != nil {
			return err
		}
		filter.Status = run.Status(status)
		runs, err := s.app.List(filter)
		if err != nil {
			return err
		}
		return s.print(map[string]any{"runs": runs}, func(t *report.Terminal) { t.Runs(runs) })
	})
	return command
}

func (s *session) statusCommand() *cobra.Command {
	return s.runCommand("status", "Show where a run stands and what to do next", func(_ context.Context, prefix string) error {
		view, err := s.app.Status(prefix)
		if err != nil {
			return err
		}
		return s.print(view, func(t *report.Terminal) { app.Draw(t, view) })
	})
}

func (s *session) logCommand() *cobra.Command {
	return s.runCommand("log", "Show every tool call of a run", func(_ context.Context, prefix string) error {
		log, err := s.app.Log(prefix)
		if err != nil {
			return err
		}
		return s.print(log, func(t *report.Terminal) { t.Calls(log.Calls, s.verbose) })
	})
}

func (s *session) resumeCommand() *cobra.Command {
	var typed, budget float64
	command := s.runCommand("resume", "Carry on a run that failed or was interrupted", func(ctx context.Context, prefix string) error {
		return s.printRun(s.app.Resume(ctx, prefix, budget))
	})
	addBudgetFlag(command.Flags(), &typed, "a new budget for the whole run, in `USD`, or none")
	// This is before PAWL_BUDGET is read, which must not replace a budget that the run was given.
	command.PreRun = func(*cobra.Command, []string) { budget = typed }
	return command
}

func (s *session) abortCommand() *cobra.Command {
	return s.runCommand("abort", "End a run for good", func(ctx context.Context, prefix string) error {
		view, err := s.app.Abort(ctx, prefix)
		if err != nil {
			return err
		}
		return s.print(view, func(t *report.Terminal) { t.Printf("Run %s is aborted.\n", view.RunState().ID) })
	})
}

func (s *session) replayCommand() *cobra.Command {
	return s.runCommand("replay", "Rerun a run on its recorded replies, with no model", func(ctx context.Context, prefix string) error {
		replay, err := s.app.Replay(ctx, prefix)
		if err != nil {
			return err
		}
		if !replay.Same {
			s.exit = failure.ExitNo
		}
		return s.print(replay, func(t *report.Terminal) {
			if replay.Same {
				t.Printf("Run %s replays to the same result.\n", replay.ID)
			} else {
				t.Printf("Run %s replays differently: %s\n", replay.ID, text.Safe(replay.Difference))
			}
		})
	})
}
