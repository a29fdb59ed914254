package mcpserver

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/run"
)

type fixInput struct {
	Paths    []string `json:"paths,omitempty" jsonschema:"Only findings in these files or folders."`
	Rules    []string `json:"rules,omitempty" jsonschema:"Only findings of these rules."`
	Findings []string `json:"findings,omitempty" jsonschema:"Only these findings, each an id or RULE@PATH:LINE."`
	Apply    bool     `json:"apply,omitempty" jsonschema:"Bring the proved fixes into the working tree too. Read the files again afterwards."`
	Paging
}

type fixOutput struct {
	Run      string     `json:"run"`
	Status   run.Status `json:"status"`
	Branch   string     `json:"branch,omitempty"`
	Applied  bool       `json:"applied"`
	Counts   fix.Counts `json:"counts"`
	Findings []leftOver `json:"findings" jsonschema:"Those that are not fixed, placed as before the run."`
	Warnings []string   `json:"warnings,omitempty"`
	Page
}

type leftOver struct {
	briefFinding
	Outcome fix.Outcome `json:"outcome"`
	// Reason is left out for a finding that was never tried.
	Reason string `json:"reason,omitempty"`
}

func (s *server) addFix(served *mcp.Server) error {
	return (&tool[fixInput, leftOver, fixOutput]{
		Tool: mcp.Tool{
			Name: "fix",
			Description: "Try the linters' own edits, keep those that pass the proof, and commit them to a new branch. " +
				"It calls no model, and changes files only with apply. It lists the findings that are left for you.",
			Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)},
		},
		work: s.fix,
	}).addTo(served, s)
}

// fix reads an earlier run from its journal, so that turning a page never makes another.
func (s *server) fix(ctx context.Context, a *app.App, in fixInput, earlierRun string) (_ *answer[leftOver, fixOutput], err error) {
	var result *fix.Result
	if earlierRun != "" {
		if result, _, err = a.FinishedFix(earlierRun); err != nil {
			return nil, errors.Join(errCursor, err)
		}
	} else {
		result, err = a.Fix(ctx, app.FixOptions{Options: fix.Options{
			Paths: in.Paths, Rules: in.Rules, Findings: in.Findings, Apply: in.Apply, Model: providers.None, Sandbox: s.sandbox,
		}})
	}
	if err != nil && result != nil {
		err = fmt.Errorf("run %s: %w", result.ID, err)
	}
	if err != nil {
		return nil, err
	}
	var left []leftOver
	for _, entry := range result.Findings {
		switch entry.Outcome {
		case fix.Fixed:
		case fix.Skipped:
			left = append(left, leftOver{briefOf(entry.Finding), entry.Outcome, ""})
		default:
			left = append(left, leftOver{briefOf(entry.Finding), entry.Outcome, brief(entry.Reason)})
		}
	}
	return &answer[leftOver, fixOutput]{name: result.ID, items: left, page: func(items []leftOver, page Page) fixOutput {
		out := fixOutput{Run: result.ID, Status: result.Status, Applied: result.Applied, Counts: result.Counts, Findings: items, Warnings: briefWarnings(result.Warnings), Page: page}
		if result.Branch != nil {
			out.Branch = *result.Branch
		}
		return out
	}}, nil
}
