package golang

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/proof/compare/golang/probe"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

const maxImporters = 2

// A runner runs the passes of one plan. Only the first runs the tests: the later ones replay its inputs.
type runner struct {
	*planner
	steps map[int][]byte
	built [2]*binaries
}

func newRunner(p *planner) *runner {
	return &runner{planner: p, steps: map[int][]byte{}, built: [2]*binaries{newBinaries(), newBinaries()}}
}

func (r *runner) close() {
	for _, side := range r.built {
		side.close()
	}
}

// prepare builds as many of a side's binaries as can be kept.
func (r *runner) prepare(ctx context.Context, pass *compare.Pass) error {
	b, own := newBuilder(r.planner, pass), r.built[pass.Side]
	for _, t := range r.targets {
		k := t.decls[pass.Side].file.pkg
		if t.spec != nil && own.files[k] == nil {
			if err := r.provide(ctx, b, k, filepath.Join(pass.Logs, fmt.Sprintf("go-%d.test", t.id))); err != nil || own.files[k] == nil {
				return err
			}
		}
	}
	return nil
}

func (r *runner) run(ctx context.Context, pass *compare.Pass) error {
	b := newBuilder(r.planner, pass)
	var order []*pkg
	byPackage := map[*pkg][]*target{}
	for _, t := range r.targets {
		if k := t.decls[pass.Side].file.pkg; r.isDue(t, pass) {
			order, byPackage[k] = addOnce(order, k), append(byPackage[k], t)
		}
	}
	var notes []byte
	for i, k := range order {
		err := r.runPackage(ctx, b, k, byPackage[k], fmt.Sprintf("go-%d.test", i))
		if ctx.Err() != nil {
			err = nil // The logs say which functions were finished.
		}
		for _, t := range byPackage[k] {
			if why := cmp.Or(b.blindness(t, err), r.built[pass.Side].blind[t]); why != "" {
				line, _ := json.Marshal(compare.Record{Function: t.id, Blind: why})
				notes = append(append(notes, line...), '\n')
			}
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(pass.WriteInLogs("go-plan.log", notes), ctx.Err())
}

func (r *runner) isDue(t *target, pass *compare.Pass) bool {
	if pass.Only != nil {
		return slices.ContainsFunc(pass.Only, func(input compare.Input) bool { return input.Function == t.id })
	}
	return t.spec != nil && (pass.Side == textdiff.Old || len(r.steps[t.id]) > 0)
}

// blindness says what of a target's code had to run without hooks, if it ran at all.
func (b *builder) blindness(t *target, err error) string {
	if err != nil {
		return err.Error()
	}
	for _, d := range nearestFirst(t.reach[b.pass.Side]) {
		if b.dropped[d] {
			return fmt.Sprintf("%s does not build with the probe: %s", d.key, b.why[d])
		} else if d.file.usesC() && d.function() != nil {
			return "it calls C"
		}
	}
	return ""
}

func (r *runner) runPackage(ctx context.Context, b *builder, k *pkg, targets []*target, name string) error {
	pass := b.pass
	binary := filepath.Join(pass.Logs, name)
	if err := r.provide(ctx, b, k, binary); err != nil {
		return err
	}
	spec, err := r.writeSpec(pass, k, targets)
	if err != nil {
		return err
	}
	if spec.Explore {
		if err := r.capture(ctx, pass, k, binary); err != nil {
			return err
		}
	}
	result, err := pass.Checkout.RunContained(ctx, proc.Command{Args: []string{binary}, Dir: k.dir, Env: environment(pass, probe.Driving)})
	for _, t := range targets {
		if spec.Explore {
			r.steps[t.id], _ = pass.Checkout.ReadFile(filepath.Join(pass.Logs, probe.StepsFile(t.id)))
		}
	}
	if err == nil && result.ExitCode != 0 {
		return fmt.Errorf("its package does not load with the probe: %s", text.Clip(text.Line(result.Output()), 200))
	}
	return err
}

func environment(pass *compare.Pass, mode string) []string {
	return append(pass.Env(), probe.ModeVariable+"="+mode)
}

// capture runs a package's tests, or if it has none, those of packages that import it. Whether they pass is judged elsewhere.
func (r *runner) capture(ctx context.Context, pass *compare.Pass, k *pkg, binary string) error {
	// One at a time, the tests credit each site to the right call.
	command := proc.Command{Args: []string{binary, "-test.parallel=1"}, Dir: k.dir, Env: environment(pass, probe.Capturing)}
	command.Timeout = r.job.Patience / 3
	if files := pass.Checkout.Files; !hasTests(files, k.dir) {
		importers := testedImporters(files, k)
		if len(importers) == 0 {
			return nil
		}
		command.Args = append([]string{"go", "test", "-vet=off", "-count=1", "-parallel=1", "-ldflags=-s -w"}, importers...)
	}
	_, err := pass.Checkout.RunContained(ctx, command)
	return err
}

func hasTests(files *git.Files, dir string) bool {
	return slices.ContainsFunc(files.List(dir), func(name string) bool { return strings.HasSuffix(name, "_test.go") })
}

// testedImporters returns the import paths of a few packages of k's module that import it and have tests.
func testedImporters(files *git.Files, k *pkg) (paths []string) {
	for _, name := range files.Paths() {
		dir := path.Dir(name)
		below, err := filepath.Rel(k.module.dir, dir)
		if path.Ext(name) != ".go" || err != nil || !filepath.IsLocal(below) || strings.Contains("/"+below, "/vendor/") {
			continue
		}
		if source, _ := files.Read(name); bytes.Contains(source, []byte(strconv.Quote(k.path))) && hasTests(files, dir) {
			if paths = addOnce(paths, path.Join(k.module.path, below)); len(paths) == maxImporters {
				break
			}
		}
	}
	return paths
}

func (r *runner) provide(ctx context.Context, b *builder, k *pkg, binary string) error {
	own := r.built[b.pass.Side]
	if kept := own.get(k); kept != nil {
		return b.pass.WriteInLogs(filepath.Base(binary), kept)
	}
	if err := b.build(ctx, k, binary); err != nil {
		return err
	}
	if content, err := b.pass.Checkout.ReadFile(binary); err == nil && own.keep(k, content) {
		for _, t := range r.targets {
			if t.decls[b.pass.Side].file.pkg == k {
				own.blind[t] = b.blindness(t, nil)
			}
		}
	}
	return nil
}

func (r *runner) writeSpec(pass *compare.Pass, k *pkg, targets []*target) (spec probe.Spec, err error) {
	spec = probe.Spec{Module: k.module.path, Package: k.name, Old: pass.Side == textdiff.Old, OneSided: r.oneSided}
	spec.Explore = spec.Old && pass.Only == nil
	for _, t := range targets {
		function := *t.spec
		for _, input := range pass.Only {
			if input.Function == t.id {
				function.Only = append(function.Only, input.Key)
			}
		}
		if spec.Functions = append(spec.Functions, &function); !spec.Explore {
			err = errors.Join(err, pass.WriteInLogs(probe.StepsFile(t.id), r.steps[t.id]))
		}
	}
	content, _ := json.Marshal(spec)
	return spec, errors.Join(err, pass.WriteInLogs(probe.SpecFile, content))
}
