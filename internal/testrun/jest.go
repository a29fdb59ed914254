package testrun

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

// Vitest writes its results as Jest does, and both write coverage as Istanbul does.
var (
	jestRunner = &runner{
		name: "jest", install: installPackages, configs: strings.Fields(`jest.config.* jest.setup.* jest-preset.*`),
		prepare: startedAs("jest"),
		start:   once(jestCommand, readJest),
		cover:   coverIstanbul,
		canSkip: true,
	}
	vitestRunner = &runner{
		name: "vitest", install: installPackages, configs: strings.Fields(`vitest.config.* vitest.setup.* vitest.workspace.*`),
		prepare: startedAs("vitest"),
		start:   once(vitestCommand, readJest),
		cover:   coverIstanbul,
		canSkip: true,
	}
)

func startedAs(script string) func(*target, *git.Files, *config.Project) {
	return func(t *target, _ *git.Files, _ *config.Project) { t.script = script }
}

// jestOverridden are the flags of a script that pawl sets itself. Given twice, they would be lists.
var jestOverridden = regexp.MustCompile(` --((no-)?coverage|collect-?[cC]overage|watch(All)?|ci|run|json|bail|updateSnapshot|update)(=\S+|\b)( |$)| -u( |$)` +
	`| --(outputFile|coverageReporters|coverageDirectory|coverageThreshold|coverage\.(reporter|provider|enabled|reportsDirectory)|reporter)` +
	`([= ]("(\\.|[^"\\])*"|'[^']*'|\S)+)?( |$)`)

func jestScript(a *attempt) string {
	script := a.script
	for jestOverridden.MatchString(script) {
		script = jestOverridden.ReplaceAllString(script, " ")
	}
	return script
}

// titleGap stands between the titles in a test's id.
const titleGap = "\x00"

func jestFilters(a *attempt) []string {
	if len(a.skip) > 0 {
		// Vitest 5 puts " > " between the titles, and the others a space.
		return []string{"--testNamePattern=^(?!" + strings.ReplaceAll(anyOf(a.skip), titleGap, " (> )?") + ")"}
	}
	return nil
}

func jestCommand(a *attempt) (proc.Command, error) {
	args := []string{"--ci", "--json", "--outputFile=" + a.outFile("results.json"), "--watchman=false", "--cacheDirectory=" + a.checkout.TestCacheDir("jest")}
	if a.options.Coverage {
		args = append(args, "--coverageReporters=json", "--coverageDirectory="+a.outFile("coverage"), "--coverageThreshold={}", "--coverage")
	} else {
		args = append(args, "--coverage=false")
	}
	return nodeCommand(a, jestScript(a), slices.Concat(a.testFilesInScope(), jestFilters(a), args)...), nil
}

func vitestCommand(a *attempt) (proc.Command, error) {
	args := []string{"--run", "--reporter=json", "--outputFile=" + a.outFile("results.json"), "--bail=0"}
	if provider := vitestProvider(a); a.options.Coverage && provider != "" {
		args = append(args, "--coverage.enabled", "--coverage.provider="+provider, "--coverage.reporter=json", "--coverage.reportsDirectory="+a.outFile("coverage"))
		for _, kind := range []string{"lines", "functions", "branches", "statements"} {
			args = append(args, "--coverage.thresholds."+kind+"=0")
		}
	} else {
		args = append(args, "--coverage.enabled=false")
		a.cannotMeasure("Vitest needs the package @vitest/coverage-v8")
	}
	return nodeCommand(a, jestScript(a), slices.Concat(a.testFilesInScope(), jestFilters(a), args)...), nil
}

// vitestProvider names the coverage package that the project has installed, if any.
func vitestProvider(a *attempt) string {
	for _, provider := range []string{"v8", "istanbul"} {
		if a.checkout.HasPackage(a.Dir, "@vitest/coverage-"+provider) {
			return provider
		}
	}
	return ""
}

type jestResults struct {
	TestResults []struct {
		Name, Status, Message string
		AssertionResults      []struct {
			AncestorTitles, FailureMessages []string
			Title, Status                   string
		}
	}
}

var jestOutcomes = map[string]Outcome{"passed": Passed, "pending": Skipped, "skipped": Skipped, "todo": Skipped, "disabled": Skipped}

func readJest(a *attempt, result proc.Result) {
	var results jestResults
	content, err := a.checkout.ReadFile(a.outFile("results.json"))
	if err != nil || json.Unmarshal(content, &results) != nil {
		a.breakDown("no results were written", result.Output())
		return
	}
	for _, file := range results.TestResults {
		blamed := false
		for _, test := range file.AssertionResults {
			titles := append(slices.DeleteFunc(test.AncestorTitles, func(title string) bool { return title == "" }), test.Title)
			v := verdict{name: file.Name + " > " + strings.Join(titles, " > "), id: strings.Join(titles, titleGap), outcome: jestOutcomes[test.Status]}
			if v.outcome == "" {
				v.outcome, v.output, blamed = Failed, strings.Join(test.FailureMessages, "\n"), true
			}
			a.add(v)
		}
		switch {
		case file.Status != "failed" || blamed:
		case len(file.AssertionResults) > 0:
			a.fail(file.Name, "", file.Message)
		default:
			name, _ := a.projectPath(file.Name)
			a.addBroken(name, file.Message, finding.Problem{Path: name, Message: firstError(file.Message)})
		}
	}
}

var errorLine = regexp.MustCompile(`(?m)^.*(Error\b|error\b|Cannot find).*$`)

func firstError(output string) string {
	if line := errorLine.FindString(plain(output)); line != "" {
		return lastWords(line)
	}
	return lastWords(output)
}
