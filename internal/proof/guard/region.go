package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

// A region is what a patch did to one function or test case, or to the top of one file.
// Code is compared region by region, so that one edit of thousands cannot cover for another.
type region struct {
	*edit
	// scope is the old function, and now what it became. Both are nil at the top of a file.
	scope, now *statement
	// dropped and fresh are the removed and added statements, without those that only moved.
	dropped, fresh []*statement
	lost, gained   facts
	flags          []*flag
	// whole stands for the hunks of a function that left its file.
	whole source.Hunk

	// These are filled when first needed: the words of the flags, and the shell options of the fresh code.
	spoken, options map[string]bool
}

// A pool is the code that a patch adds outside the functions that were there: helpers, tables and
// constants, to which any region may have handed its work.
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

func (e *edit) divide() {
	for _, s := range e.removed {
		if e.moved[s] == nil {
			r := e.regionOf(s)
			r.dropped = append(r.dropped, s)
		}
	}
	for _, r := range e.regions {
		r.lost = factsOf(r.dropped...)
	}
}

// regionOf is the region in which an old statement stood.
func (e *edit) regionOf(old *statement) *region {
	outer := scopeOf(old)
	if r := e.regionByScope[outer]; r != nil {
		return r
	}
	r := &region{edit: e, scope: outer, now: e.became(outer), flags: e.targetsIn[outer]}
	if r.survives() {
		home := e
		if r.now != nil {
			home = e.byFile[r.now.File]
		}
		added := home.addedTo[r.now]
		if r.now != scopeOf(r.now) { // The function became an expression, or part of another.
			added = slices.DeleteFunc(slices.Clone(r.now.All()), func(s *statement) bool { return e.was(s) != nil && e.was(s).Key == s.Key })
		}
		r.fresh = slices.DeleteFunc(slices.Clone(added), func(s *statement) bool { return e.moved[s] != nil })
	}
	r.gained = factsOf(r.fresh...)
	e.regionByScope[outer], e.regions = r, append(e.regions, r)
	return r
}

// ownNow is the region's scope in this file as patched, or nil if it is the top, has gone or has left.
func (r *region) ownNow() *statement {
	if r.now != nil && r.now.File == r.after {
		return r.now
	}
	return nil
}

func (r *region) survives() bool { return r.now != nil || r.scope == nil && !r.isDeleted() }

// fillPools keeps tests and other code apart: what a new test says does not make up for lost code.
func (in *inspection) fillPools() {
	in.codePool.facts, in.testPool.facts = factsOf(), factsOf()
	for _, e := range in.readable {
		for _, s := range e.added {
			if s.Kind == source.Function {
				in.newFunctions[s.Name] = in.newFunctions[s.Name] || e.was(s) == nil
			}
			switch outer, p := scopeOf(s), e.poolFor(s); {
			case outer != nil && e.ownScope(outer) != nil && e.was(outer) == scopeOf(e.was(outer)):
			case outer == nil && e.was(s) != nil:
				p.add(factsOf(s).beyond(factsOf(e.was(s))))
			default:
				p.statements = append(p.statements, s)
			}
		}
	}
	for _, p := range []*pool{&in.codePool, &in.testPool} {
		p.add(factsOf(p.statements...))
	}
}

func (e *edit) poolFor(s *statement) *pool {
	if e.inTest(s) {
		return &e.testPool
	}
	return &e.codePool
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
