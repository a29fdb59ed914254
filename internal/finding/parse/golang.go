package parse

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

var goPosition = regexp.MustCompile(`^(.*?)(?::(\d+))?(?::(\d+))?$`)

type goDiagnostic struct {
	Posn, End, Message string
	SuggestedFixes     []struct {
		Edits []struct {
			Filename, New string
			Start, End    int
		}
	} `json:"suggested_fixes"`
}

// readGoAnalysis reads go vet and go fix: for each package and analyser, diagnostics or an error.
func readGoAnalysis(r *Report, d document) error {
	if d.isArray {
		return nil
	}
	var packages map[string]json.RawMessage
	if err := d.Decode(&packages); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		var analysers map[string]json.RawMessage
		if json.Unmarshal(packages[name], &analysers) != nil {
			continue // a line of a JSON log
		}
		for _, analyser := range slices.Sorted(maps.Keys(analysers)) {
			if err := r.addGoAnalyser(analyser, analysers[analyser]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Report) addGoAnalyser(analyser string, result json.RawMessage) error {
	if bytes.HasPrefix(result, []byte("{")) {
		var failed struct{ Error string }
		err := json.Unmarshal(result, &failed)
		r.add(Diagnostic{Rule: analyser, Message: analyser + ": " + failed.Error, Broken: true})
		return err
	}
	var diagnostics []goDiagnostic
	if err := json.Unmarshal(result, &diagnostics); err != nil {
		return err
	}
	for _, item := range diagnostics {
		d := Diagnostic{Rule: analyser, Message: item.Message, Unit: Bytes}
		d.Path, d.Start = splitGoPosition(item.Posn)
		_, end := splitGoPosition(item.End)
		d.EndLine = end.Line
		if len(item.SuggestedFixes) > 0 {
			d.Fix = &Fix{}
			for _, edit := range item.SuggestedFixes[0].Edits { // further fixes are alternatives
				d.Fix.Edits = append(d.Fix.Edits, byteEdit(edit.Filename, edit.Start, edit.End, edit.New))
			}
		}
		r.add(d)
	}
	return nil
}

func splitGoPosition(written string) (string, Position) {
	match := goPosition.FindStringSubmatch(written)
	if match == nil {
		return written, Position{}
	}
	line, _ := strconv.Atoi(match[2])
	column, _ := strconv.Atoi(match[3])
	return match[1], at(line, column)
}

type golangciIssue struct {
	FromLinter, Text, Severity string
	Pos                        struct {
		Filename     string
		Line, Column int
	}
	LineRange      struct{ To int }
	SuggestedFixes []struct {
		TextEdits []struct {
			Pos, End int
			NewText  []byte
		}
	}
}

// nesting are the linters within golangci-lint that have rules of their own.
var nesting = []string{"gocritic", "gosec", "govet", "modernize", "revive", "staticcheck", "testifylint", "gosimple", "stylecheck"}

var leadingID = regexp.MustCompile(`^([\w-]+)(?:\(related information\))?: `)

// subRule returns the id that golangci-lint, in each of its formats, puts before the message of such a linter.
func subRule(d Diagnostic) string {
	if slices.Contains(nesting, d.Rule) {
		if match := leadingID.FindStringSubmatch(d.Message); match != nil {
			return match[1]
		}
	}
	return ""
}

func readGolangci(r *Report, d document) error {
	var run struct{ Error string }
	err := d.object(targets{"Report": &run, "Issues": items(r, d, func(issue golangciIssue) {
		diagnostic := Diagnostic{
			Tool: "golangci-lint", Rule: issue.FromLinter, Path: issue.Pos.Filename, Message: issue.Text, Severity: Severity(issue.Severity),
			Start: at(issue.Pos.Line, issue.Pos.Column), EndLine: issue.LineRange.To, Unit: Bytes,
		}
		if len(issue.SuggestedFixes) > 0 {
			// Its edits name no file, and it clamps the offsets of another file's into this one.
			diagnostic.Fix = &Fix{Clamped: true}
			for _, edit := range issue.SuggestedFixes[0].TextEdits {
				diagnostic.Fix.Edits = append(diagnostic.Fix.Edits, byteEdit("", edit.Pos, edit.End, string(edit.NewText)))
			}
		}
		r.add(diagnostic)
	})})
	if err == nil && run.Error != "" {
		return fmt.Errorf("it says that golangci-lint failed: %s", clip(run.Error))
	}
	return err
}

type staticcheckRecord struct {
	Code, Severity, Message string
	Location, End           *struct {
		File         string
		Line, Column int
	}
}

func readStaticcheck(r *Report, d document) error {
	return records(r, d, func(record staticcheckRecord) bool {
		if record.Location == nil {
			return false
		}
		diagnostic := Diagnostic{
			Tool: "staticcheck", Rule: record.Code, Path: record.Location.File, Message: record.Message, Severity: Severity(record.Severity),
			Start: at(record.Location.Line, record.Location.Column), Suppressed: record.Severity == "ignored",
		}
		if record.End != nil {
			diagnostic.EndLine = record.End.Line
		}
		r.add(diagnostic)
		return true
	})
}
