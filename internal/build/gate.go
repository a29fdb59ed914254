package build

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/build/answer"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/provider"
)

// judge puts the stage's file, as it now stands, before its gate.
func (j *job) judge(ctx context.Context, in input) error {
	gate, hash := j.role().Gates[j.Stage], in.Files[j.file(j.Stage)]
	asked := in.approves() && j.Visit.Waiting || in.supplies() || j.Stage == Response && hash != "" && hash == j.Visit.Given
	if j.Visit.Waiting && !asked && (gate.Approver == Manual || hash == j.Visit.Held) {
		return nil
	}
	j.Visit.Given = ""
	if hash == "" {
		j.judgeNothing(asked, in)
		return nil
	}
	flaw, err := j.flaw(ctx, hash)
	if err != nil {
		return err
	}
	declaration, err := j.declaration(hash)
	switch {
	case err != nil:
		return err
	case flaw != "":
		j.refuse(byEngine, hash, flaw)
	case declaration != "" && (!asked || hash != j.Visit.Held):
		j.ask(hash, declaration)
	case j.Stage == Prompt && in.supplies():
		j.pass(byPerson, hash, in)
		j.Visit.Given = in.Files[j.file(Response)]
	case asked && (!gate.byModel() || hash == j.Visit.Held):
		j.pass(byPerson, hash, in)
	case gate.Approver == Skip:
		j.pass(Skip, hash, in)
	case gate.Approver == Manual:
		j.wait("")
	default:
		return j.askApprover(ctx, gate, hash, in)
	}
	return nil
}

// judgeNothing is judge for a file that is missing or blank.
func (j *job) judgeNothing(asked bool, in input) {
	switch {
	case j.Stage == Prompt, j.role().Provider != Manual && asked && !in.supplies():
		j.proceed(writing)
	case asked:
		j.hold("", "the answer is empty: save it as "+j.file(Response)+", or give it with --response")
	default:
		j.hold("", "")
	}
}

// flaw says why a response cannot be used, whoever approves it.
func (j *job) flaw(ctx context.Context, hash string) (string, error) {
	if j.Stage == Prompt || j.Phase == Plan {
		return "", nil
	}
	var err error
	if j.Phase == Review {
		_, err = j.verdict(hash)
	} else {
		_, err = j.extract(ctx, hash)
	}
	if flaw, ok := errors.AsType[unusable](err); ok {
		return string(flaw), nil
	}
	return "", err
}

var declarations = map[answer.Kind]string{
	answer.Refactor: "the plan declares a refactor: no test has to show anything new, and the code must do what it did; approve accepts that",
	answer.Docs:     "the plan declares a change to docs: no test has to show anything new, and no code may change; approve accepts that",
}

// declaration is what a person must be told of a plan that asks for less than a test, whoever keeps its gate.
func (j *job) declaration(hash string) (string, error) {
	if j.Phase != Plan || j.Stage != Response {
		return "", nil
	}
	plan, err := j.folder.text(hash)
	return declarations[answer.KindOf(plan)], err
}

// unusable is the error for a response that must be written again.
type unusable string

func (u unusable) Error() string { return string(u) }

func (j *job) verdict(hash string) (answer.Verdict, error) {
	review, err := j.folder.text(hash)
	if err != nil {
		return answer.Verdict{}, err
	}
	verdict, err := answer.Review(review)
	if err != nil {
		return verdict, unusable(err.Error())
	}
	return verdict, nil
}

func (j *job) takeReview(hash string) error {
	verdict, err := j.verdict(hash)
	if err != nil {
		return err
	}
	j.lastRound().Review, j.lastRound().Verdict = hash, &verdict
	j.watch(j.file(Response), hash, j.Position)
	if verdict.Pass {
		j.move(passed)
	} else {
		j.move(failed)
	}
	return nil
}

func (j *job) decide(approve bool, by, hash, feedback string) {
	j.decision = &Decision{Position: j.Position, Approved: approve, By: by, Feedback: feedback, File: j.file(j.Stage), SHA256: hash}
}

func (j *job) pass(by, hash string, in input) {
	note := ""
	if in.approves() {
		note = in.Command.Feedback
	}
	j.decide(true, by, hash, note)
	j.Visit.Passed = j.decision
	j.proceed(acting)
	j.emit(run.ApprovalGranted, j.decision.File)
	j.emit(run.ArtifactApproved, j.decision.File)
}

// refuse is a rejection by anyone but a person. A model's own answer goes back while it has retries left.
func (j *job) refuse(by, hash, feedback string) {
	j.decide(false, by, hash, feedback)
	if j.Stage == Response && hash == j.Visit.Draft.Hash && j.Visit.Retries < j.role().Gates[Response].MaxRetries {
		j.Visit.Retries++
		j.sendBack(hash, feedback)
		return
	}
	if by != byEngine {
		feedback = fmt.Sprintf("%s rejected the %s: %s", by, j.Stage, feedback)
	}
	j.hold(hash, feedback)
}

// reject is a person's rejection. The reason for which the answer was held goes back with it.
func (j *job) reject(in input) {
	hash, feedback := in.Files[j.file(j.Stage)], in.Command.Feedback
	j.decide(false, byPerson, hash, feedback)
	if j.Stage == Prompt {
		j.Visit.Prompt = hash
	} else if hash != "" && hash == j.Visit.Held && j.Visit.Reason != "" {
		feedback += "\n\nAlso: " + j.Visit.Reason
	}
	j.Visit.Retries = 0
	j.sendBack(hash, feedback)
}

func (j *job) sendBack(hash, feedback string) {
	j.Visit.Feedback = append(j.Visit.Feedback, feedback)
	if j.Stage == Response && hash != "" {
		j.Visit.Rejected = hash
	}
	j.Visit.Draft, j.Visit.Given, j.Visit.Offered = draft{}, "", ""
	j.proceed(writing)
}

func (j *job) askApprover(ctx context.Context, gate Gate, hash string, in input) error {
	model, err := j.model(gate.Approver)
	if err != nil {
		return err
	}
	question, err := j.gatePrompt(ctx, gate, hash)
	if err != nil {
		return err
	}
	key := fmt.Sprintf("gate-%s-%s-%d-%.12s", j.Phase, j.Stage, j.Requests, hash)
	reply, err := model.Ask(ctx, key, provider.Request{
		Job: Job, Role: "approver", System: approverSystem, Messages: []provider.Message{{From: provider.User, Text: question}},
	})
	if errors.Is(err, agent.ErrOverBudget) {
		j.hold(hash, "the approver was not asked: "+err.Error())
		return nil
	}
	if errors.Is(err, agent.ErrNoReply) {
		j.hold(hash, "the approver could not judge it: "+err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	decision := answer.Decide(strings.ReplaceAll(reply.Message.Text, "\r\n", "\n"))
	if decision.Approved && reply.Stop == provider.Finished {
		j.pass(gate.Approver, hash, in)
		return nil
	}
	if decision.Approved {
		decision.Feedback = "its reply was cut short"
	}
	file, isPrompt := j.file(j.Stage), j.Stage == Prompt
	j.refuse(gate.Approver, hash, decision.Feedback)
	switch {
	case decision.Suggestion == "" || !gate.AllowRewrite:
	case isPrompt:
		j.Visit.Held, err = j.create(file, []byte(decision.Suggestion+"\n"))
	default:
		_, err = j.create(strings.TrimSuffix(file, "response.md")+"suggestion.md", []byte(decision.Suggestion+"\n"))
	}
	return err
}
