package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

const (
	// callTimeout is above the server's own timeouts, so that it is met only when something hangs.
	callTimeout = 45 * time.Second
	// connectTimeout leaves npx time to download the server on first use.
	connectTimeout = 2 * time.Minute
)

var serverFlags = []string{
	"--snapshot-mode", "none", "--codegen", "none", "--no-webmcp", "--idle-timeout", "0",
	"--timeout-action", "10000", "--timeout-navigation", "25000", "--timeout-settle", "50",
}

var neededTools = []string{
	"browser_snapshot", "browser_navigate", "browser_click", "browser_type", "browser_select_option",
	"browser_handle_dialog", "browser_tabs", "browser_evaluate", "browser_take_screenshot",
}

// server is a running Playwright MCP.
type server struct {
	process *proc.Process
	session *mcp.ClientSession
	// listedIn is the time from its start to its list of tools.
	listedIn time.Duration
}

func startServer(ctx context.Context, command []string, dir, endpoint string) (*server, error) {
	began := time.Now()
	process, err := proc.Start(ctx, proc.Command{
		Args: slices.Concat(command, serverFlags),
		Dir:  dir,
		Env:  proc.ScrubbedEnv(append(npmSettings(), "PLAYWRIGHT_MCP_CDP_ENDPOINT="+endpoint)...),
	})
	if err == nil {
		s := &server{process: process}
		if err = s.connect(ctx); err == nil {
			s.listedIn = time.Since(began)
			return s, nil
		}
		s.close()
		err = fmt.Errorf("%w (%s)", err, lastWords(process))
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, failure.Unreachable("Playwright MCP did not start: %v", err).
		Try("check that `npx %s --version` works, or set PAWL_PLAYWRIGHT_MCP to the playwright-mcp program", ServerPackage)
}

// npmSettings names the variables that tell npx where its registry and cache are.
func npmSettings() []string {
	var names []string
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		setting, ok := strings.CutPrefix(strings.ToLower(name), "npm_config_")
		if ok && slices.Contains([]string{"registry", "cache", "userconfig", "cafile", "offline", "proxy", "https_proxy"}, setting) {
			names = append(names, name)
		}
	}
	return names
}

func (s *server) connect(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: "pawl", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	if s.session, err = client.Connect(ctx, &mcp.IOTransport{Reader: s.process.Stdout, Writer: s.process.Stdin}, nil); err != nil {
		return err
	}
	missing := slices.Clone(neededTools)
	for tool, err := range s.session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		missing = slices.DeleteFunc(missing, func(name string) bool { return name == tool.Name })
	}
	if len(missing) > 0 {
		return fmt.Errorf("it lacks the tools %s", strings.Join(missing, ", "))
	}
	return nil
}

// An answer is what a tool returned.
type answer struct {
	text  string
	image []byte
}

var colours = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// call runs a tool. With the tool's own error it still returns the answer.
func (s *server) call(ctx context.Context, tool string, arguments params) (answer, error) {
	timed, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	result, err := s.session.CallTool(timed, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case ctx.Err() != nil:
		return answer{}, ctx.Err()
	case timed.Err() != nil:
		return answer{}, ErrTimeout
	case refused && !errors.Is(err, mcp.ErrConnectionClosed):
		return answer{}, Refusal(refusal.Message)
	case err != nil:
		return answer{}, ErrLost
	}
	var got answer
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			got.text += content.Text
		case *mcp.ImageContent:
			got.image = content.Data
		}
	}
	if result.IsError {
		return got, Refusal(summarise(got.text))
	}
	return got, nil
}

// summarise keeps the point of a Playwright error. Its call log quotes markup, field values included.
func summarise(answer string) string {
	answer = colours.ReplaceAllString(strings.TrimPrefix(answer, "### Error\n"), "")
	summary, _, _ := strings.Cut(answer, "\n")
	for _, cause := range []string{"intercepts pointer events", "is not enabled", "is not visible", "is not editable"} {
		if strings.Contains(answer, cause) {
			return text.Clip(summary, 300) + " An element " + cause + "."
		}
	}
	return text.Clip(summary, 300)
}

func (s *server) close() {
	s.process.Kill()
	if s.session != nil {
		_ = s.session.Close() // It reports the pipes that Kill closed.
	}
}
