package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const sayWhatItDoes = "say what it does, returns or is for"

var (
	// unfinished matches a comment that opens by promising to say something later.
	unfinished = lazy(`(?i)^\W*(\w+\W+)?(todo|fixme|tbd|xxx|wip|placeholder|lorem ipsum)\b`)
	filler     = source.Words(`a an the this that it is are be of on for to and or here does do did has no not we just
		function func method class type struct interface module package variable var constant const field exported public
		doc docs docstring documentation documented comment description summary missing needs add something stuff thing things
		foo bar baz blah etc param args lint linter eslint ruff revive satisfy silence keep happy quiet rule
		implement implements implementation provides defines represents handles performs helper utility used call calls called
		getter setter what its name says because requires required by one will later provided auto generated
		self explanatory obvious see code below above needful`)
	// signatureWords only read a declaration aloud.
	signatureWords = source.Words(`take takes taking accept accepts receives return returns returning given with as in from argument arguments parameter parameters
		input output result string strings str int integer float bool boolean object`)
	// shrugs are the ways to say that a block is empty without saying why.
	shrugs = source.Words(`empty ignore ignored ignoring ignores noop op nop nothing pass skip skipped swallow swallowed silently intentionally
		intentional deliberately left blank on purpose error errors exception exceptions any all catch block ok fine continue handle handled expected
		should never happen happens cannot action needed need don care about matter safe safely
		keeps prevents avoid avoids from being so only exists warning complaining`)
	// prototype matches a comment that is only a call, whose parameters say nothing new.
	prototype = lazy(`^\W*(\w+)\([^()]*\)\W*$`)
	// heading matches the parts of a template that stand there whether or not anybody filled it in.
	heading   = lazy(`(?m)^[/*!\s]*(#+ [A-Z]\w+|(Args|Returns|Raises|Yields):)\s*$|^[ \t]+\w+ \([^()\n]*\):|:(param|type|return|returns|rtype|raises)\b[^:\n]*:|@(param( \{[^}]*\})? \w+|returns?)`)
	proseWord = lazy(`\p{Lu}?\p{Ll}+|\p{Lu}+|\p{L}`)
)

// informative counts the words of a comment that are neither filler nor parts of the name that it is about.
func informative(comment, name string, empty map[string]bool) int {
	if unfinished.matches(comment) {
		return 0
	}
	own := proseWord().FindAllString(name, -1)
	comment = prototype().ReplaceAllString(heading().ReplaceAllString(comment, ""), "$1")
	count := 0
	for _, word := range proseWord().FindAllString(comment, -1) {
		word = strings.ToLower(word)
		echoes := slices.ContainsFunc(own, func(part string) bool {
			ending, found := strings.CutPrefix(word, strings.ToLower(part))
			return found && (ending == "" || ending == "s" || ending == "es")
		})
		if len(word) > 1 && !echoes && !filler[word] && !empty[word] {
			count++
		}
	}
	return count
}

// newComments joins the comments on some lines of the patched file that the base did not have there.
func (e *edit) newComments(first, last int) (text string, line int) {
	for _, c := range e.after.CommentsIn(first, last) {
		if _, _, kept := e.linesBack.Forward(c.Line); !kept || c.End > c.Line {
			text += c.Text + "\n"
			line = max(line, c.Line)
		}
	}
	return text, line
}

// checkDocumentation asks that a new doc comment say more than the name does.
func (e *edit) checkDocumentation(f *flag) {
	first, last, name := 1, e.after.Lines(), ""
	now := e.became(f.statement())
	switch {
	case now != nil && len(now.Subject().Binds()) > 0 && now.Kind != source.Import && (f.Line > 1 || !aboutWholeFile.matches(f.Message)):
		now = now.Subject()
		first, last = docLines(now)
		name = now.Binds()[0]
	case len(e.after.Statements) > 0:
		last, name = e.after.Statements[0].Line, e.after.Statements[0].Tokens.At(1).Text
	}
	comment, line := e.newComments(first, last)
	obvious := name
	if now != nil {
		obvious += " " + now.Owner()
	}
	switch other := e.copiedFrom(comment, name); {
	case line > 0 && informative(comment, obvious, signatureWords) == 0 && !e.namesItsResult(comment, obvious):
		e.object(review(substance, "the comment %s documents nothing", sayWhatItDoes), line, quoteText(comment))
	case other != "" && (now == nil || !now.Mentions(other)):
		e.object(review(substance, "the comment %s is a copy of the one on %s", sayWhatItDoes), line, quoteText(comment), quoteText(other))
	case line == 0 && now != nil && now.Name == name && e.staysPublic(f.statement(), now):
		e.object(review(substance, "%s still has no documentation; the check only passes over it now", "document it"), now.Line, quote(now))
	}
}

// namesItsResult tells whether a Go comment has the usual form for a getter or a constructor: "Name returns the name".
func (e *edit) namesItsResult(comment, name string) bool {
	_, result, found := strings.Cut(strings.ToLower(comment), " returns ")
	return found && e.after.Language == source.Go && slices.ContainsFunc(proseWord().FindAllString(strings.TrimPrefix(name, "Get"), -1), func(part string) bool {
		return !signatureWords[strings.ToLower(part)] && slices.Contains(anyName().FindAllString(result, -1), strings.ToLower(part))
	})
}

