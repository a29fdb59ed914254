package fix

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/fix/search"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/proof/shape"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// maxNear is how many patches are named as near one fault.
const maxNear = 8

// objection tells the search which patches are near each fault. It is nil if there is none.
func (j *judge) objection(a *attempt, stage int, faults proof.Faults) *search.Objection {
	if len(faults) == 0 {
		return nil
	}
	objection := &search.Objection{Stage: stage, Blinding: stage == lintStage && faults.Of(proof.Analysed).Verdict() == proof.Refused}
	places := layOut(j.base, j.patches, a.patches)
	lines := map[string][][]byte{}
	for _, fault := range faults {
		if _, split := lines[fault.Path]; !split && fault.Line > 0 {
			lines[fault.Path] = bytes.Split(j.contentIn(a, fault.Path), []byte("\n"))
		}
		placed := search.Fault{Fault: fault, Symptom: symptomOf(fault, lines[fault.Path]), Nearness: search.Within}
		_, kept := a.diff.Backward(fault.Path, fault.Line)
		switch {
		case len(fault.Patches) > 0:
			for _, n := range fault.Patches {
				placed.Suspects = append(placed.Suspects, a.patches[n])
			}
			if len(fault.Patches) == 1 {
				placed.Nearness = search.Certain
			}
		case len(a.patches) == 1 && fault.Result != proof.Unknown:
			placed.Suspects, placed.Nearness = a.patches, search.Certain
		case fault.Test != "" && fault.Result == proof.Fail:
			// Where a test reaches several patches, halving is the better guess.
			if reached := j.reachedBy(fault.Test, a.patches); len(reached) == 1 {
				placed.Suspects = reached
			}
		case fault.Path != "":
			placed.Suspects = places.nearest(cameFrom(a.diff, fault.Path, fault.Line), maxNear)
			if stage == lintStage {
				a.lastLayerFirst(placed.Suspects)
			}
			// What a guard finds is about the file's own change, wherever it points.
			if kept && stage != guardStage {
				placed.Nearness = search.Elsewhere
			}
		}
		objection.Faults = append(objection.Faults, placed)
	}
	return objection
}

// lastLayerFirst reorders suspects for a new finding. The last layer was made only because all before it could be mended.
func (a *attempt) lastLayerFirst(suspects []int) {
	if len(a.layers) > 0 {
		last := a.layers[len(a.layers)-1].edits
		slices.SortStableFunc(suspects, func(x, y int) int { return min(len(last[y]), 1) - min(len(last[x]), 1) })
	}
}

func (j *judge) contentIn(a *attempt, path string) []byte {
	if content, edited := a.contents[path]; edited {
		return content
	}
	return j.base.file(path).content
}

// symptomOf stays the same when lines move, and when a function differs on another input.
func symptomOf(fault proof.Fault, lines [][]byte) string {
	if fault.Witness != nil {
		return fault.Path + "\x00" + fault.Witness.Function
	}
	if fault.Test != "" {
		return fault.Test
	}
	symptom := fault.Path + "\x00" + finding.Normalize(fault.Detail)
	if fault.Line > 0 && fault.Line <= len(lines) {
		code := bytes.TrimSpace(lines[fault.Line-1])
		symptom += "\x00" + string(code[:min(len(code), 400)])
	}
	return symptom
}

// Likelihood is least for patches that change only comments and layout. It is most for those in a file
// that the objection names, those that change a string or a number, and those that the linter calls unsafe.
func (j *judge) Likelihood(patches []int, objection *search.Objection) map[int]int {
	var said strings.Builder
	for _, fault := range objection.Faults {
		said.WriteString(fault.Path + "\n" + fault.Detail + "\n" + fault.Output + "\n")
	}
	named := map[string]bool{}
	for name := range j.last.contents {
		named[name] = strings.Contains(said.String(), path.Base(name)+":") || strings.Contains(said.String(), name+"\n")
	}
	var harmless map[int]bool
	if objection.Stage >= testStage {
		harmless = j.sameTokens(patches)
	}
	likelihood := make(map[int]int, len(patches))
	shapes := shape.Reader{Content: func(path string) []byte { return j.base.file(path).content }}
	for _, i := range patches {
		if harmless[i] {
			continue
		}
		if likelihood[i] = 1; slices.ContainsFunc(j.patches[i].Edits, func(e textdiff.Edit) bool { return named[e.Path] }) {
			likelihood[i]++
		}
		if shapes.Of(j.patches[i].Rule, j.patches[i].Edits).Literal {
			likelihood[i]++
		}
		if j.patches[i].By == Linter && !j.isSafe(j.patches[i]) {
			likelihood[i] += 2
		}
	}
	return likelihood
}

// Families are the edits of one rule: all, those in one folder, and those in one file. A model's patch has none.
func (j *judge) Families(patch int) []string {
	p := j.patches[patch]
	if p.By != Linter {
		return nil
	}
	name := p.Edits[len(p.Edits)-1].Path
	return []string{p.Rule, p.Rule + "\x00" + path.Dir(name) + "/", p.Rule + "\x00" + name}
}

// sameTokens reports which patches seem to change only comments and layout. It reads the patches of
// one rule in one file together, so that a file is parsed once a rule.
func (j *judge) sameTokens(patches []int) map[int]bool {
	groups := map[string][]*patch{}
	patches = slices.DeleteFunc(slices.Clone(patches), func(i int) bool { return j.overlapping[i] })
	key := func(p *patch) string { return p.Rule + "\x00" + strings.Join(p.paths(), "\x00") }
	for _, i := range patches {
		groups[key(j.patches[i])] = append(groups[key(j.patches[i])], j.patches[i])
	}
	differs := map[string]bool{}
	for group, members := range groups {
		contents, _ := compose(j.base, members...) // Admitted patches fit.
		for path, content := range contents {
			differs[group] = differs[group] || !source.SameTokens(path, j.base.file(path).content, content)
		}
	}
	same := map[int]bool{}
	for _, i := range patches {
		same[i] = !differs[key(j.patches[i])]
	}
	return same
}
