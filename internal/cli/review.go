package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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
	return s.runCommand("review", "Read one example of each kind of fix, and answer for all like it", s.review)
}

// review carries out each decision at once, so that stopping halfway loses none. A decision may settle
// other findings too, so the questions are read again after each.
func (s *session) review(ctx context.Context, prefix string) error {
	outcome := reviewed{Approved: []string{}, Rejected: []string{}}
	asked := map[string]bool{}
	questions, err := s.questions(prefix, &outcome)
	for n := 1; err == nil && !s.noInput; n++ {
		left := fixview.Without(questions, asked)
		if len(left) == 0 {
			break
		}
		for _, id := range left[0].Findings() {
			asked[id] = true
		}
		err = s.put(ctx, left[0], fmt.Sprintf("%d/%d", n, n-1+len(left)), &outcome)
		var unread error
		questions, unread = s.questions(outcome.ID, &outcome)
		err = cmp.Or(err, unread)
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

// put asks one question until it has an answer or is skipped. It fails with io.EOF if the person stops.
func (s *session) put(ctx context.Context, q fixview.Question, position string, outcome *reviewed) error {
	draw := func(t *report.Terminal) { fixview.DrawQuestion(t, q, position) }
	s.tell(draw)
	for opened := 0; ; {
		line, err := s.ask(ctx, q.Prompt())
		if err != nil {
			return err
		}
		word, rest, _ := strings.Cut(line, " ")
		word, rest = strings.ToLower(word), strings.TrimSpace(rest)
		switch {
		// "a bit odd" is a remark, not consent.
		case (word == "a" || word == "approve") && q.Approvable && (rest == "" || rest == "all"):
			return s.carryOut(ctx, app.Answer{Approve: true, Findings: q.Findings()}, outcome)
		case word == "r" || word == "reject":
			return s.carryOut(ctx, app.Answer{Findings: q.Findings(), Feedback: rest}, outcome)
		case word == "s" || word == "skip" || word == "":
			return nil
		case word == "q" || word == "quit":
			return io.EOF
		case (word == "o" || word == "open") && q.Size() > 1:
			s.tell(func(t *report.Terminal) { opened = fixview.DrawRest(t, q, opened) })
		case (word == "x" || word == "split") && q.Size() > 1:
			one, others, found := q.Split(rest)
			if !found {
				s.tell(func(t *report.Terminal) { t.Item(report.Caution, "No fix here has that number; o lists them.") })
				continue
			}
			if err := s.put(ctx, one, position+", split off", outcome); err != nil {
				return err
			}
			q = others
			s.tell(draw)
		default:
			s.tell(func(t *report.Terminal) { t.Item(report.Caution, "That is not one of the choices here.") })
		}
	}
}

// carryOut goes on past an answer that the run turns down in whole or in part, such as a patch that no longer applies.
func (s *session) carryOut(ctx context.Context, answer app.Answer, outcome *reviewed) error {
	view, err := s.app.Answer(ctx, outcome.ID, answer)
	if err != nil {
		if ctx.Err() != nil || view != nil && view.RunState().Status != run.Done {
			return err
		}
		s.progress.Observe(run.Event{Level: run.Warning, Component: "review", Message: err.Error()})
	}
	result, ok := view.(*fix.Result)
	if !ok {
		return nil
	}
	entries := map[string]fix.Entry{}
	for _, e := range result.Findings {
		entries[e.ID] = e
	}
	for _, id := range answer.Findings {
		switch e := entries[id]; {
		case answer.Approve && (err == nil || e.Approved):
			outcome.Approved = append(outcome.Approved, id)
		case !answer.Approve && e.Outcome != fix.Fixed:
			outcome.Rejected = append(outcome.Rejected, id)
		}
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
