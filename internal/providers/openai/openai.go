// Package openai is OpenAI's Responses API, through the official SDK. Any other
// server at OPENAI_BASE_URL gets Chat Completions, unless the user asks for Responses.
package openai

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"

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

func init() { provider.Register(info, open) }

// A client generates through Responses. The list of models and embeddings are the same in both APIs.
type client struct {
	*chat.Client
	service responses.ResponseService
}

func open(config provider.Config) (provider.Provider, error) {
	vendor := chat.OpenAI
	endpoint, err := wire.Resolve(vendor, config)
	if err != nil {
		return nil, err
	}
	if config.API == "chat" || (config.API == "" && !endpoint.Official) {
		described := info
		if !endpoint.Official {
			described.Model = "" // The server has models of its own.
		}
		return chat.New(described, endpoint, config), nil
	}
	vendor.Fold = fold
	if endpoint, err = wire.Resolve(vendor, config); err != nil {
		return nil, err
	}
	return &client{chat.New(info, endpoint, config), responses.NewResponseService(chat.Options(endpoint, config)...)}, nil
}

func (c *client) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	params := responses.ResponseNewParams{
		Model: c.Info().Model,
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
			Parameters:  chat.Schema(tool),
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

// fold returns the response that a stream's last event holds whole.
func fold(events []string) ([]byte, error) {
	for _, event := range events {
		switch gjson.Get(event, "type").Str {
		case "response.completed", "response.incomplete", "response.failed":
			return []byte(gjson.Get(event, "response").Raw), nil
		}
	}
	return nil, errors.New("it stopped before its end")
}
