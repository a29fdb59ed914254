package snapshot

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/text"
)

// Limits on the parts of a page as it is written.
const (
	maxTextBytes   = 600
	maxLabelBytes  = 200
	maxTabs        = 10
	maxIndentation = 12
)

// String writes the page for a model, in the server's own format.
func (p Page) String() string {
	var out strings.Builder
	out.WriteString(p.header())
	if p.Dialog != nil {
		fmt.Fprintf(&out, "### Modal state\n- [%q dialog with message %s]: can be handled by browser_handle_dialog\n",
			text.Clip(p.Dialog.Kind, maxLabelBytes), quote(text.Clip(p.Dialog.Message, maxTextBytes)))
		return out.String()
	}
	out.WriteString("### Snapshot\n```yaml\n")
	for _, node := range p.Nodes {
		out.WriteString(node.line())
	}
	out.WriteString("```\n")
	if p.Omitted > 0 {
		fmt.Fprintf(&out, "[The page was cut to %d bytes, controls first: %d lines are left out.]\n", MaxBytes, p.Omitted)
	}
	return out.String()
}

func (p Page) header() string {
	var out strings.Builder
	short := func(s string) string { return text.Clip(text.Line(s), maxLabelBytes) }
	if len(p.Tabs) > 0 {
		out.WriteString("### Open tabs\n")
	}
	for i, tab := range p.Tabs[:min(len(p.Tabs), maxTabs)] {
		current := ""
		if tab.Current {
			current = " (current)"
		}
		fmt.Fprintf(&out, "- %d:%s [%s](%s)\n", i, current, short(tab.Title), short(tab.URL))
	}
	fmt.Fprintf(&out, "### Page\n- Page URL: %s\n- Page Title: %s\n", short(p.URL), short(p.Title))
	if p.Status != 0 {
		fmt.Fprintf(&out, "- HTTP status: %d\n", p.Status)
	}
	return out.String()
}

func (n Node) line() string {
	key := n.Role
	if n.Name != "" {
		key += " " + quote(text.Clip(n.Name, maxLabelBytes))
	}
	for _, state := range n.States {
		if state != "cursor=pointer" || !n.IsControl() {
			key += " [" + state + "]"
		}
	}
	if n.Ref != "" {
		key += " [ref=" + n.Ref + "]"
	}
	if strings.Contains(key, ": ") {
		key = "'" + strings.ReplaceAll(key, "'", "''") + "'"
	}
	if n.Text != "" {
		key += ": " + text.Clip(text.Line(n.Text), maxTextBytes)
	}
	return strings.Repeat("  ", min(n.Depth, maxIndentation)) + "- " + key + "\n"
}

func quote(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}
