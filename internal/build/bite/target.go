package bite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// A target is a function, or the rest of a file, with the ways to break it.
type target struct {
	name string
	// asked says that the task names it, planned that the plan does, and called that changed lines of tests call it.
	asked, planned, called bool
	// isNew says that the file had no such function. hadResult says that it had, and that it computed a result.
	isNew, hadResult bool
	breaks           []Break
	// seen holds each outcome that a break of each aim had.
	seen map[sighting]bool
}

type sighting struct {
	aim     aim
	outcome Outcome
}

func (t *target) saw(outcome Outcome, aims ...aim) bool {
	return slices.ContainsFunc(aims, func(a aim) bool { return t.seen[sighting{a, outcome}] })
}

// needed says that it must have a test, whatever else has one. A plan also names old functions that only pass things on.
func (t *target) needed() bool { return t.asked || t.called || t.planned && t.isNew }

// asBefore says that the tests pass with the function as it was.
func (t *target) asBefore() bool { return t.saw(Missed, undoing) }

// resultChecked says that the tests depend on what it returns. Where it always had a result, the edit is what they must show.
func (t *target) resultChecked() bool {
	return t.saw(Noticed, result, blank) || t.saw(Crashed, result, blank) || t.hadResult && t.saw(Noticed, undoing)
}

// ignored says that the tests passed on a wrong result. Only another wrong result can make up for that.
func (t *target) ignored() bool { return t.saw(Missed, result, absence, entry) && !t.resultChecked() }

// checked says that the tests depend on what it does, beyond which way a condition goes and whether there is a result at all.
func (t *target) checked() bool {
	return t.resultChecked() || !t.ignored() && (t.saw(Noticed, undoing, effect, value) || t.saw(Crashed, undoing, effect))
}

// unchecked says that the tests pass when it is wrong, and that nothing weighs against that.
// A function that only decides, as a validator does, is shown by its conditions.
func (t *target) unchecked() bool {
	switch {
	case t.ignored():
		return true
	case t.checked(), !t.isNew && !t.asked:
		return false
	case t.saw(Missed, effect), t.saw(Missed, value) && t.saw(Noticed, absence):
		return true
	}
	return t.saw(Missed, value, condition) && !t.saw(Noticed, condition) && !t.saw(Crashed, absence)
}

// wants reports whether a break could still change what is known.
func (t *target) wants(b Break, anyBites bool) bool {
	switch {
	case t.asBefore(), t.saw(Missed, entry):
		return false
	case t.ignored():
		return b.aim.isResult()
	}
	return !anyBites || !t.checked() || b.aim.isResult() && !t.resultChecked()
}

// targets lists what can be broken, first what must have a test. It leaves out lines that no test runs, unless
// no others are there or they are all of a function that the task or the plan names, and data where there is code.
func (c *change) targets(coverage map[string]map[int]bool) []*target {
	var code, unrun, data []Break
	for _, f := range c.files {
		if strings.HasSuffix(f.fresh.Path, ".pyi") || strings.HasSuffix(f.fresh.Path, ".d.ts") {
			continue // Declarations of types never run.
		}
		if language := f.fresh.Language; language == source.Prose || language == source.Other {
			data = append(data, f.textBreaks()...)
			continue
		}
		for _, b := range f.breaks() {
			if ran, known := coverage[b.Path][b.Line]; known && !ran && b.aim != undoing {
				unrun = append(unrun, b)
			} else {
				code = append(code, b)
			}
		}
	}
	// A bare name may mean any function that has it, such as a controller's or its service's.
	runs := map[string]bool{}
	for _, b := range code {
		runs[b.Function], runs[b.shortName()] = true, true
	}
	for _, b := range unrun {
		if t := c.target(b); t.asked && !runs[b.Function] || t.planned && t.isNew && !runs[b.shortName()] {
			code = append(code, b)
		}
	}
	switch {
	case code != nil:
		return c.group(code)
	case unrun != nil:
		return c.group(unrun[:1])
	}
	return c.group(data)
}

// shortName is the name of the broken function without its owner's.
func (b Break) shortName() string { return b.Function[strings.LastIndex(b.Function, ".")+1:] }

// incidental are the functions that a plan names with no test of their own in mind.
var incidental = source.Words("main init __init__ constructor")

func (c *change) target(b Break) *target {
	name, old := b.shortName(), b.file.oldFunctions[b.Function]
	t := &target{name: b.Function, isNew: old == nil, hadResult: slices.ContainsFunc(old, computesResult), seen: map[sighting]bool{}}
	// A constructor bears the name of its type, and shows through the methods.
	if b.Function != name+"."+name {
		t.asked, t.planned, t.called = c.asked[name], c.planned[name] && !incidental[name], c.called[name]
	}
	return t
}

func computesResult(function *source.Statement) bool {
	return slices.ContainsFunc(function.All(), func(s *source.Statement) bool {
		returned, _ := returnedBy(s)
		return returned != nil && aimOfReturn(returned) == result
	})
}

func (c *change) group(breaks []Break) (targets []*target) {
	byName := map[[2]string]*target{}
	for _, b := range breaks {
		key := [2]string{b.Path, b.Function}
		if byName[key] == nil {
			byName[key] = c.target(b)
			targets = append(targets, byName[key])
		}
		byName[key].breaks = append(byName[key].breaks, b)
	}
	for _, t := range targets {
		t.breaks = inOrder(t.breaks)
	}
	// A result is the likeliest to settle a target in one run.
	last := map[bool]int{false: 1}
	slices.SortStableFunc(targets, func(a, b *target) int {
		return cmp.Or(last[a.needed()]-last[b.needed()], last[a.breaks[0].aim <= blank]-last[b.breaks[0].aim <= blank])
	})
	return targets
}

// inOrder puts an undoing and the results first. Then it takes one break of each aim in turn, so that a few
// runs try every sort. Each sort starts from the end, where a function's main result is.
func inOrder(breaks []Break) []Break {
	type ranked struct {
		Break
		turn int
	}
	var all []ranked
	seen := map[aim]int{}
	for _, b := range slices.Backward(breaks) {
		if all = append(all, ranked{b, seen[b.aim]}); !b.aim.isResult() {
			seen[b.aim]++
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Or(a.turn-b.turn, int(a.aim-b.aim)) })
	for i := range all {
		breaks[i] = all[i].Break
	}
	return breaks
}
