package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

func (r *region) keepsCall(s *statement, call string) bool {
	shared := r.poolFor(s)
	if renamed := r.renamed[call]; renamed != "" && r.gained.calls[renamed] > 0 || shared.calls[call] > 0 {
		return true
	}
	if s.File.Language == source.Shell && call == "exit" && !r.isTarget(s) {
		return r.gained.calls["exit"]+r.gained.calls["return"]+r.gained.keywords["return"] > 0 || r.callsAnew(r.gained)
	}
	if r.targetOn(s, unchecked) && outermostCall(s) == call {
		return r.gained.calls[call] >= r.lost.calls[call] || r.fixDrops(s, call)
	}
	switch {
	case r.gained.names[call] > 0, s.File.Language == source.Shell && r.gained.values[`"`+call] > r.lost.values[`"`+call], r.unwrapsPromise(call):
		return true
	case strings.HasPrefix(call, "unwrap") && r.became(s) != nil && r.callsResigned(r.became(s)):
		return true
	case r.isBuiltIn(s, call), r.callsItsCore(s, call), filling[call] && r.fillsOwnCollection(s) && r.joinsPipeline(s), r.unrollsPipeline(s, call):
		return true
	case r.targetOn(s, dangerous):
		return idioms[call] || r.hunkBrings(s).calls
	case idioms[call] || r.asksToDrop(s, call) || r.mayBeNeedless(s, call):
		return true
	case r.became(s) != nil && r.callsAnew(factsOf(r.became(s))), r.sharesVariable(s).calls[call] > 0:
		return true
	}
	return r.isRestyled(s) && (r.hunkBrings(s).calls || r.now != nil && r.factsWithin(r.now.File, r.now).calls[call] > 0)
}

// unwrapsPromise tells whether a call settled a promise that the code no longer makes.
func (r *region) unwrapsPromise(call string) bool {
	return (call == "resolve" || call == "reject") && r.lost.names["Promise"] > r.gained.names["Promise"]
}

// callsItsCore tells whether a statement now calls the new function to which its old callee hands the work.
func (r *region) callsItsCore(s *statement, callee string) bool {
	return r.became(s) != nil && slices.ContainsFunc(r.became(s).Tokens, func(t source.Token) bool {
		return t.Called && r.newFunctions[t.Text] && slices.ContainsFunc(r.uses[t.Text], func(user *statement) bool {
			return user.Function() != nil && user.Function().Name == callee && len(user.Function().Children) == 1
		})
	})
}

// sharesVariable is what the variables say that a statement reads in place of spelling it out.
func (r *region) sharesVariable(s *statement) facts {
	now := r.became(s)
	if now == nil || now.File != r.after {
		return facts{}
	}
	if r.definitions == nil {
		r.definitions = map[string][]*statement{}
		for _, definition := range r.after.Statements {
			if target, _ := definition.Assignment(); len(target) > 0 && definition.Kind != source.Function {
				for _, name := range definition.Binds() {
					r.definitions[name] = append(r.definitions[name], definition)
				}
			}
		}
	}
	var read []*statement
	for _, name := range factsOf(now).namesBeyond(factsOf(s)) {
		read = append(read, r.definitions[name][:min(len(r.definitions[name]), maxDefinitions)]...)
	}
	return factsOf(read...)
}

// maxDefinitions keeps the search linear where one name is assigned all over a file.
const maxDefinitions = 8

// outermostCall names the call whose result is a statement's own, or "".
func outermostCall(s *statement) string {
	last := ""
	for i := 0; i < len(s.Tokens); i++ {
		if t := s.Tokens[i]; t.Called {
			last = t.Text
		} else if t.Opens() {
			i = s.Tokens.Closer(i)
		}
	}
	return last
}

func (r *region) keepsValue(s *statement, value string) bool {
	switch {
	case isTrivial(value) || r.gained.says(value) || r.poolFor(s).says(value) || r.asksToDrop(s, value):
		return true
	case r.saysInPieces(s, value), r.followsSignature(s, value), r.joinsPieces(s, value):
		return true
	case r.mayBeNeedless(s, value), r.sharesVariable(s).values[value] > 0, r.keepsBound(s, value), r.isBuiltIn(s, ""):
		return true
	case s.File.Language == source.Shell && r.isTarget(s) && r.became(s) != nil && !anyName.matches(value):
		return true // an operator, which to the shell is a word
	case r.isTarget(s) && !r.targetOn(s, unchecked, tooComplex) && (r.hunkBrings(s).replaces(value) || r.mendedElsewhere(s, value)):
		return true
	case r.targetOn(s, dangerous) && len(r.hunkBrings(s).values) > 0:
		return true
	}
	return r.isRestyled(s) && r.survives() && r.factsWithin(r.after, r.ownNow()).values[value] > 0
}

// mendedElsewhere tells whether a reported statement left its file, and has the value in another form there.
func (r *region) mendedElsewhere(s *statement, value string) bool {
	said := factsOf(s)
	return r.became(s) == nil && len(r.uses[s.Tokens.At(0).Text]) <= maxSpelledUses && slices.ContainsFunc(r.uses[s.Tokens.At(0).Text], func(other *statement) bool {
		brought := factsOf(other).beyond(said)
		return other.File != r.after && r.was(other) == nil && len(brought.names) == 0 && len(other.Tokens) == len(s.Tokens) &&
			novelty{values: missing(brought.values, isTrivial)}.replaces(value)
	})
}

// phrase matches a part of a message between its colons, commas and line ends.
var phrase = lazy(`[^\s:;,]([^:;,\n]*[^\s:;,])?`)

// saysInPieces tells whether the phrases of a message are all still said, if by several strings.
func (r *region) saysInPieces(s *statement, value string) bool {
	pieces := phrase().FindAllString(value[1:], -1)
	if now := r.became(s); now != nil && s.File.Language == source.Shell && strings.Contains(now.Shape(), "=("+strings.Join(strings.Fields(value[1:]), " ")+")") {
		return true // the words of an array
	}
	return len(pieces) > 0 && strings.Contains(value, " ") && !slices.ContainsFunc(pieces, func(piece string) bool {
		return !strings.Contains(r.gained.text, piece) && !strings.Contains(r.poolFor(s).text, piece)
	})
}

// joinsPieces tells whether a string is now put together from a variable and the rest of it.
func (r *region) joinsPieces(s *statement, value string) bool {
	whole, isText := strings.CutPrefix(value, `"`)
	if !isText || r.became(s) == nil || len(s.Tokens) > maxConditionTokens {
		return false
	}
	own := factsOf(r.became(s)).values
	for piece := range r.sharesVariable(s).values {
		piece = strings.TrimPrefix(piece, `"`)
		if before, after, found := strings.Cut(whole, piece); found && piece != "" && (before == "" || own[`"`+before] > 0) && (after == "" || own[`"`+after] > 0) {
			return true
		}
	}
	return false
}

// safeCuts take an end off a string of any length.
var safeCuts = strings.Fields("CutPrefix CutSuffix removeprefix removesuffix strip_prefix strip_suffix ReplaceAllString FindStringSubmatch fullmatch")

// keepsBound tells whether a limit is only written from its other side, as `>= 2` and `> 1` are, or is no longer needed.
func (r *region) keepsBound(s *statement, value string) bool {
	for i, t := range s.Tokens {
		if bound := boundAt(s.Tokens, i); t.Text == value && bound != "" {
			return r.addsWord(bound, r.poolFor(s)) || slices.ContainsFunc(safeCuts, func(call string) bool { return r.gained.calls[call]+r.poolFor(s).calls[call] > 0 })
		}
	}
	return false
}
