package fix

import (
	"cmp"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/proof/shape"
	"github.com/pawl/pawl/internal/run"
)

// An Outcome is what became of a finding.
type Outcome string

// The outcomes.
const (
	Fixed     Outcome = "fixed"     // gone at the branch's tip
	Escalated Outcome = "escalated" // a person must decide
	Failed    Outcome = "failed"    // undecided, or stopped by a limit
	Skipped   Outcome = "skipped"   // never tried
)

// An Author is who proposed a patch.
type Author string

// The authors.
const (
	Linter Author = "linter"
	Model  Author = "model"
	// Engine wrote a config or directives, and never a fix.
	Engine Author = "engine"
)

// Result is the account of a run.
type Result struct {
	run.State
	// Branch is nil if nothing was fixed.
	Branch *string `json:"branch"`
	// Head is the user's commit when the run began, and Base is the commit below the fixes.
	// They differ when there was uncommitted work.
	Head    string `json:"head"`
	Base    string `json:"base"`
	Tip     string `json:"tip,omitempty"`
	Applied bool   `json:"applied"`
	Model   string `json:"model"`
	// Strict says that anything left unfixed makes the run's answer no.
	Strict bool `json:"strict"`

	Counts      Counts       `json:"counts"`
	Rules       []RuleCounts `json:"rules"`
	Findings    []Entry      `json:"findings"`
	Escalations []Escalation `json:"escalations"`
	Commits     []Commit     `json:"commits"`
	// Parts share the fixes out, if the run was asked to.
	Parts []Part `json:"parts"`
	// Series is the same for split runs that were asked the same.
	Series string `json:"series,omitempty"`
	// Adoption is given for a run of adopt.
	Adoption *Adoption `json:"adoption,omitempty"`
	// Shapes are the fixes grouped by likeness, in the order to read them. A run of an earlier release has none.
	Shapes []Shape `json:"shapes"`
	// ReadFirst are the fixes that need reading, in that order.
	ReadFirst []Reading `json:"read_first"`
	// Warnings qualify the whole run, such as that the tests never load the changed code.
	Warnings []string `json:"warnings"`
	proof.Judges
	Sandbox proof.Sandbox `json:"sandbox"`
	Effort  Effort        `json:"effort"`
}

// ExitCode returns the code with which the run ends the program.
func (r *Result) ExitCode() int {
	switch {
	case r.Counts.AllFailed():
		return failure.ExitUsage
	case r.Strict && r.Counts.Fixed < r.Counts.Found, r.Adoption != nil && r.Adoption.Judged && !r.Adoption.Complete():
		return failure.ExitNo
	}
	return 0
}

// Counts sorts findings by outcome; the last four add up to the first.
type Counts struct {
	Found     int `json:"found"`
	Fixed     int `json:"fixed"`
	Escalated int `json:"escalated"`
	Failed    int `json:"failed"`
	Skipped   int `json:"skipped"`
}

// AllFailed reports whether findings were tried, and every one of them failed.
func (c Counts) AllFailed() bool { return c.Failed > 0 && c.Fixed+c.Escalated == 0 }

// Plus returns the sum of two counts.
func (c Counts) Plus(d Counts) Counts {
	return Counts{c.Found + d.Found, c.Fixed + d.Fixed, c.Escalated + d.Escalated, c.Failed + d.Failed, c.Skipped + d.Skipped}
}

// RuleCounts are the counts of one rule.
type RuleCounts struct {
	Rule string `json:"rule"`
	Counts
}

// An Entry is a finding, placed as in the base, with what became of it.
type Entry struct {
	finding.Finding
	Outcome  Outcome        `json:"outcome"`
	By       Author         `json:"by"`
	Evidence proof.Evidence `json:"evidence"`
	Commit   string         `json:"commit"`
	Reason   string         `json:"reason"`
	// Untested are the changed lines, at the branch's tip, that no test ran.
	Untested []proof.Line `json:"untested,omitempty"`
	// These are as in proof.Grade. Witnesses are also given for a patch that waits because of them.
	Shortfall string          `json:"evidence_why,omitempty"`
	Inputs    int             `json:"inputs,omitempty"`
	Witnesses []proof.Witness `json:"witnesses,omitzero"`
	Read      *bool           `json:"read,omitempty"`
	ReadWhy   string          `json:"read_why,omitempty"`
	// Shape is the id of its fix's shape.
	Shape string `json:"shape,omitempty"`
	// Repeat says that no model was asked: the fix has the shape of one that a model made elsewhere.
	Repeat bool `json:"repeat,omitempty"`
	// Approved says that a person has read the fix.
	Approved bool `json:"approved,omitempty"`
	// Marked says that the branch hides the finding from its linter, and Suppressed is the reason if a person gave one.
	Marked     bool   `json:"marked,omitempty"`
	Suppressed string `json:"suppressed,omitempty"`
}

// A Cause is why an escalation needs a person.
type Cause string

// The causes.
const (
	ForReview  Cause = "review"     // the patch passed, but a person must look; approve can land it
	Refused    Cause = "refused"    // the proof refused the patch, and no try is left
	ModelAsked Cause = "escalate"   // the model asked for a person
	CannotFix  Cause = "cannot_fix" // the model gave up
	Disputed   Cause = "disputed"   // the model says that the finding is false or by design; approve adds a directive
)

