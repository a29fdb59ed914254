package codetools

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/vendored"
)

// maxSearchedBytes bounds the code in which declarations and callers are looked for.
const maxSearchedBytes = 4 << 20

// nestingRules ask for a function to be reshaped, though they point at a line inside it.
var nestingRules = source.Words(`nestif max-depth max-nested-callbacks PLR1702 too-many-nested-blocks clippy::excessive_nesting
	complexity max-statements max-lines-per-function sonarjs/cognitive-complexity`)

// An Outline knows the functions and declarations of one tree, and reads each file once. It is for one goroutine.
type Outline struct {
	files    *git.Files
	contents map[string][]byte
	parsed   map[string]*source.File
}

// NewOutline reads nothing yet.
func NewOutline(files *git.Files) *Outline {
	return &Outline{files: files, contents: map[string][]byte{}, parsed: map[string]*source.File{}}
}

// content is a file as the tools show it, or empty if they cannot.
func (o *Outline) content(name string) []byte {
	if _, known := o.contents[name]; !known {
		if d, err := readDocument(o.files, name); err == nil {
			o.contents[name] = []byte(d.text())
		} else {
			o.contents[name] = nil
		}
	}
	return o.contents[name]
}

func (o *Outline) file(name string) *source.File {
	if o.parsed[name] == nil {
		o.parsed[name] = source.Parse(name, o.content(name))
	}
	return o.parsed[name]
}

// A Scope is the part of a file that a finding is about.
type Scope struct {
	// First and Last are the lines of the function around the finding, or else zero.
	First, Last int
	// Whole says that the finding is about that function as a whole, and Bytes is then its size.
	Whole bool
	Bytes int

	function *source.Statement
}

// ScopeOf places a finding.
func (o *Outline) ScopeOf(f finding.Finding) Scope {
	file := o.file(f.Path)
	around := file.Around(f.Line)
	if around == nil || f.Line < 1 {
		return Scope{}
	}
	function := around.Subject().Function()
	if function == nil && nestingRules[f.Rule] {
		function = around // A function with no name is part of the statement that holds it.
	}
	if function == nil {
		return Scope{}
	}
	scope := Scope{First: function.Line, Last: function.End, function: function}
	if scope.Whole = nestingRules[f.Rule] || f.Line <= headerEnd(function); scope.Whole {
		scope.Bytes = len(function.Text())
	}
	return scope
}

// headerEnd is the last line of a declaration before its body.
func headerEnd(s *source.Statement) int {
	end := s.Line
	for _, t := range s.Tokens {
		if len(s.Children) > 0 && len(s.Children[0].Tokens) > 0 && t.Offset > s.Children[0].Tokens[0].Offset {
			break
		}
		end = t.Line
	}
	return end
}

// A line is one of some file.
type line struct {
	path   string
	number int
}

func span(name string, first, last int) (lines []line) {
	for n := first; n <= last; n++ {
		lines = append(lines, line{name, n})
	}
	return lines
}

// imports returns the lines of each import of a file.
func (o *Outline) imports(name string) (parts [][]line) {
	for _, s := range o.file(name).Statements {
		isRequire := s.Kind == source.Plain && s.Tokens.Has("require") && s.End-s.Line < 5
		switch {
		case s.Parent == nil && s.Kind == source.Import && len(s.Children) > 0:
			parts = append(parts, []line{{name, s.Line}, {name, s.End}})
		case s.Kind == source.Import && s.Function() == nil && !s.Tokens.At(0).Is("package"), s.Parent == nil && isRequire:
			parts = append(parts, span(name, s.Line, s.End))
		}
	}
	return parts
}

// near returns the files of a file's language, that file and its folder first, and whether they are all.
func (o *Outline) near(name string) (names []string, all bool) {
	for _, other := range o.files.Paths() {
		if kindOf(other) == kindOf(name) && !vendored.Has(other) {
			names = append(names, other)
		}
	}
	distance := func(other string) int {
		return slices.Index([]bool{other == name, path.Dir(other) == path.Dir(name), true}, true)
	}
	slices.SortStableFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	room := int64(maxSearchedBytes)
	for i, other := range names {
		if room -= o.files.Size(other); room < 0 {
			return names[:i], false
		}
	}
	return names, true
}

func kindOf(name string) string {
	if ext := path.Ext(name); !strings.Contains(ext, "js") && !strings.Contains(ext, "ts") || ext == ".json" {
		return ext
	}
	return ".js"
}

