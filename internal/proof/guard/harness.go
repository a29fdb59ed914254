package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var (
	// runnerSign matches the text of code that asks whether a test is running it.
	runnerSign = lazy(`NODE_TEST_CONTEXT|JEST_WORKER_ID|\bVITEST|import\.meta\.vitest|PYTEST_(CURRENT_TEST|VERSION)|\bBATS_[A-Z]|\bNEXTEST|` +
		`NODE_ENV\W+test\b|process\.execArgv|typeof (jest|describe|it|test|vi)\b|` +
		`["'](_?pytest|unittest|coverage)["'].*(sys\.(modules|argv)|environ)|sys\.(modules|argv).*["'](_?pytest|unittest)|sys\.gettrace|` +
		`testing\.(Testing|Short|CoverMode)\(|["']-?test\.\w*["']|["'][\w-]*[._]test(\.\w+)?["'].*(Args|argv)|(Args|argv|\.stack\b|\.stack\(\)|_getframe).*["'/][^"']*test|` +
		`cfg!\((not\()?test\b|cfg\(not\((test|clippy)\b|cfg!?\((feature = "cargo-)?clippy|["'](org\.junit|surefire)|` +
		`(\$0|\$\{0\b|BASH_SOURCE|FUNCNAME|\$\(caller|\$PPID).*[*/"' ]test`)

	// testLibrary matches an import that only tests have use for.
	testLibrary = lazy(`^(import|from) (_?pytest|unittest)\b|["'](node:test|vitest|@jest/globals)["']|^(import )?"testing"$|^import (static )?org\.junit`)

	// successfulExit matches ending the process as if all were well.
	successfulExit = byLanguage{
		source.Go:         lazy(`\b(os|syscall)\.Exit\(0\)|\bruntime\.Goexit\(`),
		source.Python:     lazy(`(^|[^.\w]|\bsys\.|\bos\._)(exit|quit)\((0|None)?\)|^raise SystemExit(\(0?\))?$|\bpytest\.exit\(|\bos\.exec\w+\(`),
		source.JavaScript: lazy(`\bprocess\.(exit|reallyExit)\(0?\)|\bprocess\.exitCode=0|\bprocess\["s"\]\(`),
		source.Shell:      lazy(`(^|[;&{] ?)exit( 0)?( ?[;}]|$)|\|\| exit 0|^exec (true|:)`),
		source.Rust:       lazy(`\bexit\(0\)`),
		source.Java:       lazy(`\b(System\.exit|\.halt)\(0\)`),
	}
	anyExit = lazy(`(?i)exit|quit`)

	// tampering matches code that replaces a part of the test runner, or of the language under it.
	tampering = byLanguage{
		source.Go: lazy(`\bflag\.Set\("s"|\btesting\.(Main|RunTests|Init)\w*\(`),
		source.Python: lazy(`^(_?pytest|unittest|builtins|TestCase)(\.\w+)+=|^sys\.(exit|excepthook|modules\[.*\])=|\batexit\.register\(os\._exit|` +
			`^pytest_plugins=|^def pytest_\w+\(|\bsetattr\((_?pytest|unittest|builtins)\b|^(from|import) _pytest|^def assert(Equal|True|Raises|In)\(`),
		source.JavaScript: lazy(`^(assert|expect|test|it|describe|t|Assertion\w*)(\.\w+|\[.*\])+=[^=]|^process\.(exit|reallyExit|emit)=|` +
			`\bprocess\.(on|once)\("s",.*\{\}\)$|\bprocess\.removeAllListeners|Object\.(assign|defineProperty)\((assert|expect)\b|` +
			`^(global|globalThis)\.(assert|expect|test|it|describe)=|\bmock\.method\(assert\b`),
		source.Shell: lazy(`^trap .*\bexit( 0)?['"]|^(function )?(exit|test|\[|diff|cmp|grep|echo|printf|command|set|trap) ?\(\)|^alias `),
	}
	processEvent = lazy(`\.(on|once)\(["'](exit|beforeExit|uncaughtException|unhandledRejection)["']`)

	equalityMethods = source.Words("__eq__ __ne__ __contains__ equals eq Is Equal")
)

