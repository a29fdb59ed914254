package build

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/bite"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
)

// judgeBite holds a feature to having a test that shows it. What a better test could mend is refused;
// what pawl cannot tell goes to a person.
func (j *job) judgeBite(ctx context.Context, g *judgement, plan string, tree git.Tree, changes []git.Change, removed *removal) (err error) {
	trial := &bite.Trial{Repo: j.Repo, Tree: tree, Changes: changes, IsTest: j.isTest, Keep: isAboutDependencies, Run: j.Prover.RunTests}
	gist, _, _ := strings.Cut(j.settings.Brief.Task, "\n\n")
	trial.Named, trial.Plan, trial.Alike = wordsOf(gist), plan, len(g.Witnesses) == 0 && g.Evidence == proof.Compared
	_, trial.Uncontained = j.Prover.Pool.Contained()
	if trial.Before, trial.After, err = j.Prover.TestReports(ctx, j.settings.Snapshot.Tree, tree); err != nil {
		return err
	}
	j.Observer.Logf(run.Info, Job, "breaking the new code, to see whether its tests notice")
	if g.Bite, err = trial.Judge(ctx); err != nil {
		return err
	}
	b, fault := g.Bite, proof.Fault{Result: proof.Fail}
	switch missed := b.With(bite.Missed); {
	case len(b.New) == 0:
		fault = j.untested(g, changes, removed)
	case b.Unshown != nil:
		fault.Detail = "the new tests still pass with " + someOf(b.Unshown) + " as it was before"
		fault.Remedy = "test an input on which the old and the new code differ, or leave a function as it was if it need not change"
	case b.Unchecked != nil:
		missed = slices.DeleteFunc(missed, func(b bite.Break) bool { return !slices.Contains(g.Bite.Unchecked, b.Function) })
		fault.Detail, fault.Output = "the new tests still pass when the result of "+someOf(b.Unchecked)+" is wrong", listBreaks(missed)
		fault.Remedy = "have a test call it, and compare what it returns or does with exactly what the task asks for"
	case b.Untried != nil && len(b.Biting) > 0:
		fault = proof.Fault{Result: proof.NeedsReview, Detail: "pawl ran out of breaks before it saw a test of " + someOf(b.Untried)}
	case len(b.Biting) > 0 && len(b.Breaks) > 0:
		g.add(biteObligation, fmt.Sprintf("%s failed without the change, and again when it was broken", someOf(b.Biting)))
		return nil
	case len(b.Biting) > 0 && !removed.addsFunction:
		g.add(biteObligation, fmt.Sprintf("%s failed a check without the change", someOf(b.Biting)))
		return nil
	case len(missed) > 0:
		fault.Detail, fault.Output = "the new tests ("+someOf(b.New)+") still pass when the new code is broken", listBreaks(missed)
		fault.Remedy = "have a test run the new code and check exactly what it does; failing to import or compile without it is not enough"
	case b.Unbroken != "":
		fault = proof.Fault{Result: proof.NeedsReview, Detail: "nothing shows that the new tests would notice wrong code: " + b.Unbroken}
	default:
		fault = proof.Fault{Result: proof.NeedsReview, Detail: "broken code made the new tests crash, or see that a result was missing, but never check a value"}
		fault.Output = listBreaks(b.Breaks)
	}
	g.add(biteObligation, "", fault)
	return nil
}

// untested is the fault of a change that no test depends on.
func (j *job) untested(g *judgement, changes []git.Change, removed *removal) proof.Fault {
	code := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return isDocument(c) || j.isTest(c.Path) })
	isProgram := func(c git.Change) bool {
		isQuestioned := slices.ContainsFunc(g.Faults(), func(f proof.Fault) bool { return f.Path == c.Path })
		return !isAboutDependencies(c.Path) && (source.LanguageOf(c.Path, c.After) != source.Other || !isQuestioned)
	}
	ask := func(detail string) proof.Fault { return proof.Fault{Result: proof.NeedsReview, Detail: detail} }
	switch {
	case len(code) == 0:
		return proof.Fault{
			Result: proof.Fail, Detail: "the change has no code: it is only documents, comments or tests",
			Remedy: "write the code that the task asks for, with a test. If it asks for none, a person can put " +
				`"Kind: docs" or "Kind: refactor" in ` + planFile,
		}
	case removed.planned != nil && !removed.addsFunction:
		return ask("the change removes " + someOf(removed.planned) + ", which the plan names; no test shows a removal")
	case j.Prover.Tests.Empty():
		return ask("the project has no tests that pawl can run, so nothing shows that the change works")
	case !slices.ContainsFunc(code, isProgram):
		return ask("only how the project is built has changed, and no test shows that")
	}
	return proof.Fault{
		Result: proof.Fail, Detail: "no test fails without the change",
		Remedy: "add a test that the project's test command runs, and that fails on the old code and passes on the new",
	}
}

func listBreaks(breaks []bite.Break) string {
	var lines []string
	for _, b := range breaks {
		lines = append(lines, text.Line(b.String()))
	}
	return strings.Join(lines, "\n")
}

func someOf(names []string) string {
	const shown = 4
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
