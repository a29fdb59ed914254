package config

import (
	"cmp"
	"maps"
)

// Build is what a project says about pawl build.
type Build struct {
	Profile       string            `json:"profile,omitempty" jsonschema:"The profile to use when none is named."`
	Inputs        map[string]string `json:"inputs,omitempty" jsonschema:"Defaults for the inputs of profiles, such as base_package."`
	Standards     []Standards       `json:"standards,omitempty" jsonschema:"The project's own standards, added to the profile's."`
	MaxIterations int               `json:"max_iterations,omitempty" jsonschema:"How often code may be written before the build fails."`
}

// over fills what b leaves out from the user's settings.
func (b Build) over(user Build) Build {
	b.Profile, b.MaxIterations = cmp.Or(b.Profile, user.Profile), cmp.Or(b.MaxIterations, user.MaxIterations)
	inherit(&b.Standards, user.Standards)
	if len(user.Inputs) > 0 {
		inputs := maps.Clone(user.Inputs)
		maps.Copy(inputs, b.Inputs)
		b.Inputs = inputs
	}
	return b
}

// Standards is a folder of coding standards, and the provider that reads it.
type Standards struct {
	Source Position        `json:"-"`
	Use    string          `json:"use" jsonschema:"scoped-layer-fs for Markdown by layer, or yaml-rules."`
	Path   string          `json:"path" jsonschema:"The folder."`
	Layers map[string]List `json:"layers,omitempty" jsonschema:"For scoped-layer-fs: each layer's files, if layers are not subfolders."`
	Files  List            `json:"files,omitempty" jsonschema:"For yaml-rules: globs of the files to read."`
}

// Workflow is the user's choice of who answers and who approves in each phase of a build.
type Workflow struct {
	Defaults Phase `json:"defaults,omitzero"`
	Plan     Phase `json:"plan,omitzero"`
	Generate Phase `json:"generate,omitzero"`
	Review   Phase `json:"review,omitzero"`
	Revise   Phase `json:"revise,omitzero"`
}

// A Phase holds the settings of one phase. Its own Gate serves both stages, unless they say otherwise.
type Phase struct {
	Provider  string `json:"provider,omitempty"`
	MaxTurns  int    `json:"max_turns,omitempty"`
	MaxTokens int    `json:"max_tokens,omitempty"`
	Gate      `json:",inline"`
	Prompt    Gate `json:"prompt,omitzero"`
	Response  Gate `json:"response,omitzero"`
}

// A Gate holds the settings of the approval that ends a stage.
type Gate struct {
	Approver     string `json:"approver,omitempty"`
	MaxRetries   *int   `json:"max_retries,omitempty"`
	AllowRewrite *bool  `json:"allow_rewrite,omitempty"`
	Criteria     string `json:"criteria,omitempty"`
}
