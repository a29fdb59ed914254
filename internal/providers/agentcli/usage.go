package agentcli

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/provider"
)

// receiveLogs is an OpenTelemetry collector. Codex and Gemini CLI print their usage only when they
// exit, which pawl does not wait for, but their telemetry has it for each reply.
func (s *session) receiveLogs(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	body, err := io.ReadAll(io.LimitReader(r.Body, maxOutput))
	if err == nil && s.cli.readLog != nil && strings.HasSuffix(r.URL.Path, "/logs") {
		s.mu.Lock()
		for _, record := range gjson.GetBytes(body, "resourceLogs.#.scopeLogs.#.logRecords|@flatten|@flatten").Array() {
			s.cli.readLog(logRecord{record}, &s.account)
		}
		s.mu.Unlock()
	}
	_, _ = io.WriteString(w, "{}")
}

// A logRecord is one event of a CLI's telemetry.
type logRecord struct{ gjson.Result }

// attribute returns a value, whichever type it was sent as.
func (r logRecord) attribute(name string) gjson.Result {
	return r.Get(`attributes.#(key=="` + name + `").value.*`)
}

func (r logRecord) count(name string) int { return max(int(r.attribute(name).Int()), 0) }

// awaitUsage gives the CLI a moment to report the reply that a call came from, as the call may end the task.
func (s *session) awaitUsage(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, s.usageLag)
	defer cancel()
	for s.snapshot().replies == s.chargedReplies && ctx.Err() == nil {
		time.Sleep(poll)
	}
}

// charge returns the usage that the CLI has reported since the last reply.
// Until its first report estimate stands in, and is set against the reports that follow.
func (s *session) charge(estimate provider.Usage) provider.Usage {
	a := s.snapshot()
	reported := a.usage
	if a.total.InputTokens >= reported.InputTokens && a.total.InputTokens > 0 {
		reported = a.total
	}
	due := provider.Usage{
		InputTokens:      max(reported.InputTokens-s.charged.InputTokens, 0),
		OutputTokens:     max(reported.OutputTokens-s.charged.OutputTokens, 0),
		CachedTokens:     max(reported.CachedTokens-s.charged.CachedTokens, 0),
		CacheWriteTokens: max(reported.CacheWriteTokens-s.charged.CacheWriteTokens, 0),
	}
	due.Shared = due.InputTokens == 0
	if reported.InputTokens == 0 {
		due = estimate
	}
	s.chargedReplies = a.replies
	add(&s.charged, due)
	return due
}

func add(to *provider.Usage, more provider.Usage) {
	to.InputTokens += more.InputTokens
	to.OutputTokens += more.OutputTokens
	to.CachedTokens += more.CachedTokens
	to.CacheWriteTokens += more.CacheWriteTokens
}
