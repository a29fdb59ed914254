package check

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/check/configedit"
	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// A ConfigEdit turns rules on in one check's config.
type ConfigEdit struct {
	Check string `json:"check"`
	// Dirs are the folders in which the check reads this config.
	Dirs []string `json:"-"`
	// File is the config, or the first of several, and Lines are what a person would add there.
	File  string `json:"file"`
	Lines string `json:"lines"`
	// Why says why the config is left alone, if it is.
	Why   string    `json:"why"`
	Edits git.Edits `json:"-"`
}

// AlsoIn ends a Why with the other configs that are left alone for it.
func AlsoIn(names []string) string {
	return "; the rules must also be turned on in " + strings.Join(names, ", ")
}

// ConfigEdits returns, for each check that With gave rules, the edit that turns them on for good.
func (s *Suite) ConfigEdits(files *git.Files) []ConfigEdit {
	var edits []ConfigEdit
	for _, c := range s.checks {
		rules := slices.DeleteFunc(slices.Clone(c.enabled), func(r Rule) bool { return r.On })
		if len(rules) == 0 {
			continue
		}
		edit := c.editConfig(files, rules)
		if i := slices.IndexFunc(rules, func(r Rule) bool { return r.Overruled }); i >= 0 && edit.Why == "" {
			edit.Edits, edit.Why = nil, fmt.Sprintf("%s would still have %s off, as its command or another setting overrules this", c.name, rules[i].Name)
		}
		// The modules of a project may share one config.
		i := slices.IndexFunc(edits, func(other ConfigEdit) bool { return other.Check == edit.Check && other.File == edit.File })
		if i < 0 {
			i, edits = len(edits), append(edits, edit)
		}
		edits[i].Dirs = append(edits[i].Dirs, c.dir)
	}
	return edits
}

// A configFile is one that a check's tool reads, or would if it were there.
type configFile struct {
	path string
	preset.Setting
}

// configs returns the files in which a check's rules are set, the main one first.
func (c *check) configs(files *git.Files) []configFile {
	settings := c.linter.Enable.Settings
	for _, name := range configArguments(files, c.dir, c.args) {
		i := slices.IndexFunc(settings, func(s preset.Setting) bool { return slices.Contains(s.Files, path.Base(name)) })
		if i < 0 {
			i = slices.IndexFunc(settings, func(s preset.Setting) bool {
				return slices.ContainsFunc(s.Files, func(usual string) bool { return path.Ext(usual) == path.Ext(name) })
			})
		}
		if i >= 0 && !files.IsDir(name) {
			return []configFile{{name, settings[i]}}
		}
	}
	var found []configFile
	for _, dir := range preset.Ancestors(files, c.dir) {
		if found = configIn(files, dir, settings); found != nil {
			break
		}
	}
	if i := slices.IndexFunc(settings, func(s preset.Setting) bool { return s.New != nil }); found == nil && i >= 0 {
		found = []configFile{{path.Join(c.dir, settings[i].Files[0]), settings[i]}}
	}
	if len(found) == 1 && found[0].Format == "cargo" {
		return manifests(files, found[0])
	}
	if !c.linter.Enable.Nested {
		return found
	}
	return append(found, c.configsBelow(files)...)
}

// configsBelow returns the configs in the folders of a check's sources, but for its own folder.
func (c *check) configsBelow(files *git.Files) (found []configFile) {
	folders := map[string]bool{}
	for _, name := range c.sources(files) {
		for dir := path.Dir(name); dir != c.dir && !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		found = append(found, configIn(files, dir, c.linter.Enable.Settings)...)
	}
	return found
}

// mentions reports whether the config has a rule's name in it.
func (f configFile) mentions(files *git.Files, r Rule) bool {
	content, _ := files.Read(f.path)
	return bytes.Contains(content, []byte(r.Name))
}

func configIn(files *git.Files, dir string, settings []preset.Setting) []configFile {
	for _, setting := range settings {
		for _, base := range setting.Files {
			name := path.Join(dir, base)
			if content, err := files.Read(name); err == nil && (setting.Containing.Regexp == nil || setting.Containing.Match(plain(content))) {
				return []configFile{{name, setting}}
			}
		}
	}
	return nil
}

// manifests returns the tables of lints of a Cargo workspace: each package's own, or the one that it inherits.
func manifests(files *git.Files, root configFile) (found []configFile) {
	root.Format = "toml"
	open := func(name string) (*configedit.Document, error) {
		content, _ := files.Read(name)
		return configedit.Open(root.Format, text.Decode(content))
	}
	top, err := open(root.path)
	if err != nil || top.Get("workspace") == nil {
		return []configFile{root}
	}
	shared := root
	shared.Under = "workspace"
	for _, name := range members(files, root.path, top) {
		switch member, err := open(name); {
		case err != nil || member.Get("package") == nil:
		case member.Get("lints", "workspace") != true:
			found = append(found, configFile{name, root.Setting})
		case !slices.ContainsFunc(found, func(f configFile) bool { return f.Under != "" }):
			found = append(found, shared)
		}
	}
	return found
}

