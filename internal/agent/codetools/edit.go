package codetools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

type writeArguments struct {
	Path    string  `json:"path"`
	Content *string `json:"content"`
}

func (s *Session) writeFile(_ context.Context, a writeArguments) (agent.Result, error) {
	name, err := s.resolve(a.Path)
	switch {
	case err != nil:
		return agent.Result{}, err
	case a.Content == nil:
		return agent.Result{}, errors.New("content is required")
	case s.isFolder(name) || strings.HasSuffix(a.Path, "/"):
		return agent.Result{}, fmt.Errorf("%s is a folder, not a file", name)
	case !s.exists(name):
		return s.createFile(name, *a.Content)
	case *a.Content == "" && s.project.Files.Mode(name) == 0:
		delete(s.edits, name)
		delete(s.origins, name)
		return agent.Succeed("removed %s, which you had created", name), nil
	}
	d, err := s.document(name)
	if err != nil {
		return agent.Result{}, err
	}
	lines := splitLines(*a.Content)
	return agent.Succeed("wrote %s, %s", name, text.Count(len(lines), "line")), s.save(d, lines, textdiff.Compare(d.lines, lines))
}

func (s *Session) createFile(name, content string) (agent.Result, error) {
	if len(content) > maxFileBytes {
		return agent.Result{}, tooLarge(name, int64(len(content)))
	}
	d, err := decode(name, []byte(content))
	if err != nil {
		return agent.Result{}, err
	}
	s.examined[name] = true
	s.store(name, []byte(content))
	return agent.Succeed("created %s, %s", name, text.Count(len(d.lines), "line")), nil
}

type editArguments struct {
	Path       string  `json:"path"`
	StartLine  *int    `json:"start_line"`
	EndLine    *int    `json:"end_line"`
	NewContent *string `json:"new_content"`
	OldText    string  `json:"old_text"`
	NewText    *string `json:"new_text"`
}

// replacement takes the new text under either name, preferring the one that the form calls for.
func (a editArguments) replacement() *string {
	own, other := a.NewContent, a.NewText
	if a.OldText != "" {
		own, other = other, own
	}
	if own == nil || *own == "" && other != nil {
		return other
	}
	return own
}

// A change replaces the lines [start, end) of a document.
type change struct {
	start, end int
	lines      []string
}

func (s *Session) editFile(_ context.Context, a editArguments) (agent.Result, error) {
	d, err := s.open(a.Path)
	if err != nil {
		return agent.Result{}, err
	}
	var c change
	switch replacement := a.replacement(); {
	case replacement == nil && a.OldText != "":
		err = errors.New("new_text is missing: give the text that replaces old_text")
	case replacement == nil && a.StartLine != nil:
		err = errors.New("new_content is missing: give the code that replaces those lines")
	case a.OldText == "" && a.StartLine == nil:
		err = errors.New("edit_file needs old_text and new_text, or start_line, end_line and new_content")
	case a.OldText != "":
		c, err = s.changeByText(d, a, *replacement)
	default:
		c, err = s.changeByLines(d, *a.StartLine, *cmp.Or(a.EndLine, a.StartLine), *replacement)
	}
	if err != nil {
		return agent.Result{}, err
	}
	lines := slices.Concat(d.lines[:c.start], c.lines, d.lines[c.end:])
	if slices.Equal(lines, d.lines) {
		return agent.Result{}, fmt.Errorf("nothing changed: the new text is what %s already has there", d.path)
	}
	hunk := textdiff.Hunk{OldStart: c.start, OldEnd: c.end, NewStart: c.start, NewEnd: c.start + len(c.lines)}
	return agent.Succeed("edited %s at line %d: %s replaced by %d; it now has %d",
		d.path, c.start+1, text.Count(c.end-c.start, "line"), len(c.lines), len(lines)), s.save(d, lines, narrow(hunk, d.lines, lines))
}

// narrow leaves out of a hunk the lines that it repeats, so that they keep their line ends and can
// still be named by later calls of the reply.
func narrow(h textdiff.Hunk, before, after []string) []textdiff.Hunk {
	hunks := textdiff.Compare(before[h.OldStart:h.OldEnd], after[h.NewStart:h.NewEnd])
	for i, inner := range hunks {
		hunks[i] = textdiff.Hunk{
			OldStart: h.OldStart + inner.OldStart, OldEnd: h.OldStart + inner.OldEnd,
			NewStart: h.NewStart + inner.NewStart, NewEnd: h.NewStart + inner.NewEnd,
		}
	}
	return hunks
}

func (s *Session) changeByLines(d *document, first, last int, replacement string) (change, error) {
	origins := s.originsOf(d)
	if copiedFirst, copiedLast := d.copiedRange(splitLines(replacement)); first == last && copiedFirst <= first && last <= copiedLast {
		first, last = copiedFirst, copiedLast
	}
	if err := origins.check(d.path, first, last); err != nil {
		return change{}, err
	}
	start, end, intact := origins.exactly(first, last)
	if !intact {
		return change{}, fmt.Errorf("lines %d-%d of %s overlap an earlier edit in this reply; read the file again", first, last, d.path)
	}
	lines := d.indentLike(d.withoutNumbers(splitLines(replacement)), start, end)
	// A file that ends without a line end still does, unless the new text has one.
	if len(lines) > 0 && (end == 0 || strings.HasSuffix(d.lines[end-1], "\n")) {
		lines[len(lines)-1] = strings.TrimSuffix(lines[len(lines)-1], "\n") + "\n"
	}
	return change{start: start, end: end, lines: lines}, nil
}

var lineNumber = regexp.MustCompile(`^ *\d+\|`)

// copiedRange gives the numbers of a listing that a model copied to change it, or zeros. Lines that
// it only numbered on from its own do not count: the first and last must be the file's.
func (d *document) copiedRange(numbered []string) (first, last int) {
	lines := d.withoutNumbers(numbered)
	if len(lines) < 2 || len(lines) != len(numbered) || lines[0] == numbered[0] {
		return 0, 0
	}
	numberOf := func(i int) int {
		n, _ := strconv.Atoi(strings.Trim(lineNumber.FindString(numbered[i]), " |"))
		if n < 1 || n > len(d.lines) || isBlank(lines[i]) || strings.TrimSpace(d.lines[n-1]) != strings.TrimSpace(lines[i]) {
			return 0
		}
		return n
	}
	if first, last = numberOf(0), numberOf(len(lines)-1); first == 0 || last < first {
		return 0, 0
	}
	return first, last
}

// withoutNumbers removes the line numbers that a model copied from a listing.
func (d *document) withoutNumbers(lines []string) []string {
	unnumbered := func(line string) bool { return !lineNumber.MatchString(line) }
	if slices.ContainsFunc(lines, unnumbered) || slices.ContainsFunc(d.lines, lineNumber.MatchString) {
		return lines
	}
	var stripped strings.Builder
	for _, line := range lines {
		stripped.WriteString(lineNumber.ReplaceAllString(line, ""))
	}
	return splitLines(stripped.String())
}

func (s *Session) save(d *document, lines []string, hunks []textdiff.Hunk) error {
	if strings.Count(strings.Join(lines, ""), agent.CutMark) > strings.Count(d.text(), agent.CutMark) {
		return errors.New("that line was shown cut, so this would lose its end; use old_text and new_text for the part that changes")
	}
	content, err := d.encode(lines, hunks)
	if err != nil {
		return err
	}
	s.examined[d.path] = true
	s.origins[d.path] = s.originsOf(d).after(hunks)
	s.store(d.path, content)
	return nil
}
