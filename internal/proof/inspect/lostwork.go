package inspect

import (
	"slices"
	"strings"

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
			if e.dead[s] || s.Kind == source.Import || e.BehaviourMayChange && !r.dropsFinding(s) {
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
	if now == nil {
		return r.lostWhole(s, said, shared)
	}
	if r.targetOn(s, needless, restyled, unused, redundant) {
		return ""
	}
	for _, word := range modeWords {
		if s.Tokens.Has(word) && !r.addsWord(word, shared) && !r.asksToDrop(s, word) && len(factsOf(now).namesBeyond(said)) == 0 {
			return quoteText(word)
		}
	}
	return r.lostOperand(s, now, shared)
}

func (r *region) addsWord(word string, shared *pool) bool {
	return r.gained.keywords[word]+shared.keywords[word] > 0
}

func (r *region) keepsCall(s *statement, call string) bool {
	shared := r.poolFor(s)
	if renamed := r.renamed[call]; renamed != "" && r.gained.calls[renamed] > 0 || shared.calls[call] > 0 {
		return true
	}
	if r.targetOn(s, unchecked) && r.reportsCall(s, call) {
		return r.gained.calls[call] >= r.lost.calls[call] || r.fixDrops(s, call)
	}
	switch {
	case r.gained.names[call] > 0:
		return true
	case r.targetOn(s, dangerous):
		return idioms[call] || r.hunkBrings(s).calls
	case idioms[call] || r.asksToDrop(s, call) || r.became(s) != nil && r.targetOn(s, needless):
		return true
	case r.became(s) != nil && r.callsAnew(factsOf(r.became(s))), r.sharesVariable(s).calls[call] > 0:
		return true
	}
	return r.isRestyled(s) && (r.hunkBrings(s).calls || r.now != nil && r.factsWithin(r.now.File, r.now).calls[call] > 0)
}

// sharesVariable is what the variables say that a statement reads in place of spelling it out.
func (r *region) sharesVariable(s *statement) facts {
	now := r.became(s)
	if now == nil || now.File != r.after {
		return facts{}
	}
	if r.definitions == nil {
		r.definitions = map[string][]*statement{}
		for _, definition := range r.after.Statements {
			if target, _ := definition.Assignment(); len(target) > 0 && definition.Kind != source.Function {
				for _, name := range definition.Binds() {
					r.definitions[name] = append(r.definitions[name], definition)
				}
			}
		}
	}
	var read []*statement
	for _, name := range factsOf(now).namesBeyond(factsOf(s)) {
		read = append(read, r.definitions[name][:min(len(r.definitions[name]), maxDefinitions)]...)
	}
	return factsOf(read...)
}

// maxDefinitions keeps the search linear where one name is assigned all over a file.
const maxDefinitions = 8

// reportsCall tells whether a call is the one whose result a statement ignored: its outermost.
func (r *region) reportsCall(s *statement, call string) bool {
	last := ""
	for i := 0; i < len(s.Tokens); i++ {
		if t := s.Tokens[i]; t.Called {
			last = t.Text
		} else if t.Opens() {
			i = s.Tokens.Closer(i)
		}
	}
	return last == call
}

func (r *region) keepsValue(s *statement, value string) bool {
	switch {
	case isTrivial(value) || r.gained.says(value) || r.poolFor(s).says(value) || r.asksToDrop(s, value):
		return true
	case r.became(s) != nil && r.targetOn(s, needless), r.sharesVariable(s).values[value] > 0:
		return true
	case s.File.Language == source.Shell && r.isTarget(s) && r.became(s) != nil && !anyName.matches(value):
		return true // an operator, which to the shell is a word
	case r.isTarget(s) && !r.targetOn(s, unchecked, tooComplex) && r.hunkBrings(s).anything:
		return true
	}
	return r.isRestyled(s) && r.survives() && r.factsWithin(r.after, r.now).values[value] > 0
}

// lostWhole judges a statement that has no successor, and whose calls and values are accounted for.
func (r *region) lostWhole(s *statement, said facts, shared *pool) string {
	kept := func(name string) bool {
		return r.gained.names[name]+shared.names[name] > 0 || r.renamed[name] != "" || r.asksToDrop(s, name)
	}
	names := missing(said.names, func(name string) bool { return constants[name] })
	switch {
	case s.Kind == source.Function || s.Kind == source.Type || s.Kind == source.Attribute && r.isTarget(s):
		return "" // What it holds is judged by itself.
	case r.isRestyled(s) && (len(r.fresh) > 0 || len(names) == 0 || r.targetOn(s, needless)):
		return ""
	case len(s.Binds()) > 0 && !slices.ContainsFunc(s.Binds(), func(name string) bool { return r.timesNamed(name, r.now) > 0 }) && s.File.Language != source.Other:
		return "" // A variable that nothing reads any more.
	case len(names) == 0:
		leaves := s.Kind == source.Return || s.Kind == source.Throw
		if leaves && len(r.hunkOf[s].Added)+len(shared.statements) == 0 && r.became(s.Parent) != nil && s.Parent.Kind != source.Function {
			return "the way out"
		}
		return ""
	}
	for i, t := range s.Tokens {
		if t.Kind == source.Name && !t.Called && s.Tokens.At(i-1).Is(".") && !s.Tokens.At(i+1).Is(".") && !idioms[t.Text] && said.names[t.Text] > 0 && !kept(t.Text) {
			return quoteText(t.Text)
		}
	}
	if slices.ContainsFunc(names, kept) || len(shared.statements) > 0 && len(r.hunkOf[s].Added) > 0 {
		return ""
	}
	return "the work"
}

// lostOperand finds a part of a condition that was cut out while the rest stayed.
func (r *region) lostOperand(s, now *statement, shared *pool) string {
	if now.Tokens.Count(logicalOperators...) >= s.Tokens.Count(logicalOperators...) || len(factsOf(now).namesBeyond(factsOf(s))) > 0 {
		return ""
	}
	stayed := factsOf(now)
	elsewhere := r.gained.beyond(stayed)
	for _, operand := range condition(s).Split(logicalOperators...) {
		cut := factsIn(operand).beyond(stayed)
		gone := missing(cut.names, func(name string) bool {
			return stayed.names[name]+elsewhere.names[name]+shared.names[name] > 0 || r.asksToDrop(s, name)
		})
		if len(gone) > 0 && len(gone) == len(factsIn(operand).names) {
			return "the condition " + quoteText(s.File.Text[operand[0].Offset:operand[len(operand)-1].End])
		}
	}
	return ""
}

// condition is a statement without its keywords, its blocks, and the brackets around all the rest.
func condition(s *statement) source.Tokens {
	ts := s.Tokens
	for ts.At(0).Kind == source.Keyword && !ts[0].Is("not") && !ts[0].Is("typeof") {
		ts = ts[1:]
	}
	if n := len(ts); ts.At(n-1).Is("}") && ts.At(n-2).Is("{") && s.Kind != source.Plain {
		ts = ts[:n-2]
	} else if ts.At(n - 1).Is(":") {
		ts = ts[:n-1]
	}
	if i := ts.Index(";"); i > 0 && s.Kind == source.Branch && s.File.Language == source.Go {
		ts = ts[i+1:]
	}
	for ts.At(0).Is("(") && ts.Closer(0) == len(ts)-1 {
		ts = ts.Inside(0)
	}
	return ts
}

// checkParameters finds a function that no longer looks at one of its inputs.
func (r *region) checkParameters() {
	if r.now == nil || r.now.File != r.after || r.BehaviourMayChange && len(r.flags) == 0 {
		return
	}
	live := factsOf(slices.DeleteFunc(slices.Clone(r.dropped), func(s *statement) bool { return r.dead[s] || s == r.scope })...)
	for _, name := range r.now.Parameters() {
		if live.names[name] > 0 && r.timesNamed(name, r.now) == 1 && !idioms[name] && !r.inTest(r.scope) && slices.Contains(r.scope.Parameters(), name) {
			r.object(review(substance, "%s no longer reads its parameter %s", keepTheWork), r.now.Line, r.now.Name, quoteText(name))
		}
	}
}

// checkOrphans finds code that was moved into a new function which nothing calls.
func (e *edit) checkOrphans() {
	for _, s := range e.written() {
		if s.Kind != source.Function || e.was(s) != nil || !e.answersFinding(s) || isTestFunction(s) || len(s.Attributes()) > 0 {
			continue
		}
		calledByOthers := slices.ContainsFunc(e.uses[s.Name], func(user *statement) bool { return !s.Holds(user) })
		if calledByOthers || e.factsWithin(e.before, nil).names[s.Name] > 0 || strings.HasPrefix(s.Name, "__") || s.Name == "init" {
			continue
		}
		if slices.ContainsFunc(s.All()[1:], func(inner *statement) bool { return len(inner.Tokens) > 3 && e.was(inner) != nil }) {
			e.object(review(substance, "code was moved into %s, which nothing calls", keepTheWork), s.Line, s.Name)
		}
	}
}
