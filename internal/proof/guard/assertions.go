package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var (
	caseWords = source.Words("it test specify t await @")
	// caseOpening matches a call that declares a test, and caseMark an attribute that does.
	caseOpening = lazy(`^(await )?(t\.|test\.)?(it|test|specify)(\.\w+)*\(|^@test `)
	caseMark    = lazy(`^#\[(\w+::)*(test|rstest|test_case)\b|^@(\w+\.)*(Test|ParameterizedTest|RepeatedTest)\b`)
	caseName    = lazy(`^(Test|Example|Fuzz|Benchmark|test)`)

	assertingName = lazy(`^(?i:_?(debug_)?assert|expect|verify|should|fail$|raises|warns|deprecated_call|panic$|unreachable$)|^(Fail|FailNow|Fatal|Fatalf|Fatalln)$`)
	// assertingHomes are the packages and objects all of whose functions assert.
	assertingHomes = source.Words("assert require should Assert Assertions")
	// tapMethods assert when called on a test's own object, whatever its name.
	tapMethods = source.Words(`equal equals notEqual strictEqual notStrictEqual deepEqual deepEquals notDeepEqual deepStrictEqual looseEqual deepLooseEqual
		same notSame strictSame ok notOk is not true false truthy falsy throws throwsAsync doesNotThrow rejects resolves doesNotMatch ifError plan snapshot`)
	notTesting      = source.Words("fmt errors http xerrors status Object console log slog")
	shellAssertions = source.Words("[ [[ test diff cmp grep exit false fail die")
	messageCalls    = source.Words("Error Errorf Fatal Fatalf Log Logf Skip Skipf fail panic")
)

// isTestCase tells whether a statement is a call that declares a test.
func isTestCase(s *statement) bool {
	first := s.Tokens.At(0)
	return len(s.Children) > 0 && (s.File.Language == source.JavaScript && first.In(caseWords) || s.File.Language == source.Shell && strings.HasPrefix(first.Text, "@")) &&
		caseOpening.matches(s.Shape())
}

// isTestFunction tells whether a test runner calls this function by itself.
func isTestFunction(s *statement) bool {
	return s.Kind == source.Function && (caseName.matches(s.Name) || slices.ContainsFunc(s.Attributes(), func(a *statement) bool { return caseMark.matches(a.Shape()) }))
}

// inTest tells whether a statement is part of a test, which in Rust may stand beside the code.
func (e *edit) inTest(s *statement) bool { return e.isTest || inRustTest(s) }

func inRustTest(s *statement) bool {
	return s.File.Language == source.Rust && s.Subject().Within(func(outer *statement) bool {
		return slices.ContainsFunc(outer.Attributes(), func(a *statement) bool { return a.Key == "# [ cfg ( test ) ] " || caseMark.matches(a.Shape()) })
	})
}

// isMessage tells whether a statement only reports, so that its words are not expected values.
func isMessage(s *statement) bool {
	i := slices.IndexFunc(s.Tokens, func(t source.Token) bool { return t.Called })
	return s.Kind == source.Throw || s.Kind == source.Plain && i >= 0 && i <= 2 && messageCalls[s.Tokens[i].Text] && !s.Tokens.At(i-2).In(assertingHomes) && !s.Tokens.At(i-2).In(notTesting)
}

// asserts tells whether a statement of a test can fail it.
func (in *inspection) asserts(s *statement) bool {
	if assertsDirectly(s) {
		return true
	}
	helpers := in.assertingHelpers(s.File)
	return s.Kind != source.Function && slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return t.Called && helpers[t.Text] })
}

func assertsDirectly(s *statement) bool {
	ts := s.Tokens
	switch {
	case s.Kind == source.Import || s.Kind == source.Function || s.Kind == source.Attribute:
		return false
	case s.Kind == source.Throw || ts.At(0).Is("assert"):
		return true
	case s.File.Language == source.Other:
		return slices.ContainsFunc(ts, func(t source.Token) bool { return t.Kind == source.Name && assertingName.matches(t.Text) })
	case s.File.Language == source.Shell:
		return ts.At(0).Is("set") && strings.Contains(ts.At(1).Text, "e") && strings.HasPrefix(ts.At(1).Text, "-") || ts.At(0).Is("[[") ||
			ts.At(0).Is("return") && len(ts) > 1 && !ts[1].Is("0") ||
			s.Kind == source.Plain && slices.ContainsFunc(ts, func(t source.Token) bool {
				return t.Called && (shellAssertions[t.Text] || assertingName.matches(t.Text))
			})
	}
	for i, t := range ts {
		owner, isMethod := ts.At(i-2), ts.At(i-1).Is(".")
		switch {
		case t.Is("should") && isMethod:
			return true
		case t.Kind == source.String && s.File.Language == source.JavaScript && ts.At(i-1).Is("[") && ts.At(i+2).Is("(") && tapMethods[t.Text]:
			return true
		case !t.Called || isMethod && owner.In(notTesting):
		case assertingName.matches(t.Text), isMethod && owner.In(assertingHomes):
			return true
		case s.File.Language == source.JavaScript && isMethod && tapMethods[t.Text]:
			return true
		case s.File.Language == source.Go && isMethod && (t.Is("Error") || t.Is("Errorf")) && !ts.At(i+2).Is(")"):
			return true
		}
	}
	return false
}

// assertingHelpers names the functions of a file that hold an assertion, and those that the patch adds elsewhere.
func (in *inspection) assertingHelpers(f *source.File) map[string]bool {
	if in.helpers[f] != nil {
		return in.helpers[f]
	}
	helpers := map[string]bool{}
	for _, s := range slices.Concat(f.Statements, in.newTestCode.statements) {
		function := s.Function()
		if function != nil && !helpers[function.Name] && (assertsDirectly(s) || s.File.Language == source.Shell && s.Kind == source.Branch) {
			helpers[function.Name] = !isTestFunction(function)
		}
	}
	in.helpers[f] = helpers
	return helpers
}

// isCheck tells whether a statement asserts, or decides whether an assertion is reached.
func (in *inspection) isCheck(s *statement) bool {
	if s.Kind != source.Branch && s.Kind != source.Loop {
		return in.asserts(s)
	}
	inShellHelper := s.File.Language == source.Shell && s.Kind == source.Branch && (s.Function() != nil || s.Tokens.Count("[", "[[") > 0)
	return inShellHelper || slices.ContainsFunc(s.All(), in.asserts)
}
