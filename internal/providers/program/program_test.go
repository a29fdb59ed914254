package program

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

func TestLocate(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"my model": "#!/bin/sh", "ask.py": ""})
	t.Chdir(dir)
	for _, c := range []struct{ command, want []string }{
		{[]string{"./my model"}, []string{"my model"}},
		{[]string{"'./my model' -m 'a b'"}, []string{"my model", "-m", "a b"}},
		{[]string{"cat", "a | b", "$HOME"}, []string{"cat", "a | b", "$HOME"}},
		{[]string{"cat | tr a b"}, []string{"sh", "-c", "cat | tr a b"}},
		{[]string{"A=1 cat"}, []string{"sh", "-c", "A=1 cat"}},
		{[]string{"cat $FILE"}, []string{"sh", "-c", "cat $FILE"}},
		{[]string{"./ask.py"}, nil},
		{[]string{" "}, nil},
		{nil, nil},
	} {
		got, err := Locate(c.command, "")
		if err == nil {
			if !filepath.IsAbs(got[0]) {
				t.Errorf("%q: %s would not be found from another folder", c.command, got[0])
			}
			got[0] = filepath.Base(got[0])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, %v; want %q", c.command, got, err, c.want)
		}
	}
}
