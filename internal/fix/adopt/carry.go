package adopt

import (
	"context"
	"path"
	"slices"

	"github.com/pawl/pawl/internal/check/mark"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
)

// A spot is a rule at a line of a file. With no line, it is the rule in the whole file.
type spot struct {
	path, rule string
	line       int
}

// carry takes over the previous marks, except those whose findings are all gone or now have another note. A mark for
// which no finding is seen stays: it may be for another platform. carry returns the findings that these marks are for.
func (s *search) carry(ctx context.Context, notes map[string]string) (covered map[string]bool, err error) {
	covered = map[string]bool{}
	if s.previous.Bare == s.previous.Marked {
		return covered, nil
	}
	was, err := s.Prover.Repo.Files(ctx, s.previous.Bare)
	if err != nil {
		return nil, err
	}
	diff, err := s.Prover.Diff(ctx, s.previous.Bare, s.bare.Tree())
	if err != nil {
		return nil, err
	}
	var before []finding.Finding
	if notes != nil {
		report, err := s.Prover.Check(ctx, s.previous.Bare)
		if err != nil {
			return nil, err
		}
		before = report.Findings
	}
	// heirs holds the ids of what has become of the findings that a mark at each spot would be for.
	heirs, parsed := map[spot][]string{}, map[string]*source.File{}
	for i, successor := range diff.Follow(before, s.findings).Successor {
		f := before[i]
		spots := map[spot]bool{{f.Path, f.Rule, 0}: true}
		if len(s.previous.marks[f.Path]) > 0 {
			if content, _ := was.Read(f.Path); parsed[f.Path] == nil {
				parsed[f.Path] = source.Parse(f.Path, content)
			}
			for _, form := range s.markableOf(f).Forms {
				spots[spot{f.Path, f.Rule, form.Anchor(parsed[f.Path], f.Line, f.Column)}] = true
			}
		}
		for at := range spots {
			ids := heirs[at]
			if successor >= 0 {
				ids = append(ids, s.findings[successor].ID)
			}
			heirs[at] = ids
		}
	}
	for name, marks := range s.previous.marks {
		old, _ := was.Read(name)
		now, _ := s.bare.Read(name)
		lines := mark.Trace(text.Decode(old), text.Decode(now), nil, nil)
		for _, m := range marks {
			ids, seen := heirs[spot{name, m.Rule, m.Line}]
			line, kept := lines.Forward(m.Line)
			needed := !seen
			for _, id := range ids {
				if kept && notes[id] == m.Note {
					needed, covered[id] = true, true
				}
			}
			if m.Line = line; kept && needed && now != nil {
				s.carried[name], s.notes = append(s.carried[name], m), withNote(s.notes, m.Note)
			}
		}
	}
	s.carryCounts(heirs, notes)
	return covered, nil
}

// carryCounts keeps the counts that hide nothing that is seen, but no higher than their findings still go. The targets
// make the others anew.
func (s *search) carryCounts(heirs map[spot][]string, notes map[string]string) {
	for name, tally := range s.previous.counts {
		s.counts[name] = counts{}
		for file, rules := range tally {
			for rule, was := range rules {
				ids, seen := heirs[spot{path.Join(path.Dir(name), file), rule, 0}]
				unwanted := 0
				for _, id := range ids {
					if notes[id] == "" {
						unwanted++
					}
				}
				if seen {
					was.Count = min(was.Count, unwanted)
				}
				s.counts[name].set(file, rule, was.Count)
			}
		}
	}
}

func withNote(notes []string, note string) []string {
	if slices.Contains(notes, note) {
		return notes
	}
	return append(notes, note)
}
