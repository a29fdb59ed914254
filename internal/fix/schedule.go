package fix

import (
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
)

const (
	maxTaskFindings = 5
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

// A tally is how a rule's tasks have ended.
type tally struct {
	hits, misses int
	// lastCase is that of the last miss that had one.
	lastCase *openCase
}

func (t *tally) allowance() int { return firstAllowance + allowanceGrowth*t.hits }

func (t *tally) hopeless() bool { return t.misses >= leastMisses && t.misses > missesPerHit*t.hits }

// batches cuts findings, sorted by place, into the groups that tasks take.
func batches(findings []finding.Finding) [][]int {
	type key struct{ rule, path string }
	var all [][]int
	filling := map[key]int{}
	for i, f := range findings {
		n, ok := filling[key{f.Rule, f.Path}]
		if !ok || len(all[n]) == maxTaskFindings {
			n, all = len(all), append(all, nil)
			filling[key{f.Rule, f.Path}] = n
		}
		all[n] = append(all[n], i)
	}
	return all
}

// plan adds new tasks to those under way, as far as each rule's allowance goes. A finding beside
// another task's waits, since that fix may clear it.
func (w *waves) plan() {
	type line struct {
		path   string
		number int
	}
	busy, underWay, ruleAt := map[string]bool{}, map[string]int{}, map[line]string{}
	take := func(t *task) {
		underWay[t.rule]++
		for n, f := range t.targets {
			busy[t.findings[n]], ruleAt[line{f.Path, f.Line}] = true, t.rule
		}
	}
	crowded := func(f finding.Finding) bool {
		for offset := -nearbyLines; offset <= nearbyLines; offset++ {
			if rule, ok := ruleAt[line{f.Path, f.Line + offset}]; ok && (offset == 0 || rule != f.Rule) {
				return true
			}
		}
		return false
	}
	for _, t := range w.tasks {
		take(t)
	}
	w.leaveUneditable()
	waiting := slices.DeleteFunc(w.ledger.open(), func(e *entry) bool { return busy[e.ID] })
	findings := make([]finding.Finding, len(waiting))
	for i, e := range waiting {
		findings[i] = *w.current(e.ID)
	}
	for _, batch := range batches(findings) {
		t := &task{rule: findings[batch[0]].Rule}
		if tally := w.tally(t.rule); tally.hopeless() || underWay[t.rule] >= tally.allowance() {
			continue
		}
		for _, i := range batch {
			if !crowded(findings[i]) {
				t.findings = append(t.findings, waiting[i].ID)
			}
		}
		if w.aim(t, w.tip.Files) {
			t.id = fmt.Sprintf("%s-%d", t.findings[0], w.number)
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
}
