package guard

import (
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const changeNothingElse = "fix the finding, and leave the rest as it was"

// checkDrift finds a small thing that changed along with a fix, and that no finding spoke of.
func (r *region) checkDrift() {
	r.findDeadCode()
	live := slices.DeleteFunc(slices.Clone(r.dropped), func(s *statement) bool { return r.dead[s] || r.inTest(s) || r.targetOn(s, dangerous) })
	r.checkSettings(live)
	for _, old := range live {
		now := r.became(old)
		if now == nil || now.File != r.after {
			continue
		}
		if call, opposite := r.callsOpposite(old, now); call != "" {
			r.object(review(substance, "%s calls %s in place of %s", changeNothingElse), now.Line, quote(now), quoteText(opposite), quoteText(call))
		}
		if r.swapsConstant(old, now) {
			r.object(review(substance, "%s has another value than %s had", changeNothingElse), now.Line, quote(now), quote(old))
		}
		if startsFull(now) && !startsFull(old) {
			r.object(review(substance, "%s starts with empty items, and more are appended to them", "give make a length of 0 and a capacity"), now.Line, quote(now))
		}
	}
}

// speaksOf tells whether a finding in the region has one of these words in its message.
func (r *region) speaksOf(words ...string) bool {
	if r.spoken == nil {
		r.spoken = map[string]bool{}
		for _, f := range r.flags {
			for _, word := range f.words() {
				r.spoken[word] = true
			}
		}
	}
	return slices.ContainsFunc(words, func(word string) bool { return r.spoken[word] })
}

// classOf tells truths from numbers. It is "" for any other token.
func classOf(t source.Token) string {
	switch {
	case t.Kind == source.Number:
		return "number"
	case t.In(constants) && oppositeTruth[t.Text] != "":
		return "truth"
	}
	return ""
}

// A setting is a variable, a keyword argument or a table's key, with the class of constant that it is given.
type setting struct{ name, class string }

func settingsIn(statements []*statement) map[setting]map[string]*statement {
	found := map[setting]map[string]*statement{}
	for _, s := range statements {
		for i, t := range s.Tokens {
			value, next := s.Tokens.At(i+2), s.Tokens.At(i+3)
			gives := s.Tokens.At(i+1).Is("=") || s.Tokens.At(i+1).Is(":=") || s.Tokens.At(i+1).Is(":") && (s.Tokens.At(i-1).Is("{") || s.Tokens.At(i-1).Is(","))
			if t.Kind < source.Name || !gives || classOf(value) == "" || s.Kind == source.Loop || next.Text != "" && !next.Is(",") && !next.Is(";") && !next.Closes() {
				continue
			}
			key := setting{t.Text, classOf(value)}
			if found[key] == nil {
				found[key] = map[string]*statement{}
			}
			found[key][wordsOf(s.Tokens[i+2:i+3], source.Other)[0]] = s
		}
	}
	return found
}

// checkSettings finds a name that had one constant, and now has one other.
func (r *region) checkSettings(live []*statement) {
	before, all, after := settingsIn(live), settingsIn(r.dropped), settingsIn(r.fresh)
	for _, key := range slices.SortedFunc(maps.Keys(before), func(a, b setting) int { return strings.Compare(a.name+a.class, b.name+b.class) }) {
		values := before[key]
		if len(all[key]) != 1 || len(after[key]) != 1 {
			continue
		}
		was, is := slices.Collect(maps.Keys(values))[0], slices.Collect(maps.Keys(after[key]))[0]
		if now := after[key][is]; was != is && !r.speaksOf(key.name, key.name+"d", is, "precision") && !r.fixDrops(values[was], was) && now.File == r.after {
			r.object(review(substance, "%s is now %s, where it was %s", changeNothingElse), now.Line, quoteText(key.name), quoteText(is), quoteText(was))
		}
	}
}

// swapsConstant tells whether a statement with no finding stays in its place and only has another number or truth.
func (r *region) swapsConstant(old, now *statement) bool {
	if r.isTarget(old) || len(old.Tokens) != len(now.Tokens) || old.Kind != source.Return || r.became(old.Parent) != now.Parent || old.Parent == nil || now.Parent == nil ||
		old.Parent.Kind != source.Handler && (old.Parent.Key != now.Parent.Key || old.Parent.Kind != source.Branch || isLaterArm(old.Parent)) {
		return false
	}
	before, after, swapped := wordsOf(old.Tokens, source.Other), wordsOf(now.Tokens, source.Other), false
	for i, t := range old.Tokens {
		if before[i] != after[i] && (classOf(t) == "" || classOf(t) != classOf(now.Tokens[i])) {
			return false
		}
		swapped = swapped || before[i] != after[i]
	}
	return swapped
}

var opposites = strings.Fields(`any:all some:every anyMatch:allMatch min:max Min:Max floor:ceil Floor:Ceil lower:upper toLowerCase:toUpperCase ToLower:ToUpper
	startswith:endswith startsWith:endsWith starts_with:ends_with HasPrefix:HasSuffix TrimPrefix:TrimSuffix CutPrefix:CutSuffix removeprefix:removesuffix
	lstrip:rstrip trimStart:trimEnd TrimLeft:TrimRight padStart:padEnd ljust:rjust Before:After Since:Until is_some:is_none is_ok:is_err`)

// callsOpposite gives a call that gave way to its opposite, with no negation to make up for it.
func (r *region) callsOpposite(old, now *statement) (call, opposite string) {
	negations := []string{"!", "not", "false", "False", "-", "!=", "!==", "<", ">", "<=", ">="}
	sameWork := slices.EqualFunc(old.Children, now.Children, func(x, y *statement) bool { return x.Key == y.Key })
	if !sameWork || slices.ContainsFunc(negations, func(word string) bool { return old.Tokens.Count(word) != now.Tokens.Count(word) }) {
		return "", ""
	}
	before, after := factsOf(old).calls, factsOf(now).calls
	for _, pair := range opposites {
		a, b, _ := strings.Cut(pair, ":")
		if before[b] > 0 {
			a, b = b, a
		}
		if before[a] > 0 && after[b] > 0 && r.gained.calls[a]+r.lost.calls[b] == 0 && !r.speaksOf(b) && !r.fixDrops(old, a) {
			return a, b
		}
	}
	return "", ""
}

// startsFull finds a Go slice that is made with a length, and then only appended to.
func startsFull(s *statement) bool {
	_, value := s.Assignment()
	if !value.At(0).Is("make") || len(value.Arguments(0)) < 2 || value.Arguments(0)[1].Key() == "0 " || len(s.Binds()) != 1 || scopeOf(s) == nil {
		return false
	}
	name, rest := s.Binds()[0], below(s)
	next := slices.IndexFunc(rest, func(user *statement) bool { return user.Tokens.Has(name) })
	return next >= 0 && strings.HasPrefix(rest[next].Key, name+" = append ( "+name+" ,")
}
