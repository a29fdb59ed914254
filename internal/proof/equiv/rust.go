package equiv

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/source"
)

var rustCompiler = unitCompiler{extension: ".rs", compile: compileRust}

// rustFlags optimise with every check on, keep each function, and leave line numbers out of panics.
var rustFlags = strings.Fields(`-Copt-level=2 -Coverflow-checks=on -Cdebug-assertions=on -Ccodegen-units=1 -Clink-dead-code
	-Cdebuginfo=1 -Csymbol-mangling-version=v0 -Zlocation-detail=none -Zmerge-functions=disabled --cap-lints=allow`)

type cargoTarget struct {
	Name string   `json:"name"`
	Kind []string `json:"kind"`
	Root string   `json:"src_path"`
}

func compileRust(ctx context.Context, c *checkout.Checkout, paths []string) (map[string][]unit, error) {
	byPackage := map[string][]string{}
	for _, name := range paths {
		dir := nearestWith(c.Files, name, "Cargo.toml")
		byPackage[dir] = append(byPackage[dir], name)
	}
	units := map[string][]unit{}
	for dir, names := range byPackage {
		targets, err := cargoTargets(ctx, c, dir)
		if err != nil {
			return nil, err
		}
		for _, target := range targets {
			unread := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return units[name] != nil || !target.mayRead(c, name) })
			if len(unread) == 0 {
				continue
			}
			module, err := target.compile(ctx, c, dir)
			if err != nil {
				return nil, err
			}
			for _, name := range unread {
				if seenAs := filepath.Join(c.Root, name); module.files[seenAs] {
					content, _ := c.Files.Read(name)
					units[name] = rustUnits(source.Parse(name, content), module, seenAs)
				}
			}
		}
	}
	return units, nil
}

func cargoTargets(ctx context.Context, c *checkout.Checkout, dir string) ([]cargoTarget, error) {
	result, err := run(ctx, c, proc.Command{Args: strings.Fields("cargo metadata --offline --no-deps --format-version 1"), Dir: dir})
	if err != nil {
		return nil, err
	}
	var metadata struct {
		Packages []struct {
			Manifest string        `json:"manifest_path"`
			Targets  []cargoTarget `json:"targets"`
		} `json:"packages"`
	}
	err = json.Unmarshal(result.Stdout, &metadata)
	for _, p := range metadata.Packages {
		if p.Manifest == filepath.Join(c.Root, dir, "Cargo.toml") {
			return p.Targets, nil
		}
	}
	return nil, err
}

// selector is how cargo is told to build a target. It is nil for one that is not a program or a library.
func (t cargoTarget) selector() []string {
	switch kind := strings.Join(t.Kind, " "); {
	case kind == "bin" || kind == "example" || kind == "test":
		return []string{"--" + kind, t.Name}
	case strings.Contains(kind, "lib"):
		return []string{"--lib"}
	}
	return nil
}

func (t cargoTarget) mayRead(c *checkout.Checkout, name string) bool {
	file := filepath.Join(c.Root, name)
	hasModules := slices.Contains([]string{"lib.rs", "main.rs"}, filepath.Base(t.Root))
	return t.selector() != nil && (file == t.Root || hasModules && disk.Within(filepath.Dir(t.Root), file))
}

func (t cargoTarget) compile(ctx context.Context, c *checkout.Checkout, dir string) (*llvmModule, error) {
	out := filepath.Join(c.Scratch, "crate.ll")
	_ = os.Remove(out)
	// Cargo emits nothing for a crate that it has built before.
	if root, inside := disk.Relative(c.Root, t.Root); inside {
		_ = os.Chtimes(filepath.Join(c.Dir, root), time.Time{}, time.Now())
	}
	_, err := run(ctx, c, proc.Command{
		Args: slices.Concat([]string{"cargo", "rustc", "--offline", "--quiet"}, t.selector(), []string{"--", "--emit=llvm-ir=" + out}, rustFlags),
		// The two -Z flags are unlocked for this crate alone.
		Env: []string{"RUSTC_BOOTSTRAP=" + strings.ReplaceAll(t.Name, "-", "_"), "CARGO_INCREMENTAL=0", "CARGO_TARGET_DIR=" + c.CacheDir("rust-compiled")},
		Dir: dir,
	})
	if err != nil {
		return nil, err
	}
	listing, err := c.ReadFile(out)
	if err != nil {
		return nil, fmt.Errorf("rustc left no code to compare: %w", err)
	}
	return parseLLVM(string(listing)), nil
}

func rustUnits(file *source.File, module *llvmModule, seenAs string) []unit {
	cutter := statementCutter{
		inlines: true,
		file:    file,
		holdsFunctions: func(s *source.Statement) bool {
			return s.Kind == source.Type && (s.Tokens.Has("impl") || s.Tokens.Has("mod") || s.Tokens.Has("trait"))
		},
		code: func(s *source.Statement) string {
			// Code for another target is left out. A type, a future or a closure that is returned is compiled where it is used.
			generic := s.Within(func(around *source.Statement) bool { return around.Tokens.Has("trait") })
			head := slices.IndexFunc(tokensIn(s), func(t source.Token) bool { return t.Is("fn") }) + 1
			if generic || s.Tokens.Has("async") || mentionsAny(s, head, "cfg cfg_attr cfg_if impl struct enum union fn static macro_rules") {
				return ""
			}
			return module.codeOf(seenAs, s.Line, s.End, s.Name)
		},
	}
	return cutter.units()
}
