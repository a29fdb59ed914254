package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/text"
)

const (
	maxMessageBytes = 4 << 20
	// closingGrace lets calls that are nearly done be answered after the client has closed its end.
	closingGrace = 2 * time.Second
)

// newTransport returns the SDK's stdio transport behind a filter. The SDK ends the session at the first
// line that is not a message; the filter answers such a line with an error and reads on.
func newTransport(in io.Reader, out io.Writer) mcp.Transport {
	messages, sound := io.Pipe()
	replies := &sharedWriter{out: out}
	go func() {
		err := filter(bufio.NewReaderSize(in, maxMessageBytes), sound, replies)
		for end := time.Now().Add(closingGrace); replies.owed.Load() > 0 && time.Now().Before(end); {
			time.Sleep(10 * time.Millisecond)
		}
		_ = sound.CloseWithError(err)
	}()
	return &mcp.IOTransport{Reader: messages, Writer: replies}
}

func filter(in *bufio.Reader, sound io.Writer, replies *sharedWriter) error {
	for {
		line, err := in.ReadSlice('\n')
		var refusal *jsonrpc.Error
		for errors.Is(err, bufio.ErrBufferFull) {
			refusal = &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("the message is longer than %d bytes", maxMessageBytes)}
			line = nil
			_, err = in.ReadSlice('\n')
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			refusal = refusalOf(line)
		}
		if refusal != nil || hasField(line, "method") && hasField(line, "id") {
			replies.owed.Add(1)
		}
		var failed error
		if refusal != nil {
			failed = json.NewEncoder(replies).Encode(map[string]any{"jsonrpc": "2.0", "id": idOf(line), "error": refusal})
		} else if len(line) > 0 {
			_, failed = fmt.Fprintf(sound, "%s\n", line)
		}
		if failed != nil {
			return failed
		}
		if err != nil {
			return err
		}
	}
}

// refusalOf says what keeps a line from being one JSON-RPC message. Batches are no part of MCP any more.
func refusalOf(line []byte) *jsonrpc.Error {
	if !json.Valid(line) {
		return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON; send one message a line"}
	}
	if line[0] != '{' {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "a message must be one JSON object"}
	}
	if _, err := jsonrpc.DecodeMessage(line); err != nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "not a JSON-RPC 2.0 message: " + text.Clip(err.Error(), 200)}
	}
	return nil
}

// idOf returns a bad message's id, so that its sender stops waiting, or nil if it has no valid one.
func idOf(line []byte) any {
	var message struct{ ID any }
	_ = json.Unmarshal(line, &message) // It may not be JSON at all.
	switch message.ID.(type) {
	case string, float64:
		return message.ID
	}
	return nil
}

// A sharedWriter keeps the filter's replies and the SDK's, each one Write, from interleaving.
type sharedWriter struct {
	mu  sync.Mutex
	out io.Writer
	// owed counts the requests that have had no response.
	owed atomic.Int64
}

func hasField(message []byte, name string) bool { return gjson.GetBytes(message, name).Exists() }

func (w *sharedWriter) Write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := w.out.Write(text.SafeJSON(message))
	if !hasField(message, "method") {
		w.owed.Add(-1)
	}
	return len(message), err
}

func (w *sharedWriter) Close() error { return nil }
