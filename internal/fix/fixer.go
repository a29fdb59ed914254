package fix

import (
	"context"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/check/split"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/textdiff"
)

const kindOffers = "fix-offers"

// Fixers runs the commands with which linters rewrite files. The methods are those of *proof.Prover.
type Fixers interface {
	Fixers() []string
	Rewrite(ctx context.Context, tree git.Tree, check string, unsafe bool) (edits git.Edits, warnings []string, err error)
}

// offers are what the fixers did to one tree, as patches.
type offers struct {
	Patches  []offer      `json:"patches"`
	Warnings []string     `json:"warnings,omitempty"`
	Effort   proof.Effort `json:"effort"`
}

// An offer is a split.Patch, with the ids that its findings have in the tree that it edits.
type offer struct {
	Findings []string        `json:"findings"`
	Edits    []textdiff.Edit `json:"edits"`
	Nearby   []textdiff.Edit `json:"nearby,omitempty"`
}

// byFinding returns the offers by the ids of their findings.
func (o offers) byFinding() map[string]*offer {
	byID := map[string]*offer{}
	for i := range o.Patches {
		for _, id := range o.Patches[i].Findings {
			byID[id] = &o.Patches[i]
		}
	}
	return byID
}

// askFixers returns what the fixers offer for the tip's findings, if an open one is still to be tried.
func (j *Job) askFixers(ctx context.Context) (map[string]*offer, error) {
	var wanted []finding.Finding
	for _, e := range j.ledger.open() {
		if f := j.current(e.ID); e.linterCase == nil && !j.mayTry(f.Fix) {
			wanted = append(wanted, *f)
		}
	}
	checks := fixersOf(j.Adviser, wanted)
	if len(checks) == 0 {
		return nil, nil
	}
	tip, fresh := j.ledger.Tip, j.offered != j.ledger.Tip
	made, err := run.Once(j.Run, kindOffers, string(tip), func() (offers, error) {
		j.enter("linter", "Running the linters' own fixers", 0)
		made, err := runFixers(ctx, j.Repo, j.Prover, j.Adviser, tip, j.tipFindings, checks, j.UnsafeEdits)
		made.Effort = j.Prover.TakeEffort()
		return made, err
	})
	if j.offered = tip; fresh {
		j.ledger.Effort = j.ledger.Effort.Plus(made.Effort)
	}
	j.ledger.warn(made.Warnings...)
	return made.byFinding(), err
}

// fixersOf names the checks that have a fixer and one of the findings.
func fixersOf(fixers Fixers, findings []finding.Finding) []string {
	return slices.DeleteFunc(fixers.Fixers(), func(name string) bool {
		return !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Check == name })
	})
}

// runFixers runs each check's fixer on a tree, and splits what it did among the tree's findings that went.
func runFixers(ctx context.Context, repo *git.Repo, prover Prover, fixers Fixers, tree git.Tree,
	findings []finding.Finding, checks []string, unsafe bool,
) (made offers, err error) {
	base, err := repo.Files(ctx, tree)
	if err != nil {
		return made, err
	}
	for _, name := range checks {
		contents, warnings, err := fixers.Rewrite(ctx, tree, name, unsafe)
		if err != nil {
			return made, err
		}
		if made.Warnings = append(made.Warnings, warnings...); len(contents) == 0 {
			continue
		}
		cleared, err := clearedBy(ctx, repo, prover, base, contents, findings)
		if err != nil {
			return made, err
		}
		cleared = slices.DeleteFunc(cleared, func(f finding.Finding) bool { return f.Check != name })
		var files []split.File
		for _, path := range slices.Sorted(maps.Keys(contents)) {
			before, _ := base.Read(path) // A fixer's new files are left out.
			files = append(files, split.File{Path: path, Before: before, After: contents[path]})
		}
		for _, p := range split.Patches(files, cleared) {
			o := offer{Edits: p.Edits, Nearby: p.Nearby}
			for _, i := range p.Findings {
				o.Findings = append(o.Findings, cleared[i].ID)
			}
			made.Patches = append(made.Patches, o)
		}
	}
	return made, nil
}

// clearedBy returns the findings that are gone once files have these contents. If one bad edit keeps the checks
// from saying, it returns those on a changed line, and leaves the rest to the proof.
func clearedBy(ctx context.Context, repo *git.Repo, prover Prover, base *git.Files, contents git.Edits,
	findings []finding.Finding,
) ([]finding.Finding, error) {
	tree, err := repo.Write(ctx, base.Tree(), contents)
	if err != nil {
		return nil, err
	}
	report, err := prover.Check(ctx, tree)
	if err != nil {
		return nil, err
	}
	diff := proof.NewDiff(proof.Changes(base, contents))
	believed := report.Undecided == "" && len(report.Broken) == 0
	var cleared []finding.Finding
	for i, successor := range diff.Follow(findings, report.Findings).Successor {
		if _, kept := diff.Forward(findings[i].Path, findings[i].Line); successor < 0 && (believed || !kept) {
			cleared = append(cleared, findings[i])
		}
	}
	return cleared, nil
}
