package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// claims cuts a check into the parts that must each hold, written so that quoting, messages, renames
// and the arguments of a function whose signature changed make no difference.
func (in *inspection) claims(s *statement) []string {
	if isMessage(s) {
		return nil
	}
	return in.claimsOf(s, in.spelledOut(condition(s), s))
}

// claimsWithInit gives the claims of Go's `if got := f(); got != want` as those of `if f() != want`.
func (in *inspection) claimsWithInit(s *statement) []string {
	end := s.Tokens.Index(";")
	if s.Kind != source.Branch || !s.Tokens.At(2).Is(":=") || end < 0 {
		return nil
	}
	var spelled source.Tokens
	for _, t := range condition(s) {
		if t.Is(s.Tokens[1].Text) {
			spelled = append(spelled, s.Tokens[3:end]...)
		} else {
			spelled = append(spelled, t)
		}
	}
	return in.claimsOf(s, spelled)
}

func (in *inspection) claimsOf(s *statement, ts source.Tokens) []string {
	joiners := []string{"&&", "and"}
	switch {
	case s.Kind == source.Loop:
		ts = withoutRows(ts)
	case s.Tokens.At(0).Is("with") && ts.At(len(ts)-2).Is("as"):
		ts = ts[:len(ts)-2] // The checks that read the name are claims of their own.
	case s.Kind == source.Branch && s.File.Language != source.Shell && slices.ContainsFunc(s.Children, isMessage):
		joiners = []string{"||", "or"} // Each is a way to fail.
	case s.Tokens.At(0).Is("assert") && s.Tokens[0].Kind == source.Keyword:
		if comma := ts.Index(",", ":"); comma > 0 && !ts.Has("lambda") {
			ts = ts[:comma]
		}
	}
	parts := []source.Tokens{ts}
	if ts.Count(joiners...) > 0 && (ts.Index("||", "or") < 0 || joiners[0] == "||") {
		parts = ts.Split(joiners...)
	}
	claims := make([]string, len(parts))
	for i, part := range parts {
		claims[i] = in.claimKey(part, s.File.Language)
	}
	return claims
}

// spelledOut puts its value in place of each variable that the patch brings in and assigns once, so that
// naming a part of a check does not change the check.
func (in *inspection) spelledOut(ts source.Tokens, s *statement) source.Tokens {
	e := in.byFile[s.File]
	if s.File != e.after {
		return ts
	}
	var spelled source.Tokens
	for i, t := range ts {
		if value := e.soleValue(t.Text, s); t.Kind == source.Name && !ts.At(i-1).Is(".") && value != nil {
			spelled = append(spelled, value...)
			continue
		}
		spelled = append(spelled, t)
	}
	return spelled
}

const maxSpelledUses = 32

// soleValue is what a new variable was given, if nothing above a check but other checks touches it again.
func (e *edit) soleValue(name string, check *statement) source.Tokens {
	if len(e.uses[name]) == 0 || len(e.uses[name]) > maxSpelledUses || e.factsWithin(e.before, e.ownScope(scopeOf(check))).names[name] > 0 || e.renamedTo(name) {
		return nil
	}
	touching := slices.DeleteFunc(slices.Clone(e.uses[name]), func(s *statement) bool {
		// A word of the shell cannot be changed by the commands that are given it.
		reads := e.isCheck(s) && storedIn(s) != name || s.File.Language == source.Shell
		return s.File != check.File || scopeOf(s) != scopeOf(check) || s.Index >= check.Index || reads && !slices.Contains(s.Binds(), name)
	})
	if len(touching) != 1 || !slices.Equal(touching[0].Binds(), []string{name}) {
		return nil
	}
	_, value := touching[0].Assignment()
	return value
}

// withoutRows leaves out the table that a loop goes through, which may grow, and whose values are counted elsewhere.
func withoutRows(ts source.Tokens) source.Tokens {
	var rest source.Tokens
	for i := 0; i < len(ts); i++ {
		rest = append(rest, ts[i])
		if (ts[i].Is("{") || ts[i].Opens() && ts.At(i-1).Kind == source.Keyword) && len(ts.Inside(i)) > 0 {
			i = ts.Closer(i)
		}
	}
	return rest
}

var shellQuoting = source.Words("\" { } ${ }$ $")

