package fix

import (
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/providers/manual"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/source"
)

const (
	// A rule gets a few tasks first. Their fixes are examples for the rest, and if the model cannot
	// fix the rule, little was spent on finding that out.
	firstAllowance  = 4
	allowanceGrowth = 16
	// A rule is given up once this many of its tasks have missed, unless one in five has succeeded.
	leastMisses  = 3
	missesPerHit = 4
	// Findings of different rules this close together often have one cause.
	nearbyLines = 1
)

// manyPlaces are the rules whose fix rewrites every place that has the string that they quote.
var manyPlaces = source.Words("goconst sonarjs/no-duplicate-string WPS226")

// A tally is how a rule's tasks have ended.
type tally struct {
	hits, misses int
	// repeats counts those that were kept after the last wave.
	repeats int
	// lastCase is that of the last miss that had one.
	lastCase *openCase
}

// allowance stays small while each few fixes bring many more for nothing.
func (t *tally) allowance() int {
	if t.repeats > firstAllowance {
		return firstAllowance
	}
	return firstAllowance + allowanceGrowth*t.hits*t.hits
}

func (t *tally) hopeless() bool { return t.misses >= leastMisses && t.misses > missesPerHit*t.hits }

const kindPlanning = "fix-planning"

// A planner is what the waves remember for planning.
type planner struct {
	// byFunction is false in a run that began when tasks went by rule and file alone, with no repeats.
	// Its replies are for those tasks.
	byFunction bool
	// summaries and leftWith are by finding.
	summaries map[string]remark
	leftWith  map[string]string
}

func newPlanner(r *run.Run) (p planner, err error) {
	p = planner{summaries: map[string]remark{}, leftWith: map[string]string{}}
	if original := r.Replaying(); original != nil {
		_, err = original.Find(kindPlanning, "", &p.byFunction)
		return p, err
	}
	p.byFunction, err = run.Once(r, kindPlanning, "", func() (bool, error) {
		asked, err := agent.Asked(r.History)
		return !asked, err
	})
	return p, err
}

// claims holds, by path, the lines that the tasks under way are about.
type claims map[string][]claim

type claim struct {
	// line is that of a finding, and first and last are those of its function, or zero.
	line, first, last int
	whole             bool
	rule              string
}

func (c claims) add(f finding.Finding, scope codetools.Scope) {
	c[f.Path] = append(c[f.Path], claim{f.Line, scope.First, scope.Last, scope.Whole, f.Rule})
}

// crowd reports whether a finding must wait for another task, whose fix may clear it or collide with its own.
func (c claims) crowd(f finding.Finding, scope codetools.Scope) bool {
	return slices.ContainsFunc(c[f.Path], func(other claim) bool {
		distance := max(f.Line-other.line, other.line-f.Line)
		inside := other.first <= f.Line && f.Line <= other.last
		sameFunction := other.first > 0 && other.first == scope.First && other.rule != f.Rule
		return distance == 0 || distance <= nearbyLines && other.rule != f.Rule || inside && other.whole || sameFunction
	})
}

// plan adds new tasks to those under way, as far as each rule's allowance goes.
func (w *waves) plan() {
	outline := codetools.NewOutline(w.tip.Files)
	scopeOf := outline.ScopeOf
	if !w.byFunction {
		scopeOf = func(finding.Finding) codetools.Scope { return codetools.Scope{} }
	}
	busy, underWay, claimed := map[string]bool{}, map[string]int{}, claims{}
	quoted := map[string]bool{}
	take := func(t *task) {
		underWay[t.rule]++
		for n, f := range t.targets {
			busy[t.findings[n]] = true
			claimed.add(f, scopeOf(f))
			if w.byFunction && manyPlaces[f.Rule] {
				quoted[f.Message] = true
			}
		}
	}
	for _, t := range w.tasks {
		take(t)
	}
	w.leaveUneditable()
	waiting := slices.DeleteFunc(w.ledger.open(), func(e *entry) bool { return busy[e.ID] })
	for _, e := range waiting {
		w.recall(e.ID)
	}
	waiting = slices.DeleteFunc(waiting, func(e *entry) bool { return w.tally(e.Rule).hopeless() })
	findings := make([]finding.Finding, len(waiting))
	for i, e := range waiting {
		findings[i] = *w.current(e.ID)
	}
	// A person's time goes by the prompt, not by the task.
	allAtOnce := w.byFunction && w.Model == manual.Name
	for _, b := range batches(findings, scopeOf) {
		if !allAtOnce && underWay[b.rule] >= w.tally(b.rule).allowance() {
			continue
		}
		t := &task{outline: outline}
		for _, i := range b.members {
			if f := findings[i]; !claimed.crowd(f, scopeOf(f)) && !quoted[f.Message] {
				t.findings = append(t.findings, waiting[i].ID)
			}
		}
		if w.aim(t, w.tip.Files) {
			t.id, t.rule = fmt.Sprintf("%s-%d", t.findings[0], w.number), t.targets[0].Rule
			w.tasks = append(w.tasks, t)
			take(t)
		}
	}
}

// leaveUneditable closes the findings on which a request would be wasted.
func (w *waves) leaveUneditable() {
	uneditable := uneditableIn(w.tip.Files)
	for _, e := range w.ledger.open() {
		switch why := uneditable(w.current(e.ID).Path); {
		case why == nil:
		case e.linterCase != nil:
			w.ledger.escalate(e.linterCase)
		default:
			e.close(Skipped, "no model was asked, as its tools cannot edit the file: "+why.Error())
		}
	}
}

// uneditableIn is codetools.Uneditable, reading each file once.
func uneditableIn(files *git.Files) func(path string) error {
	known := map[string]error{}
	return func(path string) error {
		if _, ok := known[path]; !ok {
			known[path] = codetools.Uneditable(files, path)
		}
		return known[path]
	}
}

func (w *waves) tally(rule string) *tally {
	if w.tallies[rule] == nil {
		w.tallies[rule] = &tally{}
	}
	return w.tallies[rule]
}

// giveUp raises one escalation for what is left of each rule that the model kept missing.
func (w *waves) giveUp() {
	var order []*openCase
	cases := map[string]*openCase{}
	for _, e := range w.ledger.open() {
		tally := w.tally(e.Rule)
		if !tally.hopeless() {
			continue
		}
		if cases[e.Rule] == nil {
			c := &openCase{Cause: CannotFix, Rule: e.Rule}
			c.Reason = fmt.Sprintf("not tried, because the model had failed at %d of %d tasks for this rule", tally.misses, tally.misses+tally.hits)
			if tally.lastCase != nil {
				c.Cause, c.Obligation = tally.lastCase.Cause, tally.lastCase.Obligation
			}
			cases[e.Rule], order = c, append(order, c)
		}
		cases[e.Rule].Findings = append(cases[e.Rule].Findings, e.ID)
	}
	for _, c := range order {
		w.ledger.escalate(c)
	}
	w.addRemarks()
}
