package adopt

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/check/mark"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
)

// maxRounds bounds how often the checks run to find the marks that work.
const maxRounds = 8

// A Marking is a tree with marks.
type Marking struct {
	Tree git.Tree
	// Hidden holds the ids, in the tree without marks, of the findings that they hide.
	Hidden map[string]bool
	// Unmarked says, by id, why a finding that should have a mark has none.
	Unmarked map[string]string
	// Objection, if any, is why the tree must not be used.
	Objection string
}

// A target is a finding to hide, and how far the search for its mark has come.
type target struct {
	finding.Finding
	note     string
	markable check.Markable
	// forms are those still to try. mark has no form while a carried one should do, or if none is left.
	forms []*mark.Form
	mark  mark.Mark
	why   string
}

// A search looks for the narrowest marks that hide some findings of a tree, and do nothing else.
type search struct {
	*Marker
	previous  *Stripped
	bare      *git.Files
	markables []check.Markable
	findings  []finding.Finding
	targets   []*target
	// carried and counts are the marks of the previous tree that still stand.
	carried map[string][]mark.Mark
	counts  map[string]counts
	parsed  map[string]*source.File
	notes   []string
}

// Mark returns a tree that has no marks with those of the previous tree that still have a use, and with new ones for the
// findings in notes, which holds the note for each by its id.
func (m *Marker) Mark(ctx context.Context, previous *Stripped, bare git.Tree, notes map[string]string) (*Marking, error) {
	s, err := m.newSearch(ctx, previous, bare)
	if err != nil {
		return nil, err
	}
	s.notes = nil // A mark that the tree still has is part of its code.
	report, err := m.Prover.Check(ctx, bare)
	if err != nil {
		return nil, err
	}
	if why := unusable(report); why != "" {
		if _, err := s.carry(ctx, nil); err != nil {
			return nil, err
		}
		tree, err := s.write(ctx)
		return &Marking{Tree: tree, Objection: why}, err
	}
	s.findings = report.Findings
	covered, err := s.carry(ctx, notes)
	if err != nil {
		return nil, err
	}
	s.aim(notes, covered)
	for round := 1; ; round++ {
		marking := &Marking{Unmarked: map[string]string{}}
		if marking.Tree, err = s.write(ctx); err != nil {
			return nil, err
		}
		faults, err := s.judge(ctx, marking)
		if err != nil {
			return nil, err
		}
		for _, t := range s.targets {
			if !marking.Hidden[t.ID] {
				marking.Unmarked[t.ID] = t.why
			}
		}
		if len(faults) == 0 {
			return marking, nil
		}
		if !s.mend(faults, round >= maxRounds) || round > maxRounds {
			marking.Objection = faults[0].String()
			return marking, nil
		}
	}
}

func (m *Marker) newSearch(ctx context.Context, previous *Stripped, bare git.Tree) (*search, error) {
	files, err := m.Prover.Repo.Files(ctx, bare)
	s := m.searchIn(files)
	s.previous = previous
	return s, err
}

func (m *Marker) searchIn(bare *git.Files) *search {
	return &search{
		Marker: m, bare: bare, markables: m.Prover.Checks.Markables(), notes: []string{mark.ToFix},
		carried: map[string][]mark.Mark{}, counts: map[string]counts{}, parsed: map[string]*source.File{},
	}
}

// Sketch returns files with the first marks that would be tried for some findings. It proves nothing.
func (m *Marker) Sketch(files *git.Files, findings []finding.Finding, note string) git.Edits {
	s, notes, edits := m.searchIn(files), map[string]string{}, git.Edits{}
	for _, f := range findings {
		notes[f.ID] = note
	}
	s.findings = findings
	s.aim(notes, nil)
	marks, _ := s.gather()
	for name, own := range marks {
		edits[name] = s.withMarks(name, own)
	}
	return edits
}

func (s *search) withMarks(name string, marks []mark.Mark) []byte {
	content, _ := s.bare.Read(name)
	return check.Retext(content, func(string) string { return mark.Write(s.file(name), marks) })
}

// unusable says why a report's findings cannot be believed, or is "".
func unusable(report *check.Report) string {
	if len(report.Broken) > 0 {
		return report.Broken[0].String()
	}
	return report.Undecided
}

func (s *search) file(name string) *source.File {
	if s.parsed[name] == nil {
		content, _ := s.bare.Read(name)
		s.parsed[name] = source.Parse(name, content)
	}
	return s.parsed[name]
}

// markableOf returns the check that reported a finding. Of several with one name, that in the deepest folder did.
func (s *search) markableOf(f finding.Finding) (own check.Markable) {
	for _, m := range s.markables {
		if m.Check == f.Check && m.Reads(s.bare, f.Path) && (len(m.Dir) > len(own.Dir) || own.Dir == ".") {
			own = m
		}
	}
	return own
}

func (s *search) aim(notes map[string]string, covered map[string]bool) {
	for _, f := range s.findings {
		note, wanted := notes[f.ID]
		if !wanted {
			continue
		}
		t := &target{Finding: f, note: note, markable: s.markableOf(f), why: "no directive of " + f.Check + " fits there"}
		if s.bare.Size(f.Path) <= source.MaxBytes {
			t.forms = t.markable.FormsFor(s.bare, f.Path)
		}
		s.notes = withNote(s.notes, note)
		if s.targets = append(s.targets, t); !covered[f.ID] {
			s.advance(t)
		}
	}
}

