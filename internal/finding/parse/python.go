package parse

import (
	"cmp"
	"fmt"
)

type ruffPosition struct{ Row, Column int }

type ruffRange struct {
	Location    ruffPosition
	EndLocation ruffPosition `json:"end_location"`
}

type ruffRecord struct {
	ruffRange
	Code, Name, Filename, Message, Severity string
	Cell                                    *int
	Fix                                     *struct {
		Applicability string
		Edits         []struct {
			ruffRange
			Content string
		}
	}
}

func readRuff(r *Report, d document) error {
	return records(r, d, func(record ruffRecord) bool {
		if record.Filename == "" {
			return false
		}
		r.add(record.diagnostic())
		return true
	})
}

func (record ruffRecord) diagnostic() Diagnostic {
	// Some rules in preview have a name and no code.
	record.Code = cmp.Or(record.Code, record.Name)
	d := Diagnostic{
		Tool: "ruff", Rule: record.Code, Path: record.Filename, Message: record.Message, Severity: Severity(record.Severity),
		Unit: CodePoints, Broken: record.Code == "",
	}
	if record.Cell != nil {
		// In a notebook ruff counts within a cell, which says nothing about the file's own lines.
		d.Message = fmt.Sprintf("%s (cell %d, line %d)", d.Message, *record.Cell, record.Location.Row)
		return d
	}
	d.Start, d.EndLine = at(record.Location.Row, record.Location.Column), record.EndLocation.Row
	if fix := record.Fix; fix != nil && (fix.Applicability == "safe" || fix.Applicability == "unsafe") {
		d.Fix = &Fix{Unsafe: fix.Applicability == "unsafe"}
		for _, edit := range fix.Edits {
			start, end := edit.Location, edit.EndLocation
			d.Fix.Edits = append(d.Fix.Edits, Replacement{Start: at(start.Row, start.Column), End: at(end.Row, end.Column), Text: edit.Content})
		}
	}
	return d
}

type mypyRecord struct {
	File, Message, Code, Severity string
	Line, Column                  int
	EndLine                       int `json:"end_line"`
}

func readMypy(r *Report, d document) error {
	return records(r, d, func(record mypyRecord) bool {
		if record.File == "" {
			return false
		}
		if record.Severity != "note" {
			r.add(Diagnostic{
				Tool: "mypy", Rule: record.Code, Path: record.File, Message: record.Message, Severity: Severity(record.Severity),
				Start: at(record.Line, record.Column+1), EndLine: record.EndLine, Broken: record.Code == "",
			})
		}
		return true
	})
}

type pyrightDiagnostic struct {
	File, Severity, Message, Rule string
	Range                         struct{ Start, End struct{ Line, Character int } }
}

// readPyright takes an error with no rule for one of syntax. Other diagnostics without one are notes, as of reveal_type.
func readPyright(r *Report, d document) error {
	return d.object(targets{"generalDiagnostics": items(r, d, func(item pyrightDiagnostic) {
		if start := item.Range.Start; item.Rule != "" || item.Severity == "error" {
			r.add(Diagnostic{
				Tool: "pyright", Rule: item.Rule, Path: item.File, Message: item.Message, Severity: Severity(item.Severity),
				Start: at(start.Line+1, start.Character+1), EndLine: item.Range.End.Line + 1, Unit: UTF16, Broken: item.Rule == "",
			})
		}
	})})
}
