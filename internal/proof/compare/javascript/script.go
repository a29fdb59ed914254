package javascript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
	"github.com/pawl/pawl/internal/textdiff"
)

// A script is both sides of a file of tests, with hooks on the values that both have.
type script struct {
	path  string
	sides [2]*reading
	// scenes and values are known by an anchor, which is the same on both sides.
	scenes map[anchor]*scene
	values map[anchor]int
}

// An anchor is a token that did not change, by its index on the old side, and the number of an argument after it.
type anchor struct{ token, argument int }

// A reading is one side of a script.
type reading struct {
	*syntax.File
	splices
	*rehearsal
	script *script
	// twins gives each token's index on the old side, or -1 if it changed.
	twins []int
	// places says, for each changed token, what would show that it ran and did the same.
	places map[int]place
}

// A place is where a token stands.
type place struct {
	scene *scene
	// value is the site that its result passes, and reach the one that passes as it runs. Either may be 0.
	value, reach int
}

func (r *rehearsal) read(c git.Change) (*script, error) {
	s := &script{path: c.Path, scenes: map[anchor]*scene{}, values: map[anchor]int{}}
	var words [2][]string
	for side, content := range [][]byte{c.Before, c.After} {
		parsed, err := syntax.Parse(c.Path, string(content))
		if err != nil {
			return nil, err
		}
		s.sides[side] = &reading{File: parsed, rehearsal: r, script: s, places: map[int]place{}}
		for _, token := range parsed.Tokens {
			words[side] = append(words[side], token.Text)
		}
	}
	s.pair(words)
	whole := &scene{}
	for _, side := range s.sides {
		side.walk(side.Root, place{scene: whole})
	}
	return s, nil
}

// pair matches the tokens of the two sides.
func (s *script) pair(words [2][]string) {
	old, fresh := s.sides[0], s.sides[1]
	end := textdiff.Hunk{OldStart: len(words[0]), OldEnd: len(words[0])}
	for _, hunk := range append(textdiff.Compare(words[0], words[1]), end) {
		for at := len(old.twins); at < hunk.OldStart; at++ {
			old.twins, fresh.twins = append(old.twins, at), append(fresh.twins, at)
		}
		old.twins = append(old.twins, slices.Repeat([]int{-1}, hunk.OldEnd-hunk.OldStart)...)
		fresh.twins = append(fresh.twins, slices.Repeat([]int{-1}, hunk.NewEnd-hunk.NewStart)...)
	}
}

func (r *reading) newSite() int {
	r.sites++
	return r.sites
}

func (r *reading) isChanged(n *syntax.Node) bool {
	return slices.Contains(r.twins[r.TokenAt(n.Start):r.TokenAt(n.End)], -1)
}

// walk adds the hooks of a node, and places its changed tokens. Those of a node within it are placed anew.
func (r *reading) walk(n *syntax.Node, at place) {
	if n == nil {
		return
	}
	if n.Is(syntax.Function) {
		r.function(n, at)
		return
	}
	r.place(n, at)
	for i, kid := range n.Kids {
		switch {
		case kid == nil:
		case n.Is(syntax.Block) || n.Is(syntax.Case) && i > 0:
			r.statement(kid, at.scene)
		case (n.Is(syntax.Call) || n.Is(syntax.New)) && i > 0 && r.Text[n.End-1] == ')':
			r.value(kid, anchor{r.twins[r.TokenAt(n.Kids[0].End)-1], i}, r.within(n, at))
		case (n.Is(syntax.Declarator) && n.Kids[0].Is(syntax.Name) || n.Is(syntax.Assign)) && i == 1, n.Is(syntax.Jump) && n.Text == "return":
			r.value(kid, anchor{token: r.twins[r.TokenAt(kid.Start)-1]}, at)
		case n.Is(syntax.If), n.Is(syntax.Loop), n.Is(syntax.Case), n.Is(syntax.Parameter), n.Is(syntax.Class),
			i > 0 && (n.Is(syntax.Conditional) || n.Is(syntax.Binary) && slices.Contains(deciding, n.Text)):
			// This part need not run when the whole does.
			r.walk(kid, place{scene: at.scene})
		default:
			r.walk(kid, at)
		}
	}
}

func (r *reading) place(n *syntax.Node, at place) {
	for token := r.TokenAt(n.Start); token < r.TokenAt(n.End); token++ {
		if r.twins[token] < 0 {
			r.places[token] = at
		}
	}
}

func (r *reading) statement(n *syntax.Node, around *scene) {
	at := place{scene: around}
	if (n.Is(syntax.Variables) || n.Is(syntax.Effect) && !n.Kids[0].Is(syntax.String) || n.Is(syntax.Jump)) && r.isChanged(n) {
		at.reach = r.newSite()
		r.insert(n.Start, ";mockPawl(%d);", at.reach)
	}
	r.walk(n, at)
}

