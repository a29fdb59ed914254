package equiv

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

var loaders = map[string]api.Loader{
	".js": api.LoaderJSX, ".mjs": api.LoaderJSX, ".cjs": api.LoaderJSX, ".jsx": api.LoaderJSX,
	".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX,
}

var javaScriptCompiler = fileCompiler{
	accepts: func(name string, _ []byte) bool { return loaders[path.Ext(name)] != api.LoaderNone },
	compile: func(ctx context.Context, job *Job, texts []sourceText) ([]program, error) {
		settings := typeScriptSettings(job.Trees[textdiff.Old])
		settings.lowersJSX = job.LowerJSX
		return compileEach(ctx, texts, settings.compile)
	},
	excerpts: javaScriptStatements,
}

// maxExcerpt is how many lines a statement may have, and still be taken whole for a change deep inside it.
const maxExcerpt = 100

// javaScriptStatements cuts out a statement. A file with little in it is quicker to take whole.
func javaScriptStatements(f *file) func(start, end int) excerpt {
	parsed := source.Parse(f.Path, f.Before)
	if parsed.Lines() <= maxExcerpt {
		return wholeFile(f)
	}
	return func(start, end int) excerpt {
		s := parsed.Around(start + 1)
		for s != nil && (s.Line > start+1 || s.End < end || s.Parent != nil && s.Parent.End-s.Parent.Line < maxExcerpt) {
			s = s.Parent
		}
		switch {
		case s == nil:
			return excerpt{start: start, end: end}
		case s.Parent == nil:
			return excerpt{start: s.Line - 1, end: s.End}
		case s.Parent.Kind == source.Type:
			return excerpt{s.Line - 1, s.End, "class C extends B {\n", "\n}"}
		}
		return excerpt{s.Line - 1, s.End, "async function f() {\n", "\n}"}
	}
}

// tsSettings are those options, in any tsconfig of the project, under which types leave more code behind.
type tsSettings struct {
	keepsImports, emitsTypes bool
	// lowersJSX is Job.LowerJSX.
	lowersJSX bool
}

var (
	keepsImports = regexp.MustCompile(`"(verbatimModuleSyntax|preserveValueImports|erasableSyntaxOnly)"\s*:\s*true`)
	emitsTypes   = regexp.MustCompile(`"emitDecoratorMetadata"\s*:\s*true`)
	decorator    = regexp.MustCompile(`(?m)^\s*@\w`)
	// A bundle turns the top level's let and const into var, and drops "use strict".
	lostInBundles = regexp.MustCompile(`\bvar\b|"use strict"`)
)

func typeScriptSettings(files *git.Files) (settings tsSettings) {
	for _, name := range files.Paths() {
		if matched, _ := path.Match("tsconfig*.json", path.Base(name)); matched {
			content, _ := files.Read(name)
			settings.keepsImports = settings.keepsImports || keepsImports.Match(content)
			settings.emitsTypes = settings.emitsTypes || emitsTypes.Match(content)
		}
	}
	return settings
}

var leaveImports = api.Plugin{Name: "external", Setup: func(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{Path: args.Path, External: true}, nil
	})
}}

// compile simplifies syntax as a bundler would, but keeps every name and drops no declaration.
func (s tsSettings) compile(text sourceText) program {
	loader, content := loaders[path.Ext(text.Path)], string(text.Content)
	typed := loader != api.LoaderJSX
	if typed && s.emitsTypes && decorator.MatchString(content) {
		return program{Error: "its decorators see its types, through emitDecoratorMetadata"}
	}
	tsconfig := fmt.Sprintf(`{"compilerOptions":{"verbatimModuleSyntax":%t}}`, s.keepsImports)
	alone := api.TransformOptions{Loader: loader, JSX: api.JSXPreserve, TsconfigRaw: tsconfig, LegalComments: api.LegalCommentsNone}
	simplified := alone
	simplified.MinifySyntax, simplified.MinifyWhitespace = true, true
	script := api.Transform(content, simplified)
	jsx := api.JSXPreserve
	if s.lowersJSX {
		jsx = api.JSXTransform
	}
	bundle := api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{Contents: content, Loader: loader}, Plugins: []api.Plugin{leaveImports}, TsconfigRaw: tsconfig,
		Bundle: true, Platform: api.PlatformNeutral, TreeShaking: api.TreeShakingFalse, IgnoreAnnotations: true,
		MinifySyntax: true, MinifyWhitespace: true, KeepNames: true, JSX: jsx, LegalComments: api.LegalCommentsNone,
	})
	if failures := slices.Concat(script.Errors, bundle.Errors); len(failures) > 0 {
		return program{Error: "esbuild says " + failures[0].Text}
	}
	lost := slices.Concat(lostInBundles.FindAllString(string(script.Code), -1), unbundledNames(text, jsxTag.Match(script.Code)))
	compiled := program{Code: digest(string(bundle.OutputFiles[0].Contents), digest(lost...))}
	if typed {
		compiled.Erased = erased(text.Path, content, string(api.Transform(content, alone).Code))
	}
	return compiled
}

var (
	jsxTag = regexp.MustCompile(`</|/>`)
	// jsxFactories are what JSX may call without naming it.
	jsxFactories = source.Words("React Preact preact h m jsx createElement Fragment")
)

// unbundledNames lists those of the top level whose declaration matters, though a bundle does not show it.
func unbundledNames(text sourceText, hasJSX bool) (names []string) {
	for _, s := range source.Parse(text.Path, text.Content).Statements {
		if s.Kind == source.Import && hasJSX {
			names = append(names, slices.DeleteFunc(s.Binds(), func(name string) bool { return !jsxFactories[name] })...)
		}
		keyword := s.Tokens.Index("var")
		if s.Parent != nil || keyword < 0 {
			continue
		}
		for _, declarator := range s.Tokens[keyword+1:].Split(",") {
			for i := 0; i < len(declarator) && !declarator[i].Is("="); i++ {
				names = append(names, declarator[i].Text)
			}
		}
	}
	slices.Sort(names)
	return names
}

// erased stands for the tokens of a typed source that its plain form lacks.
func erased(name, typed, plain string) string {
	words := func(content string) (words []string) {
		tokens, _ := source.Lex(name, content)
		for _, token := range tokens {
			if token.Kind != source.Punct || !strings.Contains("(){};,", token.Text) {
				words = append(words, token.Text)
			}
		}
		return words
	}
	all := words(typed)
	var gone []string
	for _, hunk := range textdiff.Compare(all, words(plain)) {
		gone = append(gone, all[hunk.OldStart:hunk.OldEnd]...)
	}
	return digest(gone...)
}
