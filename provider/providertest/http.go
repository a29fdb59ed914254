package providertest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pawl/pawl/provider"
)

// HTTP is the Setup for a provider that generates with a POST and validates with a GET. It serves
// the faults of the network and of status codes itself. For the others, and for good replies, encode
// returns the status and the body, as a value for encoding/json.
func HTTP(factory provider.Factory, encode func(Scene) (status int, body any)) Setup {
	return func(t *testing.T, scene Scene) Stage {
		b := &backend{scene: scene, encode: encode}
		server := httptest.NewServer(b)
		t.Cleanup(func() {
			server.CloseClientConnections()
			server.Close()
		})
		if scene.Fault == Down {
			server.Close()
		}
		p, err := factory(provider.Config{Model: "model", BaseURL: server.URL, KeyEnv: KeyEnv, ConnectTimeout: provider.DefaultConnectTimeout})
		if err != nil {
			t.Fatalf("the factory: %v", err)
		}
		return Stage{Provider: p, Received: b.requests, RetryAfter: retryAfter}
	}
}

const retryAfter = 7

var statuses = map[Fault]int{
	WrongKey:    http.StatusUnauthorized,
	RateLimited: http.StatusTooManyRequests,
	ServerError: http.StatusInternalServerError,
	Overloaded:  http.StatusServiceUnavailable,
	BadRequest:  http.StatusBadRequest,
}

type backend struct {
	scene  Scene
	encode func(Scene) (int, any)

	mu       sync.Mutex
	received []string
}

func (b *backend) requests() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.received)
}

// next records a request and returns the scene for it.
func (b *backend) next(body []byte) Scene {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.received = append(b.received, string(body)); len(b.received) > 1 && len(b.scene.Calls) > 0 {
		return Scene{Text: LastWords}
	}
	return b.scene
}

func (b *backend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		_, _ = io.WriteString(w, "{}")
		return
	}
	scene := b.next(request)
	if status, ok := statuses[scene.Fault]; ok {
		w.Header().Set("Retry-After", fmt.Sprint(retryAfter))
		w.WriteHeader(status)
		// Careless servers quote the key.
		_ = json.NewEncoder(w).Encode(map[string]string{"error": fmt.Sprint(http.StatusText(status), " ", r.Header)})
		return
	}
	status, reply := b.encode(scene)
	body, err := json.Marshal(reply)
	if err != nil {
		http.Error(w, "providertest: "+err.Error(), http.StatusNotImplemented)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(cmp.Or(status, http.StatusOK))
	spoil(w, r, scene.Fault, string(body))
}

// spoil writes as much of body as the fault allows.
func spoil(w http.ResponseWriter, r *http.Request, fault Fault, body string) {
	half := body[:len(body)/2]
	switch fault {
	case Empty:
	case Garbage:
		_, _ = io.WriteString(w, "<html>Sign in to the network</html>")
	case StallBefore:
		<-r.Context().Done()
	case StallDuring, Severed:
		_, _ = io.WriteString(w, half)
		_ = http.NewResponseController(w).Flush()
		if fault == StallDuring {
			<-r.Context().Done()
		}
		panic(http.ErrAbortHandler)
	case Endless:
		for chunk := body[:1]; ; chunk = strings.Repeat(" ", 1<<16) {
			if _, err := io.WriteString(w, chunk); err != nil {
				return
			}
		}
	default:
		_, _ = io.WriteString(w, body)
	}
}
