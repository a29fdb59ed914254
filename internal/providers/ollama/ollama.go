// Package ollama is Ollama, on this machine or another.
package ollama

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/providers/chat"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/provider"
)

const ollamaPort = "11434"

var info = provider.Info{
	Name:        "ollama",
	Description: "Ollama, on this machine or at OLLAMA_HOST",
	ConfigKeys:  wire.ConfigKeys,
}

var vendor = wire.Vendor{
	URL:       "http://127.0.0.1:" + ollamaPort + "/v1",
	URLEnv:    "OLLAMA_HOST",
	Normalize: ollamaURL,
	Keys:      []wire.Key{{Header: wire.Bearer}},
	Fold:      chat.Fold,
}

func init() {
	provider.Register(info, func(config provider.Config) (provider.Provider, error) {
		endpoint, err := wire.Resolve(vendor, config)
		if err != nil {
			return nil, err
		}
		endpoint.Official = false // To the Chat Completions client that would mean OpenAI's.
		return &client{Client: chat.New(info, endpoint, config), params: config.Params}, nil
	})
}

// A client lists models and embeds through Ollama's copy of OpenAI's API.
type client struct {
	*chat.Client
	params wire.Object
	card   atomic.Pointer[card]

	mu sync.Mutex
	// size is that of the context in use.
	size int
}

// ollamaURL completes a host as Ollama's own client does: scheme, host and port may each be missing.
func ollamaURL(host string) string {
	if !strings.Contains(host, "://") {
		u, err := url.Parse("http://" + host)
		if err != nil {
			return host
		}
		name, port := u.Hostname(), u.Port()
		if name == "" || net.ParseIP(name).IsUnspecified() {
			name = "127.0.0.1"
		}
		if port == "" {
			port = ollamaPort
		}
		u.Host = net.JoinHostPort(name, port)
		host = u.String()
	}
	return strings.TrimSuffix(host, "/v1") + "/v1"
}

// Validate fails for a model that Ollama has not pulled. Other servers may answer to names that they do not list.
func (c *client) Validate(ctx context.Context) error {
	list, err := c.Get(ctx, "models")
	if err := wire.Validated(err); err != nil {
		return err
	}
	var names []string
	for _, name := range gjson.GetBytes(list, "data.#.id").Array() {
		names = append(names, strings.TrimSuffix(name.Str, ":latest"))
	}
	model := c.Info().Model
	hint := strings.TrimSpace("run ollama pull " + model)
	if len(names) == 0 && gjson.GetBytes(list, "data").Exists() && !strings.HasSuffix(model, "cloud") {
		return &provider.Error{Kind: provider.Misconfigured, Message: "Ollama has no models", Hint: hint}
	}
	isOllama := gjson.GetBytes(list, `data.#(owned_by=="library")`).Exists()
	pulled := slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, strings.TrimSuffix(model, ":latest")) })
	if !isOllama || pulled || model == "" || strings.HasSuffix(model, "cloud") {
		return nil
	}
	if nearest := text.Nearest(model, names); nearest != "" {
		hint = fmt.Sprintf("did you mean %q? If not, %s", nearest, hint)
	}
	message := fmt.Sprintf("Ollama has no model %q, only %s", model, wire.Excerpt(strings.Join(names, ", ")))
	return &provider.Error{Kind: provider.Misconfigured, Message: message, Hint: hint}
}
