package bite

import (
	"regexp"

	"github.com/pawl/pawl/internal/testrun"
)

// What a failed test printed tells why it failed. Go and shell tests print what they like, so a
// failure is a test's own check unless it bears the marks of something else.
var (
	didNotLoad = regexp.MustCompile(`\[(?:build|setup) failed\]|COMPILATION ERROR|could not compile|(?m:^\S+:\d+:\d+: (?:fatal )?error)|` +
		`error TS\d+|(?:Syntax|Indentation|Import|ModuleNotFound|Load)Error|[Ss]yntax error|undefined reference|(?m:: (?:command )?not found$)`)
	failedCheck = regexp.MustCompile(`Assertion(?:Failed)?(?:Error|Failure)|ComparisonFailure|ERR_ASSERTION|(?m:^E +(?:assert|Failed:))|` +
		`Error: (?:\S+ )?expect\(|(?m:^\s*expect\()|assertion (?:\S+ \S+ \S+ )?failed|test did not panic|(?m:^Expected:?(?:$| nothing))`)
	crash = regexp.MustCompile(`(?m)^(?:panic|fatal error): |panicked at|Traceback \(most recent|Segmentation fault|` +
		`^(?:E|Caused by:)?\s*[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?:$|: )|^E +[\w.]+(?:$|: )`)
)

// outcomeOf says what some tests that otherwise pass made of a tree, and which of them noticed.
func outcomeOf(report *testrun.Report, tests []string) (outcome Outcome, noticing []string) {
	outcome = Missed
	for _, name := range tests {
		output := report.Output[name]
		switch state := report.Tests[name]; {
		case state == testrun.Passed, state == testrun.Skipped:
		case state == "" && len(report.Broken) > 0, didNotLoad.MatchString(output) && !failedCheck.MatchString(output):
			outcome = invalid
		case state == testrun.Failed && (failedCheck.MatchString(output) || !crashed(report, name)):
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
		if (other == name || isBelow(other, name) || isBelow(name, other)) && crash.MatchString(output) {
			return true
		}
	}
	return false
}

func isBelow(name, parent string) bool {
	return len(name) > len(parent) && name[:len(parent)] == parent && (name[len(parent)] == '/' || name[len(parent)] == ' ')
}
