package fixview

import (
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/pullrequest"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

// Proposal returns a fix run as a pull request whose body is the run's report.
func Proposal(r *fix.Result, patches []fix.Landed) pullrequest.Proposal {
	forReviewer := *r
	forReviewer.Next = "" // That is for whoever has the run.
	d := Document(&forReviewer, patches)
	// A pull request shows its own diff, so its description keeps only the examples.
	d.Sections = slices.DeleteFunc(d.Sections, func(s report.Section) bool { return s.ID == "fixes" })
	return pullrequest.Proposal{
		Head: r.Head, Base: r.Base, Tip: r.Tip,
		Title: title(r),
		Body:  d.MarkdownWithin(pullrequest.MaxBodyBytes),
	}
}

// PartProposal returns one part of a run as a pull request. The last has the report of the whole.
func PartProposal(r *fix.Result, part fix.Part, patches []fix.Landed) pullrequest.Proposal {
	alone := *r
	if part.Last {
		if alone.Tip = part.Commit; len(r.Parts) > 1 {
			alone.Warnings = slices.Concat([]string{"Merge this last. It builds on the other parts, and adds what holds only with them all."}, r.Warnings)
		}
		return Proposal(&alone, patches)
	}
	alone.Adoption = nil
	proposal := Proposal(alone.Only(part, patches))
	does := "Fix " + text.Count(part.Fixed, "finding")
	switch {
	case part.Fixed == 0:
		does = "Mark " + text.Count(len(part.Marked), "finding")
	case len(part.Marked) > 0:
		does += fmt.Sprintf(", and mark %d", len(part.Marked))
	}
	proposal.Title = fmt.Sprintf("%s (%s)", does, text.Clip(text.Line(part.Name), report.BriefBytes))
	return proposal
}

// DrawClosed draws the addresses of the pull requests that were closed.
func DrawClosed(t *report.Terminal, addresses []string) {
	for _, address := range addresses {
		t.Printf("%s Closed %s%s\n", t.Mark(report.Good), t.Paint(report.Command, text.Line(address)), t.Paint(report.Faint, "  nothing is left for its part"))
	}
}

// DrawPullRequests draws the pull requests of a run's parts.
func DrawPullRequests(t *report.Terminal, prs []*pullrequest.PullRequest) {
	t.Gap()
	for i, pr := range prs {
		if i == 0 && pr.Unpushed > 0 {
			t.Item(report.Caution, "Each pull request also holds %s of yours that its base lacks.", text.Count(pr.Unpushed, "commit"))
		}
		drawAddress(t, pr, "  "+pr.Branch)
	}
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
	drawAddress(t, pr, "")
}

func drawAddress(t *report.Terminal, pr *pullrequest.PullRequest, note string) {
	verb := "Updated"
	if pr.Created {
		verb = "Opened"
	}
	t.Printf("%s %s %s%s\n", t.Mark(report.Good), verb, t.Paint(report.Command, text.Line(pr.URL)), t.Paint(report.Faint, note))
}
