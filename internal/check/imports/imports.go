// Package imports mends the imports of an edited Python, JavaScript or TypeScript file. It goes by
// what the edit changed, and leaves what it is unsure of to the checks.
package imports

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// maxBytes is the size of the largest file that a model can edit.
const maxBytes = 1 << 20

// A binding is one name that an import brings in.
type binding struct {
	name   string
	module string
	// item is the binding as a list of them spells it, such as "a as b".
	item string
	// listed says that it stands in a list that can take more: after "from m import", or in braces.
	listed, typeOnly bool
}

// A statement is an import at the top level of a file.
type statement struct {
	start, end int // offsets
	bindings   []binding
	// spans holds the offsets of each binding's item.
	spans [][2]int
	// pinned says that a comment on it, such as a directive, speaks for keeping it as it is.
	pinned bool
}

// A dialect is what differs between the languages.
type dialect struct {
	// read returns false for a statement that is no import, or one of a form that is left alone.
	read func(*source.Statement) (statement, bool)
	// binds reports whether the token at i of a statement may declare its name.
	binds func(s *source.Statement, i int) bool
	// mentions lists the texts, beside the tokens, in which a name may be in use.
	mentions func(*file) []string
	// keeps reports whether an import may matter though the file does not use it.
	keeps func(*file, binding) bool
	// resolve finds the import for a name that the file uses and does not declare.
	resolve func(f *file, name string, neighbours func() []*file) (binding, bool)
	// insertion returns a new statement, with its line end, and the offset for it.
	insertion func(*file, binding) (text string, at int)
}

var dialects = map[source.Language]*dialect{source.Python: &python, source.JavaScript: &script}

type file struct {
	*source.File
	*dialect
	imports []statement
	// uses holds the names that stand by themselves outside those imports.
	uses map[string]*use
}

// A splice replaces the text between two offsets.
type splice struct {
	Start, End int
	Text       string
}

type use struct {
	times    int
	declared bool
	// bare says that it occurs once without a dot after it.
	bare bool
}

func parse(name string, content []byte) *file {
	f := &file{File: source.Parse(name, content), uses: map[string]*use{}}
	if f.dialect = dialects[f.Language]; f.dialect == nil {
		return nil
	}
	for _, s := range f.Statements {
		if s.Parent == nil && s.Kind == source.Import {
			if read, ok := f.read(s); ok {
				read.pinned = len(f.CommentsIn(s.Line, s.End)) > 0
				f.imports = append(f.imports, read)
				continue
			}
		}
		for i, t := range s.Tokens {
			if before := s.Tokens.At(i - 1); t.Kind != source.Name || before.Is(".") || before.Is("?.") {
				continue
			}
			if f.uses[t.Text] == nil {
				f.uses[t.Text] = &use{}
			}
			u := f.uses[t.Text]
			u.times++
			u.declared, u.bare = u.declared || s.Kind == source.Import || f.binds(s, i), u.bare || !s.Tokens.At(i+1).Is(".")
		}
	}
	return f
}

func (f *file) importOf(name string) (binding, bool) {
	for _, s := range f.imports {
		if i := slices.IndexFunc(s.bindings, func(b binding) bool { return b.name == name }); i >= 0 {
			return s.bindings[i], true
		}
	}
	return binding{}, false
}

// Covers reports whether Mend knows the language of a file.
func Covers(name string) bool {
	return slices.Contains(strings.Fields(".py .js .mjs .jsx .ts .mts .cts .tsx"), path.Ext(name))
}

// Mend drops the imports that an edit left unused or doubled, and adds those that it needs. The
// contents have LF line ends. neighbours returns the other files of the folder, by path.
func Mend(name string, before, after []byte, neighbours func() map[string][]byte) []byte {
	if len(after) > maxBytes {
		return after
	}
	old, f := parse(name, before), parse(name, after)
	if old == nil || f == nil || f.Text != string(after) {
		return after
	}
	var others []*file
	parsed := func() []*file {
		if others == nil {
			others = []*file{}
			contents := neighbours()
			for _, other := range slices.Sorted(maps.Keys(contents)) {
				if n := parse(other, contents[other][:min(len(contents[other]), maxBytes)]); n != nil && n.Language == f.Language {
					others = append(others, n)
				}
			}
		}
		return others
	}
	// Each change is made on a fresh reading, as it moves the offsets of the next.
	for _, b := range f.missing(old, parsed) {
		f = f.with(f.addition(b))
	}
	for range len(f.Tokens) {
		removal, ok := f.nextRemoval(old)
		if !ok {
			break
		}
		f = f.with(removal)
	}
	return []byte(f.Text)
}

func (f *file) with(change splice) *file {
	return parse(f.Path, []byte(f.Text[:change.Start]+change.Text+f.Text[change.End:]))
}

// missing returns imports for the names that the edit left without one.
func (f *file) missing(old *file, neighbours func() []*file) (needed []binding) {
	for _, name := range slices.Sorted(maps.Keys(f.uses)) {
		_, imported := f.importOf(name)
		former, wasImported := old.importOf(name)
		switch {
		case imported || f.uses[name].declared:
		case wasImported && (old.uses[name] == nil || old.uses[name].times < f.uses[name].times):
			needed = append(needed, former)
		case !wasImported && old.uses[name] == nil:
			if b, ok := f.resolve(f, name, neighbours); ok {
				needed = append(needed, b)
			}
		}
	}
	return needed
}

// agreed returns the import of a name in the neighbours, if all that have one have the same.
func agreed(name string, neighbours []*file) (found binding, ok bool) {
	for _, other := range neighbours {
		if b, has := other.importOf(name); has && ok && (b.module != found.module || b.item != found.item) {
			return binding{}, false
		} else if has && (!ok || found.typeOnly) {
			found, ok = b, true
		}
	}
	return found, ok
}