var pathDependency = regexp.MustCompile(`\bpath\s*=\s*["']([^"']+)`)

// members returns the manifests of a workspace: its own, those that it lists, and those within it that they depend on by path.
func members(files *git.Files, root string, top *configedit.Document) []string {
	dir, base := path.Dir(root), path.Base(root)
	listed := func(key, folder string) bool {
		return slices.ContainsFunc(top.List("workspace", key), func(glob string) bool {
			return doublestar.MatchUnvalidated(path.Join(dir, glob), folder)
		})
	}
	found := []string{root}
	add := func(name string) {
		isOwn := files.Mode(name) != 0 && preset.Within(dir, name) && !preset.Within("..", name)
		if isOwn && !listed("exclude", path.Dir(name)) && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	for _, name := range files.Paths() {
		if path.Base(name) == base && listed("members", path.Dir(name)) {
			add(name)
		}
	}
	for i := 0; i != len(found); i++ { // It grows as it is read.
		content, _ := files.Read(found[i])
		for _, match := range pathDependency.FindAllSubmatch(content, -1) {
			add(path.Join(path.Dir(found[i]), string(match[1]), base))
		}
	}
	return found
}

// fromDir spells a path of the project as a tool in one of its folders would.
func fromDir(dir, name string) string {
	relative, _ := filepath.Rel(dir, name) // Both are relative to the project.
	return filepath.ToSlash(relative)
}

func (c *check) editConfig(files *git.Files, rules Rules) ConfigEdit {
	configs, usual := c.configs(files), c.linter.Enable.Settings[0]
	if len(configs) == 0 {
		return ConfigEdit{Check: c.name, File: path.Join(c.dir, usual.Files[0]), Lines: linesFor(usual, usual, rules), Why: "git has no such file"}
	}
	edit := ConfigEdit{Check: c.name, File: configs[0].path, Lines: linesFor(configs[0].Setting, usual, rules), Edits: git.Edits{}}
	forAll := len(configs)
	if slices.ContainsFunc(rules, func(r Rule) bool { return len(r.Apart) > 0 }) {
		configs = append(configs, c.configsBelow(files)...)
	}
	var refused *ConfigEdit
	var others []string
	for i, config := range configs {
		rules := slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return i >= forAll && !slices.Contains(r.Apart, config.path) })
		if len(rules) == 0 {
			continue
		}
		before, edited := edit.Edits[config.path]
		if !edited {
			before, _ = files.Read(config.path)
		}
		after, err := config.edit(files, before, rules)
		if err == nil {
			err = c.overruledByCommand(rules)
		}
		switch {
		case err != nil && refused == nil:
			refused = &ConfigEdit{Check: c.name, File: config.path, Lines: linesFor(config.Setting, usual, rules), Why: err.Error()}
		case err != nil:
			others = append(others, config.path)
		case !bytes.Equal(before, after):
			edit.Edits[config.path], others = after, append(others, config.path)
		}
	}
	if refused == nil {
		return edit
	}
	if others = slices.DeleteFunc(distinct(others), func(name string) bool { return name == refused.File }); len(others) > 0 {
		refused.Why += AlsoIn(others)
	}
	return *refused
}

// overruledByCommand fails for a rule that has no flag to turn it on, and that the project's own command leaves out.
func (c *check) overruledByCommand(rules Rules) error {
	for _, r := range rules {
		number := ruleNumber.FindString(r.Name)
		if r.Standard && slices.ContainsFunc(c.args, func(arg string) bool { return strings.Contains(arg, number) }) {
			return fmt.Errorf("the project's own command for %s names %s, and overrules the config", c.name, r.Name)
		}
	}
	return nil
}

func (f configFile) edit(files *git.Files, before []byte, rules Rules) ([]byte, error) {
	written := string(plain(before))
	switch mode := files.Mode(f.path); {
	case preset.Within("..", f.path):
		return nil, errors.New("it lies outside the project")
	case mode == git.ModeSymlink:
		return nil, errors.New("it is a link to another file")
	case f.Format == "" || mode != 0 && !isPlainText(before):
		return nil, errors.New("pawl cannot edit that kind of file")
	case f.Blocked.Matches(written):
		return nil, errors.New("it turns the linter off")
	case mode == 0:
		written = *f.New
	}
	after, err := turnOnIn(f.Setting, f.path, written, rules)
	if err != nil || after == written {
		return before, err
	}
	return likeOriginal(before, []byte(after)), nil
}

// linesFor returns what turns rules on in a config that is otherwise empty.
func linesFor(setting, usual preset.Setting, rules Rules) string {
	if setting.Format == "" {
		setting = usual
	}
	if setting.Format == "flat" {
		var lines []string
		for _, block := range blocksOf(rules) {
			lines = append(lines, block.Write(`"`, "  ")+",")
		}
		return strings.Join(lines, "\n")
	}
	if setting.Format == "cargo" {
		setting.Format = "toml"
	}
	empty := map[string]string{"json": "{}", "eslintrc": "module.exports = {}"}[setting.Format]
	lines, _ := turnOnIn(setting, setting.Files[0], empty, rules) // No layout is in the way.
	return strings.TrimSpace(lines)
}

