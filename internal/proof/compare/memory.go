package compare

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/textdiff"
)

// A Memory holds the latest outcomes in each language. When a patch with a witness is taken out of a wave,
// the other functions are often the very code that has just run, and need not run again.
type Memory struct {
	mu   sync.Mutex
	last map[Language]*recollection
}

// A recollection is one plan's outcomes, with digests of the code that they are about.
type recollection struct {
	// setting stands for the old tree, and for each change that no function answers for.
	setting string
	// functions holds, for each, its name and the lines that it answers for.
	functions []string
	outcomes  []Outcome
}

// recollectionOf digests a plan. Foreign are the changed files that no language reads.
func recollectionOf(job *Job, plan *Plan, foreign []git.Change) *recollection {
	lines := map[string][2][]string{}
	for _, change := range job.Changes {
		lines[change.Path] = [2][]string{textdiff.Lines(change.Before), textdiff.Lines(change.After)}
	}
	spell := func(to []byte, s textdiff.Stretch) []byte {
		all := lines[s.Path][s.Side]
		return fmt.Appendf(to, "%q %d %q\n", s.Path, s.Side, all[min(s.First-1, len(all)):min(s.Last, len(all))])
	}
	setting := []byte(job.Trees[textdiff.Old].Tree())
	for _, change := range foreign {
		setting = fmt.Appendf(setting, "%q %x\n", change.Path, sha256.Sum256(change.After))
	}
	texts, regions := make([][]byte, len(plan.Functions)), map[string][]Region{}
	for _, region := range plan.Regions {
		regions[region.Path] = append(regions[region.Path], region)
		for _, function := range region.Functions {
			texts[function] = spell(texts[function], region.Stretch)
		}
	}
	// An import is harmless in itself, but says what the names in its file mean.
	beside := map[string][]byte{}
	for _, wanted := range job.Wanted {
		switch i := slices.IndexFunc(regions[wanted.Path], func(r Region) bool { return r.Meets(wanted) }); {
		case i < 0:
			setting = spell(setting, wanted)
		case len(regions[wanted.Path][i].Functions) == 0:
			beside[wanted.Path] = spell(beside[wanted.Path], wanted)
		}
	}
	r := &recollection{setting: fmt.Sprintf("%x", sha256.Sum256(setting))}
	for i, f := range plan.Functions {
		digest := sha256.Sum256(append(texts[i], beside[f.Path]...))
		r.functions = append(r.functions, fmt.Sprintf("%s %s %d %q %x", f.Path, f.Name, len(f.Needs), f.Unfit, digest))
	}
	return r
}

// recall returns the earlier outcomes of a plan's functions, if all of them have run as they are now,
// and none went through a function that has since lost its change.
func (m *Memory) recall(language Language, now *recollection, plan *Plan) []Outcome {
	if m == nil || plan.WholeTree {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	last := m.last[language]
	if last == nil || last.setting != now.setting {
		return nil
	}
	places, gone := map[string]int{}, map[int]bool{}
	for i, digest := range last.functions {
		places[digest], gone[i] = i, true
	}
	outcomes := make([]Outcome, len(plan.Functions))
	for i, digest := range now.functions {
		place, known := places[digest]
		if !known || !gone[place] {
			return nil
		}
		delete(gone, place)
		outcomes[i] = last.outcomes[place].movedTo(plan.Functions[i])
	}
	for place := range gone {
		entered := func(o Outcome) bool { return o.entered[place] }
		if last.outcomes[place].Untraced || slices.ContainsFunc(outcomes, entered) {
			return nil
		}
	}
	return outcomes
}

// movedTo gives an outcome the lines that its function has now.
func (o Outcome) movedTo(f Function) Outcome {
	if need := slices.IndexFunc(o.Needs, func(s Site) bool { return o.Missing == s.unreached() }); need >= 0 {
		o.Missing = f.Needs[need].unreached()
	}
	o.Function = f
	return o
}

func (m *Memory) keep(language Language, r *recollection, outcomes []Outcome) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.last == nil {
		m.last = map[Language]*recollection{}
	}
	r.outcomes, m.last[language] = outcomes, r
}
