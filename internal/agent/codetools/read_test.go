package codetools

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/agent"
)

func numberedLines(count int) string {
	var lines strings.Builder
	for n := range count {
		fmt.Fprintf(&lines, "this is line %d\n", n+1)
	}
	return lines.String()
}

func TestRead(t *testing.T) {
	d := over(t, filesOf(t, tree{
		"long.txt": numberedLines(2000), "empty": "", "dir/a": "\ufeffa\r\n", "dir/sub/b": "b", "dir/sub/c": "c",
		"min.js": strings.Repeat("<", 100_000) + "\nnext\n", "logo.png": "\x89PNG\x00\x01\x02",
	}))
	lacks(t, d.ok("read_file", args{"path": "long.txt", "start_line": 150, "end_line": 151},
		"lines 150-151 of 2000\n150|this is line 150\n151|this is line 151"), "152", "more")
	lacks(t, d.ok("read_file", args{"path": "dir/a", "start_line": 0, "end_line": 0}, "\n1|a"), "\r", "\ufeff")
	d.ok("read_file", args{"path": "empty"}, "0 lines")
	d.ok("read_file", args{"path": "min.js"}, "[cut to fit]\n2|next")
	d.fails("read_file", args{"path": "long.txt", "start_line": 2001}, "past the end")
	d.fails("read_file", args{"path": "logo.png"}, "binary")
	d.fails("read_file", args{"path": "dir"}, "holds a sub/")
	d.fails("read_file", args{"path": "."}, "holds dir/ empty")
	if got := strings.Join(d.Examined(), " "); got != "dir/a empty long.txt min.js" {
		t.Errorf("examined: %s", got)
	}

	goesOn, seen := regexp.MustCompile(`start_line (\d+) goes on`), 0
	for next := 1; next > 0; {
		page := d.ok("read_file", args{"path": "long.txt", "start_line": next})
		if size := agent.WireSize(page); size > maxResultBytes {
			t.Fatalf("a page of %d bytes", size)
		}
		seen, next = seen+strings.Count(page, "|this is line"), 0
		if match := goesOn.FindStringSubmatch(page); match != nil {
			next, _ = strconv.Atoi(match[1])
		}
	}
	if seen != 2000 {
		t.Errorf("paging showed %d lines of 2000", seen)
	}
}

func TestLoadedFilesStayCurrentAndBounded(t *testing.T) {
	files := tree{"small": "before\n"}
	for i := range maxLoadedFiles {
		files[fmt.Sprint("big", i)] = numberedLines(1000)
	}
	d := over(t, filesOf(t, files))
	if view := d.loadedFiles(); view != "" {
		t.Errorf("with nothing loaded, the view is %q", view)
	}
	d.ok("load_context", args{"path": "big0"})
	d.ok("load_context", args{"path": "small"}, "1|before")
	d.ok("edit_file", byText("small", "before", "after"))
	for i := range maxLoadedFiles - 1 {
		lacks(t, d.ok("load_context", args{"path": fmt.Sprint("big", i)}), "in place of")
	}
	d.ok("load_context", args{"path": fmt.Sprint("big", maxLoadedFiles-1)}, "in place of big0")
	view := d.loadedFiles()
	holds(t, view, "1|after", "big1, lines 1-", "big7, lines 1-")
	lacks(t, view, "before", "big0")
	if size := agent.WireSize(view); size > maxLoadedBytes+100 {
		t.Errorf("the view has %d bytes", size)
	}
}
