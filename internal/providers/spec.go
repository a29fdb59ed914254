// Package providers turns a model's name into a provider that has timeouts, the
// one retry policy and a price. Most providers register themselves from
// packages that only package pawl imports.
package providers

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	_ "github.com/pawl/pawl/internal/providers/chat" // Registers openai-compatible.
	_ "github.com/pawl/pawl/internal/providers/command"
	_ "github.com/pawl/pawl/internal/providers/ollama"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/provider"
)

// None is the spec of no model at all.
const None = "none"

var aliases = map[string]string{"claude": "anthropic"}

// vendors recognises a model's name that comes without its provider.
var vendors = map[string]*regexp.Regexp{
	"anthropic": regexp.MustCompile(`^claude-`),
	"openai":    regexp.MustCompile(`^(ft:)?(gpt-|chatgpt-|o\d($|-)|text-embedding-3)`),
	"gemini":    regexp.MustCompile(`^gemini-`),
}

// A choice is a spec, resolved against the registry and the user's config.
type choice struct {
	name  string // of the provider, or of the user's entry
	model string // as the spec gave it
	entry config.Provider
	info  provider.Info
}

func choose(spec string, user config.User) (choice, error) {
	name, model, _ := strings.Cut(spec, ":")
	if _, own := user.Providers[name]; !own {
		name = cmp.Or(aliases[name], name)
		if _, known := lookup(name); !known {
			if name, model = vendorOf(spec), spec; name == "" {
				return choice{}, unknown(spec, user)
			}
		}
	}
	c := choice{name: name, model: model, entry: user.Providers[name]}
	kind := typeOf(name, c.entry)
	var known bool
	if c.info, known = lookup(kind); !known {
		return c, failure.Usage("%s: provider %q has the unknown type %q", c.entry.Source, name, kind).
			Try("set type to one of %s", strings.Join(Names(config.User{}), ", "))
	}
	if api := c.entry.API; api != "" && api != "chat" && api != "responses" && slices.Contains(c.info.ConfigKeys, "api") {
		return c, failure.Usage("%s: provider %q has the unknown api %q", c.entry.Source, name, api).Try("write responses or chat")
	}
	return c, nil
}

func vendorOf(model string) string {
	for name, pattern := range vendors {
		if _, known := lookup(name); known && pattern.MatchString(model) {
			return name
		}
	}
	return ""
}

// typeOf returns the registered provider that an entry configures, which it may leave unsaid.
func typeOf(name string, entry config.Provider) string {
	kind := cmp.Or(entry.Type, name)
	kind = cmp.Or(aliases[kind], kind)
	if _, known := lookup(kind); known || entry.Type != "" {
		return kind
	}
	switch {
	case len(entry.Command) > 0:
		return "command"
	case entry.BaseURL != "":
		return "openai"
	}
	return ""
}

func lookup(name string) (provider.Info, bool) {
	all := provider.Registered()
	i := slices.IndexFunc(all, func(info provider.Info) bool { return info.Name == name })
	if i < 0 {
		return provider.Info{}, false
	}
	return all[i], true
}

func unknown(spec string, user config.User) error {
	name, _, _ := strings.Cut(spec, ":")
	known := append(Names(user), None)
	hint := "the providers are " + strings.Join(known, ", ")
	if nearest := text.Nearest(name, known); nearest != "" {
		hint = "did you mean " + nearest + "? T" + hint[1:]
	}
	return failure.Usage("unknown provider %q", name).Try("%s", hint)
}

// Names lists the registered providers and the user's own, sorted.
func Names(user config.User) []string {
	names := slices.Collect(maps.Keys(user.Providers))
	for _, info := range provider.Registered() {
		names = append(names, info.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Open returns the model that spec names, or nil for "none" and "". It contacts nothing.
func Open(spec string, user config.User) (*Model, error) {
	if spec = strings.TrimSpace(spec); spec == "" || spec == None {
		return nil, nil
	}
	c, err := choose(spec, user)
	if err != nil {
		return nil, err
	}
	return c.open(spec, user)
}

// OpenEmbedder returns the model that the user's config names under embeddings, or nil.
func OpenEmbedder(user config.User) (*Model, error) {
	spec := strings.TrimSpace(user.Embeddings)
	if spec == "" || spec == None {
		return nil, nil
	}
	c, err := choose(spec, user)
	if err != nil {
		return nil, err
	}
	if c.name == c.info.Name {
		c.entry.Model = "" // That is the model for conversations.
	}
	m, err := c.open(spec, user)
	if err != nil {
		return nil, err
	}
	if _, ok := m.provider.(provider.Embedder); !ok {
		return nil, errors.Join(failure.Usage("embeddings: %s has none", c.name).Try("name a model of openai, gemini or ollama"), m.Close())
	}
	// The provider's default model is for conversations: its name is not the one to validate, nor to price.
	if metered, ok := m.provider.(meteredEmbedder); ok && cmp.Or(c.model, c.entry.Model) == "" && metered.EmbeddingModel() != "" {
		c.model = metered.EmbeddingModel()
		if err := m.Close(); err != nil {
			return nil, err
		}
		return c.open(spec, user)
	}
	m.info.Model = cmp.Or(c.model, c.entry.Model)
	m.Price = c.price(spec, m.info, user)
	return m, nil
}

func (c choice) open(spec string, user config.User) (*Model, error) {
	params, maxTokens := takeLimit(c.entry.Params)
	settings := provider.Config{
		Model:          cmp.Or(c.model, c.entry.Model),
		BaseURL:        c.entry.BaseURL,
		KeyEnv:         c.entry.KeyEnv,
		Headers:        c.entry.Headers,
		API:            c.entry.API,
		Command:        c.entry.Command,
		Env:            c.entry.Env,
		Params:         params,
		ConnectTimeout: time.Duration(c.entry.ConnectTimeout),
	}
	p, err := provider.New(c.info.Name, settings)
	if err != nil {
		return nil, explain(failure.Usage, spec, err)
	}
	info := p.Info()
	info.ConnectTimeout = c.entry.ConnectTimeout.Or(c.info.ConnectTimeout)
	info.ResponseTimeout = c.entry.ResponseTimeout.Or(c.info.ResponseTimeout)
	return &Model{
		Spec:      spec,
		Price:     c.price(spec, info, user),
		MaxTokens: maxTokens,
		provider:  p,
		info:      info,
		throttle:  newThrottle(),
	}, nil
}

func (c choice) price(spec string, info provider.Info, user config.User) *Price {
	model := cmp.Or(c.model, c.entry.Model, info.Model)
	return priceOf(info, user.Prices, spec, c.name+":"+model, c.info.Name+":"+model, model, c.name)
}
