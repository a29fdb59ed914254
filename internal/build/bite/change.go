package bite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// A change is a patch, sorted into its code and its tests.
type change struct {
	// files are those of all that are no tests.
	files, all []*file
	// editedTests and inlineTests name the test functions that changed, the latter in files of code.
	editedTests, inlineTests map[string]bool
	// called holds the names that the changed lines of tests call, and asked and planned those in the task and the plan.
	called, asked, planned map[string]bool
}

// A file is one that changed.
type file struct {
	old, fresh *source.File
	hunks      []textdiff.Hunk
	changed    map[int]bool // lines of fresh
	// oldFunctions holds those of old by their qualified names.
	oldFunctions map[string][]*source.Statement
}

func read(changes []git.Change, isTest func(string) bool) *change {
	c := &change{editedTests: map[string]bool{}, inlineTests: map[string]bool{}, called: map[string]bool{}}
	for _, one := range changes {
		if one.NewMode != git.ModeFile && one.NewMode != git.ModeExecutable {
			continue
		}
		f := &file{old: source.Parse(one.OldPath, one.Before), fresh: source.Parse(one.Path, one.After), changed: map[int]bool{}}
		f.hunks = textdiff.Hunks([]byte(f.old.Text), []byte(f.fresh.Text))
		for _, h := range f.hunks {
			for line := h.NewStart + 1; line <= h.NewEnd; line++ {
				f.changed[line] = true
			}
		}
		for _, s := range f.fresh.Statements {
			if isTest(one.Path) {
				c.noteTest(f, s, c.editedTests)
			} else if isInlineTest(s) {
				c.noteTest(f, s, c.inlineTests)
			}
		}
		if c.all = append(c.all, f); !isTest(one.Path) {
			f.oldFunctions = functionsOf(f.old)
			c.files = append(c.files, f)
		}
	}
	return c
}

func (c *change) noteTest(f *file, s *source.Statement, edited map[string]bool) {
	for _, token := range s.Tokens {
		if !f.changed[token.Line] {
			continue
		}
		if function := s.Function(); function != nil {
			edited[function.Name] = true
		}
		if token.Called {
			c.called[token.Text] = true
		}
	}
}

func functionsOf(file *source.File) map[string][]*source.Statement {
	byName := map[string][]*source.Statement{}
	for _, s := range file.Statements {
		if s.Kind == source.Function && s.Name != "" && !isInlineTest(s) {
			byName[qualified(s)] = append(byName[qualified(s)], s)
		}
	}
	return byName
}

func qualified(function *source.Statement) string {
	return strings.TrimPrefix(function.Owner()+"."+function.Name, ".")
}

// isInlineTest tells what stands under Rust's #[test] or #[cfg(test)].
func isInlineTest(s *source.Statement) bool {
	return s.File.Language == source.Rust && s.Subject().Within(func(around *source.Statement) bool {
		return slices.ContainsFunc(around.Attributes(), func(a *source.Statement) bool { return a.Tokens.Has("test") && !a.Tokens.Has("not") })
	})
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

var (
	codeSpan  = regexp.MustCompile("`+[^`]*`+")
	namedCode = regexp.MustCompile("^`(?:\\w+(?:\\.|::|#))*(\\w+)`$|(\\w+)\\(")
)

// namesIn returns the functions that a text may mean by what it has in backticks, but not in its blocks of code.
func namesIn(plan string) map[string]bool {
	names := map[string]bool{}
	for _, span := range codeSpan.FindAllString(plan, -1) {
		if !strings.Contains(span, "\n") {
			for _, match := range namedCode.FindAllStringSubmatch(span, -1) {
				names[match[1]+match[2]] = true
			}
		}
	}
	return names
}

func namesAny(test string, functions map[string]bool) bool {
	return slices.ContainsFunc(word.FindAllString(test, -1), func(w string) bool { return functions[w] })
}
