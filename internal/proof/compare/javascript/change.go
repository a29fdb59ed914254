package javascript

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
	"github.com/pawl/pawl/internal/textdiff"
)

// A change is both sides of a file, with their units paired and their changed tokens marked.
type change struct {
	sides [2]*file
	// edited are the units with a changed token, and reworded those where it is more than a keyword or a semicolon.
	edited, reworded map[*unit]bool
	// recalled are the names that stand on a line with a changed token of that kind.
	recalled map[string]bool
}

func newChange(old, fresh *file) *change {
	c := &change{sides: [2]*file{old, fresh}, edited: map[*unit]bool{}, reworded: map[*unit]bool{}, recalled: map[string]bool{}}
	waiting := map[string][]*unit{}
	for _, u := range old.units {
		waiting[u.key()] = append(waiting[u.key()], u)
	}
	// Of units with one key, those that stayed the same pair first.
	for _, exactly := range []bool{true, false} {
		for _, u := range fresh.units {
			fits := func(other *unit) bool {
				return other.twin == nil && (!exactly || slices.Equal(other.words(), u.words()))
			}
			if i := slices.IndexFunc(waiting[u.key()], fits); i >= 0 && u.twin == nil {
				u.twin = waiting[u.key()][i]
				u.twin.twin = u
			}
		}
	}
	for _, u := range c.units() {
		if u.twin == nil {
			c.mark(u, u.tokens)
		} else if u.file == old {
			for _, hunk := range textdiff.Compare(u.words(), u.twin.words()) {
				c.mark(u, u.tokens[hunk.OldStart:hunk.OldEnd])
				c.mark(u.twin, u.twin.tokens[hunk.NewStart:hunk.NewEnd])
			}
		}
	}
	return c
}

func (c *change) units() []*unit { return slices.Concat(c.sides[0].units, c.sides[1].units) }

// words are a unit's tokens. A line break after a keyword that it would cut off counts as one with it.
func (u *unit) words() []string {
	words, tokens := make([]string, len(u.tokens)), u.file.Tokens
	for i, at := range u.tokens {
		words[i] = tokens[at].Text
		isCutOff := words[i] == "return" || words[i] == "yield"
		if isCutOff && at+1 < len(tokens) && u.file.Line(tokens[at+1].Start) > u.file.Line(tokens[at].Start) {
			words[i] += "\n"
		}
	}
	return words
}

var slightWords = strings.Fields(`var let const ;`)

func (c *change) mark(u *unit, tokens []int) {
	f, lastLine := u.file, 0
	for _, at := range tokens {
		f.changed[at] = true
		c.edited[u], c.edited[u.twin] = true, true
		if slices.Contains(slightWords, f.Tokens[at].Text) {
			continue
		}
		c.reworded[u], c.reworded[u.twin] = true, true
		if line := f.Line(f.Tokens[at].Start); line != lastLine {
			lastLine = line
			c.recall(u, at, line)
		}
	}
}

func (c *change) recall(u *unit, at, line int) {
	f := u.file
	for at > 0 && f.Line(f.Tokens[at-1].Start) == line {
		at--
	}
	for ; at < len(f.Tokens) && f.Line(f.Tokens[at].Start) == line; at++ {
		if name := f.mention(at); !slices.Contains(u.names, name) {
			c.recalled[name] = true
		}
	}
}

// old returns the old side of a unit that has one.
func (c *change) old(u *unit) *unit {
	if u.file == c.sides[textdiff.Old] {
		return u
	}
	return u.twin
}

// isDirect reports whether the same calls make sense on both sides of a unit. A private
// function may have agreed on something else with its callers, if they changed too.
func (c *change) isDirect(u *unit) bool {
	if u.twin == nil {
		return false
	}
	u = c.old(u)
	switch {
	case u.role == value || u.role == setup:
		return u.public
	case !u.isCallable():
		return false
	case u.public:
		return true
	case len(u.path) > 0:
		return false
	}
	sameParameters := u.role == u.twin.role && arity(u.code) == arity(u.twin.code)
	return sameParameters && !slices.ContainsFunc(u.names, func(name string) bool { return c.recalled[name] })
}

func arity(code *syntax.Node) int {
	if code == nil {
		return 0
	}
	return len(code.Parameters())
}

