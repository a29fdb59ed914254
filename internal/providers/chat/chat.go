// Package chat speaks Chat Completions to any server that calls itself compatible with OpenAI's.
// It works on the JSON itself, because such servers stray from the format, and want fields of their
// own back, in ways that typed clients refuse.
package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

// OpenAI is where OpenAI's API is, unless OPENAI_BASE_URL says otherwise.
var OpenAI = wire.Vendor{
	URL:       "https://api.openai.com/v1",
	URLEnv:    "OPENAI_BASE_URL",
	Hosts:     regexp.MustCompile(`^\w+\.api\.openai\.com$`),
	Normalize: wire.Without("/chat/completions", "/responses"),
	Keys:      []wire.Key{{Env: "OPENAI_API_KEY", Header: wire.Bearer}},
	Extras: []wire.Key{
		{Env: "OPENAI_ORG_ID", Header: "OpenAI-Organization"},
		{Env: "OPENAI_PROJECT_ID", Header: "OpenAI-Project"},
	},
	KeylessElsewhere: true,
	Fold:             Fold,
}

var compatible = provider.Info{
	Name:           "openai-compatible",
	Description:    "Any Chat Completions server, such as llama.cpp or vLLM, at OPENAI_BASE_URL",
	RequiresConfig: true,
	ConfigKeys:     wire.ConfigKeys,
}

func init() {
	provider.Register(compatible, func(config provider.Config) (provider.Provider, error) {
		endpoint, err := wire.Resolve(OpenAI, config)
		if err != nil {
			return nil, err
		}
		return New(compatible, endpoint, config), nil
	})
}

// A Client is a Provider and an Embedder.
type Client struct {
	*wire.Endpoint
	info   provider.Info
	config provider.Config
	listed atomic.Pointer[[]string]
	// renamedLimit says that the server has refused max_tokens, as OpenAI's newer models do.
	renamedLimit atomic.Bool
}

// New returns a client of endpoint. If neither config nor info names a model, it uses the server's first.
func New(info provider.Info, endpoint *wire.Endpoint, config provider.Config) *Client {
	info.Model = cmp.Or(config.Model, info.Model)
	return &Client{Endpoint: endpoint, info: info, config: config}
}

// Info implements provider.Provider.
func (c *Client) Info() provider.Info { return c.info }

// Validate looks for the model in the server's list.
func (c *Client) Validate(ctx context.Context) error {
	c.listed.Store(nil)
	names, err := c.Listed(ctx)
	if err != nil {
		return err
	}
	return c.CheckModel(ctx, "models", c.info.Model, names)
}

// Listed returns the names in the server's list of models, asking for it once.
func (c *Client) Listed(ctx context.Context) ([]string, error) {
	if names := c.listed.Load(); names != nil {
		return *names, nil
	}
	names, err := c.ListModels(ctx, "models")
	if err == nil {
		c.listed.Store(&names)
	}
	return names, err
}

// Generate implements provider.Provider.
func (c *Client) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	model, err := c.Model(ctx)
	if err != nil {
		return provider.Reply{}, err
	}
	renamed := c.renamedLimit.Load() || c.Official || reasoningModel.MatchString(model)
	body, err := c.Post(ctx, "chat/completions", writeRequest(model, request, renamed), c.config.Params)
	refused, ok := errors.AsType[*provider.Error](err)
	if ok && !renamed && refused.Kind == provider.BadRequest && wantsRenamedLimit.MatchString(refused.Message) {
		c.renamedLimit.Store(true)
		return c.Generate(ctx, request)
	}
	if err != nil {
		return provider.Reply{}, err
	}
	return readReply(body)
}

var (
	reasoningModel    = regexp.MustCompile(`^(gpt-[5-9]|o\d($|-))`)
	wantsRenamedLimit = regexp.MustCompile(`(?i)use .?max_completion_tokens`)
	// notForChat matches the names of models that draw, listen, speak, rank or only complete text.
	notForChat = regexp.MustCompile(`(?i)embed|image|dall-e|sora|flux|diffusion|whisper|tts|audio|transcribe|realtime|moderation|rerank|` +
		`davinci|babbage|turbo-instruct`)
)

// Model returns the model for conversations. For a user who named none, it is the first such in the list.
func (c *Client) Model(ctx context.Context) (string, error) {
	if c.info.Model != "" {
		return c.info.Model, nil
	}
	return c.firstListed(ctx, func(name string) bool { return !notForChat.MatchString(name) })
}

// firstListed takes a server's only model whatever its name, and one with no list ignores the name.
func (c *Client) firstListed(ctx context.Context, fits func(string) bool) (string, error) {
	names, err := c.Listed(ctx)
	switch i := slices.IndexFunc(names, fits); {
	case err != nil || len(names) == 0:
		return "default", err
	case i >= 0 || len(names) == 1:
		return names[max(i, 0)], nil
	}
	return "", &provider.Error{
		Kind: provider.Misconfigured, Message: "none of the server's models seems fit for this: " + wire.Excerpt(strings.Join(names, ", ")),
		Hint: "name one, as PROVIDER:MODEL",
	}
}

// EmbeddingModel names the model for embeddings, or is empty if the server's list decides.
func (c *Client) EmbeddingModel() string {
	if c.config.Model == "" && c.Official {
		return "text-embedding-3-small"
	}
	return c.config.Model
}

// Embed implements provider.Embedder.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, _, err := c.EmbedMetered(ctx, texts)
	return vectors, err
}

// EmbedMetered is Embed, with the tokens that the server counted.
func (c *Client) EmbedMetered(ctx context.Context, texts []string) (vectors [][]float32, tokens int, err error) {
	model := c.EmbeddingModel()
	if model == "" {
		if model, err = c.firstListed(ctx, func(name string) bool { return strings.Contains(strings.ToLower(name), "embed") }); err != nil {
			return nil, 0, err
		}
	}
	body, err := c.Post(ctx, "embeddings", object{"model": model, "input": texts}, nil)
	if err != nil {
		return nil, 0, err
	}
	var reply struct {
		Data []struct {
			Index     *int
			Embedding []float32
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, 0, wire.Cause(ctx, err)
	}
	vectors = make([][]float32, len(reply.Data))
	for i, item := range reply.Data {
		if item.Index != nil && *item.Index >= 0 && *item.Index < len(vectors) {
			i = *item.Index
		}
		vectors[i] = item.Embedding
	}
	return vectors, int(gjson.GetBytes(body, "usage.prompt_tokens").Int()), nil
}
