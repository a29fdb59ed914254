package parse

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var rustErrorCode = regexp.MustCompile(`^E\d{4}$`)

type rustSpan struct {
	FileName      string  `json:"file_name"`
	ByteStart     int     `json:"byte_start"`
	ByteEnd       int     `json:"byte_end"`
	LineStart     int     `json:"line_start"`
	LineEnd       int     `json:"line_end"`
	ColumnStart   int     `json:"column_start"`
	IsPrimary     bool    `json:"is_primary"`
	Replacement   *string `json:"suggested_replacement"`
	Applicability string  `json:"suggestion_applicability"`
	Expansion     *struct{ Span rustSpan }
}

type rustMessage struct {
	Message, Level string
	Code           struct{ Code string }
	Spans          []rustSpan
	Children       []rustMessage
}

type cargoRecord struct {
	Reason   string
	Manifest string `json:"manifest_path"`
	Target   struct {
		Source string `json:"src_path"`
	}
	Message rustMessage
}

// readCargo reads the JSON messages of cargo clippy and cargo check.
func readCargo(r *Report, d document) error {
	return records(r, d, func(record cargoRecord) bool {
		if record.Reason == "" {
			return false
		}
		r.recognised, r.unfinished = true, record.Reason != "build-finished"
		message := record.Message
		isError := strings.HasPrefix(message.Level, "error")
		// What has no place and is no error sums up the rest, as in "2 warnings emitted".
		if len(message.Spans) > 0 || isError && !strings.HasPrefix(message.Message, "aborting due to") {
			d := message.diagnostic()
			d.Broken = isError && (d.Rule == "" || rustErrorCode.MatchString(d.Rule))
			r.anchor(&d, record)
			r.add(d)
		}
		return true
	})
}

// anchor makes paths absolute. Cargo's start at the workspace's top, which it does not name: that is the folder from which
// the file lies in the crate.
func (r *Report) anchor(d *Diagnostic, record cargoRecord) {
	if !path.IsAbs(record.Manifest) || d.Path == "" || path.IsAbs(d.Path) {
		return
	}
	if r.cargoTop == "" {
		// The outermost, since from the crate's own folder any path would seem to lie beside a build script.
		for top := path.Dir(record.Manifest); top != "/"; top = path.Dir(top) {
			if strings.HasPrefix(path.Join(top, d.Path), path.Dir(record.Target.Source)+"/") {
				r.cargoTop = top
			}
		}
	}
	if r.cargoTop == "" {
		return
	}
	d.Path = path.Join(r.cargoTop, d.Path)
	for i := 0; d.Fix != nil && i < len(d.Fix.Edits); i++ {
		if edit := &d.Fix.Edits[i]; !path.IsAbs(edit.Path) {
			edit.Path = path.Join(r.cargoTop, edit.Path)
		}
	}
}

func (m rustMessage) diagnostic() Diagnostic {
	d := Diagnostic{Tool: "clippy", Rule: m.Code.Code, Message: m.Message, Severity: Severity(m.Level), Unit: CodePoints, Fix: m.fix()}
	if i := slices.IndexFunc(m.Spans, func(s rustSpan) bool { return s.IsPrimary }); i >= 0 {
		span := m.Spans[i]
		// Code from another crate's macro is blamed on the line that calls it.
		for span.Expansion != nil && strings.HasPrefix(span.FileName, "/") {
			span = span.Expansion.Span
		}
		d.Path, d.Start, d.EndLine = span.FileName, at(span.LineStart, span.ColumnStart), span.LineEnd
	}
	return d
}

// fix returns the first suggestion that the compiler vouches for, or else the first that is whole code.
func (m rustMessage) fix() *Fix {
	var doubtful *Fix
	for _, child := range m.Children {
		fix := child.suggestion()
		if fix != nil && !fix.Unsafe {
			return fix
		}
		if doubtful == nil {
			doubtful = fix
		}
	}
	return doubtful
}

func (m rustMessage) suggestion() *Fix {
	fix := &Fix{}
	for _, span := range m.Spans {
		if span.Replacement == nil {
			continue
		}
		if span.Applicability == "HasPlaceholders" {
			return nil
		}
		edit := byteEdit(span.FileName, span.ByteStart, span.ByteEnd, *span.Replacement)
		if slices.ContainsFunc(fix.Edits, func(e Replacement) bool { return e.Path == edit.Path && e.Start == edit.Start && e.End == edit.End }) {
			fix.Unsafe = true // an alternative to an earlier edit
			continue
		}
		fix.Edits = append(fix.Edits, edit)
		fix.Unsafe = fix.Unsafe || span.Applicability != "MachineApplicable"
	}
	if len(fix.Edits) == 0 {
		return nil
	}
	return fix
}
