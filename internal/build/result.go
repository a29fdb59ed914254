package build

import (
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/build/answer"
	"github.com/pawl/pawl/internal/build/bite"
	"github.com/pawl/pawl/internal/build/deps"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// A Result is the account of a build. Its texts are a model's or a person's, and untrusted.
type Result struct {
	run.State
	Position
	Profile       string            `json:"profile"`
	Title         string            `json:"title"`
	Inputs        map[string]string `json:"inputs"`
	MaxIterations int               `json:"max_iterations"`
	Workflow      Workflow          `json:"workflow"`
	Warnings      []string          `json:"warnings,omitempty"`

	// PromptFile and ResponseFile are those of the phase at hand. They are empty once it is complete.
	PromptFile   string `json:"prompt_file"`
	ResponseFile string `json:"response_file"`
	// ChangedFile is an approved file, or code folder, that has changed and waits for a person.
	ChangedFile string `json:"changed_file,omitempty"`

	// Asks says that last_error is a question that approve answers with a yes, and no flaw in the response.
	Asks bool `json:"asks,omitempty"`

	// Plan is the approved plan, if there is one yet.
	Plan       string      `json:"plan,omitempty"`
	Iterations []Iteration `json:"iterations"`
	// Judges are those of the last proof.
	proof.Judges
	// Decisions are the answers at all gates so far, oldest first.
	Decisions []Decision `json:"decisions"`
	// Hashes maps each approved file on which the result depends to its SHA-256.
	Hashes map[string]string `json:"hashes"`

	// Branch is nil until the build has made one.
	Branch  *string `json:"branch"`
	Commit  string  `json:"commit,omitempty"`
	Applied bool    `json:"applied,omitempty"`
}

// An Iteration is one approved writing of the code. Files and Patch are against the project as the build found it.
type Iteration struct {
	Number int          `json:"number"`
	Files  []string     `json:"files"`
	Patch  string       `json:"-"`
	Proof  *proof.Proof `json:"proof"`
	// Kind is what the plan declared. Bite is what came of breaking a feature's code.
	Kind answer.Kind  `json:"kind,omitempty"`
	Bite *bite.Result `json:"bite,omitempty"`
	// Deleted says what the code takes away: files, definitions and lines.
	Deleted      []string          `json:"deleted,omitempty"`
	Dependencies []deps.Dependency `json:"dependencies,omitempty"`
	// Waived says that a person accepted what the proof wanted reviewed.
	Waived bool `json:"waived,omitempty"`
	// Review is the reviewer's text without its verdict. Code that was refused has neither.
	Review  string          `json:"review,omitempty"`
	Verdict *answer.Verdict `json:"verdict,omitempty"`
}

// ExitCode is 1 for a build that used up its iterations.
func (r *Result) ExitCode() int {
	if r.Status == run.Failed {
		return failure.ExitNo
	}
	return 0
}

// View returns the account of a build, from its journal alone.
func View(h *run.History) (*Result, error) {
	settings, s, err := load(h)
	if err != nil {
		return nil, err
	}
	brief := settings.Brief
	r := &Result{
		State: h.State(), Position: s.shownAt(), Profile: brief.Profile, Title: brief.Title, Inputs: brief.Inputs,
		MaxIterations: settings.MaxIterations, Workflow: settings.Workflow, Warnings: slices.Concat(brief.Warnings, settings.Warnings),
		Iterations: []Iteration{}, Decisions: []Decision{}, Hashes: map[string]string{}, Commit: s.Commit, Asks: s.Visit.Asks,
	}
	if r.Phase != Complete {
		r.PromptFile, r.ResponseFile = filepath.Join(h.Dir, r.file(Prompt)), filepath.Join(h.Dir, s.responseFile())
	}
	if s.Changed != nil {
		r.ChangedFile = filepath.Join(h.Dir, s.Changed.File)
	}
	if s.Branch != "" {
		r.Branch, r.Applied = &s.Branch, settings.Apply && s.Ended == run.Done
		if notice := settings.Snapshot.UncommittedNotice(); notice != "" {
			r.Warnings = append(r.Warnings, notice)
		}
	}
	if r.Plan, err = storedText(h, s.Plan); err != nil {
		return nil, err
	}
	for i, round := range s.Rounds {
		iteration, err := round.view(h, i+1)
		if err != nil {
			return nil, err
		}
		r.Iterations = append(r.Iterations, iteration)
		if iteration.Proof != nil {
			r.Judges = iteration.Proof.Judges
		}
	}
	return r, r.addHistory(h)
}

func (r round) view(h *run.History, number int) (iteration Iteration, err error) {
	iteration = Iteration{Number: number, Files: r.Files, Waived: r.Waived, Verdict: r.Verdict, Dependencies: r.Resolved.Dependencies}
	judged, err := judgementOf(h, number, r.Tree)
	if err != nil {
		return iteration, err
	}
	iteration.Proof, iteration.Kind, iteration.Bite, iteration.Deleted = &judged.Proof, judged.Kind, judged.Bite, judged.Deleted
	if iteration.Patch, err = storedText(h, r.Patch); err != nil {
		return iteration, err
	}
	review, err := storedText(h, r.Review)
	iteration.Review = answer.Findings(review)
	return iteration, err
}

func (r *Result) addHistory(h *run.History) error {
	steps, err := run.All[stepRecord](h, kindStep)
	if err != nil {
		return err
	}
	var watched []watch
	for _, step := range steps {
		if step.Decision != nil {
			r.Decisions = append(r.Decisions, *step.Decision)
		}
		if step.State.Watched != nil {
			watched = step.State.Watched
		}
	}
	for _, w := range watched {
		files, err := w.files(h.Blob)
		if err != nil {
			return err
		}
		for name, hash := range files {
			r.Hashes[w.File+name] = hash
		}
	}
	return nil
}

func storedText(h *run.History, hash string) (string, error) {
	if hash == "" {
		return "", nil
	}
	content, err := h.Blob(hash)
	return text.Decode(content), err
}
