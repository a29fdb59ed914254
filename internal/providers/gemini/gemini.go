// Package gemini is Google's Gemini API, through the official SDK.
// Gemini caches a repeated prefix by itself.
package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"math"
	"sync"

	"google.golang.org/genai"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

// DefaultModel is used where the user names none.
const DefaultModel = "gemini-3.8-flash"

var info = provider.Info{
	Name:           "gemini",
	Description:    "Google's Gemini, with GEMINI_API_KEY",
	RequiresConfig: true,
	ConfigKeys:     wire.ConfigKeys,
	Model:          DefaultModel,
}

const (
	embeddingModel = "gemini-embedding-001"
	// The SDK's default, v1, lacks the preview models and the -latest names.
	apiVersion = "v1beta"
)

// Vendor is the Gemini API itself.
var Vendor = wire.Vendor{
	URL:       "https://generativelanguage.googleapis.com",
	URLEnv:    "GOOGLE_GEMINI_BASE_URL",
	Normalize: wire.Without("/" + apiVersion),
	Keys:      []wire.Key{{Env: "GEMINI_API_KEY", Header: "X-Goog-Api-Key"}, {Env: "GOOGLE_API_KEY", Header: "X-Goog-Api-Key"}},
	Fold:      fold,
}

func init() {
	provider.Register(info, func(config provider.Config) (provider.Provider, error) {
		endpoint, err := wire.Resolve(Vendor, config)
		if err != nil {
			return nil, err
		}
		// The endpoint's client puts the real key, if any, in place of this one.
		backend := genai.ClientConfig{APIKey: "unset", Backend: genai.BackendGeminiAPI}
		backend.HTTPOptions.APIVersion = apiVersion
		return New(info, endpoint, config, backend)
	})
}

type client struct {
	*wire.Endpoint
	models *genai.Models
	config provider.Config
	info   provider.Info
}

// New returns a client of endpoint, which is one of the SDK's backends.
func New(info provider.Info, endpoint *wire.Endpoint, config provider.Config, backend genai.ClientConfig) (provider.Provider, error) {
	defer muteLog()()
	info.Model = cmp.Or(config.Model, info.Model)
	backend.HTTPClient, backend.HTTPOptions.BaseURL = endpoint.Client, endpoint.URL
	sdk, err := genai.NewClient(context.Background(), &backend)
	if err != nil {
		// The SDK's own words would quote its whole configuration.
		return nil, &provider.Error{Kind: provider.Misconfigured, Message: "the Gemini SDK refused its settings", Hint: "check your GOOGLE_* variables"}
	}
	return &client{endpoint, sdk.Models, config, info}, nil
}

var logMu sync.Mutex

// muteLog keeps the SDK from saying which key of the environment it would use, when it uses none.
func muteLog() (restore func()) {
	logMu.Lock()
	before := log.Writer()
	log.SetOutput(io.Discard)
	return func() {
		log.SetOutput(before)
		logMu.Unlock()
	}
}

func (c *client) Info() provider.Info { return c.info }

func (c *client) Validate(ctx context.Context) error {
	names, err := c.ListModels(ctx, apiVersion+"/models?pageSize=1000")
	if err != nil {
		return err
	}
	return c.CheckModel(ctx, apiVersion+"/models", c.info.Model, names)
}

func (c *client) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	config := &genai.GenerateContentConfig{
		MaxOutputTokens: int32(min(request.MaxTokens, math.MaxInt32)),
		HTTPOptions:     &genai.HTTPOptions{ExtraBody: c.config.Params},
	}
	if request.System != "" {
		config.SystemInstruction = genai.NewContentFromText(request.System, genai.RoleUser)
	}
	var functions []*genai.FunctionDeclaration
	for _, tool := range request.Tools {
		functions = append(functions, &genai.FunctionDeclaration{Name: tool.Name, Description: tool.Description, ParametersJsonSchema: tool.Parameters})
	}
	if functions != nil {
		config.Tools = []*genai.Tool{{FunctionDeclarations: functions}}
	}
	var reply provider.Reply
	err := guarded(func() error {
		response, err := c.models.GenerateContent(ctx, c.Info().Model, contents(request.Messages), config)
		if err == nil {
			reply, err = readReply(response)
		}
		return err
	})
	return reply, wire.Cause(ctx, err)
}

func (c *client) EmbeddingModel() string { return cmp.Or(c.config.Model, embeddingModel) }

func (c *client) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, _, err := c.EmbedMetered(ctx, texts)
	return vectors, err
}

func (c *client) EmbedMetered(ctx context.Context, texts []string) (vectors [][]float32, tokens int, err error) {
	var batch []*genai.Content
	for _, text := range texts {
		batch = append(batch, genai.NewContentFromText(text, genai.RoleUser))
	}
	err = guarded(func() error {
		response, err := c.models.EmbedContent(ctx, c.EmbeddingModel(), batch, nil)
		if err != nil {
			return err
		}
		for _, embedding := range response.Embeddings {
			vectors = append(vectors, embedding.Values)
		}
		if response.UsageMetadata != nil {
			tokens = int(response.UsageMetadata.PromptTokenCount)
		}
		return nil
	})
	return vectors, tokens, wire.Cause(ctx, err)
}

// guarded survives the SDK's converters, which panic on JSON of an unexpected shape.
func guarded(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = wire.BadReply("the reply has an unexpected shape: %v", cause)
		}
	}()
	return do()
}

// fold joins the chunks of a stream into a plain reply: the last chunk, with the parts of them all.
func fold(events []string) ([]byte, error) {
	var (
		whole genai.GenerateContentResponse
		parts []*genai.Part
		end   *genai.Candidate
	)
	for _, event := range events {
		var chunk genai.GenerateContentResponse
		if err := json.Unmarshal([]byte(event), &chunk); err != nil {
			return nil, err
		}
		whole.UsageMetadata = cmp.Or(chunk.UsageMetadata, whole.UsageMetadata)
		whole.PromptFeedback = cmp.Or(chunk.PromptFeedback, whole.PromptFeedback)
		if len(chunk.Candidates) == 0 || chunk.Candidates[0] == nil {
			continue
		}
		candidate := chunk.Candidates[0]
		if candidate.Content != nil {
			parts = append(parts, candidate.Content.Parts...)
		}
		if candidate.FinishReason != "" {
			end = candidate
		}
	}
	if end != nil {
		end.Content = genai.NewContentFromParts(parts, genai.RoleModel)
		whole.Candidates = []*genai.Candidate{end}
	} else if whole.PromptFeedback == nil {
		return nil, errors.New("it stopped before its end")
	}
	return json.Marshal(&whole)
}
