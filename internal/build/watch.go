package build

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/answer"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

func (j *job) watch(file, hash string, gate Position) {
	if i := slices.IndexFunc(j.Watched, func(w watch) bool { return w.File == file }); i >= 0 {
		j.Watched[i].Hash = hash
		return
	}
	j.Watched = append(j.Watched, watch{File: file, Hash: hash, Gate: gate})
}

func (j *job) unwatch(gates ...Phase) {
	j.Watched = slices.DeleteFunc(j.Watched, func(w watch) bool { return slices.Contains(gates, w.Gate.Phase) })
}

func (j *job) adoptPlan(hash string, gate Position) error {
	plan, err := j.folder.blob(hash)
	if err != nil {
		return err
	}
	j.Plan = hash
	j.watch(planFile, hash, gate)
	_, err = j.create(planFile, plan)
	return err
}

// reconsider deals with a file that has changed since its approval. The command that comes upon
// the change was not about it, so only a later one counts.
func (j *job) reconsider(ctx context.Context, w watch, in input) error {
	hash := in.Files[w.File]
	if j.Changed == nil || j.Changed.File != w.File || in.Command == nil || in.approves() && hash == "" {
		j.Changed = &w
		return nil
	}
	j.decision = &Decision{Position: j.shownAt(), Approved: in.approves(), By: byPerson, Feedback: in.Command.Feedback, File: w.File, SHA256: hash}
	j.Changed = nil
	switch {
	case in.rejects():
		return j.restore(w)
	case w.Gate.Phase == Review || w.Gate.Phase.writesCode():
		return j.returnTo(ctx, w, in)
	}
	j.Observer.Emit(j.event(run.ArtifactApproved, j.decision.Position, w.File))
	j.watch(w.File, hash, w.Gate)
	if w.File == standardsFile {
		j.Standards = hash
	} else if err := j.adoptPlan(hash, w.Gate); err != nil {
		return err
	}
	j.move(amended)
	return nil
}

// restore puts an approved file back, and keeps the changed one beside it.
func (j *job) restore(w watch) error {
	files, err := w.files(j.folder.blob)
	if err != nil {
		return err
	}
	if err := j.folder.setAside(w.File, "rejected"); err != nil {
		return err
	}
	for name, hash := range files {
		content, err := j.folder.blob(hash)
		if err == nil {
			err = j.folder.write(w.File+name, content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// returnTo takes the build back to the gate of changed code or a changed review, and passes it
// there as a person's. Code is then proved and reviewed again.
func (j *job) returnTo(ctx context.Context, w watch, in input) error {
	j.Position, j.Visit = w.Gate, visit{}
	response := j.file(Response)
	j.unwatch(Review)
	j.lastRound().Review, j.lastRound().Verdict = "", nil
	if j.Phase.writesCode() {
		j.Visit.Draft = j.lastRound().Draft
		j.unwatch(j.Phase)
		j.Rounds = j.Rounds[:j.Iteration-1]
	}
	hash := in.Files[response]
	if isFolder(w.File) {
		var err error
		if hash, err = j.writeInHandEdits(ctx, w, in); err != nil {
			return err
		}
	}
	prompt, err := j.store(j.file(Prompt))
	j.Visit.Prompt = prompt
	j.proceed(judging)
	j.Visit.Given, j.Visit.Held = hash, hash
	return err
}

// writeInHandEdits adds what was done in the code folder to the response, where a later block wins,
// so that the response alone still says what the code is.
func (j *job) writeInHandEdits(ctx context.Context, w watch, in input) (string, error) {
	then, err := w.files(j.folder.blob)
	if err != nil {
		return "", err
	}
	now, err := watch{File: w.File, Hash: in.Files[w.File]}.files(j.folder.blob)
	if err != nil {
		return "", err
	}
	original, err := j.Repo.Files(ctx, j.settings.Snapshot.Tree)
	if err != nil {
		return "", err
	}
	edits := map[string][]byte{}
	for name := range then {
		if now[name] == "" {
			// Taking a file out of the folder takes back its change: one that the project lacks reads as nil.
			edits[name], _ = original.Read(name)
		}
	}
	for name, hash := range now {
		if hash != then[name] {
			if edits[name], err = j.folder.blob(hash); err != nil {
				return "", err
			}
		}
	}
	response, err := j.folder.text(in.Files[j.file(Response)])
	if err != nil {
		return "", err
	}
	blocks, err := j.blocks(edits)
	if err != nil {
		return "", err
	}
	return j.create(j.file(Response), []byte(strings.TrimSpace(response)+"\n\nEdited by hand in "+w.File+":\n"+blocks))
}

// blocks writes edits as an answer would, and notes their exact bytes in the draft.
func (j *job) blocks(edits map[string][]byte) (string, error) {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		hash, err := j.run.PutBlob(edits[name])
		if err != nil {
			return "", err
		}
		if j.Visit.Draft.Exact == nil {
			j.Visit.Draft.Exact = map[string]string{}
		}
		j.Visit.Draft.Exact[name] = hash
		out.WriteString("\n" + answer.File{Path: name, Content: text.Decode(edits[name]), Delete: edits[name] == nil}.Block())
	}
	return out.String(), nil
}
