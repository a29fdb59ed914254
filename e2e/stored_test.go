package e2e

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["stored"] = stored }

var storedDir, _ = filepath.Abs("testdata/stored")

// stored NAME unpacks testdata/stored/NAME.zip into $WORK, and makes its folder "pawl" the store.
// A released pawl made each archive, with its repositories, below /srv. Never make one anew.
func stored(ts *testscript.TestScript, _ bool, args []string) {
	archive, err := zip.OpenReader(filepath.Join(storedDir, args[0]+".zip"))
	ts.Check(err)
	defer archive.Close()
	work := ts.Getenv("WORK")
	ts.Check(os.CopyFS(work, archive))
	ts.Setenv("PAWL_HOME", filepath.Join(work, "pawl"))
	journals, err := filepath.Glob(filepath.Join(work, "pawl/runs/*/journal.jsonl"))
	ts.Check(err)
	for _, journal := range journals {
		moved := bytes.ReplaceAll([]byte(ts.ReadFile(journal)), []byte("/srv/"), []byte(filepath.ToSlash(work)+"/"))
		ts.Check(os.WriteFile(journal, rehash(moved), 0o600))
	}
}

// rehash mends a journal's chain as format 1 defines it, with none of pawl's own code.
func rehash(journal []byte) (mended []byte) {
	const opening = `{"hash":"`
	hash := ""
	for line := range bytes.Lines(journal) {
		rest := line[len(opening)+2*sha256.Size:]
		hash = fmt.Sprintf("%x", sha256.Sum256(append([]byte(hash), rest...)))
		mended = fmt.Appendf(mended, "%s%s%s", opening, hash, rest)
	}
	return mended
}
