package drive

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// A question is something that needs a yes.
type question struct {
	text string
	// details are shown and never stored.
	details []string
	// personOnly is not answered by --no-checkpoint.
	personOnly bool
}

// checkpoint returns the question that must be answered before a step, or nil.
func (s *Session) checkpoint(step service.Step, element snapshot.Element) *question {
	if step.Dialog == service.Accept && asksConsent(s.page.Dialog) {
		return &question{text: "Accept the dialog " + service.Quote(s.page.Dialog.Message)}
	}
	if step.Click == "" && step.Select == "" {
		return nil
	}
	// A name is the page's own word, and need not be the text that a person sees.
	name, shown := element[0].Name, element.Text()
	named := snapshot.Mentions(strings.Join(append([]string{name, shown}, step.Values...), "\n"), s.Service.Checkpoints) != ""
	holdsOthers := step.Click != "" && slices.ContainsFunc(element[1:], snapshot.Node.IsControl) && !element[0].IsField()
	if !named && element[0].IsControl() && (element.Label() != "" || element[0].IsField()) && !holdsOthers {
		return nil
	}
	q := question{text: capitalised(step.String())}
	if shown != "" && name != "" && snapshot.Fold(shown) != snapshot.Fold(name) {
		q.text += ", which shows " + service.Quote(shown)
	}
	if link := s.linkOf(element); link != "" {
		q.details = append(q.details, "Leads to    "+link)
	}
	return &q
}

func capitalised(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

func asksConsent(dialog *snapshot.Dialog) bool {
	return dialog != nil && dialog.Kind != "alert" && dialog.Kind != "beforeunload"
}

// pass gets a checkpoint's yes, and returns the element if it is still the one that was shown.
func (s *Session) pass(ctx context.Context, q question, order Order) (snapshot.Element, error) {
	if err := s.approve(ctx, q); err != nil {
		return nil, err
	}
	// The yes covers the next write, which must not be a late one of the action before.
	if order.Step.Dialog == "" {
		if err := s.outwaitLast(ctx); err != nil {
			return nil, err
		}
	}
	element, err := s.find(ctx, order)
	if err != nil {
		return nil, err
	}
	if now := s.checkpoint(order.Step, element); now == nil || now.text != q.text {
		return nil, refusef("the page changed while the person was asked; nothing was done")
	}
	return element, nil
}

// approve asks a question and journals the answer. A no is a declined error.
func (s *Session) approve(ctx context.Context, q question) (err error) {
	approval := Approval{Question: text.Clip(text.Line(s.browser.Mask(q.text)), 1000), URL: s.page.URL, By: ByPerson}
	if approval.Screenshot, err = s.screenshot(ctx, "checkpoint"); err != nil {
		return err
	}
	if s.NoCheckpoint && !q.personOnly {
		approval.Approved, approval.By = true, ByFlag
		s.logf(run.Warning, "--no-checkpoint answers yes for you: %s", approval.Question)
	} else {
		s.Observer.Emit(run.Event{Type: run.ApprovalRequired, Run: s.Run.ID, Phase: "cancel"})
		if approval.Approved, err = s.Asker.Confirm(ctx, s.prompt(approval, q.details)); err != nil {
			return err
		}
	}
	approval.Time = time.Now().UTC()
	if err := s.Run.Append(kindApproval, "", approval); err != nil {
		return err
	}
	if !approval.Approved {
		return declined("Not approved: " + approval.Question)
	}
	s.Observer.Emit(run.Event{Type: run.ApprovalGranted, Run: s.Run.ID, Phase: "cancel"})
	return nil
}

func (s *Session) prompt(approval Approval, details []string) string {
	details = append(slices.Clone(details), "Page        "+s.page.URL)
	if s.page.Title != "" {
		details = append(details, "Title       "+s.page.Title)
	}
	if approval.Screenshot != "" {
		details = append(details, "Screenshot  "+filepath.Join(s.Run.Dir, approval.Screenshot))
	}
	var out strings.Builder
	fmt.Fprintf(&out, "\nCheckpoint: %s\n", approval.Question)
	for _, detail := range details {
		oneLine := strings.ReplaceAll(s.browser.Mask(detail), "\n", " ")
		fmt.Fprintf(&out, "  %s\n", text.Clip(text.Safe(oneLine), 600))
	}
	return out.String() + "This may not be possible to undo. Approve?"
}

// screenshot saves the current tab in the run's folder. It returns "" if none can be taken.
func (s *Session) screenshot(ctx context.Context, stem string) (string, error) {
	image, err := s.browser.Screenshot(ctx)
	if err != nil {
		s.logf(run.Debug, "no screenshot: %v", err)
		return "", ctx.Err()
	}
	name := fmt.Sprintf("screenshots/%s-%s.png", time.Now().UTC().Format("150405.000"), stem)
	_, err = s.Run.WriteFile(name, image)
	return name, err
}

// outwaitLast waits until a write that the last action put off has had time to come.
func (s *Session) outwaitLast(ctx context.Context) error {
	if s.last == nil || s.last.order.Step.Target() == "" || s.guard.Loaded() && len(s.page.Tabs) == 0 {
		return nil
	}
	return browser.Pause(ctx, lateTime-time.Since(s.last.ended))
}
