package fix

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

// A probe judges the first few active patches, for the faults that a bisection is after.
type probe func(count int) (*proof.Proof, error)

// bisect finds the first patch that makes those before it fail the attempt's last stage, and runs
// only that stage to do so. What was seen to pass is not searched again for the next culprit.
func (s *search) bisect(ctx context.Context, failed *attempt) error {
	tests := failedTests(failed.proof)
	known := min(s.sound[failed.stage], len(s.active)-1)
	if s.soundFor != nil && (tests == nil || slices.ContainsFunc(tests, func(name string) bool { return !slices.Contains(s.soundFor, name) })) {
		known = 0
	}
	s.Observer.Logf(run.Debug, "proof", "bisecting %s: %s", text.Count(len(s.active)-known, "patch"), failed.proof.Deciding().Detail)
	hint := s.suspectsLast(failed, known)
	var culprit int
	var verdict *proof.Proof
	var err error
	if len(tests) > 0 {
		// Running only the failed tests is quick, but they may fail only beside the others.
		culprit, verdict, err = firstFailing(known, len(s.active)+1, hint, func(count int) (*proof.Proof, error) {
			tree, err := s.merge(ctx, s.active[:count])
			if err != nil {
				return nil, err
			}
			return s.Prover.Probe(ctx, tree, tests)
		})
	}
	if err == nil && verdict == nil {
		culprit, verdict, err = firstFailing(known, len(s.active), hint, func(count int) (*proof.Proof, error) {
			a, err := s.attempt(ctx, s.active[:count], failed.stage, failed.followedUp)
			if err != nil {
				return nil, err
			}
			// A finding may stay until a later patch joins in; that is not what is being looked for.
			return a.proof.Narrow(func(f proof.Fault) bool { return f.Finding == "" }), nil
		})
	}
	if err != nil {
		return err
	}
	s.rule(rulingOf(cmp.Or(verdict, failed.proof)), s.active[culprit])
	s.sound, s.soundFor = map[proof.Stage]int{failed.stage: culprit}, tests
	return nil
}

// firstFailing returns the most patches that pass, given two counts that pass and fail, and the
// objection to one more. That is nil if no probe failed. The first probe is at hint.
func firstFailing(passes, fails, hint int, judge probe) (most int, objection *proof.Proof, err error) {
	for count := hint; fails-passes > 1; {
		if count <= passes || count >= fails {
			count = (passes + fails) / 2
		}
		verdict, err := judge(count)
		if err != nil {
			return 0, nil, err
		}
		if verdict.Verdict == proof.Proved {
			passes = count
		} else {
			fails, objection = count, verdict
		}
	}
	return passes, objection, nil
}

// maxProbed keeps the names of tests within a command line.
const maxProbed = 200

// failedTests names the tests that fail, if those are few and all that is wrong.
func failedTests(p *proof.Proof) (names []string) {
	for fault := range faults(p) {
		if fault.Test == "" || fault.Result != proof.Fail || len(names) == maxProbed {
			return nil
		}
		names = append(names, fault.Test)
	}
	return names
}

// merge returns the tree of some patches, with no help from the linters.
func (s *search) merge(ctx context.Context, indexes []int) (git.Tree, error) {
	contents, err := s.contents(ctx, indexes)
	if err != nil {
		return "", err
	}
	return s.Prover.Repo.Write(ctx, s.base.Tree(), contents)
}

// suspectsLast reorders the active patches after the first few so that the likeliest culprits come
// last, and returns where those start. Patches that change only comments and layout come first;
// last come those in a file that the failure names, and those that the linter calls unsafe.
func (s *search) suspectsLast(failed *attempt, known int) int {
	var said strings.Builder
	for fault := range faults(failed.proof) {
		said.WriteString(fault.Path + "\n" + fault.Detail + "\n" + fault.Output + "\n")
	}
	rest := s.active[known:]
	var harmless map[int]bool
	if failed.stage == proof.Testing {
		harmless = s.equivalent(rest)
	}
	named := map[string]bool{}
	for name := range failed.contents {
		named[name] = strings.Contains(said.String(), path.Base(name)+":") || strings.Contains(said.String(), name+"\n")
	}
	likelihood := make(map[int]int, len(rest))
	for _, i := range rest {
		if harmless[i] {
			continue
		}
		if likelihood[i] = 1; slices.ContainsFunc(s.patches[i].Edits, func(e textdiff.Edit) bool { return named[e.Path] }) {
			likelihood[i]++
		}
		if f := s.current(s.patches[i].Findings[0]); f != nil && f.Fix != nil && f.Fix.Unsafe {
			likelihood[i] += 2
		}
	}
	slices.SortStableFunc(rest, func(a, b int) int { return likelihood[a] - likelihood[b] })
	return known + slices.IndexFunc(rest, func(i int) bool { return likelihood[i] == likelihood[rest[len(rest)-1]] })
}
