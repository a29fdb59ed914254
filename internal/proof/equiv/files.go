package equiv

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/textdiff"
)

// maxTrialBytes bounds the source that is compiled to try one file's patches alone.
const maxTrialBytes = 16 << 20

// A fileCompiler compiles one file at a time.
type fileCompiler struct {
	accepts func(path string, content []byte) bool
	// compile returns a program for each text.
	compile func(ctx context.Context, job *Job, texts []sourceText) ([]program, error)
	// excerpts, if set, makes it cheap to try a large file's patches one at a time.
	excerpts cutter
}

// A cutter reads a file, so as to widen some of its lines to a part that probably compiles by itself.
type cutter func(f *file) func(start, end int) excerpt

// An excerpt is the old lines [start, end) of a file, with what must stand before and after them.
type excerpt struct {
	start, end    int
	before, after string
}

func wholeFile(f *file) func(int, int) excerpt {
	whole := excerpt{end: len(textdiff.Lines(f.Before))}
	return func(int, int) excerpt { return whole }
}

type sourceText struct {
	Path    string `json:"path"`
	Content []byte `json:"content"`
}

// A program is what a text compiles to.
type program struct {
	Code string `json:"code"`
	// Erased stands for the types and annotations that left no code.
	Erased string `json:"erased"`
	Error  string `json:"error"`
}

func (c fileCompiler) reads(change git.Change) bool {
	if change.NewMode == 0 {
		return c.accepts(change.Path, change.Before)
	}
	return c.accepts(change.Path, change.After)
}

// A trial is two texts that are the same program if some patches change nothing.
type trial struct {
	file     *file
	patches  []int
	texts    [2]sourceText
	programs [2]program
	// partial says that the texts are excerpts.
	partial bool
	// again says that some of its patches have yet to be tried alone, as their excerpts did not compile.
	again bool
}

func (t *trial) failure() string { return cmp.Or(t.programs[0].Error, t.programs[1].Error) }
func (t *trial) same() bool      { return t.failure() == "" && t.programs[0].Code == t.programs[1].Code }
func (t *trial) retyped() bool   { return t.programs[0].Erased != t.programs[1].Erased }

// judge compiles each file with all its patches. Where that differs, it picks the patches that change
// nothing alone, and believes that only if the whole file is the same with all of those.
func (c fileCompiler) judge(ctx context.Context, job *Job, files []*file, answers []Answer) error {
	var whole []*trial
	for _, f := range files {
		if f.OldMode == 0 || f.NewMode == 0 {
			f.cannotTell(answers, f.Path+" is new or gone")
			continue
		}
		texts := [2]sourceText{{f.Path, f.Before}, {f.Path, f.After}}
		whole = append(whole, &trial{file: f, patches: slices.Sorted(maps.Keys(f.pieces)), texts: texts})
	}
	if err := c.try(ctx, job, whole); err != nil {
		return err
	}
	var mixed []*trial
	for _, t := range whole {
		if t.failure() != "" || len(t.patches) == 1 || t.same() && !t.retyped() {
			t.settle(answers)
		} else {
			mixed = append(mixed, t)
		}
	}
	// An excerpt can mislead. What the whole file then contradicts is tried again without.
	var err error
	for _, cut := range []cutter{c.excerpts, wholeFile} {
		if cut != nil && err == nil {
			mixed, err = c.sift(ctx, job, mixed, cut, answers)
		}
	}
	for _, t := range mixed {
		t.settle(answers)
	}
	return err
}

// sift tries each patch alone, and then together those that may be the same. It returns the latter trials that fail.
func (c fileCompiler) sift(ctx context.Context, job *Job, mixed []*trial, cut cutter, answers []Answer) ([]*trial, error) {
	var alone []*trial
	for _, t := range mixed {
		alone = append(alone, eachAlone(t, cut, answers)...)
	}
	if err := c.try(ctx, job, alone); err != nil {
		return nil, err
	}
	together := likelySame(alone, answers)
	err := c.try(ctx, job, together)
	return slices.DeleteFunc(together, func(t *trial) bool { return t.same() && !t.again }), err
}

