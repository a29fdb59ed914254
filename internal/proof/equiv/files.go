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
	// opens, if set, reports whether a line can start a stretch that compiles by itself.
	opens func(lines []string, line int) bool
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
	var alone []*trial
	for _, t := range whole {
		if t.failure() != "" || len(t.patches) == 1 || t.same() && !t.retyped() {
			t.settle(answers)
		} else {
			alone = append(alone, c.eachAlone(t.file, answers)...)
		}
	}
	if err := c.try(ctx, job, alone); err != nil {
		return err
	}
	together := likelySame(alone, answers)
	if err := c.try(ctx, job, together); err != nil {
		return err
	}
	for _, t := range together {
		t.programs[0].Erased = t.programs[1].Erased // Each patch has answered for its own types.
		t.settle(answers)
	}
	return nil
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

// eachAlone makes a trial of each of a file's patches.
func (c fileCompiler) eachAlone(f *file, answers []Answer) []*trial {
	old, fresh := textdiff.Lines(f.Before), textdiff.Lines(f.After)
	var trials []*trial
	spent := 0
	for _, patch := range slices.Sorted(maps.Keys(f.pieces)) {
		if spent > maxTrialBytes {
			answers[patch].cannotTell(f.Path + " has too many fixes to compile each alone")
			continue
		}
		pieces := f.pieces[patch]
		start, end := c.around(old, pieces[0].OldStart, pieces[len(pieces)-1].OldEnd)
		t := &trial{file: f, patches: []int{patch}}
		t.texts = [2]sourceText{{f.Path, patched(old, fresh, start, end, nil)}, {f.Path, patched(old, fresh, start, end, pieces)}}
		trials, spent = append(trials, t), spent+len(t.texts[1].Content)
	}
	return trials
}

// around widens the lines [start, end) until they compile by themselves.
func (c fileCompiler) around(lines []string, start, end int) (int, int) {
	if c.opens == nil {
		return 0, len(lines)
	}
	// Lines that are inserted may continue what stands above them.
	if start == end {
		start = max(start-1, 0)
	}
	for start > 0 && (start == len(lines) || !c.opens(lines, start)) {
		start--
	}
	for end < len(lines) && !c.opens(lines, end) {
		end++
	}
	return start, end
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
	for _, t := range alone {
		if t.settle(answers); !t.same() {
			continue
		}
		if len(together) == 0 || together[len(together)-1].file != t.file {
			together = append(together, &trial{file: t.file})
		}
		last := together[len(together)-1]
		last.patches = append(last.patches, t.patches...)
	}
	for _, t := range together {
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
