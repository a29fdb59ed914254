package equiv

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

//go:embed python_digest.py
var pythonDigest string

var pythonCompiler = fileCompiler{
	accepts:  func(name string, content []byte) bool { return source.LanguageOf(name, content) == source.Python },
	compile:  compilePython,
	excerpts: pythonDefinitions,
}

var pythonDefinition = regexp.MustCompile(`^(def |class |async def |@)`)

// pythonDefinitions cuts at the definitions of the top level.
func pythonDefinitions(f *file) func(start, end int) excerpt {
	lines := textdiff.Lines(f.Before)
	return func(start, end int) excerpt {
		for start > 0 && !opensPythonDefinition(lines, start) {
			start--
		}
		for end < len(lines) && !opensPythonDefinition(lines, end) {
			end++
		}
		return excerpt{start: start, end: end}
	}
}

// opensPythonDefinition may be fooled by a string. The excerpt then fails to compile.
func opensPythonDefinition(lines []string, line int) bool {
	if !pythonDefinition.MatchString(lines[line]) {
		return false
	}
	for above := line - 1; above >= 0; above-- {
		if text := lines[above]; strings.TrimSpace(text) == "" || !strings.ContainsAny(text[:1], " \t)#") {
			return !strings.HasPrefix(text, "@")
		}
	}
	return true
}

// compilePython asks the project's own interpreter, which runs none of the project's code.
func compilePython(ctx context.Context, job *Job, texts []sourceText) ([]program, error) {
	borrowed, err := job.Pool.Borrow(ctx, job.Trees[textdiff.New].Tree())
	if err != nil {
		return nil, err
	}
	defer borrowed.Release()
	python, err := borrowed.LookPathIn(path.Dir(texts[0].Path), "python3")
	if err != nil {
		return nil, errors.New("python3 is not installed")
	}
	input, err := json.Marshal(texts)
	if err != nil {
		return nil, err
	}
	result, err := run(ctx, borrowed, proc.Command{Args: []string{python, "-I", "-S", "-c", pythonDigest}, Stdin: bytes.NewReader(input)})
	if err != nil {
		return nil, err
	}
	var programs []program
	if json.Unmarshal(result.Stdout, &programs) != nil || len(programs) != len(texts) {
		return nil, errors.New("python3 gave no answer that pawl can read")
	}
	return programs, nil
}
