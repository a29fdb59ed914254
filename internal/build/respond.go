package build

import (
	"context"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/run"
)

// window is how much of its exploring a model keeps in view; a build reads more than a fix does.
const window = 4 * agent.DefaultWindow

// writePrompt enters a phase, or adds a person's feedback to its prompt.
func (j *job) writePrompt(ctx context.Context) error {
	prompt, err := j.folder.text(j.Visit.Prompt)
	if err == nil && prompt == "" {
		prompt, err = j.enterPhase(ctx)
	}
	if err == nil {
		_, err = j.create(j.file(Prompt), []byte(prompt+feedbackSection(j.Visit.Feedback)))
	}
	j.Visit.Feedback = nil
	j.proceed(judging)
	return err
}

func (j *job) enterPhase(ctx context.Context) (prompt string, err error) {
	j.emit(run.PhaseEntered, "")
	if j.Standards == "" {
		if err := j.keep(ctx, "base", j.settings.Snapshot.Tree); err != nil {
			return "", err
		}
		if j.Standards, err = j.create(standardsFile, []byte(j.settings.Brief.Standards)); err != nil {
			return "", err
		}
		j.watch(standardsFile, j.Standards, Position{})
	}
	if j.Phase == Review {
		j.lastRound().Review, j.lastRound().Verdict = "", nil
		j.unwatch(Review)
	}
	// A response that is there already answers an earlier prompt.
	if err := j.folder.setAside(j.file(Response), "earlier"); err != nil {
		return "", err
	}
	return j.prompt(ctx)
}

// writeResponse clears a rejected answer away, and has the role's model answer, if it has one.
func (j *job) writeResponse(ctx context.Context, in input) error {
	prompt, err := j.promptWithFeedback()
	if err != nil {
		return err
	}
	if len(j.Visit.Feedback) > 0 {
		if err := j.folder.write(j.file(Prompt), []byte(prompt)); err != nil {
			return err
		}
	}
	if j.Visit.Rejected != "" && in.Files[j.file(Response)] == j.Visit.Rejected {
		if err := j.folder.setAside(j.file(Response), "rejected"); err != nil {
			return err
		}
	}
	j.proceed(judging)
	if j.role().Provider == Manual || j.Visit.Given != "" {
		return nil
	}
	j.Visit.Draft = draft{}
	response, shortfall, err := j.converse(ctx, prompt)
	if err != nil {
		return err
	}
	j.Visit.Draft.Hash, err = j.create(j.file(Response), []byte(response))
	if shortfall != "" {
		j.hold(j.Visit.Draft.Hash, shortfall)
	}
	return err
}

// converse returns the model's answer, with any edits that it made through tools written out as files.
// A shortfall says why the answer may not be whole.
func (j *job) converse(ctx context.Context, prompt string) (response, shortfall string, err error) {
	role := j.role()
	model, err := j.model(role.Provider)
	if err != nil {
		return "", "", err
	}
	files, err := j.Repo.Files(ctx, j.code())
	if err != nil {
		return "", "", err
	}
	if err := j.provide(ctx, j.resolved()); err != nil {
		return "", "", err
	}
	id := fmt.Sprintf("%s-%d", phases[j.Phase].noun, j.Requests)
	session := codetools.New(j.toolProject(files), codetools.Task{ID: id, Verify: func(edits git.Edits) string {
		if len(edits) == 0 && j.Phase == Generate {
			return "you have written no file"
		}
		return ""
	}})
	tools := session.ReadingTools()
	if j.Phase.writesCode() {
		tools = session.Tools()
	}
	j.Observer.Logf(run.Info, Job, "asking the %s, %s", j.Phase.Role(), role.Provider)
	ending, err := model.Start(agent.Task{
		ID: id, Job: Job, Role: j.Phase.Role(), System: fmt.Sprintf(roleSystem, j.Phase.Role()), Prompt: prompt,
		Tools: tools, TextAnswer: true, MaxTurns: role.MaxTurns, MaxTokens: role.MaxTokens, Window: window,
	}).Run(ctx)
	if err != nil {
		return "", "", err
	}
	response, shortfall = j.readEnding(ending, session.Ending())
	j.Visit.Draft.Stands = j.Phase == Revise && ending.Reason == agent.Stopped && shortfall == ""
	edits := session.Edits()
	if len(edits) > 0 {
		if edits, err = j.Repair(ctx, files, edits); err != nil {
			return "", "", err
		}
	}
	blocks, err := j.blocks(edits)
	return strings.TrimSpace(response) + "\n" + blocks, shortfall, err
}

func (j *job) readEnding(ending agent.Ending, said codetools.Ending) (response, shortfall string) {
	who := "the " + j.Phase.Role()
	switch {
	case ending.Reason == agent.Answered && ending.CutOff:
		return ending.Text, fmt.Sprintf("%s's answer was cut off at its limit of tokens", who)
	case ending.Reason == agent.Answered:
		return ending.Text, ""
	case ending.Reason == agent.NoAction:
		return "", who + "'s answer is empty, or it declined"
	case ending.Reason != agent.Stopped:
		return "", fmt.Sprintf("%s did not finish: %s", who, ending.Reason)
	case said.Tool == codetools.ToolComplete && said.Summary == "":
		return "Done.", ""
	case said.Tool == codetools.ToolComplete:
		return said.Summary, ""
	}
	account := strings.Join(append(append([]string{said.Reason}, said.Constraints...), said.Alternatives...), "\n- ")
	return account, fmt.Sprintf("%s called %s: %s", who, said.Tool, account)
}

// toolProject has the tools judge all the code so far, as the proof will, and not only the latest edits.
func (j *job) toolProject(files *git.Files) codetools.Project {
	onAllCode := func(runner codetools.Runner, withProfile bool) codetools.Runner {
		return func(ctx context.Context, edits git.Edits, path string) (string, bool) {
			all, faults, err := j.sinceSnapshot(ctx, edits)
			switch {
			case err != nil:
				return err.Error(), false
			case withProfile && faults != "":
				return faults, false
			}
			return runner(ctx, all, path)
		}
	}
	return codetools.Project{Files: files, Embeddings: j.Embeddings, RunCheck: onAllCode(j.RunCheck, true), RunTests: onAllCode(j.RunTests, false)}
}

// sinceSnapshot restates edits to the code so far as edits to the snapshot, with what the profile's checks say of them.
func (j *job) sinceSnapshot(ctx context.Context, edits git.Edits) (all git.Edits, faults string, err error) {
	tree, err := j.Repo.Write(ctx, j.code(), edits)
	if err != nil {
		return nil, "", err
	}
	changes, err := j.changes(ctx, tree)
	if err != nil {
		return nil, "", err
	}
	if err := j.checkAgreed(ctx, tree, changes); err != nil {
		return nil, "", err
	}
	all = git.Edits{}
	for _, change := range changes {
		if _, isReused := all[change.OldPath]; !isReused {
			all[change.OldPath] = nil
		}
		all[change.Path] = change.After
	}
	obligation, err := j.checkProfile(ctx, tree)
	return all, listFaults(obligation), err
}
