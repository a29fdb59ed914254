package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/cli/mcpserver"
)

func (s *session) mcpCommand() *cobra.Command {
	var sandbox string
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Offer check, prove and fix to your agent, as an MCP server",
		Long: `Offer check, prove and fix to your agent, as an MCP server on stdin and stdout.

The tools work on the project in the current folder, or that of -C. They never call a model.`,
		Example: "  claude mcp add pawl -- pawl mcp",
		Args:    cobra.NoArgs,
	}
	command.Flags().StringVar(&sandbox, "sandbox", "auto", sandboxUsage)
	command.RunE = s.action(func(ctx context.Context, _ []string) error {
		if err := checkSandbox(sandbox); err != nil {
			return err
		}
		s.printed = true // Stdout is the protocol's alone.
		return mcpserver.Serve(ctx, s.app, sandbox, s.stdin, s.stdout)
	})
	return command
}