func (f *file) addition(b binding) splice {
	for _, s := range f.imports {
		last := len(s.bindings) - 1
		if other := s.bindings[last]; b.listed && other.listed && other.module == b.module && other.typeOnly == b.typeOnly {
			if i := slices.IndexFunc(s.bindings, func(o binding) bool { return o.listed && o.item > b.item }); i >= 0 {
				return splice{Start: s.spans[i][0], End: s.spans[i][0], Text: b.item + f.separator(s, i)}
			}
			return splice{Start: s.spans[last][1], End: s.spans[last][1], Text: f.separator(s, last) + b.item}
		}
	}
	text, at := f.insertion(f, b)
	if at > 0 && f.Text[at-1] != '\n' {
		text = "\n" + text
	}
	return splice{Start: at, End: at, Text: text}
}

// separator is what goes between the items of a list, which may have a line each.
func (f *file) separator(s statement, i int) string {
	indent := f.Text[f.lineStart(s.spans[i][0]):s.spans[i][0]]
	if strings.TrimSpace(indent) == "" && !strings.Contains(f.Text[s.start:s.end], `\`) {
		return ",\n" + indent
	}
	return ", "
}

func (f *file) nextRemoval(old *file) (splice, bool) {
	met := map[binding]int{}
	for _, s := range f.imports {
		for i, b := range s.bindings {
			met[b]++
			_, wasImported := old.importOf(b.name)
			doubled := met[b] > max(old.count(b), 1)
			leftUnused := f.uses[b.name] == nil && (old.uses[b.name] != nil || !wasImported && b.listed)
			if s.pinned || !doubled && (!leftUnused || f.keeps(f, b) || f.mentioned(b.name)) {
				continue
			}
			if removal, ok := f.removal(s, i); ok {
				return removal, true
			}
		}
	}
	return splice{}, false
}

func (f *file) count(b binding) (n int) {
	for _, s := range f.imports {
		if slices.Contains(s.bindings, b) {
			n++
		}
	}
	return n
}

func (f *file) mentioned(name string) bool {
	word := regexp.MustCompile(`(^|[^\w.$])` + regexp.QuoteMeta(name) + `($|[^\w$])`)
	return slices.ContainsFunc(f.mentions(f), word.MatchString)
}

func (f *file) removal(s statement, i int) (splice, bool) {
	sameList := func(j int) bool { return j >= 0 && j < len(s.bindings) && s.bindings[j].listed == s.bindings[i].listed }
	switch {
	case len(s.bindings) == 1:
		start, end := f.lineStart(s.start), f.lineEnd(s.end)
		alone := strings.Trim(f.Text[start:s.start]+f.Text[s.end:end], " \t\n;") == ""
		if start == 0 || strings.HasSuffix(f.Text[:start], "\n\n") {
			end = f.afterBlankLines(start, end)
		}
		return splice{Start: start, End: end}, alone
	case sameList(i + 1):
		return splice{Start: s.spans[i][0], End: s.spans[i+1][0]}, true
	case sameList(i - 1):
		return splice{Start: s.spans[i-1][1], End: s.spans[i][1]}, true
	case s.bindings[i].listed: // The last in the braces of: import a, { b } from "m"
		return splice{Start: s.spans[i-1][1], End: s.spans[i][1] + strings.Index(f.Text[s.spans[i][1]:], "}") + 1}, true
	}
	return splice{Start: s.spans[i][0], End: s.spans[i][1] + strings.Index(f.Text[s.spans[i][1]:], "{")}, true
}

// afterBlankLines extends the removal of a line so that the gaps on its two sides do not add up.
func (f *file) afterBlankLines(start, end int) int {
	below := len(f.Text[end:]) - len(strings.TrimLeft(f.Text[end:], "\n"))
	if start == 0 {
		return end + below
	}
	return end + min(below, start-len(strings.TrimRight(f.Text[:start], "\n"))-1)
}

func (f *file) lineStart(offset int) int { return strings.LastIndexByte(f.Text[:offset], '\n') + 1 }

func (f *file) lineEnd(offset int) int {
	if i := strings.IndexByte(f.Text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(f.Text)
}

// leading returns the imports that come before any code but a directive such as "use strict", and that code.
func (f *file) leading() ([]statement, *source.Statement) {
	for _, s := range f.Statements {
		if s.Parent == nil && s.Kind != source.Import && len(s.Tokens) > 0 && (len(s.Tokens) > 1 || s.Tokens[0].Kind != source.String) {
			return slices.DeleteFunc(slices.Clone(f.imports), func(i statement) bool { return i.start > s.Tokens[0].Offset }), s
		}
	}
	return f.imports, nil
}

// above returns the offset of a statement's line, or of the comments that belong to it.
func (f *file) above(s *source.Statement) int {
	if s == nil {
		return len(f.Text)
	}
	line, offset := s.Line, s.Tokens[0].Offset
	for _, c := range slices.Backward(f.CommentsIn(1, s.Line-1)) {
		isHeader := strings.HasPrefix(c.Text, "#!") || c.Line <= 2 && strings.Contains(c.Text, "coding")
		if c.End != line-1 || c.Docstring || c.Trailing || isHeader {
			break
		}
		line, offset = c.Line, c.Offset
	}
	return f.lineStart(offset)
}

// items reads the comma-separated items of an import, each as its tokens.
func (s *statement) items(text string, tokens source.Tokens, like binding) {
	for _, item := range tokens.Split(",") {
		if len(item) == 0 {
			continue
		}
		start, end := item[0].Offset, item[len(item)-1].End
		like.name, like.item = item[len(item)-1].Text, text[start:end]
		s.bindings, s.spans = append(s.bindings, like), append(s.spans, [2]int{start, end})
	}
}
