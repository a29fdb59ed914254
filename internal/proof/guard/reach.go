package guard

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// maxFlowStatements bounds the functions whose paths are worked out.
const maxFlowStatements = 200

// A flow says under which conditions each statement of a function runs.
type flow struct {
	reach map[*statement]formula
	// asked counts the conditions that hold each atom, and said the statements with each key.
	asked map[atom]int
	said  map[string]int
}

func allOf(parts ...formula) formula { return formula{parts: parts} }
func anyOf(parts ...formula) formula { return formula{parts: parts, any: true} }

func (in *inspection) flowOf(function *statement) *flow {
	if in.flows[function] == nil {
		f := &flow{reach: map[*statement]formula{}, asked: map[atom]int{}, said: map[string]int{}}
		f.follow(function.Children, constantFormula(true))
		in.flows[function] = f
	}
	return in.flows[function]
}

// follow walks a block that is entered under a condition. It returns the condition under which the block is left early.
func (f *flow) follow(block []*statement, entered formula) (left formula) {
	var exits, earlierArms []formula
	for _, s := range block {
		here := entered
		if len(exits) > 0 {
			here = allOf(entered, anyOf(exits...).not())
		}
		f.reach[s] = here
		f.said[s.Key]++
		if !isLaterArm(s) {
			earlierArms = nil
		}
		switch {
		case s.Kind == source.Return || s.Kind == source.Throw:
			return constantFormula(true)
		case s.Kind != source.Branch:
			f.follow(s.Children, here)
		default:
			asks := f.question(s)
			taken := allOf(append(slices.Clone(earlierArms), asks)...)
			earlierArms = append(earlierArms, asks.not())
			if leaves := f.follow(s.Children, allOf(here, taken)); isIfArm(s) && (!leaves.constant || !leaves.negated) {
				exits = append(exits, allOf(taken, leaves))
			}
		}
	}
	if len(exits) == 0 {
		return constantFormula(false)
	}
	return anyOf(exits...)
}

func isIfArm(s *statement) bool { return s.Tokens.At(0).Is("if") || isLaterArm(s) }

func isSwitch(s *statement) bool { return s.Kind == source.Branch && !isIfArm(s) }

// question is what a branch asks. That of a switch, or of an else after a loop, is not read.
func (f *flow) question(branch *statement) formula {
	asked := condition(branch)
	switch {
	case !isIfArm(branch) || len(asked) == 0 && (branch.Previous() == nil || !isIfArm(branch.Previous())):
		return formula{atom: atom{left: "arm " + strconv.Itoa(branch.Index)}}
	case len(asked) == 0:
		return constantFormula(true)
	}
	question := formulaOf(asked)
	for _, a := range question.atoms() {
		f.asked[a]++
	}
	return question
}

// checkFlow finds a statement that is as it was, but now runs under other conditions or out of its turn.
func (e *edit) checkFlow() {
	done := map[*statement]bool{nil: true}
	for _, changed := range slices.Concat(e.removed, e.added) {
		function := changed.Function()
		if changed.File == e.after {
			function = e.ownScope(function)
		}
		if done[function] || e.inTest(function) || len(function.All()) > maxFlowStatements {
			continue
		}
		done[function] = true
		if !slices.ContainsFunc(e.targetsIn[scopeOf(function)], mayChangeLogic) {
			e.compareFlows(function)
		}
	}
}

// A step is a statement that stands once in its function, before the patch and after it.
type step struct{ old, now *statement }

func (e *edit) compareFlows(function *statement) {
	before := e.flowOf(function)
	var steps []step
	var change reachChange
	for _, old := range function.All()[1:] {
		now := e.became(old)
		if now == nil || now.Key != old.Key || now.File != e.after || old.Function() != function || now.Function() == nil || len(now.Function().All()) > maxFlowStatements ||
			old.Kind != source.Plain && old.Kind != source.Return && old.Kind != source.Throw || e.isTarget(old) {
			continue
		}
		after := e.flowOf(now.Function())
		if before.said[old.Key] != 1 || after.said[now.Key] != 1 || !slices.ContainsFunc(old.Tokens, func(t source.Token) bool { return t.Kind >= source.Name }) {
			continue
		}
		// Neighbours mostly run under the same conditions.
		if was, is := before.reach[old], after.reach[now]; after != change.after || !was.equals(change.was) || !is.equals(change.is) {
			change = compareReach(was, is, before, after)
		}
		if e.runsOtherwise(step{old, now}, change) {
			e.object(review(substance, "%s no longer runs under the same conditions", keepTheMeaning), now.Line, quote(now))
			return
		}
		for _, earlier := range steps {
			if earlier.now.Index > now.Index && earlier.now.Function() == now.Function() && interfere(earlier.old, old) && !earlier.old.Holds(old) && !old.Within(isSwitch) && !earlier.now.Within(isHandlerBeside(now)) && !now.Within(isHandlerBeside(earlier.now)) &&
				allOf(before.reach[earlier.old], before.reach[old]).canBe(true, nil) && !e.asksForOrder(function) {
				e.object(review(substance, "%s now runs before %s, which it used to follow", "keep the order of the work"), now.Line, quote(now), quote(earlier.now))
				return
			}
		}
		steps = append(steps, step{old, now})
	}
}

