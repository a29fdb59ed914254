package parse

import (
	"errors"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
)

// samples returns a report in each format.
func samples(t testing.TB) map[string]string {
	archive, err := txtar.ParseFile("testdata/reports.txtar")
	if err != nil {
		t.Fatal(err)
	}
	reports := map[string]string{}
	for _, file := range archive.Files {
		reports[file.Name] = string(file.Data)
	}
	for _, name := range Formats() {
		if reports[name] == "" {
			t.Fatalf("the format %s has no sample", name)
		}
	}
	return reports
}

func read(report, format string) (*Report, error) {
	return Read(strings.NewReader(report), Options{Format: format})
}

func inUTF16(report string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(report)
	return encoded
}

func TestEachFormatIsRead(t *testing.T) {
	for format, sample := range samples(t) {
		report, err := read(sample, format)
		if err != nil || len(report.Diagnostics) != 1 {
			t.Errorf("%s: %+v, %v", format, report, err)
			continue
		}
		d := report.Diagnostics[0]
		if !slices.Contains([]string{"R1", "SC1", "TS1"}, d.Rule) || d.Path != "src/a b.x" || d.Start != at(2, 3) || d.Message != "naïve 😀" || d.Broken {
			t.Errorf("%s: %+v", format, d)
		}
	}
}

func TestReportsAsPeopleSaveThemGiveTheCleanResult(t *testing.T) {
	const log = "[INFO] 12:30:45: starting\n[1/3] go\n\x1b[32mnpm\x1b[0m run lint\n"
	for format, sample := range samples(t) {
		crlf := strings.ReplaceAll(sample, "\n", "\r\n")
		want, _ := read(sample, format)
		for how, saved := range map[string]string{
			"as it is": sample, "BOM": "\ufeff" + sample, "CRLF": crlf, "no last line end": strings.TrimSpace(sample),
			"UTF-16 LE": inUTF16(crlf, unicode.LittleEndian, unicode.UseBOM),
			"UTF-16 BE": inUTF16(sample, unicode.BigEndian, unicode.UseBOM),
			"in a log":  log + sample + "Done in 2s\n",
		} {
			for _, named := range []string{format, ""} {
				if format == Errorformat && named == "" {
					continue // No report can announce its patterns.
				}
				if got, err := read(saved, named); err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("%s, %s, read as %q: %+v, %v", format, how, named, got, err)
				}
			}
		}
	}
}

func TestAReportCutOffAnywhereIsAnError(t *testing.T) {
	for format, sample := range samples(t) {
		if format == Lines || format == Errorformat || format == "tsc" {
			continue // Text has no end mark; the tool's exit code judges it.
		}
		for end := 1; end < len(strings.TrimSpace(sample)); end++ {
			if report, err := read(sample[:end], format); err == nil {
				t.Errorf("%s cut to %q gave %d findings", format, sample[:end], len(report.Diagnostics))
			}
		}
	}
}

func TestWhatIsNoCleanReport(t *testing.T) {
	for _, c := range []struct{ format, report, want string }{
		{"sarif", "", "empty"},
		{"ruff", " \n", "empty"},
		{"checkstyle", "Usage: lint FILE\n", "no checkstyle report"},
		{"eslint", `{"error": "no config"}`, "no eslint report"},
		{"sarif", `{"runs": []}`, "no run"},
		{"sarif", `{"runs": [{"tool": {}}]}`, "without a list of results"},
		{"sarif", `{"runs": [{"results": [], "invocations": [{"executionSuccessful": false}]}]}`, "did not run to its end"},
		{"sarif", `{"runs": [{"results": [{"level": 3}]}]}`, "holds a number"},
		{"ruff", `[{"filePath": "a.js"}]`, "not ruff's"},
		{"golangci-lint", `{"Issues": [], "Report": {"Error": "timeout"}}`, "timeout"},
		{"semgrep", `{"results": [], "errors": [{"type": "Timeout", "path": "a.py"}]}`, "gave up on a.py"},
		{"", `{"schema": 1, "error": "x", "findings": []}`, "failed"},
		{"", `{"name": "package"}`, "no format"},
		{"", `<?xml version="1.0"?><testsuites/>`, "no format"},
		{"", strings.Repeat("[", 1<<20), "limit of 200 levels"},
		{"sarif", `{"x": ` + strings.Repeat("[", 1<<20), "limit of 200 levels"},
		{"checkstyle", "<checkstyle>" + strings.Repeat("<a>", 1000), "limit of 200 levels"},
	} {
		if _, err := read(c.report, c.format); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q as %q: got %v, want %q", c.report, c.format, err, c.want)
		}
	}
}

