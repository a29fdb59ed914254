// Command soundness checks that pawl never vouches for a change that breaks real code.
//
// It mutates a project's source, and runs the project's tests on each mutant. One that they kill has
// changed behaviour, so it must be neither equivalent nor compared, and should get a witness. The
// mutants are then graded in waves, with the tests' own assertions ignored.
//
//	go run ./bench/soundness [flags] PROJECT [PATH...]
//	go run ./bench/soundness -pairs PROJECT
//
// With -pairs, each file that differs from HEAD is one change that is known to alter behaviour.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/proof"
)

var (
	wantKilled    = flag.Int("killed", 300, "how many mutants that the tests kill to grade")
	wantSurviving = flag.Int("surviving", 100, "how many mutants that they do not kill to grade")
	waveSize      = flag.Int("wave", 25, "how many mutants, each in another function, to grade at once")
	perFunction   = flag.Int("per-function", 15, "how many mutants to take from one function, at most")
	seed          = flag.Uint64("seed", 1, "which mutants to draw")
	patience      = flag.Duration("patience", time.Minute, "how long the tests may take before a mutant is set aside")
	labels        = flag.String("labels", "", "a file that keeps the mutants and their fates from one run to the next")
	pairs         = flag.Bool("pairs", false, "grade the files that differ from HEAD, in place of mutants")
	compileOnly   = flag.Bool("compile-only", false, "with -labels from an earlier run: ask only whether each is equivalent, which is quick")
	verbose       = flag.Bool("v", false, "print what became of each mutant")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := measure(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "soundness:", err)
		os.Exit(1)
	}
}

func measure(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New("name a project's folder")
	}
	user, err := app.New(args[0])
	if err != nil {
		return err
	}
	options := app.ProjectOptions{Sandbox: "require", Base: "HEAD"}
	if *compileOnly {
		options.Sandbox = "off" // Then pawl runs no code side by side, and no new mutant can be labelled.
	}
	project, err := user.OpenProject(ctx, options)
	if err != nil {
		return err
	}
	defer project.Close()
	var killed, surviving tally
	if *pairs {
		killed, err = gradePairs(ctx, project)
	} else {
		killed, surviving, err = gradeMutants(ctx, project, args[1:])
	}
	if err != nil {
		return err
	}
	fmt.Printf("known to differ: %s\n", killed)
	if !*pairs {
		fmt.Printf("not killed:      %s\n", surviving)
	}
	switch {
	case killed.all == 0:
		return errors.New("nothing was graded")
	case killed.equivalent > 0:
		return errors.New("a change in behaviour was graded equivalent")
	case killed.compared*100 > killed.all:
		return errors.New("over 1% of the changes in behaviour were graded compared")
	}
	return nil
}

// A tally counts grades.
type tally struct{ all, equivalent, compared, witnessed int }

func (t *tally) add(what string, g proof.Grade) {
	t.all++
	said := string(g.Evidence) + ": " + g.Shortfall
	switch {
	case g.Evidence == proof.Equivalent:
		t.equivalent++
	case g.Evidence == proof.Compared:
		t.compared++
	case len(g.Witnesses) > 0:
		t.witnessed, said = t.witnessed+1, "witness: "+g.Witnesses[0].String()
	}
	if *verbose {
		fmt.Printf("%s\t%s\n", what, said)
	}
}

func (t tally) String() string {
	return fmt.Sprintf("%d in all, %d equivalent, %d compared, %d with a witness", t.all, t.equivalent, t.compared, t.witnessed)
}
