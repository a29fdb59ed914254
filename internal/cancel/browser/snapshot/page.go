// Package snapshot reads, searches and shortens Playwright MCP's accessibility snapshots.
package snapshot

import (
	"slices"
	"strings"
)

// A Page is one tab at one moment. All of its text is the site's, and untrusted.
type Page struct {
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
	// Status is the HTTP status of the document if that was no success, and otherwise zero.
	Status int `json:"status,omitempty"`
	// Tabs is empty while there is only one.
	Tabs []Tab `json:"tabs,omitempty"`
	// A Dialog hides the page: while there is one, Nodes is empty.
	Dialog *Dialog `json:"dialog,omitempty"`
	// Nodes is the accessibility tree in document order.
	Nodes []Node `json:"nodes,omitempty"`
	// Omitted counts the nodes that Cut left out.
	Omitted int `json:"omitted,omitempty"`
}

// A Tab is one of the browser's open tabs.
type Tab struct {
	Title   string `json:"title,omitempty"`
	URL     string `json:"url"`
	Current bool   `json:"current,omitempty"`
}

// A Dialog is a window of the browser's own that blocks the page.
type Dialog struct {
	// Kind is alert, confirm, prompt, beforeunload or FileChooser.
	Kind    string `json:"kind"`
	Message string `json:"message,omitempty"`
}

// FileChooser is the Kind of the dialog that asks for a file.
const FileChooser = "file chooser"

// A Node is an element, a run of text, or a property of its parent such as "/url".
type Node struct {
	Depth  int      `json:"depth,omitempty"`
	Role   string   `json:"role"`
	Name   string   `json:"name,omitempty"`
	States []string `json:"states,omitempty"`
	Ref    string   `json:"ref,omitempty"`
	Text   string   `json:"text,omitempty"`
	// Secret is set on a field that only a person may fill.
	Secret Secret `json:"secret,omitempty"`
}

// A Secret is a kind of field whose value no model may see or set.
type Secret string

// The kinds of Secret.
const (
	Password    Secret = "password"
	OneTimeCode Secret = "code"
	Private     Secret = "private"
)

var (
	fieldRoles  = []string{"textbox", "searchbox", "spinbutton", "combobox"}
	buttonRoles = []string{
		"button", "link", "checkbox", "radio", "switch", "tab", "option", "listbox", "slider",
		"menuitem", "menuitemcheckbox", "menuitemradio", "treeitem",
	}
)

// IsField reports whether the node can hold typed text.
func (n Node) IsField() bool { return slices.Contains(fieldRoles, n.Role) }

// IsControl reports whether the node's role is one that people operate.
func (n Node) IsControl() bool { return n.IsField() || slices.Contains(buttonRoles, n.Role) }

// Is reports whether the node has a state, such as "disabled".
func (n Node) Is(state string) bool { return slices.Contains(n.States, state) }

func (n Node) isProperty() bool { return strings.HasPrefix(n.Role, "/") }

// An Element is a node followed by all that it contains.
type Element []Node

// Element returns the node at an index, with its contents.
func (p Page) Element(index int) Element {
	end := index + 1
	for end < len(p.Nodes) && p.Nodes[end].Depth > p.Nodes[index].Depth {
		end++
	}
	return p.Nodes[index:end]
}

// Find returns the element that a ref names, or nil.
func (p Page) Find(ref string) Element {
	for i, node := range p.Nodes {
		if ref != "" && node.Ref == ref {
			return p.Element(i)
		}
	}
	return nil
}

// Elements returns each element that has a ref and that keep accepts.
func (p Page) Elements(keep func(Element) bool) []Element {
	var found []Element
	for i, node := range p.Nodes {
		if node.Ref == "" {
			continue
		}
		if element := p.Element(i); keep(element) {
			found = append(found, element)
		}
	}
	return found
}

// CurrentTab returns the index of the tab that the page is in.
func (p Page) CurrentTab() int {
	return max(0, slices.IndexFunc(p.Tabs, func(tab Tab) bool { return tab.Current }))
}

