package golang

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/text"
)

//go:embed probe/*.go
var runtimeSource embed.FS

// runtimeFolder is where package probe goes in a module. There it needs no requirement, and no place in vendor or go.work.
const runtimeFolder = "pawlprobe"

const maxBuilds = 4

// A builder builds the probed test binaries of one side.
type builder struct {
	*planner
	pass     *compare.Pass
	modules  map[module]bool
	rewrites map[*file]rewrite
	// dropped holds the declarations and the footers whose hooks did not compile, and why says what the compiler said of each.
	dropped map[any]bool
	why     map[*decl]string
}

func newBuilder(p *planner, pass *compare.Pass) *builder {
	return &builder{
		planner: p, pass: pass, modules: map[module]bool{}, rewrites: map[*file]rewrite{},
		dropped: map[any]bool{}, why: map[*decl]string{},
	}
}

// installRuntime also compiles it as a check would. That is pawl's own code, so the result may stay in the build cache.
func (b *builder) installRuntime(ctx context.Context, m module) error {
	if b.modules[m] {
		return nil
	}
	b.modules[m] = true
	entries, _ := runtimeSource.ReadDir("probe")
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		source, _ := runtimeSource.ReadFile("probe/" + entry.Name())
		header := "//go:build go1.22"
		if own, ok := bytes.CutPrefix(source, []byte("//go:build ")); ok {
			line, rest, _ := bytes.Cut(own, []byte("\n"))
			header, source = fmt.Sprintf("%s && (%s)", header, line), rest
		}
		if err := b.pass.Write(path.Join(m.dir, runtimeFolder, entry.Name()), append([]byte(header+"\n\n"), source...)); err != nil {
			return err
		}
	}
	b.compilingRuntime.Lock()
	defer b.compilingRuntime.Unlock()
	result, err := b.pass.Checkout.Run(ctx, proc.Command{Args: []string{"go", "build", "./" + runtimeFolder}, Dir: m.dir})
	if err == nil && result.ExitCode != 0 {
		return fmt.Errorf("the probe, which needs Go 1.22 or later, does not build: %s", firstComplaint(result.Output()))
	}
	return err
}

func (b *builder) write(f *file) error {
	b.rewrites[f] = b.rewrite(f, b.dropped)
	return b.pass.Write(f.path, b.rewrites[f].source)
}

// build makes a package's test binary. What does not compile with its hooks is left without them.
func (b *builder) build(ctx context.Context, k *pkg, binary string) error {
	err := b.installRuntime(ctx, k.module)
	for _, imported := range k.withImports() {
		for _, f := range imported.files {
			if _, written := b.rewrites[f]; !written && !f.usesC() {
				err = errors.Join(err, b.write(f))
			}
		}
	}
	// It is loaded after the package's own files, and before TestMain could ask for a database.
	main := fmt.Sprintf("package %s\n\nimport pawlprobe %q\n\nfunc init() { pawlprobe.Main() }\n", k.name, k.module.path+"/"+runtimeFolder)
	if err := errors.Join(err, b.pass.Write(path.Join(k.dir, "zzz_pawl_test.go"), []byte(main))); err != nil {
		return err
	}
	// The package and its tests are compiled for this one run, and optimizing them would take longer than it saves.
	args := []string{"go", "test", "-c", "-vet=off", "-gcflags=-N -l -e -dwarf=false", "-ldflags=-s -w", "-o", binary, "."}
	for attempt := 1; ; attempt++ {
		result, err := b.pass.Checkout.RunContained(ctx, proc.Command{Args: args, Dir: k.dir})
		if err != nil || result.ExitCode == 0 {
			return err
		}
		if mended, err := b.mend(k, result.Output()); err != nil || !mended || attempt == maxBuilds {
			return errors.Join(err, fmt.Errorf("its package does not build with the probe: %s", firstComplaint(result.Output())))
		}
	}
}

var complaint = regexp.MustCompile(`(?m)^(\S+\.go):(\d+)(?::\d+)?: (.*)`)

func firstComplaint(output string) string {
	if found := complaint.FindString(output); found != "" {
		return found
	}
	return text.Clip(text.Line(output), 200)
}

// mend drops what the compiler complains of, and reports whether there was anything to drop.
func (b *builder) mend(k *pkg, output string) (mended bool, err error) {
	for _, match := range complaint.FindAllStringSubmatch(output, -1) {
		name := path.Join(k.dir, match[1])
		if inside, ok := strings.CutPrefix(match[1], b.pass.Checkout.Root+string(filepath.Separator)); ok {
			name = inside
		}
		line, _ := strconv.Atoi(match[2])
		if strings.HasSuffix(name, "_test.go") && !b.dropped[k] {
			// Inputs can still be built from types.
			b.dropped[k], mended, err = true, true, errors.Join(err, b.blankTests(k))
		}
		for f := range b.rewrites {
			if f.path == name && b.drop(f, line, match[3]) {
				mended, err = true, errors.Join(err, b.write(f))
			}
		}
	}
	return mended, err
}

func (b *builder) drop(f *file, line int, why string) bool {
	r := b.rewrites[f]
	var culprit *decl
	if i := line - r.footerAt; i >= 0 && i < len(b.footers[f]) {
		b.dropped[b.footers[f][i]] = true
		if culprit = b.footers[f][i].owner; culprit == nil {
			return true
		}
	}
	for _, d := range f.decls {
		if d.first <= line-r.shift && line-r.shift <= d.last {
			culprit = d
		}
	}
	if culprit == nil || b.dropped[culprit] {
		return false
	}
	b.dropped[culprit], b.why[culprit] = true, why
	return true
}

func (b *builder) blankTests(k *pkg) (err error) {
	for _, name := range b.pass.Checkout.Files.List(k.dir) {
		if strings.HasSuffix(name, "_test.go") {
			err = errors.Join(err, b.pass.Write(path.Join(k.dir, path.Base(name)), []byte("package "+k.name+"\n")))
		}
	}
	return err
}
