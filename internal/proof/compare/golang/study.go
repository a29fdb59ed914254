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

const (
	maxStrings, maxNumbers = 120, 60
	// near is how many calls away a function's constants and settings are still tried.
	near = 2
)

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

type rankedConstant struct {
	constant.Value
	rank int
}

// constantsIn ranks the constants on changed lines first, and the texts of messages last.
func (p *project) constantsIn(d *decl, distance int) (found []rankedConstant) {
	messages := map[ast.Expr]bool{}
	for n := range ast.Preorder(d.node) {
		e, ok := n.(ast.Expr)
		if !ok || d.kind == token.TYPE {
			continue
		}
		if call, ok := e.(*ast.CallExpr); ok && len(call.Args) > 0 {
			if from, _ := p.foreign(call.Fun); from == "fmt" || from == "errors" || from == "log" {
				messages[call.Args[0]], messages[call.Args[min(1, len(call.Args)-1)]] = true, true
			}
		}
		value, rank := p.info.Types[e].Value, 2*distance+1
		if id, ok := e.(*ast.Ident); ok && value == nil {
			value = constantValue(p.info.Defs[id])
		}
		if d.file.changedBetween(e.Pos(), e.End()) && distance == 0 {
			rank = 0
		}
		if messages[e] {
			rank += 2 * near
		}
		if literal, ok := e.(*ast.BasicLit); ok {
			value = constant.MakeFromLiteral(literal.Value, literal.Kind, 0)
			if code, exact := constant.Int64Val(constant.ToInt(value)); literal.Kind == token.CHAR && exact {
				found = append(found, rankedConstant{constant.MakeString(string(rune(code))), rank})
			}
		}
		if value != nil {
			found = append(found, rankedConstant{value, rank})
		}
	}
	return found
}

func constantValue(object any) constant.Value {
	if c, ok := object.(interface{ Val() constant.Value }); ok {
		return c.Val()
	}
	return nil
}

func addConstants(spec *probe.Function, constants []rankedConstant) {
	slices.SortStableFunc(constants, func(a, b rankedConstant) int { return a.rank - b.rank })
	var texts []string
	for _, c := range constants {
		switch c.Kind() {
		case constant.String:
			if text := constant.StringVal(c.Value); text != "" && len(text) < 200 && len(texts) < maxStrings {
				texts = addOnce(texts, text)
			}
		case constant.Int, constant.Float:
			text := c.String()
			if whole := constant.ToInt(c.Value); whole.Kind() == constant.Int {
				text = whole.ExactString()
			}
			if len(spec.Numbers) < maxNumbers {
				spec.Numbers = addOnce(spec.Numbers, text)
			}
		}
	}
	for _, text := range texts {
		spec.Strings = append(spec.Strings, []byte(text))
	}
}
