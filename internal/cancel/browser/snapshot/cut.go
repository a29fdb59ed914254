package snapshot

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/pawl/pawl/internal/text"
)

// MaxBytes bounds the String of a page that was Cut.
const MaxBytes = 24_000

const (
	maxTwins = 10
	// frameBytes is room for what String writes around the nodes, beside the header.
	frameBytes = 200
)

// Cut returns the page as a model gets it. One that is too large loses plain text before links,
// and links before other controls; the last to go are the controls that mention one of wanted.
func (p Page) Cut(wanted []string) Page {
	ranks := p.ranks(wanted)
	order := make([]int, len(p.Nodes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	room := MaxBytes - len(p.header()) - frameBytes
	fits := make([]bool, len(p.Nodes))
	for _, i := range order {
		size := len(p.Nodes[i].line())
		if fits[i] = size <= room; fits[i] {
			room -= size
		}
	}
	cut := p
	cut.Nodes = nil
	for i, node := range p.Nodes {
		if node.Text = text.Clip(node.Text, maxTextBytes); fits[i] {
			cut.Nodes = append(cut.Nodes, node)
		}
	}
	cut.Omitted = len(p.Nodes) - len(cut.Nodes)
	return cut
}

// The order in which lines are kept.
const (
	wantedControl = iota
	control
	link
	landmark
	repeatedControl
	prose
	filler
)

func (p Page) ranks(wanted []string) []int {
	ranks := make([]int, len(p.Nodes))
	twins := map[string]int{}
	for i, node := range p.Nodes {
		label := node.Name + " " + node.Text
		operable := node.IsControl() || node.Is("cursor=pointer")
		if operable {
			label = node.Name + " " + p.Element(i).Text()
		}
		// A thousand rows that differ by a number must not crowd out the one control that is unlike them.
		likeness := node.Role + strings.Map(dropDigit, label)
		twins[likeness]++
		repeated := twins[likeness] > maxTwins
		switch {
		case node.isProperty(), strings.TrimSpace(label) == "" && !operable, repeated && !operable:
			ranks[i] = filler
		case repeated:
			ranks[i] = repeatedControl
		case operable && Mentions(label, wanted) != "":
			ranks[i] = wantedControl
		case node.Role == "link":
			ranks[i] = link
		case operable:
			ranks[i] = control
		case node.Role == "heading", node.Role == "alert", Mentions(label, wanted) != "":
			ranks[i] = landmark
		default:
			ranks[i] = prose
		}
	}
	return ranks
}

func dropDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}
