package fix

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// bisect finds the first patch that makes those before it fail the attempt's last stage, and runs
// only that stage to do so. What was seen to pass is not searched again for the next culprit.
func (s *search) bisect(ctx context.Context, failed *attempt) error {
	stage, verdict := failed.stage, failed.proof
	passes, fails := min(s.sound[stage], len(s.active)-1), len(s.active)
	s.Observer.Logf(run.Debug, "proof", "bisecting %s: %s", text.Count(fails-passes, "patch"), verdict.Deciding().Detail)
	clear(s.sound)
	probe := s.suspectsLast(failed, passes)
	for fails-passes > 1 {
		if probe <= passes || probe >= fails {
			probe = (passes + fails) / 2
		}
		a, err := s.attempt(ctx, s.active[:probe], stage, failed.followedUp)
		if err != nil {
			return err
		}
		// A finding may stay until a later patch joins in; that is not what is being looked for.
		if objection := a.proof.Narrow(func(f proof.Fault) bool { return f.Finding == "" }); objection.Verdict == proof.Proved {
			passes = probe
		} else {
			fails, verdict = probe, objection
		}
	}
	s.rule(rulingOf(verdict), s.active[passes])
	s.sound[stage] = passes
	return nil
}

// suspectsLast reorders the active patches after the first few so that the likeliest culprits come
// last, and returns where those start. Patches that change only comments and layout come first;
// last come those in a file that the failure names.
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
		switch {
		case harmless[i]:
		case slices.ContainsFunc(s.patches[i].Edits, func(e edit) bool { return named[e.Path] }):
			likelihood[i] = 2
		default:
			likelihood[i] = 1
		}
	}
	slices.SortStableFunc(rest, func(a, b int) int { return likelihood[a] - likelihood[b] })
	return known + slices.IndexFunc(rest, func(i int) bool { return likelihood[i] == likelihood[rest[len(rest)-1]] })
}
