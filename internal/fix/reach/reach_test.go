package reach

import (
	"slices"
	"strings"
	"testing"
)

func TestWhatATestReaches(t *testing.T) {
	x := New(map[string][]byte{
		"a.py":      []byte("def f():\n    return Box().size()\n\ndef idle():\n    pass\n"),
		"b.py":      []byte("def f():\n    return 1\n"),
		"box.py":    []byte("class Box:\n    def __init__(self):\n        pass\n    def size(self):\n        return 1\n    def spare(self):\n        idle()\n"),
		"test_a.py": []byte("import a, b\n\ndef test_a():\n    a.f()\n\ndef test_b():\n    b.f()\n"),
		"p.go":      []byte("package p\n\nfunc Outer() { inner() }\n\nfunc inner() {}\n\nfunc other() {}\n"),
		"p_test.go": []byte("package p\n\nfunc TestOuter(t *T) { Outer() }\n"),
		"s.js":      []byte("function add() {}\nfunction less() {}\n"),
		"s.test.js": []byte("describe('sums', () => {\n  it('adds up', () => { add() })\n  it('takes', () => { less() })\n})\n"),
	})
	for test, want := range map[string]string{
		"test_a.py::test_a[1]":       "a.py:f box.py:Box box.py:__init__ box.py:size test_a.py:test_a",
		"test_a.py::test_b":          "b.py:f test_a.py:test_b",
		"TestOuter/case":             "p.go:Outer p.go:inner p_test.go:TestOuter",
		"s.test.js > sums > adds up": "s.js:add",
		"make check":                 "",
	} {
		var got []string
		for d := range x.From(test) {
			if d.Name != "" && d.Parent.Function() == nil && d.Name != "it" {
				got = append(got, d.File.Path+":"+d.Name)
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s reaches %v", test, got)
		}
	}
	if d := x.At("box.py", 5); d.Name != "size" {
		t.Errorf("line 5 is in %s", d.Name)
	}
}
