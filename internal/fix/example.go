package fix

import (
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/text"
)

const maxExampleBytes = 200

// An Example shows what a rule asks for.
type Example struct {
	finding.Finding
	// Code is the finding's line, and Diff the linter's edit if it has one.
	Code string `json:"code"`
	Diff string `json:"diff,omitempty"`
}

// addExamples gives each rule that the user turned on an example, with an edit if there is one, or else a count of none.
func (p *Plan) addExamples(settings *Settings, base *sources, offered map[string]*offer) {
	for i := range p.Rules {
		rule := &p.Rules[i]
		isOwn := func(f PlannedEntry) bool { return f.Rule == rule.Rule && settings.Enabled.Cover(f.Finding) }
		at := slices.IndexFunc(p.Findings, func(f PlannedEntry) bool { return isOwn(f) && f.HasEdit == (rule.WithEdit > 0) })
		if at < 0 {
			continue
		}
		f, edit := p.Findings[at], &patch{}
		if offer := offered[f.ID]; offer != nil {
			edit.Edits = offer.Edits
		} else if f.HasEdit {
			edit.Edits = f.Fix.Edits
		}
		rule.Example = &Example{Finding: settings.shown(f.Finding)}
		if file := base.file(f.Path); f.Line > 0 && f.Line <= len(file.starts) {
			ends := append(slices.Clip(file.starts), len(file.content))
			rule.Example.Code = text.Clip(text.Line(text.Decode(file.content[ends[f.Line-1]:ends[f.Line]])), maxExampleBytes)
		}
		if edit.fits(base) {
			rule.Example.Diff = base.diff(edit)
		}
	}
	for _, r := range settings.Enabled {
		if !slices.ContainsFunc(p.Rules, func(listed PlannedRule) bool { return listed.Rule == r.Name || slices.Contains(r.IDs, listed.Rule) }) {
			p.Rules = append(p.Rules, PlannedRule{Rule: r.Name})
		}
	}
}
