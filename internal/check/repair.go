package check

import (
	"bytes"
	"context"
	"errors"
	"go/format"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"

	"github.com/pawl/pawl/internal/check/gosource"
	"github.com/pawl/pawl/internal/check/imports"
	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

// Repair mends the imports and the layout of edited files, as the project's own formatters would,
// and returns all edits. It leaves alone a file that does not parse, and layout that base did not keep.
func (s *Suite) Repair(ctx context.Context, pool *checkout.Pool, base *git.Files, edits git.Edits) (git.Edits, error) {
	repaired := maps.Clone(edits)
	for name, content := range edits {
		switch {
		case content == nil || preset.IsForeign(name):
		case path.Ext(name) == ".go":
			repaired[name] = s.repairGo(base, edits, name)
		case imports.Covers(name):
			before, _ := base.Read(name)
			neighbours := func() map[string][]byte { return siblings(base, edits, name, imports.Covers) }
			if mended := imports.Mend(name, plain(before), plain(content), neighbours); !bytes.Equal(mended, plain(content)) {
				repaired[name] = likeOriginal(content, mended)
			}
		}
	}
	var checkout *checkout.Checkout
	for _, job := range s.formatJobs(base, edits) {
		if checkout == nil {
			var err error
			if checkout, err = pool.Borrow(ctx, base.Tree()); err != nil {
				return nil, err
			}
			defer checkout.Release()
		}
		if err := s.format(ctx, checkout, job, repaired); err != nil && !errors.Is(err, exec.ErrNotFound) {
			return nil, err
		}
	}
	return repaired, nil
}

// A goRepair is the latest of one file that did not depend on its neighbours. A search asks for it again and again.
type goRepair struct {
	baseID           string
	edited, repaired []byte
}

func (s *Suite) repairGo(base *git.Files, edits git.Edits, name string) (repaired []byte) {
	if known, ok := s.repairs.Load(name); ok {
		if r := known.(goRepair); r.baseID == base.ID(name) && bytes.Equal(r.edited, edits[name]) {
			return r.repaired
		}
	}
	alone := true
	defer func() {
		if alone {
			s.repairs.Store(name, goRepair{base.ID(name), edits[name], repaired})
		}
	}()
	before, _ := base.Read(name)
	before = plain(before)
	after := gosource.MendImports(before, plain(edits[name]), func() (contents [][]byte) {
		alone = false
		others := siblings(base, edits, name, func(other string) bool { return path.Ext(other) == ".go" })
		for _, other := range slices.Sorted(maps.Keys(others)) {
			contents = append(contents, others[other])
		}
		return contents
	})
	formatted, err := format.Source(after)
	if err != nil {
		return edits[name]
	}
	formattedBefore, err := format.Source(before)
	if err != nil {
		formattedBefore = before
	}
	return likeOriginal(edits[name], newLayoutOnly(before, formattedBefore, after, formatted))
}

// siblings returns the other files of one language in a file's folder, as edited.
func siblings(base *git.Files, edits git.Edits, name string, inLanguage func(string) bool) map[string][]byte {
	contents := map[string][]byte{}
	for _, other := range distinct(slices.Concat(base.Paths(), slices.Sorted(maps.Keys(edits)))) {
		if other == name || !inLanguage(other) || path.Dir(other) != path.Dir(name) {
			continue
		}
		content, edited := edits[other]
		if !edited {
			content, _ = base.Read(other)
		}
		contents[other] = content
	}
	return contents
}

// A formatJob is one formatter, and the edited files that it is for.
type formatJob struct {
	formatter *preset.Formatter
	dir       string
	names     []string
}

// findStyles returns the linters whose formatters the project uses. Behind a command of its own may be any that it configures.
func (s *Suite) findStyles(files *git.Files) []preset.Detection {
	var styles []preset.Detection
	for _, c := range s.checks {
		if c.linter != nil {
			styles = append(styles, preset.Detection{Linter: c.linter, Dirs: []string{c.dir}})
		}
	}
	if len(styles) < len(s.checks) || len(s.checks) == 0 {
		return append(styles, preset.Detect(files)...)
	}
	return styles
}

func (s *Suite) formatJobs(base *git.Files, edits git.Edits) []formatJob {
	var jobs []formatJob
	taken := map[[2]string]bool{}
	add := func(job formatJob) {
		for _, name := range slices.Sorted(maps.Keys(edits)) {
			if key := [2]string{job.formatter.Name, name}; !taken[key] && isPlainText(edits[name]) && job.covers(base, name) {
				job.names, taken[key] = append(job.names, name), true
			}
		}
		if len(job.names) > 0 {
			jobs = append(jobs, job)
		}
	}
	for _, style := range s.styles {
		for _, dir := range style.Dirs {
			for _, formatter := range style.Linter.Companions() {
				add(formatJob{formatter: formatter, dir: dir})
			}
		}
	}
	return jobs
}

// isPlainText is false for a deleted file, and for UTF-16, which formatters misread.
func isPlainText(content []byte) bool { return content != nil && bytes.IndexByte(content, 0) < 0 }

func (j formatJob) covers(base *git.Files, name string) bool {
	isSource := j.formatter.Sources.Has(base, name) || base.Mode(name) == 0 && j.formatter.Sources.Names(name)
	return isSource && preset.Within(j.dir, name) && !preset.IsForeign(name) &&
		(j.formatter.Guess || j.chosen(base, name)) && !preset.Marked(base, path.Dir(name), j.formatter.Unless)
}

// chosen reports whether the project says that it formats the file this way.
func (j formatJob) chosen(base *git.Files, name string) bool {
	return preset.Marked(base, path.Dir(name), j.formatter.Detect)
}

// format runs a formatter on the files as they were, to learn what layout they kept, and then as they are.
func (s *Suite) format(ctx context.Context, checkout *checkout.Checkout, job formatJob, edits git.Edits) error {
	base := checkout.Files
	key := func(name string) [3]string { return [3]string{job.formatter.Name, name, base.ID(name)} }
	unknown := git.Edits{}
	for _, name := range job.names {
		if _, known := s.formatted.Load(key(name)); !known && base.Mode(name) != 0 {
			unknown[name], _ = base.Read(name)
		}
	}
	if err := job.run(ctx, checkout, unknown); err != nil {
		return err
	}
	for name, content := range unknown {
		s.formatted.Store(key(name), content)
	}
	formatted := git.Edits{}
	for _, name := range job.names {
		formatted[name] = edits[name]
	}
	if err := job.run(ctx, checkout, formatted); err != nil {
		return err
	}
	for _, name := range job.names {
		before, _ := base.Read(name)
		known, _ := s.formatted.Load(key(name))
		formattedBefore, _ := known.([]byte)
		if job.chosen(base, name) || before != nil && bytes.Equal(before, formattedBefore) {
			tidied := newLayoutOnly(plain(before), plain(formattedBefore), plain(edits[name]), plain(formatted[name]))
			edits[name] = likeOriginal(edits[name], tidied)
		}
	}
	return nil
}

// run replaces each content by its formatted self. A formatter that fails on one file still formats
// the others, so its exit code says nothing; the proof judges what comes of it.
func (j formatJob) run(ctx context.Context, checkout *checkout.Checkout, contents git.Edits) error {
	root, err := os.OpenRoot(checkout.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for names := range slices.Chunk(slices.Sorted(maps.Keys(contents)), batchSize) {
		args := slices.Clone(j.formatter.Command)
		for _, name := range names {
			if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, contents[name], 0o644)); err != nil {
				return err
			}
			args = append(args, relativeTo(j.dir, name))
		}
		result, err := checkout.Run(ctx, proc.Command{Args: args, Dir: j.dir, Timeout: defaultTimeout})
		if err != nil || result.TimedOut || crashed(result) {
			return err
		}
		for _, name := range names {
			if content, err := checkout.ReadFile(name); err == nil && len(content) > 0 {
				contents[name] = content
			}
		}
	}
	return nil
}
