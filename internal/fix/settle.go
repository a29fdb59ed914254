package fix

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/fix/search"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/proof/shape"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/textdiff"
)

// A settlement is what the proof made of patches to one tree.
type settlement struct {
	// Tree holds the proved patches, and Findings are what the checks say of it.
	Tree     git.Tree `json:"tree"`
	Findings Findings `json:"findings"`
	// Rulings has one entry for each patch.
	Rulings []ruling `json:"rulings"`
	// Layers are the trees on the way to Tree. Patches that overlapped others edit one of these.
	Layers   []git.Tree   `json:"layers,omitempty"`
	Warnings []string     `json:"warnings,omitempty"`
	Effort   proof.Effort `json:"effort"`
}

// A ruling is the verdict on one patch. With none, the patch collided with another and was not tried.
type ruling struct {
	Verdict proof.Verdict `json:"verdict,omitempty"`
	// Obligation, Reason and Output say why the patch was not proved.
	Obligation string `json:"obligation,omitempty"`
	Reason     string `json:"reason,omitempty"`
	Output     string `json:"output,omitempty"`
	// Layer, counted from 1, is the tree that a proved patch edits if it overlapped others, and Edits are its edits there.
	Layer int             `json:"layer,omitempty"`
	Edits []textdiff.Edit `json:"edits,omitempty"`
	grade
}

// A grade is what is known of one patch. Its lines are those of the proved tree.
type grade struct {
	proof.Grade
	Place proof.Line  `json:"place,omitzero"`
	Shape shape.Shape `json:"shape,omitzero"`
}

// follow moves the grade's lines to a later tree.
func (g *grade) follow(diff *proof.Diff) {
	g.Place = wentTo(diff, g.Place)
	for i, line := range g.Untested {
		g.Untested[i] = wentTo(diff, line)
	}
	for i, note := range g.Notes {
		at := wentTo(diff, proof.Line{Path: note.Path, Line: note.Line})
		g.Notes[i].Path, g.Notes[i].Line = at.Path, at.Line
	}
}

func rulingOf(faults proof.Faults) ruling {
	r := ruling{Verdict: faults.Verdict(), Obligation: faults.Gravest().Obligation, Reason: faults.Reason(), Output: faults.Explain()}
	for _, fault := range faults {
		if fault.Witness != nil {
			r.Witnesses = append(r.Witnesses, *fault.Witness)
		}
	}
	return r
}

// settle proves patches together on the tip, and finds out which are at fault if that fails.
// Approved means that a person has looked, or will.
func (j *Job) settle(ctx context.Context, patches []*patch, approved bool) (*settlement, error) {
	encoded, err := json.Marshal([]any{j.ledger.Tip, patches, approved, j.answers})
	if err != nil {
		return nil, err
	}
	settled, err := run.Once(j.Run, kindSettlement, fmt.Sprintf("%x", sha256.Sum256(encoded)), func() (*settlement, error) {
		base, err := j.sources(ctx, j.ledger.Tip)
		if err != nil {
			return nil, err
		}
		settled, err := (&judge{Job: j, base: base, patches: patches, approved: approved, stayed: map[string]proof.Fault{}}).settle(ctx)
		if err != nil {
			return nil, err
		}
		settled.Effort = j.Prover.TakeEffort()
		for _, tree := range settled.Layers {
			err = errors.Join(err, j.keep(ctx, string(tree)))
		}
		return settled, errors.Join(err, j.keep(ctx, string(settled.Tree)))
	})
	if err == nil {
		j.ledger.Effort = j.ledger.Effort.Plus(settled.Effort)
		j.ledger.warn(settled.Warnings...)
	}
	return settled, err
}

func (j *judge) settle(ctx context.Context) (*settlement, error) {
	settled := &settlement{Tree: j.base.Tree(), Rulings: make([]ruling, len(j.patches))}
	admitted := j.admit(settled.Rulings)
	found, err := search.Run(ctx, j, admitted)
	if err != nil {
		return nil, err
	}
	for i, faults := range found.Held {
		// An overlapping patch is tried again on the new tip, where a person could approve it.
		if !j.overlapping[i] {
			settled.Rulings[i] = rulingOf(faults)
		}
	}
	if len(found.Proved) > 0 {
		report, err := j.Prover.Check(ctx, j.last.tree)
		if err != nil {
			return nil, err
		}
		settled.Tree, settled.Findings, settled.Warnings = j.last.tree, report.Findings, j.last.trial.Warnings()
		for n, i := range j.last.patches {
			edits := j.patches[i].Edits
			main := edits[len(edits)-1] // The first may add an import.
			line, _ := j.base.lines(main)
			place := wentTo(j.last.diff, proof.Line{Path: main.Path, Line: line})
			settled.Rulings[i] = ruling{Verdict: proof.Proved, grade: grade{Grade: j.last.grades[n], Place: place}}
		}
		for n, made := range j.last.layers {
			settled.Layers = append(settled.Layers, made.base)
			for i, edits := range made.edits {
				settled.Rulings[i].Layer, settled.Rulings[i].Edits = n+1, edits
			}
		}
	}
	shapes := shape.Reader{Content: func(path string) []byte { return j.base.file(path).content }}
	for _, i := range admitted {
		settled.Rulings[i].Shape = shapes.Of(j.patches[i].Rule, j.patches[i].Edits)
	}
	return settled, nil
}

// admit returns the patches that can be made, together or in layers, and refuses those that cannot be made at all.
func (j *judge) admit(rulings []ruling) (admitted []int) {
	edited := taken{}
	j.overlapping = map[int]bool{}
	var created []string
	// One patch may add a file where another adds a folder.
	nested := func(name string) bool {
		return slices.ContainsFunc(created, func(other string) bool {
			return strings.HasPrefix(name, other+"/") || strings.HasPrefix(other, name+"/")
		})
	}
	for i, p := range j.patches {
		switch {
		case !p.fits(j.base):
			const reason = "the edit does not fit the file, or a file and a folder would have one name"
			rulings[i] = ruling{Verdict: proof.Refused, Obligation: proof.Analysed, Reason: reason, Output: reason}
		case !slices.ContainsFunc(p.created(j.base), nested) && edited.admit(p.Edits):
			admitted, created = append(admitted, i), append(created, p.created(j.base)...)
		case p.By == Linter && !j.approved && len(p.created(j.base)) == 0:
			admitted, j.overlapping[i] = append(admitted, i), true
		}
	}
	return admitted
}
