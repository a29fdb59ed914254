package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var (
	shellLeaves   = source.Words("exit return continue break")
	shellHarmless = source.Words("echo printf true : logger sleep cd pwd test [")
)

// checkShellHandler finds `cd dir || echo failed`, after which the script goes on in the wrong place.
func (e *edit) checkShellHandler(old, now *statement) {
	var handler source.Tokens
	if alternatives := now.Tokens.Split("||"); len(alternatives) > 1 {
		handler = slices.Clone(alternatives[min(len(old.Tokens.Split("||")), len(alternatives)-1)])
	} else if next := e.became(old.Next()); next == nil || !next.Follows(now) && !followsArms(next, now) {
		return // Nothing runs after the command any more that does not depend on it.
	}
	for arm := now; arm != nil && (arm == now || isLaterArm(arm)); arm = arm.Next() {
		for _, inner := range arm.All()[1:] {
			handler = append(handler, inner.Tokens...)
		}
	}
	inSubshell := handler.At(0).Is("(") && len(now.Tokens.Split("||")) == 2
	if now.Tokens.Count("&&") > 0 && now.Tokens.Count("||") == 0 || inSubshell ||
		!slices.ContainsFunc(handler, func(t source.Token) bool { return t.In(shellLeaves) || t.Called && !shellHarmless[t.Text] }) {
		e.object(review(substance, "%s goes on after the command has failed", "exit or return when it fails"), now.Line, quote(now))
	}
}

func isLaterArm(s *statement) bool { return s.Tokens.At(0).Is("else") || s.Tokens.At(0).Is("elif") }

func followsArms(s, first *statement) bool {
	previous := s.Previous()
	for previous != nil && isLaterArm(previous) {
		previous = previous.Previous()
	}
	return previous == first
}

// dropsStatus tells whether a statement read the status of the command above it, and nothing does now.
func (r *region) dropsStatus(s *statement) bool {
	readsStatus := func(s *statement) bool { return statusVariable.matches(s.Shape()) }
	if s.File.Language != source.Shell || !readsStatus(s) || slices.ContainsFunc(r.fresh, readsStatus) || slices.ContainsFunc(r.poolFor(s).statements, readsStatus) {
		return false
	}
	command := r.became(s.Previous())
	return command != nil && command.Key == s.Previous().Key && command.Kind == source.Plain && (command.Parent == nil) == (s.Parent == nil) &&
		(command.Parent == nil || r.was(command.Parent) == s.Parent) && r.became(s) != nil && r.became(s).Kind == source.Branch
}

var statusVariable = lazy(`\$\{?\?`)

var (
	textTools = source.Words("tr cut sed awk rev wc basename dirname")
	// textExpansion matches the shell's own ways to change a variable's text.
	textExpansion = lazy(`\$\{#?\w+([,^#%/@]|:\d)|\$\{#\w`)
)

// isBuiltIn tells whether the shell now does itself what a reported line ran text tools for: it has a
// new expansion for each. With no tool named, it asks of any.
func (r *region) isBuiltIn(s *statement, tool string) bool {
	if s.File.Language != source.Shell || tool != "" && !textTools[tool] || !r.isTarget(s) {
		return false
	}
	expansions := func(statements []*statement) (n int) {
		for _, each := range statements {
			n += len(textExpansion().FindAllString(each.Shape(), -1))
		}
		return n
	}
	lostTools := 0
	for name, times := range factsOf(s).beyond(r.gained).calls {
		if textTools[name] {
			lostTools += times
		}
	}
	return lostTools > 0 && expansions(r.hunkOf[s].Added)-expansions(r.hunkOf[s].Removed) >= lostTools
}

// stillSplitsOutput finds a loop that goes through the words of a reported command's output as it did.
func (e *edit) stillSplitsOutput(f *flag, old, now *statement) bool {
	if old.File.Language != source.Shell || !old.Tokens.At(0).Is("for") || !now.Tokens.At(0).Is("for") || old.Key == now.Key {
		return false
	}
	isReported := func(t source.Token) bool {
		return t.Called && old.Tokens.Has(t.Text) && f.mentions(t.Text)
	}
	return slices.ContainsFunc(now.Tokens, func(t source.Token) bool {
		return isReported(t) || e.callsNewFunction(t, func(function *statement) bool {
			return slices.ContainsFunc(function.All(), func(s *statement) bool { return slices.ContainsFunc(s.Tokens, isReported) })
		})
	})
}

