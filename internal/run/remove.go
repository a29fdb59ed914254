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

// removedPrefix hides a half-removed run, which is then not listed as damaged.
const removedPrefix = ".removed-"

// Remove deletes a run, whatever state it is in. It fails with ErrBusy while a process has it.
func (s Store) Remove(id string) error { return s.remove(filepath.Join(s.runsDir(), id)) }

func (s Store) remove(dir string) error {
	lock := flock.New(filepath.Join(dir, lockFile))
	if free, err := lock.TryLock(); err != nil || !free {
		return cmp.Or(err, ErrBusy)
	}
	id := strings.TrimPrefix(filepath.Base(dir), removedPrefix)
	hidden := filepath.Join(filepath.Dir(dir), removedPrefix+id)
	var err error
	if dir != hidden {
		err = os.Rename(dir, hidden)
	}
	if err := errors.Join(err, lock.Close()); err != nil {
		return err
	}
	if h, _, err := readHistory(hidden); err == nil && s.Release != nil { // Without a journal, it was released already or never began.
		h.state.ID = id
		if err := s.Release(h.state); err != nil {
			return err
		}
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
			if err != nil || !leftover || !info.IsDir() {
				continue
			}
			// A run that is being made has no lock yet.
			if time.Since(info.ModTime()) < time.Minute && !strings.HasPrefix(entry.Name(), removedPrefix) {
				continue
			}
			if err := s.remove(filepath.Join(parent, entry.Name())); err != nil && !errors.Is(err, ErrBusy) {
				return err
			}
		}
	}
	return nil
}
