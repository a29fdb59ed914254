package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/run"
)

// A Document is the report of one run, whatever its job and whatever the format. All its text is
// untrusted: each writer escapes it.
type Document struct {
	State    run.State
	Summary  string
	Warnings []string
	// Counts and Rules are a backlog of findings, if the run worked on one.
	Counts   Counts
	Rules    []RuleCounts
	Facts    []Fact
	Sections []Section
	Results  []Result
	// Prefix is the project's folder in its repository.
	Prefix string
}

// Counts say what became of some findings.
type Counts struct{ Found, Fixed, Escalated, Failed, Skipped int }

// RuleCounts are the counts of one rule.
type RuleCounts struct {
	Rule string
	Counts
}

// A Result is what a run says of a place in the code.
type Result struct {
	finding.Finding
	// Baseline is SARIF's baselineState, or empty.
	Baseline   string
	Properties map[string]string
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
	// Lead puts it above the backlog.
	Lead   bool
	Header []string
	Rows   []Row
	Cards  []Card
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

// Tag returns a word in this tone.
func (tone Tone) Tag(word string) Tag { return Tag{word, tone} }

// Answer returns the tag of what a person approved or rejected.
func Answer(approved bool) Tag {
	if approved {
		return Good.Tag("approved")
	}
	return Bad.Tag("rejected")
}

// A Block is text whose lines and spacing matter.
type Block struct {
	Title, Text string
	Diff        bool
}

// Of completes what a job wrote with what holds for any run: its status, its cost and what to do next.
func (d *Document) Of(state run.State) *Document {
	d.State = state
	if state.Status != run.Done {
		status := fmt.Sprintf("This run's status is %q. %s", state.Status, state.LastError)
		d.Warnings = append([]string{strings.TrimSpace(status)}, d.Warnings...)
	}
	d.Facts = append(d.Facts, Facts(Prose("Cost", cost(state.Usage)), Prose("Started", Moment(state.Started)), Code("Next", state.Next))...)
	return d
}

// Add appends a section, unless it is empty.
func (d *Document) Add(section Section) {
	if section.Size() > 0 {
		d.Sections = append(d.Sections, section)
	}
}

// Leading returns the sections that lead, or else the others.
func (d *Document) Leading(lead bool) []Section {
	return slices.DeleteFunc(slices.Clone(d.Sections), func(s Section) bool { return s.Lead != lead })
}

// Size counts a section's rows and cards.
func (s Section) Size() int { return len(s.Rows) + len(s.Cards) }

// Prose returns a fact in words.
func Prose(label string, values ...string) Fact { return Fact{Label: label, Values: values} }

// Code returns a fact whose values are names or commands.
func Code(label string, values ...string) Fact { return Fact{Label: label, Values: values, Code: true} }

// Facts drops those that say nothing.
func Facts(all ...Fact) (kept []Fact) {
	for _, fact := range all {
		if strings.TrimSpace(strings.Join(fact.Values, "")) != "" {
			kept = append(kept, fact)
		}
	}
	return kept
}

// Blocks drops those that are empty.
func Blocks(all ...Block) (kept []Block) {
	for _, block := range all {
		if strings.TrimSpace(block.Text) != "" {
			kept = append(kept, block)
		}
	}
	return kept
}

// Scale returns the length of a bar of n findings, where that of the largest rule is full.
// Only no findings give no bar.
func (d *Document) Scale(n, full int) int {
	largest := 1
	for _, rule := range d.Rules {
		largest = max(largest, rule.Found)
	}
	return (n*full + largest - 1) / largest
}

// Headline returns the first sentence of the summary.
func (d *Document) Headline() string {
	if first, _, more := strings.Cut(d.Summary, ". "); more {
		return first + "."
	}
	return d.Summary
}

// Subhead returns the rest of the summary.
func (d *Document) Subhead() string { return strings.TrimSpace(d.Summary[len(d.Headline()):]) }
