package fix

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/textdiff"
)

func TestAFixersPatchLosesItsEditsForOtherFindings(t *testing.T) {
	const plain, braced, logged = "if (a) return;\n", "if (a) {\n  return;\n}\n", "log(a);\n"
	at := func(id, rule string, line int) finding.Finding {
		return finding.Finding{ID: id, Rule: rule, Path: "a.js", Line: line}
	}
	for name, c := range map[string]struct {
		before, after string
		ours, other   finding.Finding
		rejected      bool
		// want is "" if the patch must not be used.
		want string
	}{
		"the next line goes":     {plain + logged, braced, at("1", "A", 1), at("2", "B", 2), false, braced + logged},
		"the line above changes": {logged + plain, "info(a);\n" + braced, at("1", "A", 2), at("2", "B", 1), false, logged + braced},
		"ours is the deletion":   {plain + logged, braced, at("1", "B", 2), at("2", "A", 1), false, plain},
		"one line has both":      {"var a = b == c;\n", "let a = b === c;\n", at("1", "A", 1), at("2", "B", 1), false, ""},
		"no cut is best":         {"a\nb\n", "x\ny\nz\n", at("1", "A", 1), at("2", "B", 2), false, ""},
		"one rule has both":      {"b, a\n", "a, b\n", at("1", "A", 1), at("2", "A", 1), false, "a, b\n"},
		"the other was rejected": {"b, a\n", "a, b\n", at("1", "A", 1), at("2", "A", 1), true, ""},
	} {
		base := &sources{read: map[string]*sourceFile{"a.js": newSourceFile([]byte(c.before))}}
		whole, wanted := &offer{Edits: textdiff.Edits("a.js", []byte(c.before), []byte(c.after))}, map[string]bool{"1": true}
		if c.rejected {
			wanted["2"] = false
		}
		own, tangled := narrow(base, map[string]*offer{"1": whole, "2": whole}, []finding.Finding{c.ours, c.other}, wanted)
		var got strings.Builder
		if own["1"] != nil {
			content, _ := textdiff.Apply([]byte(c.before), own["1"].Edits)
			got.Write(content)
		}
		if got.String() != c.want || own["2"] != nil || (tangled["1"] == c.other.Rule) != (c.want == "") {
			t.Errorf("%s: got %q, tangled with %q; want %q", name, got.String(), tangled["1"], c.want)
		}
	}
}
