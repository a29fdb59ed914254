package equiv

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

var goCompiler = unitCompiler{extension: ".go", atOnce: 2, compile: compileGo}

// goBatchBytes bounds the changed source that is compiled at once, since its listing is many times larger.
const goBatchBytes = 400 << 10

// A goBatch is the changed files of some packages of one module.
type goBatch struct {
	module string
	paths  []string
	size   int64
}

func goBatches(files *git.Files, paths []string) (batches []*goBatch) {
	byFolder, filling := map[string][]string{}, map[string]*goBatch{}
	for _, name := range paths {
		byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], name)
	}
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		module := nearestWith(files, byFolder[dir][0], "go.mod")
		if filling[module] == nil || filling[module].size > goBatchBytes {
			filling[module] = &goBatch{module: module}
			batches = append(batches, filling[module])
		}
		for _, name := range byFolder[dir] {
			filling[module].paths = append(filling[module].paths, name)
			filling[module].size += files.Size(name)
		}
	}
	return batches
}

func compileGo(ctx context.Context, c *checkout.Checkout, paths []string) (map[string][]unit, error) {
	units := map[string][]unit{}
	for _, batch := range goBatches(c.Files, paths) {
		read, listing, err := compileGoModule(ctx, c, batch.module, batch.paths)
		if err != nil {
			return nil, err
		}
		unreadNames := map[string]map[string]bool{}
		for _, name := range batch.paths {
			if !read[name] {
				continue
			}
			dir := path.Dir(name)
			if unreadNames[dir] == nil {
				unreadNames[dir] = namesInUnreadFiles(c.Files, dir, read)
			}
			content, _ := c.Files.Read(name)
			declarations := goFile{name: name, content: content, listing: listing, seenAs: filepath.Join(c.Root, name), usedElsewhere: unreadNames[dir]}
			if found, err := declarations.units(); err == nil {
				units[name] = found
			}
		}
	}
	return units, nil
}

// compileGoModule compiles the packages of some files without linking them, and says which files that read.
func compileGoModule(ctx context.Context, c *checkout.Checkout, module string, paths []string) (map[string]bool, *goListing, error) {
	var packages []string
	args := []string{"go", "list", "-e", "-export", "-buildvcs=false", "-trimpath=false", "-gcflags=-S -dwarf=false", "-json=Dir,GoFiles,Export"}
	for _, name := range paths {
		dir, _ := filepath.Rel(module, path.Dir(name))
		packages = append(packages, "./"+filepath.ToSlash(dir))
	}
	if slices.ContainsFunc(paths, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		args = append(args, "-test")
	}
	slices.Sort(packages)
	result, err := run(ctx, c, proc.Command{Args: append(args, slices.Compact(packages)...), Dir: module, Noise: isGoInstruction})
	if err != nil {
		return nil, nil, err
	}
	read := map[string]bool{}
	for decoder := json.NewDecoder(bytes.NewReader(result.Stdout)); decoder.More(); {
		var listed struct {
			Dir, Export string
			GoFiles     []string
		}
		if err := decoder.Decode(&listed); err != nil {
			return nil, nil, err
		}
		dir, err := filepath.Rel(c.Root, listed.Dir)
		for _, base := range listed.GoFiles {
			name := path.Join(filepath.ToSlash(dir), base)
			read[name] = read[name] || err == nil && listed.Export != ""
		}
	}
	return read, parseGoListing(result.Stderr), nil
}

var word = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// namesInUnreadFiles holds the words of a package's files that were not compiled, such as those for other systems.
func namesInUnreadFiles(files *git.Files, dir string, read map[string]bool) map[string]bool {
	names := map[string]bool{}
	for _, base := range files.List(dir) {
		name := path.Join(dir, base)
		if read[name] || !slices.Contains([]string{".go", ".s", ".c", ".h"}, path.Ext(base)) {
			continue
		}
		content, _ := files.Read(name)
		for _, found := range word.FindAll(content, -1) {
			names[string(found)] = true
		}
	}
	return names
}
