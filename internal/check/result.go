package check

import "github.com/pawl/pawl/internal/finding"

// A Result is what `pawl check` found.
type Result struct {
	// Prefix is the project's folder in its repository.
	Prefix string   `json:"-"`
	Checks []string `json:"checks"`
	Counts Counts   `json:"counts"`
	// Findings includes those that are exempt or in the baseline, marked as such.
	Findings []finding.Finding `json:"findings"`
	Warnings []string          `json:"warnings"`
	// Baseline is nil for a project with none.
	Baseline *BaselineState `json:"baseline,omitempty"`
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
