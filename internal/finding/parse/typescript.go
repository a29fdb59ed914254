package parse

import (
	"bufio"
	"regexp"
	"strconv"
	"strings"
)

var (
	tscError = regexp.MustCompile(`^(?:(.+)\((\d+),(\d+)\): )?(error|warning) (TS\d+): (.*)$`)
	tscFile  = regexp.MustCompile(`^(/|[A-Za-z]:/).*\.([cm]?[jt]sx?|json)$`)
)

// readTSC reads tsc's plain output, in which indented lines go on with the error above them,
// and the paths that --listFiles adds.
func readTSC(r *Report, in *bufio.Reader, _ Options) error {
	continues := false
	return eachLine(in, func(line string) {
		line = strings.TrimRight(line, "\r\n")
		match := tscError.FindStringSubmatch(line)
		switch {
		case continues && strings.HasPrefix(line, "  "):
			last := &r.Diagnostics[len(r.Diagnostics)-1]
			last.Message = clip(last.Message + "\n" + line)
			return
		case match != nil:
			row, _ := strconv.Atoi(match[2])
			column, _ := strconv.Atoi(match[3])
			r.add(Diagnostic{
				Tool: "tsc", Rule: match[5], Path: match[1], Message: match[6], Severity: Severity(match[4]),
				Start: at(row, column), Unit: UTF16, Broken: match[1] == "" || strings.HasSuffix(match[1], ".json"), // an error in its options
			})
		case tscFile.MatchString(line):
			r.Seen = append(r.Seen, line)
		}
		continues = match != nil
	})
}
