package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/cli/fleet"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

const defaultParallel = 32

func (s *session) fleetCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "fleet", Short: "Run pawl fix on many repositories, on Temporal", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(s.fleetRunCommand(), s.fleetWorkerCommand(), s.fleetStatusCommand(),
		s.fleetResumeCommand("resume", "Follow a campaign to its end, as the worker of a local one", false),
		s.fleetResumeCommand("cancel", "Stop a campaign; what it has pushed stays", true))
	return command
}

func addQueueFlags(flags *pflag.FlagSet, w *fleet.Worker) {
	flags.StringVar(&w.Queue, "queue", fleet.DefaultQueue, "the `NAME` of Temporal's task queue")
	flags.IntVar(&w.Slots, "slots", fleet.DefaultSlots, "a worker here takes `N` repositories at once")
}

func addOperatorFlags(flags *pflag.FlagSet, w *fleet.Worker) {
	addQueueFlags(flags, w)
	flags.StringVar(&w.Sandbox, "sandbox", "require", sandboxUsage)
	flags.StringArrayVar(&w.AllowedSetups, "allow-setup", nil, "let campaigns run this `COMMAND` in a clone, outside the sandbox")
}

func (s *session) readyWorker(w *fleet.Worker) error {
	if w.App = s.app; w.Slots < 1 {
		return failure.Usage("--slots is %d", w.Slots).Try("give it a number of 1 or more")
	}
	return checkSandbox(w.Sandbox)
}

func (s *session) fleetRunCommand() *cobra.Command {
	var (
		options    app.FixOptions
		plan       fleet.Plan
		worker     fleet.Worker
		configFile string
		adopt      []string
		detach     bool
	)
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Fix each repository that FILE lists: a git URL a line, with an optional branch",
		Long: `Fix each repository that FILE lists: a git URL a line, with an optional branch.

With TEMPORAL_ADDRESS, the campaign goes to that cluster and its workers. Without it,
pawl starts a Temporal server and a worker here, and stops both afterwards.`,
		Example: "  pawl fleet run repos.txt --rule errcheck --push\n  pawl fleet run repos.txt --adopt errorlint --pr",
		Args:    cobra.ExactArgs(1),
	}
	flags := command.Flags()
	addFixFlags(flags, &options)
	addQueueFlags(flags, &worker)
	flags.Lookup("sandbox").DefValue, options.Sandbox = "", ""
	flags.Lookup("sandbox").Usage += " (default: as each worker says, and here require)"
	flags.Lookup("budget").Usage = "spend at most this many `USD` on the whole campaign, or none (default 5)"
	flags.Lookup("branch").Usage = "the `NAME` of each new branch (default pawl/fix-CAMPAIGN, or with --pr pawl/fix)"
	flags.StringSliceVar(&adopt, "adopt", nil, "do what pawl adopt does with this `RULE`, in every repository")
	flags.StringVar(&configFile, "config", "", "use this pawl.yaml `FILE` in every repository")
	flags.StringVar(&plan.Setup, "setup", "", "install each clone's dependencies with this `COMMAND`, which its worker must allow")
	flags.BoolVar(&plan.Push, "push", false, "push each branch to its repository")
	flags.BoolVar(&plan.PR, "pr", false, "push, and open or update a pull request through gh")
	flags.BoolVar(&plan.DryRun, "dry-run", false, "only count the findings")
	flags.IntVar(&plan.Parallel, "parallel", defaultParallel, "work on at most `N` repositories at once")
	flags.BoolVar(&detach, "detach", false, "start the campaign on your cluster, and return")
	command.RunE = s.action(func(ctx context.Context, args []string) (err error) {
		worker.Sandbox, worker.AllowedSetups = cmp.Or(options.Sandbox, "require"), []string{plan.Setup}
		if err := cmp.Or(checkFixFlags(flags, options), s.readyWorker(&worker)); err != nil {
			return err
		}
		if plan.Parallel < 1 || plan.Parallel > fleet.MaxParallel {
			return failure.Usage("--parallel is %d", plan.Parallel).Try("give it a number from 1 to %d", fleet.MaxParallel)
		}
		entries, err := s.readFleetList(args[0])
		if err != nil {
			return err
		}
		if options.Adopt = flags.Changed("adopt"); options.Adopt && len(adopt) == 0 {
			return failure.Usage("--adopt names no rule").Try("give its id, as in --adopt eqeqeq")
		}
		options.Enable = append(adopt, options.Enable...)
		plan.Fix, plan.SkipValidation = options.Options, options.SkipValidation
		plan.Fix.Model, plan.Fix.Budget = cmp.Or(options.Model, s.app.User.Model), cmp.Or(options.Budget, float64(s.app.User.Budget))
		if plan.Fix.Budget == 0 {
			plan.Fix.Budget, plan.Fix.AnyPrice = agent.DefaultBudget, true
		}
		if plan.Config, err = s.readFleetConfig(configFile); err != nil {
			return err
		}
		if !fleet.HasCluster() {
			// Shares of the budget are held only for what the one worker can be doing.
			plan.Parallel = min(plan.Parallel, worker.Slots)
			if err := s.app.CheckModel(ctx, plan.Fix.Model, plan.Fix.PricedBudget(), plan.SkipValidation); err != nil {
				return err
			}
		}
		status, err := fleet.Run(ctx, &worker, plan, entries, detach, s.campaignProgress())
		if status != nil && !detach {
			s.exit = campaignExit(status, options.Strict)
		}
		return s.printCampaign(status, err)
	})
	return command
}

