package golang

import (
	"bytes"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/proof/compare/golang/probe"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// maxUsers is how many functions may be probed for one helper.
const maxUsers = 16

var sides = []textdiff.Side{textdiff.Old, textdiff.New}

// A target is a function that both sides have, with one signature.
type target struct {
	compare.Function
	id    int
	decls [2]*decl
	// helpers are the changed declarations for which it answers, and reach all that it may use.
	helpers []*decl
	reach   [2]map[*decl]int
	// spec is nil for one that cannot be run.
	spec *probe.Function
}

type planner struct {
	job      *compare.Job
	projects [2]*project
	changed  [2][]*file
	targets  []*target
	regions  []compare.Region
	bearings []compare.Region
	oneSided map[string]bool
	noted    map[*pkg]bool
	// sites counts the ids that were given out.
	sites int
	// footers are what is added to the end of each file.
	footers map[*file][]footer
	// compilingRuntime makes one side wait for what the other leaves in the build cache.
	compilingRuntime sync.Mutex
}

func newPlanner(job *compare.Job) *planner {
	p := &planner{job: job, oneSided: map[string]bool{}, noted: map[*pkg]bool{}, footers: map[*file][]footer{}}
	for _, side := range sides {
		p.projects[side] = newProject(job.Trees[side])
		for _, change := range job.Changes {
			name := change.Path
			if side == textdiff.Old && change.OldPath != "" {
				name = change.OldPath
			}
			f := p.projects[side].file(name)
			if f == nil {
				continue
			}
			f.changed, p.changed[side] = map[int]bool{}, append(p.changed[side], f)
			for _, hunk := range textdiff.Hunks(change.Before, change.After) {
				span := [2][2]int{{hunk.OldStart, hunk.OldEnd}, {hunk.NewStart, hunk.NewEnd}}[side]
				for line := span[0]; line < span[1]; line++ {
					f.changed[line+1] = true
				}
			}
		}
	}
	return p
}

// twin returns a declaration's version on the other side, or nil.
func (p *planner) twin(side textdiff.Side, d *decl) *decl {
	if k := p.projects[1-side].load(d.file.pkg.dir); k != nil {
		return k.byKey[d.key]
	}
	return nil
}

func stretch(side textdiff.Side, f *file, first, last int) textdiff.Stretch {
	return textdiff.Stretch{Side: side, Path: f.path, First: first, Last: last}
}

func (p *planner) wanted(side textdiff.Side, d *decl) bool {
	return d != nil && p.job.Wants(stretch(side, d.file, d.first, d.last))
}

// choose finds the targets and the regions.
func (p *planner) choose() {
	for _, side := range sides {
		for _, f := range p.changed[side] {
			for _, d := range f.decls {
				if p.wanted(side, d) || p.wanted(1-side, p.twin(side, d)) {
					p.answerFor(side, d)
				}
			}
			p.addHarmless(side, f)
		}
	}
	for _, t := range p.targets {
		p.study(t)
	}
}

func (p *planner) answerFor(side textdiff.Side, d *decl) {
	if twin := p.twin(side, d); twin != nil && d.kind != token.VAR && d.isSame(twin) {
		// Only its comment or its place has changed.
		p.addRegion(side, d.file, d.first, d.last, nil)
		return
	}
	functions, whole := p.answerers(side, d, map[*decl]bool{})
	isValue := d.kind == token.CONST || d.kind == token.VAR
	if whole = whole && len(functions) <= maxUsers; !whole && !isValue {
		return
	}
	var ids []int
	for _, function := range functions[:min(len(functions), maxUsers)] {
		ids = append(ids, p.targetFor(side, function).id)
	}
	if whole {
		p.addRegion(side, d.file, d.first, d.last, ids)
	} else {
		p.bearings = append(p.bearings, compare.Region{Stretch: stretch(side, d.file, d.first, d.last), Functions: ids})
	}
}

var directive = regexp.MustCompile(`^\s*//(go:|export |line | ?\+build)`)

// addRegion leaves out the lines that instruct the compiler.
func (p *planner) addRegion(side textdiff.Side, f *file, first, last int, functions []int) {
	for line := first; line <= last+1; line++ {
		if line <= last && !directive.Match(f.source[f.lines.Offset(f.lines.LineStart(line)):]) {
			continue
		}
		if line > first {
			p.regions = append(p.regions, compare.Region{Stretch: stretch(side, f, first, line-1), Functions: functions})
		}
		first = line + 1
	}
}

// probeable reports a function that can be called alike on both sides.
func (p *planner) probeable(side textdiff.Side, d *decl) bool {
	twin := p.twin(side, d)
	if twin == nil || slices.Contains([]string{"init", "main", "_"}, d.names[0]) {
		return false
	}
	callable := func(d *decl) bool { return d.function() != nil && d.function().Body != nil && !d.file.usesC() }
	return callable(d) && callable(twin) && signature(d.function()) == signature(twin.function())
}

// answerers lists the functions in whose behaviour a change to d may show. They are whole if it can show nowhere else.
func (p *planner) answerers(side textdiff.Side, d *decl, visited map[*decl]bool) (functions []*decl, whole bool) {
	if visited[d] {
		return nil, true
	}
	visited[d] = true
	if p.probeable(side, d) {
		return []*decl{d}, true
	}
	whole = p.isPrivate(side, d)
	for _, user := range d.users {
		more, all := p.answerers(side, user, visited)
		functions, whole = append(functions, more...), whole && all
	}
	return functions, whole
}

// isPrivate reports a declaration that does nothing by being there, and that only its users can see.
func (p *planner) isPrivate(side textdiff.Side, d *decl) bool {
	other := p.projects[1-side].load(d.file.pkg.dir)
	onBothSides := func(name string) bool { return other != nil && other.types.Scope().Lookup(name) != nil }
	isNew := side == textdiff.New && p.twin(side, d) == nil && !slices.ContainsFunc(d.names, onBothSides)
	for _, name := range d.names {
		if name == "init" || name == "main" || bytes.Contains(d.file.pkg.excluded, []byte(name)) && !isNew {
			return false
		}
	}
	switch d.kind {
	case token.FUNC:
		return !d.exported() && d.function().Body != nil && !d.file.usesC()
	case token.TYPE:
		return !d.exported() && p.twin(side, d) == nil
	}
	// No program can yet depend on a name that is new.
	return (isNew || !d.exported()) && !p.projects[side].worksAsItLoads(d)
}

func (p *planner) targetFor(side textdiff.Side, d *decl) *target {
	if i := slices.IndexFunc(p.targets, func(t *target) bool { return t.decls[side] == d }); i >= 0 {
		return p.targets[i]
	}
	t := &target{id: len(p.targets)}
	t.decls[side], t.decls[1-side] = d, p.twin(side, d)
	fresh := t.decls[textdiff.New]
	t.Name, t.Path, t.Line = d.key, fresh.file.path, fresh.file.line(fresh.node.Pos())
	p.targets = append(p.targets, t)
	return t
}

// addHarmless gives regions to comments, blank lines and brackets between declarations, and to imports that do no work.
func (p *planner) addHarmless(side textdiff.Side, f *file) {
	taken := map[int]bool{f.line(f.syntax.Package): true, f.line(f.syntax.Name.Pos()): true}
	take := func(first, last int) {
		for line := first; line <= last; line++ {
			taken[line] = true
		}
	}
	for _, d := range f.decls {
		take(d.first, d.last)
		if twin := p.twin(side, d); twin != nil && twin.kind != d.kind {
			return // The keyword of its group has changed.
		}
	}
	for _, spec := range f.syntax.Imports {
		if !p.isHarmless(side, f, spec) {
			take(f.line(spec.Pos()), f.line(spec.End()))
		}
	}
	for line := 1; line <= f.lines.LineCount() && !f.usesC(); line++ {
		if f.changed[line] && !taken[line] {
			p.addRegion(side, f, line, line, nil)
		}
	}
}

func importOf(spec *ast.ImportSpec) (name, importPath string) {
	importPath = strings.Trim(spec.Path.Value, "\"`")
	if spec.Name != nil {
		return spec.Name.Name, importPath
	}
	return guessName(importPath), importPath
}

// registering are the packages of the standard library that change a program by being imported.
var registering = []string{"expvar", "net/http/pprof", "time/tzdata", "image/gif", "image/jpeg", "image/png", "testing"}

func (p *planner) isHarmless(side textdiff.Side, f *file, spec *ast.ImportSpec) bool {
	name, importPath := importOf(spec)
	other := p.projects[1-side].load(f.pkg.dir)
	if name == "_" || name == "." || other == nil {
		return false
	}
	loadedAnyway := false
	for _, otherFile := range other.files {
		for _, otherSpec := range otherFile.syntax.Imports {
			otherName, otherPath := importOf(otherSpec)
			if otherFile.path == f.path && otherName == name && otherPath != importPath {
				return false // Lines that did not change now mean something else.
			}
			loadedAnyway = loadedAnyway || otherPath == importPath
		}
	}
	return loadedAnyway || source.IsStandardGo(importPath) && !slices.Contains(registering, importPath)
}
