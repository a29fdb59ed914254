package answer

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var (
	hunkHead  = regexp.MustCompile(`^@@(?:[-+\d,. ]*|.*?@@)\s*(.*)$`)
	gitHead   = regexp.MustCompile(`^diff --git `)
	gitDetail = regexp.MustCompile(`^(index |(new|deleted) file mode |(old|new) mode |(dis)?similarity index |rename (from|to) )`)
	patchHead = regexp.MustCompile(`^\*\*\* (Update|Add|Delete) File: (.+)$`)
	noFile    = regexp.MustCompile(`^(?:[ab]/)?/?dev/null$`)
	// listItem matches the prose that starts like a removed line.
	listItem   = regexp.MustCompile(`^(?:- (?:[^\s*]|\*[^\s/])|-{3,}\s*$)`)
	hunkBreaks = map[string]bool{"...": true, "…": true}
)

const beginPatch, endPatch = "*** Begin Patch", "*** End Patch"

// startsDiff reports whether the lines open with the heading of a file's diff.
func startsDiff(lines []string) bool {
	isPair := len(lines) > 2 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ")
	return isPair || gitHead.MatchString(lines[0]) || patchHead.MatchString(lines[0])
}

// readDiff reads one file's diff, and returns how many lines that took. A line with no sign is context
// that lost its space. Outside a block it ends the diff, unless more changes follow.
func (r *reader) readDiff(lines []string, block *fence) (File, int, error) {
	file, n, err := r.diffHeading(lines)
	if err != nil {
		return file, n, err
	}
	hunks, length, closed := readHunks(lines[n:], block)
	if !closed {
		return file, n, errors.New("the diff of " + file.Path + " is never closed: the answer was cut off")
	}
	if !file.Delete {
		file.hunks = hunks
	}
	if len(hunks) == 0 && file.isEdit() && file.from == "" {
		return file, n, errors.New("the diff of " + file.Path + " changes nothing")
	}
	return file, n + length, nil
}

func (r *reader) diffHeading(lines []string) (file File, n int, err error) {
	var from, to string
	if match := patchHead.FindStringSubmatch(lines[0]); match != nil {
		from, to, n = strings.TrimSpace(match[2]), strings.TrimSpace(match[2]), 1
		if len(lines) > 1 && strings.HasPrefix(lines[1], "*** Move to: ") {
			to, n = strings.TrimSpace(strings.TrimPrefix(lines[1], "*** Move to: ")), 2
		}
		file.creates, file.Delete = match[1] == "Add", match[1] == "Delete"
	} else {
		if gitHead.MatchString(lines[0]) {
			from, to, _ = strings.Cut(strings.TrimPrefix(lines[0], "diff --git "), " b/")
			for to, n = "b/"+to, 1; n < len(lines) && gitDetail.MatchString(lines[n]); n++ {
				file.creates = file.creates || strings.HasPrefix(lines[n], "new file")
				file.Delete = file.Delete || strings.HasPrefix(lines[n], "deleted file")
			}
		}
		if n+1 < len(lines) && strings.HasPrefix(lines[n], "--- ") && strings.HasPrefix(lines[n+1], "+++ ") {
			from, to, n = diffName(lines[n]), diffName(lines[n+1]), n+2
		}
		if noFile.MatchString(from) {
			from, file.creates = to, true
		} else if noFile.MatchString(to) {
			to, file.Delete = from, true
		}
		from, to = r.withoutSide(from), r.withoutSide(to)
	}
	file.Path, file.diff = to, true
	if from != to && r.known(from) {
		file.from, err = from, CheckPath(from, r.known)
	}
	return file, n, errors.Join(err, CheckPath(file.Path, r.known))
}

// diffName reads the name in a --- or +++ line, which may be quoted or followed by a date.
func diffName(line string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(line[4:]), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	return strings.ReplaceAll(name, `\`, "/")
}

// withoutSide drops git's a/ or b/, unless the project has the file only with it.
func (r *reader) withoutSide(name string) string {
	name = strings.TrimPrefix(name, "./")
	if side, rest, ok := strings.Cut(name, "/"); ok && (side == "a" || side == "b") && (r.known(rest) || !r.known(name)) {
		return rest
	}
	return name
}

func readHunks(lines []string, block *fence) (hunks []hunk, n int, closed bool) {
	var current hunk
	reach := 0
	flush := func(within string) {
		for _, line := range current.lines {
			if line.op != ' ' {
				hunks = append(hunks, current)
				break
			}
		}
		current = hunk{within: within}
	}
	for ; n < len(lines); n++ {
		line := lines[n]
		if block != nil {
			line = strings.TrimPrefix(line, block.indent)
		}
		inner, isFence := parseFence(line)
		head := hunkHead.FindStringSubmatch(line)
		hasSign := line == "" || strings.ContainsAny(line[:1], " +-")
		if block == nil && !hasSign && head == nil && n >= reach {
			reach = n + changesIn(lines[n:])
		}
		switch {
		case strings.HasPrefix(line, "*** End of File"), strings.HasPrefix(line, `\ No newline`):
		case block != nil && isFence && !hasSign && inner.info == "" && strings.HasPrefix(inner.mark, block.mark),
			startsDiff(lines[n:]), strings.HasPrefix(line, endPatch):
			closed = true
		case head != nil:
			flush(strings.TrimSpace(head[1]))
		case hunkBreaks[line]:
			flush("")
		case hasSign && line != "":
			current.lines = append(current.lines, hunkLine{line[0], line[1:]})
		case line == "" || block != nil || n < reach:
			current.lines = append(current.lines, hunkLine{' ', line})
		default:
			closed = true
		}
		if closed {
			break
		}
	}
	flush("")
	return hunks, n, closed || block == nil
}

// changesIn returns how many lines lead up to the last that only a diff would have, before another part of the answer.
func changesIn(lines []string) (n int) {
	for i, line := range lines {
		_, isFence := parseFence(line)
		switch {
		case isFence && line[0] != ' ', startsDiff(lines[i:]), searchMark.MatchString(line), strings.HasPrefix(line, endPatch):
			return n
		case opensHunk.MatchString(line), strings.HasPrefix(line, "+"), strings.HasPrefix(line, "-") && !listItem.MatchString(line):
			n = i + 1
		}
	}
	return n
}
