package agentcli

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/provider"
)

var codex = &cli{
	name: "codex", title: "Codex", program: "codex", npm: "@openai/codex", signIn: "codex login",
	keyEnv: "OPENAI_API_KEY", urlEnv: "OPENAI_BASE_URL",
	env:       []string{"CODEX_HOME", "CODEX_API_KEY"},
	status:    []string{"login", "status"},
	signedOut: codexSignedOut,
	prepare:   prepareCodex,
	read:      readCodex,
	readLog:   readCodexLog,
}

// codexFeaturesOff are its own tools and hooks. Set through -c, a name that a version lacks does no harm.
var codexFeaturesOff = strings.Fields(`shell_tool unified_exec view_image goals sleep_tool apps plugins hooks multi_agent
	browser_use computer_use image_generation tool_suggest shell_snapshot unbounded_connection_retries`)

func prepareCodex(ctx context.Context, l *launch) error {
	settings := object{
		"model_instructions_file": l.systemFile, "approval_policy": "never", "web_search": "disabled",
		"project_doc_max_bytes": 0, "skills.include_instructions": false, "agents.enabled": false,
		"include_environment_context": false, "include_permissions_instructions": false,
		"include_collaboration_mode_instructions": false, "check_for_update_on_startup": false, "analytics.enabled": false,
		"tools.experimental_request_user_input.enabled": false,
	}
	for _, feature := range codexFeaturesOff {
		settings["features."+feature] = false
	}
	own := readCodexConfig(l)
	for name := range own.Servers {
		settings["mcp_servers."+name+".enabled"] = false
	}
	chooseCodexServer(l, own, settings)
	// With these settings, it asks the right server for the catalog.
	if catalog := plainCatalog(ctx, l, codexFlags(settings)); catalog != "" {
		settings["model_catalog_json"] = catalog
	}
	// Where the user sends its telemetry elsewhere, that stays so.
	if l.collectorURL != "" && (own.Telemetry.Exporter == nil || own.Telemetry.Exporter == "none") {
		settings["otel.exporter.otlp-http.endpoint"], settings["otel.exporter.otlp-http.protocol"] = l.collectorURL+"/v1/logs", "json"
		l.env = append(l.env, "OTEL_EXPORTER_OTLP_LOGS_HEADERS=Authorization=Bearer%20"+l.getenv(tokenEnv), "OTEL_BLRP_SCHEDULE_DELAY=20")
		l.usageLag = time.Second
	}
	if l.toolsURL != "" {
		// The user may have given Codex a server named pawl already.
		const server = "mcp_servers." + serverName + "_task."
		maps.Copy(settings, object{
			server + "url": l.toolsURL, server + "bearer_token_env_var": tokenEnv, server + "required": true,
			server + "default_tools_approval_mode": "approve", server + "tool_timeout_sec": toolTimeout.Seconds(),
			// Otherwise the model would have to search for the tools, and call them from JavaScript.
			server + "omit_tools_from": []string{"code_mode", "deferred"},
		})
	}
	l.args = append(l.args, "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only")
	if l.config.Model != "" {
		l.args = append(l.args, "--model", l.config.Model)
	}
	l.args = append(append(l.args, codexFlags(settings)...), "-")
	return nil
}

func codexFlags(settings object) (flags []string) {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		value, _ := json.Marshal(settings[name]) // They are scalars and lists, which TOML spells as JSON does.
		flags = append(flags, "-c", name+"="+string(value))
	}
	return flags
}

// chooseCodexServer follows the user's Codex config, or else OPENAI_BASE_URL,
// which Codex would ignore while still sending the key that was set for it.
func chooseCodexServer(l *launch, own codexConfig, settings object) {
	name := own.Provider
	chosen, custom := own.Providers[name]
	switch address := l.getenv("OPENAI_BASE_URL"); {
	case custom && l.config.BaseURL == "":
		l.env = slices.AppendSeq(l.env, maps.Values(chosen.HeaderEnv))
		if chosen.KeyEnv != "OPENAI_API_KEY" {
			l.env = append(l.env, chosen.KeyEnv, "OPENAI_API_KEY=")
		}
	case address != "":
		name = serverName
		settings["model_provider"], settings["model_providers.pawl.name"] = name, name
		settings["model_providers.pawl.base_url"] = address
		for _, variable := range []string{"OPENAI_API_KEY", "CODEX_API_KEY"} {
			if l.getenv(variable) != "" {
				settings["model_providers.pawl.env_key"] = variable
			}
		}
	default:
		if l.config.KeyEnv != "" {
			l.env = append(l.env, "CODEX_API_KEY="+l.getenv("OPENAI_API_KEY"))
		}
		return // Its built-in provider cannot be told not to retry.
	}
	settings["model_providers."+name+".request_max_retries"] = 0
	settings["model_providers."+name+".stream_max_retries"] = 0
}

// codexConfig is the part of the user's config.toml that pawl must allow for.
type codexConfig struct {
	Provider  string                 `toml:"model_provider"`
	Servers   map[string]any         `toml:"mcp_servers"`
	Telemetry struct{ Exporter any } `toml:"otel"`
	Providers map[string]struct {
		KeyEnv    string            `toml:"env_key"`
		HeaderEnv map[string]string `toml:"env_http_headers"`
	} `toml:"model_providers"`
}

func readCodexConfig(l *launch) (own codexConfig) {
	// Codex itself reports a file that is broken.
	if data, err := os.ReadFile(filepath.Join(l.home("CODEX_HOME", ".codex"), "config.toml")); err == nil {
		_ = toml.Unmarshal(data, &own)
	}
	return own
}

// codexSignedOut allows for the servers and keys that Codex's own status overlooks.
func codexSignedOut(l *launch, said string) bool {
	return strings.Contains(said, "Not logged in") && readCodexConfig(l).Provider+l.getenv("OPENAI_BASE_URL")+l.getenv("CODEX_API_KEY") == ""
}

// readCodex ignores "error" events, which also announce retries.
func readCodex(event gjson.Result, a *account) {
	switch event.Get("type").Str {
	case "item.completed":
		if event.Get("item.type").Str == "agent_message" {
			a.text = event.Get("item.text").Str
		}
	case "turn.completed":
		usage := event.Get("usage")
		a.finished, a.total = true, provider.Usage{
			InputTokens:      int(usage.Get("input_tokens").Int()),
			OutputTokens:     int(usage.Get("output_tokens").Int()),
			CachedTokens:     int(usage.Get("cached_input_tokens").Int()),
			CacheWriteTokens: int(usage.Get("cache_write_input_tokens").Int()),
		}
	case "turn.failed":
		if a.failure = event.Get("error.message").Str; strings.HasSuffix(a.failure, "reason: max_output_tokens") {
			a.stop = provider.CutOff
		}
	}
}

func readCodexLog(record logRecord, a *account) {
	if record.attribute("event.kind").Str != "response.completed" || record.count("input_token_count") == 0 {
		return
	}
	add(&a.usage, provider.Usage{
		InputTokens:      record.count("input_token_count"),
		OutputTokens:     record.count("output_token_count"),
		CachedTokens:     record.count("cached_token_count"),
		CacheWriteTokens: record.count("cache_write_token_count"),
	})
	a.replies++
}
