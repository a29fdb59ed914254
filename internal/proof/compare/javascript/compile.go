package javascript

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/textdiff"
)

var loaders = map[string]api.Loader{
	".js": api.LoaderJSX, ".mjs": api.LoaderJSX, ".cjs": api.LoaderJSX, ".jsx": api.LoaderJSX,
	".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX,
}

func loaderOf(name string) api.Loader { return loaders[path.Ext(name)] }

// A module is a file as CommonJS, in which the project's own files are required as "pawl:" and their path.
type module struct {
	Code  string `json:"code"`
	Error string `json:"error,omitempty"`
}

// compileAll compiles the entries and what they import, from a checkout of one side.
func (p *probe) compileAll(side textdiff.Side, dir string) map[string]*module {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	modules, tree := map[string]*module{}, p.job.Trees[side]
	for queue := slices.Clone(p.entries); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if modules[name] != nil {
			continue
		}
		text, ready := p.instrumented[side][name]
		if !ready {
			content, _ := tree.Read(name) // One that is gone exports nothing, and its callers fail.
			text = p.instrumentUnchanged(name, content)
		}
		var imports []string
		modules[name], imports = compile(tree, dir, name, text)
		queue = append(queue, imports...)
	}
	return modules
}

// instrumentUnchanged lets the runtime see a module's state and stop its loops. One that cannot be parsed runs as it is.
func (p *probe) instrumentUnchanged(name string, content []byte) string {
	i := slices.IndexFunc(p.catalog.files, func(f *file) bool { return f.path == name && f.Text == string(content) })
	if i >= 0 {
		return p.instrument(p.catalog.files[i], p.catalog.files[i])
	}
	if f, err := parseFile(name, content); err == nil {
		return p.instrument(f, f)
	}
	return string(content)
}

// nodeInterop makes a default import the whole of the exports, which is wrong for what was an ES module.
var nodeInterop = regexp.MustCompile(`(__toESM\(require\("pawl:[^"]*"\)), 1\)`)

func compile(tree *git.Files, dir, name, text string) (*module, []string) {
	var imports []string
	var mu sync.Mutex
	plugin := api.Plugin{Name: "pawl", Setup: func(build api.PluginBuild) {
		build.OnLoad(api.OnLoadOptions{Filter: ".*"}, func(api.OnLoadArgs) (api.OnLoadResult, error) {
			return api.OnLoadResult{Contents: &text, Loader: loaderOf(name)}, nil
		})
		build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if args.Kind == api.ResolveEntryPoint || args.PluginData != nil {
				return api.OnResolveResult{}, nil
			}
			from := api.ResolveOptions{Importer: args.Importer, ResolveDir: args.ResolveDir, Kind: args.Kind, PluginData: true}
			found := build.Resolve(args.Path, from)
			own, err := filepath.Rel(dir, found.Path)
			if own = filepath.ToSlash(own); err != nil || tree.Mode(own) == 0 {
				return api.OnResolveResult{Path: args.Path, External: true}, nil
			}
			if loaderOf(own) != 0 {
				mu.Lock()
				defer mu.Unlock()
				imports = append(imports, own)
			}
			return api.OnResolveResult{Path: "pawl:" + own, External: true}, nil
		})
	}}
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{filepath.Join(dir, name)}, AbsWorkingDir: dir, Plugins: []api.Plugin{plugin}, Metafile: true,
		Bundle: true, Format: api.FormatCommonJS, Platform: api.PlatformNode, Engines: []api.Engine{{Name: api.EngineNode, Version: "18"}},
		TreeShaking: api.TreeShakingFalse, IgnoreAnnotations: true, KeepNames: true, JSX: api.JSXAutomatic,
		Supported: map[string]bool{"dynamic-import": false}, Define: map[string]string{"import.meta": "__pawlMeta"},
	})
	if len(result.Errors) > 0 {
		return &module{Error: fmt.Sprintf("esbuild says %q", result.Errors[0].Text)}, nil
	}
	code := nodeInterop.ReplaceAllString(string(result.OutputFiles[0].Contents), "$1)")
	if gjson.Get(result.Metafile, "inputs.*.format").Str == "esm" {
		code = `"use strict";` + code
	}
	slices.Sort(imports)
	return &module{Code: code}, imports
}

// parses reports whether esbuild takes a text for a valid program.
func parses(name, text string) bool {
	return len(api.Transform(text, api.TransformOptions{Loader: loaderOf(name)}).Errors) == 0
}
