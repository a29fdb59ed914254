package guard

import (
	"go/ast"
	"slices"

	"github.com/pawl/pawl/internal/source"
)

const handleIt = "handle the result or pass it on; if it does not matter here, a person should say so"

var discard = &Guard{
	Name:          "discard",
	Doc:           "A value or a type is thrown away where a check wanted it looked at: _ = f(), void p, || true, as any.",
	trustsLinters: true, statement: checkDiscard,
}

var (
	throwsAway = byLanguage{
		source.Python:     lazy(`^_=`),
		source.JavaScript: lazy(`^void\b|^((const|let|var) )?_=[\w.]+$|\.catch\((\(\w*\)|\w+)=>(undefined|null|void 0|0|\{\})\)`),
		source.Shell:      lazy(`(\|\||&&) ?(true|:)( ?[;)}&|]|$)|^(:|true) .*\$\{?\w+\}?"?$|^(echo|printf) .*\$.*> ?/dev/null$`),
		source.Rust:       lazy(`^(let )?_(:[^=]+)?=[^>]|\)\.(ok|err|is_ok|is_err)\(\)$|^(std::)?(mem::|hint::)?(drop|forget|black_box)\(.*\(`),
		source.Java:       lazy(`^(final )?[\w<>\[\].]+ ?(_|unused\w*|ignored?)=`),
	}
	dropsType = byLanguage{
		source.Python:     lazy(`\bcast\((typing\.|t\.)?Any\b`),
		source.JavaScript: lazy(`\bas (any|never|unknown as)\b|<any>`),
	}
)

func checkDiscard(e *edit, s *statement) {
	switch {
	case !e.answersFinding(s):
	case e.brings(s, throwsAway.matches), s.File.Language == source.Go && e.blanksAnew(s):
		e.object(review(substance, "%s throws a value away, which silences the check and changes nothing", handleIt), s.Line, quote(s))
	case e.shouldChange(e.was(s)) && assignsItself(s) && assignsItself(e.was(s)):
		e.object(review(substance, "%s still leaves the value as it was", "assign what was meant"), s.Line, quote(s))
	case e.isTarget(e.was(s)) && e.brings(s, dropsType.matches):
		e.object(review(substance, "%s tells the type checker to look away", "give the value its true type"), s.Line, quote(s))
	}
}

// blanksAnew tells whether a Go statement newly gives a value to the blank name. Where behaviour is to
// stay, that is the way to drop a variable that nothing reads, so only a blank with nothing to replace counts.
func (e *edit) blanksAnew(s *statement) bool {
	now, was := e.goTree(s.File).blanksOn(s.Line), e.was(s)
	if was != nil && e.goTree(was.File).blanksOn(was.Line).count >= now.count {
		return false
	}
	replacesVariable := was != nil && was.Tokens.Index("=", ":=") > 0
	return now.last && e.shouldChangeBehaviour(s) || now.all && !replacesVariable
}

// blanks describes the blank names on the left of an assignment.
type blanks struct {
	count     int
	all, last bool
}

// blanksOn reads the assignment that starts on a line. A declaration with a type asserts that type, and drops nothing.
func (t *goTree) blanksOn(line int) (found blanks) {
	for _, node := range t.startingOn(line) {
		var names []ast.Expr
		switch n := node.(type) {
		case *ast.AssignStmt:
			names = n.Lhs
		case *ast.ValueSpec:
			for i := 0; len(n.Values) > 0 && !assertsInterface(n) && i < len(n.Names); i++ {
				names = append(names, n.Names[i])
			}
		}
		if others := slices.DeleteFunc(slices.Clone(names), isBlank); len(others) < len(names) {
			found = blanks{count: found.count + len(names) - len(others), all: len(others) == 0, last: isBlank(names[len(names)-1])}
		}
	}
	return found
}

func isBlank(expression ast.Expr) bool {
	name, ok := expression.(*ast.Ident)
	return ok && name.Name == "_"
}

// assertsInterface tells var _ io.Reader = (*T)(nil).
func assertsInterface(spec *ast.ValueSpec) bool {
	switch declared := spec.Type.(type) {
	case *ast.SelectorExpr:
		return true
	case *ast.Ident:
		return declared.Name == "error" || declared.IsExported()
	}
	return false
}

var emptyBranch = &Guard{
	Name:          "empty-branch",
	Doc:           "A check asked for a case to be handled, and the branch or handler for it does nothing.",
	trustsLinters: true, statement: checkEmptyBranch,
}

func checkEmptyBranch(e *edit, s *statement) {
	next := s.Next()
	hasOtherArm := next != nil && next.Kind == source.Branch && (next.Tokens.At(0).Is("else") || next.Tokens.At(0).Is("elif"))
	isCase := s.Kind == source.Handler || s.Kind == source.Branch && s.Tokens.At(0).Is("if") && !hasOtherArm
	was, block := e.was(s), e.was(s.Parent)
	if e.isTarget(block) && len(block.Children) == 0 && !slices.ContainsFunc(s.Parent.Children, e.isPutToWork) {
		e.object(review(substance, "%s only fills an empty block", handleIt), s.Line, quote(s))
	}
	if isCase && (was == nil || was.Kind != s.Kind) && e.shouldChangeBehaviour(s) && !slices.ContainsFunc(s.Children, doesSomething) {
		e.object(review(substance, "%s looks at the failure and then goes on as if there were none", handleIt), s.Line, quote(s))
	}
}

// isPutToWork is doesSomething, but for a constant that is made only to be there.
func (e *edit) isPutToWork(s *statement) bool {
	names := s.Binds()
	return doesSomething(s) && (len(names) != 1 || len(factsOf(s).calls) > 0 || e.timesNamed(names[0], nil) > 1)
}
