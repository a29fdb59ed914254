package run

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Remove deletes a run, whatever state it is in. It fails with ErrBusy while a process has it.
func (s Store) Remove(id string) error { return remove(filepath.Join(s.runsDir(), id)) }

func remove(dir string) error {
	lock := flock.New(filepath.Join(dir, lockFile))
	if free, err := lock.TryLock(); err != nil || !free {
		return cmp.Or(err, ErrBusy)
	}
	// Under a hidden name, a half-removed run is not listed as damaged.
	hidden := filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir))
	if err := errors.Join(os.Rename(dir, hidden), lock.Close()); err != nil {
		return err
	}
	return os.RemoveAll(hidden)
}

// Sweep deletes what killed processes left: half-made or half-removed runs, and replays' scratch runs.
func (s Store) Sweep() error {
	for _, parent := range []string{s.runsDir(), s.replaysDir()} {
		entries, _ := os.ReadDir(parent) // There may be none yet.
		for _, entry := range entries {
			info, err := entry.Info()
			leftover := parent == s.replaysDir() || strings.HasPrefix(entry.Name(), ".")
			// A run that is being made has no lock yet.
			if err != nil || !leftover || !info.IsDir() || time.Since(info.ModTime()) < time.Minute {
				continue
			}
			if err := remove(filepath.Join(parent, entry.Name())); err != nil && !errors.Is(err, ErrBusy) {
				return err
			}
		}
	}
	return nil
}
