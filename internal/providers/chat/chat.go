// Package chat speaks Chat Completions to any server that calls itself
// compatible with OpenAI's. Requests go through the official SDK. Replies are read
// raw, because such servers stray from the format in ways that its types refuse.
package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"sync/atomic"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

// OpenAI is where OpenAI's API is, unless OPENAI_BASE_URL says otherwise.
var OpenAI = wire.Vendor{
	URL:              "https://api.openai.com/v1",
	URLEnv:           "OPENAI_BASE_URL",
	Normalize:        wire.Without("/chat/completions", "/responses"),
	Keys:             []wire.Key{{Env: "OPENAI_API_KEY", Header: wire.Bearer}},
	KeylessElsewhere: true,
	Fold:             fold,
}

var compatible = provider.Info{
	Name:           "openai-compatible",
	Description:    "Any Chat Completions server, such as llama.cpp or vLLM, at OPENAI_BASE_URL",
	RequiresConfig: true,
	ConfigKeys:     wire.ConfigKeys,
}

func init() {
	provider.Register(compatible, factory(compatible, OpenAI))
	provider.Register(ollamaInfo, factory(ollamaInfo, ollama))
}

func factory(info provider.Info, vendor wire.Vendor) provider.Factory {
	return func(config provider.Config) (provider.Provider, error) {
		endpoint, err := wire.Resolve(vendor, config)
		if err != nil {
			return nil, err
		}
		return New(info, endpoint, config), nil
	}
}

// A Client is a Provider and an Embedder.
type Client struct {
	info     provider.Info
	endpoint *wire.Endpoint
	config   provider.Config
	service  openai.ChatCompletionService
	listed   atomic.Pointer[[]string]
}

// New returns a client of endpoint. If neither config nor info names a model, it uses the server's first.
func New(info provider.Info, endpoint *wire.Endpoint, config provider.Config) *Client {
	info.Model = cmp.Or(config.Model, info.Model)
	return &Client{info: info, endpoint: endpoint, config: config, service: openai.NewChatCompletionService(Options(endpoint, config)...)}
}

// Options set up a service of the SDK. One made by itself, unlike openai.NewClient, reads nothing from the environment.
func Options(endpoint *wire.Endpoint, config provider.Config) []option.RequestOption {
	options := []option.RequestOption{option.WithBaseURL(endpoint.URL), option.WithHTTPClient(endpoint.Client), option.WithMaxRetries(0)}
	for header, variable := range map[string]string{"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"} {
		if value := os.Getenv(variable); value != "" && endpoint.Official && endpoint.KeyEnv() == OpenAI.Keys[0].Env {
			options = append(options, option.WithHeader(header, value))
		}
	}
	for name, value := range config.Params {
		if value == nil {
			options = append(options, option.WithJSONDel(name))
		} else {
			options = append(options, option.WithJSONSet(name, value))
		}
	}
	return options
}

// Info implements provider.Provider.
func (c *Client) Info() provider.Info { return c.info }

// Close ends idle connections.
func (c *Client) Close() error { return c.endpoint.Close() }

// Validate asks for the list of models.
func (c *Client) Validate(ctx context.Context) error {
	body, err := c.endpoint.Call(ctx, http.MethodGet, "models", nil)
	if err := wire.Validated(ctx, err); err != nil {
		return err
	}
	var names []string
	for _, name := range gjson.GetBytes(body, "data.#.id").Array() {
		names = append(names, name.String())
	}
	c.listed.Store(&names)
	return notPulled(body, names, c.config.Model)
}

// Generate implements provider.Provider.
func (c *Client) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	model := c.info.Model
	if model == "" {
		var err error
		if model, err = c.firstListed(ctx, false); err != nil {
			return provider.Reply{}, err
		}
	}
	var body []byte
	if _, err := c.service.New(ctx, c.params(model, request), option.WithResponseBodyInto(&body)); err != nil {
		return provider.Reply{}, wire.Cause(ctx, err)
	}
	return readReply(body)
}

// firstListed picks a model for a user who named none. A server with one model ignores the name.
func (c *Client) firstListed(ctx context.Context, embedding bool) (string, error) {
	if c.listed.Load() == nil {
		if err := c.Validate(ctx); err != nil {
			return "", err
		}
	}
	names := *c.listed.Load()
	for _, name := range names {
		if strings.Contains(strings.ToLower(name), "embed") == embedding {
			return name, nil
		}
	}
	if len(names) > 0 {
		return names[0], nil
	}
	return "default", nil
}

// EmbeddingModel names the model for embeddings, or is empty if the server's list decides.
func (c *Client) EmbeddingModel() string {
	if c.config.Model == "" && c.endpoint.URL == OpenAI.URL {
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
		if model, err = c.firstListed(ctx, true); err != nil {
			return nil, 0, err
		}
	}
	body, err := c.endpoint.Call(ctx, http.MethodPost, "embeddings", object{"model": model, "input": texts})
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
