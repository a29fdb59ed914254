package fix

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"sort"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/textdiff"
)

// A patch is one proposal: edits to one tree that land together or not at all.
type patch struct {
	// Findings are the ids, as in the run's base, of what it claims to clear.
	Findings []string        `json:"findings"`
	Rule     string          `json:"rule"`
	By       Author          `json:"by"`
	Edits    []textdiff.Edit `json:"edits"`
	// Repeat says that it was made from the template of a model's fix elsewhere.
	Repeat bool `json:"repeat,omitempty"`
}

// editsBetween returns the edits that give base's files these contents.
func editsBetween(base *sources, contents git.Edits) []textdiff.Edit {
	var edits []textdiff.Edit
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		if len(contents[path]) == 0 && base.Mode(path) == 0 {
			edits = append(edits, textdiff.Edit{Path: path}) // It makes an empty file.
		}
		edits = append(edits, textdiff.Edits(path, base.file(path).content, contents[path])...)
	}
	return edits
}

func (p *patch) paths() []string {
	paths := make([]string, len(p.Edits))
	for i, e := range p.Edits {
		paths[i] = e.Path
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (p *patch) size() (bytesReplaced int) {
	for _, e := range p.Edits {
		bytesReplaced += e.End - e.Start
	}
	return bytesReplaced
}

// compose returns the contents of the files that patches edit, and whether all the edits fit.
func compose(base *sources, patches ...*patch) (git.Edits, bool) {
	byFile := map[string][]textdiff.Edit{}
	for _, p := range patches {
		for _, e := range p.Edits {
			byFile[e.Path] = append(byFile[e.Path], e)
		}
	}
	contents := git.Edits{}
	for path, all := range byFile {
		before := base.file(path).content
		after, ok := textdiff.Apply(before, all)
		if !ok {
			return nil, false
		}
		if before == nil || !bytes.Equal(before, after) {
			contents[path] = after
		}
	}
	return contents, true
}

// fits reports whether a patch's edits lie within their files and do not collide with each other.
func (p *patch) fits(base *sources) bool {
	own := taken{}
	for _, e := range p.Edits {
		if e.Start < 0 || e.End < e.Start || e.End > len(base.file(e.Path).content) || !own.admit([]textdiff.Edit{e}) {
			return false
		}
	}
	return len(p.Edits) > 0 && !slices.ContainsFunc(p.created(base), func(name string) bool {
		return base.IsDir(name) || slices.ContainsFunc(folders(name), func(folder string) bool { return base.Mode(folder) != 0 })
	})
}

// created lists the files that a patch adds.
func (p *patch) created(base *sources) []string {
	return slices.DeleteFunc(p.paths(), func(name string) bool { return base.file(name).content != nil })
}

func folders(name string) (above []string) {
	for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
		above = append(above, folder)
	}
	return above
}

// taken holds the edits admitted so far: for each file, in order, and with no collision.
type taken map[string][]textdiff.Edit

// admit takes all of the edits, or none if one collides with an earlier one.
func (t taken) admit(edits []textdiff.Edit) bool {
	position := func(e textdiff.Edit) int {
		return sort.Search(len(t[e.Path]), func(i int) bool { return t[e.Path][i].Start >= e.Start })
	}
	for _, e := range edits {
		all, at := t[e.Path], position(e)
		if slices.ContainsFunc(all[max(at-1, 0):min(at+1, len(all))], e.Collides) {
			return false
		}
	}
	for _, e := range edits {
		if all, at := t[e.Path], position(e); at == len(all) || all[at] != e {
			t[e.Path] = slices.Insert(all, at, e)
		}
	}
	return true
}

// madeIn returns a file with the edits to it made.
func (t taken) madeIn(files *sources, path string) []byte {
	content, _ := textdiff.Apply(files.file(path).content, t[path]) // Admitted edits fit.
	return content
}

// after moves other edits to where they apply once these are made, unless one of them touches these.
func (t taken) after(edits []textdiff.Edit) (moved []textdiff.Edit, apart bool) {
	for _, e := range edits {
		growth := 0
		for _, made := range t[e.Path] {
			if made.Start > e.End {
				break
			}
			if made.End >= e.Start {
				return nil, false
			}
			growth += len(made.Text) - (made.End - made.Start)
		}
		e.Start, e.End = e.Start+growth, e.End+growth
		moved = append(moved, e)
	}
	return moved, true
}

// smallestFirst orders linters' patches so that an inner edit is made before one that rewrites the
// code around it.
func smallestFirst(patches []*patch) {
	slices.SortStableFunc(patches, func(a, b *patch) int { return cmp.Compare(a.size(), b.size()) })
}
