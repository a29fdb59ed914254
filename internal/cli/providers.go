package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

func (s *session) providersCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "providers [NAME]",
		Short:   "List the providers of models, or describe one",
		Example: "  pawl providers\n  pawl providers anthropic:claude-haiku-4-5",
		Args:    cobra.MaximumNArgs(1),
	}
	command.RunE = s.action(func(_ context.Context, args []string) error {
		if len(args) == 0 {
			all := providers.DescribeAll(s.app.User)
			return s.print(map[string]any{"providers": all}, func(t *report.Terminal) { drawProviders(t, all) })
		}
		one, err := providers.Describe(args[0], s.app.User)
		if err != nil {
			return err
		}
		return s.print(map[string]any{"provider": one}, func(t *report.Terminal) { drawProvider(t, one, args[0]) })
	})
	return command
}

func drawProviders(t *report.Terminal, all []providers.Description) {
	var rows [][]string
	for _, d := range all {
		about := text.Line(d.Description)
		if d.Problem != "" {
			about = t.Paint(report.Bad, text.Line(d.Problem))
		}
		rows = append(rows, []string{text.Line(d.Name), text.Line(d.Model), about})
	}
	t.Table([]string{"provider", "default model", "what it is"}, rows)
	t.Gap()
	t.Hang("", "Choose one with "+t.Paint(report.Command, "--model PROVIDER[:MODEL]")+", or none for no model. "+
		t.Paint(report.Command, "pawl validate PROVIDER")+" tries it.")
}

func drawProvider(t *report.Terminal, d providers.Description, spec string) {
	t.Heading("%s", text.Line(d.Name))
	t.Hang("", text.Line(d.Description))
	t.Field("Model", text.Line(d.Model))
	t.Field("Price", priceWords(d.Price))
	if d.ResponseTimeout != nil {
		t.Field("Timeouts", fmt.Sprintf("%g s to connect, %g s for a reply", *d.ConnectTimeout, *d.ResponseTimeout))
	}
	t.Field("Config", text.Line(strings.Join(d.ConfigKeys, ", ")))
	t.Next("pawl validate " + spec)
}

func priceWords(p *providers.Price) string {
	if p == nil {
		return "unknown; to set a budget in dollars, add it under prices in your config"
	}
	return fmt.Sprintf("$%g in, $%g out and $%g cached, for a million tokens", p.Input, p.Output, p.Cached)
}
