package testrun

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A test point must go on with a number or a dash, or end: `go test` too prints lines that open with "ok".
var (
	tapPoint     = regexp.MustCompile(`^(not )?ok(?: (\d+)(?: -)?| -|$)(?: (.*))?$`)
	tapDirective = regexp.MustCompile(`(?i)(?:^|\s)#\s*(skip|todo|time=)`)
	tapPlan      = regexp.MustCompile(`^1\.\.(\d+)\s*(#.*)?$`)
	tapTiming    = regexp.MustCompile(`\s*(\([\d.]+ ?m?s\)|in \d+ms)$`)
)

// maxTAPIndent bounds nesting, as each level lengthens the names below it.
const maxTAPIndent = 4 * 32

type tapTest struct {
	verdict
	indent int
	notes  []string
}

// parseTAP reads the Test Anything Protocol, up to version 14, from among other output.
func parseTAP(output string) []verdict {
	var tests []*tapTest
	planned, points, yamlIndent, afterPoint := 0, 0, -1, false
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, " \t\r\n")
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		opensYAML := afterPoint && content == "---"
		afterPoint = false
		if indent < yamlIndent && content != "" {
			yamlIndent = -1
		}
		switch {
		case opensYAML:
			yamlIndent = indent
		case indent == yamlIndent && content == "...":
			yamlIndent = -1
		case yamlIndent < 0 && indent <= maxTAPIndent && tapPoint.MatchString(content):
			tests, afterPoint = appendPoint(tests, content, indent), true
			if indent == 0 {
				points++
			}
		case yamlIndent < 0 && tapPlan.MatchString(line):
			count, _ := strconv.Atoi(tapPlan.FindStringSubmatch(line)[1])
			planned += count
		case yamlIndent < 0 && strings.HasPrefix(content, "Bail out!"):
			tests = append(tests, &tapTest{verdict: verdict{name: "Bail out!", outcome: Failed}, notes: []string{content}})
		case len(tests) > 0 && tests[len(tests)-1].outcome == Failed:
			tests[len(tests)-1].notes = append(tests[len(tests)-1].notes, line)
		}
	}
	var verdicts []verdict
	for _, test := range tests {
		test.output = strings.Join(test.notes, "\n")
		verdicts = append(verdicts, test.verdict)
	}
	if points > 0 && points < planned {
		verdicts = append(verdicts, verdict{name: "the TAP plan", outcome: Failed, output: fmt.Sprintf("%d tests were planned, and %d ran", planned, points)})
	}
	return verdicts
}

// appendPoint adds a test, and puts its name before those of the subtests that precede it.
func appendPoint(tests []*tapTest, line string, indent int) []*tapTest {
	match := tapPoint.FindStringSubmatch(line)
	test := &tapTest{verdict: verdict{outcome: Passed}, indent: indent, notes: []string{line}}
	if match[1] != "" {
		test.outcome = Failed
	}
	name := match[3]
	if at := tapDirective.FindStringSubmatchIndex(name); at != nil {
		if name[at[2]:at[3]] != "time=" {
			test.outcome = Skipped
		}
		name = name[:at[0]]
	}
	name = strings.TrimSpace(strings.ReplaceAll(tapTiming.ReplaceAllString(name, ""), `\#`, "#"))
	test.name = cmp.Or(name, strings.TrimSpace("test "+match[2]))
	for i := len(tests) - 1; i >= 0 && tests[i].indent > indent; i-- {
		tests[i].name = test.name + " > " + tests[i].name
	}
	return append(tests, test)
}
