//go:build linux

package cancel

import (
	"path/filepath"
	"testing"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/testkit"
)

// pageReader is a command provider that clicks its way to the end.
const pageReader = `#!/bin/sh
ref=$(grep -E '(link "Cancel membership|button "Finish).*ref=' | tail -n 1 | sed 's/.*ref=\([[:alnum:]]*\).*/\1/')
if [ -n "$ref" ]; then
  echo '<tool_call>{"name": "browser_click", "arguments": {"target": "'"$ref"'"}}</tool_call>'
else
  echo '<tool_call>{"name": "complete_task", "arguments": {"status": "success", "reason": "Done."}}</tool_call>'
fi
`

func TestEveryProvider(t *testing.T) {
	programs := map[string][]string{
		"anthropic": nil, "gemini": nil, "responses": nil, "ollama": nil, "script": nil,
		"claude-code": {"claude"}, "codex": {"codex"}, "gemini-cli:gemini-3.8-flash": {"gemini"},
	}
	specs := map[string]string{}
	for spec := range programs {
		specs[spec] = spec
	}
	each(t, specs, nil, func(t *testing.T, spec string) {
		testkit.Need(t, programs[spec]...)
		s, u := newSite(t, finishForm), newUser(t).withModel(plan(leave, finish, claim))
		testkit.Write(t, u.home, map[string]string{
			"reader.sh":                pageReader,
			".config/pawl/config.yaml": "providers: {responses: {type: openai, api: responses}, script: {command: " + filepath.Join(u.home, "reader.sh") + "}}",
		})
		u.env = append(u.env, "ANTHROPIC_BASE_URL="+u.model.URL, "GOOGLE_GEMINI_BASE_URL="+u.model.URL, "OLLAMA_HOST="+u.model.URL,
			"ANTHROPIC_API_KEY=made-up", "GEMINI_API_KEY=made-up", "OPENAI_API_KEY=made-up")
		u.run("y", "cancel", s.file(), "--auto", "--model", spec).is(cancel.Completed, 0).asked(1)
		s.received("POST /cancel")
	})
}
