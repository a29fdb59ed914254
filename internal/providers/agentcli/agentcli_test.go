package agentcli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/provider"
)

// The real CLIs run under the tag full, in package providers. Here a stand-in acts out what they cannot be made to do.
func init() { proc.ServeRole("stand-in", standIn) }

// standIn follows the lines of $STEPS, and ends by saying all that it has seen.
func standIn(args []string) int {
	prompt, _ := io.ReadAll(os.Stdin)
	seen := []string{string(prompt)}
	var calls sync.WaitGroup
	for step := range strings.Lines(os.Getenv("STEPS")) {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(step), " "); verb {
		case "print":
			fmt.Println(rest)
		case "call":
			seen = append(seen, callTool(args, os.Getenv(tokenEnv), rest))
		case "start":
			calls.Go(func() { callTool(args, os.Getenv(tokenEnv), rest) })
			time.Sleep(20 * time.Millisecond)
		case "guess":
			seen = append(seen, callTool(args, "guess", rest))
		case "env":
			seen = append(seen, slices.DeleteFunc(os.Environ(), func(pair string) bool { return !strings.Contains(pair, rest) || strings.HasPrefix(pair, "STEPS") })...)
		case "exit":
			code, _ := strconv.Atoi(rest)
			return code
		}
	}
	calls.Wait()
	_ = json.NewEncoder(os.Stdout).Encode(object{"type": "result", "status": "success", "result": strings.Join(seen, "\n")})
	return 0
}

