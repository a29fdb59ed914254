// Package answer reads what a model or a person wrote: files, a review's verdict, a gate's decision.
// Its input is decoded text with LF line ends.
package answer

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A File is one file of a written answer.
type File struct {
	Path    string
	Content string
	Delete  bool
}

// Files returns the files in an answer: the fenced blocks whose first line is a comment holding only a path.
// Of two blocks for one path, the later counts. exists tells an unusual path from an ordinary comment.
func Files(answer string, exists func(path string) bool) ([]File, error) {
	lines := strings.Split(answer, "\n")
	var files []File
	var other *fence // the open block that is no file, such as one around the whole answer
	for i := 0; i < len(lines)-1; i++ {
		opening, ok := parseFence(lines[i])
		if !ok {
			continue
		}
		if other != nil && opening.closes(*other) {
			other = nil
			continue
		}
		file, ok, err := parseHeading(lines[i+1], exists)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+2, err)
		}
		if !ok {
			if other == nil {
				other = &opening
			}
			continue
		}
		body, ok := opening.body(lines[i+2:], isProse(file.Path))
		if !ok {
			return nil, fmt.Errorf("line %d: the block for %s is never closed: the answer was cut off, "+
				"or the file holds a fence and needs a longer one around it", i+1, file.Path)
		}
		i += len(body) + 2
		file.Content = content(body, opening.indent)
		if file.Path != SamplePath {
			files = append(slices.DeleteFunc(files, func(f File) bool { return f.Path == file.Path }), file)
		}
	}
	return files, nil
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
func Fenced(language, text string) string {
	mark := "```"
	for _, inner := range backticks.FindAllString(text, -1) {
		mark = max(mark, inner+"`")
	}
	return mark + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + mark + "\n"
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
func Trimmed(text string) string { return content(strings.Split(text, "\n"), "") }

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
