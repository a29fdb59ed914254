package agents

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/modeltest"
)

// A tool is one way to run one program. $URL stands for the model's address, and $HOME for the home that holds files.
type tool struct {
	name      string
	args, env []string
	files     map[string]string
	// script is given the absolute path of the file to fix.
	script func(path string) modeltest.Script
}

// shortPrompt replaces the system prompt of a trimmed CLI, from $HOME/system.md.
const shortPrompt = "Fix the finding with the smallest edit."

var done = modeltest.Say("Done.")

func tools(pawlBinary string) []tool {
	pawl := tool{
		name: "pawl", args: []string{pawlBinary, "fix", "--model", "anthropic", "--apply"},
		env: []string{"ANTHROPIC_BASE_URL=$URL", "ANTHROPIC_API_KEY=made-up"},
		script: func(string) modeltest.Script {
			return modeltest.Turns(modeltest.Calls(
				"edit_file", arguments("path", file, "old_text", oldLine, "new_text", newLine), "complete", arguments("summary", "Done.")))
		},
	}
	trimmedGemini := gemini.trimmed("-m gemini-3.8-flash")
	trimmedGemini.env = append(slices.Clone(gemini.env), "GEMINI_SYSTEM_MD=$HOME/system.md")
	trimmedGemini.files = geminiSettings(`, "tools": {"core": ["read_file", "replace"]}, "skills": {"enabled": false},
		"experimental": {"enableAgents": false}, "context": {"includeDirectoryTree": false}`)
	return []tool{
		pawl,
		claude, claude.trimmed("--bare --system-prompt-file $HOME/system.md --tools Read,Edit"),
		codex, codex.trimmed(`-c model_instructions_file=$HOME/system.md -c skills.include_instructions=false
			-c include_environment_context=false -c include_permissions_instructions=false -c include_collaboration_mode_instructions=false
			-c web_search=disabled -c agents.enabled=false --disable shell_tool --disable view_image --disable goals
			--disable sleep_tool --disable apps --disable plugins`),
		gemini, trimmedGemini,
	}
}

// trimmed is the tool with flags that leave it little more than a way to edit.
func (t tool) trimmed(flags string) tool {
	t.name, t.args = t.name+", trimmed", slices.Concat(t.args, strings.Fields(flags))
	return t
}

var claude = tool{
	name: "Claude Code", args: strings.Fields("claude -p --no-session-persistence --permission-mode acceptEdits"),
	env: []string{"ANTHROPIC_BASE_URL=$URL", "ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0"},
	script: func(path string) modeltest.Script {
		// It edits no file that it has not read.
		return modeltest.Turns(modeltest.Calls(
			"Read", arguments("file_path", path), "Edit", arguments("file_path", path, "old_string", oldLine, "new_string", newLine)), done)
	},
}

var codex = tool{
	name: "Codex", args: strings.Fields("codex exec --ephemeral -s workspace-write -c approval_policy=never"),
	env: []string{"MOCK_KEY=made-up"},
	files: map[string]string{".codex/config.toml": `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
model_providers.mock = {name = "mock", base_url = "$URL/v1", env_key = "MOCK_KEY", wire_api = "responses"}
`},
	script: func(string) modeltest.Script {
		patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", file, oldLine, newLine)
		edit := modeltest.Calls("exec", fmt.Sprintf("text(await tools.apply_patch(%q))", patch))
		edit.Freeform = true
		return modeltest.Turns(edit, done)
	},
}

var gemini = tool{
	name: "Gemini CLI", args: strings.Fields("gemini --skip-trust -o json --approval-mode auto_edit"),
	env:   []string{"GOOGLE_GEMINI_BASE_URL=$URL", "GEMINI_API_KEY=made-up"},
	files: geminiSettings(""),
	script: func(path string) modeltest.Script {
		turns := modeltest.Turns(modeltest.Calls(
			"replace", arguments("file_path", path, "instruction", "Log.", "old_string", oldLine, "new_string", newLine)), done)
		return func(r modeltest.Request) modeltest.Reply {
			if len(r.Tools) == 0 {
				// With no model named, it first asks which one to use.
				return modeltest.Say(`{"complexity_reasoning": "One line.", "complexity_score": 1}`)
			}
			return turns(r)
		}
	},
}

func geminiSettings(more string) map[string]string {
	return map[string]string{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}},
		"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}` + more + "}"}
}

// arguments makes a JSON object of name, value, name, value...
func arguments(pairs ...string) string {
	fields := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		fields[pair[0]] = pair[1]
	}
	encoded, _ := json.Marshal(fields) // Strings always marshal.
	return string(encoded)
}
