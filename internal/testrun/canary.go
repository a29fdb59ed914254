package testrun

import (
	"bytes"

	"github.com/pawl/pawl/internal/source"
)

// canaries fail as soon as they are compiled, imported, sourced or run.
var canaries = map[source.Language]string{
	source.Go:         "broken on purpose by pawl\n",
	source.Python:     "raise SystemError('broken on purpose by pawl')\n",
	source.JavaScript: "throw new Error('broken on purpose by pawl');\n",
	source.Shell:      "echo 'broken on purpose by pawl' >&2\nexit 97\n",
	source.Rust:       "compile_error!(\"broken on purpose by pawl\");\n",
	source.Java:       "broken on purpose by pawl\n",
}

// Canary returns a source file broken on purpose, so that any test that loads
// it fails. It returns nil for a file that it cannot break.
func Canary(path string, content []byte) []byte {
	language := source.LanguageOf(path, content)
	broken, ok := canaries[language]
	if !ok {
		return nil
	}
	var head []byte
	for line := range bytes.Lines(content) {
		// An interpreter line and a build constraint decide whether the file is loaded at all.
		if head == nil && bytes.HasPrefix(line, []byte("#!/")) || language == source.Go && bytes.HasPrefix(line, []byte("//go:build ")) {
			head = append(append(head, bytes.TrimSpace(line)...), "\n\n"...)
		}
	}
	return append(head, broken...)
}
