// Package anthropic is Anthropic's Messages API, through the official SDK.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

var info = provider.Info{
	Name:           "anthropic",
	Description:    "Anthropic's Claude, with ANTHROPIC_API_KEY",
	RequiresConfig: true,
	ConfigKeys:     wire.ConfigKeys,
	Model:          "claude-sonnet-5-5",
}

var vendor = wire.Vendor{
	URL:       "https://api.anthropic.com",
	URLEnv:    "ANTHROPIC_BASE_URL",
	Normalize: wire.Without("/messages", "/v1"),
	Keys:      []wire.Key{{Env: "ANTHROPIC_API_KEY", Header: "X-Api-Key"}, {Env: "ANTHROPIC_AUTH_TOKEN", Header: wire.Bearer}},
	Fold:      fold,
}

// defaultMaxTokens stands in for a request's limit, as the API demands one.
const defaultMaxTokens = 16_000

func init() { provider.Register(info, open) }

type client struct {
	*wire.Endpoint
	sdk    anthropic.Client
	info   provider.Info
	params []option.RequestOption
}

func open(config provider.Config) (provider.Provider, error) {
	endpoint, err := wire.Resolve(vendor, config)
	if err != nil {
		return nil, err
	}
	c := &client{Endpoint: endpoint, info: info, sdk: anthropic.NewClient(
		option.WithoutEnvironmentDefaults(),
		option.WithoutOpenTelemetry(),
		option.WithBaseURL(endpoint.URL),
		option.WithHTTPClient(endpoint.Client),
		option.WithMaxRetries(0),
		// The context ends a request. With no limit of its own the SDK would demand a stream for long replies.
		option.WithRequestTimeout(24*time.Hour),
	)}
	c.info.Model = cmp.Or(config.Model, info.Model)
	for name, value := range config.Params {
		if value == nil {
			c.params = append(c.params, option.WithJSONDel(name))
		} else {
			c.params = append(c.params, option.WithJSONSet(name, value))
		}
	}
	return c, nil
}

func (c *client) Info() provider.Info { return c.info }

func (c *client) Validate(ctx context.Context) error {
	_, err := c.sdk.Models.List(ctx, anthropic.ModelListParams{})
	return wire.Validated(ctx, err)
}

var staleReasoning = regexp.MustCompile(`(?is)thinking.*(signature|conversation|prefix)|(signature|conversation|prefix).*thinking`)

// Generate sends a request a second time, without its reasoning, if that was refused.
// A signature covers the turns before it, and pawl condenses those in a long task.
func (c *client) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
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

func (c *client) send(ctx context.Context, request provider.Request) (provider.Reply, error) {
	params := anthropic.MessageNewParams{
		Model:     c.info.Model,
		MaxTokens: int64(cmp.Or(request.MaxTokens, defaultMaxTokens)),
		Messages:  conversation(request.Messages),
	}
	if request.System != "" {
		// The tools come before the system prompt, so this mark caches both for every task.
		params.System = []anthropic.TextBlockParam{{Text: request.System, CacheControl: anthropic.NewCacheControlEphemeralParam()}}
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name:        tool.Name,
			Description: anthropic.String(tool.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Parameters),
		}})
	}
	message, err := c.sdk.Messages.New(ctx, params, c.params...)
	if err != nil {
		return provider.Reply{}, wire.Cause(ctx, err)
	}
	return readReply(message)
}

// fold joins the events of a stream into a plain reply.
func fold(events []string) ([]byte, error) {
	var message anthropic.Message
	for _, data := range events {
		var event anthropic.MessageStreamEventUnion
		if err := json.Unmarshal([]byte(data), &event); err != nil {
			return nil, err
		}
		if err := message.Accumulate(event); err != nil {
			return nil, err
		}
		if event.Type == "message_stop" {
			return []byte(message.RawJSON()), nil
		}
	}
	return nil, errors.New("it stopped before its end")
}
