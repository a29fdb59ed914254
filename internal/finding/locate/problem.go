package locate

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/parse"
)

var quotedError = regexp.MustCompile(`(?m)(?:^|\(|^\w+: )((?:[A-Za-z]:[\\/])?[^\s:(][^:(\n]*):(\d+)(?::\d+)?: (.*)$`)

// problems places a syntax or load error. Go's tools blame such an error on some file of the
// package or of its importers, and give the true places in the message; those win.
func (p *Project) problems(d parse.Diagnostic, dir string) []finding.Problem {
	if quoted := p.ProblemsIn(d.Tool, d.Message, dir); len(quoted) > 0 {
		return quoted
	}
	f, known := p.finding(d, dir)
	if !known || d.Path == "" {
		return []finding.Problem{{Tool: d.Tool, Message: strings.TrimPrefix(p.withoutRoots(d.Path)+": "+f.Message, ": ")}}
	}
	return []finding.Problem{{Tool: d.Tool, Path: f.Path, Line: f.Line, Message: f.Message}}
}

// ProblemsIn returns the errors that a tool's plain output places in files of the project.
func (p *Project) ProblemsIn(tool, output, dir string) []finding.Problem {
	var problems []finding.Problem
	for _, match := range quotedError.FindAllStringSubmatch(output, -1) {
		path, known := p.Path(match[1], dir)
		if !known {
			continue
		}
		line, _ := strconv.Atoi(match[2])
		message := strings.TrimSpace(match[3])
		if strings.Count(message, ")") > strings.Count(message, "(") && strings.Contains(output, "could not import") {
			message = strings.TrimSuffix(message, ")")
		}
		problems = append(problems, finding.Problem{Tool: tool, Path: path, Line: line, Message: p.withoutRoots(message)})
	}
	return problems
}
