package parse

import (
	"bufio"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/reviewdog/errorformat"
	"github.com/reviewdog/errorformat/fmts"

	"github.com/pawl/pawl/internal/text"
)

var (
	plainLine    = regexp.MustCompile(`^(?P<path>(?:[A-Za-z]:[\\/]|file://(?:/[A-Za-z]:)?)?[^:\s][^:]*):(?P<line>\d+)(?::(?P<column>\d+))?:\s*(?P<message>.*)$`)
	clock        = regexp.MustCompile(`^(.*[\sT\["])?\d\d?$`)
	colour       = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
	leadingLevel = regexp.MustCompile(`^(?i:(fatal error|error|warning|note|info|style)):\s+`)
	leadingRule  = regexp.MustCompile(`^([A-Z]{1,5}\d{3,5}):? (?:\[\*\] )?`)
	trailingRule = regexp.MustCompile(`\s+\[([^\s\[\]]+)\]$`)
)

// readLines reads "path:line[:column]: message [rule]", or the lines of another pattern.
func readLines(r *Report, in *bufio.Reader, options Options) error {
	return eachLine(in, func(line string) {
		if d, ok := parseLine(cmp.Or(options.Pattern, plainLine), line); ok {
			r.add(d)
		}
	})
}

func eachLine(in *bufio.Reader, visit func(string)) error {
	for {
		line, err := readLine(in)
		if err != nil {
			return ignoreEOF(err)
		}
		if strings.Contains(line, "\x1b") {
			line = colour.ReplaceAllString(line, "")
		}
		visit(text.Clip(line, 2*maxMessage))
	}
}

func isFindingLine(line string) bool {
	_, ok := parseLine(plainLine, line)
	return ok && !opensDocument.MatchString(line) && !strings.HasPrefix(line, "<")
}

func parseLine(pattern *regexp.Regexp, line string) (Diagnostic, bool) {
	match := pattern.FindStringSubmatch(strings.TrimRight(line, " \t\r"))
	if match == nil {
		return Diagnostic{}, false
	}
	group := func(name string) string {
		if i := pattern.SubexpIndex(name); i >= 0 {
			return match[i]
		}
		return ""
	}
	number := func(name string) int {
		n, _ := strconv.Atoi(group(name))
		return n
	}
	d := Diagnostic{Path: group("path"), Start: at(number("line"), number("column")), Rule: group("rule")}
	d.takeMessage(group("message"), group("severity"))
	// A log line's "12:30:45: started" is no finding in a file named 12.
	return d, !clock.MatchString(d.Path)
}

// takeMessage moves a severity and a rule out of the message, unless they are known already.
func (d *Diagnostic) takeMessage(message, level string) {
	cut := func(pattern *regexp.Regexp, into *string) {
		if *into != "" {
			return
		}
		if m := pattern.FindStringSubmatchIndex(message); m != nil {
			*into, message = message[m[2]:m[3]], message[:m[0]]+message[m[1]:]
		}
	}
	cut(leadingLevel, &level)
	cut(trailingRule, &d.Rule)
	cut(leadingRule, &d.Rule)
	d.Message, d.Severity = message, Severity(level)
}

// CheckErrorformat reports whether patterns can serve as Options.Errorformat.
func CheckErrorformat(patterns []string) error {
	_, err := compileErrorformat(patterns)
	return err
}

// spacedFile is %f for a name with spaces, which the library's own never matches. A backslash
// makes it copy the next character into its regular expression.
var spacedFile = `\` + strings.Join(strings.Split(`(?P<f>(?:[[:alpha:]]:)?[^:\s][^:]*?)`, ""), `\`)

func compileErrorformat(patterns []string) (compiled *errorformat.Errorformat, err error) {
	defer func() {
		if recover() != nil { // The library reads past the end of a pattern that stops inside a % item.
			compiled, err = nil, fmt.Errorf("%q has an unfinished %% item", strings.Join(patterns, ","))
		}
	}()
	if len(patterns) == 0 {
		patterns = []string{"%f:%l:%c: %m", "%f:%l: %m", "%f(%l,%c): %m", "%f(%l): %m"}
	}
	if stock, ok := fmts.DefinedFmts()[patterns[0]]; ok && len(patterns) == 1 {
		patterns = stock.Errorformat
	}
	if !strings.Contains(strings.Join(patterns, ""), "%f") {
		return nil, fmt.Errorf("%q has no %%f, and names no stock errorformat", strings.Join(patterns, ","))
	}
	var widened []string
	for _, pattern := range patterns {
		widened = append(widened, pattern)
		if strings.Contains(pattern, "%f") && strings.Contains(pattern, "%l") {
			widened = append(widened, strings.Replace(pattern, "%f", spacedFile, 1))
		}
	}
	return errorformat.NewErrorformat(widened)
}

// readErrorformat reads text with Vim's errorformat patterns.
func readErrorformat(r *Report, in *bufio.Reader, options Options) error {
	patterns, err := compileErrorformat(options.Errorformat)
	if err != nil {
		return err
	}
	// The library stops in silence at a very long line or a failed read, so it gets clipped lines from memory.
	var lines strings.Builder
	if err := eachLine(in, func(line string) { lines.WriteString(line + "\n") }); err != nil {
		return err
	}
	for scanner := patterns.NewScanner(strings.NewReader(lines.String())); scanner.Scan(); {
		entry := scanner.Entry()
		if !entry.Valid || entry.Filename == "" || clock.MatchString(entry.Filename) {
			continue
		}
		d := Diagnostic{Path: entry.Filename, Start: at(entry.Lnum, entry.Col), EndLine: entry.EndLnum}
		level := ""
		if entry.Type != 0 {
			level = string(entry.Type)
		}
		d.takeMessage(entry.Text, level)
		if d.Rule == "" && entry.Nr > 0 {
			d.Rule = level + strconv.Itoa(entry.Nr)
		}
		r.add(d)
	}
	return nil
}
