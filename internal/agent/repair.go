package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/provider"
)

// argumentKeys are the keys under which models put a call's arguments.
var argumentKeys = []string{"arguments", "parameters", "args", "input", "params", "properties"}

type toolbox []Tool

func (b toolbox) definitions() (definitions []provider.Tool) {
	for _, tool := range b {
		definitions = append(definitions, tool.Tool)
	}
	return definitions
}

func (b toolbox) names() (names []string) {
	for _, tool := range b {
		names = append(names, tool.Name)
	}
	return names
}

func (b toolbox) views() (view string) {
	for _, tool := range b {
		if tool.View != nil {
			view = paragraphs(view, tool.View())
		}
	}
	return view
}

// find allows for another case or separator, an alias, and a namespace as in "functions.read_file".
func (b toolbox) find(name string) *Tool {
	name = name[strings.LastIndexAny(name, ".:/")+1:]
	if i := strings.LastIndex(name, "__"); i >= 0 {
		name = name[i+len("__"):]
	}
	same := func(other string) bool { return folded(other) == folded(name) }
	for i, tool := range b {
		if same(tool.Name) || slices.ContainsFunc(tool.Aliases, same) {
			return &b[i]
		}
	}
	return nil
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func folded(name string) string { return strings.ToLower(separators.Replace(name)) }

// repair mends a call whose meaning is plain. The error tells the model about any other.
func (b toolbox) repair(call provider.Call) (*Tool, provider.Call, error) {
	tool := b.find(call.Name)
	if tool == nil {
		return nil, call, fmt.Errorf("unknown tool %q; the tools are %s", text.Clip(call.Name, 80), strings.Join(b.names(), ", "))
	}
	call.Name = tool.Name
	arguments, ok := parseArguments(call.Arguments)
	if !ok {
		return nil, call, fmt.Errorf("the arguments of %s are not a valid JSON object; send the call again", tool.Name)
	}
	call.Arguments = string(encode(tool.conform(arguments)))
	return tool, call, nil
}

func parseArguments(source string) (map[string]any, bool) {
	source = strings.TrimSpace(source)
	if source == "" || source == "null" {
		return map[string]any{}, true
	}
	var inner string
	if json.Unmarshal([]byte(source), &inner) == nil {
		return parseArguments(inner)
	}
	start := strings.IndexByte(source, '{')
	if start < 0 {
		return nil, false
	}
	value, rest, ok := parseLenient(source[start:])
	object, _ := value.(map[string]any)
	// More text may be a second call, or mean that a quote ended the object too early.
	return object, ok && strings.Trim(rest, "`}]; \t\r\n") == ""
}

// conform gives arguments the names and types of the tool's schema. Unknown ones stay.
func (t *Tool) conform(arguments map[string]any) map[string]any {
	var schema struct {
		Properties map[string]struct {
			Type any `json:"type"`
		} `json:"properties"`
	}
	_ = json.Unmarshal(t.Parameters, &schema) // With no schema to read, nothing is changed.
	names := map[string]string{}
	for alias, name := range t.ParameterAliases {
		names[folded(alias)] = name
	}
	for name := range schema.Properties {
		names[folded(name)] = name
	}
	for _, key := range argumentKeys {
		if inner, ok := arguments[key].(map[string]any); ok && names[key] == "" && len(arguments) <= 2 {
			arguments = inner
		}
	}
	conformed := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		name := names[folded(key)]
		if name == "" || name != key && arguments[name] != nil {
			name = key
		}
		if value := convert(arguments[key], schema.Properties[name].Type); value != nil {
			conformed[name] = value
		}
	}
	return conformed
}

// convert returns value as the wanted JSON type where nothing is lost by it. Nil means absent.
func convert(value, wanted any) any {
	if value == nil {
		return nil
	}
	literal := strings.TrimSpace(fmt.Sprint(value))
	switch wanted {
	case "integer", "number":
		if literal == "" {
			return nil
		}
		if number, err := strconv.ParseFloat(literal, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return number
		}
	case "boolean":
		if truth, err := strconv.ParseBool(literal); err == nil {
			return truth
		}
	case "string":
		return asText(value)
	case "array":
		return asList(value)
	}
	return value
}

func asText(value any) any {
	switch value := value.(type) {
	case json.Number:
		return value.String()
	case []any:
		var lines []string
		if json.Unmarshal(encode(value), &lines) == nil {
			return strings.Join(lines, "\n")
		}
	}
	return value
}

func asList(value any) any {
	single, ok := value.(string)
	if !ok {
		return value
	}
	var list []any
	if single == "" || json.Unmarshal([]byte(single), &list) == nil {
		return append([]any{}, list...)
	}
	return []any{single}
}
