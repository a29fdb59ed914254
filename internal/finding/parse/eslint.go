package parse

import (
	"strings"

	"github.com/pawl/pawl/internal/finding"
)

type eslintFile struct {
	FilePath                     string
	Messages, SuppressedMessages []eslintMessage
}

type eslintFix struct {
	Range [2]int
	Text  string
}

type eslintMessage struct {
	RuleID, Message                 string
	Severity, Line, Column, EndLine int
	Fatal                           bool
	Fix                             *eslintFix
	Suggestions                     []struct{ Fix *eslintFix }
}

// readESLint reads the formats json and json-with-metadata.
func readESLint(r *Report, d document) error {
	if d.isArray {
		return records(r, d, r.addESLint)
	}
	return d.fields(targets{"results": items(r, d, func(file eslintFile) { r.addESLint(file) })})
}

func (r *Report) addESLint(file eslintFile) bool {
	for _, message := range file.Messages {
		if message.RuleID == "" && strings.HasPrefix(message.Message, "File ignored") {
			return true
		}
		r.add(message.diagnostic(file.FilePath))
	}
	for _, message := range file.SuppressedMessages {
		d := message.diagnostic(file.FilePath)
		d.Suppressed, d.Fix = true, nil
		r.add(d)
	}
	r.Seen = append(r.Seen, file.FilePath)
	return file.FilePath != ""
}

func (m eslintMessage) diagnostic(path string) Diagnostic {
	d := Diagnostic{
		Tool: "eslint", Rule: m.RuleID, Path: path, Message: m.Message, Severity: finding.Warning,
		Start: at(m.Line, m.Column), EndLine: m.EndLine, Unit: UTF16, Broken: m.Fatal || m.RuleID == "" && m.Line == 0,
	}
	if m.Severity == 2 {
		d.Severity = finding.Error
	}
	if m.RuleID == "" {
		d.Rule = "unused-directive"
	}
	fix := m.Fix
	if fix == nil && len(m.Suggestions) > 0 {
		fix = m.Suggestions[0].Fix
	}
	if fix != nil {
		edit := Replacement{Start: Position{Kind: Offset, Index: fix.Range[0]}, End: Position{Kind: Offset, Index: fix.Range[1]}, Text: fix.Text}
		if fix.Range == [2]int{-1, 0} {
			edit = byteEdit("", 0, len("\ufeff"), fix.Text) // ESLint's name for the byte order mark
			edit.Old = "\ufeff"
		}
		d.Fix = &Fix{Edits: []Replacement{edit}, Unsafe: m.Fix == nil}
	}
	return d
}
