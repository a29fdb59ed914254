package inspect

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const removeTheDanger = "do it in the safe way that the check's documentation gives"

var (
	aboutSecret    = lazy(`(?i)hard.?coded (password|credential|secret)`)
	aboutQuery     = lazy(`\bSQL\b`)
	aboutAccess    = lazy(`(?i)permissi`)
	secretName     = lazy(`(?i)pass|pwd|secret|token|key|cred`)
	queryParameter = lazy(`\?|%s|%\(\w+\)s|\$\d|[\s=(][:@]\w`)
	quoting        = lazy(`(?i)identifier|literal|quote|escape`)
	riskyName      = lazy(`(?i)^_?(create_)?(unsafe|unverified)`)
	shellProgram   = lazy(`^(/usr)?(/bin/)?(ba|da|z)?sh$`)
)

// checkDanger finds a danger that is still there, by a way that the check does not know.
func (e *edit) checkDanger(f *flag) {
	old := f.statement()
	r := e.regionOf(old)
	if len(r.fresh) > maxPlaces || e.hunkOf[old] == nil {
		return
	}
	secret := secretIn(old)
	if f.asks(aboutSecret) && secret != "" && r.gained.values[`"`+secret]+r.poolFor(old).values[`"`+secret] >= r.lost.values[`"`+secret] && !e.inTest(old) &&
		!old.Tokens.Has(secret) {
		e.object(review(substance, "the secret is still written in the code", "read it from the environment or a store, with no default"), e.lineFor(old.Line))
	}
	for _, s := range r.fresh {
		if was := e.was(s); was != nil && was != old && e.isTarget(was) {
			continue // It answers another finding.
		}
		home := e.byFile[s.File]
		ts, _ := home.plain(s)
		said := factsIn(ts)
		switch {
		case f.asks(aboutQuery) && s == e.became(old) && !queryParameter.matches(r.gained.text+r.poolFor(old).text) && len(factsOf(old).namesBeyond(r.gained)) == 0 &&
			!slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return t.Called && quoting.matches(t.Text) }):
			home.object(review(substance, "%s still builds the query from its values", "pass the values as parameters"), s.Line, quote(s))
		case f.asks(aboutAccess) && grantsAgain(old, said),
			startsShell(ts) && !startsShell(old.Tokens),
			slices.ContainsFunc(said.namesBeyond(r.lost), func(name string) bool {
				return riskyName.matches(name) && !slices.ContainsFunc(r.uses[name], binds(name))
			}):
			home.object(review(substance, "%s has the danger that was reported", removeTheDanger), s.Line, quote(s))
		}
	}
}

// secretIn is the string that a statement gives to, or compares with, a name such as password.
func secretIn(s *statement) string {
	for i, t := range s.Tokens {
		if t.Kind == source.String && s.Tokens.At(i-1).Kind == source.Punct && strings.ContainsAny(s.Tokens.At(i-1).Text, "=:") && secretName.matches(s.Tokens.At(i-2).Text) {
			return t.Text
		}
	}
	return ""
}

// grantsAgain tells whether new code has the mode that a reported statement ended in.
func grantsAgain(old *statement, said facts) bool {
	for i, t := range slices.Backward(old.Tokens) {
		if t.Kind == source.Number {
			return said.values[numberValue(old.Tokens, i)] > 0
		}
	}
	return false
}

func startsShell(ts source.Tokens) bool {
	for i, t := range ts {
		if t.Kind == source.String && shellProgram.matches(t.Text) && (ts.At(i+2).Text == "-c" || ts.At(i+3).Text == "-c") {
			return true
		}
	}
	return false
}

func binds(name string) func(*statement) bool {
	return func(s *statement) bool { return slices.Contains(s.Binds(), name) }
}
