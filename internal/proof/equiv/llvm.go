package equiv

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// An llvmModule is the optimised code that rustc prints for a crate.
type llvmModule struct {
	// files are the sources that have code, by absolute path.
	files map[string]bool
	// globals holds the text of each function and each piece of data, by its name.
	globals map[string]string
	// types holds the definition of each named type.
	types map[string]string
	// declared lists, by source file, the functions that are not generic.
	declared map[string][]llvmFunction
	// named holds the symbols of those functions.
	named map[string]bool
}

type llvmFunction struct {
	name, symbol string
	line         int
}

var (
	llvmName       = `(?:"[^"]*"|[\w.$-]+)`
	llvmDefinition = regexp.MustCompile(`(?ms)^define [^@\n]*(@` + llvmName + `)\(.*?^}$`)
	llvmData       = regexp.MustCompile(`(?m)^([@%]` + llvmName + `) = (.*)$`)
	llvmFile       = regexp.MustCompile(`(?m)^(!\d+) = !DIFile\(filename: "([^"]*)", directory: "([^"]*)"`)
	// The name of a generic function's instance has its types in it, so this does not match one.
	llvmSubprogram = regexp.MustCompile(`!DISubprogram\(name: "(\w+)", linkageName: "([^"]+)", scope: !\d+, file: (!\d+), line: (\d+)`)
	// llvmNoise is comments, debugging records, and hints to the optimiser.
	llvmNoise = regexp.MustCompile(`(?m)c"[^"]*"|"[^"]*"|;.*$|^\s*#dbg_.*$|,? ![\w.]+ !\d+| #\d+|metadata !\d+`)
	llvmWord  = regexp.MustCompile(`(?m)c"[^"]*"|[@%]` + llvmName + `|^` + llvmName + `:`)
)

func parseLLVM(listing string) *llvmModule {
	m := &llvmModule{
		files: map[string]bool{}, globals: map[string]string{}, types: map[string]string{},
		declared: map[string][]llvmFunction{}, named: map[string]bool{},
	}
	for _, match := range llvmDefinition.FindAllStringSubmatch(listing, -1) {
		m.globals[match[1]] = match[0]
	}
	for _, match := range llvmData.FindAllStringSubmatch(listing, -1) {
		if match[1][0] == '%' {
			m.types[match[1]] = match[2]
		} else if strings.Contains(match[2], "private ") {
			m.globals[match[1]] = match[2]
		}
	}
	files := map[string]string{}
	for _, match := range llvmFile.FindAllStringSubmatch(listing, -1) {
		if files[match[1]] = match[2]; !filepath.IsAbs(match[2]) {
			files[match[1]] = filepath.Join(match[3], match[2])
		}
		m.files[files[match[1]]] = true
	}
	for _, match := range llvmSubprogram.FindAllStringSubmatch(listing, -1) {
		line, _ := strconv.Atoi(match[4])
		if symbol := "@" + match[2]; m.globals[symbol] != "" && !m.named[symbol] {
			m.named[symbol] = true
			m.declared[files[match[3]]] = append(m.declared[files[match[3]]], llvmFunction{match[1], symbol, line})
		}
	}
	return m
}

// codeOf stands for the one function of a name that is declared in some lines, or is "".
func (m *llvmModule) codeOf(file string, first, last int, name string) (code string) {
	for _, function := range m.declared[file] {
		if function.name != name || function.line < first || function.line > last {
			continue
		}
		if code != "" {
			return "" // A macro made several.
		}
		code = m.digest(function.symbol, map[string]int{})
	}
	return code
}

// digest numbers a function's values as they come. It takes closures, instances and constants by their
// content, and the functions that the source declares by name.
func (m *llvmModule) digest(symbol string, visited map[string]int) string {
	visited[symbol] = len(visited)
	text := llvmNoise.ReplaceAllStringFunc(m.globals[symbol], func(match string) string {
		if strings.HasSuffix(match, `"`) && !strings.HasPrefix(match, ";") {
			return match
		}
		return ""
	})
	locals := map[string]int{}
	text = llvmWord.ReplaceAllStringFunc(text, func(word string) string {
		order, seen := visited[word]
		switch {
		case strings.HasPrefix(word, `c"`):
			return fmt.Sprintf("%x", word)
		case seen:
			return fmt.Sprint("^", order)
		case m.types[word] != "":
			return word + m.types[word]
		case word[0] == '@' && m.globals[word] != "" && !m.named[word]:
			return fmt.Sprintf("%x", m.digest(word, visited))
		case word[0] == '@':
			return word
		}
		local := strings.TrimSuffix(strings.TrimPrefix(word, "%"), ":")
		if locals[local] == 0 {
			locals[local] = len(locals) + 1
		}
		return fmt.Sprint("%", locals[local])
	})
	return digest(strings.Fields(text)...)
}
