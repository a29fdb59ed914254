package e2e

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

func init() { commands["project"] = project }

// Scripts run elsewhere, so this is made absolute before any does.
var projectsDir, _ = filepath.Abs("testdata/projects")

// project NAME adds the files of testdata/projects/NAME.txtar that the folder "repo" lacks, commits
// them, and enters it.
func project(ts *testscript.TestScript, _ bool, args []string) {
	dir := filepath.Join(ts.Getenv("WORK"), "repo")
	ts.Check(unpackProject(args[0], dir))
	ts.Check(ts.Chdir(dir))
	commit(ts, false, nil)
}

func unpackProject(name, dir string) error {
	archive, err := txtar.ParseFile(filepath.Join(projectsDir, name+".txtar"))
	if err != nil {
		return err
	}
	for _, file := range archive.Files {
		path := filepath.Join(dir, file.Name)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, file.Data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
