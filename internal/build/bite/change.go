package bite

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// A change is a patch, sorted into its code and its tests.
type change struct {
	files []*file
	// editedTests and inlineTests name the test functions that changed, the latter in files of code.
	editedTests, inlineTests map[string]bool
	// called holds the names that the changed lines of tests call, and named those that the task has.
	called, named map[string]bool
}

// A file is one that changed, and is no test.
type file struct {
	old, fresh *source.File
	hunks      []textdiff.Hunk
	changed    map[int]bool // lines of fresh
}

func read(changes []git.Change, isTest func(string) bool) *change {
	c := &change{editedTests: map[string]bool{}, inlineTests: map[string]bool{}, called: map[string]bool{}}
	for _, one := range changes {
		if one.NewMode != git.ModeFile && one.NewMode != git.ModeExecutable {
			continue
		}
		f := &file{old: source.Parse(one.OldPath, one.Before), fresh: source.Parse(one.Path, one.After), changed: map[int]bool{}}
		f.hunks = textdiff.Hunks([]byte(f.old.Text), []byte(f.fresh.Text))
		for _, h := range f.hunks {
			for line := h.NewStart + 1; line <= h.NewEnd; line++ {
				f.changed[line] = true
			}
		}
		for _, s := range f.fresh.Statements {
			if isTest(one.Path) {
				c.noteTest(f, s, c.editedTests)
			} else if isInlineTest(s) {
				c.noteTest(f, s, c.inlineTests)
			}
		}
		if !isTest(one.Path) {
			c.files = append(c.files, f)
		}
	}
	return c
}

func (c *change) noteTest(f *file, s *source.Statement, edited map[string]bool) {
	for _, token := range s.Tokens {
		if !f.changed[token.Line] {
			continue
		}
		if function := s.Function(); function != nil {
			edited[function.Name] = true
		}
		if token.Called {
			c.called[token.Text] = true
		}
	}
}

// isInlineTest tells what stands under Rust's #[test] or #[cfg(test)].
func isInlineTest(s *source.Statement) bool {
	return s.File.Language == source.Rust && s.Subject().Within(func(around *source.Statement) bool {
		return slices.ContainsFunc(around.Attributes(), func(a *source.Statement) bool { return a.Tokens.Has("test") && !a.Tokens.Has("not") })
	})
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

func namesAny(test string, functions map[string]bool) bool {
	return slices.ContainsFunc(word.FindAllString(test, -1), func(w string) bool { return functions[w] })
}

// A target is a function, or the rest of a file, with the ways to break it.
type target struct {
	name string
	// needed says that the tests call it, or that the task names it.
	needed bool
	breaks []Break
	// checked says that the tests depend on what it does, beyond which way a condition goes.
	// ignored says that it returned a wrong result, and they passed.
	checked, ignored bool
}

func (t *target) learn(b Break) {
	t.checked = t.checked || b.Outcome == Noticed && b.aim != condition || b.Outcome == Crashed && b.aim == result
	t.ignored = t.ignored || b.Outcome == Missed && b.aim == result
}

// targets lists what can be broken, first what the tests call. It leaves out lines that no test runs,
// unless no others are there or they are all of a function that the task names, and data where there is code.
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
			if ran, known := coverage[b.Path][b.Line]; known && !ran {
				unrun = append(unrun, b)
			} else {
				code = append(code, b)
			}
		}
	}
	runs := map[string]bool{}
	for _, b := range code {
		runs[b.Function] = true
	}
	for _, b := range unrun {
		if !runs[b.Function] && c.named[b.shortName()] {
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

func (c *change) group(breaks []Break) (targets []*target) {
	byName := map[[2]string]*target{}
	for _, b := range breaks {
		key := [2]string{b.Path, b.Function}
		if byName[key] == nil {
			byName[key] = &target{name: b.Function, needed: c.called[b.shortName()] || c.named[b.shortName()]}
			targets = append(targets, byName[key])
		}
		byName[key].breaks = append(byName[key].breaks, b)
	}
	for _, t := range targets {
		t.breaks = interleave(t.breaks)
	}
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(targets, func(a, b *target) int { return rank[a.needed] - rank[b.needed] })
	return targets
}

// interleave takes one break of each aim in turn, so that a few runs try every sort. Each sort starts
// from the end, where a function's main result is.
func interleave(breaks []Break) []Break {
	type ranked struct {
		Break
		turn int
	}
	var all []ranked
	seen := map[aim]int{}
	for _, b := range slices.Backward(breaks) {
		all = append(all, ranked{b, seen[b.aim]})
		seen[b.aim]++
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Or(a.turn-b.turn, int(a.aim-b.aim)) })
	for i := range all {
		breaks[i] = all[i].Break
	}
	return breaks
}
