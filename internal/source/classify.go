package source

var (
	modifiers = Words(`export default declare async pub unsafe extern public private protected static final abstract
		synchronized readonly override sealed native`)
	typeWords = map[Language]map[string]bool{
		Go:         Words("type"),
		Python:     Words("class"),
		JavaScript: Words("class interface enum namespace module type"),
		Rust:       Words("struct enum union trait impl mod type"),
		Java:       Words("class interface enum record"),
	}
	functionWords = map[Language]string{Go: "func", Python: "def", JavaScript: "function", Rust: "fn", Shell: "function"}
	kindsByWord   = map[string]Kind{
		"import": Import, "from": Import, "package": Import, "use": Import,
		"if": Branch, "elif": Branch, "else": Branch, "switch": Branch, "case": Branch, "default": Branch,
		"match": Branch, "select": Branch,
		"for": Loop, "while": Loop, "until": Loop, "do": Loop, "loop": Loop,
		"try": Try, "catch": Handler, "except": Handler,
		"return": Return, "break": Return, "continue": Return, "goto": Return,
		"raise": Throw, "throw": Throw,
	}
)

// Head is the statement's tokens after its modifiers, such as export or pub(crate).
func (s *Statement) Head() Tokens {
	ts := s.Tokens
	for s.File.Language != Go && s.File.Language != Shell && ts.At(0).In(modifiers) {
		switch next := ts.At(1); {
		case ts[0].Is("pub") && next.Is("("):
			ts = ts[min(ts.Closer(1)+1, len(ts)):]
		case next.Kind == Name || next.Kind == Keyword || next.Is("<") || next.Is("*"):
			ts = ts[1:]
		default:
			return ts
		}
	}
	return ts
}

func classify(s *Statement) (Kind, string) {
	language, head := s.File.Language, s.Head()
	first, parent := head.At(0), s.Parent
	switch {
	case first.Is("@") && !head.At(1).Is("interface"), first.Is("#") && language == Rust:
		return Attribute, ""
	case language == Go && parent != nil && (parent.Kind == Import || parent.Key == "type ( ) "):
		return parent.Kind, first.Text
	case first.In(typeWords[language]) && (head.At(1).Kind == Name || first.Kind == Keyword):
		return Type, typeName(head)
	}
	if name := functionName(s, head); name != "" {
		return Function, name
	}
	if language == Shell {
		return classifyShell(s), ""
	}
	softKeyword := language == Python && (first.Is("match") || first.Is("case")) && len(s.Children) > 0
	if kind, ok := kindsByWord[first.Text]; ok && (first.Kind == Keyword || softKeyword) {
		return kind, ""
	}
	switch {
	case language == Rust && parent != nil && parent.Tokens.Has("match") && head.Index("=>") > 0:
		return Branch, ""
	case parent != nil && (parent.Kind == Type || parent.Kind == Member && language == Go):
		return Member, ""
	}
	return Plain, ""
}

func typeName(head Tokens) string {
	if head[0].Is("impl") {
		if i := head.Index("for"); i > 0 {
			return head.At(i + 1).Text
		}
		if head.At(1).Is("<") {
			return head.At(head.Index(">") + 1).Text
		}
	}
	if head.At(1).Kind != Name {
		return ""
	}
	return head[1].Text
}

// functionName is the name that the statement gives to a function, or "".
func functionName(s *Statement, head Tokens) string {
	language := s.File.Language
	if i := head[:min(len(head), 4)].Index("fn"); language == Rust && i > 0 {
		head = head[i:] // after const, or an ABI
	}
	if word := functionWords[language]; word != "" && head.At(0).Is(word) && (language != Go || s.Parent == nil) {
		name := 1
		if language == Go && head.At(1).Is("(") {
			name = head.Closer(1) + 1
		} else if head.At(1).Is("*") {
			name = 2
		}
		if head.At(name).Kind == Name {
			return head[name].Text
		}
		return ""
	}
	open := head.Index("(")
	hasBody := head.At(len(head)-1).Is("}") && head.At(len(head)-2).Is("{")
	switch {
	case language == Shell && open == 1 && head.At(2).Is(")"):
		return head[0].Text
	case language == JavaScript && hasBody && assignsFunction(head):
		return assignedName(head)
	case language != JavaScript && language != Java, open < 1, head[open-1].Kind != Name:
		return ""
	case s.Parent != nil && s.Parent.Kind == Type && head[:open].Index("=") < 0 && (hasBody || language == Java && open > 1):
		return head[open-1].Text
	}
	return ""
}

// assignsFunction recognises `name = function () {}` and `const name = () => {}`.
func assignsFunction(head Tokens) bool {
	i := head.Index("=")
	if i < 0 {
		return false
	}
	value := head[i+1:]
	return value.Index("function", "=>") >= 0 && value.Index("?") < 0
}

func assignedName(head Tokens) string {
	if head[0].Kind == Keyword && head.At(1).Kind == Name {
		return head[1].Text
	}
	if name := head.At(head.Index("=") - 1); name.Kind == Name {
		return name.Text
	}
	return ""
}

func classifyShell(s *Statement) Kind {
	first := s.Tokens.At(0)
	switch kind := kindsByWord[first.Text]; {
	case first.Is(".") || first.Is("source"):
		return Import
	case first.Kind == Keyword || kind == Return:
		return kind
	case s.Parent != nil && s.Parent.Tokens.At(0).Is("case"):
		return Branch
	}
	return Plain
}
