// Package text reads text as people save it, and makes untrusted text fit to show.
package text

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
)

// Decode returns a file's text as UTF-8 with LF line ends and no byte order mark.
func Decode(data []byte) string {
	return strings.ReplaceAll(string(UTF8(data)), "\r\n", "\n")
}

// UTF8 converts UTF-16 and drops a byte order mark. Other data is returned as it is, uncopied.
func UTF8(data []byte) []byte {
	if order, ok := utf16Order(data); ok {
		if decoded, err := encoding.UTF16(order, encoding.UseBOM).NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}

// utf16Order recognises UTF-16 by its mark, or by the zero bytes of two opening ASCII characters.
func utf16Order(data []byte) (encoding.Endianness, bool) {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return encoding.LittleEndian, true
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return encoding.BigEndian, true
	case len(data) < 4:
		return encoding.BigEndian, false
	case data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0:
		return encoding.LittleEndian, true
	}
	return encoding.BigEndian, data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0
}

// Safe spells out the characters that could steer a terminal or reorder its text, and breaks what a
// CI runner would obey. Line feeds and tabs stay.
func Safe(s string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && steers(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return breakRunnerCommands(out.String())
}

func steers(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// Line is Safe on a single line.
func Line(s string) string {
	return strings.Join(strings.Fields(Safe(s)), " ")
}

// Clip cuts s to at most limit bytes, between characters, and marks the cut.
func Clip(s string, limit int) string {
	const mark = "…"
	if len(s) <= limit {
		return s
	}
	end := max(limit-len(mark), 0)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + mark
}

// Count returns a number with its English noun, as in "1 fix" and "2 fixes".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "x"), strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "s"):
		noun += "es"
	case strings.HasSuffix(noun, "ry"), strings.HasSuffix(noun, "ly"):
		noun = noun[:len(noun)-1] + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