// isHandlerBeside picks a handler that does not hold a statement, and so has no fixed turn before or after it.
func isHandlerBeside(other *statement) func(*statement) bool {
	return func(s *statement) bool { return s.Kind == source.Handler && !s.Holds(other) }
}

// asksForOrder tells whether a finding asks for a function's statements to be put in another order.
func (e *edit) asksForOrder(function *statement) bool {
	return slices.ContainsFunc(e.targetsIn[scopeOf(function)], func(f *flag) bool { return f.is(misordered) })
}

// acts tells a statement that is there for its effect from one that gives a value to a name or a caller.
func acts(s *statement) bool {
	target, _ := s.Assignment()
	return s.Kind == source.Throw || s.Kind == source.Plain && doesSomething(s) && (target == nil && len(s.Binds()) == 0 || hasEffect(s))
}

// interfere tells whether one of two statements changes what the other works with.
func interfere(a, b *statement) bool {
	changes := func(writer, reader *statement) bool {
		name := storedIn(writer)
		if name == "" && writer.Kind == source.Plain && acts(writer) && !writer.Tokens.At(0).Is("defer") && !printing[outermostCall(writer)] {
			return slices.ContainsFunc(writer.Tokens, func(t source.Token) bool {
				return isNamed(t) && !t.Called && !idioms[t.Text] && reader.Tokens.Has(t.Text) && acts(reader) && !printing[outermostCall(reader)]
			})
		}
		return name != "" && reader.Tokens.Has(name) && strings.Contains(writer.Key, ". "+name+" ") == strings.Contains(reader.Key, ". "+name+" ") &&
			(storedIn(reader) != name || a.Tokens.At(a.Tokens.Index(storingOperators...)).Text != b.Tokens.At(b.Tokens.Index(storingOperators...)).Text)
	}
	return changes(a, b) || changes(b, a)
}

// runsOtherwise tells whether the conditions for a step changed. A value may be worked out earlier, or
// returned by a new way, so for those it takes a change in both directions.
func (e *edit) runsOtherwise(s step, change reachChange) bool {
	return change.widened && change.narrowed ||
		acts(s.old) && (change.widened && s.old.Function().Name == s.now.Function().Name || change.narrowed && !e.answersEarly(s.now))
}

// A reachChange says whether a statement now runs where it did not, and the reverse.
type reachChange struct {
	was, is           formula
	after             *flow
	widened, narrowed bool
}

// compareReach goes by the questions that both functions ask, and ask once.
func compareReach(was, is formula, before, after *flow) reachChange {
	change := reachChange{was: was, is: is, after: after}
	if was.equals(is) {
		return change
	}
	atoms := allOf(was, is).atoms()
	if len(atoms) > maxAtoms {
		return change
	}
	var common []atom
	// A question that only one side asks may make up for one that only the other does.
	gainedQuestion, lostQuestion := false, false
	for _, a := range atoms {
		if before.asked[a] == 1 && after.asked[a] == 1 {
			common = append(common, a)
		} else if !asksAboutError(a) {
			gainedQuestion, lostQuestion = gainedQuestion || !slices.Contains(was.atoms(), a), lostQuestion || !slices.Contains(is.atoms(), a)
		}
	}
	if len(common) == 0 {
		return change
	}
	for answers := range 1 << len(common) {
		known := map[atom]bool{}
		for i, a := range common {
			known[a] = answers>>i&1 == 1
		}
		if could, can := was.canBe(true, known), is.canBe(true, known); could != can && isPossible(known) {
			change.widened, change.narrowed = change.widened || can && !gainedQuestion, change.narrowed || could && !lostQuestion
		}
	}
	return change
}

func asksAboutError(a atom) bool {
	return errorName.matches(strings.TrimSpace(a.left)) || errorName.matches(strings.TrimSpace(a.right))
}

// answersEarly tells whether new code above a statement returns a result that it works out by itself.
func (e *edit) answersEarly(now *statement) bool {
	return slices.ContainsFunc(e.addedTo[scopeOf(now)], func(s *statement) bool {
		return s.Kind == source.Return && s.Index < now.Index && e.moved[s] == nil && slices.ContainsFunc(s.Tokens[1:], func(t source.Token) bool {
			return t.Kind >= source.Name && !isTrivial(t.Text) && !errorName.matches(t.Text)
		})
	})
}
