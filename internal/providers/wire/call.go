package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/pawl/pawl/provider"
)

// An Object is a request's body, or a part of one.
type Object = map[string]any

// Get returns the JSON at a path below the base URL. The path may end in a query.
func (e *Endpoint) Get(ctx context.Context, path string) ([]byte, error) {
	return e.call(ctx, http.MethodGet, path, nil)
}

// Post sends body, with the user's params set in it, and returns the reply's JSON. A param that is nil removes its field.
func (e *Endpoint) Post(ctx context.Context, path string, body, params Object) ([]byte, error) {
	payload, err := Encode(body)
	for _, name := range slices.Sorted(maps.Keys(params)) {
		switch {
		case err != nil:
		case params[name] == nil:
			payload, err = sjson.DeleteBytes(payload, name)
		default:
			payload, err = sjson.SetBytes(payload, name, params[name])
		}
	}
	if err != nil {
		return nil, &provider.Error{Kind: provider.BadRequest, Message: "encode the request: " + err.Error()}
	}
	return e.call(ctx, http.MethodPost, path, payload)
}

// Encode is json.Marshal without the escapes for HTML, which would make code longer.
func Encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

func (e *Endpoint) call(ctx context.Context, method, path string, payload []byte) ([]byte, error) {
	path, query, _ := strings.Cut(path, "?")
	address := e.base.JoinPath(path)
	if query != "" {
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+query, "&")
	}
	req, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(payload))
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

// Segment makes a model's name one segment of a path.
func Segment(name string) string { return url.PathEscape(name) }
