package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/failure"
)

func (s *session) adoptCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "adopt RULE...",
		Short: "Turn a rule on: fix what it finds, edit the config, and mark the rest",
		Long: `Leave a branch on which some rules are on and the linter itself passes.

It is a pawl fix run of those rules, with two more commits. One turns them on in the linter's
config. The other marks what is left in the linter's own way, for a later pawl fix.
Name a rule as RULE, or as CHECK:RULE. The exit code is 1 if something is left to do by hand.`,
		Example: "  pawl adopt --dry-run PTH123 SIM\n  pawl adopt eqeqeq prefer-const\n  pawl adopt errorlint --model anthropic --pr",
		Args: func(_ *cobra.Command, rules []string) error {
			if len(splitRules(rules)) == 0 {
				return failure.Usage("say which rule to adopt").Try("give its id, as in pawl adopt eqeqeq")
			}
			return nil
		},
	}
	return s.asFixRun(command, func(options *app.FixOptions, rules []string) {
		options.Adopt, options.Enable = true, append(splitRules(rules), options.Enable...)
	})
}

func splitRules(args []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(args, " "), ",", " "))
}

func addSuppressFlag(command *cobra.Command, answer *app.Answer) {
	flags := command.Flags()
	flags.StringVar(&answer.Suppress, "suppress", "", "hide the finding with its linter's directive, for this `REASON`")
	command.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case !flags.Changed("suppress"):
		case strings.TrimSpace(answer.Suppress) == "":
			return failure.Usage("--suppress has no reason").Try("say why the finding is false or by design")
		case len(answer.Findings) == 0 || flags.Changed("all") || flags.Changed("shape") || flags.Changed("rule") || flags.Changed("response"):
			return failure.Usage("--suppress is for findings that you name one by one").Try("give it --finding alone")
		}
		return nil
	}
}