func campaignExit(status *fleet.Status, strict bool) int {
	counts, done := status.Counts, status.Count(run.Done)
	switch {
	case done == 0 && len(status.Repos) > 0, counts.AllFailed():
		return failure.ExitUsage
	case slices.ContainsFunc(status.Repos, func(repo fleet.Repo) bool { return repo.ByHand > 0 }),
		strict && (counts.Fixed < counts.Found || done < len(status.Repos)):
		return failure.ExitNo
	}
	return 0
}

func (s *session) readFleetList(name string) ([]fleet.Entry, error) {
	content, err := os.ReadFile(s.app.Path(name))
	if err != nil {
		return nil, failure.Usage("read the list: %w", err).Try("name a file with one git URL a line")
	}
	entries, stripped, err := fleet.ParseList(name, content, s.app.Dir, filepath.Dir(s.app.Path(name)))
	for _, line := range stripped {
		s.app.Observer.Logf(run.Warning, "fleet", "%s:%d: the URL's login is left out; workers use their own git credentials", name, line)
	}
	return entries, err
}

func (s *session) readFleetConfig(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	content, err := os.ReadFile(s.app.Path(name))
	if err != nil {
		return "", failure.Usage("read the config: %w", err).Try("give --config a pawl.yaml")
	}
	_, err = config.ParseProject(name, content, config.User{})
	// The line end keeps an empty file from meaning no --config.
	return text.Decode(content) + "\n", err
}

func (s *session) fleetWorkerCommand() *cobra.Command {
	var worker fleet.Worker
	command := &cobra.Command{Use: "worker", Short: "Fix repositories for the campaigns of a cluster, until stopped", Args: cobra.NoArgs}
	addOperatorFlags(command.Flags(), &worker)
	command.RunE = s.action(func(ctx context.Context, _ []string) error {
		if err := s.readyWorker(&worker); err != nil {
			return err
		}
		return worker.Serve(ctx)
	})
	return command
}

func (s *session) fleetStatusCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "status [CAMPAIGN]", Args: cobra.MaximumNArgs(1),
		Short: "Show a campaign, by default the newest: live on a terminal, and otherwise once",
	}
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		record, err := fleet.FindRecord(s.app.Store, cmp.Or(args...))
		if err != nil {
			return err
		}
		see, done := s.liveCampaign()
		status, err := record.Look(ctx, s.app.Observer, see)
		done()
		return s.printCampaign(status, err)
	})
	return command
}

func (s *session) fleetResumeCommand(name, short string, cancel bool) *cobra.Command {
	var worker fleet.Worker
	command := &cobra.Command{Use: name + " CAMPAIGN", Short: short, Args: cobra.ExactArgs(1)}
	addOperatorFlags(command.Flags(), &worker)
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		record, err := fleet.FindRecord(s.app.Store, args[0])
		if err = cmp.Or(err, s.readyWorker(&worker)); err != nil {
			return err
		}
		return s.printCampaign(record.Resume(ctx, &worker, cancel, s.campaignProgress()))
	})
	return command
}