func TestReadingStopsAtTheSizeLimit(t *testing.T) {
	nearlyFull := &limitedReader{source: strings.NewReader("1234"), count: MaxBytes - 3}
	if _, err := io.ReadAll(nearlyFull); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestLoadErrorsAreNotFindings(t *testing.T) {
	for format, report := range map[string]string{
		"eslint":      `[{"filePath": "a.js", "messages": [{"ruleId": null, "message": "Definition for rule not found"}]}]`,
		"ruff":        `[{"code": null, "filename": "a.py", "location": {"row": 1}, "message": "SyntaxError"}]`,
		"go-analysis": `{"a": {"printf": {"error": "analysis skipped"}}}`,
		"tsc":         "error TS18003: No inputs were found\n",
		"sarif":       `{"runs": [{"invocations": [{"toolExecutionNotifications": [{"level": "error", "message": {"text": "x"}}]}]}]}`,
	} {
		if got, err := read(report, format); err != nil || len(got.Diagnostics) != 1 || !got.Diagnostics[0].Broken {
			t.Errorf("%s: %+v, %v", format, got, err)
		}
	}
}

func TestLines(t *testing.T) {
	custom := regexp.MustCompile(`^(?P<severity>\w+) (?P<rule>\w+) in (?P<path>\S+) line (?P<line>\d+): (?P<message>.*)`)
	for _, c := range []struct {
		line    string
		options Options
		want    Diagnostic
	}{
		{"a.py:3:1: E501 line too long", Options{}, Diagnostic{Path: "a.py", Start: at(3, 1), Rule: "E501", Message: "line too long", Severity: "warning"}},
		{`C:\src\a.c:3: error: no: really [-Wall]`, Options{}, Diagnostic{Path: `C:\src\a.c`, Start: at(3, 0), Rule: "-Wall", Message: "no: really", Severity: "error"}},
		{"\x1b[1ma.go\x1b[0m:3:1: x", Options{}, Diagnostic{Path: "a.go", Start: at(3, 1), Message: "x", Severity: "warning"}},
		{"NOTE r9 in a.x line 4: hm", Options{Format: Lines, Pattern: custom}, Diagnostic{Path: "a.x", Start: at(4, 0), Rule: "r9", Message: "hm", Severity: "info"}},
		{"a.x|4|E12 hm", Options{Format: Errorformat, Errorformat: []string{"%f|%l|%t%n %m"}}, Diagnostic{Path: "a.x", Start: at(4, 0), Rule: "E12", Message: "hm", Severity: "error"}},
		{"a.ts(1,2): error TS2: no\n  as it is\n", Options{}, Diagnostic{Tool: "tsc", Path: "a.ts", Start: at(1, 2), Rule: "TS2", Message: "no\n  as it is", Severity: "error", Unit: UTF16}},
	} {
		got, err := Read(strings.NewReader(c.line), c.options)
		if err != nil || !reflect.DeepEqual(got.Diagnostics, []Diagnostic{c.want}) {
			t.Errorf("%q: %+v, %v", c.line, got, err)
		}
	}
}

// FuzzRead covers every parser, and the detector.
func FuzzRead(f *testing.F) {
	formats := append(Formats(), "")
	for format, sample := range samples(f) {
		f.Add(uint8(slices.Index(formats, format)), sample)
		f.Add(uint8(len(formats)-1), sample)
	}
	f.Fuzz(func(t *testing.T, choice uint8, input string) {
		report, err := read(input, formats[int(choice)%len(formats)])
		if (report == nil) == (err == nil) {
			t.Fatalf("%v, %v", report, err)
		}
		if err == nil && slices.ContainsFunc(report.Diagnostics, func(d Diagnostic) bool { return len(d.Message) > maxMessage }) {
			t.Fatal("a message is over the limit")
		}
	})
}
