package codetools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/provider"
)

// The JSON Schemas of parameters.
const (
	aString  = `{"type":"string"}`
	aNumber  = `{"type":"integer"}`
	aSwitch  = `{"type":"boolean"}`
	aList    = `{"type":"array","items":{"type":"string"}}`
	aSearch  = `{"type":"string","enum":["regex","semantic"]}`
	optional = "?"
)

// parameterAliases are the names that models have learnt from other tools.
var parameterAliases = map[string][]string{
	"path":         {"file_path", "file", "filename", "test_path"},
	"start_line":   {"start", "line", "line_start", "from_line", "line_number"},
	"end_line":     {"end", "line_end", "to_line"},
	"content":      {"contents", "text", "file_text", "new_content"},
	"new_content":  {"content"},
	"old_text":     {"old_string", "old_str", "old", "old_content", "search"},
	"new_text":     {"new_string", "new_str", "new", "replace", "replacement"},
	"pattern":      {"query", "regex"},
	"search_type":  {"type", "mode"},
	"file_pattern": {"glob", "include", "path"},
	"max_results":  {"limit"},
	"summary":      {"message", "reason"},
	"reason":       {"message", "summary"},
}

var toolAliases = map[string][]string{
	"read_file":   {"read", "view_file", "open_file"},
	"write_file":  {"write", "create_file"},
	"edit_file":   {"edit", "str_replace", "replace", "replace_lines"},
	"search_code": {"search", "grep"},
	"run_check":   {"run_checks", "run_linter"},
	"run_tests":   {"run_test"},
	"complete":    {"done", "finish", "complete_task"},
}

// Tools returns the ten tools. Every byte of their text is sent with every request.
func (s *Session) Tools() []agent.Tool {
	return append(s.ReadingTools(),
		define(s, s.editFile, "edit_file",
			"Replace old_text, which must occur once, with new_text. Or replace lines start_line to end_line with new_content.",
			"path", aString, "old_text?", aString, "new_text?", aString, "start_line?", aNumber, "end_line?", aNumber, "new_content?", aString),
		define(s, s.writeFile, "write_file", "Create or overwrite a whole file.", "path", aString, "content", aString),
		recorded(define(s, s.runCheck, "run_check", "Run the linters on your edits.", "path?", aString)),
		recorded(define(s, s.runTests, "run_tests", "Run the tests on your edits.", "path?", aString)),
		define(s, s.complete, ToolComplete, `Submit your edits. In left, list any finding that should stay, as "LINE: why" or "LINE: wrong: why".`,
			"summary", aString, "left?", aList),
		define(s, s.escalate, ToolEscalate, "Stop: a person must decide.", "reason", aString, "suggestions?", aList),
		define(s, s.cannotFix, ToolCannotFix, "Stop: it cannot be done, or the finding is wrong: false or by design.",
			"reason", aString, "finding_is_wrong?", aSwitch, "constraints?", aList, "alternatives?", aList),
	)
}

// ReadingTools returns the tools that only look: read_file, search_code and load_context.
func (s *Session) ReadingTools() []agent.Tool {
	load := define(s, s.loadContext, "load_context", "Keep a file in view for the rest of the task.", "path", aString)
	load.View = s.loadedFiles
	return []agent.Tool{
		define(s, s.readFile, "read_file", "Read a file, with line numbers.", "path", aString, "start_line?", aNumber, "end_line?", aNumber),
		recorded(define(s, s.searchCode, "search_code", "Search the project by regex or by meaning. file_pattern is a glob.",
			"pattern", aString, "search_type?", aSearch, "file_pattern?", aString, "max_results?", aNumber)),
		load,
	}
}

func recorded(tool agent.Tool) agent.Tool {
	tool.Recorded = true
	return tool
}

// define makes a tool of a handler. Parameters come as name, schema, name, schema...
func define[A any](s *Session, handle func(context.Context, A) (agent.Result, error), name, description string, parameters ...string) agent.Tool {
	tool := agent.Tool{Aliases: toolAliases[name], ParameterAliases: map[string]string{}}
	var properties, required []string
	for pair := range slices.Chunk(parameters, 2) {
		parameter, isOptional := strings.CutSuffix(pair[0], optional)
		properties = append(properties, fmt.Sprintf("%q:%s", parameter, pair[1]))
		if !isOptional {
			required = append(required, fmt.Sprintf("%q", parameter))
		}
		for _, alias := range parameterAliases[parameter] {
			tool.ParameterAliases[alias] = parameter
		}
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + "}"
	if required != nil {
		schema += `,"required":[` + strings.Join(required, ",") + "]"
	}
	tool.Tool = provider.Tool{Name: name, Description: description, Parameters: json.RawMessage(schema + "}")}
	tool.Run = func(ctx context.Context, encoded json.RawMessage) agent.Result {
		s.beginTurn(agent.TurnOf(ctx))
		var arguments A
		if err := json.Unmarshal(encoded, &arguments); err != nil {
			return agent.Fail("%s: %s", name, describeBadArguments(err))
		}
		result, err := handle(ctx, arguments)
		if err != nil {
			return agent.Fail("%v", err)
		}
		return result
	}
	return tool
}

func describeBadArguments(err error) string {
	wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok || wrongType.Field == "" {
		return "the arguments must be a JSON object"
	}
	wanted := map[reflect.Kind]string{reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.String: "a string", reflect.Slice: "a list of strings"}
	return fmt.Sprintf("%s must be %s", wrongType.Field, wanted[wrongType.Type.Kind()])
}
