package check

import (
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/text"
)

// A Result is what `pawl check` found.
type Result struct {
	// Prefix is the project's folder in its repository.
	Prefix string   `json:"-"`
	Checks []string `json:"checks"`
	Counts Counts   `json:"counts"`
	// Findings includes those that are exempt or in the baseline, marked as such.
	Findings []finding.Finding `json:"findings"`
	Warnings []string          `json:"warnings"`
	// Fixers names the checks whose edits come from a fix command, and so are not counted.
	Fixers []string `json:"-"`
	// Unread holds the files, and with no path the tools, that the list leaves out though it should not.
	Unread []finding.Problem `json:"unread,omitempty"`
	// Baseline is nil for a project with none.
	Baseline *BaselineState `json:"baseline,omitempty"`
}

// Incomplete returns an error if the result would be an all-clear, but for what went unread.
func (r *Result) Incomplete() error {
	if r.Counts.Open > 0 || len(r.Unread) == 0 {
		return nil
	}
	first := r.Unread[0]
	failed := failure.Usage("the list of findings is incomplete: %s", text.Clip(text.Line(first.String()), 700))
	if first.Path == "" {
		return failed.Try("to go without it, put {use: %s, off: true} under `checks` in pawl.yaml", first.Tool)
	}
	return failed.Try("mend the file, or name it under `exempt` in pawl.yaml")
}

// Counts divide the findings: Open, Exempt and Baselined add up to Found.
type Counts struct {
	Found     int `json:"found"`
	Open      int `json:"open"`
	Exempt    int `json:"exempt"`
	Baselined int `json:"baselined"`
	// Editable counts the open findings that come with the linter's edit, and Unsafe those whose edit needs --unsafe-edits.
	Editable int `json:"editable"`
	Unsafe   int `json:"unsafe"`
}

// A BaselineState says how the baseline compares with the findings.
type BaselineState struct {
	Size int `json:"size"`
	// Gone counts the entries whose finding is no longer reported. Updated says that they have been dropped, and Added put in.
	Gone    int  `json:"gone"`
	Added   int  `json:"added"`
	Updated bool `json:"updated"`
}

// Count divides findings.
func Count(findings []finding.Finding) Counts {
	counts := Counts{Found: len(findings)}
	for _, f := range findings {
		switch {
		case f.Exempt:
			counts.Exempt++
		case f.Baselined:
			counts.Baselined++
		case f.Fix == nil:
		case f.Fix.Unsafe:
			counts.Unsafe++
		default:
			counts.Editable++
		}
	}
	counts.Open = counts.Found - counts.Exempt - counts.Baselined
	return counts
}
