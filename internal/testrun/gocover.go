package testrun

import (
	"bytes"
	"maps"
	"regexp"
	"strconv"
	"strings"
)

// A goBlock is a stretch of code that runs as one. Columns count bytes from 1.
type goBlock struct{ startLine, startColumn, endLine, endColumn int }

var goProfileLine = regexp.MustCompile(`^(\d{1,9})\.(\d{1,9}),(\d{1,9})\.(\d{1,9}) \d+ (\d+)\s*$`)

// parseGoProfile adds a profile's blocks to those of each file. Each test binary lists every block.
func parseGoProfile(profile []byte, into map[string]map[goBlock]bool) {
	seen := map[string]bool{}
	for line := range bytes.Lines(profile) {
		colon := bytes.LastIndexByte(line, ':')
		if colon < 0 || seen[string(line)] {
			continue
		}
		seen[string(line)] = true
		match := goProfileLine.FindSubmatch(line[colon+1:])
		if match == nil {
			continue
		}
		number := func(i int) int { n, _ := strconv.Atoi(string(match[i])); return n }
		name, block := string(line[:colon]), goBlock{number(1), number(2), number(3), number(4)}
		if into[name] == nil {
			into[name] = map[goBlock]bool{}
		}
		into[name][block] = into[name][block] || string(match[5]) != "0"
	}
}

func coverGo(a *attempt) {
	blocks := map[string]map[goBlock]bool{}
	a.eachOut("*.cover", func(profile []byte) { parseGoProfile(profile, blocks) })
	folders := newGoFolders(a.checkout.Files)
	for importPath, ofFile := range blocks {
		name := folders.of(importPath)
		if content, err := a.checkout.Files.Read(name); err == nil {
			a.Coverage[name] = goLines(string(content), ofFile)
		}
	}
}

// goLines says that a line ran if every block with code on it did. A line with none, such as that of
// a case or a signature, goes by the block that opens there.
func goLines(content string, blocks map[goBlock]bool) map[int]bool {
	lines := strings.Split(content, "\n")
	byCode, byEdge := map[int]bool{}, map[int]bool{}
	for block, ran := range blocks {
		for n := max(block.startLine, 1); n <= min(block.endLine, len(lines)); n++ {
			part := lines[n-1]
			if n == block.endLine {
				part = part[:min(max(block.endColumn-1, 0), len(part))]
			}
			if n == block.startLine {
				part = part[min(max(block.startColumn-1, 0), len(part)):]
			}
			if code := strings.Trim(part, "{} \t\r"); code != "" && !strings.HasPrefix(code, "//") {
				others, known := byCode[n]
				byCode[n] = ran && (others || !known)
			} else if n == block.startLine {
				byEdge[n] = byEdge[n] || ran
			}
		}
	}
	maps.Copy(byEdge, byCode)
	return byEdge
}
