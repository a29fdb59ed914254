// Bench measures pawl beside the least that any proof can cost, and beside other ways to clear a backlog.
// Every ratio comes from one run on one machine. It reads /proc, so it needs Linux.
//
//	go run ./bench                      every scenario, on backlogs that it makes
//	go run ./bench -only linter,blame   some of them
//	go run ./bench ~/src/a ~/src/b      a copy of each of some repositories
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

// A bench holds what the scenarios share.
type bench struct {
	pawl, dir string
	// scale divides the size of each backlog.
	scale int
	// missed lists the targets that were not met.
	missed []string
}

type scenario struct {
	name string
	run  func(*bench, context.Context) error
}

var scenarios = []scenario{
	{"linter", (*bench).goodEdits},
	{"blame", (*bench).badEdits},
	{"model", (*bench).slowModel},
	{"agents", (*bench).agentCLIs},
	{"scale", (*bench).manyFindings},
	{"wide", (*bench).manyFiles},
	{"again", (*bench).secondProof},
	{"start", (*bench).startUp},
	{"build", (*bench).coldBuild},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	b := &bench{}
	var own tools
	flag.StringVar(&b.pawl, "pawl", "", "the pawl `binary` to measure (default: build this one)")
	flag.IntVar(&b.scale, "shrink", 1, "divide each backlog by this `factor`, for a quick look")
	only := flag.String("only", "", "the `scenarios` to run, with commas between")
	flag.StringVar(&own.check, "check", "", "for repositories: the `command` that lints (default: detected)")
	flag.StringVar(&own.test, "test", "", "for repositories: the `command` that tests (default: detected)")
	flag.StringVar(&own.autofix, "autofix", "", "for repositories: the `command` with which the linter fixes (default: detected)")
	flag.Parse()
	chosen, err := choose(*only)
	if err != nil {
		return err
	}
	b.scale = max(b.scale, 1)

	if err := adoptOrphans(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if b.dir, err = os.MkdirTemp("", "pawl-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }()
	if err := b.build(ctx); err != nil {
		return err
	}
	for _, repo := range flag.Args() {
		if err := b.repository(ctx, repo, own); err != nil {
			return fmt.Errorf("%s: %w", repo, err)
		}
		chosen = nil
	}
	for _, s := range chosen {
		if err := s.run(b, ctx); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	if len(b.missed) > 0 {
		return errors.New("missed: " + strings.Join(b.missed, "; "))
	}
	return nil
}

func choose(only string) ([]scenario, error) {
	if only == "" {
		return scenarios, nil
	}
	var chosen []scenario
	for name := range strings.SplitSeq(only, ",") {
		i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
		if i < 0 {
			var known []string
			for _, s := range scenarios {
				known = append(known, s.name)
			}
			return nil, fmt.Errorf("no scenario is named %q; there are %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, scenarios[i])
	}
	return chosen, nil
}

func (b *bench) build(ctx context.Context) (err error) {
	if b.pawl != "" {
		b.pawl, err = filepath.Abs(b.pawl)
		return err
	}
	b.pawl = filepath.Join(b.dir, "pawl")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", b.pawl, "github.com/pawl/pawl/cmd/pawl").CombinedOutput(); err != nil {
		return fmt.Errorf("build pawl: %w\n%s", err, out)
	}
	return nil
}

// target prints a figure beside its bound, and notes a miss.
func (b *bench) target(what string, got, most float64) {
	verdict := "ok"
	if got > most {
		verdict, b.missed = "MISSED", append(b.missed, what)
	}
	fmt.Printf("  %s: %.4g (at most %.4g) %s\n", what, got, most, verdict)
}
