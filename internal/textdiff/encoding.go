package textdiff

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// foreignWord matches a word with a character beyond ASCII, as which a byte that is not UTF-8 also counts.
var (
	foreignWord = regexp.MustCompile(`\w*[^\x00-\x7f](?:\w|[^\x00-\x7f])*`)
	foreignSpan = regexp.MustCompile(`(?s)[^\x00-\x7f](?:.*[^\x00-\x7f])?`)
	lostRun     = regexp.MustCompile(`\x{fffd}+`)
)

// KeepBytes is for a tool's new text in a file that is not UTF-8. The tool saw U+FFFD for the bytes that it could
// not read, and copied that; this gives them back. It fails if the text has a character beyond ASCII that cannot
// be traced to one spelling in the old text.
func KeepBytes(old, replacement string) (string, bool) {
	// Tools differ in how many U+FFFD they make of a run of bytes.
	seen := func(s string) string { return lostRun.ReplaceAllString(s, string(utf8.RuneError)) }
	span := foreignSpan.FindStringIndex(replacement)
	if span == nil {
		return replacement, true
	}
	was, now := foreignSpan.FindString(old), replacement[span[0]:span[1]]
	if was == now || utf8.ValidString(now) && seen(was) == seen(now) {
		return replacement[:span[0]] + was + replacement[span[1]:], true
	}
	spellings := map[string]string{}
	for _, word := range foreignWord.FindAllString(old, -1) {
		if other, met := spellings[seen(word)]; met && other != word {
			spellings[seen(word)] = ""
		} else {
			spellings[seen(word)] = word
		}
	}
	ok := true
	restored := foreignWord.ReplaceAllStringFunc(replacement, func(word string) string {
		if !utf8.ValidString(word) && strings.Contains(old, word) {
			return word // The tool worked on the bytes themselves.
		}
		ok = ok && spellings[seen(word)] != ""
		return spellings[seen(word)]
	})
	return restored, ok
}
