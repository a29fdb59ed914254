// Package compare runs the old and the new version of changed functions side by side.
//
// A Language puts a probe on each changed function, in a throwaway copy of each tree, and runs the
// tests. The probe takes the calls that the tests make, derives variants of them, calls the function
// on each and logs what happened. This package joins the two logs by input. Where they differ it has a
// witness; where they agree, and the inputs reached everything that changed, the function is compared.
package compare

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/textdiff"
)

// A Language knows how to probe the files of one language.
type Language interface {
	// Reads reports whether a file is in the language.
	Reads(path string) bool
	// Plan finds the functions to probe. Job.Changes holds only files that it reads.
	// An error costs those files their grade, and its text is the reason shown.
	Plan(ctx context.Context, job *Job) (*Plan, error)
}

// A Job is a change to compare.
type Job struct {
	Trees   [2]*git.Files
	Changes []git.Change
	// Wanted are the changed lines that still need evidence. A function that has none of them need not be probed.
	Wanted []textdiff.Stretch
	Pool   *checkout.Pool
	Tests  *testrun.Suite
	// Patience is how long one pass may take before it is ended. A probe bounds its work by counting,
	// not by the clock, so that the same trees always give the same result; this is the last resort.
	Patience time.Duration
	// Memory, unless nil, spares functions a second run.
	Memory *Memory
}

// Wants reports whether some lines hold a change that needs evidence.
func (j *Job) Wants(lines textdiff.Stretch) bool { return slices.ContainsFunc(j.Wanted, lines.Meets) }

// A Plan says what a language will probe, and how.
type Plan struct {
	Functions []Function
	// Regions are the lines for which the functions answer. A changed line in no region is not compared.
	Regions []Region
	// Bearings are lines whose change may show in some functions, and elsewhere too, as that of a public table.
	// They can get a witness, but no grade.
	Bearings []Region
	// WholeTree says that the outcomes depend on every change, and not only on the regions.
	WholeTree bool
	// Run probes one tree, and leaves its logs in Pass.Logs.
	Run func(ctx context.Context, pass *Pass) error
	// Prepare, unless nil, does for the new tree what need not wait for the old one's inputs. It runs beside the first pass.
	Prepare func(ctx context.Context, pass *Pass) error
	// Close, unless nil, frees what the passes have kept.
	Close func()
}

// A Function is probed on both sides. The logs name it by its index in Plan.Functions.
type Function struct {
	// Name is what the language's own programmers would call it.
	Name string
	// Path and Line are where it starts in the new tree.
	Path string
	Line int
	// Needs must all be reached by inputs that ran on both sides.
	Needs []Site
	// Unfit says why it cannot be graded, if that is known beforehand. It may still give a witness.
	Unfit string
	// Untraced says that the calls of other functions do not log it as entered.
	Untraced bool
}

// A Site is a changed branch, or one outcome of a changed comparison. Its ID is unique in the plan.
type Site struct {
	ID int
	// What completes "no input reached", as in "line 12" or "n equal to limit on line 12".
	What string
}

func (s Site) unreached() string { return "no input reached " + s.What }

// A Region is lines whose change shows, if it shows at all, in the behaviour of some functions: their
// own lines, or those of a helper, table or import that only they use. With no functions, the lines
// are harmless beside any compared change, as an import that does no work as it loads.
type Region struct {
	textdiff.Stretch
	Functions []int
}

// A Witness is an input on which the old and the new code differ. All is text in the project's language.
type Witness struct {
	Function string `json:"function"`
	Input    string `json:"input"`
	Before   string `json:"before"`
	After    string `json:"after"`
}

func (w Witness) String() string {
	return fmt.Sprintf("%s: before, %s; now, %s", w.Input, w.Before, w.After)
}

// An Outcome is what comparing says of one function.
type Outcome struct {
	Function
	// Inputs counts the distinct inputs that ran on both sides.
	Inputs  int
	Witness *Witness
	// Missing says why a function with no witness is not compared. It is empty if it is.
	Missing string
	// key is that of the witness's input.
	key string
	// entered holds the functions that its inputs went through.
	entered map[int]bool
}

// A Result holds the outcomes, and the lines for which each answers.
type Result struct {
	Outcomes []Outcome
	// Regions and Bearings name their functions by index in Outcomes.
	Regions, Bearings []Region
	// Skipped says, by path, why a file was not probed at all.
	Skipped map[string]string
	// Impossible says why nothing could be, if that is so.
	Impossible string
	// Passes counts the probed runs.
	Passes int
	// late says that one of them outlasted the patience.
	late bool
}

