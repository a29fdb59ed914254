package mark

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// Rust ignores an attribute before a macro call, and allows none before an assignment or an operand. A mark puts such
// a statement in braces, and stands above those.

var (
	rustStatements = source.Words(`let pub fn struct enum union trait impl mod use const static type extern unsafe async
		if for while loop match return`)
	rustOperators = strings.Fields(`= += -= *= /= %= |= &= ^= <<= >>= + - * / % & | ^ && || == != < > <= >= << >> .. ..= as !`)
	// plainMacros declare nothing. Another may bind a name or a guard, which braces would end early.
	plainMacros = source.Words(`assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne assert_matches
		print println eprint eprintln write writeln dbg panic unreachable todo unimplemented
		trace debug info warn error bail ensure`)
)

func takesAttribute(s *source.Statement) bool {
	first := s.Tokens[0]
	isArm := s.Tokens.Index("=>") > 0 || s.Parent != nil && s.Parent.Kind == source.Type && !s.Tokens.At(1).Is("!")
	return isArm || first.In(rustStatements) || !first.Is("else") && !first.Is("#") && s.Tokens.Index(rustOperators...) < 0
}

// needsBraces reports whether a statement takes no attribute, has its lines to itself, and does the same in braces.
func needsBraces(s *source.Statement) bool {
	if s.File.Language != source.Rust || s.Parent == nil || s.Parent.Kind == source.Type || !startsLine(s) {
		return false
	}
	if takesAttribute(s) || s.Kind == source.Attribute || s.Tokens[0].Is("else") {
		return false
	}
	end := min(s.Tokens[0].Offset+len(s.Text()), len(s.File.Text))
	after, _, _ := strings.Cut(s.File.Text[end:], "\n")
	if after = strings.TrimSpace(after); after != "" && !strings.HasPrefix(after, "//") {
		return false
	}
	name, isCall := macroCalled(s.Tokens)
	return !isCall || name.In(plainMacros) || s.Next() == nil
}

// macroCalled returns the name of the macro whose call is all of a statement.
func macroCalled(tokens source.Tokens) (name source.Token, isCall bool) {
	bang := slices.IndexFunc(tokens, func(t source.Token) bool { return t.Kind == source.Punct && !t.Is("::") && !t.Is("$") })
	if bang < 1 || !tokens[bang].Is("!") {
		return name, false
	}
	next := tokens.At(tokens.Closer(bang+1) + 1)
	return tokens[bang-1], next.Text == "" || next.Is(";")
}

// bracedAt returns the statement that a mark at a line puts in braces, or nil.
func bracedAt(file *source.File, line int) *source.Statement {
	if s := file.StatementAfter(line - 1); s != nil && s.Line == line && needsBraces(s) {
		return s
	}
	return nil
}

// isBraces reports whether a statement is what a mark puts around another.
func isBraces(s *source.Statement) bool {
	if s == nil || len(s.Children) != 1 || !needsBraces(s.Children[0]) {
		return false
	}
	return strings.TrimSpace(s.File.Line(s.Line)) == "{" && strings.TrimSpace(s.File.Line(s.End)) == "}"
}

func isAllow(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#[allow(") }

// indentStep returns the indentation of a file's first statement that has any.
func indentStep(file *source.File) string {
	for _, s := range file.Statements {
		if indent := indentOf(file.Line(s.Line)); indent != "" {
			return indent
		}
	}
	return "    "
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
