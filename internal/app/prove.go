package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
)

// ProveOptions say what the working tree claims.
type ProveOptions struct {
	// Base is a revision or a tree's id. The default is HEAD.
	Base string
	// Findings select the fix policy, and name what must be gone.
	Findings []string
	// Enable names rules to turn on beside those of the config.
	Enable  []string
	Sandbox string
}

// Prove judges the working tree against a base, by the base's config.
func (a *App) Prove(ctx context.Context, options ProveOptions) (*proof.Proof, error) {
	project, err := a.OpenProject(ctx, ProjectOptions{Sandbox: options.Sandbox, Base: cmp.Or(options.Base, "HEAD")})
	if err != nil {
		return nil, err
	}
	defer project.Close()
	if _, err := project.enable(ctx, options.Enable); err != nil {
		return nil, err
	}
	if len(options.Findings) > 0 || project.Tests.Empty() {
		if err := project.Checks.Require(); err != nil {
			return nil, err
		}
	}
	a.Observer.Emit(run.Event{Type: run.PhaseEntered, Phase: "prove", Message: "Running the checks and tests, before and after"})
	claim := proof.Claim{Base: project.Base.Tree(), Tree: project.Snapshot.Tree, Policy: proof.Change}
	if claim.Tree, err = project.Repo.MarkChangedSubmodules(ctx, claim.Tree); err != nil {
		return nil, err
	}
	if len(options.Findings) > 0 {
		baseline, err := project.Prover.Baseline(ctx, claim.Base)
		if err != nil {
			return nil, err
		}
		claim.Policy = proof.Fix
		// A check that gave no answer cannot say which findings exist; the proof will be undecided.
		claim.Patches = make([]proof.Patch, 1)
		if claim.Patches[0].Findings, err = finding.Select(baseline.Findings, options.Findings); err != nil && baseline.Undecided == "" {
			return nil, err
		}
	}
	verdict, err := project.Prover.ProveNoted(ctx, claim, a.notebook(project, options))
	if err == nil {
		a.Observer.Emit(run.Event{Type: run.WorkflowCompleted, Phase: "prove"})
	}
	return verdict, err
}

func (a *App) notebook(p *Project, options ProveOptions) proof.Notebook {
	settings, _ := json.Marshal([]any{Version(), p.Base.Tree(), p.Repo.Dir, p.Config, a.User.Sandbox, p.Prover.Sandbox(), options.Enable, proc.ScrubbedEnv()})
	return proof.Notebook{File: filepath.Join(a.Store.ProjectDir(p.Repo.ID()), "base"), Key: fmt.Sprintf("%x", sha256.Sum256(settings))}
}
