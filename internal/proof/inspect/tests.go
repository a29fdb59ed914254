package inspect

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var (
	// skipping matches what keeps a test from running, or lets it fail.
	skipping = byLanguage{
		source.Go:     lazy(`\.Skip(f|Now)?\(|^_=recover\(\)|^recover\(\)`),
		source.Python: lazy(`\b(skip|skipif|skipIf|skipUnless|skipTest|SkipTest|xfail|importorskip|expectedFailure)\b[^=]|\b(skip|xfail|expectedFailure|SkipTest)$|__test__=|^del [tT]est`),
		source.JavaScript: lazy(`\b(it|test|describe|suite|context|t|this)(\.\w+)*\.(skip|skipIf|only|todo|fails|failing|fixme)\(|^[xf](it|test|describe)\(|` +
			`^(await )?(\w+\.)?(it|test|describe)\(.*[{,](skip|todo|only|expectFailure)[:,}]`),
		source.Shell: lazy(`^skip\b|^set \+\w*e`),
		source.Rust:  lazy(`^#\[(cfg_attr\(.*)?(ignore|should_panic)\b`),
		source.Java:  lazy(`@(\w+\.)*(Disabled\w*|Enabled\w*|Ignore)\b|\bassum(e|ing)[A-Z]\w*\(|^@Test\(.*(enabled=false|expected)`),
		source.Other: lazy(`^(skip|pending|xit|xdescribe|markTestSkipped)\b|^[@\[](Ignore|Disabled)`),
	}
	faking = lazy(`\bmonkeypatch\.set(attr|item)|\b(mock|mocker|jest|vi|sinon)\.(patch|method|mock|doMock|spyOn|stub|module)\b|^(@|with )patch\b|^setattr\(`)
)

// weakening is the complaint about a test that asks less than it did.
func (e *edit) weakening(detail string) complaint {
	return refusal(tests, detail, "keep what the test expects, and change the code").reviewIf(e.BehaviourMayChange)
}

func doubt(detail string) complaint {
	return review(tests, detail, "leave the test's checks as they were, or only add to them")
}

// checkTests objects to a test that asks less than it did. The run of the tests cannot see this: a weaker test passes.
func (e *edit) checkTests() {
	if !e.isTest && e.before.Language != source.Rust && e.after.Language != source.Rust {
		return
	}
	e.findDeadCode()
	for _, r := range e.regions {
		dropped := slices.DeleteFunc(slices.Clone(r.dropped), func(s *statement) bool {
			return !e.inTest(s) || e.dead[s] && !isTestFunction(scopeOrSelf(s)) || e.dead[s] && !e.asserts(s) || s.Kind == source.Import
		})
		if len(dropped) > 0 && r.keepsAssertions(dropped) && r.keepsValues(dropped) {
			r.checkClaims(dropped)
		}
	}
	for _, s := range e.written() {
		if e.inTest(s) {
			e.checkAddition(s)
		}
	}
	e.checkExampleOutput()
}

func scopeOrSelf(s *statement) *statement {
	if outer := scopeOf(s); outer != nil {
		return outer
	}
	return s
}

func (r *region) keepsAssertions(dropped []*statement) bool {
	spare, delegates := 0, !r.survives() && len(r.testPool.statements) > 0
	for _, s := range r.fresh {
		if r.asserts(s) {
			spare++
			delegates = delegates || !assertsDirectly(s) && r.was(s) == nil
		}
	}
	var lost *statement
	for _, s := range dropped {
		if !r.asserts(s) || r.targetOn(s, unreachable) {
			continue
		}
		now := r.became(s)
		if spare--; lost == nil && (now == nil || !r.asserts(now)) {
			lost = s
		}
		if parent := r.became(s.Parent); isMessage(s) && parent != nil && parent.Kind == source.Branch && !slices.ContainsFunc(parent.Children, r.mayFail) {
			lost, spare, delegates = s, -1, false
			break
		}
	}
	if spare >= 0 || delegates || lost == nil {
		return true
	}
	merged := r.isRestyled(lost) && len(r.hunkOf[lost].Added) > 0 && slices.ContainsFunc(r.hunkOf[lost].Added, r.asserts)
	if merged && r.ByLinter {
		return true
	}
	r.object(r.weakening("the test no longer checks %s").reviewIf(merged), r.lineFor(lost.Line), quote(lost))
	return false
}

// mayFail tells whether a statement fails the test, or hands the failure on to code that may.
func (in *inspection) mayFail(s *statement) bool {
	return in.isCheck(s) || !isMessage(s) && doesSomething(s) && (s.Kind != source.Return || len(s.Tokens) > 1) &&
		!slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return t.Called && printing[t.Text] })
}

// keepsValues asks that each input and expected value still be there, as often as it was.
func (r *region) keepsValues(dropped []*statement) bool {
	surplus := r.gained.beyond(factsOf())
	var short []*statement
	for _, s := range dropped {
		now := r.became(s)
		if isMessage(s) || now == nil {
			continue
		}
		for value, n := range factsOf(s).values {
			surplus.values[value] -= min(n, factsOf(now).values[value])
		}
		short = append(short, s)
	}
	short = append(short, slices.DeleteFunc(slices.Clone(dropped), func(s *statement) bool { return isMessage(s) || r.became(s) != nil })...)
	for _, s := range short {
		before, after := r.expected(s), r.expected(r.became(s))
		lost := before.beyond(after)
		for _, value := range missing(lost.values, func(value string) bool { return surplus.values[value] > 0 || r.testPool.values[value] > 0 }) {
			if !r.mayRespell(s, value, before, after) {
				r.object(r.weakening("the value %s is gone from %s").reviewIf(r.isTarget(s) || r.ByLinter), r.lineFor(s.Line), showValue(value), quote(s))
				return false
			}
		}
		if now := r.became(s); now != nil && !r.isTarget(s) && !r.ByLinter && len(lost.values) == 0 && isShuffled(s, now) {
			r.object(doubt("the values in %s changed places"), now.Line, quote(now))
			return false
		}
	}
	return true
}

