package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/failure"
)

// maxResponseBytes is far above any answer that a person pastes.
const maxResponseBytes = 16 << 20

func (s *session) approveCommand() *cobra.Command {
	return s.answerCommand("approve", "Pass a gate, land a patch that waits, or mark fixes as read", true)
}

func (s *session) rejectCommand() *cobra.Command {
	return s.answerCommand("reject", "Send a gate's work back, or turn fixes down for good", false)
}

func (s *session) answerCommand(name, short string, approve bool) *cobra.Command {
	answer := app.Answer{Approve: approve}
	var responseFile string
	command := s.runCommand(name, short, func(ctx context.Context, prefix string) (err error) {
		if responseFile != "" {
			if answer.Response, err = s.readResponse(responseFile); err != nil {
				return err
			}
		}
		return s.printRun(s.app.Answer(ctx, prefix, answer))
	})
	flags := command.Flags()
	flags.StringArrayVar(&answer.Findings, "finding", nil, "answer for this finding: an id or `RULE@PATH:LINE`")
	flags.StringSliceVar(&answer.Shapes, "shape", nil, "answer for all the findings whose fix has the shape with this `ID`")
	flags.StringSliceVar(&answer.Rules, "rule", nil, "answer for all the findings of this `RULE`")
	flags.BoolVar(&answer.All, "all", false, "answer every open escalation")
	if approve {
		addSuppressFlag(command, &answer)
	}
	flags.StringVar(&responseFile, "response", "", "take the answer to the prompt from `FILE`, or - for stdin")
	flags.StringVarP(&answer.Feedback, "feedback", "f", "", "say why, in `TEXT`")
	return command
}

func (s *session) readResponse(name string) ([]byte, error) {
	var source io.Reader = s.stdin
	if name != "-" {
		file, err := os.Open(s.app.Path(name))
		if err != nil {
			return nil, failure.Usage("read the response: %w", err).Try("give --response a file, or - for stdin")
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	response, err := io.ReadAll(io.LimitReader(source, maxResponseBytes+1))
	if err != nil {
		return nil, failure.Usage("read the response: %w", err).Try("give --response a file, or - for stdin")
	}
	if len(response) > maxResponseBytes {
		return nil, failure.Usage("the response is larger than %d MB", maxResponseBytes>>20).Try("check that it is the right file")
	}
	return response, nil
}
