// Package anthropic is Anthropic's Messages API, at Anthropic or at a cloud that serves Claude.
// It does without the official SDK, which for one endpoint would be a quarter of pawl's build.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

// DefaultModel is used where the user names none.
const DefaultModel = "claude-sonnet-5-5"

var info = provider.Info{
	Name:           "anthropic",
	Description:    "Anthropic's Claude, with ANTHROPIC_API_KEY",
	RequiresConfig: true,
	ConfigKeys:     wire.ConfigKeys,
	Model:          DefaultModel,
}

// Vendor is Anthropic itself.
var Vendor = wire.Vendor{
	URL:       "https://api.anthropic.com",
	URLEnv:    "ANTHROPIC_BASE_URL",
	Normalize: wire.Without("/messages", "/v1"),
	Keys:      []wire.Key{{Env: "ANTHROPIC_API_KEY", Header: "X-Api-Key"}, {Env: "ANTHROPIC_AUTH_TOKEN", Header: wire.Bearer}},
	Extras:    []wire.Key{{Env: "ANTHROPIC_WORKSPACE_ID", Header: "Anthropic-Workspace-Id"}},
	Headers:   map[string]string{"Anthropic-Version": "2023-06-01"},
	Fold:      fold,
}

// defaultMaxTokens stands in for a request's limit, as the API demands one.
const defaultMaxTokens = 32_000

func init() {
	provider.Register(info, func(config provider.Config) (provider.Provider, error) {
		endpoint, err := wire.Resolve(Vendor, config)
		if err != nil {
			return nil, err
		}
		return New(info, endpoint, config), nil
	})
}

// A Client is a Provider.
type Client struct {
	*wire.Endpoint
	// Address returns the path to which a request goes, and may change its body.
	Address func(body wire.Object) string

	info   provider.Info
	params wire.Object
}

// New returns a client of endpoint.
func New(info provider.Info, endpoint *wire.Endpoint, config provider.Config) *Client {
	info.Model = cmp.Or(config.Model, info.Model)
	return &Client{Endpoint: endpoint, info: info, params: config.Params, Address: func(wire.Object) string { return "v1/messages" }}
}

// Info implements provider.Provider.
func (c *Client) Info() provider.Info { return c.info }

// Validate looks for the model in the server's list.
func (c *Client) Validate(ctx context.Context) error {
	names, err := c.ListModels(ctx, "v1/models?limit=1000")
	if err != nil {
		return err
	}
	return c.CheckModel(ctx, "v1/models", c.info.Model, names)
}

// Counting is the body of the least request to count tokens, which costs nothing.
func (c *Client) Counting() wire.Object {
	return wire.Object{"model": c.info.Model, "messages": []wire.Object{{"role": "user", "content": "Hello"}}}
}

var staleReasoning = regexp.MustCompile(`(?is)thinking.*(signature|conversation|prefix)|(signature|conversation|prefix).*thinking`)

// Generate sends a request a second time, without its reasoning, if that was refused. pawl leaves out
// what its own edits made stale, but reasoning is also bound to the account that it was made for.
func (c *Client) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	reply, err := c.send(ctx, request)
	refused, ok := errors.AsType[*provider.Error](err)
	if !ok || refused.Kind != provider.BadRequest || !staleReasoning.MatchString(refused.Message) {
		return reply, err
	}
	if !slices.ContainsFunc(request.Messages, func(m provider.Message) bool { return m.Opaque != nil }) {
		return reply, err
	}
	request.Messages = slices.Clone(request.Messages)
	for i := range request.Messages {
		request.Messages[i].Opaque = nil
	}
	return c.send(ctx, request)
}

func (c *Client) send(ctx context.Context, request provider.Request) (provider.Reply, error) {
	body, prefix := writeRequest(request)
	body["model"], body["max_tokens"] = c.info.Model, cmp.Or(request.MaxTokens, defaultMaxTokens)
	reply, err := c.Post(ctx, c.Address(body), body, c.params)
	if err != nil {
		return provider.Reply{}, err
	}
	return readReply(reply, prefix)
}