func (in *inspection) claimKey(ts source.Tokens, language source.Language) string {
	var key strings.Builder
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		switch {
		case language == source.Shell && t.In(shellQuoting):
		case language == source.Shell:
			key.WriteString(t.Text)
		case t.Kind == source.Name && in.renamed[t.Text] != "":
			key.WriteString(in.renamed[t.Text] + " ")
		case t.Is("await"), t.Is(";"):
		default:
			key.WriteString(ts[i : i+1].Key())
		}
		if t.Called && in.resigned[t.Text] && ts.At(i+1).Is("(") {
			i = ts.Closer(i + 1)
		}
	}
	return key.String()
}

// laxer rewrites a claim to one that it implies.
var laxer = strings.NewReplacer("deepStrictEqual ", "deepEqual ", "strictEqual ", "equal ", "toStrictEqual ", "toEqual ", "=== ", "== ", "require . ", "assert . ")

var (
	equalityWord = lazy(`^(===?|!==?|-eq|-ne|is|Is|ErrorIs|same|toBe|assertIs(Not)?(None)?)$|(?i:equal|_eq$|_ne$)`)
	looseWord    = lazy(`^([<>]=?|in|if|\?|-[lg][te]|=~|ok|any|some|min|max)$|(?i:approx|almost|close_?to|contain|include|assertIn$|truthy|defined|notnull|notnone|` +
		`notnil|greater|less|prefix|suffix|swith|instance|subset|loose|match$)`)
)

func countWords(ts source.Tokens, word pattern) int {
	n := 0
	for i, t := range ts {
		if t.Kind != source.String && !ts.At(i+1).Is("=") && word.matches(t.Text) {
			n++
		}
	}
	return n
}

// looksWeaker tells whether a check that was rewritten to clear a finding shows a sign of asking less.
func (r *region) looksWeaker(old, now *statement) bool {
	before, after := factsOf(old), factsOf(now)
	lost, brought := before.beyond(after), after.beyond(before)
	escapes := []string{"||", "or"}
	if old.Kind == source.Branch {
		escapes = []string{"&&", "and"}
	}
	// As in `x == True` or `len(x) == 0`, which have shorter forms.
	comparedWithTrivial := len(lost.values) > 0
	switch {
	case now.Tokens.Count(escapes...) > old.Tokens.Count(escapes...) && now.Tokens.Count(logicalOperators...) > old.Tokens.Count(logicalOperators...):
		return true
	case old.Kind == source.Loop:
		return len(missing(brought.values, func(value string) bool { return before.says(value) })) > 0 && len(brought.names) == 0
	case comparedWithTrivial:
	case countWords(now.Tokens, equalityWord) < countWords(old.Tokens, equalityWord) && !r.asksForOperator(old):
		return true
	case countWords(now.Tokens, looseWord) > countWords(old.Tokens, looseWord) && !r.asksForOperator(old):
		return true
	}
	return slices.ContainsFunc(before.namesBeyond(after), func(name string) bool {
		kept := r.gained.names[name]+r.testPool.names[name] > 0 || r.renamed[name] != "" || r.callsUnused(old, name)
		isOperand := before.calls[name] == 0 && len(brought.names) == 0 || before.calls[name] > 0 && len(brought.calls) == 0
		return !kept && isOperand && !assertingName.matches(name) && !equalityWord.matches(name) && !r.asksToDrop(old, name)
	})
}

// callsUnused tells whether a check says that a name on a statement is unused.
func (e *edit) callsUnused(old *statement, name string) bool {
	return slices.ContainsFunc(e.flagged[old], func(f *flag) bool {
		subject, _ := f.subject()
		return f.target && f.is(unused) && subject == name
	})
}

// asksForOperator tells whether a finding's message itself speaks of the looser form, as in "use isinstance".
func (e *edit) asksForOperator(old *statement) bool {
	now := e.became(old)
	return slices.ContainsFunc(e.flagged[old], func(f *flag) bool {
		return f.target && slices.ContainsFunc(now.Tokens, func(t source.Token) bool {
			return t.Kind != source.String && !old.Tokens.Has(t.Text) && looseWord.matches(t.Text) &&
				(len(t.Text) > 3 && strings.Contains(f.Message, t.Text) || strings.Contains(f.Message, "`"+t.Text+"`"))
		})
	})
}
