package modeltest

import (
	"testing"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/providers"
)

// User returns a config in which the model "scripted" is this server, over Chat Completions.
func (s *Server) User() config.User {
	return config.User{
		Model:     ModelName,
		Providers: map[string]config.Provider{ModelName: {Type: "openai-compatible", BaseURL: s.URL + "/v1", Model: ModelName}},
	}
}

// Open returns the model that User names, closed when the test ends.
func (s *Server) Open(t testing.TB) *providers.Model {
	t.Helper()
	model, err := providers.Open(ModelName, s.User())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = model.Close() })
	return model
}
