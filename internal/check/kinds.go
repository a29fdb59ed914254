package check

import (
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
)

// kinds are what pawl.yaml says of rules, over their presets' word.
type kinds map[string]finding.Kind

func loadKinds(written map[string]string) (kinds, error) {
	k := kinds{}
	for _, rule := range slices.Sorted(maps.Keys(written)) {
		switch written[rule] {
		case "keep":
			k[rule] = finding.Keep
		case "change":
			k[rule] = finding.Change
		default:
			return nil, failure.Usage("%s: the kind of %s is %q", config.FileName, rule, written[rule]).Try("use keep or change")
		}
	}
	return k, nil
}

// of returns a finding's kind. The most exact of its names wins.
func (k kinds) of(f *finding.Finding) finding.Kind {
	if len(k) == 0 {
		return f.Kind
	}
	names := []string{f.Check + ":" + f.Rule, f.Rule}
	if f.SubRule != "" {
		names = append([]string{f.Rule + ":" + f.SubRule, f.Check + ":" + f.SubRule, f.SubRule}, names...)
	}
	for _, name := range names {
		if kind, ok := k[name]; ok {
			return kind
		}
	}
	return f.Kind
}
