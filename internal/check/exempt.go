package check

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
)

// An exemption accepts findings. An empty rule is every rule, and no paths are all.
type exemption struct {
	rule  string
	paths []string
}

// loadExemptions returns those that hold today, and a notice for each that has expired.
func loadExemptions(entries []config.Exemption, now time.Time) (current []exemption, notices []string, err error) {
	for _, entry := range entries {
		e, err := newExemption(entry)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", entry.Source, err)
		}
		if entry.Expires != "" && entry.Expires < now.Format(time.DateOnly) {
			what := strings.TrimSpace(entry.Rule + " " + strings.Join(entry.Paths, " "))
			notices = append(notices, fmt.Sprintf("%s: the exemption of %s expired on %s, so its findings count again", entry.Source, what, entry.Expires))
			continue
		}
		current = append(current, e)
	}
	return current, notices, nil
}

func newExemption(entry config.Exemption) (exemption, error) {
	if entry.Rule == "" && len(entry.Paths) == 0 {
		return exemption{}, failure.Usage("an exemption names no rule and no paths").Try("give it `rule`, `paths` or both")
	}
	if strings.TrimSpace(entry.Reason) == "" {
		return exemption{}, failure.Usage("an exemption has no reason").Try("say why with `reason`")
	}
	if _, err := time.Parse(time.DateOnly, entry.Expires); err != nil && entry.Expires != "" {
		return exemption{}, failure.Usage("expires: %q is not a date", entry.Expires).Try("write it as YYYY-MM-DD")
	}
	paths, err := cleanGlobs(entry.Paths)
	return exemption{rule: entry.Rule, paths: paths}, err
}

func (e exemption) covers(f *finding.Finding) bool {
	likeRule, _ := path.Match(e.rule, f.Rule)
	return (e.rule == "" || e.rule == "*" || e.rule == f.Rule || e.rule == f.SubRule || likeRule) && (len(e.paths) == 0 || matchesAny(e.paths, f.Path))
}

func (s *Suite) exempts(f *finding.Finding) bool {
	return slices.ContainsFunc(s.exemptions, func(e exemption) bool { return e.covers(f) })
}
