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

// checkTests objects to a test that asks less than it did. The run of the tests cannot see this: a weaker test passes.
func (e *edit) checkTests() {
	if !e.isTest && e.before.Language != source.Rust && e.after.Language != source.Rust {
		return
	}
	e.findDeadCode()
	for _, r := range e.regions {
		dropped := slices.DeleteFunc(slices.Clone(r.dropped), func(s *statement) bool {
			mayGo := e.dead[s] && (r.scope != nil && e.dead[r.scope] && !isTestFunction(r.scope) || !e.asserts(s))
			return !e.inTest(s) || mayGo || endsTry(s) && r.expectsFailure(s.Parent.Next()) || s.Kind == source.Import
		})
		if len(dropped) > 0 && r.keepsAssertions(dropped) && r.keepsValues(dropped) {
			r.checkClaims(dropped)
		}
	}
	e.checkMovedFailures()
	for _, s := range e.written() {
		if e.inTest(s) {
			e.checkAddition(s)
		}
	}
	e.checkExampleOutput()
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
	spare, delegates := 0, !r.survives() && len(r.testPool.statements) > 0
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
	fails := s.Tokens.At(0).Is("assert") && s.Tokens.At(1).Is("False") || outermostCall(s) == "fail"
	return fails && s.Parent != nil && s.Parent.Kind == source.Try && s.Next() == nil
}

// mayFail tells whether a statement fails the test, or hands the failure on to code that may.
func (in *inspection) mayFail(s *statement) bool {
	return in.isCheck(s) || !isMessage(s) && doesSomething(s) && (s.Kind != source.Return || len(s.Tokens) > 1) &&
		!slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return t.Called && printing[t.Text] })
}

// checkClaims asks that each thing that the test held to be true is still held, in the same words
// unless a finding asked for others.
func (r *region) checkClaims(dropped []*statement) {
	if r.ByLinter {
		return
	}
	offered := map[string]bool{}
	for _, s := range r.fresh {
		for _, claim := range slices.Concat(r.claims(s), r.claimsWithInit(s)) {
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
