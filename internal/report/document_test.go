package report_test

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// inert fails if a terminal or a CI runner would act on output.
func inert(t failer, output string) {
	t.Helper()
	if found := regexp.MustCompile(`(?m)[\x00-\x08\x0b-\x1f\x{80}-\x{9f}\x{202e}]|^\s*::|##\[`).FindString(output); found != "" {
		t.Fatalf("%q is live in:\n%s", found, output)
	}
}

// render turns Markdown into HTML as a forge would, but lets raw HTML through.
func render(t failer, markdown string) string {
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe())).Convert([]byte(markdown), &out); err != nil {
		t.Fatalf("%v", err)
	}
	return out.String()
}

// dissect counts a page's elements, and returns its text outside code.
func dissect(t failer, page string) (elements map[string]int, prose string) {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatalf("%v", err)
	}
	elements = map[string]int{}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode {
			elements[node.Data]++
		} else if node.Type == html.TextNode && node.Parent.Data != "code" {
			prose += node.Data
		}
	}
	return elements, prose
}

func page(t testing.TB, d *report.Document) string {
	var out strings.Builder
	if err := d.WriteHTML(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func holds(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("%q is not in:\n%s", part, output)
		}
	}
}

func TestMarkdownTellsTheWholeRun(t *testing.T) {
	holds(t, sampleDocument(6, "").Markdown(),
		"**Fixed 6 of 10 findings, 2 escalated, 1 failed, 1 skipped.**",
		"| **Total** | 10 | 6 | 2 | 1 | 1 |",
		"| `errcheck` | 4 | 0 | 2 | 1 | 1 | ██████████████ |",
		"| `a.go:2` | rangeint | 1 | no test runs it |",
		"5 tested, 1 untested", `\$0.0172: 3 model calls`,
		"`pawl approve 3fa94c01be --finding f0000007`",
		"```diff\n--- a/a.go", "FAIL TestSave", "out of turns")
}

func TestHostileTextAddsNothingToMarkdown(t *testing.T) {
	markdown := sampleDocument(2, hostile).Markdown()
	inert(t, markdown)
	got, prose := dissect(t, render(t, markdown))
	want, _ := dissect(t, render(t, sampleDocument(2, "").Markdown()))
	delete(got, "code")
	delete(want, "code")
	if !maps.Equal(got, want) {
		t.Errorf("elements are %v, want %v", got, want)
	}
	if live := regexp.MustCompile(`@\w|#\d`).FindString(prose); live != "" {
		t.Errorf("a forge would link %q", live)
	}
}

func TestMarkdownTextShowsExactlyItsText(t *testing.T) {
	pieces := rapid.SampledFrom(append(strings.Split("\\`*_~[]()|<>&@#!-+=.:1a \n", ""), "amp;", "www.", "https://", "x.io"))
	rapid.Check(t, func(t *rapid.T) {
		written := strings.Join(rapid.SliceOfN(pieces, 1, 20).Draw(t, "pieces"), "")
		elements, shown := dissect(t, render(t, report.MarkdownText(written)))
		shown = strings.TrimSpace(strings.ReplaceAll(shown, "\u200b", ""))
		if delete(elements, "p"); shown != text.Line(written) || len(elements) != len([]string{"html", "head", "body"}) {
			t.Fatalf("%q shows as %q in %v", report.MarkdownText(written), shown, elements)
		}
	})
}

func TestMarkdownFitsAPullRequest(t *testing.T) {
	body := sampleDocument(5000, "").MarkdownWithin(60_000)
	if len(body) > 60_000 {
		t.Fatalf("%d bytes", len(body))
	}
	holds(t, body, "| **Total** | 5004 | 5000 |", "## Escalations", "no test runs it", "more are in `pawl report 3fa94c01be`")
}

func TestHostileTextAddsNothingToThePage(t *testing.T) {
	written := page(t, sampleDocument(2, hostile))
	inert(t, written)
	got, prose := dissect(t, written)
	want, _ := dissect(t, page(t, sampleDocument(2, "")))
	if !maps.Equal(got, want) {
		t.Errorf("elements are %v, want %v", got, want)
	}
	holds(t, prose, "<script>alert(1)</script>")
}

func TestThePageLoadsNothing(t *testing.T) {
	if outside := regexp.MustCompile(`(src|href)="[^#d]|url\(|@import|https?:`).FindString(page(t, sampleDocument(2, ""))); outside != "" {
		t.Errorf("the page holds %q", outside)
	}
}

func TestSARIFOfARun(t *testing.T) {
	var out strings.Builder
	if err := sampleDocument(2, " "+hostile).WriteSARIF(&out, "1.2.3"); err != nil || !json.Valid([]byte(out.String())) {
		t.Fatal(err, out.String())
	}
	inert(t, out.String())
	for path, want := range map[string]string{
		"results.#":                    "6",
		"tool.driver.rules.#":          "2",
		"results.0.baselineState":      "absent",
		"results.2.baselineState":      "unchanged",
		"results.2.properties.outcome": "escalated",
		"results.1.locations.0.physicalLocation.region.startLine": "2",
		"invocations.0.executionSuccessful":                       "true",
	} {
		if got := gjson.Get(out.String(), "runs.0."+path).String(); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	holds(t, gjson.Get(out.String(), "runs.0.results.0.message.text").Str, `\[link\](https://example.com)`)
}

func TestSARIFOfFindings(t *testing.T) {
	var out strings.Builder
	findings := []finding.Finding{{Rule: "r", Path: "a:b/é #1.go", Severity: finding.Info}, {Check: "house", Message: "no place"}, {Baselined: true}}
	if err := report.WriteSARIF(&out, "1", "app", findings); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"0.locations.0.physicalLocation.artifactLocation.uri": "app/a%3Ab/%C3%A9%20%231.go",
		"0.locations.0.physicalLocation.region":               "",
		"0.level":                                             "note",
		"#":                                                   "2",
		"1.ruleId":                                            "house",
		"1.locations":                                         "",
	} {
		if got := gjson.Get(out.String(), "runs.0.results."+path).String(); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	out.Reset()
	if err := report.WriteSARIF(&out, "1", ".", nil); err != nil {
		t.Fatal(err)
	}
	holds(t, out.String(), `"results": []`)
}

func BenchmarkPageOf5000Fixes(b *testing.B) {
	d := sampleDocument(5000, "")
	for b.Loop() {
		if err := d.WriteHTML(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
