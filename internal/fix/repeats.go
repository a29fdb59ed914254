package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/fix/repeat"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

const (
	kindTemplates = "fix-templates"
	// maxRepeatRounds lets a finding whose repeat collided, or was wrong, have one more after each wave.
	maxRepeatRounds = 2
	// maxTemplates bounds those that a run learns of one rule.
	maxTemplates = 16
)

// A repeater is what the waves remember for making proved fixes again.
type repeater struct {
	templates []repeat.Template
	// scores go with the templates.
	scores []tally
	// tried holds the text of each repeat that was not kept, by finding.
	tried map[string][]string
	// unvouched holds the findings whose code the evidence does not reach, whatever the repeat.
	unvouched map[string]bool
}

func (r *repeater) add(t repeat.Template) {
	ofRule := slices.DeleteFunc(slices.Clone(r.templates), func(other repeat.Template) bool { return other.Rule != t.Rule })
	if len(ofRule) < maxTemplates && !slices.ContainsFunc(ofRule, t.Equal) {
		r.templates, r.scores = append(r.templates, t), append(r.scores, tally{})
	}
}

// learn takes the templates of a task's patch that has landed, if repeats of it could be vouched for.
func (w *waves) learn(t *task, base *sources, p *patch, r ruling) error {
	first := t.targets[0]
	comparable := proof.CanCompare(first.Path) && first.Kind != finding.Change && len(r.Witnesses) == 0
	if r.Evidence.Below(proof.Compared) && !comparable {
		return nil
	}
	var cleared []finding.Finding
	for n, f := range t.targets {
		if w.current(t.findings[n]) == nil {
			cleared = append(cleared, f)
		}
	}
	for _, template := range repeat.Learn(base.file(first.Path).content, p.Edits, cleared) {
		w.add(template)
		if err := w.Shelf.Add(template); err != nil {
			return err
		}
	}
	return nil
}

// borrow takes the templates that other runs have left. They are recorded, as the run now depends on them.
func (w *waves) borrow() (err error) {
	var shared []repeat.Template
	key := fmt.Sprint(w.number)
	found, err := cmp.Or(w.Run.Replaying(), w.Run.History).Find(kindTemplates, key, &shared)
	if err == nil && !found {
		if shared, err = w.Shelf.Load(); err == nil && len(shared) > 0 {
			err = w.Run.Append(kindTemplates, key, shared)
		}
	}
	for _, template := range shared {
		w.add(template)
	}
	return err
}

// repeatFixes tries the templates on the findings that no task has. What is not kept stays open, for the model.
func (w *waves) repeatFixes(ctx context.Context, underWay []*task) error {
	if !w.byFunction {
		return nil
	}
	if err := w.borrow(); err != nil {
		return err
	}
	for _, tally := range w.tallies {
		tally.repeats = 0
	}
	for range maxRepeatRounds {
		patches, templates := w.repeats(underWay)
		if len(patches) == 0 {
			break
		}
		w.enter("proof", "Proving "+text.Count(len(patches), "repeat")+" of proved fixes", 0)
		settled, err := w.settle(ctx, patches, false)
		if err != nil {
			return err
		}
		if err := w.landOnTip(ctx, patches, settled); err != nil {
			return err
		}
		for n, r := range settled.Rulings {
			w.score(patches[n], &w.scores[templates[n]], r)
		}
	}
	return nil
}

func (w *waves) score(p *patch, template *tally, r ruling) {
	switch id := p.Findings[0]; {
	case r.Verdict == proof.Proved:
		template.hits++
		w.tally(p.Rule).repeats++
	case r.Verdict != "":
		template.misses++
		w.tried[id], w.unvouched[id] = append(w.tried[id], p.Edits[0].Text), r.Obligation == belowEvidence
	}
}

// repeats returns a patch for each waiting finding that a template fits, and the index of that template.
func (w *waves) repeats(underWay []*task) (patches []*patch, templates []int) {
	paths, waiting := w.repeatable(underWay)
	for _, path := range paths {
		findings := make([]finding.Finding, len(waiting[path]))
		for n, e := range waiting[path] {
			findings[n] = *w.current(e.ID)
		}
		served, used := map[int]bool{}, map[textdiff.Edit]bool{}
		for _, offer := range repeat.Offers(w.templates, repeat.Read(path, w.tip.file(path).content), findings) {
			e := waiting[path][offer.Finding]
			if served[offer.Finding] || used[offer.Edit] || w.scores[offer.Template].hopeless() {
				continue
			}
			if used[offer.Edit] = true; !slices.Contains(w.tried[e.ID], offer.Edit.Text) {
				p := &patch{Findings: []string{e.ID}, Rule: e.Rule, By: Model, Repeat: true, Edits: []textdiff.Edit{offer.Edit}}
				patches, templates, served[offer.Finding] = append(patches, p), append(templates, offer.Template), true
			}
		}
	}
	return patches, templates
}

// repeatable returns, by path, the open findings of the templates' rules that are in no task's way.
func (w *waves) repeatable(underWay []*task) (paths []string, waiting map[string][]*entry) {
	rules := map[string]bool{}
	for _, t := range w.templates {
		rules[t.Rule] = true
	}
	scopeOf, claimed := codetools.NewOutline(w.tip.Files).ScopeOf, claims{}
	for _, t := range underWay {
		for _, id := range t.findings {
			if f := w.current(id); f != nil && len(rules) > 0 {
				claimed.add(*f, scopeOf(*f))
			}
		}
	}
	waiting, uneditable := map[string][]*entry{}, uneditableIn(w.tip.Files)
	for _, e := range w.ledger.open() {
		f := *w.current(e.ID)
		if !rules[repeat.RuleOf(f)] || w.unvouched[e.ID] || uneditable(f.Path) != nil || claimed.crowd(f, scopeOf(f)) {
			continue
		}
		if waiting[f.Path] == nil {
			paths = append(paths, f.Path)
		}
		waiting[f.Path] = append(waiting[f.Path], e)
	}
	return paths, waiting
}
