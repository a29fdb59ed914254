package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

func (s *session) validateCommand() *cobra.Command {
	var options app.ValidateOptions
	command := &cobra.Command{
		Use:     "validate [MODEL...]",
		Short:   "Try the config, tools, sandbox and providers, and say how to mend each",
		Long:    "Try the config, tools, sandbox and providers, or only the models named, and say how to mend each.\nIt asks no model for a reply, so it costs nothing.",
		Example: "  pawl validate\n  pawl validate anthropic ollama:qwen3",
	}
	flags := command.Flags()
	flags.StringVar(&options.Model, "model", "", "the `MODEL` that runs would use")
	addBudgetFlag(flags, &options.Budget, "the budget that runs would have, in `USD`, or none")
	flags.StringVar(&options.Sandbox, "sandbox", "auto", "`MODE`: auto, require or off")
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		if err := checkSandbox(options.Sandbox); err != nil {
			return err
		}
		options.Only = args
		validation, err := s.app.Validate(ctx, options)
		if validation == nil {
			return err
		}
		return s.printBeside(validation, err, func(t *report.Terminal) { drawTrials(t, validation.Results) })
	})
	return command
}

func drawTrials(t *report.Terminal, trials []app.Trial) {
	var rows [][]string
	for _, trial := range trials {
		tone := report.Good
		if !trial.Passed {
			tone = report.Bad
		} else if trial.Warning {
			tone = report.Caution
		}
		rows = append(rows, []string{t.Mark(tone) + " " + trial.Area, text.Line(text.Clip(trial.Name, 40)), text.Line(trial.Detail)})
		if trial.Mend != "" {
			rows = append(rows, []string{"", "", t.Paint(report.Strong, "→ "+text.Line(trial.Mend))})
		}
	}
	t.Table(nil, rows)
}
