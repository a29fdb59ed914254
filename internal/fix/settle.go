package fix

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// A settlement is what the proof made of patches to one tree.
type settlement struct {
	// Tree holds the proved patches, and Findings are what the checks say of it.
	Tree     git.Tree `json:"tree"`
	Findings Findings `json:"findings"`
	// Rulings has one entry for each patch.
	Rulings  []ruling     `json:"rulings"`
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
	grade
}

func rulingOf(p *proof.Proof) ruling {
	deciding := p.Deciding()
	return ruling{Verdict: p.Verdict, Obligation: deciding.Name, Reason: deciding.Detail, Output: p.Explain()}
}

// settle proves patches together on the tip, and finds out which are at fault if that fails.
// Waived means that a person has looked, or will.
func (j *Job) settle(ctx context.Context, patches []*patch, waived bool) (*settlement, error) {
	encoded, err := json.Marshal([]any{j.ledger.Tip, patches, waived, j.answers})
	if err != nil {
		return nil, err
	}
	settled, err := run.Once(j.Run, kindSettlement, fmt.Sprintf("%x", sha256.Sum256(encoded)), func() (*settlement, error) {
		base, err := j.sources(ctx, j.ledger.Tip)
		if err != nil {
			return nil, err
		}
		s := &search{
			Job: j, base: base, patches: patches, waived: waived, rulings: make([]ruling, len(patches)),
			stayed: map[string]proof.Fault{}, sound: map[proof.Stage]int{}, baffling: map[symptom]bool{},
		}
		settled, err := s.run(ctx)
		if err != nil {
			return nil, err
		}
		settled.Effort = j.Prover.TakeEffort()
		return settled, j.keep(ctx, string(settled.Tree))
	})
	if err == nil {
		j.ledger.Effort = j.ledger.Effort.Plus(settled.Effort)
		j.ledger.warn(settled.Warnings...)
	}
	return settled, err
}

// A search looks for the most patches that are proved together.
type search struct {
	*Job
	base    *sources
	patches []*patch
	waived  bool
	rulings []ruling
	// active indexes the patches that are still in the running.
	active []int
	// stayed holds, by id at the tip, the findings that a patch claimed and did not clear.
	stayed map[string]proof.Fault
	// sound counts, for each stage, the first active patches that are known to pass it together.
	sound map[proof.Stage]int
	// soundFor names the tests that they were seen to pass, where not all were run.
	soundFor []string
	// baffling holds the faults that the patches nearest to them did not cause.
	baffling map[symptom]bool
	// undecided counts the attempts that gave no answer.
	undecided int
}

// maxUndecided bounds the search when a tool gives no answer whatever the patches are.
const maxUndecided = 4

func (s *search) run(ctx context.Context) (*settlement, error) {
	s.admit()
	var suspicions []suspicion
	for len(s.active) > 0 || len(suspicions) > 0 {
		a, err := s.attempt(ctx, s.active, wholeProof, true)
		if err != nil {
			return nil, err
		}
		var changed bool
		switch suspicions, changed = s.judgeSuspects(suspicions, a); {
		case changed || len(s.active) == 0:
		case a.proof.Verdict == proof.Proved:
			if settled, err := s.conclude(ctx, a); settled != nil || err != nil {
				return settled, err
			}
		default:
			if suspicions, err = s.blame(ctx, a); err != nil {
				return nil, err
			}
		}
	}
	return &settlement{Tree: s.base.Tree(), Rulings: s.rulings}, nil
}

func (s *search) admit() {
	admitted := taken{}
	var created []string
	// One patch may add a file where another adds a folder.
	nested := func(name string) bool {
		return slices.ContainsFunc(created, func(other string) bool {
			return strings.HasPrefix(name, other+"/") || strings.HasPrefix(other, name+"/")
		})
	}
	for i, p := range s.patches {
		switch {
		case !p.fits(s.base):
			const reason = "the edit does not fit the file, or a file and a folder would have one name"
			s.rulings[i] = ruling{Verdict: proof.Refused, Obligation: proof.Analysed, Reason: reason, Output: reason}
		case !slices.ContainsFunc(p.created(s.base), nested) && admitted.admit(p.Edits):
			s.active, created = append(s.active, i), append(created, p.created(s.base)...)
		}
	}
}

// rule gives patches their verdict, and takes them out of the running.
func (s *search) rule(r ruling, patches ...int) {
	for _, i := range patches {
		s.rulings[i] = r
		s.Observer.Logf(run.Debug, "proof", "%s for %s: %s", r.Verdict, s.ledger.entry(s.patches[i].Findings[0]).Selector(), r.Reason)
	}
	s.setAside(patches...)
}

func (s *search) setAside(patches ...int) {
	gone := map[int]bool{}
	for _, i := range patches {
		gone[i] = true
	}
	for stage, count := range s.sound {
		if slices.ContainsFunc(s.active[:count], func(i int) bool { return gone[i] }) {
			delete(s.sound, stage)
		}
	}
	s.active = slices.DeleteFunc(s.active, func(i int) bool { return gone[i] })
}

// claimed returns the findings, as at the tip, that a patch may still claim.
func (s *search) claimed(i int) []finding.Finding {
	var claimed []finding.Finding
	for _, id := range s.patches[i].Findings {
		if f := s.current(id); f != nil {
			if _, stayed := s.stayed[f.ID]; !stayed {
				claimed = append(claimed, *f)
			}
		}
	}
	return claimed
}

// conclude grades the proved patches. It returns nil if some fall below the least evidence asked
// for, since the others must then be proved without them.
func (s *search) conclude(ctx context.Context, a *attempt) (*settlement, error) {
	grades := s.grade(a)
	if !s.waived {
		count := len(s.active)
		for _, i := range slices.Clone(s.active) {
			if g := grades[i]; g.Evidence.Below(s.MinEvidence) {
				reason := fmt.Sprintf("the evidence is %s, and --min-evidence asks for %s", g.Evidence, s.MinEvidence)
				s.rulings[i] = ruling{Verdict: proof.Review, Obligation: belowEvidence, Reason: reason, Output: reason + g.unrunLines()}
			}
		}
		s.setAside(slices.DeleteFunc(slices.Clone(s.active), func(i int) bool { return s.rulings[i].Verdict != proof.Review })...)
		if len(s.active) < count {
			return nil, nil
		}
	}
	report, err := s.Prover.Check(ctx, a.tree)
	if err != nil {
		return nil, err
	}
	for _, i := range s.active {
		s.rulings[i] = ruling{Verdict: proof.Proved, grade: *grades[i]}
	}
	s.Observer.Logf(run.Debug, "proof", "%s proved together", text.Count(len(s.active), "patch"))
	return &settlement{Tree: a.tree, Findings: report.Findings, Rulings: s.rulings, Warnings: a.proof.Warnings}, nil
}

// belowEvidence stands for an obligation where a proved patch waits because of --min-evidence.
const belowEvidence = "evidence"
