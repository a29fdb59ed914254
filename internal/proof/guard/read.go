package guard

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// Reading takes memory of about a hundred times the source, so past wholeBytes a linter's edits are
// read in parts of about partBytes. They seldom reach beyond their folder, which is never split.
const (
	wholeBytes = 600 << 10
	partBytes  = 200 << 10
)

// A Reading is what the guards make of a patch, in the order of its files.
type Reading struct {
	Objections []Objection
	Notes      []Note
	// SignatureChanged means that the base's tests may no longer compile or call the code as it now is.
	SignatureChanged bool

	// parsed is kept for Against, unless the patch was read in parts.
	parsed *inspection
}

// Read runs the guards.
func Read(patch Patch) *Reading {
	r := &Reading{}
	patch.Changes = slices.Clone(patch.Changes)
	for i := range patch.Changes {
		if change := &patch.Changes[i]; !abridge(change) {
			r.undecided(change.Path, fmt.Sprintf("over %d MB of it stand around the change", source.MaxBytes>>20), "split the file, or exempt it")
			return r
		}
	}
	parts := inParts(patch)
	for _, part := range parts {
		r.survive(func() {
			in := newInspection(part)
			r.add(in)
			if len(parts) == 1 {
				r.parsed = in
			}
		})
	}
	return r
}

// Against returns what more there is to object to, now that further findings are known to have gone.
func (r *Reading) Against(gone []finding.Finding) []Objection {
	if r.parsed == nil || r.parsed.ByLinter {
		return nil
	}
	more := &Reading{}
	more.survive(func() {
		r.parsed.addTargets(gone)
		more.add(r.parsed)
	})
	return slices.DeleteFunc(more.Objections, func(o Objection) bool { return slices.ContainsFunc(r.Objections, o.samePlace) })
}

// survive keeps a patch that trips a guard, and may be any text at all, from ending the run.
func (r *Reading) survive(read func()) {
	defer func() {
		if cause := recover(); cause != nil {
			r.undecided("", fmt.Sprint(cause), "report this as a bug in pawl, with the patch")
		}
	}()
	read()
}

func (r *Reading) undecided(path, why, remedy string) {
	r.Objections = append(r.Objections, Objection{
		Guard: "no-answer", Obligation: substance, Undecided: true, Path: path, Detail: "pawl could not read the patch: " + why, Remedy: remedy,
	})
}

func (o Objection) samePlace(other Objection) bool {
	return o.Path == other.Path && o.Line == other.Line && o.Obligation == other.Obligation
}

// add runs the guards, and keeps the gravest objection for each obligation and line.
func (r *Reading) add(in *inspection) {
	in.objections, in.notes = nil, nil
	for _, guard := range All {
		guard.run(in)
	}
	lenience := map[bool]int{false: 0, true: 1}
	slices.SortStableFunc(in.objections, func(a, b Objection) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Obligation, b.Obligation), lenience[a.Review]-lenience[b.Review])
	})
	slices.SortStableFunc(in.notes, func(a, b Note) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	r.Objections = append(r.Objections, slices.CompactFunc(in.objections, Objection.samePlace)...)
	r.Notes = append(r.Notes, slices.Compact(in.notes)...)
	r.SignatureChanged = r.SignatureChanged || in.testsFollowSignature()
}

// keptLines is how much of a very large file is read on each side of a change, and at its top.
const keptLines = 100

// abridge empties the lines of a very large file that are far from its changes, and reports whether
// what is left can be read. Line numbers stay as they are.
func abridge(change *git.Change) bool {
	if max(len(change.Before), len(change.After)) <= source.MaxBytes || isBinary(change.Before) || isBinary(change.After) {
		return true
	}
	lines := [2][]string{textdiff.Lines(change.Before), textdiff.Lines(change.After)}
	var kept [2][]byte
	var at [2]int
	end := textdiff.Hunk{OldStart: len(lines[0]), OldEnd: len(lines[0]), NewStart: len(lines[1]), NewEnd: len(lines[1])}
	for _, hunk := range append(textdiff.Compare(lines[0], lines[1]), end) {
		for side, span := range [2][2]int{{hunk.OldStart, hunk.OldEnd}, {hunk.NewStart, hunk.NewEnd}} {
			for n := at[side]; n < span[1]; n++ {
				if n < at[side]+keptLines || n >= span[0]-keptLines {
					kept[side] = append(kept[side], lines[side][n]...)
				} else {
					kept[side] = append(kept[side], '\n')
				}
			}
			at[side] = span[1]
		}
	}
	change.Before, change.After = kept[0], kept[1]
	return max(len(kept[0]), len(kept[1])) <= source.MaxBytes || source.LanguageOf(change.Path, change.After) == source.Other
}

func inParts(patch Patch) (parts []Patch) {
	size := 0
	for _, change := range patch.Changes {
		size += len(change.Before)
	}
	if !patch.ByLinter || size <= wholeBytes {
		return []Patch{patch}
	}
	partOf, size := map[string]int{}, partBytes
	for _, change := range patch.Changes {
		folder := path.Dir(change.Path)
		if _, placed := partOf[folder]; !placed {
			if size >= partBytes {
				parts, size = append(parts, patch), 0
				parts[len(parts)-1].Changes = nil
			}
			partOf[folder] = len(parts) - 1
		}
		part := &parts[partOf[folder]]
		part.Changes, size = append(part.Changes, change), size+len(change.Before)
	}
	return parts
}
