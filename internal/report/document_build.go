package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

func (d *Document) addBuild(r *build.Result) {
	d.Summary, d.Warnings = buildSummary(r), r.Warnings
	if r.Branch != nil {
		d.Facts = append(d.Facts, code("Branch", *r.Branch))
	}
	var inputs []string
	for _, name := range slices.Sorted(maps.Keys(r.Inputs)) {
		if r.Inputs[name] != "" {
			inputs = append(inputs, name+": "+r.Inputs[name])
		}
	}
	d.Facts = append(d.Facts, facts(code("Profile", r.Profile), prose("Inputs", inputs...))...)
	if r.Status == run.Waiting {
		d.Facts = append(d.Facts, prose("Waiting", awaited(r)))
	}
	d.addIterations(r.Iterations)
	if r.Plan != "" {
		d.add(Section{ID: "plan", Title: "Plan", Cards: []Card{{Title: "plan.md", Detail: "as approved", Blocks: []Block{{Text: r.Plan}}}}})
	}
	gates := Section{ID: "gates", Title: "Gates", Header: []string{"File", "Answer", "By", "Feedback"}}
	for _, decision := range r.Decisions {
		gates.Rows = append(gates.Rows, Row{Cells: []string{decision.File, approvedOrNot(decision.Approved), decision.By, decision.Feedback}})
	}
	d.add(gates)
}

func approvedOrNot(approved bool) string {
	if approved {
		return "approved"
	}
	return "rejected"
}

func buildSummary(r *build.Result) string {
	title, iterations := text.Clip(text.Line(r.Title), briefBytes), text.Count(len(r.Iterations), "iteration")
	switch r.Status {
	case run.Done:
		return fmt.Sprintf("Built in %s: %s", iterations, title)
	case run.Failed:
		return fmt.Sprintf("Not built after %s: %s", iterations, title)
	}
	return fmt.Sprintf("Not finished, at the %s phase: %s", r.Phase, title)
}

// addIterations puts the latest first, and open: it is the code as it stands.
func (d *Document) addIterations(iterations []build.Iteration) {
	section := Section{ID: "iterations", Title: "Iterations", Intro: "Newest first. Each patch is against the project as the build found it."}
	for _, iteration := range slices.Backward(iterations) {
		card := iterationCard(iteration)
		if card.Open = len(section.Cards) == 0; card.Open && iteration.Proof != nil {
			d.Warnings = slices.Concat(d.Warnings, iteration.Proof.Warnings)
			d.results = sarifOfProof(iteration.Proof)
		}
		section.Cards = append(section.Cards, card)
	}
	d.add(section)
}

func iterationCard(i build.Iteration) Card {
	card := Card{Title: fmt.Sprintf("iteration %d", i.Number), Detail: text.Count(len(i.Files), "file"), Facts: facts(code("Files", i.Files...))}
	if p := i.Proof; p != nil {
		card.Tags = []Tag{{string(p.Verdict), verdicts[p.Verdict].tone}}
		card.Facts = append(card.Facts, proofFacts(p)...)
		card.Blocks = blocks(Block{Title: "What the proof said", Text: p.Explain()})
	}
	if i.Waived {
		card.Tags = append(card.Tags, Tag{"accepted by a person", Caution})
	}
	if v := i.Verdict; v != nil {
		card.Tags = append(card.Tags, map[bool]Tag{true: {"review passed", Good}, false: {"review failed", Bad}}[v.Pass])
		card.Facts = append(card.Facts, prose("Review", fmt.Sprintf("%s, %d critical", text.Count(v.IssuesTotal, "issue"), v.IssuesCritical)))
	}
	card.Blocks = append(card.Blocks, blocks(Block{Title: "What the reviewer said", Text: i.Review}, Block{Title: "The patch", Text: i.Patch, Diff: true})...)
	return card
}

func proofFacts(p *proof.Proof) []Fact {
	results := make([]string, len(p.Obligations))
	for i, o := range p.Obligations {
		results[i] = o.Name + ": " + string(o.Result)
	}
	all := facts(prose("Proof", strings.Join(results, ", ")), prose("Sandbox", sandbox(p.Sandbox)))
	if p.Verdict == proof.Proved || p.Verdict == proof.Review {
		all = append(all, facts(prose("Evidence", string(p.Evidence)+": "+evidenceMeans[p.Evidence]), code("Untested", places(p.Untested)...))...)
	}
	return all
}

// sarifOfProof makes each fault a result of its obligation.
func sarifOfProof(p *proof.Proof) (results []sarifResult) {
	for _, o := range p.Obligations {
		for _, fault := range o.Faults {
			f := finding.Finding{Check: "proof", Rule: o.Name, Path: fault.Path, Line: fault.Line, Message: fault.Detail}
			if fault.Result == proof.Fail {
				f.Severity = finding.Error
			}
			results = append(results, sarifOf(f))
		}
	}
	return results
}
