package testrun

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

// A v8Range says how often some code ran. Offsets count UTF-16 units.
type v8Range struct{ StartOffset, EndOffset, Count int }

type v8Script struct {
	URL       string
	Functions []struct{ Ranges []v8Range }
}

// coverV8 reads what each Node process wrote to NODE_V8_COVERAGE.
func coverV8(a *attempt) {
	a.eachOut("v8/*.json", func(content []byte) {
		var process struct{ Result []v8Script }
		_ = json.Unmarshal(content, &process) // A process that was killed measured nothing.
		for _, script := range process.Result {
			location, err := url.Parse(script.URL)
			if err != nil || location.Scheme != "file" {
				continue
			}
			if name, ok := a.loaded(localPath(location)); ok {
				source, _ := a.checkout.Files.Read(name)
				for line, ran := range v8Lines(string(source), script) {
					a.coverLine(name, line, ran)
				}
			}
		}
	})
}

func localPath(location *url.URL) string {
	if drive := strings.TrimPrefix(location.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.FromSlash(drive)
	}
	return location.Path
}

// leadIn is what may open a line and yet belongs to the code before it.
var leadIn = regexp.MustCompile(`^[\s)\]}]*(else\s*|(catch|finally)\s*(\(.*?\))?\s*)?`)

// v8Lines says that a line ran if its first code did. It returns nil if the script is not this
// source, as happens when a transpiler ran first.
func v8Lines(source string, script v8Script) map[int]bool {
	var ranges []v8Range
	for _, function := range script.Functions {
		ranges = append(ranges, function.Ranges...)
	}
	// Outer ranges first: the innermost decides.
	slices.SortStableFunc(ranges, func(a, b v8Range) int {
		return cmp.Or(cmp.Compare(a.StartOffset, b.StartOffset), cmp.Compare(b.EndOffset, a.EndOffset))
	})
	if len(ranges) > 0 && ranges[0].EndOffset < units(source) {
		source = strings.TrimPrefix(source, "\uFEFF")
	}
	if len(ranges) == 0 || ranges[0].StartOffset != 0 || ranges[0].EndOffset != units(source) {
		return nil
	}
	lines := map[int]bool{}
	var open []v8Range
	number, offset := 0, 0
	for line := range strings.Lines(source) {
		number++
		lead := leadIn.FindString(line)
		at := offset + units(lead)
		offset += units(line)
		if strings.Trim(line[len(lead):], " \t\r\n;,") == "" {
			continue
		}
		for len(ranges) > 0 && ranges[0].StartOffset <= at {
			open, ranges = append(open, ranges[0]), ranges[1:]
		}
		for len(open) > 1 && open[len(open)-1].EndOffset <= at {
			open = open[:len(open)-1]
		}
		lines[number] = open[len(open)-1].Count > 0
	}
	return lines
}

func units(s string) (n int) {
	for _, c := range s {
		n += utf16.RuneLen(c)
	}
	return n
}

type istanbulSpan struct{ Start, End struct{ Line int } }

type istanbulFile struct {
	StatementMap map[string]istanbulSpan
	S            map[string]int64
	FnMap        map[string]struct{ Loc istanbulSpan }
	F            map[string]int64
}

func coverIstanbul(a *attempt) {
	a.eachOut("coverage/coverage-final.json", func(content []byte) {
		var measured map[string]istanbulFile
		_ = json.Unmarshal(content, &measured)
		for written, file := range measured {
			if name, ok := a.loaded(written); ok {
				source, _ := a.checkout.Files.Read(name)
				a.Coverage[name] = file.lines(strings.Count(string(source), "\n") + 1)
			}
		}
	})
}

// lines gives each line the state of the innermost statement or function around it. A line on
// which statements start ran if one of them did.
func (f istanbulFile) lines(count int) map[int]bool {
	type stretch struct {
		first, last int
		ran         bool
	}
	var stretches []stretch
	for _, id := range slices.Sorted(maps.Keys(f.FnMap)) {
		stretches = append(stretches, stretch{f.FnMap[id].Loc.Start.Line, f.FnMap[id].Loc.End.Line, f.F[id] > 0})
	}
	starts := map[int]bool{}
	for _, id := range slices.Sorted(maps.Keys(f.StatementMap)) {
		s := stretch{f.StatementMap[id].Start.Line, f.StatementMap[id].End.Line, f.S[id] > 0}
		stretches, starts[s.first] = append(stretches, s), starts[s.first] || s.ran
	}
	slices.SortStableFunc(stretches, func(a, b stretch) int { return cmp.Compare(b.last-b.first, a.last-a.first) })
	lines := map[int]bool{}
	for _, s := range stretches {
		for line := max(s.first, 1); line <= min(s.last, count); line++ {
			lines[line] = s.ran
		}
	}
	maps.Copy(lines, starts)
	return lines
}
