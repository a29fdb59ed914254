package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const handleIt = "handle the result or pass it on; if it does not matter here, a person should say so"

var (
	// discard matches a statement that throws a value away to keep a check quiet.
	discard = byLanguage{
		source.Go:         lazy(`^(var )?_(,_)*(=|\bany=|interface\{\}=)|^if _(,_)*=`),
		source.Python:     lazy(`^_=|^with (contextlib\.)?suppress\((Base)?Exception\)`),
		source.JavaScript: lazy(`^void\b|^((const|let|var) )?_=[\w.]+$|\.catch\((\(\w*\)|\w+)=>(undefined|null|void 0|0)\)`),
		source.Shell:      lazy(`(\|\||&&) ?(true|:)( ?[;)}&|]|$)|^(:|true) .*\$\{?\w+\}?"?$|^(echo|printf) .*\$.*> ?/dev/null$`),
		source.Rust:       lazy(`^(let )?_(:[^=]+)?=[^>]|\)\.(ok|err|is_ok|is_err|unwrap_or_default)\(\)$|^(std::)?(mem::|hint::)?(drop|forget|black_box)\(.*\(`),
		source.Java:       lazy(`^(final )?[\w<>\[\].]+ ?(_|unused\w*|ignored?)=`),
	}
	// escapeHatch matches telling a type checker to look away.
	escapeHatch = byLanguage{
		source.Python:     lazy(`\bcast\(|(:|->)(typing\.|t\.)?Any\b`),
		source.JavaScript: lazy(`\bas (any|never|unknown as)\b|<any>|:any\b|[\w)\]]!([.\[,):]|$)`),
	}
	assertsType = byLanguage{source.JavaScript: lazy(`[\w)\]] ?\bas (string|number|boolean|[A-Z]\w*)\b`)}
	aboutNull   = lazy(`(?i)possibly .?(undefined|null)|non-null`)
	aboutTypes  = lazy(`(?i)\btype|^TS\d|possibly|attribute|mypy|pyright`)

	nothings  = source.Words("nil null None undefined ;")
	errorName = lazy(`^(?i:e|\w*err(or)?\d*|ok|cancel\w*)$`)
)

// checkHollowStatements objects to new code whose only purpose is to be seen by a check.
func (e *edit) checkHollowStatements() {
	if e.ByLinter {
		return
	}
	for _, s := range e.written() {
		switch {
		case !e.answersFinding(s):
		case e.discardsAnew(s) && !e.keepsDiscard(s) && !e.blanksUnreadResult(s), e.blanksError(s), e.clearsError(s):
			e.object(review(substance, "%s throws a value away, which silences the check and changes nothing", handleIt), s.Line, quote(s))
		case e.isTarget(e.was(s)) && e.brings(s, hasIdleHole):
			e.object(review(substance, "%s fills a template's hole with a constant, which changes nothing", "write the plain string"), s.Line, quote(s))
		case e.isTarget(e.was(s)) && e.brings(s, panicsWithoutReason):
			e.object(review(substance, "%s still panics, and does not say why it cannot fail", "handle the case, or give the reason"), s.Line, quote(s))
		case e.brings(s, idleWait.matches) && slices.ContainsFunc(e.targetsNear(s), isAboutWaiting):
			e.object(review(substance, "%s waits for nothing", keepTheTiming), s.Line, quote(s))
		case e.isTarget(e.was(s)) && e.brings(s, givesPlaceholder):
			e.object(review(substance, "%s gives an empty value where the check asked for a real one", "pass the value that is at hand"), s.Line, quote(s))
		case e.storesForNobody(s):
			e.object(review(substance, "%s writes to %s, which nothing reads", handleIt), s.Line, quote(s), quoteText(storedIn(s)))
		case e.fallsIdle(s):
			e.object(review(substance, "%s does nothing", keepTheWork), s.Line, quote(s))
		case e.swallowsError(s):
			e.object(review(substance, "%s looks at the failure and then goes on as if there were none", handleIt), s.Line, quote(s))
		case e.brings(s, escapeHatch.matches) && slices.ContainsFunc(e.targetsNear(s), isTypeError),
			e.brings(s, assertsType.matches) && slices.ContainsFunc(e.targetsNear(s), isAboutNull):
			e.object(review(substance, "%s tells the type checker to look away", "give the value its true type, or check it when the program runs"), s.Line, quote(s))
		case s.Kind == source.Function && e.was(s) == nil:
			e.checkHelper(s)
		}
	}
}

func hasIdleHole(s *statement) bool {
	for i, t := range s.Tokens {
		if t.Is("${") && s.Tokens.At(i+1).Kind == source.String && s.Tokens.At(i+2).Is("}$") && s.File.Language != source.Shell {
			return true
		}
	}
	return false
}

var (
	noCapacity   = lazy(`\bmake\(\[\][^,]*,0,0\)`)
	emptyContext = lazy(`\bcontext\.(Background|TODO)\(\)`)
)

// givesPlaceholder finds a capacity of nothing, and an empty context in a function that is given a real one.
func givesPlaceholder(s *statement) bool {
	return s.File.Language == source.Go && (noCapacity.matches(s.Shape()) ||
		emptyContext.matches(s.Shape()) && s.Function() != nil && strings.Contains(s.Function().Shape(), " context.Context"))
}

