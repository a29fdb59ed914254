package finding

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/failure"
)

const shortestPrefix = 6

// Place returns PATH:LINE, or PATH for a finding about a whole file.
func (f Finding) Place() string { return place(f.Path, f.Line) }

// Selector returns RULE@PATH:LINE, which names the finding on a command line.
func (f Finding) Selector() string { return f.Rule + "@" + f.Place() }

// IsOf reports whether the finding is of a rule or sub-rule, however that is capitalised.
func (f Finding) IsOf(rule string) bool {
	return strings.EqualFold(f.Rule, rule) || f.SubRule != "" && strings.EqualFold(f.SubRule, rule)
}

// Open reports whether the finding is neither exempt nor in the baseline.
func (f Finding) Open() bool { return !f.Exempt && !f.Baselined }

func (p Problem) String() string {
	if p.Path == "" {
		return p.Tool + ": " + p.Message
	}
	return fmt.Sprintf("%s: %s (%s)", place(p.Path, p.Line), p.Message, p.Tool)
}

func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// Select returns the findings that the selectors name, in the order of all. A selector is an id, a
// unique prefix of one, or RULE@PATH:LINE, which names each finding of that rule on that line.
func Select(all []Finding, selectors []string) ([]Finding, error) {
	chosen := make([]bool, len(all))
	for _, selector := range selectors {
		indexes := matches(all, strings.TrimSpace(selector))
		if len(indexes) == 0 {
			return nil, failure.Usage("unknown finding %q", selector).Try("%s", nearby(all, selector))
		}
		if len(indexes) > 1 && !strings.Contains(selector, "@") {
			return nil, failure.Usage("%q starts the ids of %d findings", selector, len(indexes)).Try("give the whole id")
		}
		for _, i := range indexes {
			chosen[i] = true
		}
	}
	var selected []Finding
	for i, f := range all {
		if chosen[i] {
			selected = append(selected, f)
		}
	}
	return selected, nil
}

func matches(all []Finding, selector string) []int {
	var indexes []int
	for i, f := range all {
		if f.ID == selector || len(selector) >= shortestPrefix && strings.HasPrefix(f.ID, selector) || f.isAt(selector) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// isAt cuts the selector after the finding's own rule, since rules and paths may both hold an @.
func (f Finding) isAt(selector string) bool {
	where, ok := strings.CutPrefix(selector, f.Rule+"@")
	if !ok {
		return false
	}
	spellings := []string{f.Place(), fmt.Sprintf("%s:%d", f.Place(), f.Column)}
	if f.Line == 0 {
		spellings = append(spellings, f.Path+":1")
	}
	return slices.Contains(spellings, where) || slices.Contains(spellings, path.Clean(strings.ReplaceAll(where, `\`, "/")))
}

func nearby(all []Finding, selector string) string {
	var near []string
	for _, f := range all {
		if len(near) < 3 && strings.HasPrefix(selector, f.Rule+"@"+f.Path) && !slices.Contains(near, f.Selector()) {
			near = append(near, f.Selector())
		}
	}
	if len(near) > 0 {
		return "did you mean " + strings.Join(near, " or ") + "?"
	}
	return "give an id or RULE@PATH:LINE; `pawl check` lists them"
}
