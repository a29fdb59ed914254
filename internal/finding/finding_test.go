package finding

import (
	"strings"
	"testing"
)

func identified(content string, findings ...Finding) []Finding {
	lines := strings.Split(content, "\n")
	Identify(findings, func(_ string, line int) []byte { return []byte(lines[line-1]) })
	return findings
}

func on(line int, message string) Finding {
	return Finding{Check: "lint", Rule: "@scope/rule", Path: "a@b.go", Line: line, Column: 1, Message: message}
}

func TestWhatAnIDSurvives(t *testing.T) {
	id := identified("f()", on(1, "too complex (16 > 10) in x2"))[0].ID
	for name, c := range map[string]struct {
		content string
		finding Finding
		same    bool
	}{
		"lines above":          {"a\nb\nf()", on(3, "too complex (16 > 10) in x2"), true},
		"indentation and CRLF": {"\t\tf()\r", on(1, "too complex (16 > 10) in x2"), true},
		"another number":       {"f()", on(1, "too complex (9 > 10) in x2"), true},
		"another name":         {"f()", on(1, "too complex (16 > 10) in x3"), false},
		"another line":         {"g()", on(1, "too complex (16 > 10) in x2"), false},
	} {
		if got := identified(c.content, c.finding)[0].ID == id; got != c.same {
			t.Errorf("%s: same id is %v", name, got)
		}
	}
}

func TestTwinsHaveTheirOwnIDsWhateverTheReportsOrder(t *testing.T) {
	one, other := identified("f()\nf()", on(1, "m"), on(2, "m")), identified("f()\nf()", on(2, "m"), on(1, "m"))
	if one[0].ID == one[1].ID || one[0] != other[0] || one[1] != other[1] {
		t.Errorf("%v, %v", one, other)
	}
}

func TestSelect(t *testing.T) {
	all := identified("f()\ng()", on(1, "m"), on(1, "n"), on(2, "m"))
	for selector, want := range map[string]int{all[2].ID: 1, all[2].ID[:6]: 1, "@scope/rule@a@b.go:1": 2, "@scope/rule@./a@b.go:2:1": 1} {
		if got, err := Select(all, []string{selector}); err != nil || len(got) != want {
			t.Errorf("%s: %v, %v", selector, got, err)
		}
	}
	for selector, want := range map[string]string{"@scope/rule@a@b.go:9": "did you mean @scope/rule@a@b.go:1", all[2].ID[:3]: "`pawl check` lists them"} {
		if _, err := Select(all, []string{selector}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", selector, err)
		}
	}
}
