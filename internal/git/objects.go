package git

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/proc"
)

// A Folder is a git tree object with everything below it loaded. Trees share
// the folders that they have in common, so a patched tree costs little.
type Folder struct {
	entries []Entry // sorted by name
}

// An Entry is a file, symlink, submodule or folder in a Folder. The zero Entry stands for none.
type Entry struct {
	Name, ID string
	Mode     uint32
	Sub      *Folder // set for a folder
}

// Each cache is emptied when it passes its limit.
const (
	maxCachedEntries = 400_000
	maxCachedBytes   = 32 << 20
)

// An objectStore reads git objects through long-lived cat-file processes.
type objectStore struct {
	mu            sync.Mutex
	contents      catFile
	headers       catFile
	folders       map[string]*Folder
	blobs         map[string][]byte
	sizes         map[string]int64
	cachedEntries int
	cachedBytes   int
}

func newObjectStore(dir string, env []string) *objectStore {
	return &objectStore{
		contents: catFile{dir: dir, env: env, flag: "--batch"},
		headers:  catFile{dir: dir, env: env, flag: "--batch-check"},
		folders:  map[string]*Folder{}, blobs: map[string][]byte{}, sizes: map[string]int64{},
	}
}

func (s *objectStore) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range []*catFile{&s.contents, &s.headers} {
		c.stop()
		c.closed = true
	}
}

// blob returns a copy of a blob's content, never nil.
func (s *objectStore) blob(id string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, ok := s.blobs[id]
	if !ok {
		var err error
		if data, err = s.contents.read(id, "blob"); err != nil {
			return nil, err
		}
		if s.cachedBytes += len(data); s.cachedBytes > maxCachedBytes {
			s.blobs, s.cachedBytes = map[string][]byte{}, 0
			return data, nil
		}
		s.blobs[id] = data
	}
	return append([]byte{}, data...), nil
}

func (s *objectStore) size(id string) (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if size, ok := s.sizes[id]; ok {
		return size, nil
	}
	size, err := s.headers.ask(id, "blob")
	if err == nil {
		s.sizes[id] = size
	}
	return size, err
}

func (s *objectStore) tree(ctx context.Context, id Tree) (*Folder, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cachedEntries > maxCachedEntries {
		s.folders, s.cachedEntries = map[string]*Folder{}, 0
	}
	return s.loadFolder(ctx, string(id))
}

func (s *objectStore) loadFolder(ctx context.Context, id string) (*Folder, error) {
	if cached, ok := s.folders[id]; ok {
		return cached, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	data, err := s.contents.read(id, "tree")
	if err != nil {
		return nil, err
	}
	entries, err := parseTree(data, len(id)/2)
	if err != nil {
		return nil, fmt.Errorf("git tree %s: %w", id, err)
	}
	for i, e := range entries {
		if e.Mode == modeFolder {
			if entries[i].Sub, err = s.loadFolder(ctx, e.ID); err != nil {
				return nil, err
			}
		}
	}
	s.folders[id] = &Folder{entries: entries}
	s.cachedEntries += len(entries)
	return s.folders[id], nil
}

// parseTree reads a tree object: "MODE NAME\0ID" for each entry. It refuses the
// names that git refuses to check out, as they could lead out of a checkout.
func parseTree(data []byte, idSize int) ([]Entry, error) {
	var entries []Entry
	for len(data) > 0 {
		head, rest, _ := bytes.Cut(data, []byte{0})
		octal, name, _ := strings.Cut(string(head), " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || len(rest) < idSize {
			return nil, errors.New("malformed entry")
		}
		if !safeName(name) {
			return nil, fmt.Errorf("unsafe file name %q", name)
		}
		entries = append(entries, Entry{Name: name, ID: hex.EncodeToString(rest[:idSize]), Mode: canonicalMode(uint32(mode))})
		data = rest[idSize:]
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(entries); i++ {
		if entries[i].Name == entries[i-1].Name {
			return nil, fmt.Errorf("two files named %q", entries[i].Name)
		}
	}
	return entries, nil
}

func safeName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.EqualFold(name, ".git") && !strings.ContainsAny(name, "/\x00")
}

// canonicalMode drops the group permissions that early versions of git stored.
func canonicalMode(mode uint32) uint32 {
	switch {
	case mode == modeFolder || mode == ModeSymlink || mode == ModeSubmodule:
		return mode
	case mode&0o100 != 0:
		return ModeExecutable
	}
	return ModeFile
}

// A catFile is a `git cat-file` process, started when it is first needed.
type catFile struct {
	dir, flag string
	env       []string
	process   *proc.Process
	answers   *bufio.Reader
	closed    bool
}

// ask requests an object and returns its size. With --batch its content follows.
func (c *catFile) ask(id, kind string) (int64, error) {
	if _, err := hex.DecodeString(id); err != nil || len(id) != 40 && len(id) != 64 {
		return 0, fmt.Errorf("%q is not the id of a git %s", id, kind)
	}
	if err := c.start(); err != nil {
		return 0, err
	}
	_, _ = io.WriteString(c.process.Stdin, id+"\n") // A dead process shows in the answer.
	line, _ := c.answers.ReadString('\n')
	fields := strings.Fields(line)
	if len(fields) != 3 || fields[1] != kind {
		return 0, fmt.Errorf("git has no %s %s%s", kind, id, c.stop())
	}
	return strconv.ParseInt(fields[2], 10, 64)
}

func (c *catFile) read(id, kind string) ([]byte, error) {
	size, err := c.ask(id, kind)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size+1) // A line break follows the content.
	if _, err := io.ReadFull(c.answers, data); err != nil {
		return nil, fmt.Errorf("git cannot read %s %s%s", kind, id, c.stop())
	}
	return data[:size], nil
}

func (c *catFile) start() error {
	if c.closed {
		return fs.ErrClosed
	}
	if c.process != nil {
		return nil
	}
	// The process serves every caller, so no one caller's context may end it.
	process, err := proc.Start(context.Background(), gitCall{dir: c.dir, env: c.env, args: []string{"cat-file", c.flag}}.command())
	if err == nil {
		c.process, c.answers = process, bufio.NewReaderSize(process.Stdout, 64<<10)
	}
	return err
}

// stop ends the process, and returns its complaint ready to end a sentence.
func (c *catFile) stop() string {
	if c.process == nil {
		return ""
	}
	c.process.Kill()
	complaint := strings.TrimSpace(c.process.Stderr())
	c.process = nil
	if complaint == "" {
		return ""
	}
	return ": " + complaint
}
