package git

import (
	"bytes"
	"path/filepath"
	"regexp"

	"github.com/pawl/pawl/internal/disk"
)

var lfsPointer = regexp.MustCompile(`(?m)^oid sha256:([0-9a-f]{64})$`)

// LargeFile returns where Git LFS keeps the file for a pointer, if it has fetched it.
func (r *Repo) LargeFile(content []byte) string {
	if len(content) > 1024 || !bytes.HasPrefix(content, []byte("version https://git-lfs.")) {
		return ""
	}
	match := lfsPointer.FindSubmatch(content)
	if match == nil {
		return ""
	}
	id := string(match[1])
	if name := filepath.Join(r.CommonDir, "lfs", "objects", id[:2], id[2:4], id); disk.Exists(name) {
		return name
	}
	return ""
}
