package agent

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/pawl/pawl/provider"
)

var box = toolbox{
	{
		Tool: provider.Tool{Name: "edit_file", Parameters: json.RawMessage(`{"properties":{"path":{"type":"string"},"line":{"type":"integer"},
			"text":{"type":"string"},"tags":{"type":"array"},"all":{"type":"boolean"}}}`)},
		Aliases: []string{"edit"}, ParameterAliases: map[string]string{"file_path": "path"},
	},
	{Tool: provider.Tool{Name: "complete"}, Aliases: []string{"done"}},
}

func TestNearlyRightNames(t *testing.T) {
	for _, name := range []string{"editFile", "Edit-File", "functions.edit_file", "mcp__pawl__edit_file", "edit"} {
		if _, call, err := box.repair(provider.Call{Name: name}); err != nil || call.Name != "edit_file" {
			t.Errorf("%s became %+v, %v", name, call, err)
		}
	}
	for _, name := range []string{"", "edit_files", "incomplete"} {
		if _, call, err := box.repair(provider.Call{Name: name}); err == nil {
			t.Errorf("%q became %+v", name, call)
		}
	}
}

func TestNearlyRightArguments(t *testing.T) {
	const refused = ""
	for written, want := range map[string]string{
		`null`:                                   `{}`,
		`{path: 'it\'s "a"', all: True, }`:       `{"all":true,"path":"it's \"a\""}`,
		"{\"text\": \"a\n\tb \\d \\u00e9\"}":     `{"text":"a\n\tb \\d é"}`,
		"```json\n{\"path\": \"a\"}\n```":        `{"path":"a"}`,
		`{"path": "a"}}`:                         `{"path":"a"}`,
		`"{\"path\": \"a\"}"`:                    `{"path":"a"}`,
		`{"arguments": {"path": "a"}}`:           `{"path":"a"}`,
		`{"filePath": "a", "other": 1}`:          `{"other":1,"path":"a"}`,
		`{"file_path": "a", "path": "b"}`:        `{"file_path":"a","path":"b"}`,
		`{"line": " 12", "all": "false"}`:        `{"all":false,"line":12}`,
		`{"line": 12.0, "path": null}`:           `{"line":12}`,
		`{"line": "", "tags": ""}`:               `{"tags":[]}`,
		`{"line": "NaN"}`:                        `{"line":"NaN"}`,
		`{"text": ["a", "b"], "path": 7}`:        `{"path":"7","text":"a\nb"}`,
		`{"tags": "one"}`:                        `{"tags":["one"]}`,
		`{"tags": "[\"one\", \"two\"]"}`:         `{"tags":["one","two"]}`,
		`{"path": "a", "text": "half of a fi`:    refused,
		`{"path": "a", "text": "whole"`:          refused,
		`{"text": "say "hello" twice"}`:          refused,
		`{"path": "a"}{"path": "b"}`:             refused,
		`a.go`:                                   refused,
		`{"tags":` + strings.Repeat("[", 10_000): refused,
	} {
		_, call, err := box.repair(provider.Call{Name: "edit_file", Arguments: written})
		if (err != nil) != (want == refused) || err == nil && call.Arguments != want {
			t.Errorf("%.80s became %.80s, %v; want %s", written, call.Arguments, err, want)
		}
	}
}

func written(reply string, mayBeAnswer bool) string {
	var found []string
	for _, call := range box.writtenCalls(reply, mayBeAnswer) {
		if _, call, err := box.repair(call); err == nil {
			found = append(found, call.Name+call.Arguments)
		} else {
			found = append(found, "bad "+call.Name)
		}
	}
	return strings.Join(found, " ")
}

