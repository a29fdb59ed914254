package mcpserver

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pawl/pawl/internal/app"
)

// A page ends at whichever of these it reaches first.
const (
	maxPageItems = 50
	maxPageBytes = 10_000
)

// Paging is the part of every tool's input that asks for a later page.
type Paging struct {
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the last call, whose other arguments you repeat."`
}

func (p Paging) cursor() string { return p.Cursor }

// Page is the part of every tool's output that says what is left.
type Page struct {
	Total      int    `json:"total" jsonschema:"The length of the list that this is a page of."`
	NextCursor string `json:"next_cursor,omitempty"`
}

// An answer is a tool's whole result: a list, and what every page says beside its part of the list.
type answer[Item, Out any] struct {
	// name tells this answer from any other. The default is a digest of the items.
	name  string
	items []Item
	page  func(items []Item, page Page) Out
}

// A tool works out an answer once, and hands it out a page at a time.
type tool[In interface{ cursor() string }, Item, Out any] struct {
	mcp.Tool
	// work is given the name of the answer that a cursor continues, if that is not the latest, and else "".
	work   func(ctx context.Context, a *app.App, in In, name string) (*answer[Item, Out], error)
	latest atomic.Pointer[answer[Item, Out]]
}

func (t *tool[In, Item, Out]) addTo(served *mcp.Server, s *server) error {
	input, inputErr := portableSchema[In]()
	output, outputErr := portableSchema[Out]()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return err
	}
	t.InputSchema, t.OutputSchema = input, output
	mcp.AddTool(served, &t.Tool, func(ctx context.Context, request *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		ctx, a, end := s.begin(ctx, request)
		defer end()
		out, err := t.call(ctx, a, in)
		return nil, out, err
	})
	return nil
}

var errCursor = errors.New("the cursor is not one of this result, or the result has changed since; call again without it")

func (t *tool[In, Item, Out]) call(ctx context.Context, a *app.App, in In) (out Out, err error) {
	name, written, _ := strings.Cut(in.cursor(), ":")
	start, err := strconv.Atoi(written)
	if in.cursor() != "" && (name == "" || err != nil || start < 0) {
		return out, errCursor
	}
	whole := t.latest.Load()
	if whole == nil || whole.name != name {
		if whole, err = t.work(ctx, a, in, name); err != nil {
			return out, err
		}
		if whole.name == "" {
			whole.name = fmt.Sprintf("%.6x", sha256.Sum256(encoded(whole.items)))
		}
		t.latest.Store(whole)
	}
	if name != "" && name != whole.name || start > len(whole.items) {
		return out, errCursor
	}
	end := start
	for size := 0; end < min(len(whole.items), start+maxPageItems) && size < maxPageBytes; end++ {
		size += len(encoded(whole.items[end]))
	}
	page := Page{Total: len(whole.items)}
	if end < page.Total {
		page.NextCursor = fmt.Sprintf("%s:%d", whole.name, end)
	}
	return whole.page(append([]Item{}, whole.items[start:end]...), page), nil
}

func encoded(value any) []byte {
	data, _ := json.Marshal(value) // Items are plain data.
	return data
}

// portableSchema gives each property one type: some models' APIs refuse "array or null".
func portableSchema[T any]() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[T](nil)
	dropNull(schema)
	return schema, err
}

func dropNull(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if types := slices.DeleteFunc(slices.Clone(schema.Types), func(name string) bool { return name == "null" }); len(types) == 1 {
		schema.Type, schema.Types = types[0], nil
	}
	dropNull(schema.Items)
	for _, property := range schema.Properties {
		dropNull(property)
	}
}
