package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	"github.com/pawl/pawl/provider"
)

// Call makes a request without an SDK, to a path below the base URL, and returns the reply's JSON.
func (e *Endpoint) Call(ctx context.Context, method, path string, body map[string]any) ([]byte, error) {
	var payload bytes.Buffer
	if body != nil {
		encoder := json.NewEncoder(&payload)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(body); err != nil {
			return nil, &provider.Error{Kind: provider.BadRequest, Message: "encode the request: " + err.Error()}
		}
	}
	address, err := url.JoinPath(e.URL, path)
	if err != nil {
		return nil, Cause(ctx, err)
	}
	req, err := http.NewRequestWithContext(ctx, method, address, &payload)
	if err != nil {
		return nil, Cause(ctx, err)
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := e.Client.Do(req)
	if err != nil {
		return nil, Cause(ctx, err)
	}
	defer func() { _ = resp.Body.Close() }()
	data, err := io.ReadAll(resp.Body)
	return data, Cause(ctx, err)
}
