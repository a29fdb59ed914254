package fix

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// maxHelperBytes bounds how much of another task's helper a model is shown.
const maxHelperBytes = 1_200

// A helper is a function, type, constant or variable that a patch declares outside any function.
type helper struct {
	*source.Statement
	name string
	// home is the package or module in which the name is known.
	home string
	// body is its code without its name.
	body string
}

// helpersAdded lists the helpers that edited files have, and base's do not.
func helpersAdded(base *sources, contents git.Edits) (added []helper) {
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		known := map[[2]string]bool{}
		for _, h := range helpersOf(name, base.file(name).content) {
			known[[2]string{h.home, h.name}] = true
		}
		isKnown := func(h helper) bool { return known[[2]string{h.home, h.name}] }
		added = append(added, slices.DeleteFunc(helpersOf(name, contents[name]), isKnown)...)
	}
	return added
}

func helpersOf(name string, content []byte) (helpers []helper) {
	if len(content) > source.MaxBytes {
		return nil
	}
	file, home := source.Parse(name, content), name
	if file.Language == source.Go {
		home = fmt.Sprint(path.Dir(name), source.IsTest(name))
	}
	for _, s := range file.Statements {
		inGroup := file.Language == source.Go && s.Parent != nil && s.Parent.Parent == nil && s.Parent.Kind == source.Plain
		isMethod := s.Kind == source.Function && s.Parent != nil && s.Parent.Kind == source.Type
		if s.Kind == source.Import || s.Parent != nil && !inGroup && !isMethod {
			continue
		}
		for _, bound := range s.Binds() {
			var body strings.Builder
			for _, inner := range s.All() {
				body.WriteString(strings.ReplaceAll(" "+inner.Key, " "+bound+" ", " \x00 ") + "\n")
			}
			if bound != "_" && bound != "init" {
				helpers = append(helpers, helper{s, bound, home + " " + s.Owner(), body.String()})
			}
		}
	}
	return helpers
}

// twinIn returns the helper that has h's name, or is the same function under another. Two constants of
// one value may mean different things.
func (h helper) twinIn(others []helper) (twin helper, found bool) {
	for _, other := range others {
		if other.home == h.home && (other.name == h.name || h.Kind == source.Function && other.body == h.body) {
			return other, true
		}
	}
	return helper{}, false
}

// withoutTwins keeps back each task that adds a helper that an earlier one adds too. It returns the
// tasks that can be proved together, those that must wait for them, and the helpers of each task.
func withoutTwins(base *sources, tasks []*task) (now, later []*task, helpers map[*task][]helper) {
	var all []helper
	helpers = map[*task][]helper{}
	for _, t := range tasks {
		helpers[t] = helpersAdded(base, t.session.Edits())
		if slices.ContainsFunc(helpers[t], func(h helper) bool { _, found := h.twinIn(all); return found }) {
			later = append(later, t)
		} else {
			now, all = append(now, t), append(all, helpers[t]...)
		}
	}
	return now, later, helpers
}

// shareHelpers makes a task use the helpers that have landed, in place of its own copies. It returns
// what the model must be told of those that differ.
func (t *task) shareHelpers(own, landed []helper) (clashes string) {
	byFile, renamed := map[string][]textdiff.Edit{}, map[string]string{}
	contents := t.session.Edits()
	for _, h := range own {
		twin, found := h.twinIn(landed)
		name := h.File.Path
		switch {
		case !found:
		case twin.body == h.body && len(h.Binds()) == 1 && (h.Parent == nil || len(h.Parent.Children) > 1):
			byFile[name], renamed[h.name] = append(byFile[name], h.removal(contents[name])), twin.name
		default:
			clashes += fmt.Sprintf("\nAnother fix has added %s to %s. Use that one, or rename yours:\n%s",
				twin.name, twin.File.Path, agent.Fit(twin.Text(), maxHelperBytes))
		}
	}
	if len(renamed) == 0 {
		return clashes
	}
	for name, content := range contents {
		if shorter, ok := textdiff.Apply(content, byFile[name]); ok {
			content = shorter
		}
		tokens, _ := source.Lex(name, string(content))
		var uses []textdiff.Edit
		for _, token := range tokens {
			if to, ok := renamed[token.Text]; ok && token.Kind == source.Name {
				uses = append(uses, textdiff.Edit{Start: token.Offset, End: token.End, Text: to})
			}
		}
		content, _ = textdiff.Apply(content, uses) // Tokens do not overlap.
		t.session.Revise(name, content)
	}
	return clashes
}

// removal takes out a helper's lines, with its decorators, the comment above it and the blank lines below.
func (h helper) removal(content []byte) textdiff.Edit {
	first, last := h.Line, h.End
	for _, attribute := range h.Attributes() {
		first = attribute.Line
	}
	for _, c := range slices.Backward(h.File.CommentsIn(1, first-1)) {
		if c.End == first-1 && !c.Trailing && !c.Docstring {
			first = c.Line
		}
	}
	starts := append(newSourceFile(content).starts, len(content))
	lines := len(starts) - 1
	blank := func(line int) bool { return strings.TrimSpace(h.File.Line(line)) == "" }
	above := first
	for above > 1 && blank(above-1) {
		above--
	}
	below := last
	for below < lines && blank(below+1) {
		below++
	}
	// Of the two gaps around it, the wider stays, unless that would end the file.
	if below >= lines || first-above < below-last && first > 1 {
		first = above
	} else {
		last = below
	}
	return textdiff.Edit{Start: starts[min(first-1, lines)], End: starts[min(last, lines)]}
}
