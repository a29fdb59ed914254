package codetools

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

const (
	maxFileBytes  = 1 << 20
	byteOrderMark = "\ufeff"
)

// unicodeEncodings are those that text.UTF8 recognises.
var unicodeEncodings = []encoding.Encoding{
	unicode.UTF8,
	unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// A document is a text file as a model sees it, in UTF-8 with LF, and what it takes to save it as
// it was saved before.
type document struct {
	path string
	// lines keep their "\n"; only the last may lack one.
	lines    []string
	crlf     []bool // for each line
	encoding encoding.Encoding
	// mark is UTF-8's byte order mark, which a file may have even if the rest is not UTF-8.
	mark string
}

// open reads the file at a model's path, with the task's edits.
func (s *Session) open(given string) (*document, error) {
	name, err := s.resolve(given)
	if err != nil {
		return nil, err
	}
	if !s.exists(name) {
		return nil, s.notAFile(name)
	}
	return s.document(name)
}

// Uneditable says why the tools cannot edit a file of the project, or is nil. What is not a file yet they can create.
func Uneditable(files *git.Files, name string) error {
	s := New(Project{Files: files}, Task{})
	resolved, err := s.resolve(name)
	if err == nil && s.exists(resolved) && !s.isFolder(resolved) {
		_, err = s.document(resolved)
	}
	return err
}

func (s *Session) document(name string) (*document, error) {
	if content, edited := s.edits[name]; edited {
		return decode(name, content)
	}
	return readDocument(s.project.Files, name)
}

func readDocument(files *git.Files, name string) (*document, error) {
	if size := files.Size(name); size > maxFileBytes {
		return nil, tooLarge(name, size)
	}
	content, err := files.Read(name)
	if err != nil {
		return nil, err
	}
	return decode(name, content)
}

func tooLarge(name string, size int64) error {
	return fmt.Errorf("%s is too large: %d kB, where the limit is %d kB", name, size>>10, maxFileBytes>>10)
}

func decode(name string, content []byte) (*document, error) {
	content, marked := bytes.CutPrefix(content, []byte(byteOrderMark))
	decoded, saved := detectEncoding(content)
	if bytes.IndexByte(decoded, 0) >= 0 {
		return nil, fmt.Errorf("%s is a binary file", name)
	}
	d := &document{path: name, lines: textdiff.Lines(decoded), encoding: saved}
	if marked {
		d.mark = byteOrderMark
	}
	d.crlf = make([]bool, len(d.lines))
	for i, line := range d.lines {
		if bare, ok := strings.CutSuffix(line, "\r\n"); ok {
			d.lines[i], d.crlf[i] = bare+"\n", true
		}
	}
	return d, nil
}

// detectEncoding finds an encoding that gives the same bytes back. Latin-1 does for any.
func detectEncoding(content []byte) (decoded []byte, saved encoding.Encoding) {
	if decoded = text.UTF8(content); utf8.Valid(decoded) {
		for _, candidate := range unicodeEncodings {
			if again, err := candidate.NewEncoder().Bytes(decoded); err == nil && bytes.Equal(again, content) {
				return decoded, candidate
			}
		}
	}
	decoded, _ = charmap.ISO8859_1.NewDecoder().Bytes(content) // Every byte is a character.
	return decoded, charmap.ISO8859_1
}

func (d *document) text() string { return strings.Join(d.lines, "") }

// encode returns the file's bytes once the hunks have made lines of it. Kept lines keep their line
// ends, and new ones get that of the line they replace or follow.
func (d *document) encode(lines []string, hunks []textdiff.Hunk) ([]byte, error) {
	crlf := splice(d.crlf, hunks, func(h textdiff.Hunk) bool {
		at := min(h.OldStart, len(d.lines)-1)
		if at >= 0 && !strings.HasSuffix(d.lines[at], "\n") {
			at--
		}
		return at >= 0 && d.crlf[at]
	})
	var out bytes.Buffer
	for i, line := range lines {
		if bare, ok := strings.CutSuffix(line, "\n"); ok && crlf[i] {
			line = bare + "\r\n"
		}
		out.WriteString(line)
	}
	if bytes.IndexByte(out.Bytes(), 0) >= 0 {
		return nil, fmt.Errorf("the new text of %s holds a NUL character", d.path)
	}
	content, err := d.encoding.NewEncoder().Bytes(out.Bytes())
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is saved as Latin-1, which lacks a character of the new text; use an escape or another character", d.path)
	case len(content) > maxFileBytes:
		return nil, tooLarge(d.path, int64(len(content)))
	}
	return append([]byte(d.mark), content...), nil
}

// splice carries a value for each line through hunks, giving new lines what fill says.
func splice[T any](values []T, hunks []textdiff.Hunk, fill func(textdiff.Hunk) T) []T {
	var result []T
	kept := 0
	for _, h := range hunks {
		result = append(result, values[kept:h.OldStart]...)
		result = append(result, slices.Repeat([]T{fill(h)}, h.NewEnd-h.NewStart)...)
		kept = h.OldEnd
	}
	return append(result, values[kept:]...)
}

// splitLines reads a model's text, whose line ends and byte order mark mean nothing.
func splitLines(s string) []string {
	return textdiff.Lines([]byte(strings.ReplaceAll(strings.TrimPrefix(s, byteOrderMark), "\r\n", "\n")))
}
