package testrun

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
)

// A goEvent is a line of `go test -json`.
type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

// A goPackage is what `go test` said of one package.
type goPackage struct {
	path    string
	tests   []*goTestRun
	byName  map[string]*goTestRun
	printed strings.Builder // outside any test
	output  string          // of the compiler, if unbuilt
	culprit string          // the package that did not build
	stopped string          // why it gave no answer

	passed, unbuilt, cached bool
}

type goTestRun struct {
	name    string
	outcome Outcome // empty if it never ended
	printed []byte
}

var (
	goOutcomes = map[string]Outcome{"pass": Passed, "fail": Failed, "skip": Skipped}
	goUnbuilt  = regexp.MustCompile(`^FAIL\s+(\S+) \[(build|setup) failed\]`)
)

func parseGoTest(stdout []byte) []*goPackage {
	var packages []*goPackage
	byPath, builds := map[string]*goPackage{}, map[string]string{}
	for line := range bytes.Lines(stdout) {
		var event goEvent
		if json.Unmarshal(line, &event) != nil {
			// Before Go 1.24, a failed build is told in plain text.
			if match := goUnbuilt.FindSubmatch(line); match != nil {
				packages = append(packages, &goPackage{path: string(match[1]), unbuilt: true})
			}
			continue
		}
		if event.Action == "build-output" && len(builds[event.ImportPath]) < maxOutput {
			builds[event.ImportPath] += event.Output
		}
		if event.Package == "" {
			continue
		}
		p := byPath[event.Package]
		if p == nil {
			p = &goPackage{path: event.Package, byName: map[string]*goTestRun{}}
			byPath[p.path], packages = p, append(packages, p)
		}
		if event.FailedBuild != "" {
			p.unbuilt, p.output = true, builds[event.FailedBuild]
			p.culprit, _, _ = strings.Cut(event.FailedBuild, " ")
		}
		p.take(event)
	}
	return packages
}

func (p *goPackage) take(event goEvent) {
	switch {
	case strings.HasPrefix(event.Output, "panic: test timed out after "):
		p.stopped = "did not end within " + strings.TrimSpace(strings.TrimPrefix(event.Output, "panic: test timed out after "))
	case event.Output == "signal: killed\n":
		p.stopped = "were killed, perhaps for want of memory"
	}
	if event.Test == "" {
		p.printed.WriteString(event.Output)
		p.unbuilt = p.unbuilt || goUnbuilt.MatchString(event.Output)
		p.cached = p.cached || strings.HasPrefix(event.Output, "ok  \t") && strings.Contains(event.Output, "\t(cached)")
		if outcome, ended := goOutcomes[event.Action]; ended && outcome != Failed {
			p.passed, p.stopped = true, ""
		}
		return
	}
	test := p.byName[event.Test]
	if test == nil {
		test = &goTestRun{name: event.Test}
		p.byName[test.name], p.tests = test, append(p.tests, test)
	}
	if !strings.HasPrefix(event.Output, "=== ") && len(test.printed) < 16*maxOutput {
		test.printed = append(test.printed, event.Output...)
	}
	// With -count, one failure stands whatever follows.
	if outcome, ended := goOutcomes[event.Action]; ended && test.outcome != Failed {
		test.outcome = outcome
	}
}

// verdicts names each test after its package's folder.
func (p *goPackage) verdicts(dir string) []verdict {
	var verdicts []verdict
	blamed := false
	for _, test := range p.tests {
		v := verdict{name: test.name, outcome: test.outcome}
		if dir != "." {
			v.name = dir + "." + v.name
		}
		if v.outcome == "" && p.passed && strings.HasPrefix(test.name, "Benchmark") {
			continue
		}
		if v.outcome == "" || v.outcome == Failed {
			v.id, _, _ = strings.Cut(test.name, "/")
			v.outcome, v.output, blamed = Failed, string(test.printed), true
		}
		if test.outcome == "" {
			v.output += p.printed.String()
		}
		verdicts = append(verdicts, v)
	}
	if !p.passed && !blamed {
		verdicts = append(verdicts, verdict{name: "package " + p.path, outcome: Failed, output: p.printed.String()})
	}
	return verdicts
}