// advance gives a target the next mark to try, if one is left.
func (s *search) advance(t *target) {
	last := t.mark
	for t.mark = (mark.Mark{}); len(t.forms) > 0 && t.mark.Form == nil; t.forms = t.forms[1:] {
		form := t.forms[0]
		line := form.Anchor(s.file(t.Path), t.Line, t.Column)
		tried := last.Form != nil && last.Line == line && last.Form.Text == form.Text && !last.Form.Trails() && !form.Trails()
		// A count has no room for a reason.
		if line > 0 && !tried && (form.Place != mark.Count || t.note == mark.ToFix) {
			t.mark = mark.Mark{Form: form, Line: line, Rule: t.Rule, Note: t.note}
		}
	}
}

func (t *target) isCounted() bool { return t.mark.Form != nil && t.mark.Form.Place == mark.Count }

// write returns the tree with the marks as they stand. A file whose marks and code are as they were keeps its bytes.
func (s *search) write(ctx context.Context) (git.Tree, error) {
	repo := s.Prover.Repo
	marked, err := repo.Files(ctx, s.previous.Marked)
	if err != nil {
		return "", err
	}
	wasBare, err := repo.Files(ctx, s.previous.Bare)
	if err != nil {
		return "", err
	}
	marks, tallies := s.gather()
	edits, kept := git.Edits{}, git.Edits{}
	for name, own := range marks {
		if s.bare.ID(name) == wasBare.ID(name) && slices.Equal(own, s.previous.marks[name]) {
			kept[name], _ = marked.Read(name)
		} else if len(own) > 0 {
			edits[name] = s.withMarks(name, own)
		}
	}
	for name, tally := range tallies {
		if reflect.DeepEqual(tally, s.previous.counts[name]) {
			kept[name], _ = marked.Read(name)
		} else if content, _ := json.MarshalIndent(tally, "", "  "); len(tally) > 0 {
			edits[name] = append(content, '\n')
		}
	}
	if edits, err = s.Prover.Repair(ctx, s.bare, edits); err != nil {
		return "", err
	}
	maps.Copy(edits, kept)
	return repo.Write(ctx, s.bare.Tree(), edits)
}

// gather returns the marks by file, and the counts by the file that holds them.
func (s *search) gather() (map[string][]mark.Mark, map[string]counts) {
	marks, tallies := map[string][]mark.Mark{}, map[string]counts{}
	for name, own := range s.carried {
		marks[name] = slices.Clone(own)
	}
	for name, tally := range s.counts {
		tallies[name] = counts{}
		for file, rules := range tally {
			tallies[name][file] = maps.Clone(rules)
		}
	}
	for _, t := range s.targets {
		if t.isCounted() {
			name, file := countsFile(t.markable), within(t.markable.Dir, t.Path)
			if tallies[name] == nil {
				tallies[name] = counts{}
			}
			tallies[name].set(file, t.Rule, tallies[name][file][t.Rule].Count+1)
		} else if t.mark.Form != nil {
			marks[t.Path] = append(marks[t.Path], t.mark)
		}
	}
	return marks, tallies
}

func within(dir, name string) string { return strings.TrimPrefix(name, dir+"/") }

// A fault is something that marks did wrong, placed as in the tree without them. With no line, it is the whole file's.
type fault struct {
	path string
	line int
	what string
	// target is set if all that is wrong is that its finding is still reported.
	target *target
}

func (f fault) String() string {
	if f.path == "" {
		return f.what
	}
	return fmt.Sprintf("%s: %s", finding.Finding{Path: f.path, Line: f.line}.Place(), f.what)
}

// mend moves on from the marks that are to blame, or with giveUp drops them. It reports whether each fault had one.
func (s *search) mend(faults []fault, giveUp bool) bool {
	placed, counted := map[string][]*target{}, []*target(nil)
	for _, t := range s.targets {
		if t.isCounted() {
			counted = append(counted, t)
		} else if t.mark.Form != nil {
			placed[t.Path] = append(placed[t.Path], t)
		}
	}
	blamed, dropped := map[*target]string{}, map[string][]mark.Mark{}
	for _, f := range faults {
		if f.target != nil {
			blamed[f.target] = f.what
			continue
		}
		fresh := nearest(placed[f.path], f.line, func(t *target) int { return t.mark.Line })
		old := nearest(s.carried[f.path], f.line, func(m mark.Mark) int { return m.Line })
		if f.path == "" {
			fresh = counted // A version of the tool that has no counts refuses to start.
		}
		if len(fresh)+len(old) == 0 {
			return false
		}
		if len(fresh) == 0 || f.line > 0 && len(old) > 0 && distance(old[0].Line, f.line) < distance(fresh[0].mark.Line, f.line) {
			dropped[f.path], fresh = append(dropped[f.path], old...), nil
		}
		for _, t := range fresh {
			blamed[t] = f.what
		}
	}
	for name, marks := range dropped {
		s.carried[name] = slices.DeleteFunc(s.carried[name], func(m mark.Mark) bool { return slices.Contains(marks, m) })
	}
	for t, why := range blamed {
		if t.why = why; giveUp {
			t.forms = nil
		}
		s.advance(t)
	}
	return true
}

func distance(a, b int) int { return max(a-b, b-a) }

// nearest returns the items that are closest to a line, or all for line 0.
func nearest[T any](items []T, line int, lineOf func(T) int) []T {
	if len(items) == 0 || line == 0 {
		return items
	}
	away := func(item T) int { return distance(lineOf(item), line) }
	least := away(slices.MinFunc(items, func(a, b T) int { return away(a) - away(b) }))
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return away(item) > least })
}
