package build

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/pawl/pawl/internal/build/answer"
	"github.com/pawl/pawl/internal/build/bite"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/source"
)

// The obligations that a build adds to those of the proof.
const (
	profileObligation      = "profile"
	dependenciesObligation = "dependencies"
	deletionsObligation    = "deletions"
	biteObligation         = "tests-bite"
	kindObligation         = "as-declared"
)

// A judgement is the proof of one iteration's code, with what the build learnt besides.
type judgement struct {
	proof.Proof
	Kind    answer.Kind  `json:"kind,omitempty"`
	Bite    *bite.Result `json:"bite,omitempty"`
	Deleted []string     `json:"deleted,omitempty"`
}

func judgementOf(h *run.History, iteration int, tree git.Tree) (*judgement, error) {
	var judged judgement
	found, err := h.Find(kindProof, proofKey(iteration, tree), &judged)
	if err == nil && !found {
		err = fmt.Errorf("run %s holds no proof of iteration %d", h.ID, iteration)
	}
	return &judged, err
}

// add settles an obligation: it holds for the given reason, unless it has faults.
func (g *judgement) add(name, holds string, faults ...proof.Fault) {
	o := proof.Obligation{Name: name, Result: proof.Pass, Detail: holds}
	for _, fault := range faults {
		if fault.Obligation = name; fault.Guard == "" {
			fault.Guard = name
		}
		o.Faults = append(o.Faults, fault)
	}
	if len(faults) > 0 {
		o.Result, o.Detail = proof.Faults(faults).Gravest().Result, proof.Faults(faults).Reason()
	}
	if i := slices.IndexFunc(g.Obligations, func(other proof.Obligation) bool { return other.Name == name }); i >= 0 {
		g.Obligations[i] = o
	} else {
		g.Obligations = append(g.Obligations, o)
	}
	g.Verdict = g.Faults().Verdict()
}

// judgeCode asks the cheap questions first, and starts no tool for code that they refuse. It fails
// where the proof is undecided, so that resume tries again.
func (j *job) judgeCode(ctx context.Context, r resolution) (*judgement, error) {
	plan, err := j.folder.text(j.Plan)
	if err != nil {
		return nil, err
	}
	changes, err := j.changes(ctx, r.Tree)
	if err != nil {
		return nil, err
	}
	g := &judgement{Kind: answer.KindOf(plan)}
	g.Policy, g.Evidence, g.Untested = proof.Change, proof.Untested, []proof.Line{}
	if r.Failure != "" {
		g.add(dependenciesObligation, "", proof.Fault{
			Result: proof.Fail, Detail: "the dependencies cannot be resolved", Output: r.Failure,
			Remedy: "ask for a package and a version that exist, or do without",
		})
		return g, nil
	}
	byProfile, err := j.checkProfile(ctx, r.Tree)
	if err != nil || byProfile.Result == proof.Fail {
		g.Verdict, g.Obligations = proof.Refused, []proof.Obligation{byProfile}
		return g, err
	}
	removed := readRemoval(changes, j.settings.Brief.Task+"\n"+plan, j.isTest)
	if err := j.prove(ctx, g, r, removed); err != nil {
		return nil, err
	}
	if byProfile.Result == proof.Pass {
		g.add(profileObligation, byProfile.Detail)
	}
	if g.Deleted = removed.account; g.Verdict == proof.Refused || j.predatesBite(r.Tree) {
		return g, nil
	}
	if removed.gaps != nil {
		g.add(deletionsObligation, "", removed.gaps...)
	}
	switch g.Kind {
	case answer.Docs:
		g.add(kindObligation, "only documents and comments changed", codeIn(changes)...)
	case answer.Refactor:
		g.add(kindObligation, "a refactor, and "+string(g.Evidence), unshownRefactor(g)...)
	default:
		err = j.judgeBite(ctx, g, plan, r.Tree, changes, removed)
		g.excuseTests(j.isTest)
	}
	return g, err
}

