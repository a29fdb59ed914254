package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/text"
)

const (
	maxOutputBytes = 1500
	maxUntested    = 20
)

type proveInput struct {
	Base     string   `json:"base,omitempty" jsonschema:"The git revision to compare with. The default is HEAD."`
	Findings []string `json:"findings,omitempty" jsonschema:"Findings that the change claims to fix, each an id or RULE@PATH:LINE as in the base. With any, behaviour must not change."`
	Paging
}

type proveOutput struct {
	Verdict       proof.Verdict     `json:"verdict" jsonschema:"proved, refused, review (a person must look) or undecided (a tool gave no answer)."`
	Obligations   []briefObligation `json:"obligations"`
	Faults        []fault           `json:"faults"`
	Evidence      proof.Evidence    `json:"evidence" jsonschema:"equivalent, tested or untested."`
	Untested      []proof.Line      `json:"untested,omitempty" jsonschema:"The first changed lines that no passing test ran."`
	UntestedLines int               `json:"untested_lines"`
	Sandbox       proof.Sandbox     `json:"sandbox"`
	Warnings      []string          `json:"warnings,omitempty"`
	Page
}

type briefObligation struct {
	Name   string       `json:"name"`
	Result proof.Result `json:"result"`
}

type fault struct {
	Obligation string `json:"obligation"`
	proof.Fault
}

func (s *server) addProve(served *mcp.Server) error {
	return (&tool[proveInput, fault, proveOutput]{
		Tool: mcp.Tool{
			Name: "prove",
			Description: "Judge the changes in the working tree: no new finding, no suppression, no edit to the checks' config, and the tests pass. " +
				"Only the verdict proved means that the work is done. Each fault says what would pass.",
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
		},
		work: s.prove,
	}).addTo(served, s)
}

func (s *server) prove(ctx context.Context, a *app.App, in proveInput, _ string) (*answer[fault, proveOutput], error) {
	judged, err := a.Prove(ctx, app.ProveOptions{Base: in.Base, Findings: in.Findings, Sandbox: s.sandbox})
	if err != nil {
		return nil, err
	}
	obligations := []briefObligation{}
	var faults []fault
	for _, o := range judged.Obligations {
		obligations = append(obligations, briefObligation{o.Name, o.Result})
		for _, f := range o.Faults {
			f.Detail, f.Output = brief(f.Detail), text.Clip(text.Safe(f.Output), maxOutputBytes)
			faults = append(faults, fault{o.Name, f})
		}
	}
	return &answer[fault, proveOutput]{items: faults, page: func(items []fault, page Page) proveOutput {
		return proveOutput{
			Verdict: judged.Verdict, Obligations: obligations, Faults: items, Evidence: judged.Evidence,
			Untested: judged.Untested[:min(len(judged.Untested), maxUntested)], UntestedLines: len(judged.Untested),
			Sandbox: judged.Sandbox, Warnings: briefWarnings(judged.Warnings), Page: page,
		}
	}}, nil
}
