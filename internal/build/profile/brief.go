package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/build/answer"
	"github.com/pawl/pawl/internal/build/jpa"
	"github.com/pawl/pawl/internal/build/standards"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/text"
)

// A Brief is a profile applied to its inputs. It is all that a run keeps of the profile, so later
// changes to the folder, the standards or the schema do not reach a build under way.
type Brief struct {
	Profile string            `json:"profile"`
	Title   string            `json:"title"`
	Inputs  map[string]string `json:"inputs"`
	// Task says what to build. Instructions holds what each kind of prompt adds: planning, generation, review, revision.
	Task         string            `json:"task"`
	Instructions map[string]string `json:"instructions"`
	Standards    string            `json:"standards"`
	Warnings     []string          `json:"warnings,omitempty"`

	Files   []string      `json:"files,omitempty"`
	Context []string      `json:"context,omitempty"`
	Protect []string      `json:"protect,omitempty"`
	Rules   []config.Rule `json:"rules,omitempty"`
	Checks  []string      `json:"checks,omitempty"`
	Subject *jpa.Subject  `json:"subject,omitempty"`
}

const requiredFiles = "required-files"

// Prepare checks the inputs, bundles the standards and fills in every template.
func (p *Profile) Prepare(request Request) (*Brief, error) {
	values, err := p.values(request)
	if err != nil {
		return nil, err
	}
	brief := &Brief{Profile: p.Name, Rules: p.Rules, Checks: p.Checks, Inputs: map[string]string{}}
	if p.Analysis == jpaAnalysis {
		if err := p.analyse(brief, request, values); err != nil {
			return nil, err
		}
	}
	if err := p.checkRequired(values); err != nil {
		return nil, err
	}
	for _, input := range p.Inputs {
		if values[input.Name] != "" {
			brief.Inputs[input.Name] = values[input.Name]
		}
	}
	scope := p.Scopes[values[scopeInput]]
	if err := p.bundle(brief, request, scope.Selection); err != nil {
		return nil, err
	}
	if err := p.render(brief, values, scope); err != nil {
		return nil, err
	}
	return brief, p.attachDocuments(brief, request)
}

func (p *Profile) bundle(brief *Brief, request Request, selection standards.Selection) error {
	var bundle standards.Bundle
	if err := bundle.Add(p.files, p.Standards, selection); err != nil {
		return err
	}
	// A scope's prefixes name the profile's rules, and would hide all of the project's.
	if err := bundle.Add(request.Files, request.Config.Standards, standards.Selection{Layers: selection.Layers}); err != nil {
		return err
	}
	brief.Standards, brief.Warnings = cmp.Or(bundle.String(), "This build has no written standards.\n"), bundle.Warnings
	return nil
}

func (p *Profile) attachDocuments(brief *Brief, request Request) error {
	for _, input := range p.Inputs {
		value := brief.Inputs[input.Name]
		if value == "" || input.Type != pathType && input.Type != documentType {
			continue
		}
		files, err := request.open(input.Name, value)
		if err != nil {
			return err
		}
		if input.Type == pathType {
			continue
		}
		for _, file := range files.Paths() {
			content := text.Decode(files[file])
			if strings.ContainsRune(content, 0) {
				return failure.Usage("%s %s is not text", input.Flag(), file).Try("save it as text or Markdown")
			}
			brief.Task += fmt.Sprintf("\n\n### The %s: %s\n\n%s", input.Name, file, answer.Fenced("", content))
		}
	}
	return nil
}

// Check runs the profile's mechanical checks on a project in which these files were added or changed.
func (b *Brief) Check(files standards.Files, changed []string) ([]finding.Finding, error) {
	var missing []finding.Finding
	for _, pattern := range b.Files {
		if !slices.ContainsFunc(files.Paths(), func(file string) bool { return doublestar.MatchUnvalidated(pattern, file) }) {
			missing = append(missing, finding.Finding{Rule: requiredFiles, Severity: finding.Error, Message: "no file matches " + pattern})
		}
	}
	if b.Subject == nil {
		return missing, nil
	}
	findings, err := b.Subject.Check(b.Checks, files, changed)
	return append(missing, findings...), err
}

// CheckNames lists what Check looks at.
func (b *Brief) CheckNames() []string {
	if len(b.Files) == 0 {
		return b.Checks
	}
	return append([]string{requiredFiles}, b.Checks...)
}

var literalGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace
