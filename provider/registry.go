package provider

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// The timeouts of a provider whose Info names none.
const (
	DefaultConnectTimeout  = 10 * time.Second
	DefaultResponseTimeout = 300 * time.Second
)

// Config is the user's settings for a provider. Any field may be empty.
type Config struct {
	// Model is what follows the colon in provider:model.
	Model   string
	BaseURL string
	// KeyEnv names the environment variable that holds the key.
	KeyEnv string
	// Headers go with each request, and are as secret as the key. ${NAME} in a value stands for that variable.
	Headers map[string]string
	// API picks a wire format, for a provider that has several.
	API     string
	Command []string
	// Env holds NAME or NAME=value for each further variable that a provider's program gets.
	Env []string
	// Params are the provider's own settings, usually added to each request.
	Params map[string]any
	// ConnectTimeout bounds the making of a connection. New never leaves it zero.
	ConnectTimeout time.Duration
}

// A Factory makes a Provider. It contacts nothing, and leaves a missing key for
// Validate and Generate to report, so that a run can be replayed without one.
type Factory func(Config) (Provider, error)

type registration struct {
	info    Info
	factory Factory
}

var (
	registryMu sync.Mutex
	registry   = map[string]registration{}
)

// Register makes a provider available as info.Name.
// It panics if the name is empty, has a colon, or is taken.
func Register(info Info, factory Factory) {
	registryMu.Lock()
	defer registryMu.Unlock()
	if info.Name == "" || strings.Contains(info.Name, ":") || factory == nil {
		panic(fmt.Sprintf("provider: Register(%q) needs a name without a colon, and a factory", info.Name))
	}
	if _, taken := registry[info.Name]; taken {
		panic(fmt.Sprintf("provider: %q is registered twice", info.Name))
	}
	info.ConnectTimeout = cmp.Or(info.ConnectTimeout, DefaultConnectTimeout)
	info.ResponseTimeout = cmp.Or(info.ResponseTimeout, DefaultResponseTimeout)
	registry[info.Name] = registration{info, factory}
}

// Registered describes every provider, in order of name, with its timeouts filled in.
func Registered() []Info {
	registryMu.Lock()
	defer registryMu.Unlock()
	var all []Info
	for _, name := range slices.Sorted(maps.Keys(registry)) {
		all = append(all, registry[name].info)
	}
	return all
}

// New makes the provider registered under name.
func New(name string, config Config) (Provider, error) {
	registryMu.Lock()
	found, ok := registry[name]
	known := slices.Sorted(maps.Keys(registry))
	registryMu.Unlock()
	if !ok {
		return nil, &Error{
			Kind:    Misconfigured,
			Message: fmt.Sprintf("unknown provider %q", name),
			Hint:    "the providers are " + strings.Join(known, ", "),
		}
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, found.info.ConnectTimeout)
	return found.factory(config)
}
