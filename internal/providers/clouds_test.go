package providers_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/provider"
)

var afterACall = answered(provider.Message{From: provider.Assistant, Calls: []provider.Call{{ID: "1", Name: "read_file", Arguments: "{}"}}})

func TestAzure(t *testing.T) {
	t.Setenv("AZURE_OPENAI_API_KEY", "made-up")
	t.Setenv("AZURE_OPENAI_ENDPOINT", "")
	mustBeMended(t, "azure:mine", "", "AZURE_OPENAI_ENDPOINT is not set")
	t.Setenv("AZURE_OPENAI_ENDPOINT", ruled(t, func(r *http.Request, body gjson.Result) (int, string) {
		switch {
		case r.Header.Get("Api-Key") != "made-up":
			return 401, refusal("Access denied")
		case r.URL.Path == "/openai/v1/models":
			return 200, listOf("dall-e-3", "mind")
		case r.URL.Path == "/openai/v1/responses" && body.Get("model").Str == "mine":
			return 200, responsesHi
		}
		return 404, refusal("Resource not found")
	})+"/openai/deployments/mine?api-version=1")
	mustBeMended(t, "azure", "", "azure:DEPLOYMENT")
	saysHi(t, "azure:mine", "", afterACall)
}

func TestBedrock(t *testing.T) {
	// The only aws command in reach is this one, which stands for a user's sign-in.
	bin := t.TempDir()
	exported := `{"Version":1,"AccessKeyId":"FROMCLI","SecretAccessKey":"made-up","Expiration":"2099-01-01T00:00:00+00:00"}`
	if err := os.WriteFile(filepath.Join(bin, "aws"), []byte("#!/bin/sh\necho '"+exported+"'\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	var want string
	for name, value := range map[string]string{
		"PATH": bin, "AWS_REGION": "eu-west-1", "AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "made-up", "AWS_SESSION_TOKEN": "",
		"AWS_BEARER_TOKEN_BEDROCK": "",
		"ANTHROPIC_BEDROCK_MANTLE_BASE_URL": ruled(t, func(r *http.Request, body gjson.Result) (int, string) {
			switch signed := r.Header.Get("Authorization"); {
			case !strings.Contains(signed+r.Header.Get("X-Api-Key"), want), signed != "" && !strings.Contains(signed, "/eu-west-1/bedrock-mantle/"):
				return 403, refusal("The security token is invalid")
			case body.Get("model").Str != "anthropic.claude-haiku-4-5":
				return 404, refusal("The model does not exist")
			}
			return 200, claudeHi
		}),
	} {
		t.Setenv(name, value)
	}
	for _, step := range [][2]string{{"UNUSED", "FROMCLI"}, {"AWS_ACCESS_KEY_ID", "FROMENV"}, {"AWS_BEARER_TOKEN_BEDROCK", "made-up-key"}} {
		want = step[1]
		t.Setenv(step[0], want)
		saysHi(t, "bedrock:claude-haiku-4-5", "", afterACall)
	}
	mustBeMended(t, "bedrock:claude-hiaku-4-5", "", "does not exist")
	if open(t, "bedrock", "").Price == nil {
		t.Error("the default model has no price")
	}
}

func TestVertex(t *testing.T) {
	url := ruled(t, func(r *http.Request, body gjson.Result) (int, string) {
		path := strings.TrimPrefix(r.URL.Path, "/v1/projects/shop/locations/europe-west1/publishers/")
		switch {
		case path == "/token":
			return 200, `{"access_token":"made-up-token","token_type":"Bearer","expires_in":3600}`
		case r.Header.Get("Authorization") != "Bearer made-up-token" || r.Header.Get("X-Goog-Api-Key") != "":
			return 401, googleError(401, "UNAUTHENTICATED", "Request had invalid credentials.")
		case path == "anthropic/models/count-tokens:rawPredict", path == "google/models/gemini-3.8-flash:countTokens":
			return 200, `{}`
		case path == "google/models/gemini-3.8-flash:generateContent":
			return 200, `{"candidates":[{"content":{"parts":[{"text":"Hi"}]}}]}`
		case path != "anthropic/models/claude-haiku-4-5@20251001:rawPredict":
			return 404, googleError(404, "NOT_FOUND", "Publisher Model was not found")
		case body.Get("model").Exists() || body.Get("anthropic_version").Str != "vertex-2023-10-16":
			return 400, refusal("anthropic_version is required, and model is not permitted")
		}
		return 200, claudeHi
	})
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	account, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "pawl@example.test", "token_uri": url + "/token",
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	file := filepath.Join(t.TempDir(), "account.json")
	if err := os.WriteFile(file, account, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"GOOGLE_APPLICATION_CREDENTIALS": file, "GOOGLE_VERTEX_BASE_URL": url, "GOOGLE_API_KEY": "made-up-other",
		"GOOGLE_CLOUD_PROJECT": "shop", "GOOGLE_CLOUD_LOCATION": "europe-west1",
	} {
		t.Setenv(name, value)
	}
	saysHi(t, "vertex", "", afterACall)
	saysHi(t, "vertex:claude-haiku-4-5@20251001", "", afterACall)
	mustBeMended(t, "vertex:gemini-3.8-falsh", "", "Model was not found")
}
