package check

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check/preset"
)

// findApart is for a tool whose configs in folders below may or may not take in the main one. It edits that, and asks
// the tool about a file beside each of the others. A plugin's rule is not put in a config that may lack the plugin.
func (p *pass) findApart(ctx context.Context, c *check, rules Rules) error {
	files := p.checkout.Files
	if !c.linter.Enable.Exact || c.editConfig(files, rules).Why != "" {
		return nil
	}
	inConfig := slices.Clone(rules)
	for i := range inConfig {
		inConfig[i].ByConfig = true
	}
	sources := c.sources(files)
	for _, config := range c.configsBelow(files) {
		i := slices.IndexFunc(sources, func(name string) bool { return preset.Within(path.Dir(config.path), name) && name != config.path })
		if i < 0 {
			continue
		}
		if err := p.restore(ctx); err != nil {
			return err
		}
		on, told := p.rulesOn(ctx, c.with(inConfig), func(*pass) []string { return sources[i : i+1] })
		for n := range rules {
			switch r := &rules[n]; {
			case !told || slices.Contains(on, r.Name) && !config.mentions(files, *r):
			case !strings.Contains(r.Name, "/") || config.mentions(files, *r):
				r.Apart, r.ByConfig = append(r.Apart, config.path), true
			default:
				r.Except, r.ByConfig = append(r.Except, config.path), true
			}
		}
	}
	if edit := c.editConfig(files, rules); edit.Why != "" {
		for i := range rules {
			rules[i].ByConfig = len(rules[i].Scopes) > 0 // The others' flags do, and the edit is left to a person.
		}
	}
	return nil
}