// Text returns what the site says on the page. What was typed into a field is not the site's word.
func (p Page) Text() string {
	var words []string
	for i := 0; i < len(p.Nodes); i++ {
		node := p.Nodes[i]
		switch {
		case node.IsField():
			words = append(words, node.Name)
			i += len(p.Element(i)) - 1
		case !node.isProperty():
			words = append(words, node.Name, node.Text)
		}
	}
	return joinWords(words)
}

// Lines returns Text a paragraph, heading, row or control at a time.
func (p Page) Lines() []string {
	var lines []string
	for i := 0; i < len(p.Nodes); i++ {
		element := p.Element(i)
		node, line := element[0], ""
		switch {
		case node.isProperty():
		case node.IsControl(), node.Role == "heading":
			line, i = element.Label(), i+len(element)-1
		case element.isProse():
			line, i = element.Text(), i+len(element)-1
		default:
			line = node.Text
			if len(element) == 1 {
				line = joinWords([]string{node.Name, node.Text})
			}
		}
		if line != "" {
			lines = append(lines, closeUp.Replace(line))
		}
	}
	return lines
}

var (
	closeUp     = strings.NewReplacer(" .", ".", " ,", ",")
	inlineRoles = []string{"text", "strong", "emphasis", "code", "time", "mark", "link", "/url", "generic"}
)

// isProse reports whether an element is one run of text, which markup has split.
func (e Element) isProse() bool {
	hasText := slices.ContainsFunc(e[1:], func(n Node) bool { return n.Role == "text" && n.Depth == e[0].Depth+1 })
	return hasText && !slices.ContainsFunc(e[1:], func(n Node) bool { return !slices.Contains(inlineRoles, n.Role) })
}

// Controls returns the label of each enabled thing that can be clicked or filled in.
func (p Page) Controls() []string {
	var labels []string
	for i, node := range p.Nodes {
		if (node.IsControl() || node.Is("cursor=pointer")) && !node.Is("disabled") {
			labels = append(labels, p.Element(i).Label())
		}
	}
	return labels
}

// Around returns the elements that hold the one with a ref, innermost first.
func (p Page) Around(ref string) []Element {
	var around []Element
	at := slices.IndexFunc(p.Nodes, func(n Node) bool { return n.Ref == ref })
	for i := at - 1; i >= 0; i-- {
		if p.Nodes[i].Depth < p.Nodes[at].Depth {
			around, at = append(around, p.Element(i)), i
		}
	}
	return around
}

// Is reports whether two elements of one page are the same.
func (e Element) Is(other Element) bool { return other != nil && other[0].Ref == e[0].Ref }

// Label returns the element's name, or its text if it has none.
func (e Element) Label() string {
	if e[0].Name != "" || e[0].IsField() {
		return e[0].Name
	}
	return e.Text()
}

// Text returns the text inside the element, which need not agree with its name.
func (e Element) Text() string {
	if e[0].IsField() {
		return ""
	}
	return joinWords([]string{e[0].Text, Page{Nodes: e[1:]}.Text()})
}

// Value returns what a field holds.
func (e Element) Value() string {
	words := []string{e[0].Text}
	for _, node := range e[1:] {
		if node.Role == "text" {
			words = append(words, node.Text)
		}
	}
	return joinWords(words)
}

// Link returns where the element leads, as the page wrote it.
func (e Element) Link() string {
	if len(e) > 1 && e[1].Role == "/url" {
		return e[1].Text
	}
	return ""
}

func joinWords(words []string) string {
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// HideValue replaces what a field holds, there and in the names that enclosing elements take from it.
func (p Page) HideValue(index int, standIn string) {
	field := p.Element(index)
	value := field.Value()
	if value == "" {
		return
	}
	for i, node := range field {
		if node.Text != "" && !node.isProperty() {
			field[i].Text = standIn
		}
	}
	depth := field[0].Depth
	for i := index - 1; i >= 0 && depth > 0; i-- {
		if p.Nodes[i].Depth < depth {
			depth = p.Nodes[i].Depth
			p.Nodes[i].Name = strings.ReplaceAll(p.Nodes[i].Name, value, standIn)
		}
	}
}
