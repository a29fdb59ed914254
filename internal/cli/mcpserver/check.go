package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/text"
)

type checkInput struct {
	Paths []string `json:"paths,omitempty" jsonschema:"Only findings in these files or folders."`
	Rules []string `json:"rules,omitempty" jsonschema:"Only findings of these rules."`
	Paging
}

type checkOutput struct {
	Checks   []string       `json:"checks"`
	Counts   check.Counts   `json:"counts"`
	ByRule   map[string]int `json:"by_rule" jsonschema:"Open findings by rule."`
	Findings []briefFinding `json:"findings" jsonschema:"Those that are neither exempt nor in the baseline."`
	Warnings []string       `json:"warnings,omitempty"`
	Page
}

type briefFinding struct {
	ID      string `json:"id"`
	Rule    string `json:"rule"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	HasEdit bool   `json:"has_edit,omitempty" jsonschema:"The fix tool would try the linter's own edit."`
}

func briefOf(f finding.Finding) briefFinding {
	return briefFinding{ID: f.ID, Rule: f.Rule, Path: f.Path, Line: f.Line, Message: brief(f.Message), HasEdit: f.Fix != nil && !f.Fix.Unsafe}
}

func (s *server) addCheck(served *mcp.Server) error {
	return (&tool[checkInput, briefFinding, checkOutput]{
		Tool: mcp.Tool{
			Name:        "check",
			Description: "Run the project's linters and house rules on the working tree, and list the open findings.",
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
		},
		work: s.check,
	}).addTo(served, s)
}

func (s *server) check(ctx context.Context, a *app.App, in checkInput, _ string) (*answer[briefFinding, checkOutput], error) {
	result, err := a.Check(ctx, app.CheckOptions{Paths: in.Paths, Rules: in.Rules, Sandbox: s.sandbox})
	if err == nil {
		err = result.Incomplete()
	}
	if err != nil {
		return nil, err
	}
	var open []briefFinding
	byRule := map[string]int{}
	for _, f := range result.Findings {
		if !f.Exempt && !f.Baselined {
			open = append(open, briefOf(f))
			byRule[f.Rule]++
		}
	}
	return &answer[briefFinding, checkOutput]{items: open, page: func(items []briefFinding, page Page) checkOutput {
		return checkOutput{Checks: result.Checks, Counts: result.Counts, ByRule: byRule, Findings: items, Warnings: briefWarnings(result.Warnings), Page: page}
	}}, nil
}

func briefWarnings(all []string) (shown []string) {
	const maxWarnings = 5
	for _, warning := range all[:min(len(all), maxWarnings)] {
		shown = append(shown, brief(warning))
	}
	if len(all) > maxWarnings {
		shown = append(shown, "and "+text.Count(len(all)-maxWarnings, "more warning"))
	}
	return shown
}
