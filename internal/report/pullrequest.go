package report

import (
	"fmt"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/pullrequest"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// Proposal returns a fix run as a pull request whose body is the run's report.
func Proposal(r *fix.Result, h *run.History) (pullrequest.Proposal, error) {
	// What to type next is for whoever has the run, not for a reviewer.
	shared := *r
	shared.Next = ""
	document, err := NewDocument(&shared, h)
	if err != nil {
		return pullrequest.Proposal{}, err
	}
	return pullrequest.Proposal{
		Head: r.Head, Base: r.Base, Tip: r.Tip,
		Title: fmt.Sprintf("Fix %d of %s", r.Counts.Fixed, text.Count(r.Counts.Found, "finding")),
		Body:  document.MarkdownWithin(pullrequest.MaxBodyBytes),
	}, nil
}

// PullRequest draws a pull request that was opened or updated. It is nil if there was nothing to publish.
func (t *Terminal) PullRequest(pr *pullrequest.PullRequest) {
	t.Gap()
	if pr == nil {
		t.Item(Normal, "Nothing was fixed, so nothing was pushed.")
		return
	}
	if pr.Unpushed > 0 {
		t.Item(Caution, "The pull request also holds %s of yours that its base lacks.", text.Count(pr.Unpushed, "commit"))
	}
	verb := "Updated"
	if pr.Created {
		verb = "Opened"
	}
	t.Printf("%s %s %s\n", t.Mark(Good), verb, t.Paint(Command, text.Line(pr.URL)))
}
