package proof

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
)

// judgeFindings runs the checks.
func (t *trial) judgeFindings(ctx context.Context) error {
	if t.Checks.Empty() {
		t.warn("the project has no checks, so changes are judged by the other obligations alone")
		return nil
	}
	before, err := t.Check(ctx, t.claim.Base)
	if err != nil {
		return err
	}
	after, err := t.Check(ctx, t.claim.Tree)
	if err != nil || !t.judgeAnalysis(before, after) {
		return err
	}
	t.judgeSight(before, after)
	t.judgeSuppressed(before, after)

	seen, err := t.steadyFindings(ctx, before, after)
	if err != nil {
		return err
	}
	t.judgeNew(seen)
	unclaimed := t.judgeGone(seen)
	t.cleared = slices.Concat(t.targets, unclaimed)
	t.judgeUnclaimed(unclaimed)
	return nil
}

// judgeAnalysis reports whether the findings can be believed.
func (t *trial) judgeAnalysis(before, after *check.Report) bool {
	for _, report := range []*check.Report{before, after} {
		if report.Undecided != "" {
			t.object(Analysed, undecided(report.Undecided))
		}
	}
	for _, problem := range after.Broken {
		t.object(Analysed, problemFault(problem))
	}
	for _, dropped := range after.Dropped {
		t.warn("%s", dropped)
	}
	t.held[Analysed] = "the checks ran to their end and still read the code"
	return before.Undecided+after.Undecided == "" && len(after.Broken) == 0
}

// judgeSight objects to code that a check used to read, or ought to read, and does not.
func (t *trial) judgeSight(before, after *check.Report) {
	for _, name := range slices.Sorted(maps.Keys(before.Seen)) {
		seenBefore, seenAfter := before.Seen[name], after.Seen[name]
		kinds := map[string]bool{}
		for _, old := range slices.Sorted(maps.Keys(seenBefore)) {
			kinds[path.Ext(old)] = path.Ext(old) != ""
			if now, _ := t.diff.Forward(old, 0); now.Path != "" && !seenAfter[now.Path] {
				t.object(Analysed, Fault{
					Guard: "still-read", Result: Fail, Path: now.Path,
					Detail: name + " no longer reads this file", Remedy: "keep the code where the check reads it",
				})
			}
		}
		for _, change := range t.diff.Changes {
			file := t.diff.byNewPath[change.Path]
			if file == nil || !kinds[path.Ext(file.Path)] || seenAfter[file.Path] || seenBefore[file.OldPath] || source.IsTestData(file.Path) {
				continue
			}
			if t.judgedElsewhere(name, file.OldPath, before) {
				continue
			}
			if lines := source.RunnableChanges(file.Path, file.Before, file.After); len(lines) > 0 {
				t.object(Analysed, Fault{
					Guard: "still-read", Result: NeedsReview, Path: file.Path, Line: lines[0],
					Detail: name + " does not read this file, so it cannot judge the code here", Remedy: "put the code where the check reads it",
				})
			}
		}
	}
}

// judgedElsewhere reports whether a file that one check never read is another's business, as tests that
// ESLint reads and tsc does not. It is still no place for code that the first check complained of.
func (t *trial) judgedElsewhere(name, oldPath string, before *check.Report) bool {
	evaded := slices.ContainsFunc(before.Findings, func(f finding.Finding) bool { return f.Check == name && !t.untouched(f) })
	return (t.claim.byLinter() || !evaded) && slices.ContainsFunc(slices.Collect(maps.Values(before.Seen)), func(seen map[string]bool) bool { return seen[oldPath] })
}

func (t *trial) judgeSuppressed(before, after *check.Report) {
	for _, i := range t.diff.Follow(before.Suppressed, after.Suppressed).New {
		hidden := after.Suppressed[i]
		t.object(NoSuppression, Fault{
			Guard: "hidden-finding", Result: t.failOrReview(), Path: hidden.Path, Line: hidden.Line,
			Detail: fmt.Sprintf("a directive now hides %s: %s", hidden.Rule, brief(hidden.Message)),
			Remedy: "mend the code so that the directive has nothing more to hide",
		})
	}
}

func (t *trial) judgeNew(seen sightings) {
	claimed := map[string]bool{}
	for _, f := range t.targets {
		claimed[ruleOf(f)] = true
	}
	for _, i := range seen.New {
		f := seen.after[i]
		// An exempt path is no place to move a claimed finding to.
		if f.Exempt && !claimed[ruleOf(f)] || t.excusedAsFlaky(f) {
			continue
		}
		t.object(NothingNew, Fault{
			Result: Fail, Path: f.Path, Line: f.Line,
			Detail: fmt.Sprintf("new finding %s: %s", f.Rule, brief(f.Message)), Remedy: "mend this too",
		})
	}
	t.held[NothingNew] = "no check reports anything new"
}

// judgeGone objects to claimed findings that stay, and returns those that went unclaimed.
func (t *trial) judgeGone(seen sightings) (unclaimed []finding.Finding) {
	unseen := map[string]bool{}
	for _, f := range t.targets {
		unseen[f.ID] = true
	}
	for i, f := range seen.before {
		claimed := unseen[f.ID]
		delete(unseen, f.ID)
		switch successor := seen.Successor[i]; {
		case successor >= 0 && claimed:
			still := seen.after[successor]
			t.object(FindingGone, Fault{
				Result: Fail, Path: still.Path, Line: still.Line, Finding: f.ID,
				Detail: fmt.Sprintf("%s is still reported: %s", f.Rule, brief(still.Message)), Remedy: "remove its cause",
			})
		case successor < 0 && claimed && t.flakyRules.has(ruleOf(f)) && t.untouched(f):
			t.object(FindingGone, Fault{
				Result: Unknown, Path: f.Path, Finding: f.ID, Detail: f.Rule + " comes and goes by itself, and its line did not change",
			})
		case successor < 0 && !claimed:
			unclaimed = append(unclaimed, f)
		}
	}
	for _, f := range t.targets {
		if unseen[f.ID] {
			t.object(FindingGone, Fault{Result: Unknown, Path: f.Path, Finding: f.ID, Detail: f.Rule + " is not reported on the base this time"})
		}
	}
	if len(t.targets) == 0 {
		t.unjudged[FindingGone] = "no finding was named"
	} else {
		t.held[FindingGone] = text.Count(len(t.targets), "finding") + " gone"
	}
	return unclaimed
}

func ruleOf(f finding.Finding) string { return f.Check + "/" + f.Rule }

func brief(message string) string { return text.Clip(text.Line(message), 300) }
