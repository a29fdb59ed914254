// Command model measures how well a model fixes a project's findings that have no linter edit.
//
//	go run ./bench/model -C PROJECT -model PROVIDER[:NAME] [-- FLAGS OF PAWL FIX]
//	go run ./bench/model -C PROJECT -run RUN
//	go run ./bench/model -C PROJECT -queries FILE [-files GLOB]
//
// It drives the pawl on PATH, and prints the counts and every accepted patch. The second form
// sums up a run that was made before. The third measures semantic search, with the embedding model
// of the user's config.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

func main() {
	project := flag.String("C", ".", "the project's `folder`")
	model := flag.String("model", "", "the model, as for pawl fix")
	count := flag.Int("n", 30, "how many findings to try")
	id := flag.String("run", "", "sum up this `run` instead of making one")
	queries := flag.String("queries", "", "measure semantic search on this `file` of lines PATH QUERY")
	glob := flag.String("files", "", "search only the files that this `glob` selects")
	flag.Parse()
	var err error
	switch {
	case *queries != "":
		err = compareSearches(context.Background(), *project, *queries, *glob)
	case *id != "":
		err = sumUp(*project, *id)
	case *model != "" && *count > 0:
		if *id, err = measure(*project, *model, *count, flag.Args()); *id != "" {
			err = errors.Join(err, sumUp(*project, *id))
		}
	default:
		fmt.Fprintln(os.Stderr, "give -model, with an -n of at least 1, or -run or -queries")
		flag.Usage()
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// measure returns the id of the run, even of one that failed halfway.
func measure(project, model string, count int, flags []string) (string, error) {
	var plan fix.Plan
	if err := pawl(&plan, project, "fix", "--dry-run"); err != nil {
		return "", err
	}
	chosen := sample(plan.Findings, count)
	if len(chosen) == 0 {
		return "", fmt.Errorf("%s has no finding without a linter edit; turn on more rules", project)
	}
	args := append([]string{"fix", "--model", model}, flags...)
	for _, f := range chosen {
		args = append(args, "--finding", f.ID)
	}
	var state run.State
	err := pawl(&state, project, args...)
	return state.ID, err
}

func sumUp(project, id string) error {
	var result fix.Result
	var log struct{ Calls []run.Call }
	if err := errors.Join(pawl(&result, project, "status", id), pawl(&log, project, "log", id)); err != nil {
		return err
	}
	if err := summarise(os.Stdout, result, log.Calls); err != nil || result.Tip == "" || result.Counts.Fixed == 0 {
		return err
	}
	patches, err := exec.Command("git", "-C", project, "diff", "--no-ext-diff", "--no-color", result.Base, result.Tip).Output()
	if err != nil {
		return fmt.Errorf("show the patches from %s: %w", project, err)
	}
	_, err = fmt.Printf("\nAccepted patches, to be read:\n\n%s", text.Safe(text.Decode(patches)))
	return err
}

// pawl runs a command, and reads its JSON even if it fails.
func pawl(into any, project string, args ...string) error {
	command := exec.Command("pawl", append([]string{"-C", project, "--json"}, args...)...)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if unreadable := json.Unmarshal(out, into); err == nil {
		err = unreadable
	}
	var failed struct{ Error string }
	if _ = json.Unmarshal(out, &failed); err != nil && failed.Error != "" {
		err = errors.New(failed.Error)
	}
	if err != nil {
		return fmt.Errorf("pawl %s: %w", args[0], err)
	}
	return nil
}
