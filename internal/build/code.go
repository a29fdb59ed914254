package build

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/build/answer"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

// profileObligation holds the profile's mechanical checks, beside the obligations of the proof.
const profileObligation = "profile"

// code returns the project with all the code that was approved so far.
func (j *job) code() git.Tree {
	if len(j.Rounds) == 0 {
		return j.settings.Snapshot.Tree
	}
	return j.lastRound().Tree
}

// extract returns the tree that a response makes of the code so far, or fails with unusable.
func (j *job) extract(ctx context.Context, hash string) (git.Tree, error) {
	response, err := j.folder.text(hash)
	if err != nil {
		return "", err
	}
	current, err := j.Repo.Files(ctx, j.code())
	if err != nil {
		return "", err
	}
	files, err := answer.Files(response, func(path string) bool { return current.Mode(path) != 0 || j.Visit.Draft.Exact[path] != "" })
	if err != nil {
		return "", unusable(err.Error())
	}
	edits, substantial := git.Edits{}, j.Visit.Draft.Stands
	for _, file := range files {
		if edits[file.Path], err = j.bytesOf(file, current); err != nil {
			return "", err
		}
		substantial = substantial || file.Delete || file.Content != ""
	}
	if !substantial {
		return "", unusable("the answer holds no files: a file is a fenced block whose first line is a comment with only its path, and then its content")
	}
	tree, err := j.Repo.Write(ctx, j.code(), edits)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", unusable(err.Error())
	case tree == j.settings.Snapshot.Tree:
		return "", unusable("the answer leaves the project as it was")
	}
	return tree, nil
}

// bytesOf returns what a block stands for: a tool's exact edit, or else its text saved as the file was.
func (j *job) bytesOf(file answer.File, current *git.Files) ([]byte, error) {
	if file.Delete {
		return nil, nil
	}
	if hash := j.Visit.Draft.Exact[file.Path]; hash != "" {
		exact, err := j.folder.blob(hash)
		if err != nil || answer.Trimmed(text.Decode(exact)) == file.Content {
			return append([]byte{}, exact...), err
		}
	}
	old, _ := current.Read(file.Path) // A new file has no habits.
	if file.Content == "" && !isBlank(old) {
		return nil, unusable(fmt.Sprintf("the block for %s is empty: write the whole file, or delete: before its path to remove it", file.Path))
	}
	if answer.Trimmed(text.Decode(old)) == file.Content {
		return append([]byte{}, old...), nil
	}
	content := file.Content
	if crlf := bytes.Count(old, []byte("\r\n")); 2*crlf > bytes.Count(old, []byte("\n")) {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	if bytes.HasPrefix(old, []byte("\ufeff")) {
		content = "\ufeff" + content
	}
	return []byte(content), nil
}

// takeCode proves approved code. Only a person may pass what the proof wants reviewed, and only
// after being shown why.
func (j *job) takeCode(ctx context.Context, hash string) error {
	tree, err := j.extract(ctx, hash)
	if err != nil {
		return err
	}
	if err := j.keep(ctx, fmt.Sprintf("iteration-%d", j.Iteration), tree); err != nil {
		return err
	}
	judged, err := run.Once(j.run, kindProof, proofKey(j.Iteration, tree), func() (*proof.Proof, error) { return j.prove(ctx, tree) })
	if err != nil {
		return err
	}
	waived := judged.Verdict == proof.Review && j.Visit.Shown == tree && j.Visit.Passed.By == byPerson
	if judged.Verdict == proof.Review && !waived {
		j.Visit.Shown = tree
		j.hold(hash, "the proof wants a person to look at this; approve accepts it:\n"+evidence(judged))
		return nil
	}
	if err := j.addRound(ctx, round{Tree: tree, Draft: j.Visit.Draft, Proved: judged.Verdict, Waived: waived}); err != nil {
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

func proofKey(iteration int, tree git.Tree) string {
	return fmt.Sprintf("%d/%s", iteration, tree)
}

// prove starts no tool for code that the profile's checks refuse. It fails where the proof is
// undecided, so that resume tries again.
func (j *job) prove(ctx context.Context, tree git.Tree) (*proof.Proof, error) {
	obligation, err := j.checkProfile(ctx, tree)
	if err != nil {
		return nil, err
	}
	if obligation.Result == proof.Fail {
		return &proof.Proof{Verdict: proof.Refused, Policy: proof.Change, Obligations: []proof.Obligation{obligation}, Grade: proof.Grade{Evidence: proof.Untested, Untested: []proof.Line{}}}, nil
	}
	j.Observer.Logf(run.Info, Job, "running the checks and tests")
	judged, err := j.Prove(ctx, tree)
	if err != nil {
		return nil, err
	}
	if judged.Verdict == proof.Undecided {
		return nil, fmt.Errorf("the proof is undecided: %s", judged.Explain())
	}
	if obligation.Result == proof.Pass {
		judged.Obligations = append(judged.Obligations, obligation)
	}
	return judged, nil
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
		obligation.Faults = append(obligation.Faults, proof.Fault{Result: proof.Fail, Path: f.Path, Line: f.Line, Detail: f.Message + " [" + f.Rule + "]"})
		obligation.Result, obligation.Detail = proof.Fail, obligation.Faults[0].String()
	}
	return obligation, err
}

// evidence is Explain, but lists all of the profile's faults: each is short, and each must be mended.
func evidence(judged *proof.Proof) string {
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

// addRound writes every file that the build has touched into the iteration's code folder.
func (j *job) addRound(ctx context.Context, added round) error {
	changes, err := j.changes(ctx, added.Tree)
	if err != nil {
		return err
	}
	if added.Patch, err = j.folder.put([]byte(patchOf(changes))); err != nil {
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
