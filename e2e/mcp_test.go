package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/testkit"
)

type mcpClient struct {
	*testing.T
	*mcp.ClientSession
	progress chan string
}

func mcpServer(t *testing.T, dir string, env ...string) *exec.Cmd {
	server := exec.Command("pawl", "mcp")
	server.Dir, server.Env = dir, append(userEnv(t.TempDir()), env...)
	return server
}

func connectMCP(t *testing.T, server *exec.Cmd) mcpClient {
	progress := make(chan string, 1000)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params.Message },
	})
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return mcpClient{t, session, progress}
}

// call returns a tool's structured result, or its error as the field "error".
func (c mcpClient) call(tool, arguments string) gjson.Result {
	c.Helper()
	params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
	params.SetProgressToken("token")
	result, err := c.CallTool(c.Context(), params)
	if err != nil {
		c.Fatal(err)
	}
	if result.IsError {
		result.StructuredContent = map[string]any{"error": result.Content[0].(*mcp.TextContent).Text}
	}
	encoded, _ := json.Marshal(result.StructuredContent)
	return gjson.ParseBytes(encoded)
}

func backlog(t *testing.T, test string) string {
	return testkit.Repo(t, map[string]string{
		"pawl.yaml": "rules: [{id: no-todo, files: '*.txt', forbid: TODO}]\ntests: [{run: '" + test + "'}]\n",
		"a.txt":     strings.Repeat("TODO\n", 120),
	})
}

func TestMCPAnswersInPagesAndCallsNoModel(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{} })
	defer model.Close()
	dir, config := backlog(t, "true"), t.TempDir()
	testkit.Write(t, config, map[string]string{"pawl/config.yaml": "model: openai:m\n"})
	c := connectMCP(t, mcpServer(t, dir, "XDG_CONFIG_HOME="+config, "PAWL_MODEL=openai:m", "OPENAI_BASE_URL="+model.URL+"/v1"))
	for _, tool := range []string{"check", "fix"} {
		ids, runs, pages := map[string]bool{}, map[string]bool{}, 0
		for cursor := ""; pages == 0 || cursor != ""; pages++ {
			page := c.call(tool, fmt.Sprintf(`{"cursor": %q}`, cursor))
			for _, id := range page.Get("findings.#.id").Array() {
				ids[id.Str] = true
			}
			cursor, runs[page.Get("run").Str] = page.Get("next_cursor").Str, true
		}
		if len(ids) != 120 || pages != 3 || len(runs) != 1 {
			t.Errorf("%s gave %d findings in %d pages, of %d runs", tool, len(ids), pages, len(runs))
		}
	}
	if len(model.Requests()) > 0 || len(c.progress) == 0 {
		t.Errorf("%d model requests, %d progress messages", len(model.Requests()), len(c.progress))
	}
	for _, arguments := range []string{`{"model": "openai"}`, `{"sandbox": "off"}`, `{"budget": 9}`, `{"paths": ["../x"]}`, `{"paths": 7}`, `{"cursor": "x:1"}`, `{"cursor": ":-1"}`} {
		for _, tool := range []string{"check", "fix"} {
			if got := c.call(tool, arguments); !got.Get("error").Exists() {
				t.Errorf("%s took %s", tool, arguments)
			}
		}
	}
	testkit.Write(t, dir, map[string]string{"b.txt": "TODO\n"})
	if got := c.call("prove", `{}`); got.Get("verdict").Str != "refused" || got.Get("faults.0.path").Str != "b.txt" {
		t.Error(got)
	}
}

func TestMCPCancellationEndsTheWork(t *testing.T) {
	t.Parallel()
	server := mcpServer(t, backlog(t, "sleep 600"))
	c := connectMCP(t, server)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-c.progress
		cancel()
	}()
	params := &mcp.CallToolParams{Name: "prove"}
	params.SetProgressToken("token")
	testkit.Write(t, server.Dir, map[string]string{"b.txt": "done\n"})
	if _, err := c.CallTool(ctx, params); err == nil {
		t.Fatal("the call was not cancelled")
	}
	// Two suites of a project never run at once, so this would wait for ever behind the first.
	testkit.Write(t, server.Dir, map[string]string{"pawl.yaml": "rules: [{id: a, forbid: x}]\ntests: [{run: 'true'}]\n"})
	testkit.Git(t, server.Dir, "commit", "-qam", "quick tests")
	patient, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	if result, err := c.CallTool(patient, &mcp.CallToolParams{Name: "prove"}); err != nil || result.IsError {
		t.Fatal(result, err)
	}
}

func TestMCPLivesThroughMalformedMessages(t *testing.T) {
	t.Parallel()
	malformed := []string{"hello", `{"jsonrpc":`, "[]", "7", "null", "{}", `{"id":4,"method":"ping"}`, `{"jsonrpc":"2.0","id":{},"method":"ping"}`, "\xff\x00", strings.Repeat("x", 5<<20)}
	input := filepath.Join(t.TempDir(), "input")
	write(t, input, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`+strings.Join(malformed, "\r\n\n")+`
{"jsonrpc":"2.0","id":5,"method":"tools/call","params":7}
{"jsonrpc":"2.0","id":6,"method":"no/such"}
{"jsonrpc":"2.0","id":99,"result":{}}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
	server := mcpServer(t, t.TempDir())
	server.Stdin, _ = os.Open(input)
	out, err := server.Output()
	replies := gjson.Parse("[" + strings.ReplaceAll(strings.TrimSpace(string(out)), "\n", ",") + "]")
	if err != nil || len(replies.Get("#.error").Array()) != len(malformed)+2 || replies.Get("#(id==2).result.tools.#").Int() != 3 || !replies.Get("#(id==4).error").Exists() {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestMCPRunsNothingUnconfined(t *testing.T) {
	testkit.Need(t, "no-landlock")
	t.Parallel()
	bin := t.TempDir()
	testkit.Write(t, bin, map[string]string{"bwrap": "#!/bin/sh\nexit 1\n"})
	server := mcpServer(t, backlog(t, "true"), "PAWL_SANDBOX=", "PATH="+bin+":"+os.Getenv("PATH"))
	confined := exec.Command("no-landlock", server.Args...)
	confined.Dir, confined.Env = server.Dir, server.Env
	c := connectMCP(t, confined)
	for _, tool := range []string{"check", "prove", "fix"} {
		if result := c.call(tool, "{}"); !strings.Contains(result.Get("error").String(), "--sandbox off") {
			t.Errorf("%s gave %s", tool, result)
		}
	}
}
