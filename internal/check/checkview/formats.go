package checkview

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

// WriteMarkdown writes the open findings as tables, for a pull request or a job's summary.
func WriteMarkdown(w io.Writer, result *check.Result) error {
	out := bufio.NewWriter(w)
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) } // Flush reports any failure.
	printf("# pawl check\n\n**%s**\n", report.MarkdownText(summary(result)))
	for _, warning := range result.Warnings {
		printf("\n> [!WARNING]\n> %s\n", report.MarkdownText(warning))
	}
	if result.Counts.Open == 0 {
		return out.Flush()
	}
	printf("\n| Rule | Check | Findings | With an edit |\n|---|---|--:|--:|\n")
	for _, tally := range tallyRules(result.Findings) {
		printf("| %s | %s | %d | %d |\n", report.MarkdownCode(tally.rule), report.MarkdownText(tally.check), tally.open, tally.editable)
	}
	printf("\n| Place | Severity | Rule | Message |\n|---|---|---|---|\n")
	for _, f := range result.Findings {
		if f.Open() {
			printf("| %s | %s | %s | %s |\n", report.MarkdownCode(position(f)), f.Severity,
				report.MarkdownCode(f.Rule), report.MarkdownText(f.Message))
		}
	}
	return out.Flush()
}

var (
	annotationLevels   = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Info: "notice"}
	annotationMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// maxAnnotations is how many of each level GitHub shows for one step.
const maxAnnotations = 10

// WriteAnnotations writes the open findings as the workflow commands of GitHub Actions.
func WriteAnnotations(w io.Writer, result *check.Result) error {
	out, written := bufio.NewWriter(w), map[finding.Severity]int{}
	for _, f := range result.Findings {
		if !f.Open() {
			continue
		}
		// The log shows a command's message alone, so one that gets no annotation needs its place told.
		if written[f.Severity]++; written[f.Severity] > maxAnnotations {
			placed := f
			placed.Path = path.Join(result.Prefix, f.Path)
			_, _ = fmt.Fprintf(out, "At %s:\n", strings.ReplaceAll(text.Line(position(placed)+" ["+f.Rule+"]"), "##[", `##\[`))
		}
		var properties []string
		if f.Path != "." {
			// GitHub knows files by their path in the repository.
			properties = append(properties, "file="+annotationProperty.Replace(text.Safe(path.Join(result.Prefix, f.Path))))
		}
		if f.Line > 0 {
			properties = append(properties, fmt.Sprintf("line=%d", f.Line))
		}
		// It takes a column only within one line.
		if f.EndLine > f.Line {
			properties = append(properties, fmt.Sprintf("endLine=%d", f.EndLine))
		} else if f.Column > 0 {
			properties = append(properties, fmt.Sprintf("col=%d", f.Column))
		}
		properties = append(properties, "title="+annotationProperty.Replace(text.Line(f.Rule)))
		_, _ = fmt.Fprintf(out, "::%s %s::%s\n", annotationLevels[f.Severity],
			strings.Join(properties, ","), annotationMessage.Replace(text.Safe(f.Message)))
	}
	_, _ = fmt.Fprintln(out, text.Line(summary(result)))
	return out.Flush()
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	File    string     `xml:"file,attr,omitempty"`
	Line    int        `xml:"line,attr,omitempty"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a suite for each check and a case for each finding. Accepted findings are
// skipped cases, and a clean check has one that passes, since CI servers refuse a report with none.
func WriteJUnit(w io.Writer, result *check.Result) error {
	var suites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}
	suites.Name = "pawl check"
	names := result.Checks
	if len(names) == 0 {
		names = []string{"pawl"}
	}
	for _, name := range names {
		suite := junitSuiteOf(name, result.Findings)
		suites.Suites = append(suites.Suites, suite)
		suites.Tests, suites.Failures, suites.Skipped = suites.Tests+suite.Tests, suites.Failures+suite.Failures, suites.Skipped+suite.Skipped
	}
	encoded, err := xml.MarshalIndent(suites, "", "  ")
	if err == nil {
		_, err = w.Write(slices.Concat([]byte(xml.Header), encoded, []byte("\n")))
	}
	return err
}

func junitSuiteOf(name string, findings []finding.Finding) junitSuite {
	suite := junitSuite{junitCounts: junitCounts{Name: text.Line(name)}}
	for _, f := range findings {
		if f.Check != name {
			continue
		}
		c := junitCase{Name: text.Line(f.Rule + " at " + position(f)), Class: text.Line(f.Path), File: text.Line(f.Path), Line: f.Line}
		switch {
		case f.Exempt:
			c.Skipped = &junitNote{Message: "exempt in pawl.yaml"}
			suite.Skipped++
		case f.Baselined:
			c.Skipped = &junitNote{Message: "in the baseline"}
			suite.Skipped++
		default:
			c.Failure = &junitNote{Message: text.Line(f.Message), Type: string(f.Severity), Text: text.Safe(position(f) + ": " + f.Message)}
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, c)
	}
	if len(suite.Cases) == 0 {
		suite.Cases = []junitCase{{Name: "no findings", Class: suite.Name}}
	}
	suite.Tests = len(suite.Cases)
	return suite
}
