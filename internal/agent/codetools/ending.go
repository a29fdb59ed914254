package codetools

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/finding"
)

// The tools that end a task.
const (
	ToolComplete  = "complete"
	ToolEscalate  = "escalate"
	ToolCannotFix = "cannot_fix"
)

// An Ending is what a model said in ending its task. All of it is the model's own word.
type Ending struct {
	Tool        string   `json:"tool"`
	Summary     string   `json:"summary,omitempty"`
	Reason      string   `json:"reason,omitempty"`
	Constraints []string `json:"constraints,omitempty"`
	// Wrong says that Reason is why the findings are false or by design.
	Wrong bool `json:"wrong,omitempty"`
	// Left holds, for findings that complete leaves on purpose, "LINE: why".
	Left []string `json:"left,omitempty"`
	// Alternatives are also the suggestions of escalate.
	Alternatives []string `json:"alternatives,omitempty"`
}

var leftEntry = regexp.MustCompile(`(?is)^\W*(?:\S+:|line\s*)?(\d+)\b[\s:,.)-]*(\S.*)`)

// ReasonToLeave returns why the model left a finding among these, or "". Where a line has several, a reason may name its rule.
func (e Ending) ReasonToLeave(f finding.Finding, among []finding.Finding) string {
	for _, entry := range e.Left {
		match := leftEntry.FindStringSubmatch(entry)
		if match == nil || match[1] != strconv.Itoa(max(f.Line, 1)) {
			continue
		}
		named := func(other finding.Finding) bool { return other.Line == f.Line && strings.Contains(entry, other.Rule) }
		if named(f) || !slices.ContainsFunc(among, named) {
			return strings.TrimSpace(match[2])
		}
	}
	return ""
}

var wrongEntry = regexp.MustCompile(`(?is)^wrong\s*:\s*(\S.*)`)

// CallsWrong reports whether a reason to leave a finding says that it is false or by design, and returns why.
func CallsWrong(reason string) (why string, wrong bool) {
	if match := wrongEntry.FindStringSubmatch(reason); match != nil {
		return match[1], true
	}
	return reason, false
}

type endingArguments struct {
	Wrong        bool     `json:"finding_is_wrong"`
	Summary      string   `json:"summary"`
	Reason       string   `json:"reason"`
	Constraints  []string `json:"constraints"`
	Alternatives []string `json:"alternatives"`
	Left         []string `json:"left"`
	Suggestions  []string `json:"suggestions"`
}

func (s *Session) complete(_ context.Context, a endingArguments) (agent.Result, error) {
	if len(s.edits) == 0 && len(s.task.Findings) > 0 {
		return agent.Result{}, errors.New("refused: you have made no edit, so the finding is still there. " +
			"Fix it with edit_file, or call cannot_fix and say why")
	}
	if s.task.Verify != nil {
		if refusal := s.task.Verify(s.Edits()); refusal != "" {
			return agent.Result{}, errors.New(s.Refusal(refusal))
		}
	}
	s.ending = Ending{Tool: ToolComplete, Summary: strings.TrimSpace(a.Summary), Left: a.Left}
	return stop("submitted for proof: %s", s.edited()), nil
}

// Refusal returns the evidence against the edits as the model should hear it: bounded, and with
// what it needs to know to try again.
func (s *Session) Refusal(evidence string) string {
	refusal := "refused: " + bothEnds(strings.TrimSpace(evidence))
	if len(s.edits) > 0 {
		refusal += "\nYour edits to " + s.edited() + " are still in place: mend or undo them, then call complete again."
	}
	if len(s.created()) > 0 {
		refusal += " To remove a file that you created, write_file it with empty content."
	}
	return refusal
}

func (s *Session) edited() string {
	if len(s.edits) == 0 {
		return "no file"
	}
	return agent.Fit(strings.Join(slices.Sorted(maps.Keys(s.edits)), ", "), 400)
}

func (s *Session) escalate(_ context.Context, a endingArguments) (agent.Result, error) {
	return s.handOver(ToolEscalate, a)
}

func (s *Session) cannotFix(_ context.Context, a endingArguments) (agent.Result, error) {
	return s.handOver(ToolCannotFix, a)
}

func (s *Session) handOver(tool string, a endingArguments) (agent.Result, error) {
	reason := strings.TrimSpace(a.Reason)
	if reason == "" {
		return agent.Result{}, fmt.Errorf("%s needs a reason", tool)
	}
	s.ending = Ending{Tool: tool, Reason: reason, Wrong: a.Wrong, Constraints: a.Constraints, Alternatives: slices.Concat(a.Alternatives, a.Suggestions)}
	var findings strings.Builder
	for _, f := range s.task.Findings {
		fmt.Fprintf(&findings, "\n  %s %s", f.ID, location(f))
	}
	return stop("task %s goes to a person%s", s.task.ID, findings.String()), nil
}

func stop(format string, args ...any) agent.Result {
	result := agent.Succeed(format, args...)
	result.Stop = true
	return result
}
