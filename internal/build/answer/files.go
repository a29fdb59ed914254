// Package answer reads what a model or a person wrote: files, a review's verdict, a gate's decision.
// Its input is decoded text with LF line ends.
package answer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/text"
)

// A File is what one part of an answer does to a file: it gives all of it, edits it or deletes it.
type File struct {
	Path    string
	Content string
	Delete  bool

	diff    bool // it has hunks and no Content
	hunks   []hunk
	creates bool
	from    string // the path that it is renamed from
}

func (f File) isEdit() bool { return f.diff && !f.creates && !f.Delete }

// IsWhole reports whether Content is the file's text.
func (f File) IsWhole() bool { return !f.diff && !f.Delete }

// Source returns the path of the file that an edit starts from. It differs from Path in a rename.
func (f File) Source() string { return cmp.Or(f.from, f.Path) }

// Edit returns what the file's edits make of its bytes, which are nil if there is no such file.
func (f File) Edit(old []byte) ([]byte, error) {
	quotes := slices.ContainsFunc(f.hunks, func(h hunk) bool { return len(h.trimmed().side('-')) > 0 })
	switch {
	case f.creates && len(old) > 0:
		return nil, fmt.Errorf("the diff adds %s, which exists: give a diff of its lines, or the whole file", f.Path)
	case old == nil && quotes && !f.creates:
		return nil, fmt.Errorf("an edit is for %s, and the project has no such file", f.Path)
	}
	content, mark := string(text.UTF8(old)), ""
	if bytes.HasPrefix(old, []byte("\ufeff")) {
		mark = "\ufeff"
	}
	for _, h := range f.hunks {
		if f.creates || old == nil {
			content += strings.Join(h.trimmed().side('+'), "\n") + "\n"
			continue
		}
		var err error
		if content, err = h.apply(content); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	return []byte(mark + content), nil
}

// Files returns the parts of an answer that change files, in order: unified diffs, search-and-replace
// blocks, and whole files, which are fenced blocks whose first line is a comment holding only a path.
// A whole file takes the place of all that came before for its path. exists tells an unusual path from
// an ordinary comment.
func Files(answer string, exists func(path string) bool) ([]File, error) {
	r := &reader{exists: exists}
	lines := strings.Split(answer, "\n")
	for i := 0; i < len(lines); {
		n, err := r.read(lines[i:])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		i += max(n, 1)
	}
	if r.inPatch {
		return nil, errors.New("a patch is never closed by " + endPatch + ": the answer was cut off")
	}
	return r.files, nil
}

type reader struct {
	exists func(path string) bool
	files  []File
	// open is the block that is being read, unless it is a whole file.
	open *fence
	// inPatch says that a patch has begun, and not ended.
	inPatch bool
	// subject is the path that the answer named last, for an edit that names none.
	subject string
}

func (r *reader) known(path string) bool {
	return r.exists(path) || slices.ContainsFunc(r.files, func(f File) bool { return f.Path == path })
}

func (r *reader) add(file File) {
	if r.subject = file.Path; file.Path == SamplePath {
		return
	}
	if !file.isEdit() {
		r.files = slices.DeleteFunc(r.files, func(f File) bool { return f.Path == file.Path && f.from == "" })
	}
	r.files = append(r.files, file)
}

// read takes what the lines open with, and returns how many that is.
func (r *reader) read(lines []string) (n int, err error) {
	if opening, ok := parseFence(lines[0]); ok {
		return r.readFence(opening, lines)
	}
	file := File{Path: r.subject, diff: true}
	switch first := r.unindented(lines, 8); {
	case startsDiff(first):
		file, n, err = r.readDiff(r.unindented(lines, len(lines)), r.inner())
	case searchMark.MatchString(lines[0]):
		file.hunks = make([]hunk, 1)
		file.hunks[0], n, err = readSearch(lines)
	case strings.TrimSpace(first[0]) == beginPatch, strings.HasPrefix(strings.TrimSpace(first[0]), endPatch):
		r.inPatch = strings.TrimSpace(first[0]) == beginPatch
		return 1, nil
	case opensHunk.MatchString(first[0]):
		var closed bool
		if file.hunks, n, closed = readHunks(lines, r.open); !closed {
			err = errors.New("a diff is never closed: the answer was cut off")
		}
	default:
		r.subject = cmp.Or(pathIn(lines[0], r.open != nil, r.known), r.subject)
		return 1, nil
	}
	if err == nil && file.Path == "" {
		err = errors.New("an edit does not say which file it is for: put the path on the line before it")
	}
	if err == nil {
		err = CheckPath(file.Path, r.known)
		r.add(file)
	}
	return n, err
}

// unindented returns the first lines as they would be had their block not been indented, as in a list.
func (r *reader) unindented(lines []string, n int) []string {
	lines = lines[:min(n, len(lines))]
	if r.open == nil || r.open.indent == "" {
		return lines
	}
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i] = strings.TrimPrefix(lines[i], r.open.indent)
	}
	return lines
}

// inner returns the block that holds a diff. A patch has an end of its own, so it is as good as one.
func (r *reader) inner() *fence {
	switch {
	case r.open != nil:
		return &fence{mark: r.open.mark}
	case r.inPatch:
		return &fence{mark: "```"}
	}
	return nil
}

