package agentcli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/provider"
)

var claude = &cli{
	name: "claude-code", title: "Claude Code", program: "claude", npm: "@anthropic-ai/claude-code", signIn: "claude auth login",
	keyEnv: "ANTHROPIC_API_KEY", urlEnv: "ANTHROPIC_BASE_URL",
	env:       strings.Fields(`CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN ANTHROPIC_AUTH_TOKEN ANTHROPIC_MODEL ANTHROPIC_CUSTOM_HEADERS`),
	status:    []string{"auth", "status"},
	signedOut: func(_ *launch, said string) bool { return gjson.Get(said, "loggedIn").Raw == "false" },
	prepare:   prepareClaude,
	read:      readClaude,
}

func prepareClaude(_ context.Context, l *launch) error {
	l.args = append(l.args, "-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages", "--no-session-persistence",
		"--system-prompt-file", l.systemFile, "--tools", "", "--strict-mcp-config", "--disable-slash-commands",
		"--permission-mode", "dontAsk", "--settings", `{"disableAllHooks":true}`)
	if l.config.BaseURL != "" || l.config.KeyEnv != "" {
		// Its own settings may name another address or key, and they win over its environment.
		l.args = append(l.args, "--setting-sources", "")
	}
	if l.config.Model != "" {
		l.args = append(l.args, "--model", l.config.Model)
	}
	l.env = append(l.env,
		"CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK=1", // pawl retries.
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_DISABLE_FILE_MENTIONS=1", // An @path in source code stays text.
		"CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ENABLE_TOOL_SEARCH=false",
		fmt.Sprint("MCP_TOOL_TIMEOUT=", toolTimeout.Milliseconds()))
	if l.toolsURL == "" {
		return nil
	}
	l.usageLag = time.Second
	servers := filepath.Join(l.dir, "mcp.json")
	l.args = append(l.args, "--mcp-config", servers, "--allowedTools", "mcp__"+serverName)
	return writeJSON(servers, object{"mcpServers": object{serverName: object{
		"type": "http", "url": l.toolsURL, "headers": object{"Authorization": "Bearer " + l.getenv(tokenEnv)},
	}}})
}

func readClaude(event gjson.Result, a *account) {
	switch event.Get("type").Str {
	case "stream_event":
		// The events of type assistant will not do: they come before the output has been counted.
		switch part := event.Get("event"); part.Get("type").Str {
		case "message_start":
			a.opened = claudeUsage(part.Get("message.usage"))
		case "message_delta":
			usage := claudeUsage(part.Get("usage"))
			if usage.InputTokens < a.opened.InputTokens {
				a.opened.OutputTokens = usage.OutputTokens
				usage = a.opened
			}
			add(&a.usage, usage)
			a.replies++
		}
	case "result":
		a.finished, a.text, a.total = true, event.Get("result").Str, claudeUsage(event.Get("usage"))
		switch event.Get("stop_reason").Str {
		case "refusal":
			a.stop = provider.Refusal
		case "max_tokens":
			a.stop = provider.CutOff
		}
		// The subtype says "success" even then.
		if strings.Contains(a.text, "output token maximum") && event.Get("is_error").Bool() {
			a.stop, a.text = provider.CutOff, ""
		} else if event.Get("is_error").Bool() {
			a.failure, a.status = a.text+event.Get("errors").String(), int(event.Get("api_error_status").Int())
		}
	}
}

func claudeUsage(usage gjson.Result) provider.Usage {
	read, written := int(usage.Get("cache_read_input_tokens").Int()), int(usage.Get("cache_creation_input_tokens").Int())
	return provider.Usage{
		InputTokens:      int(usage.Get("input_tokens").Int()) + read + written,
		OutputTokens:     int(usage.Get("output_tokens").Int()),
		CachedTokens:     read,
		CacheWriteTokens: written,
	}
}
