package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/text"
)

// Markdown returns the whole document.
func (d *Document) Markdown() string { return d.markdown(math.MaxInt, math.MaxInt) }

// MarkdownWithin returns the document in at most limit bytes, by showing less of each list and text.
func (d *Document) MarkdownWithin(limit int) string {
	whole := d.Markdown()
	for items := 256; len(whole) > limit && items > 0; items /= 2 {
		whole = d.markdown(items, limit/32)
	}
	if len(whole) > limit {
		return text.Clip(MarkdownText(d.Summary), limit)
	}
	return whole
}

type markdownWriter struct {
	strings.Builder
	run                string
	maxItems, maxBytes int
}

func (d *Document) markdown(maxItems, maxBytes int) string {
	w := &markdownWriter{run: d.State.ID, maxItems: maxItems, maxBytes: maxBytes}
	w.printf("# pawl %s %s\n\n**%s**\n", w.text(d.State.Job), w.text(d.State.ID), w.text(d.Summary))
	for _, warning := range d.Warnings {
		w.printf("\n> [!WARNING]\n> %s\n", w.text(warning))
	}
	w.facts(d.Facts)
	w.sections(d.Leading(true))
	w.backlog(d)
	w.sections(d.Leading(false))
	return w.String()
}

func (w *markdownWriter) sections(sections []Section) {
	for _, section := range sections {
		w.printf("\n## %s\n", section.Title)
		if section.Intro != "" {
			w.printf("\n%s\n", w.text(section.Intro))
		}
		w.table(section)
		w.cards(section.Cards, "###")
	}
}

func (w *markdownWriter) printf(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func (w *markdownWriter) text(s string) string { return MarkdownText(text.Clip(s, w.maxBytes)) }

func (w *markdownWriter) more(n int) {
	if n > 0 {
		w.printf("\n%d more are in `pawl report %s`.\n", n, w.run)
	}
}

func (w *markdownWriter) backlog(d *Document) {
	if len(d.Rules) == 0 {
		return
	}
	w.printf("\n## Backlog by rule\n\n| Rule | Found | Fixed | Escalated | Failed | Skipped | Before and after (█ is left) |\n|---|--:|--:|--:|--:|--:|---|\n")
	row := func(name string, c Counts, bar string) {
		w.printf("| %s | %d | %d | %d | %d | %d | %s |\n", name, c.Found, c.Fixed, c.Escalated, c.Failed, c.Skipped, bar)
	}
	rules, more := First(d.Rules, max(w.maxItems, 32))
	for _, rule := range rules {
		before, after := d.Scale(rule.Found, barWidth), d.Scale(rule.Found-rule.Fixed, barWidth)
		row(MarkdownCode(rule.Rule), rule.Counts, strings.Repeat("█", after)+strings.Repeat("░", before-after))
	}
	if more > 0 {
		var c Counts
		for _, r := range d.Rules[len(rules):] {
			c = Counts{c.Found + r.Found, c.Fixed + r.Fixed, c.Escalated + r.Escalated, c.Failed + r.Failed, c.Skipped + r.Skipped}
		}
		row(text.Count(more, "other rule"), c, "")
	}
	row("**Total**", d.Counts, "")
}

func (w *markdownWriter) table(section Section) {
	rows, more := First(section.Rows, max(w.maxItems, 32))
	if len(rows) == 0 {
		return
	}
	w.printf("\n| %s |\n|%s\n", strings.Join(section.Header, " | "), strings.Repeat("---|", len(section.Header)))
	for _, row := range rows {
		w.printf("| %s |", MarkdownCode(row.Cells[0]))
		for _, cell := range row.Cells[1:] {
			w.printf(" %s |", w.text(cell))
		}
		w.printf("\n")
	}
	w.more(more)
}

func (w *markdownWriter) cards(all []Card, level string) {
	cards, more := First(all, w.maxItems)
	for _, card := range cards {
		w.printf("\n%s %s", level, MarkdownCode(card.Title))
		if card.Detail != "" {
			w.printf(" · %s", w.text(card.Detail))
		}
		for _, tag := range card.Tags {
			w.printf(" · %s", w.text(tag.Text))
		}
		w.printf("\n")
		w.facts(slices.Concat(card.Facts, Facts(Code("Screenshot", card.Picture))))
		w.blocks(card.Blocks)
		w.cards(card.Cards, level+"#")
	}
	w.more(more)
}

func (w *markdownWriter) facts(facts []Fact) {
	if len(facts) > 0 {
		w.printf("\n")
	}
	for _, fact := range facts {
		show, separator := w.text, " "
		if fact.Code {
			show = MarkdownCode
		}
		if len(fact.Values) > 1 {
			separator = "\n  - "
		}
		w.printf("- **%s:**", w.text(fact.Label))
		values, more := First(fact.Values, w.maxItems)
		for _, value := range values {
			w.printf("%s%s", separator, show(value))
		}
		if more > 0 {
			w.printf("%sand %d more", separator, more)
		}
		w.printf("\n")
	}
}

func (w *markdownWriter) blocks(blocks []Block) {
	for _, block := range blocks {
		language := "text"
		if block.Diff {
			language = "diff"
		}
		if block.Title != "" {
			w.printf("\n%s:\n", w.text(block.Title))
		}
		w.printf("\n%s", markdownBlock(language, text.Clip(block.Text, w.maxBytes)))
	}
}
