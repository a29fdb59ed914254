package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

// A region is what a patch did to one test function or case, or to the top of one file.
// Tests are compared region by region, so that one edit of thousands cannot cover for another.
type region struct {
	*edit
	// scope is the old function, and now what it became. Both are nil at the top of a file.
	scope, now *statement
	// dropped and fresh are the removed and added statements, without those that only moved.
	dropped, fresh []*statement
	lost, gained   facts
}

// A pool is some statements and what they say.
type pool struct {
	facts
	statements []*statement
}

// scopeOf is the outermost function or test case around a statement, or nil at the top of a file.
func scopeOf(s *statement) *statement {
	var found *statement
	for ; s != nil; s = s.Parent {
		if s.Kind == source.Function || isTestCase(s) {
			found = s
		}
	}
	return found
}

// regions lists the parts of the file that lost statements.
func (e *edit) regions() (regions []*region) {
	byScope := map[*statement]*region{}
	for _, s := range e.removed {
		if outer := scopeOf(s); e.moved[s] == nil {
			if byScope[outer] == nil {
				byScope[outer] = &region{edit: e, scope: outer, now: e.became(outer)}
				regions = append(regions, byScope[outer])
			}
			byScope[outer].dropped = append(byScope[outer].dropped, s)
		}
	}
	for _, r := range regions {
		var now []*statement
		if r.now != nil {
			now = r.now.All()
		} else if r.survives() {
			now = slices.DeleteFunc(slices.Clone(e.written), func(s *statement) bool { return scopeOf(s) != nil })
		}
		r.fresh = slices.DeleteFunc(slices.Clone(now), func(s *statement) bool { return e.was(s) != nil && e.was(s).Key == s.Key })
		r.lost, r.gained = factsOf(r.dropped...), factsOf(r.fresh...)
	}
	return regions
}

func (r *region) survives() bool { return r.now != nil || r.scope == nil && !r.isDeleted() }

func (in *inspection) findNewTestCode(edits []*edit) {
	p := &in.newTestCode
	p.facts = factsOf()
	for _, e := range edits {
		for _, s := range e.added {
			switch outer := scopeOf(s); {
			case !e.inTest(s):
			case outer != nil && e.ownScope(outer) != nil && e.was(outer) == scopeOf(e.was(outer)):
			case outer == nil && e.was(s) != nil:
				p.add(factsOf(s).beyond(factsOf(e.was(s))))
			default:
				p.statements = append(p.statements, s)
			}
		}
	}
	p.add(factsOf(p.statements...))
}

// findRenames learns from declarations, and from reported lines, which names only gave way to others.
func (e *edit) findRenames() {
	for _, old := range e.removed {
		now := e.became(old)
		if now != nil && old.Kind == source.Function && now.Kind == source.Function && old.Name != now.Name {
			e.renamed[old.Name] = now.Name
		}
		if now == nil || len(old.Tokens) != len(now.Tokens) || old.Key == now.Key {
			continue
		}
		declared := slices.Concat(old.Binds(), old.Parameters())
		for i, t := range old.Tokens {
			successor := now.Tokens[i]
			if t.Kind != source.Name || successor.Kind != source.Name || t.Text == successor.Text {
				continue
			}
			if slices.Contains(declared, t.Text) || e.isTarget(old) && (old.Kind == source.Loop || now.Tokens.At(i+1).Is(":=")) {
				e.renamed[t.Text] = successor.Text
			}
		}
	}
}

// A census counts what a scope of one file says.
type census struct {
	file   *source.File
	within *statement
}

// factsWithin is all that a scope says, or the whole file for nil.
func (in *inspection) factsWithin(f *source.File, within *statement) facts {
	key := census{f, within}
	known, ok := in.censuses[key]
	if !ok {
		statements := f.Statements
		if within != nil {
			statements = within.All()
		}
		known = factsOf(statements...)
		in.censuses[key] = known
	}
	return known
}

// timesNamed counts a name in a scope of the patched file, or in all of it for nil.
func (e *edit) timesNamed(name string, within *statement) int {
	return e.factsWithin(e.after, within).names[name]
}
