package compare

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/textdiff"
)

// FolderVariable names, in the environment of a probe, the folder for its logs.
const FolderVariable = "PAWL_PROBE"

// OnlyFile is in that folder when the probe must run only some inputs, each with no variant before it.
// It holds a JSON list of Input.
const OnlyFile = "only.json"

// An Input names one input of one function, on either side.
type Input struct {
	Function int    `json:"function"`
	Key      string `json:"key"`
}

// A Pass is one probed run of one tree.
type Pass struct {
	Side textdiff.Side
	// Checkout holds the tree. What is written there is gone before it is lent again.
	Checkout *checkout.Checkout
	// Logs is the folder in which each probed process writes a file NAME.log, of one Record a line.
	Logs string
	// Only, unless nil, is what OnlyFile holds.
	Only []Input
	// Whole asks the probe not to shorten what it sees.
	Whole bool

	tests *testrun.Suite
}

// Write puts a file of the project into the checkout.
func (p *Pass) Write(name string, content []byte) error {
	root, err := os.OpenRoot(p.Checkout.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, content, 0o644))
}

// WriteInLogs puts a file into Logs. It follows no link that probed code may have left there.
func (p *Pass) WriteInLogs(name string, content []byte) error {
	root, err := os.OpenRoot(p.Checkout.Scratch)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return root.WriteFile(filepath.Join(filepath.Base(p.Logs), name), content, 0o700)
}

// Env is what a probed process needs in its environment.
func (p *Pass) Env() []string {
	if p.Whole {
		return []string{FolderVariable + "=" + p.Logs, "PAWL_PROBE_WHOLE=1"}
	}
	return []string{FolderVariable + "=" + p.Logs}
}

// RunTests runs the project's tests, or those of some paths, contained and with more in their environment.
func (p *Pass) RunTests(ctx context.Context, paths []string, env ...string) (testrun.Report, error) {
	return p.tests.Run(ctx, p.Checkout, testrun.Options{Paths: paths, Fresh: true, Contained: true, Env: append(p.Env(), env...)})
}

func runPass(ctx context.Context, job *Job, run func(context.Context, *Pass) error, pass Pass) (logs, error) {
	borrowed, err := job.Pool.BorrowForTests(ctx, job.Trees[pass.Side].Tree())
	if err != nil {
		return nil, err
	}
	defer borrowed.Release()
	pass.Checkout, pass.Logs, pass.tests = borrowed, filepath.Join(borrowed.Scratch, "probe"), job.Tests
	if err := pass.prepare(); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, job.Patience)
	defer cancel()
	// What was logged before the patience ran out still counts, since a function's log says when it is whole.
	if err := run(limited, &pass); err != nil && limited.Err() == nil {
		return nil, err
	}
	return pass.read(), ctx.Err()
}

func (p *Pass) prepare() error {
	if err := os.Mkdir(p.Logs, 0o700); err != nil || p.Only == nil {
		return err
	}
	only, err := json.Marshal(p.Only)
	return errors.Join(err, os.WriteFile(filepath.Join(p.Logs, OnlyFile), only, 0o600))
}

func (p *Pass) read() logs {
	all := logs{}
	entries, _ := os.ReadDir(p.Logs) // With no logs, nothing is compared.
	for _, entry := range entries {
		if path.Ext(entry.Name()) != ".log" {
			continue
		}
		if content, err := p.Checkout.ReadFile(filepath.Join(p.Logs, entry.Name())); err == nil {
			all.parse(content)
		}
	}
	return all
}
