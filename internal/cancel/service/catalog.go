package service

import (
	_ "embed"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

//go:embed builtin.yaml
var builtin []byte

// maxFileBytes is above the YAML reader's own limit, which words the error.
const maxFileBytes = 2 << 20

// A Listed is a service that can be asked for by name.
type Listed struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	StartURL    string `json:"start_url"`
	Steps       int    `json:"steps"`
	Notice      string `json:"notice,omitempty"`
	// File is empty for a built-in service. Problem says why a file cannot be used.
	File    string `json:"file,omitempty"`
	Problem string `json:"problem,omitempty"`

	service Service
	err     error
}

// UserDir returns the folder whose service files are known by name.
func UserDir() string { return filepath.Join(filepath.Dir(config.UserFile()), "services") }

// List returns the user's services, then the built-in ones that they do not replace.
func List() ([]Listed, error) {
	var all []Listed
	entries, _ := os.ReadDir(UserDir()) // Most users have no such folder.
	for _, entry := range entries {
		// A relative folder would let the project at hand pose as the user.
		if file := filepath.Join(UserDir(), entry.Name()); isYAML(file) && filepath.IsAbs(file) {
			service, err := ReadFile(file, file)
			listed := describe(service)
			listed.Name, listed.File, listed.err = strings.TrimSuffix(entry.Name(), filepath.Ext(file)), file, err
			if err != nil {
				listed.Problem = err.Error()
			}
			all = append(all, listed)
		}
	}
	var services []Service
	if err := config.DecodeYAML("builtin.yaml", builtin, &services); err != nil {
		return nil, err
	}
	for _, service := range services {
		if !slices.ContainsFunc(all, func(l Listed) bool { return strings.EqualFold(l.Name, service.Name) }) {
			all = append(all, describe(service))
		}
	}
	return all, nil
}

func describe(s Service) Listed {
	return Listed{Name: s.Name, Description: s.Description, StartURL: string(s.StartURL), Steps: len(s.Steps), Notice: s.Notice, service: s}
}

func isYAML(file string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(file)))
}

// ErrUnknown is the cause of Find's error for a name that is neither a service nor a file.
var ErrUnknown = errors.New("unknown service")

// hasScheme matches the start of a URL. One letter is a drive.
var hasScheme = regexp.MustCompile(`^\s*[A-Za-z][A-Za-z0-9+.-]+:`)

// looksLikeSite matches an address that lacks its scheme.
var looksLikeSite = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+(:\d+)?(/|$)`)

// Find returns the service of a name, in any case, or else that of the file at path, or of an address.
func Find(name, path string) (Service, error) {
	all, err := List()
	if err != nil {
		return Service{}, err
	}
	var names []string
	for _, listed := range all {
		if strings.EqualFold(listed.Name, name) {
			return listed.service, listed.err
		}
		names = append(names, listed.Name)
	}
	info, err := os.Stat(path)
	exists := err == nil && !info.IsDir()
	if !exists && (hasScheme.MatchString(name) || looksLikeSite.MatchString(name) && !isYAML(name)) {
		return FromURL(name)
	}
	if exists || isYAML(name) || filepath.Base(name) != name {
		return ReadFile(name, path)
	}
	if nearest := text.Nearest(strings.ToLower(name), names); nearest != "" {
		return Service{}, failure.Usage("%w %q", ErrUnknown, name).Try("did you mean %q?", nearest)
	}
	return Service{}, failure.Usage("%w %q", ErrUnknown, name).Try("see pawl services, or name a service file")
}

// ReadFile reads the service file at path. Errors call it name.
func ReadFile(name, path string) (Service, error) {
	unreadable := func(err error) error {
		return failure.Usage("cannot read the service file: %w", err).Try("check the path, or see pawl services")
	}
	file, err := os.Open(path)
	if err != nil {
		return Service{}, unreadable(err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes))
	if err != nil {
		return Service{}, unreadable(err)
	}
	return Parse(name, content)
}

// YAML returns the service as a file that Parse reads.
func (s Service) YAML() ([]byte, error) {
	// A site chooses the names in steps, so none is left for YAML to interpret.
	quoted := yaml.CustomMarshaler(func(value string) ([]byte, error) { return []byte(strconv.Quote(value)), nil })
	return yaml.MarshalWithOptions(s, quoted, yaml.IndentSequence(true))
}