func (r *reader) readFence(opening fence, lines []string) (int, error) {
	if r.open != nil && opening.closes(*r.open) {
		r.open, r.inPatch = nil, false
		return 1, nil
	}
	if len(lines) == 1 {
		return 1, nil
	}
	file, ok, err := parseHeading(lines[1], r.known)
	if err != nil {
		return 0, err
	}
	if !ok || !file.Delete && opening.holdsEdits(file.Path, lines[2:]) {
		r.open, r.subject = &opening, cmp.Or(file.Path, pathIn(opening.info, false, r.known), r.subject)
		return 1, nil
	}
	body, ok := opening.body(lines[2:], isProse(file.Path))
	if !ok {
		return 0, fmt.Errorf("the block for %s is never closed: the answer was cut off, "+
			"or the file holds a fence and needs a longer one around it", file.Path)
	}
	if opening.info == "diff" && !strings.HasSuffix(file.Path, ".diff") {
		var n int
		file.diff = true
		if file.hunks, n, _ = readHunks(body, &opening); n < len(body) {
			return 0, fmt.Errorf("the diff of %s runs into another: give each its --- and +++ lines", file.Path)
		}
	} else {
		file.Content = content(body, opening.indent)
	}
	r.add(file)
	return len(body) + 3, nil
}

var opensHunk = regexp.MustCompile(`^@@(?: |@@|$)`)

// holdsEdits tells a block of edits that is headed by a path from the whole file at that path.
func (f fence) holdsEdits(file string, body []string) bool {
	at := slices.IndexFunc(body, isText)
	if at < 0 || slices.Contains([]string{".diff", ".patch"}, path.Ext(file)) {
		return false
	}
	first := strings.TrimPrefix(body[at], f.indent)
	return searchMark.MatchString(first) || opensHunk.MatchString(first) || startsDiff(body[at:])
}

// Block writes a file as Files reads it.
func (f File) Block() string {
	heading := f.Path
	if f.Delete {
		heading = "delete: " + heading
	} else if !looksLikePath(f.Path) {
		heading = "file: " + heading
	}
	return Fenced(strings.TrimPrefix(path.Ext(f.Path), "."), "// "+heading+"\n"+f.Content)
}

var backticks = regexp.MustCompile("`{3,}")

// Fenced puts text in a block that nothing in it can close.
func Fenced(language, body string) string {
	mark := "```"
	for _, inner := range backticks.FindAllString(body, -1) {
		mark = max(mark, inner+"`")
	}
	return mark + language + "\n" + strings.TrimSuffix(body, "\n") + "\n" + mark + "\n"
}

type fence struct {
	indent, mark, info string
}

var fenceLine = regexp.MustCompile("^([ \t]*)(`{3,}|~{3,})([^`]*)$")

func parseFence(line string) (fence, bool) {
	match := fenceLine.FindStringSubmatch(line)
	if match == nil {
		return fence{}, false
	}
	return fence{indent: match[1], mark: match[2], info: strings.TrimSpace(match[3])}, true
}

// rivals reports whether f is of the same kind as opening, no shorter, and not indented as part of its content.
func (f fence) rivals(opening fence) bool {
	deeper := strings.TrimPrefix(f.indent, opening.indent)
	return strings.HasPrefix(f.mark, opening.mark) && len(deeper) < 4 && !strings.Contains(deeper, "\t")
}

func (f fence) closes(opening fence) bool { return f.info == "" && f.rivals(opening) }

// body returns the lines up to the fence that closes f. Chat windows nest blocks without
// lengthening the outer fence, so it counts inner ones, which CommonMark does not.
func (f fence) body(lines []string, prose bool) ([]string, bool) {
	depth := 0
	for i, line := range lines {
		inner, ok := parseFence(line)
		switch {
		case !ok || !inner.rivals(f):
		case inner.info != "", depth == 0 && prose && opensBareBlock(lines, i):
			depth++
		case depth == 0:
			return lines[:i], true
		default:
			depth--
		}
	}
	return nil, false
}

// opensBareBlock tells a fence that starts an example in a document from the one that ends the document:
// it follows a gap or a lead-in, text follows it at once, and two more bare fences are to come.
func opensBareBlock(lines []string, at int) bool {
	if at == 0 || at+1 == len(lines) || strings.TrimSpace(lines[at+1]) == "" {
		return false
	}
	before := strings.TrimSpace(lines[at-1])
	if before != "" && !strings.HasSuffix(before, ":") && !strings.HasPrefix(before, "#") {
		return false
	}
	var later []fence
	for _, line := range lines[at+1:] {
		if f, ok := parseFence(line); ok {
			if later = append(later, f); len(later) == 2 {
				return later[0].info == ""
			}
		}
	}
	return false
}

func isProse(file string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".txt"}, strings.ToLower(path.Ext(file)))
}

// Trimmed returns a file's text as Files would read it from a block.
func Trimmed(whole string) string { return content(strings.Split(whole, "\n"), "") }

func content(lines []string, indent string) string {
	var out strings.Builder
	for _, line := range lines {
		if out.Len() > 0 || strings.TrimSpace(line) != "" {
			out.WriteString(strings.TrimPrefix(line, indent) + "\n")
		}
	}
	if out.Len() == 0 {
		return ""
	}
	return strings.TrimRight(out.String(), " \t\n") + "\n"
}