// blocksOf groups ESLint's rules by the files that they can be on for.
func blocksOf(rules Rules) (blocks []configedit.Block) {
	for _, r := range rules {
		scopes := r.Scopes
		if len(scopes) == 0 {
			scopes = make([]configedit.Scope, 1)
		}
		for _, scope := range scopes {
			i := slices.IndexFunc(blocks, func(b configedit.Block) bool { return reflect.DeepEqual(b.Scope, scope) })
			if i < 0 {
				i, blocks = len(blocks), append(blocks, configedit.Block{Scope: scope})
			}
			blocks[i].Rules = distinct(append(blocks[i].Rules, r.Name))
		}
	}
	return blocks
}

func turnOnIn(setting preset.Setting, name, written string, rules Rules) (_ string, err error) {
	if setting.Format == "flat" {
		for _, block := range blocksOf(rules) {
			if written, err = configedit.AddBlock(name, written, block); err != nil {
				return "", err
			}
		}
		return written, nil
	}
	if setting.Format == "eslintrc" {
		return configedit.AddRules(name, written, rules.Names())
	}
	document, err := configedit.Open(setting.Format, written)
	if err != nil {
		return "", err
	}
	for _, r := range rules {
		if len(setting.Levels) > 0 {
			err = setLevel(document, setting, r)
		} else {
			err = addToList(document, setting, r, setting.All.Matches(written))
		}
		if err != nil {
			return "", err
		}
	}
	return document.Text()
}

func keyOf(setting preset.Setting, dotted string) []string {
	return strings.FieldsFunc(setting.Under+"."+dotted, func(r rune) bool { return r == '.' })
}

var (
	ruleNumber = regexp.MustCompile(`\d+$`)
	ruleRange  = regexp.MustCompile(`^(?:all|[A-Z]*(\d+)-[A-Z]*(\d+))$`)
)

func addToList(document *configedit.Document, setting preset.Setting, r Rule, allAreOn bool) error {
	spellings, wasOff := []string{r.Name}, false
	for i := 0; !r.Group && i < len(r.IDs); i++ {
		spellings = append(spellings, r.IDs[i], ruleNumber.FindString(r.IDs[i]))
	}
	for _, off := range setting.Off {
		for _, spelling := range spellings {
			wasOff = document.Remove(keyOf(setting, off), spelling) || wasOff
		}
		for _, item := range document.List(keyOf(setting, off)...) {
			span, number := ruleRange.FindStringSubmatch(item), ruleNumber.FindString(r.IDs[0])
			if span != nil && number != "" && span[1] <= number && number <= cmp.Or(span[2], number) {
				return fmt.Errorf("%q in its list %s turns off other rules too", item, off)
			}
		}
	}
	if r.Standard || wasOff && allAreOn {
		return nil
	}
	i := slices.IndexFunc(setting.Lists, func(list string) bool { return document.Get(keyOf(setting, list)...) != nil })
	key := keyOf(setting, setting.Lists[max(i, 0)])
	for n := 0; i < 0 && n < len(setting.Start); n++ {
		document.Add(key, setting.Start[n], true)
	}
	document.Add(key, r.Name, setting.Ordered)
	return nil
}

func setLevel(document *configedit.Document, setting preset.Setting, r Rule) error {
	i := slices.IndexFunc(setting.Levels, func(level preset.Level) bool { return level.Rule.Matches(r.Name) })
	if i < 0 {
		return fmt.Errorf("it has no place for %s", r.Name)
	}
	key := keyOf(setting, "")
	for _, part := range setting.Levels[i].Key {
		key = append(key, setting.Levels[i].Rule.ReplaceAllString(r.Name, part))
	}
	last := len(key) - 1
	table, _ := document.Get(key[:last]...).(map[string]any)
	if hyphenated := strings.ReplaceAll(key[last], "_", "-"); table[hyphenated] != nil {
		key[last] = hyphenated
	}
	switch document.Get(key...).(type) {
	case map[string]any:
		document.Set(append(key, "level"), setting.Level)
	case []any:
		document.SetFirst(key, setting.Level)
	default:
		if priority := priorityIn(table, setting, r); priority != 0 {
			document.Set(key, map[string]any{"level": setting.Level, "priority": priority})
		} else {
			document.Set(key, setting.Level)
		}
	}
	return nil
}

// priorityIn returns the priority that lets single rules overrule their groups in a table of Cargo's lints.
func priorityIn(table map[string]any, setting preset.Setting, r Rule) (priority int64) {
	if r.Group {
		return -1
	}
	for name, value := range table {
		if setting.Groups.Matches(name) {
			fields, _ := value.(map[string]any)
			own, _ := fields["priority"].(int64)
			priority = max(priority, own+1)
		}
	}
	return priority
}
