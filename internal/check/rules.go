package check

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// houseRules is the check that the findings of house rules name.
const houseRules = "rules"

// A rule is a house rule whose globs and pattern have been checked.
type rule struct {
	config.Rule
	pattern *regexp.Regexp
}

func loadRules(entries []config.Rule) ([]*rule, error) {
	var rules []*rule
	for _, entry := range entries {
		r := &rule{Rule: entry}
		err := r.prepare()
		if i := slices.IndexFunc(rules, func(other *rule) bool { return other.ID == r.ID }); err == nil && i >= 0 {
			err = failure.Usage("the rule %s is already defined at %s", r.ID, rules[i].Source).Try("give each rule an id of its own")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Source, err)
		}
		rules = append(rules, r)
	}
	return rules, nil
}

func (r *rule) prepare() (err error) {
	kinds := []bool{r.Forbid != "", r.Require != "", len(r.RequireFiles) > 0, len(r.ForbidFiles) > 0, r.Command != ""}
	switch count := len(slices.DeleteFunc(kinds, func(given bool) bool { return !given })); {
	case strings.TrimSpace(r.ID) == "":
		return failure.Usage("a rule has no id").Try("give it one, such as `id: no-println`")
	case count != 1:
		return failure.Usage("the rule %s has %d of forbid, require, require_files, forbid_files and command", r.ID, count).Try("give it exactly one")
	}
	severity, err := finding.ParseSeverity(cmp.Or(r.Severity, string(finding.Error)))
	if err != nil {
		return err
	}
	r.Severity = string(severity)
	for _, globs := range []*config.List{&r.Files, &r.Exclude, &r.RequireFiles, &r.ForbidFiles} {
		if *globs, err = cleanGlobs(*globs); err != nil {
			return err
		}
	}
	if written := r.Forbid + r.Require; written != "" {
		if _, err := regexp.Compile(written); err != nil {
			return failure.Usage("the rule %s: %w", r.ID, err).Try(regexpHint)
		}
		r.pattern = regexp.MustCompile("(?m)" + written)
	}
	return nil
}

func (p *pass) runRules(ctx context.Context, s *Suite) error {
	files := p.checkout.Files
	for _, r := range s.rules {
		switch {
		case r.Command != "":
			if err := p.runRuleCommand(ctx, r); err != nil {
				return err
			}
		case r.pattern != nil:
			names := r.selected(files)
			if len(names) == 0 {
				p.Dropped = append(p.Dropped, fmt.Sprintf("%s: the rule %s matches no file; a glob for every folder starts with **/", r.Source, r.ID))
			}
			if err := p.search(ctx, r, names); err != nil {
				return err
			}
		default:
			p.Findings = append(p.Findings, r.judgeNames(files.Paths())...)
		}
	}
	return nil
}

// selected returns the files that a rule reads. pawl's own files quote what rules forbid, so they count only by name.
func (r *rule) selected(files *git.Files) []string {
	var names []string
	for _, name := range files.Paths() {
		isOwn := (name == config.FileName || name == BaselineFile) && !slices.Contains(r.Files, name)
		if !isOwn && (len(r.Files) == 0 || matchesAny(r.Files, name)) && !matchesAny(r.Exclude, name) && files.Mode(name) != git.ModeSymlink {
			names = append(names, name)
		}
	}
	return names
}

func (p *pass) search(ctx context.Context, r *rule, names []string) error {
	for _, name := range names {
		content, err := p.checkout.Files.Read(name)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		// A zero byte alone does not make a file binary, or one could be added to hide it.
		if content = text.UTF8(content); bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 && !utf8.Valid(content) {
			continue
		}
		p.Findings = append(p.Findings, r.judgeText(name, text.Decode(content))...)
		if len(p.Findings) > parse.MaxDiagnostics {
			return failure.Usage("%s: the rule %s has more than the limit of %d findings", r.Source, r.ID, parse.MaxDiagnostics).Try("narrow its pattern or its files")
		}
	}
	return nil
}

func (r *rule) judgeText(name, content string) []finding.Finding {
	if r.Require != "" {
		if r.pattern.MatchString(content) {
			return nil
		}
		return []finding.Finding{r.finding(name, "the file must match "+r.Require)}
	}
	var findings []finding.Finding
	line, column, done := 1, 1, 0
	for _, match := range r.pattern.FindAllStringIndex(content, parse.MaxDiagnostics+1) {
		for _, char := range content[done:match[0]] {
			if column++; char == '\n' {
				line, column = line+1, 1
			}
		}
		done = match[0]
		f := r.finding(name, "forbidden: "+r.Forbid)
		f.Line, f.Column = line, column
		if more := strings.Count(strings.TrimSuffix(content[match[0]:match[1]], "\n"), "\n"); more > 0 {
			f.EndLine = line + more
		}
		findings = append(findings, f)
	}
	return findings
}

func (r *rule) judgeNames(paths []string) []finding.Finding {
	var findings []finding.Finding
	for _, glob := range r.RequireFiles {
		if !slices.ContainsFunc(paths, func(name string) bool { return matchesAny([]string{glob}, name) }) {
			findings = append(findings, r.finding(glob, "a required file is missing"))
		}
	}
	for _, name := range paths {
		if matchesAny(r.ForbidFiles, name) && !matchesAny(r.Exclude, name) {
			findings = append(findings, r.finding(name, "this file is forbidden"))
		}
	}
	return findings
}

// runRuleCommand takes a failure's findings from its output if that places any, and else blames the project.
func (p *pass) runRuleCommand(ctx context.Context, r *rule) error {
	if err := p.restore(ctx); err != nil {
		return err
	}
	c := &check{name: r.ID, dir: ".", script: r.Command, timeout: defaultTimeout}
	result, ran, err := p.shell(ctx, c)
	if !ran || result.ExitCode == 0 {
		return err
	}
	if result.ExitCode > 128 {
		p.failed(c, result, fmt.Sprintf("crashed, with exit code %d", result.ExitCode))
		return nil
	}
	var placed []finding.Finding
	if report, err := parse.Read(strings.NewReader(result.Output()), parse.Options{Format: parse.Lines}); err == nil {
		placed = p.project.Locate(report.Diagnostics, c.dir).Findings
	}
	for _, at := range placed {
		f := r.finding(at.Path, at.Message)
		f.Line, f.Column = at.Line, at.Column
		p.Findings = append(p.Findings, f)
	}
	if len(placed) == 0 {
		said := text.Clip(text.Line(excerpt(result.Output())), 300)
		p.Findings = append(p.Findings, r.finding(".", strings.TrimSuffix(fmt.Sprintf("`%s` failed: %s", text.Line(r.Command), said), ": ")))
	}
	return nil
}

func (r *rule) finding(path, usualMessage string) finding.Finding {
	return finding.Finding{Check: houseRules, Rule: r.ID, Path: path, Severity: finding.Severity(r.Severity), Message: cmp.Or(strings.TrimSpace(r.Message), usualMessage)}
}

// describe says what the rule asks, for whoever has to satisfy it.
func (r *rule) describe() string {
	switch {
	case r.Forbid != "":
		return "A house rule: nothing may match the regular expression " + r.Forbid
	case r.Require != "":
		return "A house rule: the file must match the regular expression " + r.Require
	case r.Command != "":
		return "A house rule: this command must exit 0: " + r.Command
	case len(r.RequireFiles) > 0:
		return "A house rule: a file must exist for each of " + strings.Join(r.RequireFiles, ", ")
	}
	return "A house rule: no file may match " + strings.Join(r.ForbidFiles, ", ")
}
