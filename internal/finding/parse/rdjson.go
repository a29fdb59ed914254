package parse

import (
	"cmp"
	"strings"

	"github.com/pawl/pawl/internal/finding"
)

type rdPosition struct{ Line, Column int }

type rdRange struct {
	Start rdPosition
	End   *rdPosition
}

type rdDiagnostic struct {
	Message  string
	Severity rdSeverity
	Source   struct{ Name string }
	Code     struct{ Value string }
	Location struct {
		Path  string
		Range rdRange
	}
	Suggestions []struct {
		Range rdRange
		Text  string
	}
}

// An rdSeverity is written as a name or, as protobuf allows, as its number.
type rdSeverity finding.Severity

func (s *rdSeverity) UnmarshalJSON(written []byte) error {
	word := strings.Trim(string(written), `"`)
	if word != "null" && word != "0" && word != "UNKNOWN_SEVERITY" {
		*s = rdSeverity(Severity(cmp.Or(map[string]string{"1": "error", "3": "info"}[word], word)))
	}
	return nil
}

// readRDJSON reads reviewdog's format: one object with a list, or one diagnostic a line.
func readRDJSON(r *Report, d document) error {
	first := len(r.Diagnostics)
	var top rdDiagnostic
	err := d.object(targets{
		"diagnostics": items(r, d, func(item rdDiagnostic) { r.add(item.diagnostic()) }),
		"message":     &top.Message, "severity": &top.Severity, "source": &top.Source,
		"code": &top.Code, "location": &top.Location, "suggestions": &top.Suggestions,
	})
	if top.Location.Path != "" {
		r.add(top.diagnostic())
	}
	// Protobuf leaves an empty list out, so a clean report may hold its source alone.
	r.recognised = r.recognised || top.Source.Name != ""
	for i := first; i < len(r.Diagnostics); i++ {
		item := &r.Diagnostics[i]
		item.Tool = cmp.Or(item.Tool, top.Source.Name)
		item.Severity = cmp.Or(item.Severity, finding.Severity(top.Severity))
	}
	return err
}

func (item rdDiagnostic) diagnostic() Diagnostic {
	where := item.Location.Range
	d := Diagnostic{
		Tool: item.Source.Name, Rule: item.Code.Value, Path: item.Location.Path, Message: item.Message,
		Severity: finding.Severity(item.Severity), Start: at(where.Start.Line, where.Start.Column), Usual: Bytes,
	}
	if where.End != nil {
		d.EndLine = where.End.Line
	}
	if len(item.Suggestions) > 0 {
		d.Fix = &Fix{}
	}
	for _, suggestion := range item.Suggestions {
		d.Fix.Edits = append(d.Fix.Edits, suggestion.Range.edit(suggestion.Text))
	}
	return d
}

// edit reads a range without columns as whole lines, and one without an end as a point.
func (where rdRange) edit(text string) Replacement {
	start, end := where.Start, *cmp.Or(where.End, &where.Start)
	if start.Column != 0 || end.Column != 0 {
		return Replacement{Start: at(start.Line, cmp.Or(start.Column, 1)), End: at(end.Line, cmp.Or(end.Column, 1)), Text: text}
	}
	if text == "" {
		return Replacement{Start: at(start.Line, 1), End: at(end.Line+1, 1)}
	}
	return Replacement{Start: at(start.Line, 1), End: Position{Kind: EndOfLine, Line: end.Line}, Text: strings.TrimSuffix(text, "\n")}
}
