package fix

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
)

const rejectionsVersion = 1

// Rejections are the fixes that people have turned down in one project. They outlive runs.
type Rejections struct{ Dir string }

type rejectionsFile struct {
	Version int `json:"version"`
	// Findings maps a finding's id to the run where its fix was rejected.
	Findings map[string]string `json:"findings"`
}

func (r Rejections) path() string { return filepath.Join(r.Dir, "rejected.json") }

// Load maps each rejected finding's id to the run where that happened.
func (r Rejections) Load() (map[string]string, error) {
	file := rejectionsFile{Findings: map[string]string{}}
	content, err := os.ReadFile(r.path())
	if errors.Is(err, fs.ErrNotExist) {
		return file.Findings, nil
	}
	if err == nil {
		err = json.Unmarshal(content, &file)
	}
	switch {
	case file.Version > rejectionsVersion:
		return nil, failure.Usage("%s comes from a newer version of pawl", r.path()).Try("upgrade pawl")
	case err != nil || file.Findings == nil:
		return nil, failure.Usage("%s is damaged", r.path()).Try("restore it, or remove it to forget what was rejected")
	}
	return file.Findings, nil
}

// record marks findings as rejected in a run, or with no run, forgets that they were.
func (r Rejections) record(ids []string, runID string) error {
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(r.path() + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	rejected, err := r.Load()
	if err != nil {
		return err
	}
	for _, id := range ids {
		if rejected[id] = runID; runID == "" {
			delete(rejected, id)
		}
	}
	content, err := json.MarshalIndent(rejectionsFile{Version: rejectionsVersion, Findings: rejected}, "", "  ")
	if err != nil {
		return err
	}
	return disk.WriteFile(r.path(), append(content, '\n'), 0o600)
}
