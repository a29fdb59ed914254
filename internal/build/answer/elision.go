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
		`(?:code|content|text|lines|sections|functions|methods|tests|imports|implementation))\b`)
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
			hasEllipsis := strings.Contains(line, "...") || strings.Contains(line, "…")
			if need := lossToElide(line); need >= 0 && !had[line] && lostAround(hunks, i, hasEllipsis) >= need {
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

// lostAround counts the lines that a hunk and its close neighbours drop. Beside an ellipsis, new lines make up
// for only a few of them: an answer often has its new code right beside the gap.
func lostAround(hunks []textdiff.Hunk, i int, hasEllipsis bool) int {
	const near, few = 3, 8
	removed, added := 0, 0
	for _, h := range hunks[max(i-1, 0):min(i+2, len(hunks))] {
		if h.NewEnd+near >= hunks[i].NewStart && h.NewStart-near <= hunks[i].NewEnd {
			removed, added = removed+h.OldEnd-h.OldStart, added+h.NewEnd-h.NewStart
		}
	}
	if hasEllipsis {
		added = min(added, few)
	}
	return max(removed-added, 0)
}
