package report

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/build"
	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/run"
)

// A Document is the report of one run, whatever its job and whatever the format. All its text is
// untrusted: each writer escapes it.
type Document struct {
	State    run.State
	Summary  string
	Warnings []string
	// Counts and Rules are the backlog of a fix run.
	Counts   fix.Counts
	Rules    []fix.RuleCounts
	Facts    []Fact
	Sections []Section
	// results are what the run says of places in the code, for SARIF.
	results []sarifResult
}

// A Fact is a labelled value, or a list of them. Code values are names and commands.
type Fact struct {
	Label  string
	Values []string
	Code   bool
}

// A Section is a table, a list of cards, or both.
type Section struct {
	ID, Title, Intro string
	Header           []string
	Rows             []Row
	Cards            []Card
}

// A Row's first cell is a name, which may lead to the card whose ID is Target.
type Row struct {
	Cells  []string
	Target string
}

// A Card is one thing to read: a line that opens to its facts, its blocks and any cards within it.
type Card struct {
	ID, Title, Detail string
	Tags              []Tag
	Open              bool
	Facts             []Fact
	Blocks            []Block
	// Picture is the path of a screenshot.
	Picture string
	Cards   []Card
}

// A Tag is a word that sorts a card.
type Tag struct {
	Text string
	Tone Tone
}

// A Block is text whose lines and spacing matter.
type Block struct {
	Title, Text string
	Diff        bool
}

// NewDocument returns the report of a run, of which view is the account.
func NewDocument(view run.View, h *run.History) (*Document, error) {
	state := view.RunState()
	d := &Document{State: state}
	switch view := view.(type) {
	case *fix.Result:
		patches, err := fix.Patches(h)
		if err != nil {
			return nil, err
		}
		d.addFix(view, patches)
	case *build.Result:
		d.addBuild(view)
	case *cancel.Result:
		d.addCancel(view)
	default:
		d.Summary = fmt.Sprintf("The run is %s.", state.Status)
	}
	d.addState(state)
	return d, nil
}

func (d *Document) addState(state run.State) {
	if state.Status != run.Done {
		d.Warnings = append([]string{strings.TrimSpace(fmt.Sprintf("This run's status is %q. %s", state.Status, state.LastError))}, d.Warnings...)
	}
	d.Facts = append(d.Facts, facts(
		prose("Cost", cost(state.Usage)),
		prose("Started", moment(state.Started)),
		code("Next", state.Next),
	)...)
}

// add appends a section, unless it is empty.
func (d *Document) add(section Section) {
	if section.Size() > 0 {
		d.Sections = append(d.Sections, section)
	}
}

// Size counts a section's rows and cards.
func (s Section) Size() int { return len(s.Rows) + len(s.Cards) }

func prose(label string, values ...string) Fact { return Fact{Label: label, Values: values} }

func code(label string, values ...string) Fact { return Fact{Label: label, Values: values, Code: true} }

// facts drops those that say nothing.
func facts(all ...Fact) (kept []Fact) {
	for _, fact := range all {
		if strings.TrimSpace(strings.Join(fact.Values, "")) != "" {
			kept = append(kept, fact)
		}
	}
	return kept
}

// blocks drops those that are empty.
func blocks(all ...Block) (kept []Block) {
	for _, block := range all {
		if strings.TrimSpace(block.Text) != "" {
			kept = append(kept, block)
		}
	}
	return kept
}

func shortCommit(id string) string { return id[:min(len(id), 10)] }

// Scale returns the length of a bar of n findings, where that of the largest rule is full.
// Only no findings give no bar.
func (d *Document) Scale(n, full int) int {
	largest := 1
	for _, rule := range d.Rules {
		largest = max(largest, rule.Found)
	}
	return (n*full + largest - 1) / largest
}
