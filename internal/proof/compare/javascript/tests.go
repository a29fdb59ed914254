package javascript

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/source"
)

// Tests is the compare.Language of test files. A test takes no input, so one run a side shows all that
// it does: which values it computes, and hands to the code under test and to its assertions. A changed
// line is compared if it ran, and the test around it has the same values on both sides. Values may
// come from a clock, so a difference is no witness.
type Tests struct{}

// Reads implements compare.Language.
func (Tests) Reads(name string) bool { return isScript(name) && source.IsTest(name) }

// A rehearsal is the plan for some files of tests.
type rehearsal struct {
	plan    compare.Plan
	scripts []*script
	// sites counts the ids that were given out, and scenes holds the one around each function of the plan.
	sites  int
	scenes []*scene
}

// Plan implements compare.Language.
func (Tests) Plan(_ context.Context, job *compare.Job) (*compare.Plan, error) {
	r := &rehearsal{plan: compare.Plan{WholeTree: true}}
	for _, c := range job.Changes {
		if c.Before == nil || c.After == nil || c.OldPath != c.Path || job.Tests.Empty() {
			continue
		}
		if s, err := r.read(c); err == nil && r.addLines(job, s) {
			r.scripts = append(r.scripts, s)
		}
	}
	r.plan.Run = r.run
	return &r.plan, nil
}

func (r *rehearsal) run(ctx context.Context, pass *compare.Pass) error {
	if err := os.CopyFS(pass.Logs, runtime); err != nil {
		return err
	}
	var paths []string
	for _, s := range r.scripts {
		if hooked := s.withHooks(pass.Side, filepath.Join(pass.Logs, "runtime", "rehearse.cjs")); parses(s.path, hooked) {
			if err := pass.Write(s.path, []byte(hooked)); err != nil {
				return err
			}
			paths = append(paths, s.path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	if _, err := pass.RunTests(ctx, paths); err != nil {
		return err
	}
	return r.writeLog(pass, readValues(pass))
}

// readValues returns, for each site that was reached, a hash of each value that passed it.
func readValues(pass *compare.Pass) map[int][]string {
	values := map[int][]string{}
	names, _ := fs.Glob(os.DirFS(pass.Logs), "*.values")
	for _, name := range names {
		content, _ := pass.Checkout.ReadFile(filepath.Join(pass.Logs, name))
		for line := range strings.Lines(string(content)) {
			site, hash, _ := strings.Cut(line, " ")
			if id, err := strconv.Atoi(site); err == nil {
				values[id] = append(values[id], hash)
			}
		}
	}
	return values
}

func (r *rehearsal) writeLog(pass *compare.Pass, values map[int][]string) error {
	var log []byte
	hashes := map[*scene]string{}
	for i, function := range r.plan.Functions {
		scene := r.scenes[i]
		if hashes[scene] == "" {
			hashes[scene] = scene.hash(values)
		}
		run := compare.Record{Function: i, Key: "run", Input: "its test has run"}
		run.Faint = []compare.Observation{{Aspect: "the values that they compute", Text: hashes[scene]}}
		for _, need := range function.Needs {
			if len(values[need.ID]) > 0 {
				run.Sites = append(run.Sites, need.ID)
			}
		}
		for _, record := range []compare.Record{run, {Function: i, Exhaustive: true}} {
			line, _ := json.Marshal(record)
			log = append(append(log, line...), '\n')
		}
	}
	return pass.WriteInLogs("tests.log", log)
}

// A scene is one test or group of tests, or a whole file, with the sites of all the values in it.
type scene struct {
	outer *scene
	sites []int
}

func (s *scene) add(site int) {
	for ; s != nil; s = s.outer {
		s.sites = append(s.sites, site)
	}
}

func (s *scene) hash(values map[int][]string) string {
	hash := sha256.New()
	for _, site := range s.sites {
		_, _ = fmt.Fprintln(hash, site, slices.Sorted(slices.Values(values[site])))
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
