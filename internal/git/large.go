package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/pawl/pawl/internal/disk"
)

var lfsPointer = regexp.MustCompile(`(?m)^oid sha256:([0-9a-f]{64})$`)

// maxUntrackedBytes is the size above which an untracked file that is not source stays out of git's objects.
const maxUntrackedBytes = 1 << 20

// standInFor returns the line for `update-index --index-info` that stands for a large untracked file, or
// "" for any other. So a tree shows that the file has come or changed, at no cost in time or space.
func (r *Repo) standInFor(ctx context.Context, name string) (string, error) {
	info, err := os.Lstat(r.onDisk(name))
	if err != nil || !info.Mode().IsRegular() || info.Size() <= maxUntrackedBytes || r.shareable(name) {
		return "", nil
	}
	note := fmt.Appendf(nil, "%q is untracked, holds %d bytes, and was changed at %d.\n", name, info.Size(), disk.ChangeTime(info))
	out, err := r.Git(ctx, note, "hash-object", "-w", "--stdin")
	if err != nil {
		return "", err
	}
	id := string(bytes.TrimSpace(out))
	r.standIns.Store(id, r.onDisk(name))
	return fmt.Sprintf("%o %s\t%s", canonicalMode(uint32(info.Mode().Perm())), id, name), nil
}

// LargeFile returns where the file is that a blob stands for: a large untracked one, or one that Git LFS
// has fetched. For any other blob it returns "".
func (r *Repo) LargeFile(id string, content []byte) string {
	if large, ok := r.standIns.Load(id); ok {
		return large.(string)
	}
	if len(content) > 1024 || !bytes.HasPrefix(content, []byte("version https://git-lfs.")) {
		return ""
	}
	match := lfsPointer.FindSubmatch(content)
	if match == nil {
		return ""
	}
	id = string(match[1])
	if name := filepath.Join(r.CommonDir, "lfs", "objects", id[:2], id[2:4], id); disk.Exists(name) {
		return name
	}
	return ""
}
