// Package buildview shows builds and profiles to people: in the terminal, and as a report.
package buildview

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/build"
	"github.com/pawl/pawl/internal/build/bite"
	"github.com/pawl/pawl/internal/build/profile"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/proof/proofview"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// Draw draws a build's iterations, and the gate that it waits at.
func Draw(t *report.Terminal, r *build.Result) {
	t.Warnings(r.Warnings)
	t.Heading("%s", text.Line(r.Title))
	if r.Plan != "" {
		t.Item(report.Good, "The plan is approved.")
	}
	for _, iteration := range r.Iterations {
		drawIteration(t, iteration, iteration.Number == len(r.Iterations))
	}
	if r.Status == run.Waiting {
		t.Item(report.Caution, "%s", text.Line(awaited(r)))
	}
	t.Gap()
	if r.Phase != build.Complete {
		t.Field("Stage", fmt.Sprintf("%s.%s, iteration %d of at most %d", r.Phase, r.Stage, r.Iteration, r.MaxIterations))
	}
	if r.Status == run.Waiting {
		t.Path("Changed", r.ChangedFile)
		t.Path("Prompt", r.PromptFile)
		t.Path("Response", r.ResponseFile)
	}
	if r.Branch != nil {
		t.Field("Branch", text.Line(*r.Branch))
	}
	if r.Applied {
		t.Field("Applied", "to your working tree")
	}
}

// drawIteration draws the details of the proof only for the latest, which is all that still matters.
func drawIteration(t *report.Terminal, i build.Iteration, isLatest bool) {
	tone, account := report.Good, fmt.Sprintf("proved, and %s", i.Proof.Evidence)
	switch {
	case i.Waived:
		account = "accepted by a person where the proof wanted a review"
	case i.Proof.Verdict != proof.Proved:
		tone, account = report.Bad, string(i.Proof.Verdict)
	case len(i.Proof.Untested) > 0 && i.Bite != nil && len(i.Bite.Biting) > 0:
		account = "proved, with " + text.Count(len(i.Proof.Untested), "changed line") + " that no test is known to run"
	}
	if v := i.Verdict; v != nil && v.Pass {
		account += "; the review passed it with " + text.Count(v.IssuesTotal, "issue")
	} else if v != nil {
		tone, account = report.Bad, account+"; the review failed it with "+text.Count(v.IssuesTotal, "issue")
	}
	t.Item(tone, "Iteration %d, %s: %s.", i.Number, text.Count(len(i.Files), "file"), account)
	if !isLatest {
		return
	}
	t.Block(i.Proof.Explain(), report.OutputLines)
	if i.Bite != nil && i.Proof.Verdict != proof.Refused && len(i.Bite.Biting) > 0 {
		t.Item(report.Good, "%s", text.Line(biting(i.Bite)))
	}
	for _, dependency := range i.Dependencies {
		t.Item(report.Caution, "Dependency: %s", text.Line(dependency.String()))
	}
	for _, warning := range i.Proof.Warnings {
		t.Item(report.Caution, "%s", text.Line(warning))
	}
	proofview.DrawJudges(t, i.Proof.Judges)
	if i.Proof.Verdict != proof.Refused && !i.Proof.Sandbox.Active {
		t.Item(report.Caution, "Sandbox: %s", proofview.Sandbox(i.Proof.Sandbox))
	}
}

func biting(b *bite.Result) string {
	tests := text.Clip(strings.Join(b.Biting, ", "), report.BriefBytes)
	if len(b.Breaks) == 0 {
		return "These tests fail without the change: " + tests
	}
	// A break that crashes them shows nothing either way.
	noticed, missed := len(b.With(bite.Noticed)), len(b.With(bite.Missed))
	return fmt.Sprintf("The tests noticed %d of %s of the new code: %s", noticed, text.Count(noticed+missed, "break"), tests)
}

// awaited says what a person is to do before they approve.
func awaited(r *build.Result) string {
	role := r.Workflow[r.Phase]
	switch {
	case r.ChangedFile != "":
		return "An approved file has changed, and needs approval again."
	case r.Stage == build.Prompt && role.Provider == build.Manual:
		return fmt.Sprintf("The %s's prompt is ready. Edit it if you like, then approve it, or give its answer at once with --response FILE.", r.Phase.Role())
	case r.Stage == build.Prompt:
		return fmt.Sprintf("The %s's prompt is ready. Edit it if you like; approving sends it to %s.", r.Phase.Role(), role.Provider)
	case r.Asks:
		return "This needs your yes, whoever keeps the gate. Approve it, or reject it with -f TEXT for a new answer."
	case r.LastError != "":
		return "The response stays at its gate. Mend it and approve, or reject it with -f TEXT for a new one."
	case role.Provider == build.Manual:
		return "Give the prompt to a model, and save its answer as the response, or pass it with --response FILE."
	}
	return fmt.Sprintf("The %s has answered. Read or edit the response, then approve it, or reject it with -f TEXT.", r.Phase.Role())
}

// DrawProfiles draws a list of profiles.
func DrawProfiles(t *report.Terminal, profiles []*profile.Profile) {
	rows := make([][]string, len(profiles))
	for i, p := range profiles {
		rows[i] = []string{text.Line(p.Name), text.Line(p.Origin), text.Line(p.Description)}
	}
	t.Table([]string{"profile", "from", "builds"}, rows)
	t.Gap()
	t.Next("pawl profiles NAME")
}

// DrawProfile draws what a profile asks for and builds.
func DrawProfile(t *report.Terminal, p *profile.Profile) {
	t.Heading("%s", text.Line(p.Name))
	t.Hang("", text.Line(p.Description))
	t.Gap()
	t.Field("Stack", text.Line(p.Stack))
	t.Field("From", text.Line(p.Origin))
	t.Field("Checks", text.Line(strings.Join(p.Checks, ", ")))
	var inputs, scopes [][]string
	for _, input := range p.Inputs {
		usual := input.Default
		if input.Required {
			usual = cmp.Or(usual, "required")
		}
		help := input.Help
		if len(input.Choices) > 0 {
			help += " (" + strings.Join(input.Choices, ", ") + ")"
		}
		inputs = append(inputs, []string{input.Flag(), text.Line(usual), text.Line(help)})
	}
	for _, name := range p.ScopeNames() {
		scopes = append(scopes, []string{text.Line(name), text.Line(p.Scopes[name].Description)})
	}
	if inputs != nil {
		t.Heading("Inputs")
		t.Table(nil, inputs)
	}
	if scopes != nil {
		t.Heading("Scopes")
		t.Table(nil, scopes)
	}
}
