package proof

import (
	"cmp"
	"slices"

	"github.com/pawl/pawl/internal/source"
)

// leastLikeness is the share of its words that a line keeps when it is moved and reworded.
const leastLikeness = 0.5

// pairMoved matches findings on lines that went elsewhere and were reworded on the way, as those of an
// extracted function are. A line that has as good a successor in its own place did not move.
func (f *follower) pairMoved() {
	single := func(side []sighting) (indexes []int) {
		for i := range side {
			if s := &side[i]; s.partner < 0 && !s.kept && s.code != "" {
				indexes = append(indexes, i)
			}
		}
		return indexes
	}
	old, fresh := single(f.old), single(f.fresh)
	if len(old)*len(fresh) > maxTwinPairs {
		return
	}
	type candidate struct {
		old, fresh int
		likeness   float64
	}
	var candidates []candidate
	for _, j := range fresh {
		now := &f.fresh[j]
		nowTokens := tokensOn(now.file.Path, now.file.newLines, now.Line)
		for _, i := range old {
			was := &f.old[i]
			if was.Check != now.Check || was.Rule != now.Rule || was.SubRule != now.SubRule || was.file != now.file && was.message != now.message {
				continue
			}
			wasTokens := tokensOn(was.file.OldPath, was.file.oldLines, was.Line)
			if likeness := source.Likeness(wasTokens, nowTokens); likeness >= leastLikeness && !was.stays(wasTokens, likeness) {
				candidates = append(candidates, candidate{i, j, likeness})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, c := range candidates {
		if f.old[c.old].partner < 0 && f.fresh[c.fresh].partner < 0 {
			f.old[c.old].partner, f.fresh[c.fresh].partner = c.fresh, c.old
		}
	}
}

// stays reports whether the lines that replaced an old finding's hunk hold one that is this much like its line.
func (s *sighting) stays(tokens source.Tokens, likeness float64) bool {
	for line := s.span.First; s.span.Path != "" && line <= s.span.Last; line++ {
		if source.Likeness(tokens, tokensOn(s.file.Path, s.file.newLines, line)) >= likeness {
			return true
		}
	}
	return false
}

func tokensOn(path string, lines []string, line int) source.Tokens {
	if line < 1 || line > len(lines) {
		return nil
	}
	tokens, _ := source.Lex(path, lines[line-1])
	return tokens
}
