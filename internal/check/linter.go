package check

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check/gosource"
	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/git"
)

// batchSize keeps a command line within what the system and the sandbox allow.
const batchSize = 2000

func (p *pass) runPreset(ctx context.Context, c *check) error {
	if !p.checkout.Files.IsDir(c.dir) {
		p.see(c, nil)
		return nil
	}
	sources := c.sources(p.checkout.Files)
	if c.linter.Seen == "go" || c.linter.Seen == "sources" {
		p.see(c, sources)
	}
	if len(sources) == 0 {
		p.see(c, nil)
		_, err := p.checkout.LookPathIn(c.dir, c.linter.Command[0])
		return err
	}
	for _, targets := range c.batches(p.checkout.Files, sources, p.Paths) {
		report, err := p.invoke(ctx, c, nil, targets)
		if err != nil || report == nil {
			return err
		}
		p.take(c, c.locate(p.project, report))
		if c.linter.Seen == "report" && len(p.Paths)+len(report.Diagnostics)+len(p.known(c, report.Seen)) == 0 {
			p.Dropped = append(p.Dropped, fmt.Sprintf("%s read no file in %s, so it can find nothing; give it `args` or `dir` in pawl.yaml", c.name, c.dir))
		}
		if err := p.audit(ctx, c, sources, targets, report); err != nil {
			return err
		}
	}
	return nil
}

// sources returns the files that the linter is likely to read.
func (c *check) sources(files *git.Files) []string {
	if c.linter.Seen == "go" {
		return gosource.Built(files, c.dir, c.goTags(files))
	}
	var sources []string
	for _, name := range files.Paths() {
		if preset.Within(c.dir, name) && !preset.IsForeign(name) && c.linter.Sources.Has(files, name) {
			sources = append(sources, name)
		}
	}
	return sources
}

// batches returns the targets of each run of the tool. There is none if paths leaves it nothing to read.
func (c *check) batches(files *git.Files, sources, paths []string) [][]string {
	named := func(name string) bool {
		return slices.ContainsFunc(paths, func(dir string) bool { return preset.Within(dir, name) })
	}
	switch {
	case c.argsNameTargets(files), preset.Marked(files, c.dir, c.linter.OwnTargets):
		return [][]string{nil}
	case len(paths) > 0 && c.linter.Scope != "" && !named(c.dir):
		sources = slices.DeleteFunc(slices.Clone(sources), func(name string) bool { return !named(name) })
	case !slices.Contains(c.linter.Targets, "{sources}"):
		return [][]string{c.linter.Targets}
	}
	targets := make([]string, len(sources))
	for i, name := range sources {
		if c.linter.Scope == "packages" {
			name = path.Dir(name) // One file of a package gives false type errors.
		}
		targets[i] = relativeTo(c.dir, name)
	}
	slices.Sort(targets)
	return slices.Collect(slices.Chunk(slices.Compact(targets), batchSize))
}

// relativeTo spells a path below dir so that no tool takes it for a flag or an import path.
func relativeTo(dir, name string) string {
	if name == dir {
		return "."
	}
	return "./" + strings.TrimPrefix(name, dir+"/")
}

// argsNameTargets reports whether the user's arguments say what to read. A path after a flag may be its value.
func (c *check) argsNameTargets(files *git.Files) bool {
	for i, arg := range c.args {
		name := path.Join(c.dir, strings.TrimSuffix(arg, "..."))
		isValue := i > 0 && strings.HasPrefix(c.args[i-1], "-") && !strings.Contains(c.args[i-1], "=")
		if !isValue && arg != "" && (files.IsDir(name) || c.linter.Sources.Has(files, name)) || strings.HasSuffix(arg, "/...") {
			return true
		}
	}
	return false
}
