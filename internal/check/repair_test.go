package check_test

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
)

func TestRepairOfGo(t *testing.T) {
	const (
		tidy   = "package a\n\nimport \"fmt\"\n\nvar a = fmt.Sprint(1)\n"
		edited = "package a\n\nimport \"fmt\"\n\nvar a =   strconv.Itoa(1)\n"
		mended = "package a\n\nimport \"strconv\"\n\nvar a = strconv.Itoa(1)\n"
		untidy = "\nvar far = 1\n\nvar   kept   =   2\n"
	)
	windows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
	p := open(t, files{"tidy.go": tidy, "windows.go": windows(tidy), "untidy.go": tidy + untidy, "broken.go": tidy, "testdata/a.go": tidy})
	same(t, "repaired", p.repaired(files{
		"tidy.go": edited, "windows.go": windows(edited), "untidy.go": edited + untidy, "new.go": edited,
		"broken.go": edited + "func {", "testdata/a.go": edited, "notes.txt": edited,
	}), files{
		"tidy.go": mended, "windows.go": windows(mended), "untidy.go": mended + untidy, "new.go": mended,
		"broken.go": edited + "func {", "testdata/a.go": edited, "notes.txt": edited,
	})
	repaired := must(p.suite.Repair(t.Context(), p.pool, p.base, git.Edits{"tidy.go": nil, "untidy.go": {}}))
	if repaired["tidy.go"] != nil || repaired["untidy.go"] == nil {
		t.Errorf("a deleted and an emptied file became %q", repaired)
	}
}

func TestRepairKeepsToTheFormatterThatTheProjectUses(t *testing.T) {
	testkit.Need(t, "ruff")
	const untidy = "\nfar = 1\n\nkept = 'single'\n"
	base := files{"tidy.py": "a = 1\n", "untidy.py": "a = 1\n" + untidy, "ruff.toml": ""}
	edits := files{"tidy.py": "a = ( 2 )\n", "untidy.py": "a = ( 2 )\n" + untidy}
	same(t, "with no sign of a formatter", open(t, base).repaired(edits), files{"tidy.py": "a = 2\n", "untidy.py": edits["untidy.py"]})
	base["ruff.toml"] = "[format]\n"
	same(t, "with one chosen", open(t, base).repaired(edits), files{"tidy.py": "a = 2\n", "untidy.py": "a = 2\n" + untidy})
}

func TestRepairLeavesTheImportsThatWereUnusedBefore(t *testing.T) {
	testkit.Need(t, "ruff")
	p := open(t, files{"ruff.toml": "", "a.py": "import os\n\nA = 1\n\nimport sys\n\nB = sys.argv\n"})
	got := p.repaired(files{"a.py": "import os\n\nA = 1\n\nimport sys\n\nB = 2\n"})["a.py"]
	if !strings.Contains(got, "import os") || strings.Contains(got, "import sys") {
		t.Errorf("got %q", got)
	}
}

func TestRepairOfImportsNeedsNoTool(t *testing.T) {
	p := open(t, files{"a.py": "import os\r\n\r\nA = os.sep\r\n", "a.ts": "export const a = 1;\n", "b.ts": "export function b() {}\n"})
	same(t, "repaired", p.repaired(files{"a.py": "import os\r\n\r\nA = re.I\r\n", "a.ts": "export const a = b();\n"}),
		files{"a.py": "import re\r\n\r\nA = re.I\r\n", "a.ts": "import { b } from \"./b.js\";\n\nexport const a = b();\n"})
}
