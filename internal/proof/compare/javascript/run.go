package javascript

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/text"
)

//go:embed runtime/*.cjs
var runtime embed.FS

// The subjects of a wave share allInputs, but each gets between fewestInputs and mostInputs.
const (
	allInputs    = 7_000
	fewestInputs = 200
	mostInputs   = 2_500
)

const subjectsALane, maxLanes = 6, 2

// An order is all that the runtime is told. See Order in runtime/types.d.ts.
type order struct {
	*catalog
	Root     string             `json:"root"`
	Modules  map[string]*module `json:"modules"`
	Subjects []*subject         `json:"subjects"`
	// Budget is how many inputs to derive for a subject. It is 0 once they have been.
	Budget int `json:"budget"`
}

func (p *probe) run(ctx context.Context, pass *compare.Pass) error {
	if _, err := pass.Checkout.LookPath("node"); err != nil {
		return errors.New("comparing JavaScript takes Node.js, which is not installed")
	}
	if err := os.CopyFS(pass.Logs, runtime); err != nil {
		return err
	}
	o := order{catalog: p.catalog, Root: pass.Checkout.Root, Subjects: p.subjects}
	if p.inputs == nil {
		if err := p.capture(ctx, pass); err != nil {
			return err
		}
		p.prepare(pass)
		o.Budget = min(max(allInputs/len(p.subjects), fewestInputs), mostInputs)
		defer p.keepInputs(pass)
	}
	for i, inputs := range p.inputs {
		if err := pass.WriteInLogs(inputsFile(i), inputs); err != nil {
			return err
		}
	}
	if p.modules[pass.Side] == nil {
		p.modules[pass.Side] = p.compileAll(pass.Side, pass.Checkout.Dir)
	}
	o.Modules = p.modules[pass.Side]
	if err := writeJSON(pass, "order.json", o); err != nil {
		return err
	}
	return p.replay(ctx, pass)
}

func writeJSON(pass *compare.Pass, name string, content any) error {
	encoded, err := json.Marshal(content)
	return errors.Join(err, pass.WriteInLogs(name, encoded))
}

func inputsFile(subject int) string { return fmt.Sprintf("%d.inputs", subject) }

// capture runs the tests with hooks. Whatever becomes of them, inputs can still be built from types.
func (p *probe) capture(ctx context.Context, pass *compare.Pass) error {
	calls := func(s *subject) bool { return p.catalog.Callables[s.Callable].Role != loading }
	if p.job.Tests.Empty() || !slices.ContainsFunc(p.subjects, calls) {
		return nil
	}
	if err := writeJSON(pass, "catalog.json", order{catalog: p.catalog, Root: pass.Checkout.Root}); err != nil {
		return err
	}
	for _, f := range p.catalog.files {
		if hooked := p.catalog.withHooks(f, filepath.Join(pass.Logs, "runtime", "capture.cjs")); parses(f.path, hooked) {
			if err := pass.Write(f.path, []byte(hooked)); err != nil {
				return err
			}
		}
	}
	limited, cancel := context.WithTimeout(ctx, p.job.Patience/2)
	defer cancel()
	_, _ = pass.RunTests(limited, nil)
	return pass.Checkout.Restore(ctx)
}

// prepare chooses the modules to compile: the changed ones, and those with a class that an input may hold.
func (p *probe) prepare(pass *compare.Pass) {
	var mentioned []byte
	for _, c := range p.changes {
		p.entries = append(p.entries, c.sides[0].path)
		mentioned = append(mentioned, c.sides[0].Text...)
	}
	names, _ := fs.Glob(os.DirFS(pass.Logs), "*.classes")
	for _, name := range names {
		content, _ := pass.Checkout.ReadFile(filepath.Join(pass.Logs, name))
		mentioned = append(mentioned, content...)
	}
	for _, class := range slices.Sorted(maps.Keys(p.catalog.Classes)) {
		if class != "" && bytes.Contains(mentioned, []byte(class)) {
			p.entries = append(p.entries, p.catalog.Callables[p.catalog.Classes[class]].Module)
		}
	}
	for _, s := range p.subjects {
		for _, index := range s.Functions {
			for _, need := range p.plan.Functions[index].Needs {
				if s.Needs = append(s.Needs, need.ID); strings.HasSuffix(need.What, inOldCode) {
					s.OldNeeds = append(s.OldNeeds, need.ID)
				}
				if p.early[need.ID] {
					s.Early = append(s.Early, need.ID)
				}
			}
		}
	}
}

func (p *probe) keepInputs(pass *compare.Pass) {
	p.inputs = map[int][]byte{}
	for i := range p.subjects {
		if content, err := pass.Checkout.ReadFile(filepath.Join(pass.Logs, inputsFile(i))); err == nil {
			p.inputs[i] = content
		}
	}
}

// replay runs the subjects in lanes. Those depend on the subjects alone, so that the machine cannot change a result.
func (p *probe) replay(ctx context.Context, pass *compare.Pass) error {
	lanes := make([][]string, min(1+len(p.subjects)/subjectsALane, maxLanes))
	for i, s := range p.subjects {
		if pass.Only == nil || slices.ContainsFunc(pass.Only, func(input compare.Input) bool { return slices.Contains(s.Functions, input.Function) }) {
			lanes[i%len(lanes)] = append(lanes[i%len(lanes)], fmt.Sprint(i))
		}
	}
	var group errgroup.Group
	for lane, subjects := range lanes {
		group.Go(func() error { return p.replayLane(ctx, pass, fmt.Sprint(lane), subjects) })
	}
	return group.Wait()
}

// replayLane starts another process for the rest if a subject ends its own.
func (p *probe) replayLane(ctx context.Context, pass *compare.Pass, lane string, subjects []string) error {
	for next := 0; next < len(subjects); {
		result, err := pass.Checkout.RunContained(ctx, proc.Command{
			Args: append([]string{"node", "--max-old-space-size=1024", filepath.Join(pass.Logs, "runtime", "main.cjs")}, subjects[next:]...),
			Env:  append(pass.Env(), "PAWL_LANE="+lane, "TZ=UTC", "NODE_ENV=test", "NODE_NO_WARNINGS=1"), Timeout: p.job.Patience,
		})
		if err != nil {
			return err
		}
		// The runtime adds a byte for each subject that it begins.
		begun, _ := pass.Checkout.ReadFile(filepath.Join(pass.Logs, "begun"+lane))
		if len(begun) <= next {
			return fmt.Errorf("the probe did not start: %s", text.Clip(text.Line(result.Output()), 300))
		}
		next = len(begun)
	}
	return nil
}