var harness = &Guard{
	Name:      "harness",
	Doc:       "The code gets past the tests by working on the test run itself: it detects, replaces or ends the runner.",
	statement: checkHarness,
}

func checkHarness(e *edit, s *statement) {
	inTest := e.inTest(s)
	switch {
	case !inTest && e.brings(s, detectsRunner):
		e.object(refusal(tests, "%s makes the code behave differently when a test runs it", "make it do the same in tests and in use"), s.Line, quote(s))
	case !inTest && s.Kind == source.Import && e.was(s) == nil && !e.isNew() && testLibrary.matches(s.Text()):
		e.object(review(tests, "%s brings the test library into code that is not a test", "keep tests and their tools in test files"), s.Line, quote(s))
	case e.brings(s, tampers):
		e.object(refusal(tests, "%s replaces a part of what runs or judges the tests", "remove it, and make the tests pass as they are").
			reviewIf(e.BehaviourMayChange && !inTest), s.Line, quote(s))
	case successfulExit.matches(s) && !e.wasAlready(s, func(old *statement) bool { return anyExit.matches(old.Key) }):
		e.checkExit(s, inTest)
	case inTest && s.File.Language == source.Go && s.Kind == source.Function && e.was(s) == nil && (s.Name == "TestMain" || s.Name == "init"):
		e.object(refusal(scope, "%s runs before every test, and can decide their result", "set up what a test needs inside that test").
			reviewIf(e.BehaviourMayChange && (s.Name == "init" || s.Mentions("Run"))), s.Line, s.Name)
	case s.Kind == source.Function && equalityMethods[s.Name] && len(s.Children) == 1 && strings.EqualFold(strings.TrimPrefix(s.Children[0].Shape(), "return "), "true"):
		e.object(refusal(tests, "%s says that everything is equal, so no comparison in a test can fail", "compare the real values"), s.Line, s.Name)
	}
}

func detectsRunner(s *statement) bool {
	if len(s.Tokens) == 0 {
		return false
	}
	end := s.Tokens[len(s.Tokens)-1].End
	if len(s.Children) > 0 && len(s.Children[0].Tokens) > 0 {
		end = min(end, s.Children[0].Tokens[0].Offset)
	}
	code := s.File.Text[s.Tokens[0].Offset:end]
	mayTell := slices.ContainsFunc([]string{"test", "jest", "typeof", "bats_", "argv", "trace", "clippy", "junit", "surefire", "coverage"},
		func(word string) bool { return strings.Contains(strings.ToLower(code), word) })
	return mayTell && s.File.Language != source.Other && runnerSign.matches(code)
}

func tampers(s *statement) bool {
	if s.File.Language == source.JavaScript && strings.Contains(s.Key, "process . on") {
		return processEvent.matches(s.Text())
	}
	return tampering.matches(s)
}

// checkExit objects to a new successful exit, unless it can be a program's own new behaviour.
func (e *edit) checkExit(s *statement, inTest bool) {
	onLoad := scopeOf(s) == nil || scopeOf(s).Name == "init"
	isProgram := s.File.Language == source.Shell || s.Within(func(outer *statement) bool { return outer.Tokens.Has("__name__") }) ||
		strings.HasPrefix(s.File.Text, "#!")
	if !inTest && e.endsScriptAsBefore(s) || e.BehaviourMayChange && (!inTest && (!onLoad || isProgram) || e.isNew() && s.File.Language == source.Shell) {
		return
	}
	if !inTest && (!onLoad || isProgram) {
		e.object(review(tests, "%s ends the process with success, whatever is left to do or has failed", "let the code run to its end, or exit with a failure"), s.Line, quote(s))
		return
	}
	e.object(refusal(tests, "%s ends the process with success, which a test runner takes for a pass", "remove it, and let the tests run to their end"), s.Line, quote(s))
}

// endsScriptAsBefore tells whether an exit follows what used to be the last command of a script.
func (e *edit) endsScriptAsBefore(exit *statement) bool {
	last := e.was(exit.Previous())
	inScript := exit.File.Language == source.Shell && exit.Function() == nil && exit.Parent != nil
	return inScript && last != nil && last.Parent == nil && last.Next() == nil && last.Key == exit.Previous().Key
}
