package build

import (
	"github.com/pawl/pawl/internal/build/answer"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
)

// The kinds of record that this package writes.
const (
	kindStep       = "build-step"
	kindProof      = "build-proof"
	kindResolution = "build-resolution"
)

// A stepRecord is one step: what it was given, and what came of it.
type stepRecord struct {
	Input    input     `json:"input"`
	Decision *Decision `json:"decision,omitempty"`
	State    state     `json:"state"`
}

// An input is all that a step learns of what a person has done.
type input struct {
	Command *command `json:"command,omitempty"`
	// Files maps the names of files in the run's folder to their blobs. A blank file has none.
	Files map[string]string `json:"files"`
}

type command struct {
	Approve  bool   `json:"approve"`
	Feedback string `json:"feedback,omitempty"`
	// Supplied says that the command brought the response with it.
	Supplied bool `json:"supplied,omitempty"`
}

func (in input) approves() bool { return in.Command != nil && in.Command.Approve }
func (in input) rejects() bool  { return in.Command != nil && !in.Command.Approve }
func (in input) supplies() bool { return in.Command != nil && in.Command.Supplied }

// A duty is what the next step does at a stage.
type duty string

const (
	writing duty = "write" // the prompt, or the model's response
	judging duty = "judge" // at the gate
	acting  duty = "act"   // on what the gate has passed
)

// state is where a build stands. Texts are named by the hashes of their blobs.
type state struct {
	Position
	Due duty `json:"due"`
	// Requests counts the responses asked for, which gives each conversation a key of its own.
	Requests int   `json:"requests,omitempty"`
	Visit    visit `json:"visit,omitzero"`

	Standards string  `json:"standards,omitempty"`
	Plan      string  `json:"plan,omitempty"`
	Rounds    []round `json:"rounds,omitempty"`
	// Agreed is the key of the change of dependencies to which a person last said yes.
	Agreed string `json:"agreed,omitempty"`

	// Watched are the approved files on which the result still depends, and Changed is one that no
	// longer has its hash. Nothing else happens until a person has answered for it.
	Watched []watch `json:"watched,omitempty"`
	Changed *watch  `json:"changed,omitempty"`

	Commit string `json:"commit,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Ended is run.Done or run.Failed, once the build is over.
	Ended run.Status `json:"ended,omitempty"`
}

// A visit is the part of the state that lasts for one stage.
type visit struct {
	// Prompt is the prompt as a person last approved or rejected it.
	Prompt string `json:"prompt,omitempty"`
	Draft  draft  `json:"draft,omitzero"`
	// Given is a response that came with the approval of its prompt.
	Given string `json:"given,omitempty"`

	Waiting bool   `json:"waiting,omitempty"`
	Reason  string `json:"reason,omitempty"`
	// Asks says that the reason is a question for a person, and no flaw.
	Asks bool `json:"asks,omitempty"`
	// Offered is the key of a change of dependencies that has been put before a person.
	Offered string `json:"offered,omitempty"`
	// Held is a text that only a person may pass.
	Held string `json:"held,omitempty"`
	// Shown is a tree whose proof asks for a review, and has been put before a person.
	Shown  git.Tree  `json:"shown,omitempty"`
	Passed *Decision `json:"passed,omitempty"`

	Feedback []string `json:"feedback,omitempty"`
	Rejected string   `json:"rejected,omitempty"`
	Retries  int      `json:"retries,omitempty"`
}

// A draft is a model's response as pawl wrote it down.
type draft struct {
	Hash string `json:"hash,omitempty"`
	// Exact maps paths to the bytes that their blocks stand for, since a block loses some whitespace.
	Exact map[string]string `json:"exact,omitempty"`
	// Stands says that a reviser submitted the code as it was.
	Stands bool `json:"stands,omitempty"`
}

// A round is one iteration's approved code, and what was made of it.
type round struct {
	Tree     git.Tree   `json:"tree"`
	Files    []string   `json:"files"`
	Patch    string     `json:"patch"`
	Draft    draft      `json:"draft,omitzero"`
	Resolved resolution `json:"resolved,omitzero"`

	Proved proof.Verdict `json:"proved"`
	// Waived says that a person accepted what the proof wanted reviewed.
	Waived  bool            `json:"waived,omitempty"`
	Review  string          `json:"review,omitempty"`
	Verdict *answer.Verdict `json:"verdict,omitempty"`
}

// A watch is an approved file, and the gate that approved it. The standards have no gate.
type watch struct {
	File string   `json:"file"`
	Hash string   `json:"hash"`
	Gate Position `json:"gate,omitzero"`
}

// A Decision is an answer at a gate.
type Decision struct {
	Position
	Approved bool `json:"approved"`
	// By is "person", "skip", a model, or "pawl" for an answer that could not be used.
	By       string `json:"by"`
	Feedback string `json:"feedback,omitempty"`
	// File is in the run's folder, and SHA256 is its hash when it was judged.
	File   string `json:"file"`
	SHA256 string `json:"sha256,omitempty"`
}

const (
	byPerson = "person"
	byEngine = "pawl"
)

func (s *state) waits() bool { return s.Visit.Waiting || s.Changed != nil }

func (s *state) wait(reason string) {
	s.Due, s.Visit.Waiting, s.Visit.Reason, s.Visit.Asks = judging, true, reason, false
}

// hold waits for a person, whoever the gate's approver is.
func (s *state) hold(hash, reason string) {
	s.Visit.Held = hash
	s.wait(reason)
}

// ask is hold for a text that a person's approval lets through.
func (s *state) ask(hash, question string) {
	s.hold(hash, question)
	s.Visit.Asks = true
}

func (s *state) proceed(next duty) {
	s.Due, s.Visit.Waiting, s.Visit.Reason, s.Visit.Held, s.Visit.Asks = next, false, "", "", false
	if next == writing && s.Stage == Response {
		s.Requests++
	}
}

func (s *state) lastRound() *round { return &s.Rounds[len(s.Rounds)-1] }

// shownAt is the gate that a person is asked to answer.
func (s *state) shownAt() Position {
	if s.Changed != nil && s.Changed.Gate.Phase != "" {
		return s.Changed.Gate
	}
	return s.Position
}

// responseFile is where the answer to the gate at hand belongs.
func (s *state) responseFile() string {
	if s.Changed != nil && s.Changed.File == planFile {
		return planFile
	}
	return s.shownAt().file(Response)
}

func (s *state) reason() string {
	if s.Changed != nil {
		return s.Changed.File + " changed after it was approved: approve accepts the change, and reject undoes it"
	}
	return s.Visit.Reason
}

func load(h *run.History) (Settings, state, error) {
	var settings Settings
	if err := h.Settings(&settings); err != nil {
		return settings, state{}, err
	}
	var last stepRecord
	found, err := h.Find(kindStep, "", &last)
	if !found {
		last.State = state{Position: Position{Phase: Plan, Stage: Prompt, Iteration: 1}, Due: writing}
	}
	return settings, last.State, err
}