// Run compares the change in every language that it touches, all at once. It fails only if ctx ends.
func Run(ctx context.Context, job Job, languages ...Language) (*Result, error) {
	result := &Result{Skipped: map[string]string{}}
	foreign := slices.DeleteFunc(slices.Clone(job.Changes), func(c git.Change) bool {
		return slices.ContainsFunc(languages, func(l Language) bool { return l.Reads(c.Path) })
	})
	var running sync.WaitGroup
	parts := make([]Result, len(languages))
	for i, language := range languages {
		own := job
		own.Changes = slices.DeleteFunc(slices.Clone(job.Changes), func(c git.Change) bool { return !language.Reads(c.Path) })
		own.Wanted = slices.DeleteFunc(slices.Clone(job.Wanted), func(s textdiff.Stretch) bool { return !language.Reads(s.Path) })
		if len(own.Wanted) == 0 {
			continue
		}
		if contained, why := job.Pool.Contained(); !contained {
			result.Impossible = "old and new were not run side by side, since that needs a sandbox: " + why
			break
		}
		running.Go(func() {
			if err := parts[i].fill(ctx, &own, language, foreign); err != nil {
				parts[i].Skipped = map[string]string{}
				for _, lines := range own.Wanted {
					parts[i].Skipped[lines.Path] = err.Error()
				}
			}
		})
	}
	running.Wait()
	for _, part := range parts {
		result.Regions = append(result.Regions, renumbered(part.Regions, len(result.Outcomes))...)
		result.Bearings = append(result.Bearings, renumbered(part.Bearings, len(result.Outcomes))...)
		result.Outcomes = append(result.Outcomes, part.Outcomes...)
		result.Passes += part.Passes
		maps.Copy(result.Skipped, part.Skipped)
	}
	return result, ctx.Err()
}

// fill makes the result of one language.
func (r *Result) fill(ctx context.Context, job *Job, language Language, foreign []git.Change) (err error) {
	// A language reads code that may be any text at all. Tripping on it must not end the run.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("pawl failed to probe it: %v", cause)
		}
	}()
	plan, err := language.Plan(ctx, job)
	if err != nil {
		return err
	}
	if plan.Close != nil {
		defer plan.Close()
	}
	now := recollectionOf(job, plan, foreign)
	outcomes := job.Memory.recall(language, now, plan)
	if outcomes == nil {
		if outcomes, err = r.probe(ctx, job, plan); err != nil {
			return err
		}
		if !r.late {
			job.Memory.keep(language, now, outcomes)
		}
	}
	r.Regions, r.Bearings, r.Outcomes = plan.Regions, plan.Bearings, outcomes
	return nil
}

func renumbered(regions []Region, first int) (moved []Region) {
	for _, region := range regions {
		region.Functions = slices.Clone(region.Functions)
		for i := range region.Functions {
			region.Functions[i] += first
		}
		moved = append(moved, region)
	}
	return moved
}

// probe runs both trees on all inputs, and then again on only those that seemed to differ.
func (r *Result) probe(ctx context.Context, job *Job, plan *Plan) ([]Outcome, error) {
	if len(plan.Functions) == 0 {
		return nil, nil
	}
	first, err := r.runBoth(ctx, job, plan, Pass{})
	if err != nil {
		return nil, err
	}
	joined := join(plan.Functions, first)
	var again [2]logs
	if suspects := candidates(joined); len(suspects) > 0 {
		if again, err = r.runBoth(ctx, job, plan, Pass{Only: suspects}); err != nil {
			return nil, err
		}
	}
	outcomes := conclude(joined, again)
	return outcomes, r.sharpen(ctx, job, plan, outcomes)
}

// sharpen runs a witness once more if the probe cut off the part that differs, so as to show that part.
func (r *Result) sharpen(ctx context.Context, job *Job, plan *Plan, outcomes []Outcome) error {
	var blurred []Input
	for i, outcome := range outcomes {
		if w := outcome.Witness; w != nil && sharedStart(w.Before, w.After) > maxShared {
			blurred = append(blurred, Input{Function: i, Key: outcome.key})
		}
	}
	if len(blurred) == 0 {
		return nil
	}
	whole, err := r.runBoth(ctx, job, plan, Pass{Only: blurred, Whole: true})
	for _, input := range blurred {
		w := outcomes[input.Function].Witness
		old, fresh := whole[textdiff.Old].of(input.Function).calls[input.Key], whole[textdiff.New].of(input.Function).calls[input.Key]
		if old != nil && fresh != nil && !slices.Equal(old.Seen, fresh.Seen) {
			w.Before, w.After = describe(old.Seen, fresh.Seen), describe(fresh.Seen, old.Seen)
		}
		w.Before, w.After = atDifference(w.Before, w.After)
	}
	return err
}

func (r *Result) runBoth(ctx context.Context, job *Job, plan *Plan, pass Pass) (both [2]logs, err error) {
	var preparing sync.WaitGroup
	defer preparing.Wait()
	if plan.Prepare != nil && pass.Only == nil {
		// What it fails to do is left to the new tree's own pass.
		preparing.Go(func() {
			defer func() { _ = recover() }()
			_, _ = runPass(ctx, job, plan.Prepare, Pass{Side: textdiff.New})
		})
	}
	for _, pass.Side = range []textdiff.Side{textdiff.Old, textdiff.New} {
		r.Passes++
		started := time.Now()
		both[pass.Side], err = runPass(ctx, job, plan.Run, pass)
		if preparing.Wait(); err != nil {
			return both, err
		}
		r.late = r.late || time.Since(started) >= job.Patience
	}
	return both, nil
}
