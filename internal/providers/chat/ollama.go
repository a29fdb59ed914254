package chat

import (
	"net"
	"net/url"
	"strings"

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
