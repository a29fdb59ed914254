package codetools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

func TestEveryToolStaysInTheProject(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "private.txt")
	testkit.Write(t, filepath.Dir(outside), tree{"private.txt": "PRIVATE\n"})
	top := testkit.Repo(t, tree{
		"sibling.txt": "PRIVATE\n", "app/main.go": "package main\n", "app/src/a.go": "package src\n",
		"app/.gitignore": ".env\n", "app/.env": "PRIVATE\n",
	})
	for link, target := range (tree{
		"absolute": outside, "folder": filepath.Dir(outside), "up": "../sibling.txt", "src/top": "../..",
		"chain": "up", "loop": "loop", "git": ".git/config", "alias.go": "src/a.go", "source": "src",
	}) {
		if err := os.Symlink(target, filepath.Join(top, "app", link)); err != nil {
			t.Fatal(err)
		}
	}
	d := drive(t, Project{Files: snapshot(t, filepath.Join(top, "app")), RunCheck: passing, RunTests: passing}, Task{})
	for name, why := range (tree{
		outside: "outside", "../sibling.txt": "outside", "src/../../sibling.txt": "outside", `..\sibling.txt`: "outside",
		"..": "outside", "~/notes": "outside", `C:\notes`: "outside",
		"absolute": "symlink", "folder/private.txt": "symlink", "up": "symlink", "src/top/sibling.txt": "symlink",
		"chain": "symlink", "loop": "too many symlinks",
		".git/config": "git's own", "src/.GIT/hooks/x": "git's own", "git~1/config": "git's own", ".g\u200cit/x": "git's own", "git": "git's own",
		"a\x00b": "not a usable path", strings.Repeat("n", 300): "not a usable path", strings.Repeat("d/", 600): "not a usable path",
	}) {
		for _, tool := range []string{"read_file", "load_context", "write_file", "edit_file", "run_check", "run_tests"} {
			lacks(t, d.fails(tool, args{"path": name, "content": "x", "start_line": 1, "new_content": "x"}, why), "PRIVATE")
		}
	}
	d.fails("read_file", args{}, "path is required")
	d.fails("read_file", args{"path": ".env"}, "not found")
	d.ok("search_code", args{"pattern": "PRIVATE"}, "0 matches")
	d.fails("search_code", args{"pattern": "PRIVATE", "file_pattern": "../*"}, "outside")

	d.ok("read_file", args{"path": ` .\source\a.go `}, "src/a.go", "package src")
	d.ok("edit_file", byText("alias.go", "src", "lib"))
	d.has("src/a.go", "package lib\n")
	if onDisk, _ := os.ReadFile(filepath.Join(top, "app/src/a.go")); string(onDisk) != "package src\n" {
		t.Errorf("the user's file became %q", onDisk)
	}
}

func TestSubmodulesAreOutside(t *testing.T) {
	top := testkit.Repo(t, tree{"a": "a"})
	testkit.Git(t, top, "clone", "-q", top, "lib")
	testkit.Git(t, top, "add", "lib")
	over(t, snapshot(t, top)).fails("write_file", args{"path": "lib/a", "content": "x"}, "submodule")
}
