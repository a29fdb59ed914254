// Package vertex is Claude and Gemini on Google Cloud's Vertex AI.
package vertex

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"google.golang.org/genai"

	"github.com/pawl/pawl/internal/providers/anthropic"
	"github.com/pawl/pawl/internal/providers/gemini"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

const claudeVersion = "vertex-2023-10-16"

var info = provider.Info{
	Name:           "vertex",
	Description:    "Gemini or Claude on Vertex AI, with GOOGLE_CLOUD_PROJECT and your Google sign-in",
	RequiresConfig: true,
	ConfigKeys:     wire.ConfigKeys,
	Model:          gemini.DefaultModel,
}

func init() { provider.Register(info, open) }

// A client hides what its provider can do at the vendor but not here: list models, and embed in batches.
type client struct {
	provider.Provider
	endpoint *wire.Endpoint
	// Tokens are counted at countPath, which costs nothing and tries the sign-in, the project and the model.
	countPath string
	counting  wire.Object
}

func (c *client) Close() error { return c.endpoint.Close() }

func (c *client) Validate(ctx context.Context) error {
	_, err := c.endpoint.Post(ctx, c.countPath, c.counting, nil)
	return wire.Counted(err)
}

func open(config provider.Config) (provider.Provider, error) {
	project := cmp.Or(os.Getenv("GOOGLE_CLOUD_PROJECT"), os.Getenv("ANTHROPIC_VERTEX_PROJECT_ID"))
	location := wire.Label(cmp.Or(os.Getenv("GOOGLE_CLOUD_LOCATION"), os.Getenv("CLOUD_ML_REGION"), "global"))
	isClaude := strings.HasPrefix(config.Model, "claude-")
	vendor := wire.Vendor{
		URL: hostOf(location), URLEnv: "GOOGLE_VERTEX_BASE_URL", Normalize: wire.Without("/v1"),
		Keys: []wire.Key{{Header: wire.Bearer}, {Header: "X-Goog-Api-Key"}}, Sign: signer(), Fold: gemini.Vendor.Fold,
	}
	if isClaude {
		vendor.Fold = anthropic.Vendor.Fold
	}
	endpoint, err := wire.Resolve(vendor, config)
	if err != nil {
		return nil, err
	}
	if project == "" {
		project = "unset"
		endpoint.Lacks("GOOGLE_CLOUD_PROJECT is not set", "set it to the id of your project")
	}
	publishers := "v1/projects/" + wire.Segment(project) + "/locations/" + location + "/publishers/"
	if isClaude {
		claude := anthropic.New(info, endpoint, config)
		claude.Address = func(body wire.Object) string {
			delete(body, "model")
			body["anthropic_version"] = claudeVersion
			return publishers + "anthropic/models/" + wire.Segment(config.Model) + ":rawPredict"
		}
		counting := claude.Counting()
		counting["anthropic_version"] = claudeVersion
		return &client{claude, endpoint, publishers + "anthropic/models/count-tokens:rawPredict", counting}, nil
	}
	inner, err := gemini.New(info, endpoint, config, genai.ClientConfig{
		Backend: genai.BackendVertexAI, Project: project, Location: location, HTTPOptions: genai.HTTPOptions{APIVersion: "v1"},
	})
	counting := wire.Object{"contents": []*genai.Content{genai.NewContentFromText("Hello", genai.RoleUser)}}
	model := wire.Segment(cmp.Or(config.Model, info.Model))
	return &client{inner, endpoint, publishers + "google/models/" + model + ":countTokens", counting}, err
}

func hostOf(location string) string {
	switch location {
	case "global":
		return "https://aiplatform.googleapis.com"
	case "us", "eu":
		return "https://aiplatform." + location + ".rep.googleapis.com"
	}
	return "https://" + location + "-aiplatform.googleapis.com"
}

// signer uses Google's application default credentials, which it looks for at the first request.
func signer() func(*http.Request) ([]string, error) {
	detect := sync.OnceValues(func() (*auth.Credentials, error) {
		return credentials.DetectDefault(&credentials.DetectOptions{Scopes: []string{"https://www.googleapis.com/auth/cloud-platform"}})
	})
	return func(req *http.Request) ([]string, error) {
		const hint = "run gcloud auth application-default login, or set GOOGLE_APPLICATION_CREDENTIALS"
		found, err := detect()
		if err != nil {
			return nil, &provider.Error{Kind: provider.Misconfigured, Message: "found no Google sign-in", Hint: hint}
		}
		token, err := found.Token(req.Context())
		if err != nil {
			kind := provider.Unreachable
			if refused, ok := errors.AsType[*auth.Error](err); ok && !refused.Temporary() {
				kind = provider.Misconfigured
			}
			return nil, &provider.Error{Kind: kind, Message: "Google gave no token: " + wire.Excerpt(err.Error()), Hint: hint}
		}
		req.Header.Set(wire.Bearer, "Bearer "+token.Value)
		if quota, _ := found.QuotaProjectID(req.Context()); quota != "" { // Without one, the request's own project pays.
			req.Header.Set("X-Goog-User-Project", quota)
		}
		return []string{token.Value}, nil
	}
}
