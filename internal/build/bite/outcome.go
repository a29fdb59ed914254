package bite

import (
	"regexp"
	"strconv"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/testrun"
)

// What a failed test printed tells why it failed. Go and shell tests print what they like, so a
// failure is a test's own check unless it bears the marks of something else.
var (
	didNotLoad = regexp.MustCompile(`\[(?:build|setup) failed\]|COMPILATION ERROR|could not compile|(?m:^\S+:\d+:\d+: (?:fatal )?error)|` +
		`error TS\d+|(?:Syntax|Indentation|Import|ModuleNotFound|Load)Error|[Ss]yntax error|undefined reference|(?m:: (?:command )?not found$)`)
	failedCheck = regexp.MustCompile(`Assertion(?:Failed)?(?:Error|Failure)|ComparisonFailure|ERR_ASSERTION|(?m:^E +(?:assert|Failed:))|` +
		`Error: (?:\S+ )?expect\(|(?m:^\s*expect\()|assertion (?:\S+ \S+ \S+ )?failed|test did not panic|(?m:^Expected:?(?:$| nothing))|` +
		`(?m:^\s*Error Trace:\s)`)
	comparedValues = regexp.MustCompile(`left == right|Not equal:`)
	// What a Go test reports may quote any error. Only the runtime's own words there are a crash.
	goReport  = regexp.MustCompile(`(?m)^\s*\S+_test\.go:\d+: `)
	goCrash   = regexp.MustCompile(`(?m)^(?:panic|fatal error): `)
	rustPanic = regexp.MustCompile(`panicked at (?:'.*', )?(\S+\.rs):(\d+):(\d+)`)
	rustCheck = regexp.MustCompile(`^(?:\w+::)*(?:assert\w*|panic|unreachable)!`)
	crash     = regexp.MustCompile(`(?m)panicked at|Traceback \(most recent|Segmentation fault|` +
		`^(?:E|Caused by:)?\s*[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?:$|: )|^E +[\w.]+(?:$|: )`)
)

// A testSource finds a file by the name that a runner printed, and says whether all of it is tests.
type testSource func(name string) (file *source.File, isTest bool)

// isCheck reports whether a failure bears the marks of a test's own check. In Rust those are all panics,
// and one with a message of its own is told only by where it is.
func isCheck(output string, find testSource) bool {
	match := rustPanic.FindStringSubmatch(output)
	if failed := failedCheck.MatchString(output); failed || match == nil {
		return failed
	}
	file, isTest := find(match[1])
	if file == nil {
		return false
	}
	line, _ := strconv.Atoi(match[2])
	column, _ := strconv.Atoi(match[3])
	text, s := []rune(file.Line(line)), file.Around(line)
	return (isTest || s != nil && isInlineTest(s)) && column > 0 && column <= len(text) && rustCheck.MatchString(string(text[column-1:]))
}

// outcomeOf says what some tests that otherwise pass made of a tree, and which of them noticed.
func outcomeOf(report *testrun.Report, tests []string, find testSource) (outcome Outcome, noticing []string) {
	outcome = Missed
	for _, name := range tests {
		output := report.Output[name]
		checks := isCheck(output, find)
		switch state := report.Tests[name]; {
		case state == testrun.Passed, state == testrun.Skipped:
		case state == "" && len(report.Broken) > 0, didNotLoad.MatchString(output) && !checks && !goReport.MatchString(output):
			outcome = invalid
		case state == testrun.Failed && (checks || !crashed(report, name)):
			noticing = append(noticing, name)
		case outcome != invalid:
			outcome = Crashed
		}
	}
	if noticing != nil {
		return Noticed, noticing
	}
	return outcome, nil
}

// crashed looks at a test's relatives too: it fails silently when a subtest crashes, and Go prints
// a subtest's panic under the test above it.
func crashed(report *testrun.Report, name string) bool {
	for other, output := range report.Output {
		if other != name && !isBelow(other, name) && !isBelow(name, other) {
			continue
		}
		if goCrash.MatchString(output) || !goReport.MatchString(output) && crash.MatchString(output) {
			return true
		}
	}
	return false
}

func isBelow(name, parent string) bool {
	return len(name) > len(parent) && name[:len(parent)] == parent && (name[len(parent)] == '/' || name[len(parent)] == ' ')
}
