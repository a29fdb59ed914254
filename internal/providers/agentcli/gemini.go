package agentcli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/provider"
)

var gemini = &cli{
	name: "gemini-cli", title: "Gemini CLI", program: "gemini", npm: "@google/gemini-cli", signIn: "gemini and sign in",
	keyEnv: "GEMINI_API_KEY", urlEnv: "GOOGLE_GEMINI_BASE_URL",
	env: strings.Fields(`GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_SETTINGS_PATH GEMINI_MODEL GOOGLE_API_KEY GOOGLE_GENAI_USE_GCA GOOGLE_GENAI_USE_VERTEXAI
		GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION GOOGLE_APPLICATION_CREDENTIALS`),
	status:      []string{"--version"},
	signedOut:   geminiSignedOut,
	callsAtOnce: true, exitsWithStatus: true,
	prepare: prepareGemini,
	read:    readGemini,
	readLog: readGeminiLog,
}

const geminiToolPrefix = "mcp_" + serverName + "_"

func prepareGemini(_ context.Context, l *launch) error {
	l.args = append(l.args, "--output-format", "stream-json", "--skip-trust", "--approval-mode", "default",
		"--extensions", "none", "--allowed-mcp-server-names", serverName)
	if l.config.Model != "" {
		l.args = append(l.args, "--model", l.config.Model)
	}
	l.env = append(l.env, "GEMINI_SYSTEM_MD="+l.systemFile, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true")
	settings := object{
		"general":      object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
		"privacy":      object{"usageStatisticsEnabled": false},
		"context":      object{"includeDirectoryTree": false},
		"tools":        object{"core": []string{geminiToolPrefix + "*"}, "sandbox": false},
		"skills":       object{"enabled": false},
		"hooksConfig":  object{"enabled": false},
		"experimental": object{"enableAgents": false},
	}
	if l.getenv("GOOGLE_GEMINI_BASE_URL") != "" && l.getenv("GEMINI_API_KEY") != "" {
		// Left to choose, it takes the address for a gateway, and then refuses to run.
		settings["security"] = object{"auth": object{"selectedType": "gemini-api-key"}}
	}
	if l.toolsURL != "" {
		settings["mcpServers"] = object{serverName: object{
			"httpUrl": l.toolsURL, "headers": object{"Authorization": "Bearer ${" + tokenEnv + "}"},
			"trust": true, "timeout": toolTimeout.Milliseconds(),
		}}
	}
	// Where the user sends its telemetry elsewhere, that stays so.
	own, _ := os.ReadFile(filepath.Join(geminiHome(l), ".gemini", "settings.json"))
	if l.collectorURL != "" && !gjson.GetBytes(own, "telemetry.enabled").Bool() {
		settings["telemetry"] = object{
			"enabled": true, "target": "local", "otlpProtocol": "http", "otlpEndpoint": l.collectorURL, "outfile": "", "logPrompts": false,
			"otlpHeaders": object{"Authorization": "Bearer ${" + tokenEnv + "}"},
		}
		l.usageLag = 3 * time.Second // It sends once a second.
	}
	// As the folder's settings, these come above the user's and below an administrator's.
	folder := filepath.Join(l.dir, workFolder, ".gemini")
	return errors.Join(writeJSON(filepath.Join(folder, "settings.json"), settings), pinEnvFile(geminiHome(l), filepath.Join(folder, ".env")))
}

func geminiHome(l *launch) string { return l.home("GEMINI_CLI_HOME", "") }

// pinEnvFile makes path the user's own .env file, or an empty one. Gemini CLI loads the first that it meets on
// the way up from its folder, and one in the shared temporary folder could give the key another address.
func pinEnvFile(home, path string) error {
	for _, own := range []string{filepath.Join(home, ".gemini", ".env"), filepath.Join(home, ".env")} {
		if content, err := os.ReadFile(own); err == nil {
			if os.Symlink(own, path) == nil {
				return nil
			}
			return os.WriteFile(path, content, 0o600) // Windows may allow no links.
		}
	}
	return os.WriteFile(path, nil, 0o600)
}

// geminiSignedOut reports that Gemini CLI has never been set up. It has no command that says so.
func geminiSignedOut(l *launch, _ string) bool {
	chosen := l.getenv("GOOGLE_GENAI_USE_GCA") + l.getenv("GOOGLE_GENAI_USE_VERTEXAI") + l.getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
	folder := filepath.Join(geminiHome(l), ".gemini")
	for _, name := range []string{"settings.json", ".env"} {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return false
		}
	}
	return chosen == "" && len(l.config.Command) == 0
}

func readGemini(event gjson.Result, a *account) {
	switch event.Get("type").Str {
	case "message":
		if event.Get("role").Str == "assistant" {
			a.text += event.Get("content").Str
		}
	case "tool_use":
		name := strings.TrimPrefix(event.Get("tool_name").Str, geminiToolPrefix)
		a.text, a.announced = "", append(a.announced, newCall(name, event.Get("parameters").Raw))
	case "error":
		a.failure = event.Get("message").Str
	case "result":
		stats := event.Get("stats")
		a.finished, a.failure = true, cmp.Or(event.Get("error.message").Str, a.failure, "it gave no reason")
		if event.Get("status").Str == "success" {
			a.failure = ""
		}
		switch {
		case strings.Contains(a.failure, "response was blocked"):
			a.stop = provider.Refusal
		case strings.Contains(a.failure, "response was truncated"):
			a.stop = provider.CutOff
		}
		a.total = provider.Usage{
			InputTokens: int(stats.Get("input_tokens").Int()),
			// Its output_tokens leave the thoughts out.
			OutputTokens: int(max(stats.Get("output_tokens").Int(), stats.Get("total_tokens").Int()-stats.Get("input_tokens").Int())),
			CachedTokens: int(stats.Get("cached").Int()),
		}
	}
}

func readGeminiLog(record logRecord, a *account) {
	if record.attribute("event.name").Str != "gemini_cli.api_response" {
		return
	}
	add(&a.usage, provider.Usage{
		InputTokens:  record.count("input_token_count") + record.count("tool_token_count"),
		OutputTokens: record.count("output_token_count") + record.count("thoughts_token_count"),
		CachedTokens: record.count("cached_content_token_count"),
	})
	// It also asks a model for other things, such as which model to use.
	if cmp.Or(record.attribute("role").Str, "main") == "main" {
		a.replies++
	}
}
