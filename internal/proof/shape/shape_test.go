package shape

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/textdiff"
)

// of takes a file in which «old|new» marks each edit.
func of(rule, path, marked string) Shape {
	var content string
	var edits []textdiff.Edit
	for i, part := range strings.Split(strings.ReplaceAll(marked, "»", "«"), "«") {
		old, fresh, _ := strings.Cut(part, "|")
		if i%2 == 1 {
			edits = append(edits, textdiff.Edit{Path: path, Start: len(content), End: len(content) + len(old), Text: fresh})
			part = old
		}
		content += part
	}
	return (&Reader{Content: func(string) []byte { return []byte(content) }}).Of(rule, edits)
}

func TestLikeFixesHaveOneShapeAndOthersAnother(t *testing.T) {
	groups := [][]Shape{
		{of("C408", "a.py", `x = «dict(a=1)|{"a": 1}»`), of("C408", "b.py", "def f():\n    return g(«dict(b=x, c=[y])|{\"b\": x, \"c\": [y]}»)\n")},
		{of("other", "a.py", `x = «dict(a=1)|{"a": 1}»`)},
		{of("eqeqeq", "a.js", `if (a «==|===» b) f()`), of("eqeqeq", "a.js", `return x.y «==|===» "s" ? 1 : 2`)},
		{of("eqeqeq", "a.js", `if (a «!=|!==» b) f()`)},
		{of("SC2086", "a.sh", `rm «|"»$file«|"»`), of("SC2086", "a.sh", `if [ -d «|"»$1«|"» ]; then`)},
		{
			of("SC2250", "a.sh", `rm $«|{»file«|}»`), of("SC2250", "a.sh", `[ $# = "$(id "$«|{»user«|}»")" ]`),
			of("SC2250", "bin/tool", "#!/bin/sh\necho \"it is $«|{»now«|}»\"\n"),
		},
		{of("E711", "a.py", "x «==|is» None"), of("E711", "bin/tool", "#!/usr/bin/env python3\nif f(y) «==|is» None: pass\n")},
		{of("dupword", "a.go", "// the «the |»end\n"), of("dupword", "a.go", "/* a\nb «b |»if */")},
		{of("dupword", "a.go", "s := `if\nfi\n«fi\n|»done`"), of("dupword", "a.go", `f("NULL «NULL|»")`)},
	}
	seen := map[string]int{}
	for i, group := range groups {
		for _, shape := range group {
			if other, known := seen[shape.ID]; known && other != i || shape.ID != group[0].ID {
				t.Errorf("group %d has the shapes %v", i, group)
			}
			if seen[shape.ID] = i; shape.Literal != (i == len(groups)-1) {
				t.Errorf("group %d: Literal = %t", i, shape.Literal)
			}
		}
	}
}
