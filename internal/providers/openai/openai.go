// Package openai is OpenAI's Responses API, at OpenAI or Azure, through the official SDK. Any other server at
// OPENAI_BASE_URL gets Chat Completions, unless the user or the server asks for Responses.
//
// The SDK's root package must not be imported: it would add a third to the build.
package openai

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/providers/chat"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

var info = provider.Info{
	Name:           "openai",
	Description:    "OpenAI, with OPENAI_API_KEY; or any compatible server at OPENAI_BASE_URL",
	RequiresConfig: true,
	ConfigKeys:     append([]string{"api"}, wire.ConfigKeys...),
	Model:          "gpt-6.1-sol",
}

func init() {
	provider.Register(info, func(config provider.Config) (provider.Provider, error) { return open(info, chat.OpenAI, config) })
}

// A client generates through either API. The list of models and embeddings are the same in both.
type client struct {
	*chat.Client
	service responses.ResponseService
	// chosen says that the user named the API, and responds that it is Responses.
	chosen   bool
	responds atomic.Bool
}

func open(info provider.Info, vendor wire.Vendor, config provider.Config) (provider.Provider, error) {
	vendor.Fold = fold
	endpoint, err := wire.Resolve(vendor, config)
	if err != nil {
		return nil, err
	}
	onAzure := info.Name == azureInfo.Name || azureHost.MatchString(endpoint.Host())
	if !endpoint.Official && (onAzure || config.API != "responses") {
		info.Model = "" // The server has models of its own.
	}
	// A service made by itself reads nothing from the environment.
	options := []option.RequestOption{option.WithBaseURL(endpoint.URL), option.WithHTTPClient(endpoint.Client), option.WithMaxRetries(0)}
	for name, value := range config.Params {
		if value == nil {
			options = append(options, option.WithJSONDel(name))
		} else {
			options = append(options, option.WithJSONSet(name, value))
		}
	}
	c := &client{Client: chat.New(info, endpoint, config), service: responses.NewResponseService(options...), chosen: config.API != ""}
	c.responds.Store(config.API == "responses" || !c.chosen && (endpoint.Official || onAzure))
	if onAzure {
		return onDeployment(c), nil
	}
	return c, nil
}

// wantsResponses is how a server refuses, on Chat Completions, a model or its tools.
var wantsResponses = regexp.MustCompile(`(?i)v1/responses|Responses API`)

func (c *client) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	if !c.responds.Load() {
		reply, err := c.Client.Generate(ctx, request)
		status := wire.StatusOf(err)
		if c.chosen || status != http.StatusBadRequest && status != http.StatusNotFound || !wantsResponses.MatchString(err.Error()) {
			return reply, err
		}
		c.responds.Store(true)
	}
	return c.respond(ctx, request)
}

// schema is a tool's parameters as the SDK takes them. Properties keep their order, which models follow.
func schema(tool provider.Tool) map[string]any {
	fields := map[string]any{}
	for name, value := range gjson.ParseBytes(tool.Parameters).Map() {
		fields[name] = json.RawMessage(value.Raw)
	}
	return fields
}

func (c *client) respond(ctx context.Context, request provider.Request) (provider.Reply, error) {
	model, err := c.Model(ctx)
	if err != nil {
		return provider.Reply{}, err
	}
	params := responses.ResponseNewParams{
		Model: model,
		Input: responses.ResponseNewParamsInputUnion{OfInputItemList: input(request.Messages)},
		// Nothing is left on the server, so reasoning has to travel with the conversation.
		Store:          param.NewOpt(false),
		Include:        []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
		PromptCacheKey: param.NewOpt(cacheKey(request)),
	}
	if request.System != "" {
		params.Instructions = param.NewOpt(request.System)
	}
	if request.MaxTokens > 0 {
		params.MaxOutputTokens = param.NewOpt(int64(request.MaxTokens))
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name:        tool.Name,
			Description: param.NewOpt(tool.Description),
			Parameters:  schema(tool),
			Strict:      param.NewOpt(false), // Strict schemas cannot have optional parameters.
		}})
	}
	response, err := c.service.New(ctx, params)
	if err != nil {
		return provider.Reply{}, wire.Cause(ctx, err)
	}
	return readReply(response)
}

// cacheKey sends requests that share a prefix to the same cache.
func cacheKey(request provider.Request) string {
	sum := sha256.Sum256([]byte(request.System))
	return "pawl-" + hex.EncodeToString(sum[:8])
}

// fold returns the response that a stream's last event holds whole, or joins the chunks of Chat Completions.
func fold(events []string) ([]byte, error) {
	if !strings.HasPrefix(gjson.Get(events[0], "type").Str, "response.") {
		return chat.Fold(events)
	}
	for _, event := range events {
		switch gjson.Get(event, "type").Str {
		case "response.completed", "response.incomplete", "response.failed":
			return []byte(gjson.Get(event, "response").Raw), nil
		}
	}
	return nil, errors.New("it stopped before its end")
}
