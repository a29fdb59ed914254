package buildview

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/build"
	"github.com/pawl/pawl/internal/proof/proofview"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// Document returns the report of a build.
func Document(r *build.Result) *report.Document {
	d := &report.Document{Summary: summary(r), Warnings: r.Warnings}
	if r.Branch != nil {
		d.Facts = append(d.Facts, report.Code("Branch", *r.Branch))
	}
	var inputs []string
	for _, name := range slices.Sorted(maps.Keys(r.Inputs)) {
		if r.Inputs[name] != "" {
			inputs = append(inputs, name+": "+r.Inputs[name])
		}
	}
	d.Facts = append(d.Facts, report.Facts(report.Code("Profile", r.Profile), report.Prose("Inputs", inputs...))...)
	if r.Status == run.Waiting {
		d.Facts = append(d.Facts, report.Prose("Waiting", awaited(r)))
	}
	addIterations(d, r.Iterations)
	if r.Plan != "" {
		d.Add(report.Section{ID: "plan", Title: "Plan",
			Cards: []report.Card{{Title: "plan.md", Detail: "as approved", Blocks: []report.Block{{Text: r.Plan}}}}})
	}
	gates := report.Section{ID: "gates", Title: "Gates", Header: []string{"File", "Answer", "By", "Feedback"}}
	for _, decision := range r.Decisions {
		gates.Rows = append(gates.Rows,
			report.Row{Cells: []string{decision.File, report.Answer(decision.Approved).Text, decision.By, decision.Feedback}})
	}
	d.Add(gates)
	return d.Of(r.State)
}

func summary(r *build.Result) string {
	title, iterations := text.Clip(text.Line(r.Title), report.BriefBytes), text.Count(len(r.Iterations), "iteration")
	switch r.Status {
	case run.Done:
		return fmt.Sprintf("Built in %s: %s", iterations, title)
	case run.Failed:
		return fmt.Sprintf("Not built after %s: %s", iterations, title)
	}
	return fmt.Sprintf("Not finished, at the %s phase: %s", r.Phase, title)
}

// addIterations puts the latest first, and open: it is the code as it stands.
func addIterations(d *report.Document, iterations []build.Iteration) {
	section := report.Section{ID: "iterations", Title: "Iterations",
		Intro: "Newest first. Each patch is against the project as the build found it."}
	for _, iteration := range slices.Backward(iterations) {
		card := iterationCard(iteration)
		if card.Open = len(section.Cards) == 0; card.Open && iteration.Proof != nil {
			d.Warnings = slices.Concat(d.Warnings, iteration.Proof.Warnings)
			d.Results = proofview.Results(iteration.Proof)
		}
		section.Cards = append(section.Cards, card)
	}
	d.Add(section)
}

func iterationCard(i build.Iteration) report.Card {
	card := report.Card{Title: fmt.Sprintf("iteration %d", i.Number), Detail: text.Count(len(i.Files), "file"),
		Facts: report.Facts(report.Code("Files", i.Files...))}
	if p := i.Proof; p != nil {
		card.Tags = []report.Tag{proofview.Tag(p)}
		card.Facts = append(card.Facts, proofview.Facts(p)...)
		card.Blocks = report.Blocks(report.Block{Title: "What the proof said", Text: p.Explain()})
	}
	var dependencies, breaks []string
	for _, dependency := range i.Dependencies {
		dependencies = append(dependencies, dependency.String())
	}
	if i.Bite != nil {
		for _, b := range i.Bite.Breaks {
			breaks = append(breaks, b.String())
		}
		card.Facts = append(card.Facts, report.Facts(report.Code("Tests that bite", i.Bite.Biting...))...)
	}
	card.Facts = append(card.Facts, report.Facts(report.Prose("Breaks tried", breaks...), report.Prose("Deleted", i.Deleted...),
		report.Prose("Dependencies", dependencies...))...)
	if i.Waived {
		card.Tags = append(card.Tags, report.Caution.Tag("accepted by a person"))
	}
	if v := i.Verdict; v != nil {
		card.Tags = append(card.Tags,
			map[bool]report.Tag{true: report.Good.Tag("review passed"), false: report.Bad.Tag("review failed")}[v.Pass])
		card.Facts = append(card.Facts,
			report.Prose("Review", fmt.Sprintf("%s, %d critical", text.Count(v.IssuesTotal, "issue"), v.IssuesCritical)))
	}
	card.Blocks = append(card.Blocks, report.Blocks(report.Block{Title: "What the reviewer said", Text: i.Review},
		report.Block{Title: "The patch", Text: i.Patch, Diff: true})...)
	return card
}
