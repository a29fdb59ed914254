package providers_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/provider"
	"github.com/pawl/pawl/provider/providertest"
)

var hello = provider.Request{System: "Be brief.", Messages: []provider.Message{{From: provider.User, Text: "Hello"}}}

// vendorsAt gives each vendor a key of its own, and sets every base URL to a new server.
func vendorsAt(t *testing.T) *modeltest.Server {
	server := modeltest.New(t, modeltest.Turns(modeltest.Say("Hi")))
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENAI_ORG_ID", "GEMINI_API_KEY", "GOOGLE_API_KEY", "OWN_KEY"} {
		t.Setenv(name, "made-up-"+name)
	}
	for _, name := range []string{"ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST"} {
		t.Setenv(name, server.URL)
	}
	t.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
	return server
}

func TestAKeyGoesOnlyWhereItWasSetFor(t *testing.T) {
	usual, other := vendorsAt(t), modeltest.New(t, modeltest.Turns(modeltest.Say("Hi")))
	for kind, usualKey := range map[string]string{"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY", "gemini": "GEMINI_API_KEY", "ollama": ""} {
		for _, c := range []struct {
			settings, want string
			server         *modeltest.Server
		}{
			{"", usualKey, usual},
			{"key_env: OWN_KEY", "OWN_KEY", usual},
			{"base_url: " + other.URL, "", other},
			{"api: responses, base_url: " + other.URL, "", other},
			{"key_env: OWN_KEY, base_url: " + other.URL, "OWN_KEY", other},
		} {
			if _, err := open(t, "own:m", fmt.Sprintf("providers: {own: {type: %s, %s}}", kind, c.settings)).Generate(t.Context(), hello); err != nil {
				t.Fatal(err)
			}
			requests := c.server.Requests()
			last := requests[len(requests)-1]
			got, secrets := strings.TrimPrefix(modeltest.Key(last.Header), "made-up-"), strings.Count(fmt.Sprint(last.Header, string(last.Body)), "made-up-")
			if got != c.want || secrets != min(len(c.want), 1) {
				t.Errorf("%s with %q sent %v, want only the key %q", kind, c.settings, last.Header, c.want)
			}
		}
	}
}

func TestARedirectToAnotherHostIsNotFollowed(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		elsewhere := modeltest.New(t, modeltest.Turns(modeltest.Say("Hi")))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+r.URL.Path, http.StatusTemporaryRedirect)
		}))
		defer server.Close()
		_, err := c.open(t, c.config(server.URL)).Generate(t.Context(), hello)
		if err == nil || !strings.Contains(err.Error(), "redirects to "+elsewhere.URL) || len(elsewhere.Requests()) > 0 {
			t.Errorf("%v, and %d requests elsewhere", err, len(elsewhere.Requests()))
		}
	})
}

func TestAnEchoedKeyIsRemoved(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		echo := modeltest.Calls("note", `{"key":"`+providertest.Key+`"}`)
		echo.Text = "Your key is " + providertest.Key
		reply, err := c.open(t, c.config(modeltest.New(t, modeltest.Turns(echo)).URL)).Generate(t.Context(), hello)
		journalled, _ := json.Marshal(reply)
		if err != nil || reply.Message.Text != "Your key is [redacted]" || strings.Contains(string(journalled), providertest.Key) {
			t.Errorf("%v: %s", err, journalled)
		}
	})
}

func TestACommandGetsOnlyWhatIsNamedForIt(t *testing.T) {
	vendorsAt(t)
	t.Setenv("SETTING", "passed")
	// The reply would be redacted, so the command lists names alone.
	m := open(t, "own:small", `providers: {own: {command: "env | grep made-up | cut -d= -f1; echo $SETTING $MORE $PAWL_MODEL_NAME $OWN_KEY; ls -A",
  key_env: OWN_KEY, env: [SETTING, MORE=given]}}`)
	reply, err := m.Generate(t.Context(), hello)
	if want := "OWN_KEY\npassed given small [redacted]\n"; err != nil || reply.Message.Text != want {
		t.Errorf("got %q, %v; want %q", reply.Message.Text, err, want)
	}
}

func TestValidation(t *testing.T) {
	server := vendorsAt(t)
	server.RequireKey("made-up-right")
	t.Setenv("RIGHT", " made-up-right\r\n")
	t.Setenv("BROKEN", "made-up\nright")
	for _, kind := range []string{"anthropic", "openai", "gemini", "ollama"} {
		for keyEnv, want := range map[string]string{
			"RIGHT":            "",
			"OWN_KEY":          "check the key in OWN_KEY",
			"NOT_SET":          "NOT_SET is not set",
			"BROKEN":           "BROKEN holds a line break",
			"made-up-pasted-1": "write the variable's name there, not the key",
		} {
			err := open(t, "own", fmt.Sprintf("providers: {own: {type: %s, key_env: %s}}", kind, keyEnv)).Validate(t.Context())
			if want == "" && err == nil {
				continue
			}
			if want == "" || failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "made-up") {
				t.Errorf("%s with %s: %v, want %q", kind, keyEnv, err, want)
			}
		}
	}
}

func TestAnEchoedLoginIsRemoved(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, password, _ := r.BasicAuth()
		http.Error(w, fmt.Sprintf("no entry for %s:%s, sent as %s.", name, password, r.Header.Get("Authorization")), http.StatusUnauthorized)
	}))
	defer server.Close()
	eachClient(t, func(t *testing.T, c client) {
		for login, want := range map[string]string{"me:made-up-password": "me:[redacted]", "made-up-token": "[redacted]:"} {
			config := c.config(strings.Replace(server.URL, "://", "://"+login+"@", 1))
			config.KeyEnv = ""
			_, err := c.open(t, config).Generate(t.Context(), hello)
			if !strings.HasSuffix(fmt.Sprint(err), "no entry for "+want+", sent as Basic [redacted].") {
				t.Error(err)
			}
		}
	})
}
