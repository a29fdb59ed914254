package parse

import (
	"cmp"
	"fmt"
	"strings"
)

type semgrepPosition struct{ Line, Col, Offset int }

type semgrepResult struct {
	CheckID    string `json:"check_id"`
	Path       string
	Start, End semgrepPosition
	Extra      struct {
		Message, Severity string
		Fix               *string
		IsIgnored         bool `json:"is_ignored"`
	}
}

type semgrepError struct {
	Level, Message, Path string
	LongMessage          string `json:"long_msg"`
	Type                 any
	Spans                []struct{ Start semgrepPosition }
}

func readSemgrep(r *Report, d document) error {
	var paths struct{ Scanned []string }
	var failures []semgrepError
	err := d.object(targets{"paths": &paths, "errors": &failures, "results": items(r, d, func(result semgrepResult) {
		diagnostic := Diagnostic{
			Tool: "semgrep", Rule: result.CheckID, Path: result.Path, Message: result.Extra.Message, Severity: Severity(result.Extra.Severity),
			Start: at(result.Start.Line, result.Start.Col), EndLine: result.End.Line, Unit: Bytes, Suppressed: result.Extra.IsIgnored,
		}
		if fix := result.Extra.Fix; fix != nil {
			diagnostic.Fix = &Fix{Edits: []Replacement{byteEdit("", result.Start.Offset, result.End.Offset, *fix)}}
		}
		r.add(diagnostic)
	})})
	r.Seen = append(r.Seen, paths.Scanned...)
	for _, failure := range failures {
		if kind := strings.ToLower(fmt.Sprint(failure.Type)); strings.Contains(kind, "timeout") || strings.Contains(kind, "memory") {
			return fmt.Errorf("it says that Semgrep gave up on %s: %v", failure.Path, failure.Type)
		}
		if failure.Level == "info" {
			continue
		}
		problem := Diagnostic{Tool: "semgrep", Path: failure.Path, Message: failure.Message + failure.LongMessage, Broken: true}
		if strings.Contains(fmt.Sprint(failure.Type), "PartialParsing") {
			problem.Rule, problem.Message, problem.Broken, problem.Partial = "PartialParsing", "Semgrep cannot parse this", false, true
		}
		if len(failure.Spans) > 0 {
			problem.Start = at(failure.Spans[0].Start.Line, 0)
		}
		r.add(problem)
	}
	return err
}

type astGrepOffsets struct{ Start, End int }

type astGrepMatch struct {
	RuleID, File, Message, Severity string
	Replacement                     *string
	ReplacementOffsets              *astGrepOffsets
	Range                           struct {
		ByteOffset astGrepOffsets
		Start, End struct{ Line, Column int }
	}
}

func readASTGrep(r *Report, d document) error {
	return records(r, d, func(match astGrepMatch) bool {
		if match.File == "" {
			return false
		}
		diagnostic := Diagnostic{
			Tool: "ast-grep", Rule: match.RuleID, Path: match.File, Message: match.Message, Severity: Severity(match.Severity),
			Start: at(match.Range.Start.Line+1, match.Range.Start.Column+1), EndLine: match.Range.End.Line + 1, Unit: CodePoints,
		}
		if match.Replacement != nil {
			offsets := cmp.Or(match.ReplacementOffsets, &match.Range.ByteOffset)
			diagnostic.Fix = &Fix{Edits: []Replacement{byteEdit("", offsets.Start, offsets.End, *match.Replacement)}}
		}
		r.add(diagnostic)
		return true
	})
}
