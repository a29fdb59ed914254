package check

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check/configedit"
	"github.com/pawl/pawl/internal/proc"
)

// A catalog is every rule that a check's tool has, on or off. It is empty if the tool would not say.
type catalog struct {
	check   *check
	entries []catalogEntry
	// partial says that it lacks the rules of plugins.
	partial bool
}

// unlisted stands in a catalog for the rules of plugins that could not be loaded.
const unlisted = "*/*"

type catalogEntry struct {
	id, alias string
	members   []string
	scopes    []configedit.Scope
}

var memberID = regexp.MustCompile(`[^\s,]+`)

// catalogOf asks a tool for its rules.
func (p *pass) catalogOf(ctx context.Context, c *check) (catalog, error) {
	how, all := c.linter.Enable, catalog{check: c}
	program, err := c.findProgram(p.checkout)
	if err != nil {
		return all, c.missing()
	}
	command := proc.Command{Args: how.Catalog, Dir: c.dir, Timeout: c.timeout}
	if how.Script != "" {
		program, _ = p.checkout.LookPathIn(c.dir, program)
		command.Args = []string{"node", "-e", how.Source(), program}
		if configs := c.configs(p.checkout.Files); len(configs) > 0 {
			command.Args = append(command.Args, fromDir(c.dir, configs[0].path))
		}
	}
	result, err := p.checkout.Run(ctx, command)
	if err != nil || result.ExitCode != 0 {
		return all, ctx.Err()
	}
	for _, match := range how.Each.FindAllStringSubmatch(string(result.Stdout), -1) {
		group := func(name string) string {
			i := how.Each.SubexpIndex(name)
			if i < 0 {
				return ""
			} else if how.Underscores {
				return strings.ReplaceAll(match[i], "-", "_")
			}
			return match[i]
		}
		entry := catalogEntry{id: group("id"), alias: group("alias"), members: memberID.FindAllString(group("members"), -1)}
		_ = json.Unmarshal([]byte(group("scopes")), &entry.scopes) // Most have none.
		if entry.id == unlisted {
			all.partial = true
		} else {
			all.entries = append(all.entries, entry)
		}
	}
	return all, nil
}

var looseSpelling = strings.NewReplacer("_", "-", "::", "/")

func loosely(name string) string { return strings.ToLower(looseSpelling.Replace(name)) }

// exactly returns the rules that have a name.
func (all catalog) exactly(name string) []Rule {
	how := all.check.linter.Enable
	isName := func(other string) bool { return loosely(other) == loosely(name) }
	isOwnID := func(id string) bool { return isName(id) && !slices.Contains(how.Shared, id) }
	for _, e := range all.entries {
		if isName(e.id) || isName(e.alias) || slices.ContainsFunc(how.Reports[e.id], isOwnID) {
			return []Rule{all.rule(e)}
		}
	}
	upper := strings.ToUpper(name)
	switch members := all.startingWith(upper); {
	case len(members) > 0:
		return []Rule{all.rule(catalogEntry{id: upper, members: members})}
	case how.Standard.Matches(upper):
		rule := all.rule(catalogEntry{id: upper})
		rule.Standard = true
		return []Rule{rule}
	case (len(all.entries) == 0 || all.partial && strings.Contains(name, "/")) && how.Form.Matches(name):
		return []Rule{all.rule(catalogEntry{id: name})}
	}
	return nil
}

// startingWith returns the ids of a family. S is that of S101 and not of SIM101, but PL is that of PLC0105.
func (all catalog) startingWith(prefix string) []string {
	var own, wider []string
	for _, e := range all.entries {
		rest, ok := strings.CutPrefix(e.id, prefix)
		switch {
		case !ok || !all.check.linter.Enable.Prefixes:
		case strings.Trim(rest, "0123456789") == "":
			own = append(own, e.id)
		case len(prefix) > 1:
			wider = append(wider, e.id)
		}
	}
	if len(own) == 0 && len(slices.CompactFunc(slices.Clone(wider), func(a, b string) bool { return a[len(prefix)] == b[len(prefix)] })) > 1 {
		return wider
	}
	return own
}

// endingIn returns the rules whose id is a name after a plugin's or a group's.
func (all catalog) endingIn(name string) (rules []Rule) {
	for _, e := range all.entries {
		if strings.HasSuffix(loosely(e.id), "/"+loosely(name)) {
			rules = append(rules, all.rule(e))
		}
	}
	return rules
}

func (all catalog) rule(e catalogEntry) Rule {
	c := all.check
	rule := Rule{Check: c.name, Dir: c.dir, Name: e.id, IDs: c.linter.Enable.Reports[e.id], Scopes: e.scopes}
	if len(e.members) > 0 {
		rule.IDs, rule.Group = e.members, true
	} else if len(rule.IDs) == 0 {
		rule.IDs = []string{e.id}
	}
	return rule
}

// spellings maps each way to name a rule to the name to suggest for it.
func (all catalog) spellings(into map[string]string) {
	for _, e := range all.entries {
		into[e.id], into[e.id[strings.LastIndexAny(e.id, "/:")+1:]] = e.id, e.id
		if _, rest, grouped := strings.Cut(e.id, "/"); grouped {
			into[rest] = e.id
		}
		if e.alias != "" {
			into[e.alias] = e.id + " (" + e.alias + ")"
		}
		for _, id := range all.check.linter.Enable.Reports[e.id] {
			into[id] = id + " (" + e.id + ")"
		}
	}
}
