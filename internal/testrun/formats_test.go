package testrun

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

const (
	sampleTAP = `TAP version 14
a log line
    ok 1 - inner (3ms)
    not ok 2 - wrong \# one
      ---
      expected: |-
        ok 9 - quoted
      ...
    1..2
not ok 1 - outer # time=12ms
ok 2 - later # SKIP no database
not ok 3 - known # TODO
ok 4
1..4
`
	sampleJUnit = `<?xml version="1.0" encoding="UTF-16"?>
<testsuites><testsuite name="outer"><testsuite name="inner"><testcase name="é"/></testsuite>
<testcase classname="C" name="fails"><failure message="boom"><![CDATA[` + "\x1b[31m\x00" + `at C]]></failure></testcase>
<testcase classname="C" name="errs"><error/></testcase>
<testcase name="skipped"><skipped/></testcase>
</testsuite></testsuites>`
)

func outcomesOf(verdicts []verdict) outcomes {
	report := newReport()
	for _, v := range verdicts {
		report.record(v.name, v.outcome, v.output)
	}
	return report.Tests
}

func TestTAP(t *testing.T) {
	want := outcomes{"outer": Failed, "outer > inner": Passed, "outer > wrong # one": Failed, "later": Skipped, "known": Skipped, "test 4": Passed}
	same(t, "tests", outcomesOf(parseTAP(sampleTAP)), want)
	same(t, "tests with CRLF", outcomesOf(parseTAP(strings.ReplaceAll(sampleTAP, "\n", "\r\n"))), want)
	wantText(t, "output", parseTAP(sampleTAP)[1].output, "expected:")
	same(t, "after bailing out", outcomesOf(parseTAP("ok 1 a\nBail out! no database\n")), outcomes{"a": Passed, "Bail out!": Failed})
}

func TestJUnitAsPeopleSaveIt(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleJUnit)
	check(t, err)
	for name, report := range map[string]string{
		"plain": sampleJUnit, "BOM and CRLF": "\uFEFF" + strings.ReplaceAll(sampleJUnit, "\n", "\r\n"),
		"UTF-16": wide, "log lines": "starting\n" + sampleJUnit,
	} {
		verdicts, err := parseJUnit([]byte(report))
		check(t, err)
		same(t, name, outcomesOf(verdicts), outcomes{"inner.é": Passed, "C.fails": Failed, "C.errs": Failed, "outer.skipped": Skipped})
		same(t, name+": output", verdicts[1].output, "boom\nat C\n")
	}
}

func TestEveryCutOfAJUnitReportIsAnError(t *testing.T) {
	for end := range len(sampleJUnit) {
		if _, err := parseJUnit([]byte(sampleJUnit[:end])); err == nil {
			t.Errorf("no error for %q", sampleJUnit[:end])
		}
	}
}

func TestNoTestHidesAnother(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var tap strings.Builder
		failures := 0
		names := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", `a \#2`, `a \#3`})).Draw(t, "names")
		for i, name := range names {
			if rapid.Bool().Draw(t, "fails") {
				failures++
				tap.WriteString("not ")
			}
			fmt.Fprintf(&tap, "ok %d - %s\n", i+1, name)
		}
		tests := outcomesOf(parseTAP(tap.String()))
		for _, outcome := range tests {
			if outcome == Failed {
				failures--
			}
		}
		if len(tests) != len(names) || failures != 0 {
			t.Fatalf("%v from\n%s", tests, tap.String())
		}
	})
}

func TestCoverageOfTranspiledCodeIsDropped(t *testing.T) {
	script := v8Script{Functions: []struct{ Ranges []v8Range }{{[]v8Range{{0, 5, 1}}}}}
	same(t, "the source itself", v8Lines("f();\n", script), map[int]bool{1: true})
	same(t, "another source", v8Lines("f<T>();\n", script), nil)
}

func fuzzVerdicts(f *testing.F, parse func(string) []verdict, seed string) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, output string) {
		for _, v := range parse(output) {
			if v.outcome != Passed && v.outcome != Failed && v.outcome != Skipped {
				t.Errorf("%q has the outcome %q", v.name, v.outcome)
			}
		}
	})
}

func FuzzTAP(f *testing.F) { fuzzVerdicts(f, parseTAP, sampleTAP) }

func FuzzJUnit(f *testing.F) {
	fuzzVerdicts(f, func(s string) []verdict { verdicts, _ := parseJUnit([]byte(s)); return verdicts }, sampleJUnit)
}

func FuzzCargo(f *testing.F) {
	fuzzVerdicts(f, parseCargo, "  Running unittests src/lib.rs (t/deps/c-1a)\ntest a ... FAILED\ntest b ... x\nok\n---- a stdout ----\nboom\nfailures:\n")
}

func FuzzEvents(f *testing.F) {
	fuzzVerdicts(f, func(s string) []verdict { verdicts, _ := parseEvents([]byte(s), ""); return verdicts },
		`{"kind":"start","name":"a"}`+"\n"+`{"kind":"end","name":"a","outcome":"passed"}`)
}

func FuzzGoTest(f *testing.F) {
	fuzzVerdicts(f, func(s string) (verdicts []verdict) {
		for _, p := range parseGoTest([]byte(s)) {
			verdicts = append(verdicts, p.verdicts(".")...)
		}
		return verdicts
	}, `{"Action":"pass","Package":"p","Test":"TestA"}`+"\nFAIL\tq [build failed]\n")
}

func FuzzCoverage(f *testing.F) {
	const source = "a\nb {\n}\n"
	f.Add("mode: set\nm/a.go:1.1,3.2 1 1\nSF:a\nDA:1,1\n")
	f.Add(`{"functions":[{"ranges":[{"startOffset":0,"endOffset":8,"count":1},{"startOffset":2,"endOffset":7,"count":0}]}]}`)
	f.Add(`{"statementMap":{"0":{"start":{"line":1},"end":{"line":3}}},"s":{"0":1}}`)
	f.Fuzz(func(t *testing.T, report string) {
		var script v8Script
		var file istanbulFile
		_, _ = json.Unmarshal([]byte(report), &script), json.Unmarshal([]byte(report), &file)
		parseLCOV(report)
		measured := []map[int]bool{v8Lines(source, script), file.lines(4)}
		blocks := map[string]map[goBlock]bool{}
		parseGoProfile([]byte(report), blocks)
		for _, ofFile := range blocks {
			measured = append(measured, goLines(source, ofFile))
		}
		for _, lines := range measured {
			for line := range lines {
				if line < 1 || line > 4 {
					t.Errorf("line %d is outside the file", line)
				}
			}
		}
	})
}

func FuzzPackageScript(f *testing.F) {
	f.Add(`npm run lint && A="$(b)" jest 'c' || d`)
	f.Fuzz(func(t *testing.T, script string) {
		callsIn(script)
		for _, step := range splitAnd(script) {
			if !strings.Contains(script, step) && !strings.Contains(step, script) {
				t.Errorf("%q is no part of %q", step, script)
			}
		}
	})
}
