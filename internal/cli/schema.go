package cli

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/report"
)

func (s *session) schemaCommand() *cobra.Command {
	command := &cobra.Command{Use: "schema", Short: "Print the JSON Schema of pawl.yaml", Args: cobra.NoArgs}
	command.RunE = s.action(func(context.Context, []string) error {
		schema, err := config.Schema()
		if err != nil {
			return err
		}
		encoded, err := json.MarshalIndent(schema, "", "  ")
		if err != nil {
			return err
		}
		return s.print(map[string]any{"json_schema": schema}, func(t *report.Terminal) { t.Printf("%s\n", encoded) })
	})
	return command
}
