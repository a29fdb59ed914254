package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/cancel/cancelview"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/report"
)

func (s *session) cancelCommand() *cobra.Command {
	var options app.CancelOptions
	command := &cobra.Command{
		Use:   "cancel SERVICE",
		Short: "End a subscription in a browser, asking before each step that cannot be undone",
		Long: "End a subscription in a browser, asking before each step that cannot be undone.\n\n" +
			"SERVICE is a name from pawl services, a YAML file, or with --auto the address of your account page.\n" +
			"To stop a run, use pawl abort.",
		Example: "  pawl cancel practice\n  pawl cancel https://gym.example/account --auto --model anthropic\n  pawl cancel gym.yaml",
	}
	flags := command.Flags()
	flags.StringVarP(&options.Service, "service", "s", "", "the `SERVICE`, if it is not the argument")
	flags.BoolVar(&options.Auto, "auto", false, "let a model find the way, instead of following recorded steps")
	flags.StringVar(&options.Model, "model", "", "the `MODEL` for --auto")
	flags.IntVar(&options.MaxTurns, "max-turns", agent.DefaultMaxTurns, "give the model at most `N` replies")
	addBudgetFlag(flags, &options.Budget, budgetUsage)
	flags.BoolVar(&options.SkipValidation, "skip-validation", false, "do not try the model before the run")
	flags.BoolVarP(&options.DryRun, "dry-run", "n", false, "show the first action, and do nothing")
	flags.BoolVar(&options.NoCheckpoint, "no-checkpoint", false, "answer yes to every checkpoint and write")
	flags.BoolVar(&options.Headless, "headless", false, "run the browser without a window")
	flags.StringVar(&options.ProfileDir, "profile-dir", "", "keep the browser's cookies in `DIR`")
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		if options.Service != "" {
			args = append(args, options.Service)
		}
		if len(args) != 1 {
			return failure.Usage("pawl cancel takes one service").Try("see pawl services, or try pawl cancel practice")
		}
		options.Service = args[0]
		return s.printRun(s.app.Cancel(ctx, options))
	})
	return command
}

func (s *session) servicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "services",
		Short: "List the services that pawl cancel knows by name",
		Args:  cobra.NoArgs,
		RunE: s.action(func(context.Context, []string) error {
			services, err := service.List()
			if err != nil {
				return err
			}
			return s.print(map[string]any{"services": services}, func(t *report.Terminal) { cancelview.DrawServices(t, services) })
		}),
	}
}