func (t *trial) settle(answers []Answer) {
	for _, patch := range t.patches {
		switch {
		case t.failure() != "":
			answers[patch].cannotTell(t.file.Path + " could not be compiled: " + t.failure())
		case !t.same():
			answers[patch].differs()
		case t.retyped():
			answers[patch].Retyped = true
		}
	}
}

// eachAlone makes a trial of each patch of a larger trial.
func eachAlone(all *trial, cut cutter, answers []Answer) []*trial {
	f := all.file
	old, fresh, around := textdiff.Lines(f.Before), textdiff.Lines(f.After), cut(f)
	var trials []*trial
	spent := 0
	for _, patch := range all.patches {
		if spent > maxTrialBytes {
			answers[patch].cannotTell(f.Path + " has too many fixes to compile each alone")
			continue
		}
		pieces := f.pieces[patch]
		start, end := pieces[0].OldStart, pieces[len(pieces)-1].OldEnd
		// Lines that are inserted may continue what stands above them.
		if start == end {
			start = max(start-1, 0)
		}
		part := around(start, end)
		t := &trial{file: f, patches: []int{patch}, partial: part.end-part.start < len(old)}
		for side, made := range [][]Piece{nil, pieces} {
			t.texts[side] = sourceText{f.Path, slices.Concat([]byte(part.before), patched(old, fresh, part.start, part.end, made), []byte(part.after))}
		}
		trials, spent = append(trials, t), spent+len(t.texts[1].Content)
	}
	return trials
}

// patched returns the old lines [start, end) with some pieces, which are in order, made.
func patched(old, fresh []string, start, end int, pieces []Piece) []byte {
	var out []string
	for _, piece := range pieces {
		out = append(append(out, old[start:piece.OldStart]...), fresh[piece.NewStart:piece.NewEnd]...)
		start = piece.OldEnd
	}
	return []byte(strings.Join(append(out, old[start:end]...), ""))
}

// likelySame settles the patches that change the program alone, and returns a trial of the rest for each file.
func likelySame(alone []*trial, answers []Answer) []*trial {
	var together []*trial
	doubtful := map[*file]bool{}
	for _, t := range alone {
		if t.partial && t.failure() != "" {
			doubtful[t.file] = true
		} else if t.settle(answers); !t.same() {
			continue
		}
		if len(together) == 0 || together[len(together)-1].file != t.file {
			together = append(together, &trial{file: t.file})
		}
		last := together[len(together)-1]
		last.patches = append(last.patches, t.patches...)
	}
	for _, t := range together {
		t.again = doubtful[t.file]
		var pieces []Piece
		for _, patch := range t.patches {
			pieces = append(pieces, t.file.pieces[patch]...)
		}
		slices.SortFunc(pieces, func(a, b Piece) int { return cmp.Or(a.OldStart-b.OldStart, a.NewStart-b.NewStart) })
		old, fresh := textdiff.Lines(t.file.Before), textdiff.Lines(t.file.After)
		t.texts = [2]sourceText{{t.file.Path, t.file.Before}, {t.file.Path, patched(old, fresh, 0, len(old), slices.Compact(pieces))}}
	}
	return together
}

// try compiles the trials' texts, each distinct one once.
func (c fileCompiler) try(ctx context.Context, job *Job, trials []*trial) error {
	type key struct{ path, content string }
	var texts []sourceText
	positions := map[key]int{}
	for _, t := range trials {
		for _, text := range t.texts {
			if _, known := positions[key{text.Path, string(text.Content)}]; !known {
				positions[key{text.Path, string(text.Content)}] = len(texts)
				texts = append(texts, text)
			}
		}
	}
	if len(texts) == 0 {
		return nil
	}
	programs, err := c.compile(ctx, job, texts)
	if err != nil {
		return err
	}
	for _, t := range trials {
		for side, text := range t.texts {
			t.programs[side] = programs[positions[key{text.Path, string(text.Content)}]]
		}
	}
	return nil
}

// compileEach serves a compiler that is part of pawl.
func compileEach(ctx context.Context, texts []sourceText, compile func(sourceText) program) ([]program, error) {
	programs := make([]program, len(texts))
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		programs[i] = compile(text)
	}
	return programs, nil
}
