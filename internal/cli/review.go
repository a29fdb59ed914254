package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/fix/fixview"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
)

// A reviewed run is the run as a review left it, with the findings of each decision.
type reviewed struct {
	*fix.Result
	Approved []string `json:"approved"`
	Rejected []string `json:"rejected"`
	// Open counts the questions that still have no answer.
	Open int `json:"open"`
}

func (s *session) reviewCommand() *cobra.Command {
	return s.runCommand("review", "Step through escalations and untested fixes: approve, reject or skip each", s.review)
}

// review carries out each decision at once, so that stopping halfway loses none. A decision may settle
// other findings too, so the questions are read again after each.
func (s *session) review(ctx context.Context, prefix string) error {
	outcome := reviewed{Approved: []string{}, Rejected: []string{}}
	asked := map[string]bool{}
	questions, err := s.questions(prefix, &outcome)
	for err == nil && !s.noInput {
		left := slices.DeleteFunc(slices.Clone(questions), func(q fixview.Question) bool { return asked[q.Findings[0]] })
		if len(left) == 0 {
			break
		}
		s.tell(func(t *report.Terminal) { fixview.DrawQuestion(t, left[0], len(asked)+1, len(asked)+len(left)) })
		asked[left[0].Findings[0]] = true
		var answer *app.Answer
		if answer, err = s.decide(ctx, left[0]); answer != nil {
			if err = s.carryOut(ctx, *answer, &outcome); err == nil {
				questions, err = s.questions(outcome.ID, &outcome)
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if outcome.Result == nil {
		return err
	}
	return s.printBeside(outcome, err, func(t *report.Terminal) {
		fixview.DrawReviewed(t, outcome.Result, len(outcome.Approved), len(outcome.Rejected), outcome.Open)
	})
}

func (s *session) questions(prefix string, outcome *reviewed) ([]fixview.Question, error) {
	s.app.Started = time.Now() // The next answer is to the run as it is read here.
	result, history, err := s.app.FinishedFix(prefix)
	if err != nil {
		return nil, err
	}
	patches, err := fix.Patches(history)
	questions := fixview.Questions(result, patches)
	outcome.Result, outcome.Open = result, len(questions)
	return questions, err
}

// decide returns the person's answer, nil if they skip, or io.EOF if they stop.
func (s *session) decide(ctx context.Context, q fixview.Question) (*app.Answer, error) {
	prompt := "[r]eject [WHY], [s]kip or [q]uit? "
	if q.Approvable {
		prompt = "[a]pprove, " + prompt
	}
	for {
		line, err := s.ask(ctx, prompt)
		if err != nil {
			return nil, err
		}
		word, why, _ := strings.Cut(line, " ")
		switch strings.ToLower(word) {
		case "a", "approve":
			// "a bit odd" is a remark, not consent.
			if q.Approvable && why == "" {
				return &app.Answer{Approve: true, Findings: q.Findings}, nil
			}
		case "r", "reject":
			return &app.Answer{Findings: q.Findings, Feedback: strings.TrimSpace(why)}, nil
		case "s", "skip", "":
			return nil, nil
		case "q", "quit":
			return nil, io.EOF
		}
		s.tell(func(t *report.Terminal) { t.Item(report.Caution, "That is not one of the choices here.") })
	}
}

// carryOut goes on past an answer that the run turns down, such as a patch that no longer applies.
func (s *session) carryOut(ctx context.Context, answer app.Answer, outcome *reviewed) error {
	view, err := s.app.Answer(ctx, outcome.ID, answer)
	if err != nil {
		if ctx.Err() != nil || view != nil && view.RunState().Status != run.Done {
			return err
		}
		s.progress.Observe(run.Event{Level: run.Warning, Component: "review", Message: err.Error()})
		return nil
	}
	if answer.Approve {
		outcome.Approved = append(outcome.Approved, answer.Findings...)
	} else {
		outcome.Rejected = append(outcome.Rejected, answer.Findings...)
	}
	return nil
}

// tell draws beside the prompts, on stderr.
func (s *session) tell(draw func(*report.Terminal)) {
	s.progress.Clear()
	terminal := report.NewTerminal(s.stderr, s.plain)
	draw(terminal)
	_ = terminal.Flush() // The prompt that follows fails too.
}
