package proof

import (
	"testing"

	"github.com/pawl/pawl/internal/source"
)

func TestWhichCommentsMustBeRead(t *testing.T) {
	const tool, reworded = "it changes a comment that a tool may read", "it rewords a comment or docstring"
	for _, c := range [][4]string{
		{"a.go", "// Size counts the bytes", "// Size counts the bytes.", ""},
		{"a.go", "// -- bool Value", "// -- bool Value.", ""},
		{"a.py", "# the order of these matters", "# The order of these matters", ""},
		{"a.go", "// indirect", "// indirect.", reworded},
		{"a.js", "// falls through", "// Falls through", reworded},
		{"a.go", "// It is never nil.", "// It is nil.", reworded},
		{"a.go", "// Exact on purpose.", "", "it loses a comment"},
		{"a.go", "", "// It is safe.", "it adds words, which nothing can check"},
		{"a.go", "//sys ticks() (n int)", "// sys ticks() (n int)", tool},
		{"a.go", "// +kubebuilder:object:root=true", "// +kubebuilder:object:root=true.", tool},
		{"a.go", "// Output:\n// one", "// Output:\n// one.", tool},
		{"a.js", "f(/* keep this name here */ x)", "f(/* Keep this name here */ x)", tool},
		{"a.go", "//go:embed a\nvar a T\n//go:embed b\nvar b T", "//go:embed b\nvar a T\n//go:embed a\nvar b T", tool},
		{"a.js", "import(/* skip: true */ a);\nimport(b);", "import(a);\nimport(/* skip: true */ b);", tool},
		{"a.py", `"""sum : sum PLUS term"""`, `"""Sum : sum PLUS term"""`, reworded},
	} {
		p := &piece{}
		for side := range p.comments {
			p.comments[side] = remarksOf(source.Parse(c[0], []byte(c[1+side]+"\n")))
		}
		if got := rewording(changedRemarks([]*piece{p})); got != c[3] {
			t.Errorf("%q to %q: got %q, want %q", c[1], c[2], got, c[3])
		}
	}
}
