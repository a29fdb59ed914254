package chat

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

const ollamaPort = "11434"

var ollamaInfo = provider.Info{
	Name:        "ollama",
	Description: "Ollama, on this machine or at OLLAMA_HOST",
	ConfigKeys:  wire.ConfigKeys,
}

var ollama = wire.Vendor{
	URL:       "http://127.0.0.1:" + ollamaPort + "/v1",
	URLEnv:    "OLLAMA_HOST",
	Normalize: ollamaURL,
	Keys:      []wire.Key{{Header: wire.Bearer}},
	Fold:      fold,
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

// notPulled fails if the list of models is Ollama's, and lacks model. Other servers answer to names that they do not list.
func notPulled(list []byte, names []string, model string) error {
	isOllama := gjson.GetBytes(list, `data.#(owned_by=="library")`).Exists()
	matches := func(name string) bool {
		return strings.EqualFold(name, model) || strings.EqualFold(name, model+":latest")
	}
	if !isOllama || model == "" || strings.HasSuffix(model, "cloud") || slices.ContainsFunc(names, matches) {
		return nil
	}
	return &provider.Error{
		Kind:    provider.Misconfigured,
		Message: fmt.Sprintf("Ollama has no model %q, only %s", model, wire.Excerpt(strings.Join(names, ", "))),
		Hint:    "run ollama pull " + model,
	}
}