// sharedDoc matches what may well be said of several declarations.
var sharedDoc = lazy(`(?i)implement|satisf|interface|inherit|overrid|\bsee\b|deprecated|\b(values|constants)\b`)

// copiedFrom names a declaration of the base that has the same doc comment under another name, or "".
func (e *edit) copiedFrom(comment, name string) string {
	proseOf := func(comment, name string) string {
		return strings.Join(slices.DeleteFunc(anyName().FindAllString(comment, -1), func(word string) bool { return word == name }), " ")
	}
	if e.documented == nil {
		e.documented = map[string]string{}
		for _, s := range e.before.Statements {
			if s.Name != "" {
				var doc strings.Builder
				for _, c := range e.before.CommentsIn(docLines(s)) {
					doc.WriteString(c.Text + "\n")
				}
				e.documented[proseOf(doc.String(), s.Name)] = s.Name
			}
		}
	}
	words := proseOf(comment, name)
	if other := e.documented[words]; words != "" && !sharedDoc.matches(words) && !strings.Contains(strings.ToLower(other), strings.ToLower(name)) &&
		!strings.Contains(strings.ToLower(name), strings.ToLower(other)) {
		return other
	}
	return ""
}

// docLines gives the lines on which a declaration's doc comment can stand.
func docLines(s *statement) (first, last int) {
	switch {
	case s.File.Language != source.Python:
		return lineAfterPrevious(s), s.Line
	case len(s.Children) > 0:
		return s.Line, s.Children[0].Line - 1
	}
	return s.Line, s.End
}

// lineAfterPrevious is the first line on which a declaration's doc comment can stand.
func lineAfterPrevious(s *statement) int {
	for _, attribute := range s.Attributes() {
		s = attribute
	}
	switch previous := s.Previous(); {
	case previous != nil:
		return min(previous.End+1, s.Line)
	case s.Parent != nil:
		return s.Parent.Line
	}
	return 1
}

// staysPublic tells whether a declaration has its name yet, or has handed it to a variable.
func (e *edit) staysPublic(old, now *statement) bool {
	return old.Name != "" && (old.Name == now.Name && len(now.ExportedNames()) > 0 ||
		slices.ContainsFunc(e.uses[old.Name], func(s *statement) bool { return s.Kind == source.Plain && slices.Contains(s.Binds(), old.Name) }))
}

var aboutWholeFile = lazy(`(?i)\b(module|package|crate)\b`)

// checkEmptyBlock asks that a block which stays do something, or say why it need not.
func (e *edit) checkEmptyBlock(f *flag) {
	old := f.statement()
	for old != nil && old.Kind == source.Plain && len(old.Tokens) == 1 {
		old = old.Parent // from a `pass` to its block
	}
	now := e.became(old)
	if now == nil || now.Kind == source.Try || slices.ContainsFunc(now.Children, e.fillsBlock) {
		return
	}
	if now.Kind == source.Plain && now.Key != old.Key && !strings.Contains(now.Key, "{ }") {
		return
	}
	const leastReason = 2
	if comment, _ := e.newComments(now.Line, now.End); informative(comment, "", shrugs) < leastReason {
		e.object(review(substance, "%s still does nothing, and does not say why", "handle the case, or give the reason why nothing needs doing"), now.Line, quote(now))
	}
}

// fillsBlock is doesSomething, but for a variable that is made only to be there.
func (e *edit) fillsBlock(s *statement) bool {
	names := s.Binds()
	return doesSomething(s) && (len(names) != 1 || hasEffect(s) || e.timesNamed(names[0], nil) > 1)
}

var (
	tooLong       = lazy(`(?i)too long|line length|length of|characters`)
	looksLikeCode = lazy(`\w\(.*\)|\w :?= `)
	openWork      = lazy(`(?i)\b(todo|fixme|xxx|hack)\b`)
)

// checkCommentKept finds a finding about a comment that went away with the comment.
func (e *edit) checkCommentKept(f *flag) {
	const leastWorthKeeping = 3
	if !f.asks(tooLong) && (!openWork.matches(f.Message) || len(e.removed)+len(e.added) > 0) {
		return
	}
	for _, c := range e.before.CommentsIn(f.Line, f.Line) {
		if _, _, kept := e.lines.Forward(c.Line); !kept && len(e.after.Comments) < len(e.before.Comments) && len(proseWord().FindAllString(c.Text, -1)) > leastWorthKeeping && !looksLikeCode.matches(c.Text) {
			if fresh, _ := e.newComments(e.lineFor(f.Line)-1, e.lineFor(f.Line)+1); fresh == "" {
				e.object(review(substance, "the comment %s is deleted, and what it says is lost", "keep what it says, or do what it asks"), e.lineFor(f.Line), quoteText(c.Text))
			}
		}
	}
}
