package locate

import (
	"bytes"
	"slices"
	"sort"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/text"
)

const byteOrderMark = "\ufeff"

// A source converts positions in one file. Each conversion is a binary search, so that a minified
// file with many findings on one line costs no more than any other.
type source struct {
	content []byte
	// starts holds the offset of each line.
	starts []int
	// wide holds the characters of more than one byte. It is nil until an edit needs it.
	wide []wideRune
	// utf16 is set for a file in UTF-16; content is then its text in UTF-8, which no edit can address.
	utf16              bool
	utf8, crlf, loneCR bool
}

// A wideRune says, for each unit, how many there are in the file up to the character's end.
type wideRune struct {
	start int
	ends  [parse.UTF16 + 1]int
}

func newSource(content []byte) *source {
	s := &source{content: content, starts: []int{0}}
	if decoded := text.UTF8(content); !bytes.HasSuffix(content, decoded) {
		s.content, s.utf16 = decoded, true
	}
	for i, b := range s.content {
		if b == '\n' {
			s.starts = append(s.starts, i+1)
		}
	}
	pairs := bytes.Count(s.content, []byte("\r\n"))
	s.crlf = pairs > 0 && pairs == len(s.starts)-1
	s.utf8, s.loneCR = utf8.Valid(content), bytes.Count(s.content, []byte("\r")) > pairs
	return s
}

// textStart is where a line starts for a tool that counts characters: after a byte order mark.
func (s *source) textStart(line int) int {
	if line == 1 && bytes.HasPrefix(s.content, []byte(byteOrderMark)) {
		return len(byteOrderMark)
	}
	return s.starts[line-1]
}

// next returns the offset after a line and its line end.
func (s *source) next(line int) int {
	if line < len(s.starts) {
		return s.starts[line]
	}
	return len(s.content)
}

func (s *source) lineText(line int) []byte {
	if line < 1 || line > len(s.starts) {
		return nil
	}
	whole := s.content[s.textStart(line):s.next(line)]
	return bytes.TrimSuffix(bytes.TrimSuffix(whole, []byte("\n")), []byte("\r"))
}

// offset returns the byte offset of a position, if it lies in the file and between two characters.
func (s *source) offset(p parse.Position, unit parse.Unit) (int, bool) {
	switch {
	case p.Kind == parse.ByteOffset, p.Kind == parse.Offset && unit == parse.Bytes:
		return s.advance(0, p.Index, parse.Bytes, len(s.content))
	case p.Kind == parse.Offset:
		return s.advance(s.textStart(1), p.Index, unit, len(s.content))
	case p.Kind == parse.Column && p.Line == len(s.starts)+1 && p.Index == 1 && s.starts[len(s.starts)-1] < len(s.content):
		return len(s.content), true // after a last line that has no line end
	case p.Line < 1 || p.Line > len(s.starts):
		return 0, false
	case p.Kind == parse.EndOfLine:
		return s.textStart(p.Line) + len(s.lineText(p.Line)), true
	case unit == parse.Bytes && p.Index != 1:
		return s.advance(s.starts[p.Line-1], p.Index-1, unit, s.next(p.Line))
	}
	return s.advance(s.textStart(p.Line), p.Index-1, unit, s.next(p.Line))
}

// advance returns the offset that lies count units after from, if that is no further than limit.
func (s *source) advance(from, count int, unit parse.Unit, limit int) (int, bool) {
	if count < 0 || count > limit {
		return 0, false
	}
	s.indexWide()
	start, _ := s.convert(from, parse.Bytes, unit)
	offset, after := s.convert(start+count, unit, parse.Bytes)
	return offset, offset <= limit && (after == len(s.wide) || offset <= s.wide[after].start)
}

// convert turns a count from the file's start into another unit, and returns the index of the next wide character.
func (s *source) convert(count int, from, to parse.Unit) (converted, after int) {
	after = sort.Search(len(s.wide), func(i int) bool { return s.wide[i].ends[from] > count })
	if after == 0 {
		return count, 0
	}
	last := s.wide[after-1]
	return last.ends[to] + count - last.ends[from], after
}

func (s *source) indexWide() {
	if s.wide != nil {
		return
	}
	s.wide = []wideRune{}
	for offset, points, units := 0, 0, 0; offset < len(s.content); {
		r, size := utf8.DecodeRune(s.content[offset:])
		if r == utf8.RuneError && size == 1 {
			// JavaScript makes one U+FFFD of a character that is cut short; other tools take each byte for one.
			size = cutShort(s.content[offset:])
			points += size - 1
		}
		points, units = points+1, units+utf16.RuneLen(r)
		if size > 1 {
			s.wide = append(s.wide, wideRune{offset, [...]int{parse.Bytes: offset + size, parse.CodePoints: points, parse.UTF16: units}})
		}
		offset += size
	}
}

// cutShort returns how many bytes at the start of rest, which is no character, could have begun one.
func cutShort(rest []byte) int {
	size := 1
	for size < len(rest) && !utf8.FullRune(rest[:size+1]) {
		size++
	}
	return size
}

// place returns the line and column of an offset, or zeros if it is not in the file.
func (s *source) place(p parse.Position, unit parse.Unit) (line, column int) {
	offset, ok := s.offset(p, unit)
	if !ok {
		return 0, 0
	}
	line, _ = slices.BinarySearch(s.starts, offset+1)
	start, _ := s.convert(s.textStart(line), parse.Bytes, unit)
	end, _ := s.convert(offset, parse.Bytes, unit)
	return line, max(end-start, 0) + 1
}
