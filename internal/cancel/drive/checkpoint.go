package drive

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/cancel/browser/guard"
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
	// closing is the last line, for a question that is not about an action.
	closing string
	// about is the account page, for a question that is not about the current tab.
	about *Account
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
	if snapshot.Mentions(strings.Join(append([]string{name, shown}, step.Values...), "\n"), s.Service.Checkpoints) == "" {
		return nil
	}
	if step.Click != "" && inBanner(s.page, element) {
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
	if q.about != nil {
		approval.URL, approval.Screenshot = q.about.Page.URL, q.about.Screenshot
	} else if approval.Screenshot, err = s.screenshot(ctx, "checkpoint"); err != nil {
		return err
	}
	if s.NoCheckpoint && !q.personOnly {
		approval.Approved, approval.By = true, ByFlag
		s.logf(run.Warning, "--no-checkpoint answers yes for you: %s", approval.Question)
	} else {
		s.Observer.Emit(run.Event{Type: run.ApprovalRequired, Run: s.Run.ID, Phase: "cancel"})
		if approval.Approved, err = s.Asker.Confirm(ctx, s.prompt(approval, q)); err != nil {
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

func (s *Session) prompt(approval Approval, q question) string {
	details := append(slices.Clone(q.details), "Page        "+approval.URL)
	if s.page.Title != "" && q.about == nil {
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
	return out.String() + cmp.Or(q.closing, "This may not be possible to undo. Approve?")
}

// offerOrigin asks whether the origin of an address is the service's own, if there is no file to say so.
func (s *Session) offerOrigin(ctx context.Context, address, why string) error {
	target, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(target.Scheme, "http") || !s.Service.Unwritten() || s.guard.Rules().Owns(address) {
		return nil
	}
	origin := guard.Origin(target)
	if err := s.approve(ctx, question{
		text:    "Add the origin " + origin + " to the service",
		details: []string{"Why         " + why + " it"},
		closing: "pawl will read and click there, and still ask before it changes anything. Add it?",
	}); err != nil {
		return err
	}
	s.adopt(origin)
	return nil
}

func (s *Session) adopt(origin string) {
	if !s.guard.Rules().Owns(origin) {
		s.guard.Adopt(origin)
		s.Service, s.move.Origins = s.Service.With(origin), append(s.move.Origins, origin)
	}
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
	if s.last == nil || s.last.order.Step.Target() == "" || !s.guard.Touched() && len(s.page.Tabs) == 0 {
		return nil
	}
	return browser.Pause(ctx, lateTime-time.Since(s.last.ended))
}
