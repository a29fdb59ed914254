package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/proof/proofview"
	"github.com/pawl/pawl/internal/report"
)

const sandboxUsage = "confine checks and tests with bubblewrap: auto, require or off"

var sandboxModes = []string{"auto", "require", "off"}

func checkSandbox(mode string) error { return oneOf("sandbox", mode, sandboxModes...) }

func (s *session) proveCommand() *cobra.Command {
	var options app.ProveOptions
	command := &cobra.Command{
		Use:   "prove",
		Short: "Judge the changes in the working tree",
		Long: `Judge the changes in the working tree, untracked files included.

With --finding, the change must clear those findings and keep behaviour. Without it,
behaviour may move and the new tests judge. The exit code is 0 only for "proved".`,
		Example: "  pawl prove\n  pawl prove --base main --finding errcheck@store.go:42",
		Args:    cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&options.Base, "base", "HEAD", "compare with the revision `REV`")
	flags.StringArrayVar(&options.Findings, "finding", nil, "a finding that must be gone: an id or `RULE@PATH:LINE`, as in the base")
	addEnableFlag(flags, &options.Enable)
	flags.StringVar(&options.Sandbox, "sandbox", "auto", sandboxUsage)
	command.RunE = s.action(func(ctx context.Context, _ []string) error {
		if err := checkSandbox(options.Sandbox); err != nil {
			return err
		}
		verdict, err := s.app.Prove(ctx, options)
		if err != nil {
			return err
		}
		switch verdict.Verdict {
		case proof.Refused, proof.Review:
			s.exit = failure.ExitNo
		case proof.Undecided:
			s.exit = failure.ExitUsage
		}
		return s.print(verdict, func(t *report.Terminal) { proofview.Draw(t, verdict) })
	})
	return command
}
