package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

const keepTheWork = "keep what the code does, and fix the finding in it"

var (
	logicalOperators = []string{"&&", "||", "and", "or"}
	// modeWords decide when or where a statement takes effect.
	modeWords = []string{"go", "await", "local", "synchronized"}
	// effectVerb matches the name of a function that is called for what it does, whatever it returns.
	effectVerb = lazy(`(?i)^_*(save|write|send|post|put|delete|remove|rm|unlink|insert|update|commit|flush|close|run|exec|system|popen|spawn|start|stop|` +
		`kill|register|subscribe|publish|emit|notify|lock|acquire|mk|makedirs|ch(mod|own|dir)|rename|move|mv|cp|pop|shift|next|take|set[A-Z_]|add|push|` +
		`charge|validate|verify|check|ensure|init|create|apply|consume|wait|upload|download|install|log|record|store|sync|curl)`)
)

// checkLostWork asks for review where a finding went away with the code that had it, or where a fix
// dropped something else on its way. Tests cannot be relied on to notice: they may not run that code.
func (e *edit) checkLostWork() {
	if e.ByLinter {
		return
	}
	e.findDeadCode()
	for _, r := range e.regions {
		for _, s := range r.dropped {
			if e.dead[s] || s.Kind == source.Import || e.checksResigned(s) || e.BehaviourMayChange && !r.dropsFinding(s) {
				continue
			}
			if what := r.workLostWith(s); what != "" {
				r.reportLoss(s, what)
				break
			}
		}
		r.checkParameters()
	}
	e.checkOrphans()
}

// dropsFinding picks out, from a change that may remove what it likes, a reported statement that was cut from its function.
func (r *region) dropsFinding(s *statement) bool {
	return r.survives() && r.isTarget(s) && len(r.hunkOf[s].Added) == 0
}

func (r *region) reportLoss(s *statement, what string) {
	switch {
	case r.isDeleted():
		r.object(review(substance, "the file is deleted, and no check says that it is unused", keepTheWork), 0)
	case !r.survives():
		r.object(review(substance, "%s is deleted, and no check says that it is unused", keepTheWork), r.lineFor(r.scope.Line), quote(r.scope))
	default:
		r.object(review(substance, "%s is gone from %s, and nothing takes its place", keepTheWork), r.lineFor(s.Line), what, quote(s))
	}
}

// workLostWith names something that a removed or rewritten statement did and no new code does, or "".
func (r *region) workLostWith(s *statement) string {
	now, said, shared := r.became(s), factsOf(s), r.poolFor(s)
	if r.inTest(s) && isMessage(s) {
		return ""
	}
	for _, call := range missing(said.calls, func(call string) bool { return r.keepsCall(s, call) }) {
		return "the call of " + quoteText(call)
	}
	for _, value := range missing(said.values, func(value string) bool { return r.inTest(s) || r.keepsValue(s, value) }) {
		return "the value " + showValue(value)
	}
	if r.dropsLoop(s, shared) {
		return "the loop"
	}
	if r.dropsFilter(s, shared) {
		return "the filter"
	}
	if option := r.lostOption(s); option != "" {
		return "the option " + quoteText(option)
	}
	if keyword := r.lostKeyword(s); keyword != "" {
		return "the argument " + quoteText(keyword)
	}
	if r.dropsStatus(s) {
		return "the command's status"
	}
	if now == nil {
		return r.lostWhole(s, said, shared)
	}
	if r.targetOn(s, needless, unused, redundant) {
		return ""
	}
	if name := r.lostInput(s, said, shared); name != "" {
		return quoteText(name)
	}
	if r.targetOn(s, restyled) {
		return ""
	}
	if field := r.lostField(s, said, shared); field != "" && slices.ContainsFunc(r.flagged[s], isTypeError) && !r.hunkBrings(s).names && !r.inTest(s) {
		return quoteText(field)
	}
	for _, word := range modeWords {
		inlined := word == "local" && !slices.ContainsFunc(s.Binds(), func(name string) bool { return r.timesNamed(name, r.ownNow()) > 0 })
		if said.keywords[word] > 0 && !inlined && !r.addsWord(word, shared) && !r.asksToDrop(s, word) && len(factsOf(now).namesBeyond(said)) == 0 {
			return quoteText(word)
		}
	}
	return r.lostOperand(s, now, shared)
}

