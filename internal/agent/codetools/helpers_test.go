package codetools

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
)

type (
	tree = map[string]string
	args = map[string]any
)

func filesOf(t testing.TB, files tree) *git.Files {
	t.Helper()
	return snapshot(t, testkit.Repo(t, files))
}

func snapshot(t testing.TB, dir string) *git.Files {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	taken, err := repo.SnapshotAll(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	files, err := repo.Files(t.Context(), taken.Tree)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// A driver calls a session's tools as the loop does.
type driver struct {
	*Session
	t   testing.TB
	ctx context.Context
}

func drive(t testing.TB, project Project, task Task) *driver {
	return &driver{Session: New(project, task), t: t, ctx: t.Context()}
}

func over(t testing.TB, files *git.Files) *driver {
	return drive(t, Project{Files: files}, Task{})
}

// reply makes the calls that follow belong to one reply.
func (d *driver) reply(turn int) { d.ctx = agent.WithTurn(d.ctx, turn) }

func (d *driver) call(tool string, arguments any) agent.Result {
	encoded, _ := json.Marshal(arguments)
	tools := d.Tools()
	return tools[slices.IndexFunc(tools, func(t agent.Tool) bool { return t.Name == tool })].Run(d.ctx, encoded)
}

// ok makes a call that must work, and whose result must hold the wanted texts.
func (d *driver) ok(tool string, arguments any, wanted ...string) string {
	d.t.Helper()
	result := d.call(tool, arguments)
	if !result.OK || !strings.HasPrefix(result.Text, "SUCCESS: ") {
		d.t.Fatalf("%s %v failed: %s", tool, arguments, result.Text)
	}
	holds(d.t, result.Text, wanted...)
	return result.Text
}

// fails makes a call that must fail, change nothing, and leave the task running.
func (d *driver) fails(tool string, arguments any, wanted ...string) string {
	d.t.Helper()
	before, _ := json.Marshal(d.Edits())
	result := d.call(tool, arguments)
	if result.OK || result.Stop || !strings.HasPrefix(result.Text, "ERROR: ") {
		d.t.Errorf("%s %.200v did not fail: %+v", tool, arguments, result)
	}
	if after, _ := json.Marshal(d.Edits()); !slices.Equal(before, after) {
		d.t.Errorf("%s %.200v changed the edits", tool, arguments)
	}
	holds(d.t, result.Text, wanted...)
	return result.Text
}

func (d *driver) has(name, want string) {
	d.t.Helper()
	if got, edited := d.Edits()[name]; !edited || string(got) != want {
		d.t.Errorf("%s is %q (edited: %t), want %q", name, got, edited, want)
	}
}

func holds(t testing.TB, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

func lacks(t testing.TB, got string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			t.Errorf("%q should not be in:\n%s", text, got)
		}
	}
}

func byLines(path string, first, last int, content string) args {
	return args{"path": path, "start_line": first, "end_line": last, "new_content": content}
}

func byText(path, old, replacement string) args {
	return args{"path": path, "old_text": old, "new_text": replacement}
}
