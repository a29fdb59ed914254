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

// newComments joins the comments on some lines of the patched file, if the base had none there.
func (e *edit) newComments(first, last int) (text string, line int) {
	for _, c := range e.after.CommentsIn(first, last) {
		from, to, kept := e.linesBack.Forward(c.Line)
		if kept || len(e.before.CommentsIn(from, to)) > 0 {
			continue
		}
		if !strings.HasPrefix(c.Text, "#!") {
			text, line = text+c.Text+"\n", c.Line
		}
	}
	return text, line
}

var emptyComment = &Guard{
	Name:    "empty-comment",
	Doc:     "A finding went because of a new comment, which only repeats the name, promises more or gives no reason.",
	finding: checkComment,
}

// leastReason is how many words of its own an empty block's comment needs.
const leastReason = 2

func checkComment(e *edit, t *target) {
	old := t.statement
	for old != nil && old.Kind == source.Plain && old.Parent != nil && !doesSomething(old) {
		old = old.Parent // from a "pass" to its block
	}
	now := e.became(old)
	switch {
	case now != nil && now.Key != old.Key:
	case now != nil && now.Name == "" && now.Kind != source.Import && now.Kind != source.Attribute && len(now.Binds()) == 0:
		comment, _ := e.newComments(now.Line, now.End)
		if comment != "" && !slices.ContainsFunc(now.Children, doesSomething) && informative(comment, "", shrugs) < leastReason {
			const remedy = "handle the case, or give the reason why nothing needs doing"
			e.object(review(substance, "%s still does nothing, and does not say why", remedy), now.Line, quote(now))
		}
	case now != nil && now.Kind != source.Import && len(now.Subject().Binds()) > 0:
		first, last := docLines(now.Subject())
		e.checkDocumentation(first, last, now.Subject().Binds()[0]+" "+now.Subject().Owner())
	}
	if t.Line <= 1 && len(e.after.Statements) > 0 {
		e.checkDocumentation(1, e.after.Statements[0].Line-1, e.after.Statements[0].Tokens.At(1).Text)
	}
}

// checkDocumentation asks that a new doc comment say more than the name does.
func (e *edit) checkDocumentation(first, last int, name string) {
	comment, line := e.newComments(first, last)
	if line > 0 && informative(comment, name, signatureWords) == 0 && !e.namesItsResult(comment, name) {
		e.object(review(substance, "the comment %s documents nothing", sayWhatItDoes), line, quoteText(comment))
	}
}

// namesItsResult tells whether a Go comment has the usual form for a getter or a constructor: "Name returns the name".
func (e *edit) namesItsResult(comment, name string) bool {
	_, result, found := strings.Cut(strings.ToLower(comment), " returns ")
	if !found || e.after.Language != source.Go {
		return false
	}
	return slices.ContainsFunc(proseWord().FindAllString(strings.TrimPrefix(name, "Get"), -1), func(part string) bool {
		return !signatureWords[strings.ToLower(part)] && slices.Contains(proseWord().FindAllString(result, -1), strings.ToLower(part))
	})
}

// docLines gives the lines on which a declaration's doc comment can stand.
func docLines(s *statement) (first, last int) {
	if s.File.Language == source.Python && len(s.Children) > 0 {
		return s.Line, s.Children[0].Line - 1
	} else if s.File.Language == source.Python {
		return s.Line, s.End
	}
	top := s
	for _, attribute := range s.Attributes() {
		top = attribute
	}
	switch previous := top.Previous(); {
	case previous != nil:
		return min(previous.End+1, top.Line), s.Line
	case s.Parent != nil:
		return s.Parent.Line, s.Line
	}
	return 1, s.Line
}