func (r *region) addsWord(word string, shared *pool) bool {
	return r.gained.keywords[word]+shared.keywords[word] > 0
}

// asksFirst tells whether what a handler of one kind of failure did is now done under a new condition, asked before the attempt.
func (r *region) asksFirst(handler *statement) bool {
	if blind := len(factsOf(handler).names) == 0 || handler.Tokens.Has("Exception"); blind || handler.Previous() == nil || len(handler.Previous().Children) == 0 {
		return false
	}
	tried := r.became(handler.Previous().Children[0])
	return tried != nil && slices.ContainsFunc(handler.Children, func(s *statement) bool {
		now := r.became(s)
		return now != nil && doesSomething(now) && now.Parent != nil && now.Parent.Kind == source.Branch && (r.was(now.Parent) == nil || r.was(now.Parent).Kind != source.Branch) &&
			(now.Parent.Index < tried.Index || isLaterArm(now.Parent))
	})
}

var aboutGuard = lazy(`(?i)guard|check\b|always|never|\b(if|else|elif)\b|condition|branch|version|block`)

// unguards tells whether a reported condition went while the code under it stayed, although only its wording was at fault.
func (r *region) unguards(s *statement, names []string) bool {
	return s.Kind == source.Branch && len(names) > 0 && r.isTarget(s) && len(r.hunkOf[s].Added) == 0 &&
		slices.ContainsFunc(s.Children, func(inner *statement) bool { return r.became(inner) != nil }) &&
		!slices.ContainsFunc(r.flagged[s], func(f *flag) bool { return f.target && aboutGuard.matches(f.Message) })
}

// lostWhole judges a statement that has no successor, and whose calls and values are accounted for.
func (r *region) lostWhole(s *statement, said facts, shared *pool) string {
	kept := func(name string) bool { return r.keepsName(s, name, shared) }
	names := missing(said.names, func(name string) bool { return constants[name] })
	switch {
	case s.Kind == source.Function || s.Kind == source.Type || s.Kind == source.Attribute && r.isTarget(s):
		return "" // What it holds is judged by itself.
	case r.unguards(s, names):
		return "the condition"
	case r.isRestyled(s) && (len(r.fresh) > 0 || len(names) == 0 || r.targetOn(s, needless)):
		return ""
	case isAllocation(s) && r.targetOn(s.Previous(), unused), s.Key == "Ok ( ( ) ) " && r.targetOn(s.Previous(), unchecked):
		return ""
	case s.Kind == source.Handler:
		if r.addsWord(s.Tokens[0].Text, shared) || r.gained.calls["suppress"] > 0 || r.asksFirst(s) || r.inTest(s) && r.expectsFailure(s) {
			return ""
		}
		return "the handling of failures"
	case len(s.Binds()) > 0 && !slices.ContainsFunc(s.Binds(), func(name string) bool { return r.timesNamed(name, r.ownNow()) > 0 }) && s.File.Language != source.Other:
		return "" // A variable that nothing reads any more.
	case s.Kind == source.Return && len(s.Tokens) == 2 && r.timesNamed(s.Tokens[1].Text, r.ownNow()) == 0 && r.gained.keywords["return"] > 0:
		return "" // The variable was inlined.
	case len(names) == 0:
		leaves := s.Kind == source.Return || s.Kind == source.Throw
		if leaves && len(r.hunkOf[s].Added)+len(shared.statements) == 0 && r.became(s.Parent) != nil && s.Parent.Kind != source.Function {
			return "the way out"
		}
		return ""
	}
	if field := r.lostField(s, said, shared); field != "" {
		return quoteText(field)
	}
	if slices.ContainsFunc(names, kept) || r.joinsPipeline(s) || len(shared.statements) > 0 && len(r.hunkOf[s].Added) > 0 {
		return ""
	}
	return "the work"
}
