package answer

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/textdiff"
)

const twoFunctions = "def a():\n    x = 1\n    return x\n\n\ndef b():\n    x = 1\n    return x + 2\n"

func edited(content, answer string) (string, error) {
	files, err := Files(fences(answer), func(path string) bool { return path == "m.py" })
	for _, file := range files {
		if err == nil && (file.Path != "m.py" || file.IsWhole()) {
			err = fmt.Errorf("read as %+v", file)
		}
		if err == nil {
			var bytes []byte
			bytes, err = file.Edit([]byte(content))
			content = string(bytes)
		}
	}
	return content, err
}

func TestEditsAsModelsWriteThem(t *testing.T) {
	const head, change = "--- a/m.py\n+++ b/m.py\n", "     x = 1\n-    return x + 2\n+    return x + 3\n"
	const search = "<<<<<<< SEARCH\n    return x + 2\n=======\n    return x + 3\n>>>>>>> REPLACE\n"
	for name, answer := range map[string]string{
		"wrong numbers":      "'''diff\n" + head + "@@ -90,7 +90,2 @@\n" + change + "'''\nDone.",
		"no numbers":         "'''diff\n--- m.py\n+++ m.py\n@@ ... @@\n" + change + "\n'''",
		"from git":           "diff --git a/m.py b/m.py\nindex 1..2 100644\n" + head + "@@ -7,2 +7,2 @@ def b():\n" + change + "\nThat is all.",
		"context unsigned":   "'''diff\n" + head + "@@\n\ndef b():\n" + change + "'''",
		"path as a comment":  "'''diff\n# m.py\n@@ -1 +1 @@\n" + change + "'''",
		"no hunk head":       "'''diff\n# m.py\n" + change + "'''",
		"path in prose":      "In `m.py`:\n'''diff\n@@ -1 +1 @@\n" + change + "'''",
		"in a list":          "1. So:\n   '''diff\n   --- a/m.py\n   +++ b/m.py\n   @@\n   -    return x + 2\n   +    return x + 3\n   '''",
		"begin patch":        "*** Begin Patch\n*** Update File: m.py\n@@ def b():\n" + change + "*** End Patch",
		"bare, unsigned":     head + "@@\n def a():\n-    x = 1\n+    x = 1\n     return x\n\n\ndef b():\n" + change + "\nIt now:\n- adds 3\n- **only**",
		"bare, later hunk":   head + "@@\n-    return x\n+    return x\n\n\ndef b():\n@@ -7 +7 @@\n" + change + "Done.",
		"bare, no heading":   "In `m.py`:\n@@ -7 +7 @@\n" + change,
		"patch, unsigned":    "*** Begin Patch\n*** Update File: m.py\n@@\ndef b():\n" + change + "*** End Patch\nDone.",
		"search":             "m.py\n'''python\n" + search + "'''",
		"search, path in":    "'''python\nm.py\n" + search + "'''",
		"search, comment":    "'''python\n# m.py\n" + search + "'''",
		"search, heading":    "### **File:** `m.py`\n\n" + search,
		"search, in info":    "'''python:m.py\n" + search + "'''",
		"search, unindented": "m.py\n" + strings.ReplaceAll(search, "    ", ""),
		"part of a line":     "m.py\n" + strings.ReplaceAll(search, "    return ", ""),
		"two in a row":       "m.py\n" + strings.ReplaceAll(search, "3", "4") + strings.ReplaceAll(search, "2", "4"),
	} {
		for _, save := range []func(string) string{
			func(s string) string { return s },
			func(s string) string { return "\ufeff" + strings.ReplaceAll(strings.TrimSuffix(s, "\n"), "\n", "\r\n") },
		} {
			got, err := edited(save(twoFunctions), answer)
			if want := save(strings.Replace(twoFunctions, "+ 2", "+ 3", 1)); err != nil || got != want {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
}

func TestEditsThatHaveNoOnePlace(t *testing.T) {
	const head = "'''diff\n--- a/m.py\n+++ b/m.py\n"
	for answer, want := range map[string]string{
		head + "@@ -2 +2 @@\n-    x = 1\n+    x = 5\n'''":                                         "2 places.*     2|     x = 1.*     7|     x = 1",
		head + "@@\n def b():\n-    y = 1\n+    y = 5\n'''":                                       "does not apply.*     6| def b():",
		head + "@@ -3,0 +4 @@\n+print()\n'''":                                                     "quotes no line",
		head + "@@\n-    return x + 2\n+    return":                                               "cut off",
		"*** Begin Patch\n*** Update File: m.py\n@@\n-    return x + 2\n+    return":              "cut off",
		"*** Begin Patch\n*** Delete File: m.py\n":                                                "cut off",
		head + "@@\n-x + 2\n+x + 3\n'''":                                                          "does not apply",
		"--- m.py\n+++ m.py\n@@\n-def a():\n+def c():\nmisquoted\n-    return x\n+    return 0\n": "does not apply",
		"m.py\n<<<<<<< SEARCH\ndef a():\n=======\ndef c":                                          "cut off",
		"<<<<<<< SEARCH\ndef a():\n=======\n>>>>>>> REPLACE":                                      "which file",
		"--- a/../m.py\n+++ b/../m.py\n@@\n-a\n+b\n":                                              "outside",
		"/m.py\n<<<<<<< SEARCH\ndef a():\n=======\n>>>>>>> REPLACE":                               "outside",
		"--- /dev/null\n+++ b/m.py\n@@ -0,0 +1 @@\n+all that is left":                             "which exists",
	} {
		_, err := edited(twoFunctions, answer)
		for part := range strings.SplitSeq(want, ".*") {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%q: got %v, want %q", answer, err, part)
			}
		}
	}
	got, err := edited(twoFunctions, head+"@@ def b():\n-    x = 1\n+    x = 5\n'''")
	if err != nil || !strings.HasSuffix(got, "x = 5\n    return x + 2\n") {
		t.Errorf("the function's name should tell two places apart: got %q, %v", got, err)
	}
}

func TestADiffGivesItsFileOrNothing(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "  c", "", "```", "d()", "- e", "f", "g"}), 1, 20)
	rapid.Check(t, func(t *rapid.T) {
		before := "top\n" + strings.Join(lines.Draw(t, "before"), "\n") + "\nend\n"
		after := "top\n" + strings.Join(lines.Draw(t, "after"), "\n") + "\nend\n"
		got, err := edited(before, Fenced("diff", textdiff.Unified("m.py", []byte(before), []byte(after))))
		if err == nil && got != after || err != nil && !strings.Contains(err.Error(), "places") {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestCheckWhole(t *testing.T) {
	var long strings.Builder
	for i := range 30 {
		fmt.Fprintf(&long, "line %d\n", i)
	}
	for _, marker := range []string{
		"… rest of the file unchanged …", "// ... existing code ...", "# ...", "...", "<!-- remaining sections omitted -->",
		"[The other functions stay as before]", "/* snip */", "(… Rest bleibt gleich …)", "The rest of the document is the same.",
	} {
		if CheckWhole("f", long.String(), "line 0\nnew\n\n"+marker+"\n") == nil {
			t.Errorf("%q was taken for a line of the file", marker)
		}
	}
	for _, line := range []string{"    ...", "  ...rest,", "// The input is returned unchanged.", `print("Loading...")`, "# Wait..."} {
		if err := CheckWhole("f", long.String(), strings.Replace(long.String(), "line 7", line, 1)); err != nil {
			t.Error(err)
		}
	}
}

func TestNewLinesDoNotMakeUpForAnElision(t *testing.T) {
	const old, more = "host: db\nport: 5432\ndebug: true\n", "cache: true\nttl: 60\nsize: 100\nshards: 4\n"
	for _, marker := range []string{"# existing settings unchanged", "# keep the existing config", "# ...", "# (rest as before)"} {
		if CheckWhole("config.yaml", old, marker+"\n"+more) == nil {
			t.Errorf("%q was taken for a line of the file", marker)
		}
		if err := CheckWhole("config.yaml", old, old+marker+"\n"+more); err != nil {
			t.Error(err)
		}
	}
	if err := CheckWhole("config.yaml", old, "# Keys are cached unchanged.\n"+more); err != nil {
		t.Error(err)
	}
}

func TestKindOf(t *testing.T) {
	for plan, want := range map[string]Kind{
		"Refactor the parser.": Feature, "Kind: refactor": Refactor, "# Plan\n- **Kind:** docs (no code)": Docs,
		"Kind: docs\nKind: feature": Feature, "Kind: docs and code": Feature,
	} {
		if got := KindOf(plan); got != want {
			t.Errorf("%q: got %s, want %s", plan, got, want)
		}
	}
}
