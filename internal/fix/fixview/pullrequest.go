package fixview

import (
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/pullrequest"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// Proposal returns a fix run as a pull request whose body is the run's report.
func Proposal(r *fix.Result, h *run.History) (pullrequest.Proposal, error) {
	patches, err := fix.Patches(h)
	if err != nil {
		return pullrequest.Proposal{}, err
	}
	// A pull request shows its own diff, so its description keeps only an example of each shape to read.
	readFirst := map[string]bool{}
	for _, shape := range readingList(r) {
		for _, id := range shape.Findings {
			readFirst[id] = true
		}
	}
	patches = slices.DeleteFunc(patches, func(p fix.Landed) bool {
		return !slices.ContainsFunc(p.Findings, func(id string) bool { return readFirst[id] })
	})
	forReviewer := *r
	forReviewer.Next = "" // That is for whoever has the run.
	return pullrequest.Proposal{
		Head: r.Head, Base: r.Base, Tip: r.Tip,
		Title: fmt.Sprintf("Fix %d of %s", r.Counts.Fixed, text.Count(r.Counts.Found, "finding")),
		Body:  Document(&forReviewer, patches).MarkdownWithin(pullrequest.MaxBodyBytes),
	}, nil
}

// DrawPullRequest draws a pull request that was opened or updated. It is nil if there was nothing to publish.
func DrawPullRequest(t *report.Terminal, pr *pullrequest.PullRequest) {
	t.Gap()
	if pr == nil {
		t.Item(report.Normal, "Nothing was fixed, so nothing was pushed.")
		return
	}
	if pr.Unpushed > 0 {
		t.Item(report.Caution, "The pull request also holds %s of yours that its base lacks.", text.Count(pr.Unpushed, "commit"))
	}
	verb := "Updated"
	if pr.Created {
		verb = "Opened"
	}
	t.Printf("%s %s %s\n", t.Mark(report.Good), verb, t.Paint(report.Command, text.Line(pr.URL)))
}
