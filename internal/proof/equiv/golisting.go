package equiv

import (
	"bytes"
	"regexp"
	"strings"
)

// A goListing is the machine code and data that the Go compiler prints under -S.
type goListing struct {
	// functions holds each function's symbols by the place of its declaration, as "file:line".
	functions map[string][]*goSymbol
}

type goSymbol struct {
	name string
	// content is its kind, its sizes and its bytes.
	content     []byte
	relocations []goRelocation
	// neighbours are the symbols of the same compilation. Temporaries are numbered afresh in each.
	neighbours map[string]*goSymbol
}

// A goRelocation is a spot where the linker puts the address of another symbol.
type goRelocation struct{ spot, target, offset string }

var (
	goSymbolHeader  = regexp.MustCompile(`^(\S.*) (S[A-Z]+ (?:[a-z]+ |<\w+> )*size=\d+.*)$`)
	goRelocationRow = regexp.MustCompile(`^\trel (\d+\+\d+ t=\S+) (.*)(\+-?\w+)$`)
	goFunctionStart = regexp.MustCompile(`^\t0x0000 00000 \((.+:\d+)\)\tTEXT\t`)
	// goUnnamed matches symbols that the source does not name: closures, wrappers, literals and jump tables.
	goUnnamed = regexp.MustCompile(`\.(func|deferwrap|gowrap|jump)\d+|-range\d+|\.stmp_\d+`)
)

func parseGoListing(output []byte) *goListing {
	listing := &goListing{functions: map[string][]*goSymbol{}}
	symbols := map[string]*goSymbol{}
	current := &goSymbol{}
	for line := range bytes.Lines(output) {
		line = bytes.TrimRight(line, "\r\n")
		switch {
		case bytes.HasPrefix(line, []byte("# ")):
			symbols, current = map[string]*goSymbol{}, &goSymbol{}
		case bytes.HasPrefix(line, []byte("\t0x")):
			listing.addRow(current, line)
		case bytes.HasPrefix(line, []byte("\trel ")):
			if row := goRelocationRow.FindSubmatch(line); row != nil {
				current.relocations = append(current.relocations, goRelocation{string(row[1]), string(row[2]), string(row[3])})
			} else {
				current.content = append(current.content, line...)
			}
		default:
			current = &goSymbol{}
			if header := goSymbolHeader.FindSubmatch(line); header != nil {
				current = &goSymbol{name: string(header[1]), content: bytes.Clone(header[2]), neighbours: symbols}
				symbols[current.name] = current
			}
		}
	}
	return listing
}

// isGoInstruction reports a row that only repeats the bytes in words. Those are most of a listing.
func isGoInstruction(row []byte) bool {
	offset, rest, _ := bytes.Cut(row, []byte(" "))
	decimal, rest, _ := bytes.Cut(rest, []byte(" "))
	return bytes.HasPrefix(offset, []byte("\t0x")) && len(decimal) >= 5 && bytes.HasPrefix(rest, []byte("(")) && !bytes.Contains(rest, []byte(")\tTEXT\t"))
}

// addRow keeps a row of bytes. Of the rows of instructions only the first matters.
func (l *goListing) addRow(symbol *goSymbol, row []byte) {
	_, rest, _ := bytes.Cut(row, []byte(" "))
	if first, _, _ := bytes.Cut(rest, []byte(" ")); len(first) == 2 {
		symbol.content = append(symbol.content, rest...)
	} else if bytes.HasPrefix(rest, []byte("00000 ")) {
		if start := goFunctionStart.FindSubmatch(row); start != nil {
			l.functions[string(start[1])] = append(l.functions[string(start[1])], symbol)
		}
	}
}

var numberedInit = regexp.MustCompile(`\.init\.\d+$`)

// codeOf stands for all that was compiled for a function, or is "" if nothing was.
func (l *goListing) codeOf(place, function string) string {
	for _, symbol := range l.functions[place] {
		named := strings.HasSuffix(symbol.name, "."+function) || function == "init" && numberedInit.MatchString(symbol.name)
		if named {
			code, whole := symbol.digest(map[*goSymbol]int{})
			if whole {
				return code
			}
		}
	}
	return ""
}

// namesIn lists what the code at a place refers to, and so has not inlined.
func (l *goListing) namesIn(place string) (names []string) {
	for _, symbol := range l.functions[place] {
		for _, r := range symbol.relocations {
			names = append(names, lastName(r.target))
		}
	}
	return names
}

func lastName(qualified string) string { return qualified[strings.LastIndexByte(qualified, '.')+1:] }

// digest takes unnamed symbols by their content, and others by name. It is not whole if the listing lacks one.
func (s *goSymbol) digest(visited map[*goSymbol]int) (code string, whole bool) {
	visited[s] = len(visited)
	parts := []string{string(s.content)}
	for _, r := range s.relocations {
		target, symbol := r.target, s.neighbours[r.target]
		order, seen := visited[symbol]
		switch {
		case seen:
			target = strings.Repeat("^", order+1)
		case symbol != nil && goUnnamed.MatchString(r.target) && !strings.HasPrefix(r.target, "go:string."):
			if target, whole = symbol.digest(visited); !whole {
				return "", false
			}
		case symbol == nil && s.owns(r.target):
			return "", false
		}
		parts = append(parts, r.spot, target, r.offset)
	}
	return digest(parts...), len(s.content) > 0
}

// owns reports whether an unnamed symbol was made for this one, and not for a function of another package.
func (s *goSymbol) owns(name string) bool {
	return strings.HasPrefix(name, s.name) && goUnnamed.MatchString(name[len(s.name):])
}
