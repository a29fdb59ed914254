package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/text"
)

// flagChoices are what a shell offers for a flag, by its name or by its command and name.
var flagChoices = map[string][]string{
	"sandbox":       sandboxModes,
	"severity":      {"error", "warning", "info"},
	"min-evidence":  {"untested", "tested", "compared", "equivalent"},
	"split":         {"owner", "rule", "dir"},
	"list status":   {"running", "waiting", "done", "failed", "error", "interrupted", "aborted", "damaged"},
	"check format":  {"text", "sarif", "junit", "markdown", "github"},
	"report format": {"markdown", "html", "sarif"},
}

// addCompletions teaches the shell the names of runs and of their findings, and the choices of flags.
func (s *session) addCompletions(command *cobra.Command) {
	// Registering fails only for a flag that the command does not have.
	for key, choices := range flagChoices {
		_ = command.RegisterFlagCompletionFunc(strings.TrimPrefix(key, command.Name()+" "), cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
	if strings.HasSuffix(command.Use, " RUN") {
		command.ValidArgsFunction = s.completeRun
		_ = command.RegisterFlagCompletionFunc("finding", s.completeFinding)
		_ = command.RegisterFlagCompletionFunc("shape", s.completeShape)
	}
	for _, child := range command.Commands() {
		s.addCompletions(child)
	}
}

func (s *session) completeRun(_ *cobra.Command, args []string, typed string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if a, err := app.New(s.dir); err == nil && len(args) == 0 {
		runs, _ := a.Store.List() // A completion has nowhere to show an error.
		for _, r := range runs {
			if strings.HasPrefix(r.ID, typed) {
				names = append(names, cobra.CompletionWithDesc(r.ID, text.Line(fmt.Sprintf("%s, %s, %s", r.Job, r.Status, r.Project))))
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func (s *session) completeFinding(_ *cobra.Command, args []string, typed string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	a, err := app.New(s.dir)
	if err != nil || len(args) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	if result, _, err := a.FinishedFix(args[0]); err == nil {
		for _, f := range result.Findings {
			if strings.HasPrefix(f.ID, typed) && (f.Outcome == fix.Escalated || f.Outcome == fix.Fixed) {
				ids = append(ids, cobra.CompletionWithDesc(f.ID, text.Line(fmt.Sprintf("%s: %s@%s:%d", f.Outcome, f.Rule, f.Path, f.Line))))
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func (s *session) completeShape(_ *cobra.Command, args []string, typed string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	a, err := app.New(s.dir)
	if err != nil || len(args) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	if result, _, err := a.FinishedFix(args[0]); err == nil {
		for _, shape := range result.Shapes {
			if strings.HasPrefix(shape.ID, typed) {
				ids = append(ids, cobra.CompletionWithDesc(shape.ID, text.Line(shape.Rule+", "+text.Count(shape.Count, "finding"))))
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
