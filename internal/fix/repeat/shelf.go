package repeat

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pawl/pawl/internal/disk"
)

// A Shelf is a folder in which runs leave templates for each other. The empty one keeps nothing.
type Shelf string

// Add saves a template. Several runs may do so at once.
func (s Shelf) Add(t Template) error {
	content, err := json.Marshal(t)
	if err != nil || s == "" {
		return err
	}
	return disk.WriteFile(filepath.Join(string(s), fmt.Sprintf("%.8x.json", sha256.Sum256(content))), content, 0o600)
}

// Load returns the saved templates. It passes over one that it cannot read, which costs only a request.
func (s Shelf) Load() (templates []Template, err error) {
	entries, err := os.ReadDir(string(s))
	if s == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		var t Template
		if content, err := os.ReadFile(filepath.Join(string(s), entry.Name())); err == nil && json.Unmarshal(content, &t) == nil {
			templates = append(templates, t)
		}
	}
	return templates, err
}
