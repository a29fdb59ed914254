package guard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const keepTheMeaning = "keep what the condition and its operators mean, and fix the finding around them"

var (
	// aboutLogic matches a finding whose honest fix may change what a condition or an operator means.
	aboutLogic = lazy(`(?i)always|never (true|false)|identical|impossible|off.?by|bound|suspect|suspicious|constant (condition|binary|expr)|tautolog|overlap|` +
		`duplicate|\bnil(err|ness)|invert|precedence|bitwise|did you mean|probabl|mistake|\bSA[459]\d\d\d|self.compar|\bNaN\b|cond-assign|unsafe-negation`)
	operatorWords = source.Words(`+ - * / % // ** += -= *= /= %= //= & | ^ << >> &= |= && || and or ++ -- < <= > >= == === != !==`)
	sameOperator  = map[string]string{"===": "==", "!==": "!="}
)

// checkMeaning finds a condition or an operator that says something else than it did. A test that runs
// the line may well not try the value at which that shows.
func (e *edit) checkMeaning() {
	if e.ByLinter || e.BehaviourMayChange || e.after.Language == source.Other {
		return
	}
	if e.after.Language != source.Shell {
		e.checkFlow()
	}
	for _, r := range e.regions {
		if e.after.Language == source.Shell {
			r.checkStatusTests()
			r.checkShellWords()
			continue
		}
		if slices.ContainsFunc(r.flags, mayChangeLogic) {
			continue
		}
		r.checkBoundaries()
		if len(r.dropped) <= maxPlaces && len(r.fresh) <= maxPlaces {
			r.checkPlaces()
			r.checkChoices()
			r.checkDrift()
		}
		r.checkTiming()
		for _, old := range r.dropped {
			now := r.became(old)
			if _, answers := truthReturnedBy(old); answers && now == nil {
				if i := slices.IndexFunc(r.hunkOf[old].Added, func(s *statement) bool { return s.Kind == source.Return }); i >= 0 {
					now = r.hunkOf[old].Added[i]
				}
			}
			if now != nil && now.File == r.after && !r.inTest(old) && (decidesOtherwise(old, now) || r.swapsOperator(old, now) || r.asksSomethingElse(old, now)) {
				r.object(review(substance, "%s does not mean what %s did", keepTheMeaning), now.Line, quote(now), quote(old))
			}
		}
	}
}

func mayChangeLogic(f *flag) bool { return f.asks(aboutLogic) }

func comparedBy(statements []*statement) map[atom]*statement {
	compared := map[atom]*statement{}
	for _, s := range statements {
		for _, f := range comparisonsIn(s.Tokens) {
			for _, a := range f.atoms() {
				compared[a] = s
			}
		}
	}
	return compared
}

// checkBoundaries finds two values that are still compared, with another answer when they are equal.
func (r *region) checkBoundaries() {
	before := comparedBy(r.dropped)
	if len(before) == 0 {
		return
	}
	after := comparedBy(r.fresh)
	if r.poolComparisons == nil {
		r.poolComparisons = comparedBy(r.codePool.statements)
	}
	asker := func(a atom) *statement {
		if after[a] != nil {
			return after[a]
		}
		return r.poolComparisons[a]
	}
	for _, old := range r.dropped {
		for _, f := range comparisonsIn(old.Tokens) {
			a := f.atom
			others := []atom{{a.right, "<", a.left}}
			if a.relation == "==" && a.left != "0 " && a.right != "0 " {
				others = append(others, atom{a.left, "<", a.right})
			} else if a.relation != "<" {
				continue
			}
			if limit, err := strconv.Atoi(strings.TrimSpace(a.right)); err == nil && a.relation == "<" && aSize.matches(a.left) {
				others = []atom{{a.left, "<", fmt.Sprint(limit-1, " ")}, {a.left, "<", fmt.Sprint(limit+1, " ")}}
			}
			merged := before[atom{min(a.left, a.right), "==", max(a.left, a.right)}] != nil && (before[atom{a.left, "<", a.right}] != nil || before[atom{a.right, "<", a.left}] != nil)
			for _, other := range others {
				if now := asker(other); now != nil && !merged && asker(a) == nil && before[other] == nil && !r.inTest(old) {
					r.byFile[now.File].object(review(substance, "%s draws the line elsewhere than %s did", keepTheMeaning), now.Line, quote(now), quote(old))
				}
			}
		}
	}
}

func decides(s *statement) bool {
	return s.Kind == source.Branch || s.Kind == source.Return || s.Tokens.At(0).Is("assert")
}

// decidesOtherwise tells whether a condition asks the same questions and joins the answers differently.
// One that guards other code than it did may have been turned round.
func decidesOtherwise(old, now *statement) bool {
	if !decides(old) || !decides(now) {
		return false
	}
	before, after := formulaOf(condition(old)), formulaOf(condition(now))
	atoms, asked := before.atoms(), after.atoms()
	if len(atoms) == 0 || len(atoms) > maxAtoms || len(atoms) != len(asked) || slices.ContainsFunc(asked, func(a atom) bool { return !slices.Contains(atoms, a) }) {
		return false
	}
	was := before.table(atoms, nil)
	switch answer, answers := truthReturnedBy(old); {
	case answers && now.Kind == source.Return:
		if !answer {
			after = after.not()
		}
		return !slices.Equal(was, after.table(atoms, nil))
	case slices.Equal(was, after.table(atoms, nil)):
		return false
	case old.Kind != now.Kind:
		return !slices.Equal(was, after.not().table(atoms, nil))
	}
	return old.Kind == source.Branch && slices.EqualFunc(old.All()[1:], now.All()[1:], func(a, b *statement) bool { return a.Key == b.Key }) ||
		old.Kind != source.Branch && scopeOf(old) != nil && scopeOf(now) != nil && scopeOf(old).Key == scopeOf(now).Key && old.Parent != nil && now.Parent != nil && old.Parent.Key == now.Parent.Key
}

