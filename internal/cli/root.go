// Package cli is pawl's command line: arguments in, a result out.
package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/report"
)

// A session is one call of the program.
type session struct {
	stdin          *bufio.Reader
	stdout, stderr io.Writer

	dir                                   string
	json, verbose, plain, noInput, events bool

	// app and progress exist once a command's action starts.
	app      *app.App
	progress *report.Progress
	// exit is the code for a command that gave its answer.
	exit    int
	printed bool
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s := &session{stdin: bufio.NewReader(stdin), stdout: stdout, stderr: stderr}
	root := s.rootCommand()
	root.SetArgs(withBuildInputs(root, args))
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return s.exit
	}
	if _, known := errors.AsType[*failure.Error](err); !known && s.app == nil {
		// Parsing stops at the first bad argument, which may stand before --json.
		s.json = s.json || slices.Contains(args, "--json")
		err = failure.Usage("%s", strings.Join(strings.Fields(err.Error()), " ")).Try("see %s --help", command.CommandPath())
	}
	if ctx.Err() != nil {
		err = context.Canceled
	}
	s.printError(err)
	return failure.ExitCode(err)
}

func (s *session) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "pawl",
		Short:         "The model proposes, the engine proves, a person decides what cannot be undone",
		Version:       app.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	const switchValues = "[=true|false]"
	// pflag spells out how a switch is turned off, which only clutters the help.
	cobra.AddTemplateFunc("tidy", func(usages string) string {
		return strings.ReplaceAll(usages, switchValues, strings.Repeat(" ", len(switchValues)))
	})
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages |", ".FlagUsages | tidy |"))
	flags := root.PersistentFlags()
	flags.StringVarP(&s.dir, "directory", "C", ".", "run as if started in `DIR`")
	flags.BoolVar(&s.json, "json", false, "print the result as one JSON object")
	flags.BoolVarP(&s.verbose, "verbose", "v", false, "log each step")
	flags.BoolVar(&s.plain, "plain", false, "no colour and no live progress")
	flags.BoolVar(&s.noInput, "no-input", false, "ask nothing; every question is answered no")
	flags.BoolVar(&s.events, "events", false, "print workflow events on stderr")
	root.AddCommand(
		s.initCommand(),
		s.checkCommand(),
		s.fixCommand(),
		s.adoptCommand(),
		s.proveCommand(),
		s.cancelCommand(),
		s.servicesCommand(),
		s.buildCommand(),
		s.profilesCommand(),
		s.listCommand(),
		s.statusCommand(),
		s.logCommand(),
		s.reportCommand(),
		s.reviewCommand(),
		s.prCommand(),
		s.mcpCommand(),
		s.hookCommand(),
		s.schemaCommand(),
		s.approveCommand(),
		s.rejectCommand(),
		s.resumeCommand(),
		s.replayCommand(),
		s.abortCommand(),
		s.fleetCommand(),
		s.pruneCommand(),
		s.providersCommand(),
		s.validateCommand(),
	)
	s.addCompletions(root)
	arrangeHelp(root)
	return root
}

// action adapts a command's work to cobra, and readies s.app and s.progress for it.
func (s *session) action(do func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := fillFromEnvironment(command.Flags()); err != nil {
			return err
		}
		var err error
		if s.app, err = app.New(s.dir); err != nil {
			return err
		}
		s.progress = report.NewProgress(s.stderr, report.ProgressOptions{Plain: s.plain, Verbose: s.verbose, Events: s.events})
		defer s.progress.Clear()
		s.app.Observer, s.app.Asker = s.progress.Observe, s.ask
		return do(command.Context(), args)
	}
}

// settingFlags may also be set by a variable, such as PAWL_MAX_TURNS. Flags that give a person's
// consent, such as --apply or --no-checkpoint, must be typed.
var settingFlags = []string{
	"model", "budget", "sandbox", "jobs", "max-turns", "max-iterations", "min-evidence", "severity", "limit",
	"unsafe-edits", "prove-each", "strict", "headless", "profile-dir", "verbose", "plain", "no-input", "events",
}

func fillFromEnvironment(flags *pflag.FlagSet) error {
	for _, name := range settingFlags {
		variable := "PAWL_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		value := os.Getenv(variable)
		if flag := flags.Lookup(name); flag == nil || flag.Changed || value == "" {
			continue
		}
		if err := flags.Set(name, value); err != nil {
			return failure.Usage("%s: %w", variable, err).Try("correct or unset it")
		}
	}
	return nil
}
