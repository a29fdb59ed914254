// Package javascript compares old and new JavaScript and TypeScript.
//
// The tests run once, on the old tree, where a hook in each function writes down its calls as recipes.
// Plain Node.js then loads the modules as esbuild compiles them, anew for each input and with a clock,
// random numbers and files of the probe's own. On the old tree it derives the inputs, guided by what they
// reach; on the new tree it runs the same ones. So no test runner needs to know of the probe.
package javascript

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// Language is the compare.Language of JavaScript and TypeScript, with JSX.
type Language struct{}

// Reads implements compare.Language.
func (Language) Reads(name string) bool { return isScript(name) && !source.IsTest(name) }

func isScript(name string) bool {
	_, known := loaders[path.Ext(name)]
	return known && !strings.Contains(path.Base(name), ".d.")
}

// A probe is what the passes of one plan share.
type probe struct {
	job     *compare.Job
	plan    compare.Plan
	changes []*change
	catalog *catalog
	// subjects are what the runtime calls, and functions gives the Function of each set of them.
	subjects  []*subject
	functions map[string]int
	// entered gives, for a unit on either side, the Function that stands for it alone.
	entered map[*unit]int
	sites   int
	// early marks the sites in values, which may run only as the value is made.
	early map[int]bool
	// instrumented and modules hold each side's files, with sites in them and then compiled.
	instrumented [2]map[string]string
	modules      [2]map[string]*module
	// inputs are what the first pass derived, by subject.
	inputs map[int][]byte
	// entries are the modules to compile, with all that they import.
	entries []string
}

// Plan implements compare.Language.
func (Language) Plan(_ context.Context, job *compare.Job) (*compare.Plan, error) {
	p := &probe{job: job, functions: map[string]int{}, entered: map[*unit]int{}, early: map[int]bool{}}
	p.instrumented = [2]map[string]string{{}, {}}
	var unread error
	for _, c := range job.Changes {
		if c.Before == nil || c.After == nil || c.OldPath != c.Path {
			continue
		}
		old, oldErr := parseFile(c.Path, c.Before)
		fresh, freshErr := parseFile(c.Path, c.After)
		if err := cmp.Or(oldErr, freshErr); err != nil {
			unread = err
			continue
		}
		p.changes = append(p.changes, newChange(old, fresh))
	}
	if len(p.changes) == 0 {
		return &p.plan, unread
	}
	p.catalog = newCatalog(job.Trees[textdiff.Old], p.changes)
	for _, c := range p.changes {
		p.planFile(c)
	}
	p.plan.Run = p.run
	return &p.plan, nil
}

func (p *probe) planFile(c *change) {
	answers, functions := map[*unit]*answer{}, map[*unit][]int{}
	var wanted []*unit
	for _, u := range c.units() {
		if _, done := answers[u]; done || !p.wants(c, u) {
			continue
		}
		a := c.answerFor(u)
		if answers[u] = a; u.twin != nil {
			answers[u.twin] = a
		}
		if a != nil {
			wanted = append(wanted, u)
			functions[u] = p.functionsOf(c, u, a)
			functions[u.twin] = functions[u]
		}
	}
	for side, f := range c.sides {
		p.instrumented[side][f.path] = p.instrument(f, c.sides[1-side])
	}
	for _, u := range wanted {
		p.addNeeds(c, answers[u], functions[u])
	}
	for side, f := range c.sides {
		p.addRegions(textdiff.Side(side), f, functions)
	}
}

func (p *probe) wants(c *change, u *unit) bool {
	side := textdiff.Side(slices.Index(c.sides[:], u.file))
	return slices.ContainsFunc(u.tokens, func(at int) bool {
		first, last := u.file.linesOf(at)
		return p.job.Wants(textdiff.Stretch{Side: side, Path: u.file.path, First: first, Last: last})
	})
}

func (f *file) linesOf(token int) (first, last int) {
	return f.Line(f.Tokens[token].Start), f.Line(f.Tokens[token].End - 1)
}

