// Package finding defines what a check reports, and how one finding is told from another.
package finding

import "github.com/pawl/pawl/internal/textdiff"

// A Severity is how much a finding matters: Error, Warning or Info.
type Severity string

// The severities, gravest first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// A Kind says what a rule asks of the code's behaviour.
type Kind string

const (
	// Keep is a rule about style, structure or dead code, and any rule that is not known.
	Keep Kind = ""
	// Change is a rule that asks for other behaviour, so that no true fix compiles to the same program.
	Change Kind = "change"
)

// A Finding is one complaint of a check.
type Finding struct {
	ID    string `json:"id"`
	Check string `json:"check"`
	Rule  string `json:"rule"`
	// SubRule is the rule's own id for the complaint, where Rule names a whole linter, as golangci-lint's do.
	SubRule string `json:"sub_rule,omitempty"`
	Kind    Kind   `json:"kind,omitempty"`
	Path    string `json:"path"`
	// Line and Column count from 1; 0 means the whole file or line.
	Line      int      `json:"line"`
	Column    int      `json:"column"`
	EndLine   int      `json:"end_line,omitempty"`
	Severity  Severity `json:"severity"`
	Message   string   `json:"message"`
	Exempt    bool     `json:"exempt,omitempty"`
	Baselined bool     `json:"baselined,omitempty"`
	// Fix is the linter's own edit, if it offers one.
	Fix *Fix `json:"-"`
}

// A Fix is a set of edits that apply together or not at all.
type Fix struct {
	Edits []textdiff.Edit `json:"edits"`
	// Unsafe marks what the linter labels unsafe or calls a suggestion.
	Unsafe bool `json:"unsafe,omitempty"`
}

// A Problem is a syntax, load or build error that kept a tool from reading some code.
type Problem struct {
	Tool    string `json:"tool"`
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}
