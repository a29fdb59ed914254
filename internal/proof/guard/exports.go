package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var exportedNames = &Guard{
	Name:  "exported-names",
	Doc:   "A public name is removed or renamed. A changed public signature gives a note.",
	patch: (*inspection).checkExports,
}

func (in *inspection) checkExports() {
	var changed []*edit
	now := map[[2]string]*statement{}
	for _, e := range in.edits {
		if !e.readable() || e.isTest || len(e.removed)+len(e.added) == 0 && e.Path == e.OldPath {
			continue
		}
		changed = append(changed, e)
		for _, export := range e.after.Exports() {
			now[[2]string{export.Home, export.Name}] = export.Statement
		}
	}
	for _, e := range changed {
		for _, export := range e.before.Exports() {
			old, current := export.Statement, now[[2]string{export.Home, export.Name}]
			switch {
			case current == nil && !e.stillOffers(export) && !e.inTest(old):
				e.object(review(substance, "the exported name %s is removed or renamed, and code outside the project may use it",
					"keep the name, and fix the finding inside it"), e.lineFor(old.Line), quoteText(export.Name))
			case current != nil && old.Kind == source.Function && current.Kind == source.Function && e.became(old) == current && signature(old) != signature(current):
				in.byFile[current.File].note(current.Line, "the signature of the exported %s changed", export.Name)
			}
		}
	}
}

// stillOffers tells whether a name that is no longer declared here is imported
// in its place, or was never more than a script's own.
func (e *edit) stillOffers(export source.Export) bool {
	name, _, _ := strings.Cut(export.Name, ".")
	switch old := export.Statement; e.before.Language {
	case source.Shell:
		return e.isTarget(old) || slices.ContainsFunc(e.uses[name], func(s *statement) bool { return s.Name == name })
	case source.Python:
		return old.Kind == source.Import && e.isTarget(old) && e.ByLinter || !e.listedInAll(name) ||
			slices.ContainsFunc(e.added, func(s *statement) bool {
				return slices.Contains(s.Binds(), name) && s.Function() == nil && (s.Kind == source.Import || name == export.Name && scopeOf(s) == nil && s.Parent != nil && s.Parent.Kind != source.Type)
			})
	case source.JavaScript, source.Rust:
		return slices.ContainsFunc(e.added, func(s *statement) bool {
			names := s.ExportedNames()
			return slices.Contains(names, "*") && e.gained.names[name] > 0 || name != export.Name && slices.Contains(names, name) && s.Kind != source.Type
		})
	default:
		return false
	}
}

// listedInAll tells whether a Python module's __all__, if it has one, has a name.
func (e *edit) listedInAll(name string) bool {
	declared := false
	for _, s := range e.before.Statements {
		if s.Tokens.At(0).Is("__all__") {
			declared = true
			if slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return t.Text == name }) {
				return true
			}
		}
	}
	return !declared
}

// findChangedSignatures looks for any declaration, public or not, that a test may have to follow.
func (e *edit) findChangedSignatures() {
	for _, old := range e.removed {
		now := e.became(old)
		declares := old.Kind == source.Function || old.Kind == source.Type || old.Kind == source.Member || old.Parent == nil && len(old.Binds()) > 0
		if !declares || old.Kind == source.Import || e.inTest(old) && !e.isTarget(old) {
			continue
		}
		if now == nil || !slices.Equal(old.Binds(), now.Binds()) || old.Kind != source.Plain && signature(old) != signature(now) {
			for _, name := range old.Binds() {
				e.resigned[name] = true
			}
			if old.Kind == source.Function {
				e.oldFunctions[old.Name] = old
			}
			if old.Parent != nil && old.Parent.Kind == source.Type && (old.Kind == source.Member || old.Name == "__init__" || old.Name == "constructor") {
				e.resigned[old.Parent.Name] = true
			}
		}
	}
}

// testsFollowSignature tells whether a test was edited where it names something whose signature changed.
func (in *inspection) testsFollowSignature() bool {
	return slices.ContainsFunc(in.edits, func(e *edit) bool {
		return slices.ContainsFunc(e.removed, func(s *statement) bool {
			return e.inTest(s) && in.callsResigned(s)
		})
	})
}

// signature is a declaration without what callers cannot tell: the names of Go's
// parameters, default values, and the way in which a function is written.
func signature(s *statement) string {
	parameters := s.Parameters()
	switch s.File.Language {
	case source.Python:
		return strings.Join(parameters, ",")
	case source.JavaScript, source.Shell:
		return strings.Repeat(",", len(parameters)) + strings.Repeat("async", s.Tokens.Count("async"))
	default:
		tokens := slices.DeleteFunc(slices.Clone(s.Tokens), func(t source.Token) bool {
			return t.Kind == source.String || t.Is("mut") && s.Kind != source.Function || t.Is("final") || t.Kind == source.Name && slices.Contains(parameters, t.Text)
		})
		return strings.ReplaceAll(tokens.Key(), "interface { } ", "any ")
	}
}
