// Package bedrock is Claude on Amazon Bedrock, at the endpoint that speaks Anthropic's own API.
package bedrock

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/providers/anthropic"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

const service = "bedrock-mantle"

var info = provider.Info{
	Name:           "bedrock",
	Description:    "Claude on Amazon Bedrock, with AWS_REGION and your AWS sign-in",
	RequiresConfig: true,
	ConfigKeys:     wire.ConfigKeys,
	Model:          "anthropic." + anthropic.DefaultModel,
}

func init() { provider.Register(info, open) }

type client struct{ *anthropic.Client }

func open(config provider.Config) (provider.Provider, error) {
	region := cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	vendor := anthropic.Vendor
	vendor.URL = "https://" + service + "." + wire.Label(region) + ".api.aws/anthropic"
	vendor.URLEnv, vendor.Extras = "ANTHROPIC_BEDROCK_MANTLE_BASE_URL", nil
	vendor.Keys = []wire.Key{{Env: "AWS_BEARER_TOKEN_BEDROCK", Header: "X-Api-Key"}}
	vendor.Sign = signer(region)
	endpoint, err := wire.Resolve(vendor, config)
	if err != nil {
		return nil, err
	}
	if wire.Label(region) != region && (endpoint.Official || endpoint.Signs()) {
		endpoint.Lacks("AWS_REGION names no region", "set it to one that has Claude, such as us-east-1")
	}
	if strings.HasPrefix(config.Model, "claude-") {
		config.Model = "anthropic." + config.Model
	}
	return client{anthropic.New(info, endpoint, config)}, nil
}

// Validate has tokens counted, which tries the sign-in and the model's name.
func (c client) Validate(ctx context.Context) error {
	_, err := c.Post(ctx, "v1/messages/count_tokens", c.Counting(), nil)
	return wire.Counted(err)
}

func signer(region string) func(*http.Request) ([]string, error) {
	cache := aws.NewCredentialsCache(aws.CredentialsProviderFunc(credentials), func(o *aws.CredentialsCacheOptions) {
		o.ExpiryWindow = time.Minute
	})
	return func(req *http.Request) ([]string, error) {
		found, err := cache.Retrieve(req.Context())
		if err != nil {
			return nil, err
		}
		payload := sha256.New()
		if req.GetBody != nil {
			body, err := req.GetBody()
			if err == nil {
				_, err = io.Copy(payload, body)
			}
			if err != nil {
				return nil, err
			}
		}
		err = v4.NewSigner().SignHTTP(req.Context(), found, req, hex.EncodeToString(payload.Sum(nil)), service, region, time.Now())
		return []string{found.SecretAccessKey, found.SessionToken}, err
	}
}

// credentials come from the environment, or else from the AWS CLI, which knows profiles, roles and single sign-on.
func credentials(ctx context.Context) (aws.Credentials, error) {
	found := aws.Credentials{
		AccessKeyID: os.Getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: os.Getenv("AWS_SECRET_ACCESS_KEY"),
		SessionToken: os.Getenv("AWS_SESSION_TOKEN"),
	}
	if found.HasKeys() {
		return found, nil
	}
	export := proc.Command{Args: []string{"aws", "configure", "export-credentials"}, Env: os.Environ(), Timeout: time.Minute}
	done, err := proc.Run(ctx, export)
	var exported struct {
		aws.Credentials
		Expiration time.Time
	}
	if err != nil || done.ExitCode != 0 || json.Unmarshal(done.Stdout, &exported) != nil || !exported.HasKeys() {
		return found, &provider.Error{
			Kind: provider.Misconfigured, Message: "found no AWS sign-in",
			Hint: "set AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or sign in with the aws command",
		}
	}
	exported.CanExpire, exported.Expires = !exported.Expiration.IsZero(), exported.Expiration
	return exported.Credentials, nil
}
