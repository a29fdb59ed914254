package openai

import (
	"context"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

var azureInfo = provider.Info{
	Name:           "azure",
	Description:    "A deployment on Azure OpenAI, with AZURE_OPENAI_ENDPOINT and AZURE_OPENAI_API_KEY",
	RequiresConfig: true,
	ConfigKeys:     info.ConfigKeys,
}

// azurePattern stands for the address until the user gives one.
const azurePattern = "https://RESOURCE.openai.azure.com/openai/v1"

var (
	azureHost = regexp.MustCompile(`\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us)$`)
	azure     = wire.Vendor{
		URL:    azurePattern,
		URLEnv: "AZURE_OPENAI_ENDPOINT",
		Normalize: func(address string) string {
			// The portal also shows addresses that go on to a deployment and a query.
			resource, _, _ := strings.Cut(address+"/", "/openai/")
			return strings.TrimSuffix(resource, "/") + "/openai/v1"
		},
		Keys: []wire.Key{{Env: "AZURE_OPENAI_API_KEY", Header: "Api-Key"}, {Env: "AZURE_OPENAI_AD_TOKEN", Header: wire.Bearer}},
	}
)

func init() {
	provider.Register(azureInfo, func(config provider.Config) (provider.Provider, error) { return open(azureInfo, azure, config) })
}

// A deployment is a model on Azure, under a name that its owner gave it and that no list holds.
type deployment struct{ *client }

func onDeployment(c *client) deployment {
	if c.URL == azurePattern {
		c.Lacks("AZURE_OPENAI_ENDPOINT is not set", "write it like https://RESOURCE.openai.azure.com")
	} else if c.Info().Model == "" {
		c.Lacks("no deployment is named", "write "+c.Info().Name+":DEPLOYMENT")
	}
	return deployment{c}
}

func (d deployment) Validate(ctx context.Context) error {
	_, err := d.Listed(ctx)
	return err
}