func TestCallsWrittenAsText(t *testing.T) {
	const (
		edit, done = `{"name": "edit_file", "arguments": {"path": "a"}}`, `{"name": "complete", "arguments": {}}`
		one, both  = `edit_file{"path":"a"}`, `edit_file{"path":"a"} complete{}`
	)
	for _, c := range []struct{ reply, asCalls, asAnswer string }{
		{"I will.\n<tool_call>\n" + edit + "\n</tool_call>\n<tool_call>" + done + "</tool_call>", both, both},
		{"<tool_call>[" + edit + ",\n" + done + "]</tool_call>", both, both},
		{"[TOOL_CALLS] [" + edit + ", " + done + "]", both, both},
		{`<|python_tag|>{"name": "edit_file", "parameters": {"path": "a"}}`, one, one},
		{"```json\n[" + edit + ", " + done + "]\n```", both, both},
		{`{"type": "function", "function": {"name": "edit_file", "arguments": "{\"path\": \"a\"}"}}`, one, one},
		{`{"action": "edit", "path": "a"}`, one, one},
		{"edit_file(path='a')\ncomplete()", both, both},
		{`edit_file({"path": "a"})`, one, one},
		{`edit_file: {"path": "a"}`, one, one},
		{"<function=edit_file>\n<parameter=path>\na\n</parameter>\n</function>", one, one},
		{`<invoke name="edit_file"><parameter name="path">a</parameter></invoke>`, one, one},
		{`<function=edit_file>{"path": "a"}</function>`, one, one},
		{"<think>perhaps " + done + "</think>" + edit, one, one},
		{"Here is the call: " + edit, one, ""},
		{"Not " + done + " yet.\n<tool_call>" + edit + "</tool_call>", one, one},
		{`<tool_call>{"name": "edit_file", "arguments": {"path": "a}}</tool_call>`, "bad edit_file", "bad edit_file"},
		{`<tool_call>{"name": "launch"}</tool_call>`, "bad launch", "bad launch"},
		{`<tool_call>[` + edit + `, {"name": "complete", "arguments": {"properties": {}}]</tool_call>`, both, both},
		{`<tool_call>[{"name": "edit_file", "arguments": {"path": "a"}]`, "bad edit_file", "bad edit_file"},
		{"The work is complete.", "", ""},
		{`{"name": "my-package", "version": 1}`, "", ""},
		{"```go\nfunc f() {\n\tdone()\n\tComplete()\n\tcomplete(x)\n}\n```", "", ""},
		{"<function=edit_file><parameter=path>a", "", ""},
		{"<think>" + done, "", ""},
	} {
		if asCalls, asAnswer := written(c.reply, false), written(c.reply, true); asCalls != c.asCalls || asAnswer != c.asAnswer {
			t.Errorf("%s\ngave %q, and where it may be an answer %q", c.reply, asCalls, asAnswer)
		}
	}
}

// What is valid JSON must mean to the lenient parser just what it means to the strict one.
func FuzzLenientParser(f *testing.F) {
	for _, seed := range []string{`{"a": [1e3, -0.5, null, "\ud83d\ude00\\'"]}`, `{a: 'b', }`, `(a=True)`, `"\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		value, rest, ok := parseLenient(source)
		if _, err := json.Marshal(value); !strings.HasSuffix(source, rest) || ok && err != nil {
			t.Fatalf("got %v and the rest %q: %v", value, rest, err)
		}
		var strict any
		decoder := json.NewDecoder(bytes.NewReader([]byte(source)))
		decoder.UseNumber()
		shallow := strings.Count(source, "[")+strings.Count(source, "{") <= maxNesting
		if shallow && json.Valid([]byte(source)) && decoder.Decode(&strict) == nil && (!ok || !reflect.DeepEqual(value, strict)) {
			t.Fatalf("got %#v, want %#v", value, strict)
		}
	})
}

func FuzzWrittenCalls(f *testing.F) {
	for _, seed := range []string{`<tool_call>[{"name":"edit","line":"1"},{"name":`, "edit_file({path:'a'})", "<function=done></function>", "x {"} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, reply string, mayBeAnswer bool) {
		for _, call := range box.writtenCalls(reply, mayBeAnswer) {
			_, call, err := box.repair(call)
			if err == nil && (!strings.HasPrefix(call.Arguments, "{") || !json.Valid([]byte(call.Arguments))) {
				t.Errorf("a tool would get %q", call.Arguments)
			}
		}
	})
}
