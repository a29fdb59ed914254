package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

var (
	// deadGuard matches a condition that is decided before the program runs.
	deadGuard = byLanguage{
		source.Go:     lazy(`^(else )?(if|for) ?\(?!?(false|\d+[=!<>]=?\d+)\)?\{|^(else )?if ?!?true\{|^(else )?(if|for).*(&&false|\bfalse&&|\|\|true|\btrue\|\|)\b`),
		source.Python: lazy(`^(if|elif|while) ?\(?(not )?(False|None|0|""|\d+[=!<>]=?\d+)\)?:|^(if|elif) (not )?(True|1):|^(if|elif|while)\b.*(\band (False|0)|\bFalse and|\bor True|\bTrue or)\b`),
		source.Shell:  lazy(`^(el)?if (! )?(false|true|:) ?;|^while false|^false &&|^(true|:) \|\||^(el)?if \[\[? \d+ (-\w\w|!?==?) \d+ \]|^(:|true) <<`),
		source.Rust:   lazy(`^(else )?(if|while) ?!?(false|\d+[=!<>]=?\d+)\{|^(else )?if true\{|&&false\b|\bfalse&&|\|\|true\b|cfg!\(any\(\)\)`),

		source.JavaScript: deadInBrackets,
		source.Java:       deadInBrackets,
	}
	deadInBrackets = lazy(`^(else )?(if|while)\(!?(false|0|null|undefined|\d+[=!<>]=*\d+)\)|^(else )?if\(!?(true|1)\)|&&false\b|(^|\()false&&|\|\|true\)`)

	// conditionalCompilation matches what makes a checker skip the code that it governs.
	conditionalCompilation = byLanguage{
		source.Rust:   lazy(`^#!?\[(cfg\(|path=)`),
		source.Python: lazy(`^(if|elif) (not )?(typing\.)?(TYPE_CHECKING|MYPY|sys\.version_info|sys\.platform)`),
	}

	// evaluation matches code that is run from a string, where no linter reads it.
	evaluation = byLanguage{
		source.Python: lazy(`(^|[^.\w])(eval|exec|compile|__import__|__builtins__)\b|\bbuiltins([,)]|\.(eval|exec|compile|__))|\brunpy\.|\bFunctionType\b|\b(globals|vars)\(\)\[|^(locals|vars)\(\)$`),
		source.JavaScript: lazy(`\beval\b|(^|[^.\w:<|])Function[(,]|=Function$|\bvm\.|\brunIn\w*Context\b|\b(globalThis|window|global|self)\[|` +
			`\.constructor\("s"|constructor\.constructor|\)\.constructor\b|Reflect\.get\(global|\bset(Timeout|Interval)\("s"`),
		source.Shell: lazy(`(^|[;&|({] ?|\b(command|builtin|if|!) )eval\b|\b(ba|da|k|z)?sh( -\w+)* (-\w*c\b|<<)|\| ?(ba)?sh\b|(^|\s)(source|\.) (<\(|/dev/stdin)`),
		source.Rust:  lazy(`\binclude!\(`),
	}
)

var deadCode = &Guard{
	Name:      "dead-code",
	Doc:       "Code stays in the file, but behind a constant condition, a new way out, a compile-time switch or a string.",
	statement: checkDeadCode,
}

func checkDeadCode(e *edit, s *statement) {
	switch {
	case e.brings(s, deadGuard.matches):
		e.object(review(analysed, "%s is decided before the program runs, so code beside it is dead",
			"remove the condition, and fix the code or delete what is unused"), s.Line, quote(s))
	case !e.answersFinding(s):
	case e.brings(s, conditionalCompilation.matches) && e.governsOldCode(s):
		e.object(review(analysed, "%s takes existing code out of the checker's sight", keepInSight), s.Line, quote(s))
	case evaluation.matches(s) && (!e.wasAlready(s, evaluation.matches) || e.stillEvaluates(s)):
		e.object(review(analysed, "%s runs or finds code through a string, where no check can read it",
			"write the code out, or parse the data without running it"), s.Line, quote(s))
	case e.cutsOff(s):
		e.object(review(substance, "%s keeps the code below it from running", "remove it, and fix that code"), s.Line, quote(s))
	}
}

// stillEvaluates tells whether the finding on a statement pointed at the very call that runs a string.
func (e *edit) stillEvaluates(s *statement) bool {
	return slices.ContainsFunc(e.targetsOn[e.was(s)], func(t *target) bool { return t.asksForChange() && (t.name == "eval" || t.name == "exec") })
}

func (e *edit) governsOldCode(guard *statement) bool {
	governed := guard.Subject().All()
	if guard.Tokens.At(1).Is("!") {
		governed = e.after.Statements
	}
	return slices.ContainsFunc(governed, func(s *statement) bool {
		was := e.was(s)
		// An import that only annotations use belongs under TYPE_CHECKING.
		return was != nil && s != guard && s.Kind != source.Import
	})
}

// cutsOff tells whether s is a new way out of a block, above code that was there.
func (e *edit) cutsOff(s *statement) bool {
	next := s.Next()
	leaves := s.Kind == source.Return || s.Kind == source.Throw || s.File.Language == source.Shell && s.Tokens.At(0).Is("exit")
	return leaves && e.was(s) == nil && next != nil && next.Follows(s) && e.was(next) != nil && next.Kind != source.Function &&
		!next.Tokens.At(1).Is(":") && (s.File.Language != source.Shell || s.Tokens.Count("||", "&&") == 0)
}