// An answer says what must be probed to know the effect of a change to a unit.
type answer struct {
	// subjects are old units, to be called on both sides.
	subjects []*unit
	// covered are the units whose sites those calls must reach.
	covered []*unit
	// atLoad is set if it may show as the file loads.
	atLoad bool
}

// answerFor returns nil if the change may show where no probe looks.
func (c *change) answerFor(u *unit) *answer {
	a := &answer{atLoad: u.role != function && u.role != method || !c.isDirect(u)}
	switch {
	case u.role == opaque, u.twin != nil && u.twin.role == opaque, u.isDecorated(), u.twin != nil && u.twin.isDecorated():
		return nil
	case u.twin == nil && u.public && u.role != setup, u.twin != nil && u.public != u.twin.public:
		return nil
	case !u.isCallable() && !c.reworded[u] && !u.holdsChangedFunction() && (u.twin == nil || !u.twin.holdsChangedFunction()):
		a.cover(u)
		return a
	}
	if !c.follow(u, a, map[*unit]bool{}) {
		return nil
	}
	return a
}

func (a *answer) cover(u *unit) {
	for _, side := range []*unit{u, u.twin} {
		if side != nil && !slices.Contains(a.covered, side) {
			a.covered = append(a.covered, side)
		}
	}
}

// follow adds a unit to an answer, and those that use it unless it can answer for itself.
func (c *change) follow(u *unit, a *answer, seen map[*unit]bool) bool {
	if seen[u] {
		return true
	}
	seen[u], seen[u.twin] = true, true
	a.cover(u)
	if c.isDirect(u) {
		a.subjects = append(a.subjects, c.old(u))
		if c.old(u).isCallable() && !c.altersInstances(u) {
			return true
		}
	}
	names := c.alteredNames(u)
	for _, user := range c.units() {
		isMember := u.role == constructor && user.file.classOf(user) != nil && user.root == u.root
		if user == u || user == u.twin || !isMember && !user.mentionsAny(names) {
			continue
		}
		if user.role == opaque && user.runs() {
			return false
		}
		if user.role == opaque || user.role == linkage {
			continue
		}
		for _, at := range user.tokens {
			user.file.changed[at] = user.file.changed[at] || slices.Contains(names, user.file.mention(at))
		}
		if !c.follow(user, a, seen) {
			return false
		}
	}
	return true
}

func (u *unit) runs() bool {
	n := u.node
	if n.Is(syntax.Export) {
		n = n.Kids[0]
	}
	return !n.Is(syntax.Alias) && !n.Is(syntax.Erased)
}

// alteredNames leaves out of an import's names those that stand for the same on the other side.
func (c *change) alteredNames(u *unit) []string {
	names := slices.Clone(u.names)
	if u.twin != nil {
		names = append(names, u.twin.names...)
	}
	if u.role != linkage {
		return names
	}
	return slices.DeleteFunc(names, func(name string) bool { return c.sides[0].origin(name) == c.sides[1].origin(name) })
}

// origin says what an imported name stands for.
func (f *file) origin(name string) string {
	for _, statement := range f.Root.Kids {
		for _, specifier := range statement.Kids {
			if statement.Is(syntax.Import) && specifier.Kids[0].Text == name {
				return strings.TrimPrefix(statement.Text, "node:") + " " + specifier.Text
			}
		}
	}
	return ""
}

// altersInstances reports whether a class changed outside its constructor, as in a field or its parent.
func (c *change) altersInstances(u *unit) bool {
	outside := func(u *unit) bool {
		return slices.ContainsFunc(u.tokens, func(at int) bool {
			start := u.file.Tokens[at].Start
			return u.file.changed[at] && (u.code == nil || start < u.code.Start || start >= u.code.End)
		})
	}
	return c.old(u).role == constructor && (outside(u) || outside(u.twin))
}

func (u *unit) holdsChangedFunction() bool {
	for n := range u.node.All() {
		if n.Is(syntax.Function) && slices.Contains(u.file.changed[u.file.TokenAt(n.Start):u.file.TokenAt(n.End)], true) {
			return true
		}
	}
	return false
}

// isDecorated reports whether a decorator changed, or what stands between it and the code.
func (u *unit) isDecorated() bool {
	if !u.mentions["@"] {
		return false
	}
	return slices.ContainsFunc(u.tokens, func(at int) bool {
		return u.file.changed[at] && (u.code == nil || u.file.Tokens[at].Start < u.code.Last().Start)
	})
}
