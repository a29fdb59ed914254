package equiv

import (
	"context"

	"github.com/pawl/pawl/internal/source"
)

// shellCompiler stands in for a compiler that the shell does not have: the program is the script's tree.
var shellCompiler = fileCompiler{
	accepts: func(name string, content []byte) bool { return source.LanguageOf(name, content) == source.Shell },
	compile: func(ctx context.Context, _ *Job, texts []sourceText) ([]program, error) {
		return compileEach(ctx, texts, func(text sourceText) program {
			tree, err := source.ShellTree(text.Path, string(text.Content))
			if err != nil {
				return program{Error: err.Error()}
			}
			return program{Code: digest(tree)}
		})
	},
}
