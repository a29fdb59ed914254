package config

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/pawl/pawl/internal/failure"
)

// User is the user's own config: defaults for any project, and what only the user may decide.
type User struct {
	Project    `json:",inline"`
	Model      string              `json:"model,omitempty"`
	Budget     Budget              `json:"budget,omitempty"`
	Embeddings string              `json:"embeddings,omitempty"`
	Prices     map[string]Price    `json:"prices,omitempty"`
	Sandbox    Sandbox             `json:"sandbox,omitzero"`
	Providers  map[string]Provider `json:"providers,omitempty"`
	Workflow   Workflow            `json:"workflow,omitzero"`
}

// A Price is in US dollars for a million tokens.
type Price struct {
	Input      float64  `json:"input"`
	Output     float64  `json:"output"`
	Cached     *float64 `json:"cached,omitempty"`
	CacheWrite *float64 `json:"cache_write,omitempty"`
}

// blank keeps a price that the file leaves out from passing for zero.
func (p *Price) blank() { p.Input, p.Output = math.NaN(), math.NaN() }

func (p *Price) check() error {
	for _, dollars := range []*float64{&p.Input, &p.Output, p.Cached, p.CacheWrite} {
		if dollars != nil && (math.IsNaN(*dollars) || math.IsInf(*dollars, 0) || *dollars < 0) {
			return errors.New("a price needs input and output, in US dollars for a million tokens, and none below zero")
		}
	}
	return nil
}

// Sandbox says what checks and tests may reach and use.
type Sandbox struct {
	// Mode stands in for --sandbox auto.
	Mode    string `json:"mode,omitempty"`
	Network bool   `json:"network,omitempty"`
	// Env names the variables that pass into the sandbox.
	Env List `json:"env,omitempty"`
	// Paths names more that commands may read: absolute paths, or globs of files that git ignores.
	Paths List `json:"paths,omitempty"`
	// The limits of one command, with all that it starts.
	MemoryMB  int `json:"memory_mb,omitempty"`
	Processes int `json:"processes,omitempty"`
	TmpMB     int `json:"tmp_mb,omitempty"`
}

// A Provider configures a model provider under a name.
type Provider struct {
	Source          Position          `json:"-"`
	Type            string            `json:"type,omitempty"`
	API             string            `json:"api,omitempty"`
	BaseURL         string            `json:"base_url,omitempty"`
	KeyEnv          string            `json:"key_env,omitempty"`
	Headers         map[string]string `json:"headers,omitempty"`
	Model           string            `json:"model,omitempty"`
	Command         List              `json:"command,omitempty"`
	Env             List              `json:"env,omitempty"`
	Params          map[string]any    `json:"params,omitempty"`
	ConnectTimeout  Duration          `json:"connect_timeout,omitempty"`
	ResponseTimeout Duration          `json:"response_timeout,omitempty"`
}

// UserFile returns the path of the user's config.
func UserFile() string {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if dir == "" {
		home, _ := os.UserHomeDir() // With no home there is no config either.
		dir = filepath.Join(home, ".config")
	}
	return filepath.Join(dir, "pawl", "config.yaml")
}

// LoadUser reads the user's config. A missing file is an empty one.
func LoadUser() (User, error) {
	var user User
	path := UserFile()
	if !filepath.IsAbs(path) {
		// A relative path would let the repository at hand pose as the user.
		return user, nil
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return user, nil
	}
	if err != nil {
		return user, failure.Usage("read your config: %w", err)
	}
	return user, DecodeYAML(path, data, &user)
}

func userOnlyKeys() []string {
	shared := fieldsByKey(reflect.TypeFor[Project]())
	return slices.DeleteFunc(keysOf(reflect.TypeFor[User]()), func(key string) bool {
		_, ok := shared[key]
		return ok
	})
}
