package proof

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/textdiff"
)

func (t *trial) gradeEvidence(ctx context.Context) error {
	passing := t.tested != nil && t.proof.obligation(Tests).Result != Skipped && !t.testsObjected()
	t.proof.Evidence = Equivalent
	for _, change := range t.diff.Changes {
		if change.OldMode == change.NewMode && source.Equivalent(change.Path, change.Before, change.After) {
			continue
		}
		if t.proof.Evidence == Equivalent {
			t.proof.Evidence = Tested
		}
		if !passing || !anyRan(t.tested.Coverage[change.Path]) && !t.isTest(change.Path) {
			t.proof.NeverRan = append(t.proof.NeverRan, change.Path)
		}
		// No run of the tests can show what a deleted file was for.
		if change.NewMode == 0 {
			t.proof.Evidence = Untested
		}
		for _, line := range t.unrunLines(change, passing) {
			t.proof.Evidence = Untested
			t.proof.Untested = append(t.proof.Untested, Line{Path: change.Path, Line: line})
		}
	}
	if !passing && t.proof.Evidence == Tested {
		t.proof.Evidence = Untested
	}
	if t.claim.Search || !passing {
		return nil
	}
	warning, err := t.Canary(ctx, t.claim.Base, t.claim.Tree)
	if warning != "" {
		t.proof.Warnings = slices.Insert(t.proof.Warnings, 0, warning)
	}
	return err
}

// unrunLines returns the changed lines that no passing test is known to have run.
func (t *trial) unrunLines(change git.Change, passing bool) []int {
	if change.NewMode == 0 || source.LanguageOf(change.Path, change.After) == source.Prose {
		return nil
	}
	var coverage map[int]bool
	measured := false
	if passing {
		coverage, measured = t.tested.Coverage[change.Path]
	}
	// Coverage tools leave the tests themselves out.
	if passing && !measured && t.isTest(change.Path) {
		return nil
	}
	lines := source.RunnableChanges(change.Path, change.Before, change.After)
	if anyRan(coverage) {
		file := source.Parse(change.Path, change.After)
		return slices.DeleteFunc(lines, func(line int) bool { return ranOrCannot(file, coverage, line) })
	}
	if len(lines) > 0 {
		return lines
	}
	// Only declarations changed, in a file where nothing ran.
	for _, hunk := range textdiff.Hunks(change.Before, change.After) {
		lines = append(lines, max(min(hunk.NewStart+1, hunk.NewEnd), 1))
	}
	return lines
}

// ranOrCannot reads coverage for one line. Some tools count a statement on its first line alone, and
// leave out what is marked as not to be covered, so a line that they omit may still be code that never ran.
func ranOrCannot(file *source.File, coverage map[int]bool, line int) bool {
	if ran, known := coverage[line]; known {
		return ran
	}
	s := file.Around(line)
	if s == nil {
		return true
	}
	for at := s.Line; at <= s.End; at++ {
		if ran, known := coverage[at]; known {
			return ran
		}
	}
	return s.Function() == nil || len(s.Binds()) > 0 && s.Kind != source.Function && !s.Tokens.Has("=")
}

func anyRan(coverage map[int]bool) bool {
	for _, ran := range coverage {
		if ran {
			return true
		}
	}
	return false
}

// Canary breaks the changed source files that coverage does not vouch for. It returns a warning if the
// tests do not notice: they then never load that code, or they load the user's original.
func (p *Prover) Canary(ctx context.Context, base, tree git.Tree) (warning string, err error) {
	intact, err := p.test(ctx, tree)
	if err != nil {
		return "", err
	}
	changes, err := p.Repo.Diff(ctx, base, tree)
	if err != nil {
		return "", err
	}
	canaries := git.Edits{}
	for _, c := range changes {
		if c.NewMode == 0 || source.IsTest(c.Path) || p.Tests.IsScript(c.Path) || anyRan(intact.Coverage[c.Path]) || source.Equivalent(c.Path, c.Before, c.After) {
			continue
		}
		if canary := testrun.Canary(c.Path, c.After); canary != nil {
			canaries[c.Path] = canary
		}
	}
	passed := namesWith(intact, testrun.Passed)
	if len(canaries) == 0 || len(passed) == 0 {
		return "", nil
	}
	brokenTree, err := p.Repo.Write(ctx, tree, canaries)
	if err != nil {
		return "", err
	}
	broken, err := p.runTests(ctx, brokenTree, testrun.Options{})
	if err != nil || len(broken.Broken) > len(intact.Broken) || !slices.Equal(namesWith(broken, testrun.Passed), passed) || len(broken.Tests) != len(intact.Tests) {
		return "", err
	}
	return fmt.Sprintf("the tests still pass with %s broken on purpose (the canary): they never load that code, or they load your original, so those changes are untested",
		someOf(slices.Sorted(maps.Keys(canaries)))), nil
}
