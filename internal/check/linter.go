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
	if len(sources) == 0 && len(c.targets) == 0 {
		p.see(c, nil)
		_, err := c.findProgram(p.checkout)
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
		if preset.Within(c.dir, name) && !preset.IsForeign(name) && c.linter.Sources.Has(files, name) && c.reads(files, name) {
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
	case len(c.targets) > 0, slices.ContainsFunc(c.args, c.linter.TargetFlags.Matches), preset.Marked(files, c.dir, c.linter.OwnTargets):
		return [][]string{nil}
	case len(paths) > 0 && c.linter.Scope != "" && !named(c.dir):
		sources = slices.DeleteFunc(slices.Clone(sources), func(name string) bool { return !named(name) })
	case c.namesTops():
		sources = slices.Clone(sources)
		for i, name := range sources {
			top, _, _ := strings.Cut(strings.TrimPrefix(name, c.dir+"/"), "/")
			sources[i] = path.Join(c.dir, top)
		}
	case !c.namesFiles():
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

// reads reports whether a file is among what the check's arguments or its hook give the tool.
func (c *check) reads(files *git.Files, name string) bool {
	if len(c.targets) == 0 {
		return !c.namesFiles() || c.hook == nil || c.hook.Takes(path.Join(files.Prefix(), name))
	}
	return slices.ContainsFunc(c.targets, func(target string) bool {
		return matchesAny([]string{path.Join(c.dir, strings.TrimSuffix(target, "..."))}, name)
	})
}

func (c *check) namesTops() bool {
	return slices.Contains(c.linter.Targets, "{tops}") && !c.namesFiles()
}

// namesFiles reports whether the tool is handed each file by name.
func (c *check) namesFiles() bool {
	if slices.Contains(c.linter.Targets, "{sources}") {
		return true
	}
	if c.hook == nil || c.linter.Module != "" || len(c.linter.Targets) == 0 {
		return false
	}
	return len(c.hook.Only)+len(c.hook.Except)+len(c.linter.HookArgs) > 0
}
