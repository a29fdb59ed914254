package parse

import "strconv"

type shellcheckRange struct{ Line, Column, EndLine, EndColumn int }

type shellcheckComment struct {
	shellcheckRange
	File, Level, Message string
	Code                 int
	Fix                  *struct {
		Replacements []struct {
			shellcheckRange
			Replacement string
		}
	}
}

// readShellCheck reads the format json1, and the older json.
func readShellCheck(r *Report, d document) error {
	if !d.isArray {
		return d.fields(targets{"comments": items(r, d, func(comment shellcheckComment) { r.add(comment.diagnostic()) })})
	}
	return records(r, d, func(comment shellcheckComment) bool {
		diagnostic := comment.diagnostic()
		if diagnostic.Fix != nil {
			diagnostic.Fix.Flaw = "the format json counts a tab as up to eight columns; json1 does not"
		}
		r.add(diagnostic)
		return comment.File != ""
	})
}

func (c shellcheckComment) diagnostic() Diagnostic {
	d := Diagnostic{
		Tool: "shellcheck", Rule: "SC" + strconv.Itoa(c.Code), Path: c.File, Message: c.Message, Severity: Severity(c.Level),
		Start: at(c.Line, c.Column), EndLine: c.EndLine, Unit: CodePoints,
	}
	if c.Fix != nil {
		d.Fix = &Fix{}
		for _, edit := range c.Fix.Replacements {
			d.Fix.Edits = append(d.Fix.Edits, Replacement{Start: at(edit.Line, edit.Column), End: at(edit.EndLine, edit.EndColumn), Text: edit.Replacement})
		}
	}
	return d
}
