// Package golang compares the old and the new version of Go functions.
//
// Plan reads both trees, and never runs them. It chooses the functions, and prepares hooks to insert in their
// source. A pass copies package probe into the module, builds each package's test binary and starts it.
package golang

import (
	"context"
	"path"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare"
)

// Language is Go.
type Language struct{}

// Reads reports whether a file is Go, and no test.
func (Language) Reads(name string) bool {
	return path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
}

// Plan finds the functions that answer for a change.
func (Language) Plan(_ context.Context, job *compare.Job) (*compare.Plan, error) {
	p := newPlanner(job)
	p.choose()
	p.instrument()
	r := newRunner(p)
	plan := &compare.Plan{Regions: p.regions, Bearings: p.bearings, Run: r.run, Prepare: r.prepare, Close: r.close}
	for _, t := range p.targets {
		plan.Functions = append(plan.Functions, t.Function)
	}
	return plan, nil
}
