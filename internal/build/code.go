package build

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/deps"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/textdiff"
)

// code returns the project with all the code that was approved so far.
func (j *job) code() git.Tree {
	if len(j.Rounds) == 0 {
		return j.settings.Snapshot.Tree
	}
	return j.lastRound().Tree
}

// takeCode resolves the dependencies of approved code, and proves it. Only a person may agree to a
// download or pass what the proof wants reviewed, and only after being shown it.
func (j *job) takeCode(ctx context.Context, hash string) error {
	tree, err := j.extract(ctx, hash)
	if err != nil {
		return err
	}
	resolved, question, err := j.resolve(ctx, tree)
	if err != nil {
		return err
	}
	if tree = resolved.Tree; question != "" {
		j.ask(hash, question)
		return nil
	}
	if err := j.keep(ctx, fmt.Sprintf("iteration-%d", j.Iteration), tree); err != nil {
		return err
	}
	judged, err := run.Once(j.run, kindProof, proofKey(j.Iteration, tree), func() (*judgement, error) { return j.judgeCode(ctx, resolved) })
	if err != nil {
		return err
	}
	waived := judged.Verdict == proof.Review && j.Visit.Shown == tree && j.Visit.Passed.By == byPerson
	if judged.Verdict == proof.Review && !waived {
		j.Visit.Shown = tree
		j.ask(hash, "the proof wants a person to look at this; approve accepts it:\n"+everyFault(judged))
		return nil
	}
	if resolved.Dependencies == nil {
		resolved = resolution{}
	}
	added := round{Tree: tree, Draft: j.Visit.Draft, Resolved: resolved, Proved: judged.Verdict, Waived: waived}
	if err := j.addRound(ctx, added); err != nil {
		return err
	}
	j.watch(j.file(Response), hash, j.Position)
	j.Observer.Logf(run.Info, Job, "the code of iteration %d: %s", j.Iteration, judged.Verdict)
	if judged.Verdict == proof.Proved || waived {
		j.move(passed)
	} else {
		j.move(failed)
	}
	return nil
}

// everyFault is Explain with none left out, since a person accepts them all.
func everyFault(judged *judgement) string {
	var each []string
	for _, fault := range judged.Faults() {
		each = append(each, proof.Faults{fault}.Explain())
	}
	return strings.Join(each, "\n")
}

func proofKey(iteration int, tree git.Tree) string {
	return fmt.Sprintf("%d/%s", iteration, tree)
}

func (j *job) checkProfile(ctx context.Context, tree git.Tree) (proof.Obligation, error) {
	names := j.settings.Brief.CheckNames()
	obligation := proof.Obligation{Name: profileObligation, Result: proof.Skipped}
	if len(names) == 0 {
		return obligation, nil
	}
	files, err := j.Repo.Files(ctx, tree)
	if err != nil {
		return obligation, err
	}
	changes, err := j.changes(ctx, tree)
	if err != nil {
		return obligation, err
	}
	var written []string
	for _, change := range changes {
		if change.NewMode != 0 {
			written = append(written, change.Path)
		}
	}
	findings, err := j.settings.Brief.Check(files, written)
	obligation.Result, obligation.Detail = proof.Pass, strings.Join(names, ", ")
	for _, f := range findings {
		fault := proof.Fault{Guard: f.Rule, Result: proof.Fail, Path: f.Path, Line: f.Line, Detail: f.Message + " [" + f.Rule + "]"}
		obligation.Faults = append(obligation.Faults, fault)
		obligation.Result, obligation.Detail = proof.Fail, obligation.Faults[0].String()
	}
	return obligation, err
}

// evidence is Explain, but lists all of the profile's faults: each is short, and each must be mended.
func evidence(judged *judgement) string {
	if len(judged.Obligations) == 1 && judged.Obligations[0].Name == profileObligation {
		return listFaults(judged.Obligations[0])
	}
	return judged.Explain()
}

func listFaults(obligation proof.Obligation) string {
	lines := make([]string, len(obligation.Faults))
	for i, fault := range obligation.Faults {
		lines[i] = fault.String()
	}
	return strings.Join(lines, "\n")
}

func (j *job) changes(ctx context.Context, tree git.Tree) ([]git.Change, error) {
	return j.Repo.Diff(ctx, j.settings.Snapshot.Tree, tree)
}

func patchOf(changes []git.Change) string {
	var patch strings.Builder
	for _, change := range changes {
		if change.OldPath != change.Path {
			patch.WriteString(textdiff.Unified(change.OldPath, change.Before, nil))
			change.Before = nil
		}
		patch.WriteString(textdiff.Unified(change.Path, change.Before, change.After))
	}
	return patch.String()
}

// withLocksBrief leaves out the lines of lockfiles that a package manager wrote, which would crowd out the code.
func withLocksBrief(changes []git.Change, resolved resolution) []git.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool {
		return deps.IsLock(c.Path) && slices.Contains(resolved.Files, c.Path)
	})
}

// addRound writes every file that the build has touched into the iteration's code folder.
func (j *job) addRound(ctx context.Context, added round) error {
	changes, err := j.changes(ctx, added.Tree)
	if err != nil {
		return err
	}
	if added.Patch, err = j.folder.put([]byte(patchOf(withLocksBrief(changes, added.Resolved)))); err != nil {
		return err
	}
	if err := j.folder.setAside(j.codeFolder(), "earlier"); err != nil {
		return err
	}
	for _, change := range changes {
		added.Files = append(added.Files, change.Path)
		if change.NewMode == 0 {
			continue
		}
		if err := j.folder.write(j.codeFolder()+change.Path, change.After); err != nil {
			return err
		}
		j.emit(run.ArtifactCreated, j.codeFolder()+change.Path)
	}
	j.Rounds = append(j.Rounds, added)
	j.unwatch(Generate, Revise, Review)
	hash, err := j.store(j.codeFolder())
	j.watch(j.codeFolder(), hash, j.Position)
	return err
}
