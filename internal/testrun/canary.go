package testrun

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// canaries fail as soon as they are compiled, imported, sourced or run.
var canaries = map[source.Language]string{
	source.Python:     "raise SystemError('broken on purpose by pawl')\n",
	source.JavaScript: "throw new Error('broken on purpose by pawl');\n",
	source.Shell:      "echo 'broken on purpose by pawl' >&2\nexit 97\n",
	source.Rust:       "compile_error!(\"broken on purpose by pawl\");\n",
	source.Java:       "broken on purpose by pawl\n",
}

const cCanary = "#error broken on purpose by pawl\n"

var canariesByExtension = map[string]string{
	".rb": "raise 'broken on purpose by pawl'\n",
	".c":  cCanary, ".cc": cCanary, ".cpp": cCanary, ".cxx": cCanary, ".h": cCanary, ".hpp": cCanary,
}

// Canary returns a source file broken on purpose, so that any test that loads
// it fails. It returns nil for a file that it cannot break.
func Canary(path string, content []byte) []byte {
	language := source.LanguageOf(path, content)
	if language == source.Go {
		// It still compiles: `go test` builds packages that no test loads.
		return slices.Concat(content, []byte("\nfunc init() { panic(\"broken on purpose by pawl\") }\n"))
	}
	broken, ok := canaries[language]
	if language == source.Other {
		broken, ok = canariesByExtension[filepath.Ext(path)]
	}
	// Files of types alone never run.
	if !ok || filepath.Ext(path) == ".pyi" || strings.Contains(filepath.Base(path), ".d.") {
		return nil
	}
	if interpreter, _, _ := bytes.Cut(content, []byte("\n")); bytes.HasPrefix(interpreter, []byte("#!/")) {
		broken = string(interpreter) + "\n" + broken
	}
	return []byte(broken)
}
