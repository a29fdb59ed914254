package imports

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var script = dialect{
	read: readScript, binds: bindsInScript, mentions: scriptMentions, resolve: resolveScript, insertion: scriptInsertion,
	// JSX may be compiled to calls of these.
	keeps: func(f *file, b binding) bool { return hasJSX(f) && (b.name == "React" || b.name == "h") },
}

var (
	nodeModules = source.Words("fs os path readline util zlib")
	// scriptGlobals need no import, whatever a neighbour has put in their place.
	scriptGlobals = source.Words(`AbortController Array Blob Boolean Buffer Comment Date Document Element Error Event File FormData
		Function Headers Image JSON Location Map Math Node Number Object Omit Option Partial Pick Promise Range Readonly Record RegExp
		Request Required Response Set String Symbol Text TextDecoder TextEncoder URL URLSearchParams WebSocket Worker any boolean
		console crypto document event fetch history location name never number object performance process setInterval setTimeout
		status string unknown window`)
	scriptDeclarers = source.Words("const let var function class interface enum type namespace")
	relativeImport  = regexp.MustCompile(`from\s*['"]\.\.?/[^'"]*?(\.[cm]?[jt]sx?)?['"]`)
)

func hasJSX(f *file) bool { return strings.HasSuffix(f.Path, "x") }

func readScript(s *source.Statement) (statement, bool) {
	tokens, text := s.Tokens, s.File.Text
	read := statement{start: tokens[0].Offset, end: tokens[len(tokens)-1].End}
	from := len(tokens) - 2
	if from < 2 || !tokens[0].Is("import") || !tokens[from].Is("from") || tokens[from+1].Kind != source.String {
		return read, false
	}
	like, clause := binding{module: tokens[from+1].Text}, tokens[1:from]
	if clause[0].Is("type") && len(clause) > 1 && !clause[1].Is(",") {
		like.typeOnly, clause = true, clause[1:]
	}
	brace := slices.IndexFunc(clause, func(t source.Token) bool { return t.Is("{") })
	if brace < 0 {
		read.items(text, clause, like)
		return read, len(read.bindings) > 0
	}
	read.items(text, clause[:brace], like)
	like.listed = true
	read.items(text, clause[brace+1:max(len(clause)-1, brace+1)], like)
	return read, len(read.bindings) > 0 && clause[len(clause)-1].Is("}")
}

// bindsInScript errs on the side of yes: any name in a list of parameters or a pattern counts, and so does a key.
func bindsInScript(s *source.Statement, i int) bool {
	tokens := s.Tokens
	before, after := tokens.At(i-1), tokens.At(i+1)
	switch {
	case before.In(scriptDeclarers), after.Is("=>"), tokens[i].Text == s.Name, s.Kind == source.Member && i == 0:
		return true
	case after.Is(".") || after.Is("(") || before.Is(":") || before.Is("<") || before.Is("|"):
		return false
	case after.Is(":") && !before.Is("?"), after.Is("="):
		return true
	case s.Head().At(0).In(scriptDeclarers) && tokens.Index("=") > i:
		return true
	}
	for open := i - 1; open >= 0; open-- {
		if closer := tokens.Closer(open); tokens[open].Is("(") && closer > i {
			next, opener := tokens.At(closer+1), tokens.At(open-1)
			return next.Is("=>") || next.Is(":") || opener.Is("catch") || opener.Is("for") || next.Is("{") && s.Kind != source.Branch
		}
	}
	return false
}

// scriptMentions finds JSDoc's types, and in JSX, whose prose can pass for a string, any text at all.
func scriptMentions(f *file) (texts []string) {
	if hasJSX(f) && len(f.imports) > 0 {
		return []string{f.Text[f.imports[len(f.imports)-1].end:]}
	}
	for _, c := range f.Comments {
		if strings.Contains(c.Text, "@") {
			texts = append(texts, c.Text)
		}
	}
	return texts
}

// resolveScript prefers what the neighbours import under that name, then what one of them exports, then Node's modules.
func resolveScript(f *file, name string, neighbours func() []*file) (binding, bool) {
	isModule := len(f.imports) > 0 || f.Tokens.Has("export")
	if !isModule || scriptGlobals[name] {
		return binding{}, false
	}
	if b, ok := agreed(name, neighbours()); ok && stem(b.module) != "./"+stem(path.Base(f.Path)) {
		return b, true
	}
	var exported []binding
	for _, other := range neighbours() {
		for _, s := range other.Statements {
			if head := s.Head(); isExport(s) && head.At(0).In(scriptDeclarers) && head.At(1).Is(name) {
				b := binding{name: name, item: name, listed: true, module: specifier(f, other, neighbours())}
				b.typeOnly = head[0].Is("type") || head[0].Is("interface")
				exported = append(exported, b)
			}
		}
	}
	if exported = slices.Compact(exported); len(exported) == 1 {
		return exported[0], true
	}
	return binding{name: name, module: "node:" + name, item: "* as " + name}, nodeModules[name] && !f.uses[name].bare
}

// isExport reports whether a statement exports something under a name.
func isExport(s *source.Statement) bool {
	return s.Parent == nil && s.Tokens.At(0).Is("export") && !s.Tokens.At(1).Is("default")
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// specifier names a neighbour with the ending, or lack of one, that the folder's relative imports have.
func specifier(f, neighbour *file, neighbours []*file) string {
	name := "./" + path.Base(neighbour.Path)
	for _, other := range append([]*file{f}, neighbours...) {
		if match := relativeImport.FindStringSubmatch(other.Text); match != nil {
			return stem(name) + match[1]
		}
	}
	if strings.Contains(path.Ext(name), "ts") {
		return stem(name) + strings.NewReplacer("tsx", "js", "ts", "js").Replace(path.Ext(name))
	}
	return name
}

// scriptInsertion copies the quotes and the semicolon of the file's imports. Packages go before the project's own files.
func scriptInsertion(f *file, b binding) (string, int) {
	leading, code := f.leading()
	quote, semicolon := `"`, ""
	if strings.Count(f.Text, "'") > strings.Count(f.Text, `"`) {
		quote = "'"
	}
	if len(leading) > 0 {
		quote = f.Text[leading[0].end-1 : leading[0].end]
	}
	if strings.Contains(f.Text, ";\n") {
		semicolon = ";"
	}
	clause := b.item
	if b.listed {
		clause = "{ " + clause + " }"
	}
	if b.typeOnly {
		clause = "type " + clause
	}
	text := "import " + clause + " from " + quote + b.module + quote + semicolon + "\n"
	switch {
	case len(leading) == 0:
		return text + "\n", f.above(code)
	case strings.HasPrefix(b.module, "."):
		return text, f.lineEnd(leading[len(leading)-1].end)
	}
	return text, f.lineStart(leading[0].start)
}