// excuseTests leaves a feature's own tests out of the lines that no test ran: a passing test never
// runs the line that reports its failure.
func (g *judgement) excuseTests(isTest func(string) bool) {
	listed := len(g.Untested)
	g.Untested = slices.DeleteFunc(g.Untested, func(line proof.Line) bool { return isTest(line.Path) })
	if g.Evidence == proof.Untested && listed > 0 && len(g.Untested) == 0 && g.Bite != nil && len(g.Bite.Biting) > 0 {
		g.Evidence, g.ReadWhy = proof.Tested, "tests ran it, but it is meant to change behaviour"
	}
}

func (j *job) prove(ctx context.Context, g *judgement, r resolution, removed *removal) error {
	if err := j.provide(ctx, r); err != nil {
		return err
	}
	j.Observer.Logf(run.Info, Job, "running the checks and tests")
	claim := proof.Claim{Base: j.settings.Snapshot.Tree, Tree: r.Tree, Policy: proof.Change, Retires: removed.retires}
	if g.Kind == answer.Refactor {
		claim.Policy = proof.Fix
	}
	proved, err := j.Prover.Prove(ctx, claim)
	if err != nil {
		return err
	}
	if g.Proof = *proved; g.Verdict == proof.Undecided {
		return fmt.Errorf("the proof is undecided: %s", g.Explain())
	}
	g.Untested = slices.DeleteFunc(g.Untested, func(line proof.Line) bool { return slices.Contains(r.Files, line.Path) })
	for _, o := range g.Obligations {
		if len(o.Faults) > 0 {
			g.add(o.Name, "a person agreed to the change of dependencies", forBuild(o, r.Files)...)
		}
	}
	if r.Dependencies != nil {
		g.add(dependenciesObligation, fmt.Sprintf("resolved after a person agreed: %s", r.Dependencies))
	}
	return nil
}

// forBuild drops the questions about files that a person has agreed to. From the other questions it
// drops the remedy, which is for a fix: in a build, the change may be just what was asked for.
func forBuild(o proof.Obligation, agreed []string) (kept []proof.Fault) {
	for _, fault := range o.Faults {
		if o.Name == proof.NothingNew && fault.Remedy != "" {
			fault.Remedy = "write the code so that the check does not report it"
		}
		if fault.Result == proof.NeedsReview {
			if fault.Remedy = ""; slices.Contains(agreed, fault.Path) {
				continue
			}
		}
		kept = append(kept, fault)
	}
	return kept
}

// predatesBite tells the replay of a proof that an earlier release stored, which asked less.
func (j *job) predatesBite(tree git.Tree) bool {
	if j.run.Replaying() == nil {
		return false
	}
	recorded, err := judgementOf(j.run.Replaying(), j.Iteration, tree)
	return err == nil && recorded.Kind == ""
}

func (j *job) isTest(name string) bool { return source.IsTest(name) || j.Prover.Tests.IsScript(name) }

var documentName = regexp.MustCompile(`(?i)\.(txt|png|jpe?g|gif|svg|webp)$|(^|/)(readme|notes?|todo|changelog|changes|news|licen[sc]e)$`)

func isDocumentName(name string) bool {
	isBuildFile := isAboutDependencies(name) || path.Base(name) == "CMakeLists.txt"
	return source.LanguageOf(name, nil) == source.Prose || documentName.MatchString(name) && !isBuildFile
}

// isDocument reports whether a change is to what only people read.
func isDocument(change git.Change) bool {
	isEdit := change.Before != nil && change.After != nil && change.Path == change.OldPath
	if isDocumentName(change.Path) && isDocumentName(change.OldPath) {
		return true
	}
	return isEdit && source.SameTokens(change.Path, change.Before, change.After)
}

func codeIn(changes []git.Change) (faults []proof.Fault) {
	for _, change := range changes {
		if !isDocument(change) {
			faults = append(faults, proof.Fault{
				Result: proof.Fail, Path: change.Path, Detail: "the plan declares a change to docs, and this changes more than documents or comments",
				Remedy: "leave the code as it was",
			})
		}
	}
	return faults
}

func unshownRefactor(g *judgement) []proof.Fault {
	if g.Evidence != proof.Untested {
		return nil
	}
	detail := "the plan declares a refactor, and nothing shows that the code does what it did"
	if len(g.Untested) > 0 {
		detail += "; no test ran" + listLines(g.Untested)
	}
	return []proof.Fault{{Result: proof.NeedsReview, Detail: detail}}
}
