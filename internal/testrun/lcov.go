package testrun

import (
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// parseLCOV returns, for each file as the report names it, whether each line ran.
func parseLCOV(report string) map[string]map[int]bool {
	files := map[string]map[int]bool{}
	var lines map[int]bool
	for record := range strings.Lines(report) {
		switch kind, value, _ := strings.Cut(strings.TrimSpace(record), ":"); {
		case kind == "SF":
			if files[value] == nil {
				files[value] = map[int]bool{}
			}
			lines = files[value]
		case kind == "DA" && lines != nil:
			fields := append(strings.Split(value, ","), "")
			line, err := strconv.Atoi(fields[0])
			if count, _ := strconv.ParseFloat(fields[1], 64); err == nil {
				lines[line] = lines[line] || count > 0
			}
		}
	}
	return files
}

// coverCommand reads the LCOV report that the config names, and what Node and bash measured if the command started them.
func coverCommand(a *attempt) {
	coverV8(a)
	coverBash(a)
	for _, report := range a.written(a.LCOV) {
		content, _ := a.checkout.ReadFile(report)
		a.coverLCOV(string(content))
	}
	if len(a.Coverage) == 0 {
		a.cannotMeasure("it wrote no report; name one as `lcov` in pawl.yaml, or `use` a runner")
	}
}

func (a *attempt) coverLCOV(report string) {
	for written, lines := range parseLCOV(report) {
		if name, ok := a.loaded(written); ok {
			for line, ran := range lines {
				a.coverLine(name, line, ran)
			}
			a.fillStatements(name)
		}
	}
}

// fillStatements extends a measurement that names only some lines of each statement to the rest of
// them. Left out, they would count as lines that cannot run.
func (a *attempt) fillStatements(name string) {
	lines := a.Coverage[name]
	content, err := a.checkout.Files.Read(name)
	if err != nil || lines == nil {
		delete(a.Coverage, name)
		return
	}
	for _, statement := range source.Parse(name, content).Statements {
		measured, ran := false, true
		for _, token := range statement.Tokens {
			if state, ok := lines[token.Line]; ok {
				measured, ran = true, ran && state
			}
		}
		for _, token := range statement.Tokens {
			if _, ok := lines[token.Line]; measured && !ok {
				lines[token.Line] = ran
			}
		}
	}
}
