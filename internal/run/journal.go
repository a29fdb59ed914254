package run

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/pawl/pawl/internal/failure"
)

// formatVersion is the version of the journal that this program writes.
const formatVersion = 1

const (
	journalFile = "journal.jsonl"
	hashOpening = `{"hash":"`
	hashEnd     = len(hashOpening) + 2*sha256.Size
	// maxInlineBytes keeps journals quick to list; larger data goes to a blob.
	maxInlineBytes = 8 << 10
)

// A record is one line of a journal. The line opens with a hash over the previous line's hash and
// the rest of this line, so that no edit goes unnoticed.
type record struct {
	Version int             `json:"v"`
	Time    time.Time       `json:"time"`
	Kind    string          `json:"kind"`
	Key     string          `json:"key,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
	Blob    string          `json:"blob,omitempty"`
}

func hashOf(parts ...[]byte) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write(part)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func (r record) line(previousHash string) (line []byte, hash string, err error) {
	object, err := json.Marshal(r)
	if err != nil {
		return nil, "", err
	}
	rest := fmt.Appendf(nil, "\",%s\n", object[1:])
	hash = hashOf([]byte(previousHash), rest)
	return append([]byte(hashOpening+hash), rest...), hash, nil
}

// chain is the intact part of a journal.
type chain struct {
	records  []record
	lastHash string
	size     int64
}

// parseJournal drops a torn last record, which has no line end, and reports any other damage.
func parseJournal(path string, content []byte) (chain, error) {
	var c chain
	for line := range bytes.Lines(content) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		var r record
		err := json.Unmarshal(line, &r)
		if r.Version > formatVersion {
			return c, failure.Usage("%s comes from a newer version of pawl (format %d)", path, r.Version).Try("upgrade pawl to open it")
		}
		if err != nil || len(line) < hashEnd || hashOpening+hashOf([]byte(c.lastHash), line[hashEnd:]) != string(line[:hashEnd]) {
			return c, damaged(path, fmt.Sprintf("line %d was edited or corrupted", len(c.records)+1))
		}
		c.records = append(c.records, r)
		c.lastHash = string(line[len(hashOpening):hashEnd])
		c.size += int64(len(line))
	}
	if len(c.records) == 0 || c.records[0].Kind != kindStart {
		return c, damaged(path, "its first record is missing")
	}
	return c, nil
}

func damaged(path, how string) error {
	return failure.Usage("%s is damaged: %s", path, how).Try("pawl left it untouched; restore it from a copy, or start a new run")
}
