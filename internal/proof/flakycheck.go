package proof

import (
	"context"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
)

// sightings are the findings of both trees, matched.
type sightings struct {
	before, after []finding.Finding
	Matching
}

// steadyFindings matches the two reports. A finding that comes or goes where nothing was edited may be
// the linter's whim, so its check runs again before the patch is blamed or thanked for it.
func (t *trial) steadyFindings(ctx context.Context, before, after *check.Report) (sightings, error) {
	seen := sightings{before: before.Findings, after: after.Findings}
	for reruns := 0; ; reruns++ {
		seen.Matching = t.diff.Follow(seen.before, seen.after)
		doubt := t.doubts(seen)
		if reruns >= max(doubt.came, doubt.went) {
			t.lastCame.replace(doubt.symptoms)
			return seen, nil
		}
		var err error
		if reruns < doubt.came {
			if seen.before, err = t.checkAgain(ctx, t.claim.Base, doubt.checks, seen.before); err != nil {
				return seen, err
			}
		}
		if seen.after, err = t.checkAgain(ctx, t.claim.Tree, doubt.checks, seen.after); err != nil {
			return seen, err
		}
	}
}

// A doubt is how many reruns, and of which checks, the findings that came and those that went call for.
type doubt struct {
	came, went int
	checks     []string
	// symptoms stand for the findings that came on unedited lines.
	symptoms []string
}

func (d *doubt) about(f finding.Finding) {
	if !slices.Contains(d.checks, f.Check) {
		d.checks = append(d.checks, f.Check)
	}
}

func (t *trial) doubts(seen sightings) (d doubt) {
	for _, i := range seen.New {
		f := seen.after[i]
		from, kept := t.diff.Backward(f.Path, f.Line)
		if f.Exempt || t.excusedAsFlaky(f) {
			continue
		}
		if !kept {
			return doubt{} // The patch is at fault whatever else is so.
		}
		symptom := fmt.Sprint(t.claim.Base, ruleOf(f), from)
		switch d.symptoms = append(d.symptoms, symptom); {
		case t.lastCame.has(symptom):
			continue // It stood its reruns in the trial before this one, and here it is again.
		case t.diff.byNewPath[f.Path] == nil:
			d.came = 3
		default:
			d.came = max(d.came, t.rechecks)
		}
		d.about(f)
	}
	for _, f := range t.targets {
		if !t.untouched(f) || t.flakyRules.has(ruleOf(f)) {
			continue
		}
		reruns := t.rechecks - 1 // A caller that tries many trees asks Reappearing once, at its end.
		if t.diff.byOldPath[f.Path] == nil && len(t.diff.Changes) > 0 {
			reruns = 2
		}
		if reruns > 0 {
			d.went = max(d.went, reruns)
			d.about(f)
		}
	}
	return d
}

// checkAgain adds to known what a fresh run of some checks reports on the same tree, and marks the rules on
// which the two disagree.
func (t *trial) checkAgain(ctx context.Context, tree git.Tree, checks []string, known []finding.Finding) ([]finding.Finding, error) {
	again, err := t.runChecks(ctx, tree, check.Options{Fresh: true, Checks: checks})
	if err != nil || again.Undecided != "" || len(again.Broken) > 0 {
		return known, err
	}
	matching := NewDiff(nil).Follow(known, again.Findings)
	union := slices.Clip(known)
	for i, successor := range matching.Successor {
		if successor < 0 && slices.Contains(checks, known[i].Check) {
			t.flakyRules.add(ruleOf(known[i]))
		}
	}
	for _, i := range matching.New {
		t.flakyRules.add(ruleOf(again.Findings[i]))
		union = append(union, again.Findings[i])
	}
	return union, nil
}

// excusedAsFlaky reports whether a new finding is of a flaky rule, on a line that the patch left alone.
func (t *trial) excusedAsFlaky(f finding.Finding) bool {
	if _, kept := t.diff.Backward(f.Path, f.Line); !kept || !t.flakyRules.has(ruleOf(f)) {
		return false
	}
	t.warn("%s gives different findings for the same code; those on unchanged lines blame no patch", f.Rule)
	return true
}

func (t *trial) untouched(f finding.Finding) bool {
	_, kept := t.diff.Forward(f.Path, f.Line)
	return kept
}

// Reappearing returns the ids of those findings that the checks, run afresh, report on a tree after all.
// It is for findings that went with no patch of their own: diff leads from their tree to this one.
func (p *Prover) Reappearing(ctx context.Context, tree git.Tree, diff *Diff, before []finding.Finding) (map[string]bool, error) {
	var doubted doubt
	for _, f := range before {
		doubted.about(f)
	}
	again, err := p.runChecks(ctx, tree, check.Options{Fresh: true, Checks: doubted.checks})
	if err != nil {
		return nil, err
	}
	known, err := p.Check(ctx, tree)
	if err != nil {
		return nil, err
	}
	// What was reported all along is accounted for. It may be the twin of one that went.
	var extra []finding.Finding
	for _, i := range NewDiff(nil).Follow(known.Findings, again.Findings).New {
		extra = append(extra, again.Findings[i])
	}
	back := map[string]bool{}
	for i, successor := range diff.Follow(before, extra).Successor {
		if successor >= 0 {
			back[before[i].ID] = true
		}
	}
	return back, nil
}
