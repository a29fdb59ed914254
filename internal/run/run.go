package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/pawl/pawl/internal/disk"
)

// A Run is a History that this process alone may add to. It is safe for concurrent use.
type Run struct {
	*History

	lock     *flock.Flock
	journal  *os.File
	lastHash string
	size     int64
	// original is the run that this scratch run replays.
	original *History
}

// Append records data, as JSON, and returns once it is on disk.
func (r *Run) Append(kind, key string, data any) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return fmt.Errorf("encode a %s record: %w", kind, err)
	}
	entry := record{Version: formatVersion, Kind: kind, Key: key, Data: encoded}
	if len(encoded) > maxInlineBytes {
		entry.Data = nil
		if entry.Blob, err = r.PutBlob(encoded); err != nil {
			return err
		}
	}
	if err := r.write(entry); err != nil {
		return r.writeFailed(err)
	}
	// Syncing outside the lock lets concurrent tasks share one flush.
	return r.writeFailed(r.journal.Sync())
}

func (r *Run) write(entry record) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry.Time = time.Now().UTC()
	line, hash, err := entry.line(r.lastHash)
	if err != nil {
		return err
	}
	// A torn record, left by a crash or a full disk, goes before the next is written.
	if err := r.journal.Truncate(r.size); err != nil {
		return err
	}
	if _, err := r.journal.WriteAt(line, r.size); err != nil {
		return err
	}
	r.lastHash, r.size = hash, r.size+int64(len(line))
	return r.fold(entry)
}

func (r *Run) writeFailed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("record run %s: %w", r.ID, err)
}

// Once returns what is recorded under kind and key, or else runs do and records its result.
func Once[T any](r *Run, kind, key string, do func() (T, error)) (T, error) {
	var value T
	if found, err := r.Find(kind, key, &value); found || err != nil {
		return value, err
	}
	value, err := do()
	if err != nil {
		return value, err
	}
	return value, r.Append(kind, key, value)
}

// SetStatus records where the run stands, what the user should do next, and any error.
func (r *Run) SetStatus(status Status, next string, lastError error) error {
	entry := statusRecord{Status: status, Next: next}
	if lastError != nil {
		entry.LastError = lastError.Error()
	}
	return r.Append(kindStatus, "", entry)
}

// Move records that the run's project is in another folder now.
func (r *Run) Move(project string) error { return r.Append(kindMoved, "", project) }

// AddUsage counts one model call's usage, once for each key however often it is told.
func (r *Run) AddUsage(key string, usage Usage) error {
	if r.Has(kindUsage, key) {
		return nil
	}
	return r.Append(kindUsage, key, usage)
}

// PutBlob stores content and returns its hash.
func (r *Run) PutBlob(content []byte) (string, error) {
	hash := hashOf(content)
	if _, err := os.Stat(r.blobPath(hash)); err == nil {
		return hash, nil
	}
	return hash, r.writeFailed(disk.WriteFile(r.blobPath(hash), content, 0o600))
}

// WriteFile writes a file for a person to read into the run's folder, and returns its path.
func (r *Run) WriteFile(name string, content []byte) (string, error) {
	path := filepath.Join(r.Dir, filepath.FromSlash(name))
	return path, r.writeFailed(disk.WriteFile(path, content, 0o600))
}

// WritingFiles records that the user's files are being written, or that this is done.
// Should the run stop in between, its state says so.
func (r *Run) WritingFiles(underWay bool) error { return r.Append(kindWriting, "", underWay) }

// Replaying returns the run whose recorded replies this one must use, or nil in a live run.
func (r *Run) Replaying() *History { return r.original }

// ErrAborted is the cause of a context that ended because someone aborted the run.
var ErrAborted = errors.New("the run was aborted")

// UntilAborted returns a context that ends when another process asks to abort the run.
func (r *Run) UntilAborted(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(200 * time.Millisecond):
				if _, err := os.Stat(filepath.Join(r.Dir, abortFile)); err == nil {
					cancel(ErrAborted)
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// Close lets other processes write the run. A replay's scratch run is removed.
func (r *Run) Close() error {
	if r.original != nil {
		return r.Discard()
	}
	return errors.Join(r.journal.Close(), r.lock.Close())
}

// Discard closes the run and removes its folder.
func (r *Run) Discard() error {
	return errors.Join(r.journal.Close(), r.lock.Close(), os.RemoveAll(r.Dir))
}
