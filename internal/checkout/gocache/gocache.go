// Package gocache serves the go command's build cache (GOCACHEPROG) from
// layers: it reads them all, and writes only the first. So a checkout can use
// what the user has compiled, and can never change it.
//
// Every layer has the layout of an ordinary GOCACHE folder.
package gocache

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/pawl/pawl/internal/proc"
)

// The roles start this program as a cache. Its arguments are its layers, after the
// linter's own folder for LintRole, which serves golangci-lint.
const (
	Role     = "go-cache"
	LintRole = "lint-cache"
)

func init() {
	proc.ServeRole(Role, func(layers []string) int { return exitCode(Serve(os.Stdin, os.Stdout, layers, nil)) })
	proc.ServeRole(LintRole, func(layers []string) int {
		own := cmp.Or(os.Getenv("GOLANGCI_LINT_CACHE"), os.TempDir())
		return exitCode(Serve(os.Stdin, os.Stdout, append([]string{own}, layers...), holdsFacts))
	})
}

func exitCode(err error) int {
	if err != nil {
		fmt.Fprintln(os.Stderr, "pawl's Go cache:", err)
		return 1
	}
	return 0
}

// holdsFacts tells what golangci-lint has learnt of a package, which takes it longest, from its findings.
// Those name the files of the copy that it ran in. Each entry is a gob, which opens by naming its type.
func holdsFacts(entry string) bool {
	file, err := os.Open(entry)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	opening, _ := io.ReadAll(io.LimitReader(file, 64))
	return bytes.Contains(opening, []byte("\x04Fact\x01"))
}

// The protocol is that of cmd/go/internal/cacheprog.
type request struct {
	ID                 int64
	Command            string
	ActionID, OutputID []byte
	BodySize           int64
}

type response struct {
	ID            int64
	Err           string    `json:",omitzero"`
	KnownCommands []string  `json:",omitzero"`
	Miss          bool      `json:",omitzero"`
	OutputID      []byte    `json:",omitzero"`
	Size          int64     `json:",omitzero"`
	Time          time.Time `json:",omitzero"`
	DiskPath      string    `json:",omitzero"`
}

// Serve answers the go command until it closes the cache. Shared, unless nil, says which entries
// of the lower layers may be used.
func Serve(in io.Reader, out io.Writer, layers []string, shared func(entry string) bool) error {
	if len(layers) == 0 {
		return errors.New("no folder to write to")
	}
	lines, replies := bufio.NewReaderSize(in, 1<<16), json.NewEncoder(out)
	reply := response{KnownCommands: []string{"get", "put", "close"}}
	for closed := false; ; {
		if err := replies.Encode(reply); err != nil || closed {
			return err
		}
		req, body, err := readRequest(lines)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		reply = answer(req, body, layers, shared)
		reply.ID, closed = req.ID, req.Command == "close"
	}
}

func readRequest(lines *bufio.Reader) (req request, body []byte, err error) {
	line, err := nextLine(lines)
	if err == nil {
		err = json.Unmarshal(line, &req)
	}
	if err != nil || req.BodySize <= 0 {
		return req, nil, err
	}
	if line, err = nextLine(lines); err != nil {
		return req, nil, err
	}
	body, err = base64.StdEncoding.AppendDecode(nil, bytes.Trim(line, `"`))
	return req, body, err
}

func nextLine(lines *bufio.Reader) ([]byte, error) {
	for {
		line, err := lines.ReadBytes('\n')
		if line = bytes.TrimSpace(line); len(line) > 0 || err != nil {
			return line, err
		}
	}
}

func answer(req request, body []byte, layers []string, shared func(string) bool) response {
	switch {
	case req.Command == "get" && len(req.ActionID) > 0:
		for i, layer := range layers {
			if hit, ok := get(layer, req.ActionID); ok && (i == 0 || shared == nil || shared(hit.DiskPath)) {
				return hit
			}
		}
		return response{Miss: true}
	case req.Command == "put" && len(req.ActionID) > 0 && len(req.OutputID) > 0:
		stored, err := put(layers[0], req, body)
		if err != nil {
			return response{Err: err.Error()}
		}
		return response{DiskPath: stored}
	}
	return response{}
}

const indexEntry = "v1 %x %x %20d %20d\n"

func get(layer string, action []byte) (response, bool) {
	index, _ := os.ReadFile(fileName(layer, action, "-a"))
	var hit response
	var recorded []byte
	var nanos int64
	if _, err := fmt.Sscanf(string(index), indexEntry, &recorded, &hit.OutputID, &hit.Size, &nanos); err != nil {
		return hit, false
	}
	hit.Time, hit.DiskPath = time.Unix(0, nanos), fileName(layer, hit.OutputID, "-d")
	return hit, bytes.Equal(recorded, action) && hasSize(hit.DiskPath, hit.Size)
}

func put(layer string, req request, body []byte) (string, error) {
	output := fileName(layer, req.OutputID, "-d")
	if !hasSize(output, int64(len(body))) {
		if err := replace(output, body); err != nil {
			return "", err
		}
	}
	index := fmt.Appendf(nil, indexEntry, req.ActionID, req.OutputID, len(body), time.Now().UnixNano())
	return output, replace(fileName(layer, req.ActionID, "-a"), index)
}

func fileName(layer string, id []byte, suffix string) string {
	name := hex.EncodeToString(id)
	return filepath.Join(layer, name[:2], name+suffix)
}

func hasSize(name string, size int64) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Size() == size
}

// replace writes a file whole or not at all, as other go commands share the layer.
func replace(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(name), "partial-")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), name)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}
