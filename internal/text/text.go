// Package text reads text as people save it, and makes untrusted text fit to show.
package text

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's text as UTF-8 with LF line ends and no byte order mark.
func Decode(data []byte) string {
	return strings.ReplaceAll(string(UTF8(data)), "\r\n", "\n")
}

// UTF8 returns a saved file without its byte order mark, converted if that says UTF-16. Other bytes stay as they are.
func UTF8(data []byte) []byte {
	decoded, _, _ := transform.Bytes(byMark(), data) // It replaces what it cannot decode, and so does not fail.
	return decoded
}

// NewReader is UTF8 for a file that is too large to hold.
func NewReader(saved io.Reader) io.Reader { return transform.NewReader(saved, byMark()) }

func byMark() transform.Transformer { return encoding.BOMOverride(transform.Nop) }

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
