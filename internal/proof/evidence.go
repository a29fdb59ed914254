package proof

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/proof/compare/golang"
	"github.com/pawl/pawl/internal/proof/compare/javascript"
	"github.com/pawl/pawl/internal/proof/compare/python"
	"github.com/pawl/pawl/internal/proof/equiv"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

// languages are those in which old and new can be run side by side.
var languages = []compare.Language{golang.Language{}, python.Language{}, javascript.Language{}, javascript.Tests{}}

// An exhibit is all that is known of one patch.
type exhibit struct {
	Patch
	pieces   []*piece
	comments [2][]remark
	compiled equiv.Answer
	// meantToChange says that its rule, or the policy, asks for other behaviour.
	meantToChange bool
	// functions index the compared functions that answer for its lines, and unanswered says why not all lines have one.
	functions  []int
	unanswered string
	// bearsOn index the functions in which its other lines may show.
	bearsOn   []int
	witnesses []Witness
}

// sameProgram reports whether neither the compiler nor any other tool can tell the patch was made.
func (e *exhibit) sameProgram() bool { return e.compiled.Same && !steersTools(e.comments) }

// weigh gathers the evidence for all patches at once: one compile a side, and one probed pass.
func (t *trial) weigh(ctx context.Context) ([]Grade, error) {
	d, err := t.gathered(ctx)
	if err != nil {
		return nil, err
	}
	if d.compared.Impossible != "" {
		t.warn("%s", d.compared.Impossible)
	}
	t.gatherRuns(d.byChange)
	exhibits, outcomes := d.exhibits, d.compared.Outcomes
	t.judgeHollow(exhibits)
	t.judgeWitnesses(exhibits, outcomes)
	grades := make([]Grade, len(exhibits))
	for i, e := range exhibits {
		grades[i] = t.grade(e, outcomes)
	}
	return grades, nil
}

func (t *trial) exhibits(byChange [][]*piece) []*exhibit {
	exhibits := make([]*exhibit, len(t.claim.Patches))
	for i, patch := range t.claim.Patches {
		exhibits[i] = &exhibit{Patch: patch, meantToChange: t.claim.Policy == Change || slices.ContainsFunc(patch.Findings, asksForChange)}
	}
	for _, p := range slices.Concat(byChange...) {
		for _, owner := range p.owners {
			exhibits[owner].pieces = append(exhibits[owner].pieces, p)
		}
	}
	for _, e := range exhibits {
		e.comments = changedRemarks(e.pieces)
	}
	return exhibits
}

func asksForChange(f finding.Finding) bool { return f.Kind == finding.Change }

func (t *trial) compile(ctx context.Context, exhibits []*exhibit) error {
	job := equiv.Job{Trees: t.trees, Changes: t.diff.Changes, Pool: t.Pool, Pieces: make([][]equiv.Piece, len(exhibits))}
	for i, e := range exhibits {
		for _, p := range e.pieces {
			job.Pieces[i] = append(job.Pieces[i], p.Piece)
		}
	}
	started := time.Now()
	answers, err := equiv.Judge(ctx, job)
	t.timed("compile", started, "tree %.8s and its base", t.claim.Tree)
	for i, answer := range answers {
		exhibits[i].compiled = answer
	}
	return err
}

// compare runs old and new side by side, for the patches that are not the same program.
func (t *trial) compare(ctx context.Context, exhibits []*exhibit) (*compare.Result, error) {
	job := compare.Job{Trees: t.trees, Changes: t.diff.Changes, Pool: t.Pool, Tests: t.Tests, Patience: t.patience(), Memory: &t.compared}
	wanted := make([][]textdiff.Stretch, len(exhibits))
	for i, e := range exhibits {
		if !e.compiled.Same {
			wanted[i] = t.codeLines(e)
			job.Wanted = append(job.Wanted, wanted[i]...)
		}
	}
	started := time.Now()
	result, err := compare.Run(ctx, job, languages...)
	if err != nil {
		return nil, err
	}
	if result.Passes > 0 {
		t.spend(Effort{ProbeRuns: result.Passes})
		t.timed("compare", started, "%s", text.Count(len(result.Outcomes), "function"))
	}
	regions, bearings := byPath(result.Regions), byPath(result.Bearings)
	for i, e := range exhibits {
		for _, lines := range wanted[i] {
			e.answerFor(lines, regions[lines.Path], cmp.Or(result.Skipped[lines.Path], result.Impossible))
			for _, bearing := range bearings[lines.Path] {
				if bearing.Meets(lines) {
					e.bearsOn = append(e.bearsOn, bearing.Functions...)
				}
			}
		}
		slices.Sort(e.functions)
		slices.Sort(e.bearsOn)
		e.functions, e.bearsOn = slices.Compact(e.functions), slices.Compact(e.bearsOn)
	}
	return result, nil
}

