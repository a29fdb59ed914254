package proof

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/testrun"
)

// runs tells which statements of one file a passing test ran.
type runs struct {
	coverage map[int]bool
	// passed holds the names of the passing tests, for a file of tests that coverage leaves out.
	passed string
	script bool
}

// readRuns notes in each piece whether passing tests ran it.
func (t *trial) readRuns(change git.Change, files [2]*source.File, pieces []*piece) {
	var r runs
	if t.tested != nil {
		if r.coverage = t.tested.Coverage[change.Path]; r.coverage == nil && t.isTest(change.Path) {
			r.passed, r.script = t.passedNames(), t.Tests.IsScript(change.Path)
		}
	}
	for _, changed := range source.ChangedStatements(files[0], files[1]) {
		for _, line := range changed.Lines {
			at, _ := slices.BinarySearchFunc(pieces, line, func(p *piece, line int) int { return max(p.NewEnd, p.NewStart+1) - line })
			p := slices.MinFunc(pieces[max(at-1, 0):min(at+1, len(pieces))], func(a, b *piece) int { return a.newDistance(line) - b.newDistance(line) })
			switch s := changed.Statement; {
			case s != nil && s.IsQuietImport():
			case s != nil && r.ran(s, line):
				p.ran = true
			default:
				p.unrun = append(p.unrun, line)
			}
		}
	}
}

// newDistance puts a line of a piece before a line beside a gap.
func (p *piece) newDistance(line int) int { return max(2*(p.NewStart+1-line), 2*(line-p.NewEnd), 0) }

func (t *trial) passedNames() string {
	if t.passed == "" {
		t.passed = strings.Join(namesWith(t.tested, testrun.Passed), "\n") + "\n"
	}
	return t.passed
}

func (r runs) ran(s *source.Statement, line int) bool {
	// The head of a function runs when its file loads, which says nothing of whether it was called.
	if subject := s.Subject(); subject.Kind == source.Function && len(subject.Children) > 0 {
		return slices.ContainsFunc(subject.Children, func(inner *source.Statement) bool { return r.ran(inner, inner.Line) })
	}
	switch {
	case s.OnlyDeclares():
		return false
	case r.passed != "":
		return r.ranAsTest(s)
	}
	if ran, known := r.coverage[line]; known {
		return ran
	}
	// Some tools count a statement on its first line alone, and an arm of a branch by its body.
	for at := s.Line; at <= s.End; at++ {
		if ran, known := r.coverage[at]; known {
			return ran
		}
	}
	return false
}

var testName = regexp.MustCompile(`(?i)^(test|example|fuzz)`)

// ranAsTest reports whether a statement stands in a passing test, under no condition. A helper does not.
func (r runs) ranAsTest(s *source.Statement) bool {
	for around := s.Parent; around != nil; around = around.Parent {
		title := slices.IndexFunc(around.Tokens, func(token source.Token) bool { return token.Kind == source.String })
		switch {
		case around.Kind == source.Branch || around.Kind == source.Handler:
			return false
		case around.Kind == source.Function:
			isTest := testName.MatchString(around.Name) || len(around.Attributes()) > 0
			return isTest && regexp.MustCompile(`\b`+regexp.QuoteMeta(around.Name)+`\b`).MatchString(r.passed)
		case around.File.Language == source.JavaScript && title > 0 && (around.Tokens.Has("test") || around.Tokens.Has("it")):
			return strings.Contains(r.passed, around.Tokens[title].Text)
		}
	}
	return r.script
}
