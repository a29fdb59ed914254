package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

var alias = &Guard{
	Name:          "alias",
	Doc:           "The reported call is made as before, through a new name or a string that the check does not follow.",
	trustsLinters: true, finding: checkAlias,
}

func checkAlias(e *edit, t *target) {
	old, now := t.statement, e.became(t.statement)
	if now == nil || old.Kind == source.Import || old.Kind == source.Function {
		return
	}
	before, after := factsOf(old), factsOf(now)
	for _, call := range missing(before.calls, func(call string) bool { return after.calls[call] >= before.calls[call] }) {
		renamed := slices.ContainsFunc(after.namesBeyond(before), func(name string) bool { return e.aliases[name] == call })
		quoted := after.values[`"`+call] > before.values[`"`+call]
		bracketed := after.names[call] >= before.names[call] && now.Tokens.Count("(") > old.Tokens.Count("(")
		if renamed || quoted || bracketed {
			const detail = "%s does what was reported, in a way that the check cannot follow"
			e.object(review(substance, detail, "use it directly, and fix what the check reports"), now.Line, quote(now))
			return
		}
	}
}

// findAliases records the new names that only stand for another.
func (e *edit) findAliases() {
	for _, s := range e.written {
		if e.was(s) != nil && s.Kind != source.Import {
			continue
		}
		ts := s.Tokens
		destructures := ts.At(1).Is("{") && ts.Index("=") > 0
		for i, t := range ts {
			if t.Is("as") && s.Kind == source.Import || t.Is(":") && destructures {
				e.aliases[ts.At(i+1).Text] = ts.At(i - 1).Text
			}
		}
		_, value := s.Assignment()
		if bind := value.Index("bind"); bind > 1 {
			value = value[:bind-1]
		}
		inPath := func(t source.Token) bool { return t.Kind == source.Name || t.Prefix == "w" || t.Is(".") || t.Is("::") }
		if len(value) == 0 || destructures || slices.ContainsFunc(value, func(t source.Token) bool { return !inPath(t) }) {
			continue
		}
		for _, name := range s.Binds() {
			e.aliases[name] = value[len(value)-1].Text
		}
	}
}
