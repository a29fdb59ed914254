package agentcli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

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
}

const geminiToolPrefix = "mcp_" + serverName + "_"

func prepareGemini(l *launch) error {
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
	// As the folder's settings, these come above the user's and below an administrator's.
	return writeJSON(filepath.Join(l.dir, workFolder, ".gemini", "settings.json"), settings)
}

// geminiSignedOut reports that Gemini CLI has never been set up. It has no command that says so.
func geminiSignedOut(l *launch, _ string) bool {
	chosen := l.getenv("GOOGLE_GENAI_USE_GCA") + l.getenv("GOOGLE_GENAI_USE_VERTEXAI") + l.getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
	folder := filepath.Join(l.home("GEMINI_CLI_HOME", ""), ".gemini")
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
		a.usage = provider.Usage{
			InputTokens:  int(stats.Get("input_tokens").Int()),
			OutputTokens: int(stats.Get("output_tokens").Int()),
			CachedTokens: int(stats.Get("cached").Int()),
		}
	}
}
