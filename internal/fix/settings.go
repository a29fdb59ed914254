package fix

import (
	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/check/mark"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
)

// DefaultJobs is how many model tasks run at once unless the user says otherwise.
const DefaultJobs = 4

// Options are what a user asks of a run.
type Options struct {
	// Paths are files or folders, relative to the project.
	Paths    []string `json:"paths,omitempty"`
	Findings []string `json:"findings,omitempty"`
	Rules    []string `json:"rules,omitempty"`
	// Enable names rules to turn on beside those of the config.
	Enable []string `json:"enable,omitempty"`
	// Adopt limits the run to those rules, and has its branch turn them on and mark what is left.
	Adopt bool `json:"adopt,omitempty"`
	// Severity is the least that counts.
	Severity finding.Severity `json:"severity,omitempty"`
	Limit    int              `json:"limit,omitempty"`

	Model    string  `json:"model,omitempty"`
	Jobs     int     `json:"jobs,omitempty"`
	MaxTurns int     `json:"max_turns,omitempty"`
	Budget   float64 `json:"budget,omitempty"`
	// AnyPrice lets a model with no price spend the Budget, which is then a share of the default one.
	AnyPrice bool `json:"any_price,omitempty"`

	UnsafeEdits bool           `json:"unsafe_edits,omitempty"`
	MinEvidence proof.Evidence `json:"min_evidence,omitempty"`
	ProveEach   bool           `json:"prove_each,omitempty"`
	Sandbox     string         `json:"sandbox,omitempty"`

	Branch string `json:"branch,omitempty"`
	Split  Split  `json:"split,omitempty"`
	Apply  bool   `json:"apply,omitempty"`
	Strict bool   `json:"strict,omitempty"`
}

// PricedBudget is the budget if it can only be kept with a price, and otherwise zero.
func (o Options) PricedBudget() float64 {
	if o.AnyPrice {
		return 0
	}
	return o.Budget
}

// Settings are all that a run depends on besides its trees, its tools and its replies.
type Settings struct {
	Options
	Snapshot git.Snapshot   `json:"snapshot"`
	Config   config.Project `json:"config"`
	// Marked is the tree of the user's files, if that has marks. The snapshot then has it without them.
	Marked git.Tree `json:"marked,omitempty"`
	// MarkedLines leads, for each such file, from its lines in the snapshot to the user's own.
	MarkedLines map[string]mark.Lines `json:"marked_lines,omitempty"`
	// Enabled are the rules that Enable names.
	Enabled check.Rules `json:"enabled,omitempty"`
	// Judges names the checks that judge patches, but whose findings are no backlog.
	Judges []string `json:"judges,omitempty"`
	// Rejected maps the id of each finding that a person turned down to the run where they did.
	Rejected map[string]string `json:"rejected,omitempty"`
	// Report, unless nil, limits the run to the findings of a saved report, and gives their edits.
	Report Findings `json:"report"`
}