// functionsOf returns the Functions that answer for a unit: that of its calls first, and that of loading last.
func (p *probe) functionsOf(c *change, u *unit, a *answer) (functions []int) {
	fresh := c.sides[textdiff.New]
	if len(a.subjects) > 0 {
		named := u
		if len(a.subjects) == 1 {
			named = a.subjects[0]
		}
		if named.file != fresh && named.twin != nil {
			named = named.twin
		}
		var callables []int
		for _, s := range a.subjects {
			callables = append(callables, p.catalog.ofUnit[s])
		}
		name := named.name()
		if len(named.names) > 0 && !named.isCallable() {
			name = named.names[0]
		}
		index := p.function(compare.Function{Name: name, Path: fresh.path, Line: named.file.Line(named.node.Start), Untraced: len(a.subjects) > 1}, callables)
		for _, s := range a.subjects {
			p.subject(p.catalog.ofUnit[s]).learn(c, a.covered)
		}
		if len(a.subjects) == 1 {
			p.entered[named], p.entered[named.twin] = index, index
		}
		functions = append(functions, index)
	}
	if a.atLoad {
		load := compare.Function{Name: "the top level of " + path.Base(fresh.path), Path: fresh.path, Line: 1, Untraced: true}
		functions = append(functions, p.function(load, []int{p.catalog.loads[fresh.path]}))
	}
	return functions
}

// function returns the Function whose inputs are those of some callables together.
func (p *probe) function(f compare.Function, callables []int) int {
	slices.Sort(callables)
	key := fmt.Sprint(callables)
	if index, known := p.functions[key]; known {
		return index
	}
	p.functions[key] = len(p.plan.Functions)
	p.plan.Functions = append(p.plan.Functions, f)
	for _, id := range callables {
		s := p.subject(id)
		s.Functions = append(s.Functions, p.functions[key])
	}
	return p.functions[key]
}

func (p *probe) subject(callable int) *subject {
	i := slices.IndexFunc(p.subjects, func(s *subject) bool { return s.Callable == callable })
	if i < 0 {
		i, p.subjects = len(p.subjects), append(p.subjects, &subject{Callable: callable})
	}
	return p.subjects[i]
}

const inOldCode = " of the old code"

func (p *probe) addNeeds(c *change, a *answer, functions []int) {
	for _, u := range a.covered {
		// What nothing uses cannot run, and need not.
		if len(a.subjects) == 0 && u.isCallable() {
			continue
		}
		called, loaded := &p.plan.Functions[functions[0]], &p.plan.Functions[functions[len(functions)-1]]
		called.Unfit = cmp.Or(called.Unfit, u.unfit)
		for _, s := range u.sites {
			need, f := s.Site, called
			if u.file == c.sides[textdiff.Old] {
				need.What += inOldCode
			}
			if s.atLoad && !a.atLoad {
				continue
			} else if s.atLoad {
				f = loaded
			}
			p.early[need.ID] = !u.isCallable()
			if !slices.Contains(f.Needs, need) {
				f.Needs = append(f.Needs, need)
			}
		}
	}
}

// addRegions gives a region to each line whose units are all answered for.
func (p *probe) addRegions(side textdiff.Side, f *file, functions map[*unit][]int) {
	lines := make([][]int, f.Line(len(f.Text))+1)
	unanswered := map[int]bool{}
	for at, u := range f.owners {
		answering, answered := functions[u]
		first, last := f.linesOf(at)
		for line := first; line <= last; line++ {
			lines[line] = append(lines[line], answering...)
			unanswered[line] = unanswered[line] || !answered
		}
	}
	for line := 1; line < len(lines); line++ {
		if unanswered[line] {
			continue
		}
		slices.Sort(lines[line])
		stretch := textdiff.Stretch{Side: side, Path: f.path, First: line, Last: line}
		region := compare.Region{Stretch: stretch, Functions: slices.Compact(lines[line])}
		if n := len(p.plan.Regions) - 1; n >= 0 && continues(p.plan.Regions[n], region) {
			p.plan.Regions[n].Last = line
		} else {
			p.plan.Regions = append(p.plan.Regions, region)
		}
	}
}

func continues(above, below compare.Region) bool {
	return above.Path == below.Path && above.Last == below.First-1 && slices.Equal(above.Functions, below.Functions)
}
