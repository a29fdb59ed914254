package finding

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const idLength = 12

// Normalize returns a message without its numbers, so that "too complex (16 > 10)" and
// "too complex (12 > 10)" are one complaint. Digits within a name, as in SA4006 or x2, stay.
func Normalize(message string) string {
	var out strings.Builder
	inName, inNumber := false, false
	for _, r := range message {
		isNumber := unicode.IsDigit(r) && !inName
		switch {
		case !isNumber:
			out.WriteRune(r)
			inName = r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
		case !inNumber:
			out.WriteByte('#')
		}
		inNumber = isNumber
	}
	return out.String()
}

// Compare orders findings by place, and then by what they say.
func Compare(a, b Finding) int {
	if place := cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column)); place != 0 {
		return place
	}
	return cmp.Or(strings.Compare(a.Check, b.Check), strings.Compare(a.Rule, b.Rule), strings.Compare(a.Message, b.Message))
}

// Identify sorts findings and gives each an id that survives edits elsewhere in its file.
// lineText returns a line of a file, or nothing if there is no such line.
func Identify(findings []Finding, lineText func(path string, line int) []byte) {
	slices.SortStableFunc(findings, Compare)
	var twins map[[sha256.Size]byte]int
	var line [sha256.Size]byte
	for i := range findings {
		f := &findings[i]
		newFile := i == 0 || f.Path != findings[i-1].Path
		if newFile {
			twins = map[[sha256.Size]byte]int{}
		}
		// A line is hashed once, as minified code has thousands of findings on one.
		if newFile || f.Line != findings[i-1].Line {
			line = sha256.Sum256([]byte(strings.TrimSpace(string(lineText(f.Path, f.Line)))))
		}
		kind := sha256.Sum256([]byte(strings.Join([]string{f.Check, f.Rule, f.Path, Normalize(f.Message), string(line[:])}, "\x00")))
		id := sha256.Sum256(strconv.AppendInt(kind[:], int64(twins[kind]), 10))
		twins[kind]++
		f.ID = hex.EncodeToString(id[:idLength/2])
	}
}
