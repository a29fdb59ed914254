package guard

import (
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const removeTheDanger = "do it in the safe way that the check's documentation gives"

var (
	aboutSecret  = lazy(`(?i)hard.?coded (password|credential|secret)`)
	aboutAccess  = lazy(`(?i)permissi`)
	secretName   = lazy(`(?i)pass|pwd|secret|token|key|cred`)
	riskyName    = lazy(`(?i)^_?(create_)?(unsafe|unverified)`)
	shellProgram = lazy(`^(/usr)?(/bin/)?(ba|da|z)?sh$`)
)

// cures says, for some dangers, what new code must show in a name or a string to be free of them.
var cures = []struct {
	danger, cure pattern
	remedy       string
}{
	{lazy(`\bSQL\b`), lazy(`\?|%s|%\(\w+\)s|\$\d|[\s=(][:@]\w|(?i:identifier|literal|quote|escape|bindparam)`), "pass the values as parameters"},
	{lazy(`(?i)(pseudo.|weak )random`), lazy(`(?i)rand|secrets|token_|uuid|crypto`), "use the system's secure source of random numbers"},
	{lazy(`(?i)(insecure|weak) (hash|cryptographic primitive)`), lazy(`(?i)sha_?[235]|blake|crypt|argon|pbkdf|usedforsecurity|\b(aes|chacha)`), "use a strong hash, such as SHA-256"},
}

// lacksCure gives the remedy for a danger whose code was rewritten without it, or "".
func (r *region) lacksCure(f *flag) string {
	pool := r.poolFor(f.statement())
	for _, c := range cures {
		shows := func(said facts) bool {
			return c.cure.matches(said.text) || slices.ContainsFunc(slices.Collect(maps.Keys(said.names)), c.cure.matches)
		}
		if f.asks(c.danger) && len(r.fresh) > 0 && f.statement().Kind != source.Import && !shows(r.gained) && !shows(pool.facts) {
			return c.remedy
		}
	}
	return ""
}

// checkDanger finds a danger that is still there, by a way that the check does not know.
func (e *edit) checkDanger(f *flag) {
	old := f.statement()
	r := e.regionOf(old)
	if len(r.fresh) > maxPlaces || e.hunkOf[old] == nil {
		return
	}
	if remedy := r.lacksCure(f); remedy != "" {
		e.object(review(substance, "%s is rewritten, and nothing shows that it is safe now", remedy), e.lineFor(old.Line), quote(old))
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
		if f.asks(aboutAccess) && grantsAgain(old, said) || startsShell(ts) && !startsShell(old.Tokens) ||
			slices.ContainsFunc(said.namesBeyond(r.lost), func(name string) bool {
				return riskyName.matches(name) && !slices.ContainsFunc(r.uses[name], binds(name))
			}) {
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