func (r *reading) function(n *syntax.Node, at place) {
	at, body := place{scene: at.scene}, n.Last()
	if body != nil && r.isChanged(n) {
		at.reach = r.newSite()
	}
	r.place(n, at)
	for _, parameter := range n.Parameters() {
		r.walk(parameter, at)
	}
	switch {
	case at.reach == 0:
		r.walk(body, at)
	case body.Is(syntax.Block):
		r.insert(bodyStart(body), ";mockPawl(%d);", at.reach)
		r.walk(body, at)
	default:
		r.insert(body.Start, "(mockPawl(%d), ", at.reach)
		r.value(body, anchor{token: r.twins[r.TokenAt(body.Start)-1]}, at)
		r.insert(body.End, ")")
	}
}

// within returns the place of a call's arguments. One that takes a title and a function is a test, or a group of them.
func (r *reading) within(call *syntax.Node, at place) place {
	opening := anchor{token: r.twins[r.TokenAt(call.Kids[0].End)-1]}
	if len(call.Kids) < 3 || !call.Kids[1].Is(syntax.String) || !call.Last().Is(syntax.Function) || opening.token < 0 {
		return at
	}
	if r.script.scenes[opening] == nil {
		r.script.scenes[opening] = &scene{outer: at.scene}
	}
	at.scene = r.script.scenes[opening]
	return at
}

// value watches an expression that the other side has too. If that side has it elsewhere or not at all, the values differ.
func (r *reading) value(n *syntax.Node, after anchor, at place) {
	if n.Is(syntax.Spread) {
		n = n.Kids[0]
	}
	// A function would lose the name that it takes from where it stands, and tools read some literals in the source.
	isFixed := slices.Contains([]syntax.Kind{syntax.String, syntax.Number, syntax.Regexp}, n.Kind) || n.Is(syntax.Template) && len(n.Kids) == 1
	_, isWatched := r.script.values[after]
	if after.token < 0 || n.Is(syntax.Function) || n.Is(syntax.Class) || isFixed && !r.isChanged(n) && !isWatched {
		r.walk(n, at)
		return
	}
	if !isWatched {
		r.script.values[after] = r.newSite()
		at.scene.add(r.script.values[after])
	}
	at.value = r.script.values[after]
	r.insert(n.Start, " mockPawl(%d, (", at.value)
	r.walk(n, at)
	r.insert(n.End, "))")
}

var (
	// deciding are the tokens whose change one run cannot vouch for, as it meets them from one side only.
	deciding = strings.Fields(`&& || ?? ?. ? ! < <= > >= == != === !== &&= ||= ??=`)
	// framing are those that make no value, but can change the values around them.
	framing = strings.Fields(`var let const function => ( ) { } ; ,`)
)

// addLines makes a function of each changed line that the hooks can answer for, and reports whether there is one.
func (r *rehearsal) addLines(job *compare.Job, s *script) bool {
	before := len(r.plan.Functions)
	for side, reading := range s.sides {
		needs, scenes, unseen := map[int][]compare.Site{}, map[int]*scene{}, map[int]bool{}
		for _, token := range slices.Sorted(maps.Keys(reading.places)) {
			at := reading.places[token]
			word, site := reading.Tokens[token].Text, at.value
			if slices.Contains(framing, word) {
				site = cmp.Or(site, at.reach)
			}
			for line := reading.Line(reading.Tokens[token].Start); line <= reading.Line(reading.Tokens[token].End-1); line++ {
				unseen[line] = unseen[line] || site == 0 || slices.Contains(deciding, word)
				needs[line] = append(needs[line], compare.Site{ID: site, What: fmt.Sprint("line ", line)})
				scenes[line] = at.scene.sharedWith(scenes[line])
			}
		}
		for line := 1; line <= reading.Line(len(reading.Text)); line++ {
			region := compare.Region{Stretch: textdiff.Stretch{Side: textdiff.Side(side), Path: s.path, First: line, Last: line}}
			if unseen[line] || !job.Wants(region.Stretch) {
				continue
			}
			if len(needs[line]) > 0 {
				region.Functions, r.scenes = []int{len(r.plan.Functions)}, append(r.scenes, scenes[line])
				r.plan.Functions = append(r.plan.Functions, compare.Function{Name: "the test", Path: s.path, Line: line, Needs: needs[line]})
			}
			r.plan.Regions = append(r.plan.Regions, region)
		}
	}
	return len(r.plan.Functions) > before
}

// sharedWith returns the innermost scene that holds both, of which the other may be nil.
func (s *scene) sharedWith(other *scene) *scene {
	for ; other != nil; other = other.outer {
		for around := s; around != nil; around = around.outer {
			if around == other {
				return around
			}
		}
	}
	return s
}

// valueLoader is hookLoader for runtime/rehearse.cjs. Jest lets a mock's factory use only names that begin with "mock".
const valueLoader = `
function mockPawl(site, value) {
  if (!mockPawl.see) {
    var file = %s, host = globalThis.process;
    mockPawl.see = (host.getBuiltinModule ? host.getBuiltinModule("module").createRequire(file) : require)(file);
  }
  mockPawl.see(site, value);
  return value;
}
`

func (s *script) withHooks(side textdiff.Side, hooks string) string {
	quoted, _ := json.Marshal(hooks)
	return unchecked(s.path, s.sides[side].apply(s.sides[side].Text)) + fmt.Sprintf(valueLoader, quoted)
}
