package cli

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/check/checkview"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

// checkWriters write the formats that are for programs.
var checkWriters = map[string]func(io.Writer, *check.Result) error{
	"sarif": func(w io.Writer, r *check.Result) error {
		return report.WriteSARIF(w, app.Version(), r.Prefix, r.Findings)
	},
	"junit":    checkview.WriteJUnit,
	"markdown": checkview.WriteMarkdown,
	"github":   checkview.WriteAnnotations,
}

func (s *session) checkCommand() *cobra.Command {
	var options app.CheckOptions
	var format string
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Run the project's linters and house rules, and list their findings",
		Long: "Run the project's linters and house rules on a copy of the working tree, and list their findings.\n" +
			"Exits 1 if a finding is neither exempt nor in " + check.BaselineFile + ", and 2 if the list may be incomplete.",
		Example: "  pawl check\n  pawl check src --format sarif > pawl.sarif\n  pawl check --from codeql.sarif\n  pawl check --update-baseline",
	}
	flags := command.Flags()
	flags.StringVar(&format, "format", "text", "`FORMAT`: text, sarif, junit, markdown or github")
	addEnableFlag(flags, &options.Enable)
	flags.StringVar(&options.From, "from", "", "take the findings from a saved `REPORT`, or from stdin for -, and run nothing")
	flags.BoolVar(&options.UpdateBaseline, "update-baseline", false, "start a baseline with today's findings, or drop from it those that are gone")
	flags.BoolVar(&options.AcceptNew, "accept-new", false, "update the baseline, and let it grow by the new findings")
	flags.StringVar(&options.Sandbox, "sandbox", "auto", sandboxUsage)
	command.MarkFlagsMutuallyExclusive("enable", "from")
	command.RunE = s.action(func(ctx context.Context, paths []string) error {
		if err := oneOf("format", format, "text", "sarif", "junit", "markdown", "github"); err != nil {
			return err
		}
		if err := checkSandbox(options.Sandbox); err != nil {
			return err
		}
		if s.json && checkWriters[format] != nil {
			return failure.Usage("--json and --format %s both say how to print", format).Try("drop one of them")
		}
		options.Paths = paths
		result, err := s.app.Check(ctx, options)
		if err != nil {
			return err
		}
		return s.printCheck(result, format)
	})
	return command
}

func (s *session) printCheck(result *check.Result, format string) error {
	s.progress.Clear()
	warnings := report.NewTerminal(s.stderr, s.plain)
	checkview.DrawWarnings(warnings, result.Warnings)
	_ = warnings.Flush() // The result matters more.
	if result.Counts.Open > 0 {
		s.exit = failure.ExitNo
	}
	if write := checkWriters[format]; write != nil {
		return cmp.Or(write(s.stdout, result), result.Incomplete())
	}
	if err := result.Incomplete(); err != nil {
		if s.json {
			s.printed = writeJSON(s.stdout, result, err) == nil
		}
		return err
	}
	return s.print(result, func(t *report.Terminal) { checkview.Draw(t, result) })
}

func (s *session) initCommand() *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a pawl.yaml of the checks and tests that pawl detects",
		Long:  "Write a pawl.yaml of the checks and tests that pawl detects. With --profile it is pawl build.",
		Args:  cobra.NoArgs,
	}
	command.Flags().BoolVar(&force, "force", false, "replace a pawl.yaml that exists")
	command.RunE = s.action(func(ctx context.Context, _ []string) error {
		starter, err := s.app.Init(ctx, force)
		if err != nil {
			return err
		}
		return s.print(starter, func(t *report.Terminal) { drawStarter(t, starter) })
	})
	return command
}

func drawStarter(t *report.Terminal, starter *app.Starter) {
	var checks, tests []string
	for _, entry := range starter.Checks {
		checks = append(checks, strings.TrimSuffix(entry.Use+" in "+text.Line(entry.Dir), " in "))
	}
	for _, entry := range starter.Tests {
		tests = append(tests, entry.Use)
	}
	t.Item(report.Good, "Wrote %s", text.Line(starter.File))
	t.Field("Checks", cmp.Or(strings.Join(checks, ", "), "none found; name yours in the file"))
	t.Field("Tests", cmp.Or(strings.Join(tests, ", "), "none found; name yours in the file"))
	t.Next("pawl check")
}
