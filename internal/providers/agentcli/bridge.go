package agentcli

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/provider"
)

// A bridge serves a request's tools over MCP, on loopback, to whoever has its
// token. It runs none of them: each call waits on calls for its answer. It also takes in telemetry.
type bridge struct {
	origin, token string
	calls         chan *call

	server *http.Server
	closed chan struct{}
}

const toolsPath = "/mcp"

// A call is a tool call whose caller is waiting.
type call struct {
	provider.Call
	result chan provider.Message
	gone   chan struct{}
}

// answer reports whether the caller was still there.
func (c *call) answer(result provider.Message) bool {
	select {
	case c.result <- result:
		return true
	case <-c.gone:
		return false
	}
}

func newBridge(tools []provider.Tool, telemetry http.HandlerFunc) (*bridge, error) {
	b := &bridge{token: rand.Text(), calls: make(chan *call), closed: make(chan struct{})}
	served := mcp.NewServer(&mcp.Implementation{Name: serverName, Version: "1"}, nil)
	for _, tool := range tools {
		if gjson.GetBytes(tool.Parameters, "type").Str != "object" {
			return nil, &provider.Error{Kind: provider.BadRequest, Message: fmt.Sprintf("the parameters of %s are not an object", tool.Name)}
		}
		served.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Parameters}, b.wait)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	b.origin = "http://" + listener.Addr().String()
	handler := http.NewServeMux()
	handler.Handle("POST /v1/", telemetry)
	handler.Handle(toolsPath, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return served }, &mcp.StreamableHTTPOptions{Stateless: true}))
	b.server = &http.Server{Handler: b.guard(handler), ReadHeaderTimeout: time.Minute}
	go func() { _ = b.server.Serve(listener) }() // It ends at close.
	return b, nil
}

func (b *bridge) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+b.token)) != 1 {
			http.Error(w, "wrong token", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

var errEnded = errors.New("the task has ended")

func (b *bridge) wait(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	c := &call{Call: newCall(request.Params.Name, string(request.Params.Arguments)), result: make(chan provider.Message), gone: make(chan struct{})}
	c.ID = "call_" + rand.Text()
	defer close(c.gone)
	for queue := b.calls; ; {
		select {
		case queue <- c:
			queue = nil
		case result := <-c.result:
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.Failed}, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-b.closed:
			return nil, errEnded
		}
	}
}

func (b *bridge) close() {
	close(b.closed)
	_ = b.server.Close() // Only the listener could fail to close, and nothing can be done then.
}
