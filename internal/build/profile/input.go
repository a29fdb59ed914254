package profile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

// The types of Input. A path must exist, and a document is a file that every prompt quotes.
const (
	stringType   = "string"
	intType      = "int"
	boolType     = "bool"
	pathType     = "path"
	documentType = "document"
)

var (
	inputTypes = []string{stringType, intType, boolType, pathType, documentType}
	inputName  = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

// An Input is something that a profile asks of the user.
type Input struct {
	Source   config.Position `json:"-"`
	Name     string          `json:"name"`
	Help     string          `json:"help,omitempty"`
	Type     string          `json:"type,omitempty"`
	Required bool            `json:"required,omitempty"`
	Default  string          `json:"default,omitempty"`
	Choices  config.List     `json:"choices,omitempty"`
	Pattern  string          `json:"pattern,omitempty"`
}

// Flag returns the input's name on the command line.
func (i Input) Flag() string { return flagOf(i.Name) }

func flagOf(name string) string { return "--" + strings.ReplaceAll(name, "_", "-") }

func (i Input) validate() error {
	if !inputName.MatchString(i.Name) {
		return failure.Usage("%s: an input cannot be named %q", i.Source, i.Name).Try("use small letters, digits and _")
	}
	if !slices.Contains(inputTypes, cmp.Or(i.Type, stringType)) {
		return failure.Usage("%s: unknown type %q", i.Source, i.Type).Try("%s", text.Suggest(i.Type, inputTypes))
	}
	if _, err := regexp.Compile(i.Pattern); err != nil {
		return failure.Usage("%s: %w", i.Source, err).Try("mend the pattern")
	}
	return nil
}

func (i Input) check(value string) error {
	_, notInt := strconv.Atoi(value)
	_, notBool := strconv.ParseBool(value)
	switch {
	case value == "":
	case i.Type == intType && notInt != nil:
		return failure.Usage("%s must be a whole number, not %q", i.Flag(), value)
	case i.Type == boolType && notBool != nil:
		return failure.Usage("%s must be true or false, not %q", i.Flag(), value)
	case len(i.Choices) > 0 && !slices.Contains(i.Choices, value):
		return failure.Usage("unknown %s %q", i.Flag(), value).Try("%s", text.Suggest(value, i.Choices))
	case !regexp.MustCompile(i.Pattern).MatchString(value):
		return failure.Usage("%s %q does not match %s", i.Flag(), value, i.Pattern).Try("give %s", cmp.Or(i.Help, "another value"))
	}
	return nil
}

func (p *Profile) input(name string) *Input {
	for _, input := range p.Inputs {
		if input.Name == name {
			if name == scopeInput && len(input.Choices) == 0 {
				input.Choices = p.ScopeNames()
			}
			return &input
		}
	}
	return nil
}

// values returns each input as typed, or else as the project or the profile has it.
func (p *Profile) values(request Request) (map[string]string, error) {
	var flags []string
	values := map[string]string{}
	for _, input := range p.Inputs {
		if request.bare[input.Name] && input.Type != boolType {
			return nil, failure.Usage("%s needs a value", input.Flag()).Try("give it %s", cmp.Or(input.Help, "one"))
		}
		flags = append(flags, input.Flag())
		values[input.Name] = cmp.Or(strings.TrimSpace(request.Given[input.Name]), request.Config.Inputs[input.Name], input.Default)
		if err := p.input(input.Name).check(values[input.Name]); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(request.Given)) {
		if p.input(name) != nil {
			continue
		}
		unknown := failure.Usage("unknown flag %s, and the profile %s has no such input", flagOf(name), p.Name)
		if nearest := text.Nearest(flagOf(name), slices.Concat(flags, request.OtherFlags)); nearest != "" {
			return nil, unknown.Try("did you mean %s?", nearest)
		}
		return nil, unknown.Try("see pawl profiles %s", p.Name)
	}
	return values, nil
}

func (p *Profile) checkRequired(values map[string]string) error {
	for _, input := range p.Inputs {
		if values[input.Name] == "" && (input.Required || input.Name == scopeInput && len(p.Scopes) > 0) {
			return p.missing(input)
		}
	}
	return nil
}

func (p *Profile) missing(input Input) error {
	return failure.Usage("the profile %s needs %s", p.Name, input.Flag()).Try("give it %s", cmp.Or(input.Help, "a value"))
}
