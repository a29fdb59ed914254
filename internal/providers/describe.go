package providers

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/providers/manual"
)

// A Description is what a user can know of a provider without contacting it.
type Description struct {
	Name string `json:"name"`
	// Type is the registered provider behind Name, which may be the user's own.
	Type           string   `json:"type"`
	Description    string   `json:"description"`
	RequiresConfig bool     `json:"requires_config"`
	ConfigKeys     []string `json:"config_keys"`
	// Model is empty if the server or the program chooses.
	Model string `json:"model,omitempty"`
	// Price is nil if it is unknown.
	Price *Price `json:"price"`
	// The timeouts are in seconds, and nil for a person, who has none.
	DefaultConnectTimeout  *float64 `json:"default_connection_timeout"`
	DefaultResponseTimeout *float64 `json:"default_response_timeout"`
	ConnectTimeout         *float64 `json:"connect_timeout"`
	ResponseTimeout        *float64 `json:"response_timeout"`
	// Ignored are the keys in the user's entry that this type does not read.
	Ignored []string `json:"ignored_keys,omitempty"`
	// Problem is why the provider cannot be opened.
	Problem string `json:"problem,omitempty"`
}

// Describe describes the model that spec names. With an error, it says what it can.
func Describe(spec string, user config.User) (Description, error) {
	c, err := choose(spec, user)
	d := Description{
		Name: cmp.Or(c.name, spec), Type: c.info.Name, Description: c.info.Description,
		RequiresConfig: c.info.RequiresConfig, ConfigKeys: append([]string{}, c.info.ConfigKeys...),
	}
	var m *Model
	if err == nil {
		m, err = c.open(spec, user)
	}
	if err != nil {
		d.Problem = err.Error()
		return d, err
	}
	if d.Name != d.Type {
		d.Description = "Your own, of the type " + d.Type
	}
	d.Model, d.Price, d.Ignored = cmp.Or(m.info.Model, c.model, c.entry.Model), m.Price, c.ignoredKeys()
	if d.Type != manual.Name {
		d.DefaultConnectTimeout, d.DefaultResponseTimeout = seconds(c.info.ConnectTimeout), seconds(c.info.ResponseTimeout)
		d.ConnectTimeout, d.ResponseTimeout = seconds(m.info.ConnectTimeout), seconds(m.info.ResponseTimeout)
	}
	return d, m.Close()
}

// DescribeAll describes every provider. One that cannot be opened has a Problem.
func DescribeAll(user config.User) []Description {
	var all []Description
	for _, name := range Names(user) {
		d, _ := Describe(name, user)
		all = append(all, d)
	}
	return all
}

func seconds(d time.Duration) *float64 { return new(d.Seconds()) }

func (c choice) ignoredKeys() []string {
	e := c.entry
	set := map[string]bool{
		"api": e.API != "", "base_url": e.BaseURL != "", "key_env": e.KeyEnv != "", "model": e.Model != "",
		"command": e.Command != nil, "env": e.Env != nil, "params": e.Params != nil, "headers": e.Headers != nil,
	}
	maps.DeleteFunc(set, func(key string, given bool) bool { return !given || slices.Contains(c.info.ConfigKeys, key) })
	return slices.Sorted(maps.Keys(set))
}
