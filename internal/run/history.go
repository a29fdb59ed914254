// Package run keeps runs: each is a folder whose append-only journal is its only state.
//
// A job is deterministic code over its journal. To resume, it starts again from the top, and Once
// hands it what was recorded instead of doing that again.
package run

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// A History is a run's journal, for reading. It is safe for concurrent use.
type History struct {
	ID  string
	Dir string

	mu      sync.Mutex
	records []record
	latest  map[recordName]int
	state   State
	writing bool // the user's files may hold a part of a change
	// What the priced calls cost, and the tokens of the others.
	dollars        float64
	unpricedTokens int
}

type recordName struct{ kind, key string }

func readHistory(dir string) (*History, chain, error) {
	path := filepath.Join(dir, journalFile)
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, chain{}, damaged(path, err.Error())
	}
	intact, err := parseJournal(path, content)
	if err != nil {
		return nil, chain{}, err
	}
	h := newHistory(dir)
	for _, r := range intact.records {
		if err := h.fold(r); err != nil {
			return nil, chain{}, damaged(path, err.Error())
		}
	}
	return h, intact, nil
}

func newHistory(dir string) *History {
	id := filepath.Base(dir)
	return &History{ID: id, Dir: dir, latest: map[recordName]int{}, state: State{ID: id, Dir: dir, Usage: Usage{CostUSD: new(0.0)}}}
}

func (h *History) fold(r record) error {
	_, repeated := h.latest[recordName{r.Kind, r.Key}]
	h.latest[recordName{r.Kind, r.Key}] = len(h.records)
	h.records = append(h.records, r)
	if r.Kind == kindMoved { // It is no progress, and does not make the run any younger.
		return h.decode(r, &h.state.Project)
	}
	h.state.Updated = r.Time
	switch r.Kind {
	case kindWriting:
		return h.decode(r, &h.writing)
	case kindStart:
		var start startRecord
		err := h.decode(r, &start)
		h.state.Job, h.state.Project, h.state.Started, h.state.Status = start.Job, start.Project, r.Time, Running
		return err
	case kindStatus:
		var status statusRecord
		err := h.decode(r, &status)
		h.state.Status, h.state.Next, h.state.LastError = status.Status, status.Next, status.LastError
		return err
	case kindUsage:
		var usage Usage
		err := h.decode(r, &usage)
		if !repeated {
			h.state.Usage = h.state.Usage.plus(usage)
			if usage.CostUSD != nil {
				h.dollars += *usage.CostUSD
			} else {
				h.unpricedTokens += usage.InputTokens + usage.OutputTokens + usage.EmbeddingTokens + usage.LostTokens
			}
		}
		return err
	}
	return nil
}

func (h *History) decode(r record, into any) error {
	data := r.Data
	if r.Blob != "" {
		var err error
		if data, err = h.Blob(r.Blob); err != nil {
			return err
		}
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("read the %s record of run %s: %w", r.Kind, h.ID, err)
	}
	return nil
}

// State returns where the run stands.
func (h *History) State() State {
	h.mu.Lock()
	defer h.mu.Unlock()
	state := h.state
	if h.writing && state.Status != Running && state.LastError == "" {
		state.LastError = "it stopped half way through --apply, so your files may hold only a part of the change"
	}
	return state
}

// Spending returns what the calls with a price cost, and the tokens of those without one.
func (h *History) Spending() (dollars float64, unpricedTokens int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.dollars, h.unpricedTokens
}

// Settings reads the settings that the run was made with.
func (h *History) Settings(into any) error {
	found, err := h.Find(kindSettings, "", into)
	if err == nil && !found {
		return damaged(filepath.Join(h.Dir, journalFile), "its settings are missing")
	}
	return err
}

// Has reports whether a record of this kind and key exists.
func (h *History) Has(kind, key string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, ok := h.latest[recordName{kind, key}]
	return ok
}

// Find reads the latest record of this kind and key, if there is one.
func (h *History) Find(kind, key string, into any) (bool, error) {
	h.mu.Lock()
	i, ok := h.latest[recordName{kind, key}]
	records := h.records
	h.mu.Unlock()
	if !ok {
		return false, nil
	}
	return true, h.decode(records[i], into)
}

// All reads every record of one kind, oldest first.
func All[T any](h *History, kind string) ([]T, error) {
	h.mu.Lock()
	records := h.records
	h.mu.Unlock()
	values := []T{}
	for _, r := range records {
		if r.Kind != kind {
			continue
		}
		var value T
		if err := h.decode(r, &value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// Blob returns the content stored under a hash.
func (h *History) Blob(hash string) ([]byte, error) {
	path := h.blobPath(hash)
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, damaged(path, "it cannot be read")
	}
	if hashOf(content) != hash {
		return nil, damaged(path, "it was edited or corrupted")
	}
	return content, nil
}

func (h *History) blobPath(hash string) string {
	return filepath.Join(h.Dir, "blobs", filepath.Base(hash))
}
