package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/sdk/client"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/run"
)

const (
	databaseFile = "temporal.db"
	addressFile  = "address"
	statusFile   = "status.json"
)

// A Record is what this machine keeps of a campaign that was started on it.
type Record struct {
	ID  string
	dir string
}

// newRecord makes the record of a new campaign.
func newRecord(store run.Store) (Record, error) {
	id := run.NewID()
	r := Record{ID: id, dir: campaignDir(store, id)}
	return r, disk.WriteFile(filepath.Join(r.dir, "started"), nil, 0o600)
}

// discard removes the record of a campaign that could not be started.
func (r Record) discard() error { return os.RemoveAll(r.dir) }

// FindRecord returns the newest campaign of this machine whose id has a prefix. An id that none has
// may still be that of a campaign on the user's cluster.
func FindRecord(store run.Store, prefix string) (Record, error) {
	marks, _ := filepath.Glob(filepath.Join(store.Home, "fleet", "*", "started")) // The pattern is well formed.
	var found []Record
	var newest time.Time
	for _, mark := range marks {
		info, err := os.Stat(mark)
		r := Record{ID: filepath.Base(filepath.Dir(mark)), dir: filepath.Dir(mark)}
		if err != nil || !strings.HasPrefix(r.ID, prefix) {
			continue
		}
		if found = append(found, r); info.ModTime().After(newest) {
			newest, found[0], found[len(found)-1] = info.ModTime(), r, found[0]
		}
	}
	switch {
	case len(found) > 1 && prefix != "":
		return Record{}, failure.Usage("%q names %d campaigns", prefix, len(found)).Try("type more of the name")
	case len(found) > 0:
		return found[0], nil
	case prefix != "" && HasCluster():
		return Record{ID: prefix, dir: campaignDir(store, prefix)}, nil
	case prefix == "":
		return Record{}, failure.Usage("no campaign was started here").Try("name one, or start one with pawl fleet run")
	}
	return Record{}, failure.Usage("no campaign is named %q", prefix).Try("set %s if it runs on your cluster", addressVariable)
}

// local reports whether the campaign has a server of its own.
func (r Record) local() bool {
	_, err := os.Stat(filepath.Join(r.dir, databaseFile))
	return err == nil
}

// save keeps the status of a campaign that has ended, since Temporal forgets it in time.
func (r Record) save(status *Status) error {
	content, err := json.Marshal(status)
	if err != nil || !status.Ended() {
		return err
	}
	return disk.WriteFile(filepath.Join(r.dir, statusFile), content, 0o600)
}

// saved returns what save kept, or nil.
func (r Record) saved() *Status {
	status := &Status{}
	if content, err := os.ReadFile(filepath.Join(r.dir, statusFile)); err != nil || json.Unmarshal(content, status) != nil {
		return nil
	}
	return status
}

// serve connects to the campaign's own server, on loopback, and starts it unless another process has.
func (r Record) serve(ctx context.Context, observer run.Observer) (*cluster, error) {
	lock := flock.New(filepath.Join(r.dir, "lock"))
	for {
		if mine, err := lock.TryLock(); err != nil {
			return nil, err
		} else if mine {
			break
		}
		if address, err := os.ReadFile(filepath.Join(r.dir, addressFile)); err == nil {
			if c, err := dial(ctx, client.Options{HostPort: string(address)}, observer); err == nil {
				return c, nil
			}
		}
		if err := pause(ctx, time.Second); err != nil {
			return nil, err
		}
	}
	port, err := freePort()
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	c, err := startServer(ctx, filepath.Join(r.dir, databaseFile), port, observer)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	stop := c.stopServer
	c.stopServer = func() {
		stop()
		_ = errors.Join(os.Remove(filepath.Join(r.dir, addressFile)), lock.Close())
	}
	if err := disk.WriteFile(filepath.Join(r.dir, addressFile), []byte(c.address), 0o600); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}