// Approvable reports whether approval can settle an escalation of this cause.
func (c Cause) Approvable() bool { return c == ForReview || c == Disputed }

// An Escalation is the findings of one rule that need a person for one cause.
type Escalation struct {
	Cause Cause  `json:"cause"`
	Rule  string `json:"rule"`
	// Obligation is the one that did not hold, for ForReview and Refused.
	Obligation string `json:"obligation,omitempty"`
	// Reason is that of the first case.
	Reason   string   `json:"reason"`
	Findings []string `json:"findings"`
	Cases    []Case   `json:"cases"`
}

// A Case is one attempt within an escalation.
type Case struct {
	Findings      []string `json:"findings"`
	By            Author   `json:"by,omitempty"`
	Reason        string   `json:"reason"`
	Constraints   []string `json:"constraints"`
	Alternatives  []string `json:"alternatives"`
	FilesExamined []string `json:"files_examined"`
	// Patch is a unified diff of what was tried, and Output is what the proof said of it.
	Patch  string `json:"patch"`
	Output string `json:"output"`
	// Directive says that Patch is no fix, but shows the directive for a finding that is disputed.
	Directive bool `json:"directive,omitempty"`
	// Witnesses show how the patch changes behaviour, and Shape is the id of its shape.
	Witnesses []proof.Witness `json:"witnesses,omitempty"`
	Shape     string          `json:"shape,omitempty"`
	// Rejected says that a person turned the case down, perhaps with Feedback.
	Rejected bool   `json:"rejected"`
	Feedback string `json:"feedback,omitempty"`
}

// A Commit is one commit of fixes on the branch.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Rule    string `json:"rule"`
	By      Author `json:"by"`
	Fixed   int    `json:"fixed"`
}

// Effort counts how often the run started the checks and the test suite.
type Effort = proof.Effort

// A Landed is one proved patch, for reports.
type Landed struct {
	Findings []string `json:"findings"`
	Rule     string   `json:"rule"`
	By       Author   `json:"by"`
	Repeat   bool     `json:"repeat,omitempty"`
	Commit   string   `json:"commit"`
	// Its lines are as at the branch's tip.
	proof.Grade
	Place proof.Line  `json:"place"`
	Shape shape.Shape `json:"shape,omitzero"`
	// Diff is the patch as proposed, before imports and formatting were repaired.
	Diff string `json:"diff"`
}

// Plan is what a run would do, as far as can be told without doing it.
type Plan struct {
	DryRun bool `json:"dry_run"`
	// Branch is always nil, and Counts has every finding as skipped.
	Branch   *string        `json:"branch"`
	Counts   Counts         `json:"counts"`
	Model    string         `json:"model"`
	Checks   []string       `json:"checks"`
	Tests    []string       `json:"tests"`
	Rules    []PlannedRule  `json:"rules"`
	Findings []PlannedEntry `json:"findings"`
	// Estimate holds if every patch is proved at its first try.
	Estimate Estimate      `json:"estimate"`
	Warnings []string      `json:"warnings"`
	Sandbox  proof.Sandbox `json:"sandbox"`
}

// A PlannedRule counts the findings of one rule, and those with an edit that the run would try.
type PlannedRule struct {
	Rule     string `json:"rule"`
	Found    int    `json:"found"`
	WithEdit int    `json:"with_edit"`
	// Example is given for a rule that the user turned on.
	Example *Example `json:"example,omitempty"`
}

// A PlannedEntry is a finding, and whether the run would try the linter's edit for it.
type PlannedEntry struct {
	finding.Finding
	HasEdit bool `json:"has_edit"`
	// UnsafeEdit says that --unsafe-edits would add one.
	UnsafeEdit bool `json:"unsafe_edit"`
}

// An Estimate is what a run would cost.
type Estimate struct {
	Effort
	Requests     int `json:"requests"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// CostUSD is nil if the model's price is unknown.
	CostUSD *float64 `json:"cost_usd"`
	// The run stops at BudgetUSD or at BudgetTokens, whichever is set.
	BudgetUSD    float64 `json:"budget_usd,omitempty"`
	BudgetTokens int     `json:"budget_tokens,omitempty"`
	// CheckSeconds is how long the checks just took.
	CheckSeconds float64 `json:"check_seconds"`
}

// View returns the account of a run, as far as it has come.
func View(h *run.History) (*Result, error) {
	result := &Result{
		Rules: []RuleCounts{}, Findings: []Entry{}, Escalations: []Escalation{},
		Commits: []Commit{}, Shapes: []Shape{}, ReadFirst: []Reading{}, Warnings: []string{},
	}
	_, err := h.Find(kindResult, "", result)
	result.State = h.State()
	return result, cmp.Or(err, result.addParts(h))
}

// Patches returns the proved patches of a run, in the order of its commits.
func Patches(h *run.History) ([]Landed, error) {
	var patches []Landed
	_, err := h.Find(kindLanded, "", &patches)
	return patches, err
}
