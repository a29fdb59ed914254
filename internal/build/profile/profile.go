// Package profile loads profiles: folders of data that say what a build asks for and checks.
package profile

import (
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/build/jpa"
	"github.com/pawl/pawl/internal/build/standards"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

const (
	manifest = "profile.yaml"
	// scopeInput is the input that picks one of a profile's scopes.
	scopeInput = "scope"
	// jpaAnalysis reads an entity's table from the project's schema.
	jpaAnalysis = "jpa"
)

// A Definition is what a profile.yaml holds. Its title, files and context are templates over the inputs.
type Definition struct {
	Description string `json:"description"`
	Stack       string `json:"stack,omitempty"`
	// Title is the subject of the build's commit.
	Title     string             `json:"title,omitempty"`
	Inputs    []Input            `json:"inputs"`
	Scopes    map[string]Scope   `json:"scopes,omitempty"`
	Standards []config.Standards `json:"standards,omitempty"`
	// Files are globs that must each match a file of the result, whatever the scope.
	Files config.List `json:"files,omitempty"`
	// Context are globs of the project's files that every prompt shows.
	Context config.List `json:"context,omitempty"`
	// Analysis infers inputs from the project, and Checks are those of its checks to run.
	Analysis string      `json:"analysis,omitempty"`
	Checks   config.List `json:"checks,omitempty"`
	// Rules join the project's own house rules.
	Rules []config.Rule `json:"rules,omitempty"`
}

// A Scope is one choice of how much to build.
type Scope struct {
	Description         string      `json:"description"`
	Files               config.List `json:"files,omitempty"`
	standards.Selection `json:",inline"`
}

// A Profile is a loaded folder.
type Profile struct {
	Name string `json:"name"`
	// Origin is its folder, or "built in".
	Origin string `json:"origin"`
	Definition

	files folder
}

// ScopeNames returns the profile's scopes, sorted.
func (p *Profile) ScopeNames() []string { return slices.Sorted(maps.Keys(p.Scopes)) }

func (p *Profile) validate(file string) error {
	for _, input := range p.Inputs {
		if err := input.validate(); err != nil {
			return err
		}
	}
	if len(p.Scopes) > 0 && p.input(scopeInput) == nil {
		return failure.Usage("%s has scopes, but no input named %s", file, scopeInput).Try("add that input, with a default")
	}
	if p.Analysis != jpaAnalysis && (p.Analysis != "" || len(p.Checks) > 0) {
		return failure.Usage("%s: unknown analysis %q", file, p.Analysis).Try("write analysis: %s, or leave out analysis and checks", jpaAnalysis)
	}
	for _, check := range p.Checks {
		if !slices.Contains(jpa.CheckNames(), check) {
			return failure.Usage("%s: unknown check %q", file, check).Try("%s", text.Suggest(check, jpa.CheckNames()))
		}
	}
	return nil
}
