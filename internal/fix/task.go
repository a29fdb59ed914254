package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/provider"

	"github.com/pawl/pawl/internal/git"
)

// maxExamples is how many proved fixes of a rule a task is shown.
const maxExamples = 2

// A task is a model's work on the findings of one function, or on a few of one rule in one file.
type task struct {
	id, rule string
	// findings are ids, as in the base; targets are those findings, and base the files, at the tip.
	findings []string
	targets  []finding.Finding
	base     *git.Files
	// outline is of the tree that it starts on.
	outline *codetools.Outline

	session      *codetools.Session
	conversation *agent.Conversation
	ending       agent.Ending
	// parked means that its edits wait to be proved.
	parked bool
	// refusals counts the waves that refused it. Claimed says that it has called complete.
	// held is a patch that passed but behaves otherwise. It waits for review unless the model does better.
	held     *openCase
	refusals int
	claimed  bool
	// refused is its last patch that was refused.
	refused *refusedPatch
}

type refusedPatch struct {
	ruling
	base     *git.Files
	contents git.Edits
}

func (t *task) submitted() bool {
	return t.ending.Reason == agent.Stopped && t.ending.Call.Name == codetools.ToolComplete
}

// start opens the task's conversation on the tip.
func (j *Job) start(ctx context.Context, t *task) error {
	doc, err := run.Once(j.Run, kindRuleDoc, t.targets[0].Check+"/"+t.rule, func() (string, error) {
		return j.Adviser.RuleDoc(ctx, t.base.Tree(), t.targets[0]), ctx.Err()
	})
	if err != nil {
		return err
	}
	prompt, err := j.firstMessage(ctx, t, doc)
	if err != nil {
		return err
	}
	t.session = codetools.New(codetools.Project{
		Files: t.base, Embeddings: j.Embeddings,
		RunCheck: func(ctx context.Context, edits git.Edits, path string) (string, bool) {
			return j.Adviser.TryChecks(ctx, t.base, edits, path, t.targets)
		},
		RunTests: func(ctx context.Context, edits git.Edits, path string) (string, bool) {
			return j.Adviser.TryTests(ctx, t.base, edits, path)
		},
	}, codetools.Task{ID: t.id, Findings: t.targets, Verify: func(edits git.Edits) string { return j.verify(t, edits) }})
	t.conversation = j.Agent.Start(agent.Task{
		ID: t.id, Job: "fix", Role: "fixer", System: codetools.FixSystem, Tools: t.session.Tools(), MaxTurns: j.MaxTurns,
		Prompt: prompt,
		Hold: func(call provider.Call) bool {
			t.claimed = t.claimed || call.Name == codetools.ToolComplete
			return false
		},
	})
	return nil
}

// verify refuses at once what reading the edits can refuse. All else waits for the wave's proof.
func (j *Job) verify(t *task, edits git.Edits) string {
	read := j.Adviser.GuardEdits(t.base, edits, t.targets, j.tipFindings)
	if read.Verdict() != proof.Refused {
		return ""
	}
	t.refused = &refusedPatch{rulingOf(read), t.base, edits}
	return t.refused.Output
}

func (j *Job) examples(rule string) []string {
	var diffs []string
	for _, l := range j.ledger.Landings {
		if l.Rule == rule && len(diffs) < maxExamples {
			diffs = append(diffs, l.Diff)
		}
	}
	return diffs
}

// aim points the task at what is left of its findings on the tip, and reports whether any is.
func (j *Job) aim(t *task, tip *git.Files) bool {
	t.findings = slices.DeleteFunc(slices.Clone(t.findings), func(id string) bool { return j.current(id) == nil })
	t.targets, t.base = nil, tip
	for _, id := range t.findings {
		t.targets = append(t.targets, *j.current(id))
	}
	return len(t.targets) > 0
}

// wake moves a task's edits to the tip, and tells the model what it must mend. A task with nothing to
// mend stays parked, and costs no request.
func (t *task) wake(evidence string, linesMoved bool) {
	dropped := t.session.Rebase(t.base)
	if len(dropped) > 0 {
		evidence += fmt.Sprintf("\nAnother fix changed the same lines of %s, so your edits there were undone.", strings.Join(dropped, ", "))
	} else if evidence == "" && len(t.session.Edits()) > 0 {
		return
	}
	code := ""
	if slices.Contains(dropped, t.targets[0].Path) {
		evidence += "\nStill to fix:"
		for _, f := range t.targets {
			evidence += fmt.Sprintf(" %s [%s]", f.Place(), f.Rule)
		}
		code = codetools.CodeNow(codetools.NewOutline(t.base), t.targets)
	} else if linesMoved {
		evidence += "\nOther fixes have moved lines, so read again before you edit by line number."
	}
	t.parked, t.ending = false, agent.Ending{}
	t.conversation.Refuse(t.session.Refusal(evidence) + code)
}

// caseOfTask describes a task that ended with no patch to prove, or nil if a limit stopped it before
// it had offered any.
func (j *Job) caseOfTask(t *task) *openCase {
	c := &openCase{Case: Case{By: Model}, Cause: Refused, Rule: t.rule}
	if linters := j.ledger.entry(t.findings[0]).linterCase; linters != nil {
		c.Patch, c.Output = linters.Patch, linters.Output
	}
	if t.refused != nil {
		base := newSources(t.refused.base)
		c = caseOf(base, &patch{Rule: t.rule, By: Model, Edits: editsBetween(base, t.refused.contents)}, t.refused.ruling)
	}
	c.Findings, c.FilesExamined = t.findings, t.session.Examined()
	said := t.session.Ending()
	switch {
	case t.ending.Reason == agent.Stopped && said.Tool != codetools.ToolComplete:
		c.Cause, c.Obligation = Cause(said.Tool), ""
		c.Reason, c.Constraints, c.Alternatives = said.Reason, said.Constraints, said.Alternatives
		if said.Wrong {
			j.dispute(c, t.base)
		}
	case t.refused != nil:
	case t.claimed:
		c.Obligation, c.Reason = proof.FindingGone, "the model called the work complete without making an edit"
	default:
		return nil
	}
	return c
}
