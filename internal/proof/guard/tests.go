package guard

import (
	"cmp"
	"maps"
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

var weakerTest = &Guard{
	Name: "weaker-test",
	Doc:  "A test loses an assertion, an input or an expected value, or an assertion is rewritten unasked. A weaker test still passes.",
	file: checkTests,
}

func checkTests(e *edit) {
	if !e.isTest && e.before.Language != source.Rust {
		return
	}
	for _, r := range e.regions() {
		dropped := slices.DeleteFunc(slices.Clone(r.dropped), r.mayGo)
		if len(dropped) > 0 && r.keepsAssertions(dropped) && r.keepsValues(dropped) {
			r.checkRewrites(dropped)
		}
	}
	e.checkMovedFailures()
	e.checkExampleOutput()
}

// mayGo tells whether a removed statement was no part of what a test asks: a check may call a variable or a helper unused.
func (r *region) mayGo(s *statement) bool {
	deadHelper := r.scope != nil && r.now == nil && r.isTarget(r.scope) && !isTestFunction(r.scope) && !isTestCase(r.scope)
	deadValue := r.became(s) == nil && r.isTarget(s) && len(r.hunkOf[s].Added) == 0 && !r.isCheck(s)
	return !r.inTest(s) || s.Kind == source.Import || deadHelper || deadValue || endsTry(s) && r.expectsFailure(s.Parent.Next())
}

// checkMovedFailures finds a branch that handed its failure to other code, and now tells that code nothing.
func (e *edit) checkMovedFailures() {
	for _, s := range e.before.Statements {
		if now := e.became(s); now == nil || now.Parent == e.became(s.Parent) || !e.inTest(s) || !isMessage(s) || !e.asserts(s) {
			continue
		}
		if branch := e.became(s.Parent); branch != nil && branch.Kind == source.Branch && branch.Key == s.Parent.Key && !slices.ContainsFunc(branch.Children, e.mayFail) {
			e.byFile[branch.File].object(doubt("%s no longer fails the test"), branch.Line, quote(branch))
		}
	}
}

func scopeOrSelf(s *statement) *statement {
	if outer := scopeOf(s); outer != nil {
		return outer
	}
	return s
}

func (r *region) keepsAssertions(dropped []*statement) bool {
	spare, delegates := 0, !r.survives() && len(r.newTestCode.statements) > 0
	for _, s := range r.fresh {
		if r.asserts(s) {
			spare++
			delegates = delegates || !assertsDirectly(s) && r.was(s) == nil
		}
	}
	var lost *statement
	for _, s := range dropped {
		if s.Kind == source.Attribute && caseMark.matches(s.Shape()) && r.became(s) == nil && r.became(s.Subject()) != nil {
			r.object(r.weakening("without %s the test no longer runs"), r.lineFor(s.Line), quote(s))
			return false
		}
		if !r.asserts(s) {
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
	merged := r.wasAskedFor(lost) && len(r.hunkOf[lost].Added) > 0 && slices.ContainsFunc(r.hunkOf[lost].Added, r.asserts)
	if merged && r.ByLinter {
		return true
	}
	r.object(r.weakening("the test no longer checks %s").reviewIf(merged), r.lineFor(lost.Line), quote(lost))
	return false
}

var failureChecks = strings.Fields("raises assertRaises assertRaisesRegex throws rejects toThrow assertThrows")

// expectsFailure tells whether a test's handler, and its try, gave way to a check for the failure that it named.
func (r *region) expectsFailure(handler *statement) bool {
	if handler == nil || handler.Kind != source.Handler || handler.Previous() == nil || len(handler.Previous().Children) == 0 {
		return false
	}
	named := handler.Tokens
	if as := named.Index("as"); as > 0 {
		named = named[:as]
	}
	tried := r.became(handler.Previous().Children[0])
	return tried != nil && tried.Within(func(check *statement) bool {
		return check.Tokens.Count(failureChecks...) > 0 && (handler.File.Language != source.Python || len(factsIn(named).namesBeyond(factsOf(check))) == 0)
	})
}

// endsTry tells whether a statement fails a test because the code above it in a try did not fail.
func endsTry(s *statement) bool {
	fails := s.Tokens.At(0).Is("assert") && s.Tokens.At(1).Is("False") || factsOf(s).calls["fail"] > 0
	return fails && s.Parent != nil && s.Parent.Kind == source.Try && s.Next() == nil
}

// mayFail tells whether a statement fails the test, or hands the failure on to code that may.
func (in *inspection) mayFail(s *statement) bool {
	return in.isCheck(s) || !isMessage(s) && doesSomething(s) && (s.Kind != source.Return || len(s.Tokens) > 1) &&
		!slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return t.Called && printing[t.Text] })
}

// checkRewrites asks for review of a check that says something else, where no finding or signature asked for that.
func (r *region) checkRewrites(dropped []*statement) {
	for _, s := range dropped {
		now := r.became(s)
		if now == nil || !r.isCheck(s) || isMessage(s) || r.wasAskedFor(s) || r.movesFlaggedCode(s) || r.callsResigned(s) || r.onlyGrew(s, now) {
			continue
		}
		r.object(doubt("%s was %s, and pawl cannot tell that it is as strict"), now.Line, quote(now), quote(s))
	}
}

// movesFlaggedCode tells whether a check changed beside a finding in its test, and kept each of its operators.
func (r *region) movesFlaggedCode(old *statement) bool {
	operators := func(s *statement) string {
		return strings.Join(slices.DeleteFunc(strings.Fields(s.Key), func(word string) bool { return !operatorWords[word] }), " ")
	}
	return len(r.targetsIn[r.scope]) > 0 && operators(old) == operators(r.became(old))
}

var operatorWords = source.Words("== === != !== < <= > >= || or && and ! not in is -eq -ne")

// loosening words give a check another way to pass, or to be passed over.
var loosening = strings.Fields("|| or && and if ? ! not")

// onlyGrew tells whether a check still says all that it did, in order, with renames followed: a table gained a row.
func (r *region) onlyGrew(old, now *statement) bool {
	rest := claimOf(old)
	for _, t := range claimOf(now) {
		if len(rest) > 0 && (t.Text == rest[0].Text || t.Text == r.renamed[rest[0].Text]) {
			rest = rest[1:]
		}
	}
	more := func(words ...string) int { return now.Tokens.Count(words...) - old.Tokens.Count(words...) }
	if old.Kind == source.Branch && more("||", "or") > 0 {
		return len(rest) == 0 && more(loosening...) == more("||", "or") // It fails in one more case.
	}
	isTable := old.Kind == source.Loop || len(claimOf(old)) == len(claimOf(now))
	return len(rest) == 0 && isTable && more(loosening...) == 0
}

// checkExampleOutput guards the comment that is a Go example's expected output.
func (e *edit) checkExampleOutput() {
	if e.before.Language != source.Go || e.isDeleted() {
		return
	}
	before, after := exampleOutputs(e.before), exampleOutputs(e.after)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if before[name] != after[cmp.Or(e.renamed[name], name)] {
			e.object(e.weakening("the expected output of %s changed"), e.firstChangedLine(), name)
		}
	}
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
