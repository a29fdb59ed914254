package proofview

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

// EvidenceMeans explains each grade of evidence.
var EvidenceMeans = map[proof.Evidence]string{
	proof.Equivalent: "the same code once comments and layout are dropped",
	proof.Tested:     "passing tests ran every changed line that can run",
	proof.Untested:   "no passing test is known to run every changed line",
}

// Sandbox says where checks and tests ran.
func Sandbox(s proof.Sandbox) string {
	switch {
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
		all = append(all, report.Facts(report.Prose("Evidence", string(p.Evidence)+": "+EvidenceMeans[p.Evidence]),
			report.Code("Untested", Places(p.Untested)...))...)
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
