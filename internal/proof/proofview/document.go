package proofview

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

// Means explains a grade of evidence.
func Means(g proof.Grade) string {
	switch {
	case g.Evidence == proof.Equivalent && g.Read == nil:
		return "the same code once comments and layout are dropped, as an earlier release read it"
	case g.Evidence == proof.Equivalent:
		return "the compiler gives the same program"
	case g.Evidence == proof.Compared:
		return "old and new agreed on " + text.Count(g.Inputs, "distinct input") + ", through all that changed"
	case g.Evidence == proof.Tested:
		return "passing tests ran every changed line"
	}
	return "no passing test is known to run every changed line"
}

// GradeFacts returns what a card says of a patch's evidence.
func GradeFacts(g proof.Grade) []report.Fact {
	facts := report.Facts(report.Prose("Evidence", string(g.Evidence)+": "+Means(g)))
	if len(g.Witnesses) > 0 {
		facts = append(facts, Witnesses(g.Witnesses))
	} else {
		facts = append(facts, report.Facts(report.Prose("Read it", g.ReadWhy))...)
		if !strings.Contains(g.ReadWhy, g.Shortfall) {
			facts = append(facts, report.Prose("Not compared", g.Shortfall))
		}
	}
	return append(facts, report.Facts(report.Code("Untested", Places(g.Untested)...))...)
}

// Witnesses shows each input above its two results.
func Witnesses(witnesses []proof.Witness) report.Fact {
	var lines []string
	for _, w := range witnesses {
		lines = append(lines, text.Line(w.Input), "before: "+text.Line(w.Before), "now:    "+text.Line(w.After))
	}
	return report.Code("What changes", lines...)
}

// Sandbox says where checks and tests ran.
func Sandbox(s proof.Sandbox) string {
	switch {
	case s.Active && s.Detail != "":
		return "checks and tests ran in a weaker sandbox: " + text.Line(s.Detail)
	case s.Active:
		return "checks and tests ran in a sandbox"
	case s.Detail == "":
		return "no sandbox"
	}
	return "no sandbox: " + text.Line(s.Detail)
}

// Places names lines compactly, as in "a.go:3-5,9" for each file.
func Places(lines []proof.Line) []string {
	var files []string
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		if i == 0 || lines[i-1].Path != first.Path {
			files = append(files, report.Place(first.Path, first.Line))
		} else {
			files[len(files)-1] += fmt.Sprintf(",%d", first.Line)
		}
		for i+1 < len(lines) && lines[i+1] == (proof.Line{Path: first.Path, Line: lines[i].Line + 1}) {
			i++
		}
		if lines[i] != first {
			files[len(files)-1] += fmt.Sprintf("-%d", lines[i].Line)
		}
	}
	return files
}

// Tag returns a proof's verdict as the tag of a card.
func Tag(p *proof.Proof) report.Tag { return verdicts[p.Verdict].tone.Tag(string(p.Verdict)) }

// Facts returns what a card says of a proof.
func Facts(p *proof.Proof) []report.Fact {
	results := make([]string, len(p.Obligations))
	for i, o := range p.Obligations {
		results[i] = o.Name + ": " + string(o.Result)
	}
	all := report.Facts(report.Prose("Proof", strings.Join(results, ", ")), report.Prose("Sandbox", Sandbox(p.Sandbox)))
	if p.Verdict == proof.Proved || p.Verdict == proof.Review {
		all = append(all, GradeFacts(p.Grade)...)
	}
	return all
}

// Results makes each fault a result of its obligation.
func Results(p *proof.Proof) (results []report.Result) {
	for _, o := range p.Obligations {
		for _, fault := range o.Faults {
			f := finding.Finding{Check: "proof", Rule: o.Name, Path: fault.Path, Line: fault.Line, Message: fault.Detail}
			if fault.Result == proof.Fail {
				f.Severity = finding.Error
			}
			results = append(results, report.Result{Finding: f})
		}
	}
	return results
}
