package golang

import (
	"io"
	"os"
)

// maxKept is how many bytes of each side's binaries are kept for later passes.
const maxKept = 256 << 20

// binaries are those of one side that are kept, with what the probe cannot see in them.
type binaries struct {
	// files have no names, so they go when they are closed, however pawl ends.
	files map[*pkg]*os.File
	blind map[*target]string
	size  int
}

func newBinaries() *binaries {
	return &binaries{files: map[*pkg]*os.File{}, blind: map[*target]string{}}
}

// keep reports whether it could. What is not kept is built again.
func (b *binaries) keep(k *pkg, content []byte) bool {
	if b.size+len(content) > maxKept {
		return false
	}
	file, err := os.CreateTemp("", "pawl-probe-")
	if err != nil {
		return false
	}
	_ = os.Remove(file.Name())
	if _, err := file.Write(content); err != nil {
		_ = file.Close()
		return false
	}
	b.files[k], b.size = file, b.size+len(content)
	return true
}

// get returns nil for a binary that is not kept.
func (b *binaries) get(k *pkg) []byte {
	if file := b.files[k]; file != nil {
		if content, err := io.ReadAll(io.NewSectionReader(file, 0, maxKept)); err == nil {
			return content
		}
	}
	return nil
}

func (b *binaries) close() {
	for _, file := range b.files {
		_ = file.Close()
	}
}