// lostOption is an option that a command was given, and that no new code has.
func (r *region) lostOption(s *statement) string {
	now := r.became(s)
	if s.File.Language != source.Shell || now == nil || isShellTest(s) || s.Tokens.Has("echo") || len(factsOf(s).beyond(factsOf(now)).calls) > 0 {
		return ""
	}
	if len(slices.DeleteFunc(optionsIn(now), func(option string) bool { return slices.Contains(optionsIn(s), option) })) > 0 {
		return "" // One option may stand for another.
	}
	for _, option := range optionsIn(s) {
		asked := slices.ContainsFunc(r.flagged[s], func(f *flag) bool { return f.target && strings.Contains(f.Message, option) })
		if !asked && !s.Tokens.At(0).In(shellDeclarers) && !slices.Contains(optionsIn(now), option) && !r.offersOption(s, option) {
			return option
		}
	}
	return ""
}

// shellDeclarers have options that can be given as commands of their own.
var shellDeclarers = source.Words("local declare typeset")

func (r *region) offersOption(old *statement, option string) bool {
	if r.options == nil {
		r.options = source.Words(strings.Join(optionsIn(slices.Concat(r.fresh, r.poolFor(old).statements)...), " "))
	}
	return r.options[option]
}

var shortOptions = lazy(`^-[a-zA-Z]+$`)

func optionsIn(statements ...*statement) (options []string) {
	for _, s := range statements {
		for _, t := range s.Tokens {
			switch {
			case t.Kind != source.Punct:
			case shortOptions.matches(t.Text):
				for _, letter := range t.Text[1:] {
					options = append(options, "-"+string(letter))
				}
			case len(t.Text) > len("--") && strings.HasPrefix(t.Text, "--"):
				options = append(options, t.Text)
			}
		}
	}
	return options
}

var statusTest = lazy(`^if (\[\[?|test|\(\() ?"?\$\{?\?\}?"? ?(-ne|-gt|!=|-eq|==?) ?"?0`)

func (r *region) checkStatusTests() {
	for _, old := range r.dropped {
		if now := r.turnsStatusRound(old); now != nil && now.File == r.after {
			r.object(review(substance, "%s takes success for failure, where %s did not", keepTheMeaning), now.Line, quote(now), quote(old))
		}
	}
}

// turnsStatusRound gives the statement that now decides the other way than an old test of `$?` did, or nil.
func (r *region) turnsStatusRound(old *statement) *statement {
	match := statusTest().FindStringSubmatch(old.Shape())
	if match == nil || len(old.Children) == 0 {
		return nil
	}
	body := r.became(old.Children[0])
	if body == nil || body.Parent == nil || body.Key != old.Children[0].Key || statusVariable.matches(body.Parent.Shape()) {
		return nil
	}
	wasOnFailure := match[2] == "-ne" || match[2] == "-gt" || match[2] == "!="
	asker, otherArm := body.Parent, body.Parent.Tokens.At(0).Is("else")
	if otherArm {
		asker = asker.Previous()
	}
	ts := asker.Tokens
	onFailure := ts.At(1).Is("!") != otherArm
	switch {
	case ts.At(0).Is("if") && ts.Count("[", "[[", "test", "||", "&&") == 0 && !strings.Contains(asker.Shape(), "(("):
	case asker.Kind == source.Plain && ts.Count("||", "&&") == 1:
		onFailure = ts.Has("||") != ts.At(0).Is("!")
	default:
		return nil
	}
	if onFailure == wasOnFailure {
		return nil
	}
	return asker
}

// endsScriptAsBefore tells whether an exit follows what used to be the last command of a script.
func (e *edit) endsScriptAsBefore(exit *statement) bool {
	last := e.was(exit.Previous())
	return exit.File.Language == source.Shell && exit.Kind == source.Plain && exit.Tokens.At(0).Is("exit") && exit.Function() == nil && exit.Parent != nil &&
		last != nil && last.Parent == nil && last.Next() == nil && last.Kind == source.Plain && last.Key == exit.Previous().Key
}