// maxTypeLines is how much of a type is worth showing whole.
const maxTypeLines = 25

// declarations returns, for each name that the project declares in one place, a type or the head of a function.
func (o *Outline) declarations(near []string, names []string) (parts [][]line) {
	for _, name := range names {
		var found []*source.Statement
		for _, other := range near {
			if !bytes.Contains(o.content(other), []byte(name)) || other != near[0] && source.IsTest(other) {
				continue
			}
			for _, s := range o.file(other).Statements {
				if s.Name == name && (s.Kind == source.Type || s.Kind == source.Function) && s.Parent.Function() == nil {
					found = append(found, s)
				}
			}
			if len(found) > 1 || len(found) == 1 && other == near[0] {
				break
			}
		}
		if len(found) != 1 {
			continue
		}
		s, last := found[0], headerEnd(found[0])
		if s.Kind == source.Type && s.End-s.Line < maxTypeLines {
			last = s.End
		}
		parts = append(parts, span(s.File.Path, s.Line, last))
	}
	return parts
}

// maxCallers is how many uses of a function are looked for.
const maxCallers = 12

// calledAs is the name by which other code calls a function, which for a constructor is that of its class.
func calledAs(function *source.Statement) string {
	if class := function.Parent; class != nil && class.Kind == source.Type && constructors[function.Name] {
		return class.Name
	}
	if strings.HasPrefix(function.Name, "__") && strings.HasSuffix(function.Name, "__") {
		return "" // The language calls it, and no line names it.
	}
	return function.Name
}

var constructors = source.Words("__init__ __new__ constructor")

// callers returns the lines that name a function, outside it.
func (o *Outline) callers(near []string, function *source.Statement) (parts [][]line) {
	name := calledAs(function)
	for _, other := range near {
		if !bytes.Contains(o.content(other), []byte(name)) {
			continue
		}
		tokens := o.file(other).Tokens
		// Where a plain function is known by its bare name, one after a dot is another.
		bare := function.Owner() == "" && (function.File.Language == source.Python && other == function.File.Path ||
			function.File.Language == source.Go && path.Dir(other) == path.Dir(function.File.Path) && !source.IsTest(other))
		for i, t := range tokens {
			inside := other == function.File.Path && function.Line <= t.Line && t.Line <= function.End
			if t.Kind == source.Name && t.Text == name && !inside && (!bare || !tokens.At(i-1).Is(".")) {
				if parts = append(parts, span(other, t.Line, t.Line)); len(parts) == maxCallers {
					return parts
				}
			}
		}
	}
	return parts
}

// quoted returns the string on a finding's line that its message quotes, or "". Such a finding, as one that
// a string is written too often, is about every place that has it.
func (o *Outline) quoted(f finding.Finding) string {
	for _, t := range o.file(f.Path).TokensOn(f.Line) {
		for _, mark := range []string{"`", `"`, "'"} {
			if t.Kind == source.String && t.Text != "" && strings.Contains(f.Message, mark+t.Text+mark) {
				return t.Text
			}
		}
	}
	return ""
}

// linesWith returns the first few lines that hold a string.
func (o *Outline) linesWith(near []string, quoted string) (parts [][]line) {
	for _, other := range near {
		if quoted == "" || !bytes.Contains(o.content(other), []byte(quoted)) {
			continue
		}
		for _, t := range o.file(other).Tokens {
			if t.Kind == source.String && t.Text == quoted && len(parts) < maxCallers {
				parts = append(parts, span(other, t.Line, t.Line))
			}
		}
	}
	return parts
}

// maxNames is how many of the names in a finding's code are looked up.
const maxNames = 16

// namesAt returns the names on the lines of findings, and then those in the heads of their functions.
func (o *Outline) namesAt(findings []finding.Finding) (names []string) {
	var lines []line
	for _, f := range findings {
		lines = append(lines, span(f.Path, f.Line, min(max(f.Line, f.EndLine), f.Line+contextLines))...)
	}
	for _, f := range findings {
		if function := o.ScopeOf(f).function; function != nil {
			lines = append(lines, span(f.Path, function.Line, headerEnd(function))...)
		}
	}
	for _, l := range lines {
		for _, t := range o.file(l.path).TokensOn(l.number) {
			if t.Kind == source.Name && len(t.Text) > 2 && !slices.Contains(names, t.Text) && len(names) < maxNames {
				names = append(names, t.Text)
			}
		}
	}
	return names
}
