package check

import (
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/git"
)

// audit learns which files a linter read and what its directives hide.
func (p *pass) audit(ctx context.Context, c *check, sources, targets []string, report *parse.Report) error {
	if !p.Audit || len(p.Broken) > 0 {
		return nil
	}
	if c.linter.Seen == "report" {
		p.see(c, p.known(c, report.Seen))
	}
	if c.linter.Seen == "list" {
		if err := p.list(ctx, c, targets); err != nil {
			return err
		}
	}
	if len(c.linter.Reveal) == 0 || !slices.ContainsFunc(sources, func(name string) bool { return p.hasDirective(c, name) }) {
		return nil
	}
	revealed, err := p.invoke(ctx, c, c.linter.Reveal, targets)
	if revealed != nil {
		all := c.locate(p.project, revealed)
		p.Suppressed = slices.Concat(p.Suppressed, all.Suppressed, without(all.Findings, p.Findings))
		p.Suppressed = slices.DeleteFunc(p.Suppressed, func(f finding.Finding) bool { return p.unread[f.Path] && f.Line > 0 })
	}
	return err
}

func (p *pass) list(ctx context.Context, c *check, targets []string) error {
	command, err := p.command(ctx, c, slices.Concat(c.linter.Command, c.linter.List), targets)
	if err != nil {
		return err
	}
	result, err := p.checkout.Run(ctx, command.Command)
	if err != nil || p.stopped(c, result) {
		return err
	}
	if result.ExitCode != 0 {
		p.failed(c, result, "could not list the files that it reads")
	}
	p.see(c, p.known(c, strings.Split(string(result.Stdout), "\n")))
	return nil
}

// known returns the project's sources among the paths that a tool wrote.
func (p *pass) known(c *check, written []string) []string {
	var names []string
	for _, spelling := range written {
		if name, ok := p.project.Path(spelling, c.dir); ok && c.linter.Sources.Names(name) {
			names = append(names, name)
		}
	}
	return names
}

func (p *pass) see(c *check, names []string) {
	if !p.Audit || c.linter.Seen == "" {
		return
	}
	if p.Seen[c.name] == nil {
		p.Seen[c.name] = map[string]bool{}
	}
	for _, name := range names {
		if !p.unread[name] {
			p.Seen[c.name][name] = true
		}
	}
}

func (p *pass) hasDirective(c *check, name string) bool {
	content, _ := p.checkout.Files.Read(name)
	return c.linter.HasDirective(content)
}

func without(all, shown []finding.Finding) []finding.Finding {
	type key struct {
		path, rule   string
		line, column int
	}
	isShown := map[key]bool{}
	for _, f := range shown {
		isShown[key{f.Path, f.Rule, f.Line, f.Column}] = true
	}
	return slices.DeleteFunc(all, func(f finding.Finding) bool { return isShown[key{f.Path, f.Rule, f.Line, f.Column}] })
}

var (
	tagsFlag = regexp.MustCompile(`-(?:build-)?tags[= ](\S+)`)
	// tagsKey finds golangci-lint's list, in YAML, TOML or JSON.
	tagsKey = regexp.MustCompile(`(?m)^[^#\n]*build-tags"?\s*[:=]\s*(\[[^\]]*\]|(?:\s*(?:-\s|#).*)+)`)
	comment = regexp.MustCompile(`#.*`)
	tagWord = regexp.MustCompile(`[\w.]+`)
)

// goTags returns the build tags that the check's arguments and config set.
func (c *check) goTags(files *git.Files) []string {
	lists := tagsFlag.FindAllStringSubmatch(os.Getenv("GOFLAGS")+" "+strings.Join(c.args, " "), -1)
	configs := configArguments(files, c.dir, c.args)
	for _, dir := range preset.Ancestors(files, c.dir) {
		for _, marker := range c.linter.Detect {
			for _, name := range marker.Files {
				configs = append(configs, path.Join(dir, name))
			}
		}
	}
	for _, name := range configs {
		content, _ := files.Read(name)
		lists = append(lists, tagsKey.FindAllStringSubmatch(string(content), -1)...)
	}
	var tags []string
	for _, list := range lists {
		tags = append(tags, tagWord.FindAllString(comment.ReplaceAllString(list[1], ""), -1)...)
	}
	return tags
}