// truthReturnedBy gives the constant that is all a branch returns.
func truthReturnedBy(branch *statement) (truth, found bool) {
	if branch.Kind == source.Branch && len(branch.Children) == 1 && branch.Children[0].Kind == source.Return {
		truth, found = truths[strings.TrimPrefix(branch.Children[0].Shape(), "return ")]
	}
	return truth, found
}

// swapsOperator tells whether a statement differs in nothing but an operator that no check spoke of.
func (r *region) swapsOperator(old, now *statement) bool {
	bare := func(s *statement) source.Tokens {
		return slices.DeleteFunc(slices.Clone(s.Tokens), func(t source.Token) bool { return t.Is("(") || t.Is(")") })
	}
	before, after, swapped := bare(old), bare(now), false
	if len(before) != len(after) || old.Kind == source.Function || old.Kind == source.Member {
		return false
	}
	for i, t := range before {
		other := after[i]
		switch {
		case t.Text == other.Text || sameOperator[t.Text] == other.Text || sameOperator[other.Text] == t.Text:
		case !t.In(operatorWords) || !other.In(operatorWords):
			return false
		case decides(old) && isLogical(t) && isLogical(other) && !isOpaque(old):
		case r.isTarget(old) && (!isLogical(t) || !isLogical(other)):
		default:
			swapped = true
		}
	}
	return swapped
}

// isOpaque tells whether a condition hides its comparisons from formulaOf, as in a call's arguments.
func isOpaque(s *statement) bool {
	f := formulaOf(condition(s))
	return f.parts == nil && f.relation == ""
}

func isLogical(t source.Token) bool {
	return slices.Contains(relationWords, t.Text) || slices.Contains(logicalOperators, t.Text)
}

// asksSomethingElse finds a condition that was to be put more simply, and now reads another value.
func (r *region) asksSomethingElse(old, now *statement) bool {
	if old.Kind != source.Branch || now.Kind != source.Branch || !r.targetOn(old, restyled, needless) {
		return false
	}
	before, after := factsIn(condition(old)), factsIn(condition(now))
	if len(before.calls)+len(after.calls) > 0 || len(after.namesBeyond(before)) == 0 {
		return false
	}
	return slices.ContainsFunc(before.namesBeyond(after), func(name string) bool {
		kept := r.gained.names[name]+r.poolFor(old).names[name]+r.sharesVariable(old).names[name] > 0 || r.renamed[name] != ""
		return !kept && !r.isImported(old, name) && !r.fixDrops(old, name) && !r.namesReplacement(old, after.namesBeyond(before))
	})
}

// isImported tells whether a statement takes a name from a Go package, which may well offer a better one.
func (r *region) isImported(s *statement, name string) bool {
	i := slices.IndexFunc(s.Tokens, func(t source.Token) bool { return t.Is(name) })
	return s.File.Language == source.Go && s.Tokens.At(i-1).Is(".") && goImports(r.before)[s.Tokens.At(i-2).Text] != ""
}

// namesReplacement tells whether a finding on a statement mentions one of the names that it gained.
func (r *region) namesReplacement(old *statement, gained []string) bool {
	return slices.ContainsFunc(r.flagged[old], func(f *flag) bool {
		return slices.ContainsFunc(gained, f.mentions)
	})
}

// isDecided tells whether a statement asks a question that has only one answer.
func (e *edit) isDecided(s *statement) bool {
	if s.File.Language == source.Shell || s.File.Language == source.Other || s.Kind == source.Function || s.Kind == source.Import || s.Kind == source.Type || s.Kind == source.Member {
		return false
	}
	if slices.ContainsFunc(comparisonsIn(s.Tokens), func(f formula) bool { return f.constant }) {
		return true
	}
	asked := condition(s)
	if _, value := s.Assignment(); value != nil {
		asked = value
	}
	f := formulaOf(asked)
	if f.parts == nil && (s.Kind != source.Branch || f.constant) {
		return false
	}
	known := e.fixedFlags(f)
	return !f.canBe(true, known) || !f.canBe(false, known)
}

// fixedFlags answers the atoms that are new variables with a constant value, which only conditions mention again.
func (e *edit) fixedFlags(f formula) map[atom]bool {
	known := map[atom]bool{}
	for _, a := range f.atoms() {
		name := anyName().FindString(a.left)
		if a.relation != "" || a.left != name+" " || e.factsWithin(e.before, nil).names[name] > 0 || len(e.uses[name]) > maxDefinitions {
			continue
		}
		writers := slices.DeleteFunc(slices.Clone(e.uses[name]), func(s *statement) bool {
			return s.Kind == source.Branch && s.Tokens.Count(name) == condition(s).Count(name) && s.Tokens.Count("&") == 0
		})
		if len(writers) != 1 || !slices.Equal(writers[0].Binds(), []string{name}) {
			continue
		}
		if _, value := writers[0].Assignment(); len(value) == 1 && formulaOf(value).constant {
			known[a] = truths[value[0].Text]
		}
	}
	return known
}
