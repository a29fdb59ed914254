package fix

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
)

// startAtBase makes the base's findings the tip's. The chosen ones may carry a saved report's edits.
func (j *Job) startAtBase(all, chosen []finding.Finding) {
	j.tipFindings, j.atTip = slices.Clone(all), make(map[string]int, len(all))
	for i, f := range all {
		j.atTip[f.ID] = i
	}
	for _, f := range chosen {
		j.tipFindings[j.atTip[f.ID]] = f
	}
}

// current returns what a finding of the base has become at the tip, or nil if it is gone.
func (j *Job) current(id string) *finding.Finding {
	if i, there := j.atTip[id]; there {
		return &j.tipFindings[i]
	}
	return nil
}

// moveTip follows the findings and the proved patches to another tree.
func (j *Job) moveTip(ctx context.Context, tree git.Tree, findings []finding.Finding) error {
	diff, err := j.diff(ctx, j.ledger.Tip, tree)
	if err != nil {
		return err
	}
	j.followFindings(diff, findings)
	for _, l := range j.ledger.Landings {
		l.follow(diff)
	}
	j.ledger.Tip = tree
	return nil
}

func (j *Job) followFindings(diff *proof.Diff, findings []finding.Finding) {
	successors := diff.Follow(j.tipFindings, findings).Successor
	for id, i := range j.atTip {
		if j.atTip[id] = successors[i]; successors[i] < 0 {
			delete(j.atTip, id)
		}
	}
	j.tipFindings = findings
}

// land moves the tip to a settlement's tree, and credits each finding that went to a patch.
func (j *Job) land(ctx context.Context, base *sources, patches []*patch, settled *settlement) error {
	var proved []int
	for i, r := range settled.Rulings {
		if r.Verdict == proof.Proved {
			proved = append(proved, i)
		}
	}
	if len(proved) == 0 {
		return nil
	}
	before := map[*entry]*finding.Finding{}
	for _, e := range j.ledger.Entries {
		if f := j.current(e.ID); f != nil {
			before[e] = f
		}
	}
	if err := j.moveTip(ctx, settled.Tree, settled.Findings); err != nil {
		return err
	}
	numbers := map[int]int{}
	landings, err := j.landingsOf(ctx, base, patches, settled)
	if err != nil {
		return err
	}
	slices.SortStableFunc(proved, func(a, b int) int { return settled.Rulings[a].Layer - settled.Rulings[b].Layer })
	for _, i := range proved {
		j.ledger.Landings = append(j.ledger.Landings, landings[i])
		numbers[i] = len(j.ledger.Landings)
		for _, id := range patches[i].Findings {
			if j.current(id) == nil {
				j.ledger.entry(id).Landing = numbers[i]
			}
		}
	}
	places := layOut(base, patches, proved)
	for e, was := range before {
		if e.fixed() || j.current(e.ID) != nil {
			continue
		}
		likeliest := slices.IndexFunc(proved, func(i int) bool { return patches[i].Rule == e.Rule })
		e.Landing = numbers[proved[max(likeliest, 0)]]
		if near := places.at(proof.Span{Path: was.Path, First: was.Line, Last: was.Line}); len(near) > 0 {
			e.Landing = numbers[near[0]]
		}
	}
	return nil
}

// landingsOf returns, by patch, each proved one as it was made in its layer.
func (j *Job) landingsOf(ctx context.Context, base *sources, patches []*patch, settled *settlement) (map[int]*landing, error) {
	bases, trees := []*sources{base}, append(slices.Clone(settled.Layers), settled.Tree)
	for _, tree := range settled.Layers {
		files, err := j.sources(ctx, tree)
		if err != nil {
			return nil, err
		}
		bases = append(bases, files)
	}
	landings := map[int]*landing{}
	for i, r := range settled.Rulings {
		if r.Verdict != proof.Proved {
			continue
		}
		p := *patches[i]
		if r.Layer > 0 {
			p.Edits = r.Edits
		}
		landings[i] = &landing{patch: p, grade: r.grade, Base: bases[r.Layer].Tree(), Tree: trees[r.Layer], Diff: bases[r.Layer].diff(&p)}
	}
	return landings, nil
}
