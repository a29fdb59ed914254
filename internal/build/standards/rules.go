package standards

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/config"
)

var (
	ruleID     = regexp.MustCompile(`^[A-Z][A-Z0-9]*(?:-[A-Z0-9]+)+$`)
	severities = map[string]string{"C": "critical", "M": "major", "m": "minor"}
)

type rule struct{ id, severity, text string }

// addRules adds a section for each file of rules that has a selected one.
func (b *Bundle) addRules(dir folder, source config.Standards, selection Selection) error {
	patterns := source.Files
	if len(patterns) == 0 {
		patterns = []string{"**/*.rules.{yml,yaml}"}
	}
	names := slices.DeleteFunc(slices.Clone(dir.names), func(name string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
	})
	if len(names) == 0 {
		return fmt.Errorf("no file in %q matches %s", dir.path, strings.Join(patterns, " or "))
	}
	for _, name := range names {
		rules, err := readRules(dir, name)
		if err != nil {
			return err
		}
		var section strings.Builder
		for _, r := range rules {
			if selection.has(r.id) {
				b.define(r.id, name)
				fmt.Fprintf(&section, "- **%s** (%s): %s\n", r.id, r.severity, r.text)
			}
		}
		if section.Len() > 0 {
			b.addSection(name, section.String())
		}
	}
	return nil
}

func (s Selection) has(id string) bool {
	return len(s.Prefixes) == 0 || slices.ContainsFunc(s.Prefixes, func(prefix string) bool {
		return strings.HasPrefix(id+"-", strings.TrimSuffix(prefix, "-")+"-")
	})
}

func (b *Bundle) define(id, file string) {
	if first, ok := b.defined[id]; ok {
		b.Warnings = append(b.Warnings, fmt.Sprintf("the rule %s is defined in %s and again in %s", id, first, file))
		return
	}
	if b.defined == nil {
		b.defined = map[string]string{}
	}
	b.defined[id] = file
}

func readRules(dir folder, name string) ([]rule, error) {
	content, err := dir.read(name)
	if err != nil {
		return nil, err
	}
	file := path.Join(dir.path, name)
	var tree map[string]any
	if err := config.DecodeYAML(file, []byte(content), &tree); err != nil {
		return nil, err
	}
	rules, err := rulesIn(tree)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if len(rules) == 0 {
		return nil, fmt.Errorf(`%s holds no rule such as JV-001: "M: text"`, file)
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return strings.Compare(a.id, b.id) })
	return rules, nil
}

// rulesIn finds the rules at any depth of nested maps.
func rulesIn(tree map[string]any) ([]rule, error) {
	var rules []rule
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		if ruleID.MatchString(key) {
			written, _ := tree[key].(string)
			letter, body, _ := strings.Cut(written, ":")
			if body = strings.Join(strings.Fields(body), " "); severities[letter] == "" || body == "" {
				return nil, fmt.Errorf(`the rule %s must be "C: text", "M: text" or "m: text", in quotes`, key)
			}
			rules = append(rules, rule{key, severities[letter], body})
		} else if group, ok := tree[key].(map[string]any); ok {
			nested, err := rulesIn(group)
			if err != nil {
				return nil, err
			}
			rules = append(rules, nested...)
		}
	}
	return rules, nil
}
