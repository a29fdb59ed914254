package proof

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/textdiff"
)

// A Diff follows files and lines from one tree to another. It is not safe for concurrent use.
type Diff struct {
	Changes []git.Change
	// byOldPath and byNewPath hold the changed files that exist on that side.
	byOldPath, byNewPath map[string]*fileDiff
}

type fileDiff struct {
	git.Change
	oldLines, newLines []string
	forward, backward  textdiff.LineMap
	compared           bool
}

// Diff compares two trees.
func (p *Prover) Diff(ctx context.Context, before, after git.Tree) (*Diff, error) {
	changes, err := p.Repo.Diff(ctx, before, after)
	return NewDiff(changes), err
}

// NewDiff follows lines through changes.
func NewDiff(changes []git.Change) *Diff {
	d := &Diff{Changes: changes, byOldPath: map[string]*fileDiff{}, byNewPath: map[string]*fileDiff{}}
	for _, change := range changes {
		file := &fileDiff{Change: change}
		if file.OldPath == "" {
			file.OldPath = file.Path
		}
		if file.OldMode != 0 {
			d.byOldPath[file.OldPath] = file
		}
		if file.NewMode != 0 {
			d.byNewPath[file.Path] = file
		}
	}
	return d
}

func (f *fileDiff) compare() *fileDiff {
	if !f.compared {
		f.compared = true
		f.oldLines, f.newLines = textdiff.Lines(f.Before), textdiff.Lines(f.After)
		f.forward = textdiff.Compare(f.oldLines, f.newLines)
		f.backward = f.forward.Reverse()
	}
	return f
}

// A Span is the lines First to Last of a file. Last < First is the gap above First.
type Span struct {
	Path        string
	First, Last int
}

// Forward returns where a line of the old tree went, and whether it is there unchanged.
// The span has no path if the file is gone.
func (d *Diff) Forward(path string, line int) (span Span, kept bool) {
	file, changed := d.byOldPath[path]
	switch {
	case !changed:
		return Span{path, line, line}, true
	case file.NewMode == 0:
		return Span{}, false
	}
	first, last, kept := file.compare().forward.Forward(line)
	return Span{file.Path, first, last}, kept
}

// Backward returns where a line of the new tree came from, and whether it was there unchanged.
func (d *Diff) Backward(path string, line int) (span Span, kept bool) {
	file, changed := d.byNewPath[path]
	switch {
	case !changed:
		return Span{path, line, line}, true
	case file.OldMode == 0:
		return Span{path, 1, 0}, false
	}
	first, last, kept := file.compare().backward.Forward(line)
	return Span{file.OldPath, first, last}, kept
}

const regularFile = 0o100644

// Changes describes edits as a diff would, without writing a tree.
func Changes(base *git.Files, edits git.Edits) []git.Change {
	var changes []git.Change
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		change := git.Change{Path: path, OldPath: path, After: edits[path], OldMode: base.Mode(path)}
		change.Before, _ = base.Read(path) // A new file has no content before.
		switch {
		case change.After == nil:
		case change.OldMode == 0:
			change.NewMode = regularFile
		default:
			change.NewMode = change.OldMode
		}
		if change.OldMode != change.NewMode || !bytes.Equal(change.Before, change.After) {
			changes = append(changes, change)
		}
	}
	return changes
}
