package answer

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/textdiff"
)

var (
	word = regexp.MustCompile(`[\pL\pN_]+`)
	// An aside is a line that is no code or plain prose: a comment, or words in brackets or emphasis.
	aside = regexp.MustCompile(`^(?://|#|--|;|%|/\*|<!--|\{/\*|\{#|\.\. |[(\[<*_])`)
	// trailsOff matches an ellipsis at either end of a line's words, but not JavaScript's ...spread.
	trailsOff = regexp.MustCompile(`^[^\pL\pN"'\x60]*(?:\.{3}(?:$|[^\pL_$\[({])|[…⋮⋯])`)
	endsOff   = regexp.MustCompile(`(?:\.{3}|…)[^\pL\pN"'\x60]*$`)
	saysKept  = regexp.MustCompile(`(?i)\b(?:unchanged|unmodified|omitted|elided|truncated|snip(?:ped)?|for brevity|no changes?|` +
		`as (?:before|above|is|it was)|(?:stays?|remains?|is|are) the same|rest of|remainder of|` +
		`(?:existing|remaining|previous|original|other) (?:\w+ )?` +
		`(?:code|content|text|lines|sections|functions|methods|tests|imports|implementation|` +
		`settings|config\w*|entries|options|keys|fields|rules|routes|dependencies|logic))\b`)
	// pointsBack matches a line whose subject is the old text itself, unlike a comment on what code does.
	pointsBack = regexp.MustCompile(`(?i)^\PL*(?:(?:keep|leave|the|all|your) )*` +
		`(?:existing|remaining|previous|original|other|rest|remainder|everything|unchanged|omitted|snip|same as|as before|no changes?)\b`)
)

// CheckWhole fails if a new version of a text has a line such as "… rest of the file unchanged …"
// in the place of what the old one said.
func CheckWhole(path, before, after string) error {
	old, fresh := strings.Split(before, "\n"), strings.Split(after, "\n")
	had := map[string]bool{}
	for _, line := range old {
		had[strings.TrimSpace(line)] = true
	}
	hunks := textdiff.Compare(old, fresh)
	for i, h := range hunks {
		for at := h.NewStart; at < h.NewEnd; at++ {
			line := strings.TrimSpace(fresh[at])
			if need := lossToElide(line); need >= 0 && !had[line] && lostAround(old, fresh, hunks, i, line) >= need {
				return fmt.Errorf("%s is not whole: its line %d, %.80q, stands for text that is left out. "+
					"Give only the changes, as a diff or SEARCH and REPLACE blocks, or else every line of the file. "+
					"If that line is meant as it stands, word it otherwise", path, at+1, line)
			}
		}
	}
	return nil
}

// lossToElide returns how many lines must be gone beside a line for it to be standing in for them, or -1.
// The plainer its words, the fewer.
func lossToElide(line string) int {
	opens, isAside, says := trailsOff.MatchString(line), aside.MatchString(line), saysKept.MatchString(line)
	switch {
	case len(line) > 160:
		return -1
	case opens && says:
		return 0
	case opens && line != "...", isAside && (says || endsOff.MatchString(line)):
		return 1
	case opens, says && len(word.FindAllString(line, -1)) <= 12:
		return 3
	}
	return -1
}

// lostAround counts the lines that a hunk and its close neighbours drop beside a marker. An answer often has its
// new code right beside the gap, so where the marker is plain, new lines make up only for those that they resemble.
func lostAround(old, fresh []string, hunks []textdiff.Hunk, i int, marker string) int {
	const near, few = 3, 8
	var removed, added []string
	for _, h := range hunks[max(i-1, 0):min(i+2, len(hunks))] {
		if h.NewEnd+near >= hunks[i].NewStart && h.NewStart-near <= hunks[i].NewEnd {
			removed, added = append(removed, old[h.OldStart:h.OldEnd]...), append(added, fresh[h.NewStart:h.NewEnd]...)
		}
	}
	lost := len(removed) - len(added)
	if strings.Contains(marker, "...") || strings.Contains(marker, "…") {
		lost = max(lost, len(removed)-few)
	}
	if trailsOff.MatchString(marker) || pointsBack.MatchString(marker) {
		if n := Vanished(removed, added); n > 1 {
			lost = max(lost, n)
		}
	}
	return max(lost, 0)
}

// Vanished counts the removed lines that were not reworded: the added ones lack at least half of their words.
func Vanished(removed, added []string) (n int) {
	has := map[string]bool{}
	for _, w := range word.FindAllString(strings.Join(added, "\n"), -1) {
		has[w] = true
	}
	for _, line := range removed {
		words, lacking := word.FindAllString(line, -1), 0
		for _, w := range words {
			if !has[w] {
				lacking++
			}
		}
		if lacking > 0 && 2*lacking >= len(words) {
			n++
		}
	}
	return n
}