func callTool(args []string, token, arguments string) string {
	file, field := ".gemini/settings.json", "httpUrl"
	if at := slices.Index(args, "--mcp-config"); at >= 0 {
		file, field = args[at+1], "url"
	}
	settings, _ := os.ReadFile(file)
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"note","arguments":` + arguments + `}}`
	req, _ := http.NewRequestWithContext(context.Background(), http.MethodPost, gjson.GetBytes(settings, "mcpServers.pawl."+field).Str, strings.NewReader(body))
	req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	answer, _ := io.ReadAll(resp.Body)
	return string(answer)
}

// A talk is a task with a stand-in.
type talk struct {
	*testing.T
	*agent
	request provider.Request
	usage   provider.Usage // of the last turn
}

func newTalk(t *testing.T, c *cli, config provider.Config, steps ...string) *talk {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	var err error
	if config.Command, err = proc.RoleArgs("stand-in"); err != nil {
		t.Fatal(err)
	}
	config.Env = []string{"STEPS=" + strings.Join(steps, "\n")}
	a := &agent{cli: c, config: config, parked: map[string]*session{}}
	t.Cleanup(func() {
		err := a.Close()
		if left, _ := os.ReadDir(os.TempDir()); err != nil || len(left) > 0 {
			t.Errorf("Close: %v, and it left %v", err, left)
		}
	})
	return &talk{T: t, agent: a, request: provider.Request{
		Task: "task", Messages: []provider.Message{{From: provider.User, Text: "The task"}},
		Tools: []provider.Tool{{Name: "note", Parameters: json.RawMessage(`{"type":"object"}`)}},
	}}
}

// turn returns the arguments of the next call, which gets result, or else the last words.
func (t *talk) turn(result string) string {
	t.Helper()
	reply, err := t.Generate(t.Context(), t.request)
	if err != nil {
		t.Fatal(err)
	}
	t.usage = reply.Usage
	if len(reply.Message.Calls) == 0 {
		return reply.Message.Text
	}
	call := reply.Message.Calls[0]
	t.request.Messages = append(t.request.Messages, reply.Message, provider.Message{From: provider.ToolResult, CallID: call.ID, Tool: call.Name, Text: result})
	return call.Arguments
}

func (t *talk) want(got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("got %q, want %q in it", got, part)
		}
	}
}

func TestOneProcessServesATask(t *testing.T) {
	talk := newTalk(t, claude, provider.Config{}, `call {"n":1}`, `guess {"n":7}`, `call {"n":2}`)
	talk.want(talk.turn("first result"), `{"n":1}`)
	talk.request.Messages = append(talk.request.Messages, provider.Message{From: provider.User, Text: "advice"})
	talk.want(talk.turn("second result"), `{"n":2}`)
	talk.want(talk.turn(""), "The task", `first result\n\nadvice`, "wrong token", "second result")
}

func TestAResumedTaskStartsFromItsTranscript(t *testing.T) {
	talk := newTalk(t, claude, provider.Config{}, `call {"n":1}`)
	talk.turn("before the crash")
	talk.Release("task")
	talk.turn("after it")
	talk.want(talk.turn(""), "# Result of note\n\nbefore the crash", "after it")
}

func TestACLIThatHoldsTooMuchStartsAfresh(t *testing.T) {
	talk := newTalk(t, claude, provider.Config{}, `call {"n":1}`, `call {"n":2}`, `call {"n":3}`)
	talk.turn(strings.Repeat("x", 2*maxSurplus))
	talk.want(talk.turn("short"), `{"n":2}`)
	talk.request.Messages[2].Text = "condensed"
	talk.want(talk.turn(""), `{"n":1}`)
}

func TestCallsMadeAtOnceComeInTheModelsOrder(t *testing.T) {
	announce := func(arguments string) string {
		return `print {"type":"tool_use","tool_name":"mcp_pawl_note","parameters":` + arguments + `}`
	}
	talk := newTalk(t, gemini, provider.Config{}, announce(`{"n":1, "a":0}`), announce(`{"n":2}`), announce(`{"never":"made"}`), announce(`{"n":3}`),
		`start {"n":3}`, `start {"n":2,"wait_for_previous":false}`, `start {"a":0,"n":1}`)
	for _, want := range []string{`{"a":0,"n":1}`, `{"n":2}`, `{"n":3}`} {
		talk.want(talk.turn("done"), want)
	}
}

func TestACLIGetsOnlyTheKeyThatWasSetForIt(t *testing.T) {
	for _, name := range []string{"ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_API_KEY", "GEMINI_API_KEY", "OWN_KEY"} {
		t.Setenv(name, "made-up-"+name)
	}
	for want, config := range map[string]provider.Config{
		"CLAUDE_CODE_OAUTH_TOKEN=[redacted] ANTHROPIC_API_KEY=[redacted]": {},
		"":                             {BaseURL: "http://127.0.0.1:1"},
		"ANTHROPIC_API_KEY=[redacted]": {BaseURL: "http://127.0.0.1:1", KeyEnv: "OWN_KEY"},
	} {
		_, got, _ := strings.Cut(newTalk(t, claude, config, "env made-up-").turn(""), "The task")
		if got = strings.Join(strings.Fields(got), " "); got != want {
			t.Errorf("with %+v it got %q, want %q", config, got, want)
		}
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		cli   *cli
		steps string
		want  provider.Kind
	}{
		{claude, `print {"type":"result","subtype":"success","is_error":true,"result":"Not logged in"}` + "\nexit 1", provider.Misconfigured},
		{claude, `print {"type":"result","is_error":true,"api_error_status":429,"result":"Wait"}` + "\nexit 1", provider.RateLimited},
		{claude, "print not JSON\nexit 0", provider.BadReply},
		{codex, `print {"type":"turn.failed","error":{"message":"unexpected status 401"}}` + "\nexit 1", provider.Misconfigured},
		{codex, `print {"type":"turn.failed","error":{"message":"stream closed before response.completed"}}` + "\nexit 1", provider.BadReply},
		{gemini, "exit 145", provider.Misconfigured},
		{gemini, `print {"type":"result","status":"error"}` + "\nexit 0", provider.Unavailable},
	} {
		talk := newTalk(t, c.cli, provider.Config{}, c.steps)
		_, err := talk.Generate(t.Context(), talk.request)
		if failed, ok := errors.AsType[*provider.Error](err); !ok || failed.Kind != c.want {
			t.Errorf("%s with %s: %#v, want %s", c.cli.name, c.steps, err, c.want)
		}
	}
}

func TestValidationSaysWhatToDo(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "")
	talk := newTalk(t, claude, provider.Config{}, `print {"loggedIn":false}`, "exit 1")
	hint := func() string {
		failed, ok := errors.AsType[*provider.Error](talk.Validate(t.Context()))
		if !ok {
			return "passed"
		}
		return failed.Hint
	}
	talk.want(hint(), "claude auth login")
	t.Setenv("ANTHROPIC_API_KEY", "made-up")
	talk.want(hint(), "passed")
	talk.config.Command = []string{"no-such-claude"}
	talk.want(hint(), "npm install -g @anthropic-ai/claude-code")
}

func TestEachReplyIsChargedOnce(t *testing.T) {
	report := func(input, output int) string {
		return fmt.Sprintf(`print {"type":"stream_event","event":{"type":"message_start","message":{"usage":{"input_tokens":%d,"output_tokens":1}}}}
			print {"type":"stream_event","event":{"type":"message_delta","usage":{"output_tokens":%d}}}`, input, output)
	}
	talk := newTalk(t, claude, provider.Config{}, `call {"n":1}`, report(1000, 50), `call {"n":2}`, `call {"n":3}`, report(2000, 70), `call {"n":4}`)
	var charges []provider.Usage
	var sum provider.Usage
	for range 4 {
		talk.turn("done")
		charges = append(charges, talk.usage)
		add(&sum, talk.usage)
	}
	if !charges[0].Estimated || charges[2] != (provider.Usage{Shared: true}) || sum != (provider.Usage{InputTokens: 3000, OutputTokens: 120}) {
		t.Errorf("charged %+v", charges)
	}
}

func TestGeminisThoughtsAreCharged(t *testing.T) {
	talk := newTalk(t, gemini, provider.Config{}, `print {"type":"result","status":"success","stats":{"total_tokens":140,"input_tokens":111,"output_tokens":22}}`, "exit 0")
	if talk.turn(""); talk.usage != (provider.Usage{InputTokens: 111, OutputTokens: 29}) {
		t.Errorf("charged %+v", talk.usage)
	}
}