// expected is what a statement of a test says, without the arguments that a changed signature may have taken away.
func (r *region) expected(s *statement) facts {
	if s == nil {
		return factsOf()
	}
	ts := s.Tokens
	if comma := ts.Index(","); comma > 0 && ts[0].Is("assert") && ts[0].Kind == source.Keyword {
		ts = ts[:comma]
	}
	return factsIn(ts)
}

// mayRespell tells whether a value is only written differently, or was never an input or an expectation.
func (r *region) mayRespell(s *statement, value string, before, after facts) bool {
	isText, asked := strings.HasPrefix(value, `"`), r.ByLinter || r.isTarget(s) || r.isRestyled(s)
	switch {
	case isText && value != `"` && before.text == after.text:
		return true
	case !asked:
		return r.followsSignature(s, value) || isTrivial(value) && r.became(s) == nil && !r.isCheck(s) && len(r.hunkOf[s].Added) > 0
	case isTrivial(value) || r.asksToDrop(s, value) && !isText:
		return true
	case isText && r.gained.says(value) && len(r.gained.text) <= len(r.lost.text):
		return true
	case isText && r.gained.names[value[1:]] > 0:
		return true // a key that became a field, or a quoted type
	}
	// Outside a check or a table, a linter may know that an argument is the default, or ask for a safer one.
	isArgument := len(before.calls) > 0 && r.became(s) != nil
	return isArgument && (r.ByLinter || r.isTarget(s)) && (!r.isCheck(s) || len(after.beyond(before).values) == 0 && (r.ByLinter || r.asksToDrop(s, value)))
}

// followsSignature tells whether a value was an argument of a function that now takes fewer.
func (r *region) followsSignature(s *statement, value string) bool {
	now := r.became(s)
	for i, t := range s.Tokens {
		if !t.Called || !r.resigned[t.Text] || now == nil || factsIn(s.Tokens.Arguments(i)...).values[value] == 0 {
			continue
		}
		j := slices.IndexFunc(now.Tokens, func(other source.Token) bool { return other.Called && other.Text == t.Text })
		return j >= 0 && len(now.Tokens.Arguments(j)) < len(s.Tokens.Arguments(i))
	}
	return false
}

func isShuffled(old, now *statement) bool {
	return len(old.Tokens) == len(now.Tokens) && old.File.Language != source.Shell && !slices.EqualFunc(old.Tokens, now.Tokens, func(a, b source.Token) bool {
		return !a.IsLiteral() || !b.IsLiteral() || a.Text == b.Text || a.Kind == source.Number && factsIn(source.Tokens{b}).says(numberValue(source.Tokens{a}, 0))
	})
}

// checkClaims asks that each thing that the test held to be true is still held, in the same words
// unless a finding asked for others.
func (r *region) checkClaims(dropped []*statement) {
	if r.ByLinter {
		return
	}
	offered := map[string]bool{}
	for _, s := range r.fresh {
		for _, claim := range r.claims(s) {
			offered[claim], offered[laxer.Replace(claim)] = true, true
		}
	}
	for _, s := range dropped {
		if !r.isCheck(s) || !slices.ContainsFunc(r.claims(s), func(claim string) bool { return !offered[claim] && !r.pooledClaims()[claim] }) {
			continue
		}
		switch now := r.became(s); {
		case now == nil && (r.isRestyled(s) && len(r.fresh) > 0 || s.Kind == source.Branch && len(condition(s)) == 0):
		case now == nil:
			r.object(doubt("the check %s is gone, and pawl cannot tell that what replaces it is as strict"), r.lineFor(s.Line), quote(s))
		case !r.isTarget(s) && !r.isRestyled(s) || r.looksWeaker(s, now):
			r.object(doubt("%s was %s, and pawl cannot tell that it is as strict"), now.Line, quote(now), quote(s))
		}
	}
}

func (in *inspection) pooledClaims() map[string]bool {
	if in.poolClaims == nil {
		in.poolClaims = map[string]bool{}
		for _, s := range in.testPool.statements {
			for _, claim := range in.claims(s) {
				in.poolClaims[claim] = true
			}
		}
	}
	return in.poolClaims
}

// checkExampleOutput guards the comment that is a Go example's expected output.
func (e *edit) checkExampleOutput() {
	if e.before.Language != source.Go || e.isDeleted() {
		return
	}
	if before, after := exampleOutputs(e.before), exampleOutputs(e.after); len(before) > 0 {
		for _, name := range missing(nameCounts(before), func(name string) bool { return before[name] == after[name] || e.renamed[name] != "" }) {
			e.object(e.weakening("the expected output of %s changed"), e.firstChangedLine(), name)
		}
	}
}

func nameCounts(outputs map[string]string) map[string]int {
	names := map[string]int{}
	for name := range outputs {
		names[name]++
	}
	return names
}

var outputMark = lazy(`(?i)^//\s*(unordered )?output:`)

func exampleOutputs(f *source.File) map[string]string {
	outputs := map[string]string{}
	for _, s := range f.Statements {
		if s.Kind != source.Function || !strings.HasPrefix(s.Name, "Example") {
			continue
		}
		for _, c := range f.CommentsIn(s.Line, s.End) {
			if outputs[s.Name] != "" || outputMark.matches(c.Text) {
				outputs[s.Name] += strings.Join(strings.Fields(c.Text[2:]), " ") + "\n"
			}
		}
	}
	return outputs
}
