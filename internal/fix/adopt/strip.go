// Package adopt makes the two changes that no model may: it turns rules on in a linter's config, and it hides
// findings with the linter's own directives, called marks. It proves of each that it changes nothing else.
package adopt

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/check/mark"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
	"github.com/pawl/pawl/internal/vendored"
)

// A Marker works on the trees of one project.
type Marker struct {
	// Prover has the run's rules on, and Plain only those of a tree's own config. They may be one.
	Prover, Plain *proof.Prover
}

// Reasons are the notes of the marks that a person has added since a base. The base's own are left alone.
type Reasons struct {
	Base  git.Tree
	Notes []string
	// Only leaves in the marks that stand for work to do, for a run that works with them in place.
	Only bool
}

// A Stripped is a tree and the marks that were taken out of it.
type Stripped struct {
	Marked, Bare git.Tree
	// marks are by file, placed as in Bare, and counts by the path of the file that holds them.
	marks  map[string][]mark.Mark
	counts map[string]counts
}

// Files names the files that had marks in their own text.
func (s *Stripped) Files() []string { return slices.Sorted(maps.Keys(s.marks)) }

// counts is the content of ESLint's suppressions file: by file and rule, how many findings it hides.
type counts map[string]map[string]count

type count struct {
	Count int `json:"count"`
}

func (c counts) set(file, rule string, n int) {
	if n == 0 {
		return
	}
	if c[file] == nil {
		c[file] = map[string]count{}
	}
	c[file][rule] = count{n}
}

// countsFile returns where a check keeps its counts, or "".
func countsFile(m check.Markable) string {
	if i := slices.IndexFunc(m.Forms, func(f *mark.Form) bool { return f.Place == mark.Count }); i >= 0 {
		return path.Join(m.Dir, m.Forms[i].Text)
	}
	return ""
}

// formsFor returns the forms of all checks that read a file.
func formsFor(markables []check.Markable, files *git.Files, name string) (forms []*mark.Form) {
	for _, m := range markables {
		if m.Reads(files, name) {
			forms = append(forms, m.Forms...)
		}
	}
	return slices.DeleteFunc(forms, func(f *mark.Form) bool { return !f.Serves(name) })
}

// Strip takes out of a tree the marks that stand for work to do, and those with one of the reasons. Other people's code
// is no work to do, so it loses only the marks that it has had since the base.
func (m *Marker) Strip(ctx context.Context, tree git.Tree, reasons Reasons) (*Stripped, error) {
	repo, markables := m.Prover.Repo, m.Prover.Checks.Markables()
	files, err := repo.Files(ctx, tree)
	if err != nil {
		return nil, err
	}
	base := files
	if reasons.Base != "" {
		if base, err = repo.Files(ctx, reasons.Base); err != nil {
			return nil, err
		}
	}
	s, edits := &Stripped{Marked: tree, Bare: tree, marks: map[string][]mark.Mark{}, counts: map[string]counts{}}, git.Edits{}
	for _, name := range files.Paths() {
		if vendored.Has(name) && files.ID(name) == base.ID(name) {
			continue
		}
		if forms := formsFor(markables, files, name); len(forms) > 0 && files.Size(name) <= source.MaxBytes {
			if bare, marks := stripFile(base, files, name, forms, reasons); len(marks) > 0 {
				edits[name], s.marks[name] = bare, marks
			}
		}
	}
	tidy, err := m.Prover.Repair(ctx, files, edits)
	if err != nil {
		return nil, err
	}
	for name, marks := range s.marks {
		if bytes.Equal(edits[name], tidy[name]) {
			continue
		}
		follow := mark.Relaid(source.Parse(name, edits[name]), source.Parse(name, tidy[name]))
		for i := range marks {
			marks[i].Line = follow(marks[i].Line)
		}
	}
	for _, markable := range markables {
		var held counts
		name := countsFile(markable)
		if content, err := files.Read(name); err == nil && !reasons.Only && json.Unmarshal(text.UTF8(content), &held) == nil && len(held) > 0 {
			s.counts[name], tidy[name] = held, nil
		}
	}
	if len(tidy) > 0 {
		s.Bare, err = repo.Write(ctx, tree, tidy)
	}
	return s, err
}

func stripFile(base, files *git.Files, name string, forms []*mark.Form, reasons Reasons) (bare []byte, marks []mark.Mark) {
	content, _ := files.Read(name)
	anywhere := []string{mark.ToFix}
	if reasons.Only {
		anywhere = nil
	}
	all := slices.Concat(anywhere, reasons.Notes)
	if !slices.ContainsFunc(all, func(note string) bool { return bytes.Contains(content, []byte(note)) }) {
		return content, nil
	}
	if vendored.Has(name) {
		anywhere = nil
	}
	before, _ := base.Read(name)
	since := textdiff.NewLineMap(content, before)
	notes := func(line int) []string {
		if _, _, isOld := since.Forward(line); isOld {
			return anywhere
		}
		return all
	}
	bare = check.Retext(content, func(written string) string {
		written, marks = mark.Read(source.Parse(name, []byte(written)), forms, notes)
		return written
	})
	return bare, marks
}