func byPath(regions []compare.Region) map[string][]compare.Region {
	found := map[string][]compare.Region{}
	for _, region := range regions {
		found[region.Path] = append(found[region.Path], region)
	}
	return found
}

// codeLines lists a patch's lines that hold code, on both sides and one by one.
func (t *trial) codeLines(e *exhibit) (lines []textdiff.Stretch) {
	for _, p := range e.pieces {
		if p.opaque {
			e.unanswered = t.diff.Changes[p.Change].Path + " is not read as code"
		}
		for side, code := range p.code {
			stretch := p.Stretch(t.diff.Changes, textdiff.Side(side))
			for _, line := range code {
				stretch.First, stretch.Last = line, line
				lines = append(lines, stretch)
			}
		}
	}
	return lines
}

func (e *exhibit) answerFor(line textdiff.Stretch, regions []compare.Region, skipped string) {
	answered := false
	for _, region := range regions {
		if region.Meets(line) {
			answered, e.functions = true, append(e.functions, region.Functions...)
		}
	}
	probed := slices.ContainsFunc(languages, func(l compare.Language) bool { return l.Reads(line.Path) })
	switch {
	case answered || e.unanswered != "":
	case !probed && source.IsTest(line.Path):
		e.unanswered = line.Path + " is a test"
	case !probed:
		e.unanswered = "code in the language of " + line.Path + " cannot be compared"
	case skipped != "":
		e.unanswered = skipped
	default:
		e.unanswered = fmt.Sprintf("no function that can be compared answers for %s:%d", line.Path, line.First)
	}
}

// judgeHollow objects to a patch that leaves the same program where its rule asks for another.
func (t *trial) judgeHollow(exhibits []*exhibit) {
	for i, e := range exhibits {
		findings := e.Findings
		if len(exhibits) == 1 && t.cleared != nil {
			findings = t.cleared
		}
		asking := slices.IndexFunc(findings, asksForChange)
		// A linter that takes out a line which does nothing has disguised nothing.
		adds := slices.ContainsFunc(e.pieces, func(p *piece) bool { return len(p.code[textdiff.New]) > 0 })
		if asking < 0 || !e.compiled.Same || len(e.pieces) == 0 || e.Safe && !adds {
			continue
		}
		t.object(Substance, Fault{
			Guard: "same-code", Result: NeedsReview, Path: t.diff.Changes[e.pieces[0].Change].Path, Line: e.pieces[0].firstLine(), Patches: []int{i},
			Detail: fmt.Sprintf("%s asks for other behaviour, but the patch compiles to the same program", findings[asking].Rule),
			Remedy: "change what the code does; if it is right as it is, a person should say so",
		})
	}
}

// judgeWitnesses gives each witness to the patches in its function, or else to those that bear on it, and objects if none is meant to change it.
func (t *trial) judgeWitnesses(exhibits []*exhibit, outcomes []compare.Outcome) {
	suspects, bearing := make([][]int, len(outcomes)), make([][]int, len(outcomes))
	for i, e := range exhibits {
		for _, function := range e.functions {
			suspects[function] = append(suspects[function], i)
		}
		for _, function := range e.bearsOn {
			bearing[function] = append(bearing[function], i)
		}
	}
	for function, outcome := range outcomes {
		if len(suspects[function]) == 0 {
			suspects[function] = bearing[function]
		}
		if outcome.Witness == nil || len(suspects[function]) == 0 {
			continue
		}
		owners := slices.DeleteFunc(slices.Clone(suspects[function]), func(i int) bool { return !exhibits[i].meantToChange })
		if len(owners) == 0 {
			owners = suspects[function]
			others := slices.DeleteFunc(slices.Clone(bearing[function]), func(i int) bool { return exhibits[i].meantToChange || slices.Contains(owners, i) })
			t.object(Behaviour, Fault{
				Guard: "witness", Result: NeedsReview, Path: outcome.Path, Line: outcome.Line, Patches: slices.Concat(owners, others), Witness: outcome.Witness,
				Detail: outcome.Name + " behaves otherwise. " + outcome.Witness.String(),
				Remedy: "keep what it did; if the difference is meant, a person can accept it",
			})
		}
		for _, i := range owners {
			exhibits[i].witnesses = append(exhibits[i].witnesses, *outcome.Witness)
		}
	}
	if !slices.ContainsFunc(exhibits, func(e *exhibit) bool { return !e.meantToChange }) {
		t.unjudged[Behaviour] = "behaviour may change"
	} else {
		t.held[Behaviour] = "no input is known on which old and new differ"
	}
}
