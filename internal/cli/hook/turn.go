package hook

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/pawl/pawl/internal/disk"
)

// turnLifetime is shorter than the two weeks for which a tree that no ref names is kept.
const turnLifetime = 7 * 24 * time.Hour

// A turn is what the hook remembers of a session from one event to the next.
type turn struct {
	path string

	Dir string `json:"dir"`
	// Base is the working tree as it stood at the person's prompt, or "" if the hook saw none.
	Base string `json:"base"`
	// Open says that the work since Base has not yet been let through.
	Open   bool `json:"open"`
	Blocks int  `json:"blocks"`
}

// loadTurn starts afresh if nothing can be read.
func loadTurn(dir, session string) *turn {
	path := filepath.Join(dir, fmt.Sprintf("%x.json", sha256.Sum256([]byte(session))))
	t := &turn{path: path}
	if saved, err := os.ReadFile(path); err != nil || json.Unmarshal(saved, t) != nil {
		return &turn{path: path}
	}
	return t
}

func (t *turn) save() error {
	encoded, err := json.Marshal(t)
	if err == nil {
		err = disk.WriteFile(t.path, encoded, 0o600)
	}
	if err != nil {
		return fmt.Errorf("remember the session: %w; set PAWL_HOME to a folder that you can write", err)
	}
	return nil
}

// forgetOldTurns is housekeeping, so its failures do not matter.
func forgetOldTurns(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > turnLifetime {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
