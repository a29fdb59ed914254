package guard

import (
	"fmt"
	"path"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
)

// Reading takes memory of about a hundred times the source, so past wholeBytes a linter's edits are
// read in parts of about partBytes. They seldom reach beyond their folder, which is never split.
const (
	wholeBytes = 600 << 10
	partBytes  = 200 << 10
)

// A Reading is what the guards make of a patch and of the findings that it claims.
type Reading struct {
	Result
	patch Patch
}

// Read runs the guards.
func Read(patch Patch) *Reading {
	r := &Reading{Inspect(patch), patch}
	if r.Failure != "" {
		r.Objections = []Objection{{
			Obligation: substance, Guard: "no-answer", Undecided: true,
			Detail: "pawl could not read the patch: " + r.Failure, Remedy: "report this as a bug in pawl, with the patch",
		}}
	}
	return r
}

// Against returns what more there is to object to, now that further findings are known to have gone.
func (r *Reading) Against(gone []finding.Finding) []Objection {
	patch := r.patch
	patch.Targets = slices.Concat(patch.Targets, gone)
	return slices.DeleteFunc(Inspect(patch).Objections, func(o Objection) bool { return slices.Contains(r.Objections, o) })
}

// Inspect reads a patch.
func Inspect(patch Patch) (all Result) {
	// A patch may be any text at all. One that trips the reader must not take a run's proved work with it.
	defer func() {
		if cause := recover(); cause != nil {
			all = Result{Failure: fmt.Sprint(cause)}
		}
	}()
	if !patch.ByLinter || sizeOf(patch.Changes) <= wholeBytes {
		return inspectWhole(patch)
	}
	partOf := map[string]int{}
	parts := byFolders(patch.Changes)
	for i, changes := range parts {
		for _, change := range changes {
			partOf[change.OldPath], partOf[change.Path] = i, i
		}
	}
	for i, changes := range parts {
		// A target in a file that did not change is read with the first part.
		part := patch
		part.Changes, part.Targets = changes, slices.DeleteFunc(slices.Clone(patch.Targets), func(f finding.Finding) bool { return partOf[f.Path] != i })
		result := inspectWhole(part)
		all.Objections, all.Notes = append(all.Objections, result.Objections...), append(all.Notes, result.Notes...)
		all.SignatureChanged = all.SignatureChanged || result.SignatureChanged
	}
	return all
}

func sizeOf(changes []git.Change) (bytes int) {
	for _, change := range changes {
		bytes += len(change.Before)
	}
	return bytes
}

func byFolders(changes []git.Change) (parts [][]git.Change) {
	partOf, size := map[string]int{}, partBytes
	for _, change := range changes {
		folder := path.Dir(change.Path)
		if _, placed := partOf[folder]; !placed {
			if size >= partBytes {
				parts, size = append(parts, nil), 0
			}
			partOf[folder] = len(parts) - 1
		}
		parts[partOf[folder]], size = append(parts[partOf[folder]], change), size+len(change.Before)
	}
	return parts
}
