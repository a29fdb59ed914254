package fix

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/fix/reach"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
	"github.com/pawl/pawl/internal/vendored"
)

func (j *judge) Trace(ctx context.Context, patches []int, tests []string, visit func(test string, ran []int) bool) error {
	a, err := j.attempt(ctx, patches)
	if err != nil {
		return err
	}
	harmless := j.sameTokens(a.patches)
	return j.Prover.Trace(ctx, a.tree, a.contents, tests, func(test string, coverage map[string]map[int]bool) bool {
		ran := func(e textdiff.Edit) bool {
			first, last := j.base.lines(e)
			from, to := wentTo(a.diff, proof.Line{Path: e.Path, Line: first}), wentTo(a.diff, proof.Line{Path: e.Path, Line: last})
			for line := from.Line; line <= to.Line; line++ {
				if coverage[from.Path][line] {
					return true
				}
			}
			return false
		}
		return visit(test, slices.DeleteFunc(slices.Clone(a.patches), func(i int) bool { return harmless[i] || !slices.ContainsFunc(j.patches[i].Edits, ran) }))
	})
}

// maxIndexedBytes bounds the code that is read to see what tests reach.
const maxIndexedBytes = 4 << 20

// reachedBy returns the patches that edit what a test names, directly or through other code.
func (j *judge) reachedBy(test string, patches []int) []int {
	if j.index == nil {
		j.index = reach.New(j.codeLikePatched())
	}
	reached := j.index.From(test)
	isReached := func(e textdiff.Edit) bool {
		first, last := j.base.lines(e)
		return reached[j.index.At(e.Path, first)] || reached[j.index.At(e.Path, last)]
	}
	return slices.DeleteFunc(slices.Clone(patches), func(i int) bool { return len(reached) == 0 || !slices.ContainsFunc(j.patches[i].Edits, isReached) })
}

// codeLikePatched returns the base's files in the patches' languages, or none if they are too many.
func (j *judge) codeLikePatched() map[string][]byte {
	languages := map[source.Language]bool{}
	for _, p := range j.patches {
		for _, path := range p.paths() {
			language := source.LanguageOf(path, nil)
			languages[language] = language != source.Other && language != source.Prose
		}
	}
	paths := slices.DeleteFunc(slices.Clone(j.base.Paths()), func(path string) bool {
		return !languages[source.LanguageOf(path, nil)] || vendored.Has(path) || source.IsTestData(path)
	})
	var size int64
	for _, path := range paths {
		if size += j.base.Size(path); size > maxIndexedBytes {
			return nil
		}
	}
	contents := map[string][]byte{}
	for _, path := range paths {
		contents[path], _ = j.base.Read(path) // What cannot be read names nothing.
	}
	return contents
}