// panicsWithoutReason finds Rust's unwrap under another name.
func panicsWithoutReason(s *statement) bool {
	for i, t := range s.Tokens {
		if s.File.Language != source.Rust || !t.Called {
			continue
		}
		reason := s.Tokens.Arguments(i)
		unexplained := len(reason) == 0 || len(reason[0]) == 1 && reason[0][0].Kind == source.String && informative(reason[0][0].Text, "unwrap expect failed", shrugs) == 0
		if t.Is("unwrap_unchecked") || unexplained && (t.Is("expect") || t.Is("panic") || t.Is("unreachable")) {
			return true
		}
	}
	return false
}

// storesForNobody finds a result or a failure that is put away where no code looks.
func (e *edit) storesForNobody(s *statement) bool {
	return scopeOf(s) != nil && e.isWriteOnly(storedIn(s)) && slices.ContainsFunc(e.targetsNear(s), func(f *flag) bool { return f.is(unchecked, emptyBlock) && !wantsReference(f) })
}

// fallsIdle finds a statement that kept its words and lost its effect.
func (e *edit) fallsIdle(s *statement) bool {
	was, next := e.was(s), s.Next()
	if s.Kind == source.Branch && s.Tokens.At(0).Is("if") && (next == nil || !isLaterArm(next)) {
		return e.brings(s, func(s *statement) bool {
			return s.Kind == source.Branch && !slices.ContainsFunc(s.Children, doesSomething)
		})
	}
	if names := s.Binds(); s.Kind == source.Plain && len(names) == 1 && was != nil && len(was.Binds()) == 0 && s.File.Language != source.Shell && !hasEffect(s) {
		return e.timesNamed(names[0], nil) == 1 && scopeOf(s) != nil
	}
	return was != nil && s.Kind == source.Plain && scopeOf(s) != nil && s.File.Language != source.Go && slices.ContainsFunc(s.Tokens, isNamed) &&
		s.Tokens.Index(":") < 0 && !doesSomething(s) && doesSomething(was)
}

func isTypeError(f *flag) bool { return aboutTypes.matches(f.Rule + " " + f.Check + " " + f.Message) }

func isAboutNull(f *flag) bool { return aboutNull.matches(f.Message) }

// discardsAnew finds a new discard, or a reported one in other words.
func (e *edit) discardsAnew(s *statement) bool {
	return e.brings(s, discard.matches) || discard.matches(s) && e.targetOn(e.was(s), unchecked)
}

// clearsError finds a Go error that is set to nil as all that is done about it.
func (e *edit) clearsError(s *statement) bool {
	target, value := s.Assignment()
	if s.File.Language != source.Go || len(target) == 0 || s.Parent == nil || e.wasAlready(s, func(old *statement) bool { return old.Kind == source.Plain }) {
		return false
	}
	name := target[len(target)-1].Text
	return value.At(len(value)-1).Is("nil") && errorName.matches(name) && condition(s.Parent).Key() == name+" != nil " && len(s.Parent.Children) == 1
}

// keepsDiscard tells whether the value was thrown away before, and a check asked only for another way to write that.
func (e *edit) keepsDiscard(s *statement) bool {
	if s.File.Language != source.Python || !s.Tokens.At(0).Is("with") {
		return false
	}
	near := e.targetsNear(s)
	return slices.ContainsFunc(near, func(f *flag) bool { return strings.Contains(f.Message, "suppress") }) || len(near) == 0
}

// blanksUnreadResult tells whether Go's `x = f()` became `_ = f()`, where nothing read x and it is no error.
func (e *edit) blanksUnreadResult(s *statement) bool {
	was, call := e.was(s), outermostCall(s)
	return s.File.Language == source.Go && e.targetOn(was, unused) && was.Tokens.At(1).Is("=") && s.Key == "_ "+was.Tokens[1:].Key() &&
		call != "" && !idioms[call] && !errorName.matches(was.Tokens[0].Text)
}

// blanksError finds `value, _ := f()` where the blank takes the place of an error that was reported.
func (e *edit) blanksError(s *statement) bool {
	i := s.Tokens.Index(":=", "=")
	if s.File.Language != source.Go || i < 1 || !s.Tokens[i-1].Is("_") || s.Kind == source.Loop {
		return false
	}
	was := e.was(s)
	if was == nil {
		return slices.ContainsFunc(e.targetsNear(s), func(f *flag) bool {
			now := e.became(f.statement())
			return f.is(unchecked) && (now == nil || now.Key != f.statement().Key && strings.Contains(f.statement().Key, s.Tokens[i+1:].Key()))
		})
	}
	replaced := was.Tokens.At(was.Tokens.Index(":=", "=") - 1)
	return e.targetOn(was, unchecked) || errorName.matches(replaced.Text) && !replaced.Is("ok")
}

// swallowsError finds a new test for failure whose branch tells nobody.
func (e *edit) swallowsError(s *statement) bool {
	was := e.was(s)
	isCheck := s.Kind == source.Handler || s.Kind == source.Branch && (s.Tokens.Has("nil") && s.Tokens.Has("!=") || s.Tokens.Count("Err", "is_err") > 0) ||
		s.File.Language == source.JavaScript && s.Tokens.Has("catch") && strings.Contains(s.Key, "=> { }")
	if !isCheck || was != nil && was.Kind == s.Kind && !e.targetOn(was, unchecked) ||
		!slices.ContainsFunc(e.targetsNear(s), func(f *flag) bool { return f.is(unchecked, unused) }) {
		return false
	}
	if next := s.Next(); next != nil && next.Tokens.At(0).Is("else") && len(s.Children) > 0 {
		return false
	}
	return !slices.ContainsFunc(s.Children, e.tellsSomeone)
}
