package build

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/profile"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/text"
)

// Job is the name of this job in a run.
const Job = "build"

// Besides a model, a role may be Manual, and an approver Manual or Skip.
const (
	Manual = "manual"
	Skip   = "skip"
)

const (
	// DefaultMaxIterations is how often code may be written, unless the user says otherwise.
	DefaultMaxIterations = 5
	defaultMaxTurns      = 40
	defaultRole          = "default"
)

// Settings are all that a build is made with. They are recorded, and hold for the whole run.
type Settings struct {
	Brief    *profile.Brief `json:"brief"`
	Snapshot git.Snapshot   `json:"snapshot"`
	// Config is the project's, with the profile's rules and protected files added.
	Config        config.Project `json:"config"`
	Workflow      Workflow       `json:"workflow"`
	MaxIterations int            `json:"max_iterations"`
	Budget        float64        `json:"budget,omitempty"`
	Sandbox       string         `json:"sandbox,omitempty"`
	// Branch is empty for one named after the run.
	Branch   string   `json:"branch,omitempty"`
	Apply    bool     `json:"apply,omitempty"`
	TaskID   string   `json:"task_id,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// A Workflow says who answers and who approves in each working phase.
type Workflow map[Phase]Role

// A Role holds the settings of one phase.
type Role struct {
	Provider  string         `json:"provider"`
	MaxTurns  int            `json:"max_turns"`
	MaxTokens int            `json:"max_tokens,omitempty"`
	Gates     map[Stage]Gate `json:"gates"`
}

// A Gate holds the settings of the approval that ends a stage.
type Gate struct {
	Approver     string `json:"approver"`
	MaxRetries   int    `json:"max_retries,omitempty"`
	AllowRewrite bool   `json:"allow_rewrite,omitempty"`
	Criteria     string `json:"criteria,omitempty"`
}

func (g Gate) byModel() bool { return g.Approver != Manual && g.Approver != Skip }

// Choices are what the user typed about a workflow. Each wins over the user's config.
type Choices struct {
	// Providers are entries of the form role:model.
	Providers  []string
	Model      string
	Approver   string
	MaxTurns   int
	MaxRetries *int
}

// NewWorkflow settles each phase's settings. It does not look at whether the models exist.
func NewWorkflow(choices Choices, user config.User) (Workflow, error) {
	byRole, err := parseRoles(choices.Providers)
	if err != nil {
		return nil, err
	}
	defaults, workflow := user.Workflow.Defaults, Workflow{}
	configured := map[Phase]config.Phase{Plan: user.Workflow.Plan, Generate: user.Workflow.Generate, Review: user.Workflow.Review, Revise: user.Workflow.Revise}
	typed := config.Gate{Approver: strings.TrimSpace(choices.Approver), MaxRetries: choices.MaxRetries}
	for _, phase := range Phases {
		own := configured[phase]
		role := Role{
			Provider:  strings.TrimSpace(cmp.Or(byRole[phase.Role()], byRole[defaultRole], choices.Model, own.Provider, defaults.Provider, user.Model)),
			MaxTurns:  cmp.Or(choices.MaxTurns, own.MaxTurns, defaults.MaxTurns, defaultMaxTurns),
			MaxTokens: cmp.Or(own.MaxTokens, defaults.MaxTokens),
			Gates: map[Stage]Gate{
				Prompt:   firstOf(typed, own.Prompt, own.Gate, defaults.Prompt, defaults.Gate),
				Response: firstOf(typed, own.Response, own.Gate, defaults.Response, defaults.Gate),
			},
		}
		if role.Provider == "" || role.Provider == providers.None {
			role.Provider = Manual
		}
		if err := role.validate(phase); err != nil {
			return nil, err
		}
		workflow[phase] = role
	}
	return workflow, nil
}

func parseRoles(entries []string) (map[string]string, error) {
	var known []string
	for _, phase := range Phases {
		known = append(known, phase.Role())
	}
	known = append(known, defaultRole)
	byRole := map[string]string{}
	for _, entry := range entries {
		role, model, _ := strings.Cut(entry, ":")
		role, model = strings.ToLower(strings.TrimSpace(role)), strings.TrimSpace(model)
		switch {
		case role == "" && model == "":
			continue
		case !slices.Contains(known, role):
			return nil, failure.Usage("unknown role %q in --providers", role).Try("%s", text.Suggest(role, known))
		case model == "":
			return nil, failure.Usage("--providers names no model for the %s", role).Try("write %s:MODEL", role)
		case byRole[role] != "" && byRole[role] != model:
			return nil, failure.Usage("--providers names two models for the %s", role).Try("keep one")
		}
		byRole[role] = model
	}
	return byRole, nil
}

// firstOf takes each setting from the first layer that has it.
func firstOf(layers ...config.Gate) Gate {
	gate := Gate{Approver: Manual}
	for _, layer := range slices.Backward(layers) {
		gate.Approver, gate.Criteria = cmp.Or(layer.Approver, gate.Approver), cmp.Or(layer.Criteria, gate.Criteria)
		gate.MaxRetries = *cmp.Or(layer.MaxRetries, &gate.MaxRetries)
		gate.AllowRewrite = *cmp.Or(layer.AllowRewrite, &gate.AllowRewrite)
	}
	return gate
}

func (r Role) validate(phase Phase) error {
	for _, gate := range r.Gates {
		if gate.Approver == providers.None {
			return failure.Usage("the approver of %s cannot be %s", phase, providers.None).Try("write %s, %s or a model", Skip, Manual)
		}
		if min(gate.MaxRetries, r.MaxTurns, r.MaxTokens) < 0 {
			return failure.Usage("a limit of the %s phase is negative", phase).Try("check its retries, turns and tokens")
		}
	}
	return nil
}

// Models lists each model that the workflow may call, once.
func (w Workflow) Models() []string {
	var specs []string
	for _, role := range w {
		if role.Provider != Manual {
			specs = append(specs, role.Provider)
		}
		for _, gate := range role.Gates {
			if gate.byModel() {
				specs = append(specs, gate.Approver)
			}
		}
	}
	slices.Sort(specs)
	return slices.Compact(specs)
}
