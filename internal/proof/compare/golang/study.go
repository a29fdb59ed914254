package golang

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare/golang/probe"
	"github.com/pawl/pawl/internal/textdiff"
)

// near is how many calls away a function's constants and settings are still tried.
const near = 2

// reachOf gives for each declaration that d may use the number of calls on the way. A helper counts as part of its user.
func (p *planner) reachOf(side textdiff.Side, d *decl) map[*decl]int {
	reach := map[*decl]int{d: 0}
	for queue := []*decl{d}; len(queue) > 0; queue = queue[1:] {
		for _, used := range queue[0].uses {
			distance := reach[queue[0]]
			switch {
			case used.kind == token.TYPE:
				distance += near
			case used.kind == token.FUNC && p.probeable(side, used):
				distance++
			}
			if known, ok := reach[used]; !ok || distance < known {
				reach[used], queue = distance, append(queue, used)
			}
		}
	}
	return reach
}

func nearestFirst(reach map[*decl]int) []*decl {
	return slices.SortedFunc(maps.Keys(reach), func(a, b *decl) int {
		return cmp.Or(reach[a]-reach[b], cmp.Compare(a.file.path, b.file.path), a.first-b.first, cmp.Compare(a.key, b.key))
	})
}

// study reads from the source of both sides what the probe should know of a target.
func (p *planner) study(t *target) {
	old := t.decls[textdiff.Old].function()
	spec := &probe.Function{ID: t.id, Name: t.Name, Parameters: parameters(old), Method: old.Recv != nil, Fields: map[string]int{}}
	var constants []rankedConstant
	var coordination [2][]string
	for _, side := range sides {
		t.reach[side] = p.reachOf(side, t.decls[side])
		p.noteOneSided(side, t.decls[side].file.pkg)
		for _, d := range nearestFirst(t.reach[side]) {
			distance := t.reach[side][d]
			p.noteUses(spec, side, d, distance)
			if distance <= near {
				constants = append(constants, p.projects[side].constantsIn(d, distance)...)
			}
			if distance == 0 {
				coordination[side] = append(coordination[side], coordinationIn(d)...)
			}
			if distance == 0 && d != t.decls[side] && d.changed() {
				t.helpers = append(t.helpers, d)
				t.Unfit = cmp.Or(t.Unfit, p.changedConstant(side, d))
			}
		}
		slices.Sort(coordination[side])
	}
	addConstants(spec, constants)
	if !slices.Equal(coordination[0], coordination[1]) || slices.Contains(coordination[1], changedGoroutine) {
		t.Unfit = "it changes locking or goroutines, and the probe runs one call at a time"
	}
	if gone := p.goneName(t); gone != "" {
		t.Unfit = "it uses " + gone + ", which is renamed or gone"
		return
	}
	t.spec = spec
}

// changedConstant tells of a constant with a new value. That may matter only at a size or a time that no input has.
func (p *planner) changedConstant(side textdiff.Side, d *decl) string {
	other := p.projects[1-side].load(d.file.pkg.dir)
	for _, name := range d.names {
		if d.kind != token.CONST || other == nil || other.types.Scope().Lookup(name) == nil {
			continue
		}
		ours, theirs := constantValue(d.file.pkg.types.Scope().Lookup(name)), constantValue(other.types.Scope().Lookup(name))
		if ours == nil || theirs == nil || ours.Kind() == constant.Unknown || ours.ExactString() != theirs.ExactString() {
			return "the constant " + name + " may have another value"
		}
	}
	return ""
}

func addOnce[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (p *planner) noteUses(spec *probe.Function, side textdiff.Side, d *decl, distance int) {
	for _, name := range d.selected {
		if known, ok := spec.Fields[name]; !ok || distance < known {
			spec.Fields[name] = distance
		}
	}
	for _, name := range d.foreign {
		spec.Files = spec.Files || usesFiles.MatchString(name)
		spec.Environment = spec.Environment || name == "os.Getenv" || name == "os.LookupEnv"
		spec.Random = spec.Random || strings.HasPrefix(name, "math/rand.")
	}
	if d.kind != token.VAR {
		return
	}
	twin := p.twin(side, d)
	settable := twin != nil && !d.changed() && !twin.changed() && (d.assigned || d.exported())
	for _, name := range d.names {
		name = d.file.pkg.path + "." + name
		if twin != nil && distance == 0 && (d.changed() || twin.changed()) {
			spec.Tables = addOnce(spec.Tables, name)
		}
		if spec.Variables = addOnce(spec.Variables, name); settable && distance <= near {
			spec.Settings = addOnce(spec.Settings, name)
		}
	}
}

// members lists the variables, the types and the fields of a package, as the probe names them.
func members(k *pkg) map[string]bool {
	names := map[string]bool{}
	for _, d := range k.decls {
		for _, name := range d.names {
			if d.kind == token.VAR {
				names[k.path+"."+name] = true
			}
		}
		for _, field := range fieldNames(d) {
			names[d.key+"."+field] = true
		}
	}
	return names
}

func fieldNames(d *decl) (names []string) {
	spec, ok := d.node.(*ast.TypeSpec)
	if !ok {
		return nil
	}
	if structure, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range structure.Fields.List {
			for _, id := range field.Names {
				names = append(names, id.Name)
			}
		}
	}
	return names
}

func (p *planner) noteOneSided(side textdiff.Side, k *pkg) {
	for _, k := range k.withImports() {
		if p.noted[k] {
			continue
		}
		p.noted[k] = true
		theirs := map[string]bool{}
		if other := p.projects[1-side].load(k.dir); other != nil {
			theirs = members(other)
		}
		for name := range members(k) {
			if !theirs[name] {
				p.oneSided[name] = true
			}
		}
	}
}

// goneName returns a type or a field that the old function uses and the new side lacks. Values are matched by those names.
func (p *planner) goneName(t *target) string {
	reach := t.reach[textdiff.Old]
	mentioned := map[string]bool{}
	for d := range reach {
		for n := range ast.Preorder(d.node) {
			if id, ok := n.(*ast.Ident); ok && d.kind != token.TYPE {
				mentioned[id.Name] = true
			}
		}
	}
	for _, d := range nearestFirst(reach) {
		if d.kind == token.TYPE && mentioned[d.key] && p.twin(textdiff.Old, d) == nil {
			return "the type " + d.key
		}
		for _, field := range fieldNames(d) {
			if mentioned[field] && p.oneSided[d.key+"."+field] {
				return "the field " + d.key + "." + field
			}
		}
	}
	return ""
}
