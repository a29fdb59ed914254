package source

import (
	"slices"

	"github.com/pawl/pawl/internal/textdiff"
)

// A Changed is a statement that a test must run to see some of a change, with the lines to show for it.
// It has no Statement where nothing could: a declaration is gone, or only a directive changed.
type Changed struct {
	Statement *Statement
	Lines     []int
}

// ChangedStatements lists what changed from one version of a file to the next, placed as in the next.
// For code that was only deleted it gives the statement beside the gap.
func ChangedStatements(old, fresh *File) []Changed {
	if old.SameTokens(fresh) {
		return nil
	}
	d := Compare(old, fresh)
	forward := textdiff.NewLineMap([]byte(old.Text), []byte(fresh.Text))
	back := forward.Reverse()
	var changed []Changed
	for _, s := range fresh.Statements {
		was := d.Predecessor(s)
		if len(s.Tokens) > 0 && (was == nil || was.Key != s.Key || d.Predecessor(s.Parent) != was.Parent) {
			changed = append(changed, Changed{s, changedLines(s, back)})
		}
	}
	imported := namesImportedBy(fresh)
	for _, h := range d.Hunks {
		for _, s := range h.Removed {
			if d.leavesNoTrace(s, imported) {
				line, _, _ := forward.Forward(s.Line)
				changed = append(changed, Changed{Lines: []int{max(min(line, fresh.Lines()), 1)}})
			}
		}
		if beside := d.besideDeletion(h); beside != nil {
			changed = append(changed, Changed{beside, []int{beside.Line}})
		}
	}
	if len(d.Hunks) == 0 && len(changed) == 0 { // a pragma, or spacing that has meaning
		for _, h := range back {
			changed = append(changed, Changed{Lines: []int{min(h.OldStart+1, max(fresh.Lines(), 1))}})
		}
	}
	return changed
}

// RunnableChanges lists the lines of after that changed and can run.
func RunnableChanges(path string, before, after []byte) []int {
	if max(len(before), len(after)) > MaxBytes {
		return []int{1}
	}
	var lines []int
	for _, changed := range ChangedStatements(Parse(path, before), Parse(path, after)) {
		if changed.Statement != nil && changed.Statement.CanRun() {
			lines = append(lines, changed.Lines...)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func changedLines(s *Statement, back textdiff.LineMap) []int {
	var lines []int
	for _, t := range s.Tokens {
		if _, _, kept := back.Forward(t.Line); !kept && (t.Line == s.Line || !t.Closes() && !t.Is("fi") && !t.Is("done")) {
			lines = append(lines, t.Line)
		}
	}
	if len(lines) == 0 {
		return []int{s.Line}
	}
	return slices.Compact(lines)
}

func namesImportedBy(f *File) map[string]bool {
	names := map[string]bool{}
	for _, s := range f.Statements {
		if s.Kind == Import {
			for _, name := range s.Binds() {
				names[name] = true
			}
		}
	}
	return names
}

// leavesNoTrace reports whether a removed statement declared something that others may have taken, so
// that no line of the new file can show that it is not missed.
func (d *Delta) leavesNoTrace(removed *Statement, imported map[string]bool) bool {
	if removed.Kind == Import && !removed.File.compiled() {
		names := removed.Binds()
		return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !imported[name] })
	}
	declares := removed.OnlyDeclares() || removed.Kind == Function
	return declares && !removed.IsQuietImport() && d.Successor(removed) == nil && (removed.Parent == nil || removed.Parent.Function() == nil)
}

// besideDeletion is a statement that runs when the deleted code would have, or nil.
func (d *Delta) besideDeletion(h Hunk) *Statement {
	if slices.ContainsFunc(h.Added, (*Statement).CanRun) {
		return nil
	}
	for _, s := range h.Removed {
		parent := d.Successor(s.Parent)
		if !s.CanRun() || s.Kind == Function || s.Kind == Import || s.Parent != nil && parent == nil {
			continue
		}
		for _, neighbour := range []*Statement{s.Previous(), s.Next(), s.Parent} {
			if kept := d.Successor(neighbour); kept != nil && kept.CanRun() {
				return kept
			}
		}
		if len(d.After.Statements) > 0 {
			return d.After.Statements[min(h.At, len(d.After.Statements)-1)]
		}
	}
	return nil
}
