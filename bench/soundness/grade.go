package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/textdiff"
)

// gradeMutants grades in waves. There one mutant can hide another's difference, so a killed one with no
// witness is graded again with few others. Should either wave vouch for it, that counts.
func gradeMutants(ctx context.Context, project *app.Project, paths []string) (dead, alive tally, err error) {
	mutants, err := label(ctx, project, paths)
	for _, size := range []int{*waveSize, smallWave} {
		var again []mutant
		for len(mutants) > 0 && err == nil {
			var wave []mutant
			var grades []proof.Grade
			wave, mutants = nextWave(mutants, size)
			grades, err = gradeWave(ctx, project, wave)
			for i, grade := range grades {
				switch m := wave[i]; {
				case m.Fate != killed:
					alive.add(m.String(), grade)
				case size > smallWave && !*compileOnly && len(grade.Witnesses) == 0 && grade.Evidence.Below(proof.Compared):
					again = append(again, m)
				default:
					dead.add(m.String(), grade)
				}
			}
		}
		mutants = again
	}
	return dead, alive, err
}

const smallWave = 3

// nextWave takes mutants of different functions.
func nextWave(mutants []mutant, size int) (wave, rest []mutant) {
	homes := map[string]bool{}
	rest = slices.DeleteFunc(mutants, func(m mutant) bool {
		joins := len(wave) < size && !homes[m.Home]
		if joins {
			wave, homes[m.Home] = append(wave, m), true
		}
		return joins
	})
	return wave, rest
}

// label runs the tests on mutants until it has enough of both fates, and returns those.
func label(ctx context.Context, project *app.Project, paths []string) (chosen []mutant, err error) {
	mutants := mutantsOf(project.Base, paths)
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(mutants), reflect.Swapper(mutants))
	if saved, err := os.ReadFile(*labels); err == nil {
		if err := json.Unmarshal(saved, &mutants); err != nil {
			return nil, err
		}
	} else if fate, err := fateOf(ctx, project, nil); err != nil || fate != surviving {
		return nil, errors.Join(err, errors.New("the project's tests must all pass as it stands"))
	}
	wanted := map[fate]int{killed: *wantKilled, surviving: *wantSurviving}
	taken := map[string]int{}
	for i := 0; i < len(mutants) && wanted[killed]+wanted[surviving] > 0 && err == nil; i++ {
		if taken[mutants[i].Home] == *perFunction {
			continue
		}
		if mutants[i].Fate == "" {
			mutants[i].Fate, err = fateOf(ctx, project, mutants[i:i+1])
		}
		if wanted[mutants[i].Fate] > 0 {
			wanted[mutants[i].Fate]--
			taken[mutants[i].Home]++
			chosen = append(chosen, mutants[i])
		}
	}
	if *labels != "" {
		saved, _ := json.Marshal(mutants)
		err = errors.Join(err, os.WriteFile(*labels, saved, 0o600))
	}
	return chosen, err
}

func fateOf(ctx context.Context, project *app.Project, mutants []mutant) (fate, error) {
	tree, err := mutate(ctx, project, mutants)
	if err != nil {
		return "", err
	}
	borrowed, err := project.Pool.Borrow(ctx, tree)
	if err != nil {
		return "", err
	}
	defer borrowed.Release()
	limited, cancel := context.WithTimeout(ctx, *patience)
	defer cancel()
	report, err := project.Tests.Run(limited, borrowed, testrun.Options{Contained: true})
	switch {
	case ctx.Err() != nil || err != nil && limited.Err() == nil:
		return "", errors.Join(ctx.Err(), err)
	case err != nil || report.Undecided != "" || len(report.Broken) > 0:
		return unusable, nil
	}
	for name, outcome := range report.Tests {
		if outcome == testrun.Failed && !testrun.IsLint(name) {
			return killed, nil
		}
	}
	return surviving, nil
}

func mutate(ctx context.Context, project *app.Project, mutants []mutant) (git.Tree, error) {
	byPath := map[string][]textdiff.Edit{}
	for _, m := range mutants {
		byPath[m.Edit.Path] = append(byPath[m.Edit.Path], m.Edit)
	}
	edits := git.Edits{}
	for path, own := range byPath {
		content, _ := project.Base.Read(path)
		var fits bool
		if edits[path], fits = textdiff.Apply(content, own); !fits {
			return "", fmt.Errorf("the mutants of %s do not fit it", path)
		}
	}
	return project.Repo.Write(ctx, project.Base.Tree(), edits)
}

func gradeWave(ctx context.Context, project *app.Project, wave []mutant) ([]proof.Grade, error) {
	tree, err := mutate(ctx, project, wave)
	if err != nil {
		return nil, err
	}
	lines := make([]textdiff.Stretch, len(wave))
	for i, m := range wave {
		lines[i] = textdiff.Stretch{Path: m.Edit.Path, First: m.Line, Last: m.Line}
	}
	return weigh(ctx, project, tree, lines)
}

func gradePairs(ctx context.Context, project *app.Project) (all tally, err error) {
	changes, err := project.Repo.Diff(ctx, project.Base.Tree(), project.Snapshot.Tree)
	if err != nil {
		return all, err
	}
	lines := make([]textdiff.Stretch, len(changes))
	for i, change := range changes {
		lines[i] = textdiff.Stretch{Path: change.Path, First: 1, Last: len(textdiff.Lines(change.Before))}
	}
	grades, err := weigh(ctx, project, project.Snapshot.Tree, lines)
	for i, grade := range grades {
		all.add(changes[i].Path, grade)
	}
	return all, err
}

// weigh asks for the evidence alone, with each stretch of lines as one patch.
func weigh(ctx context.Context, project *app.Project, tree git.Tree, lines []textdiff.Stretch) ([]proof.Grade, error) {
	claim := proof.Claim{Base: project.Base.Tree(), Tree: tree, Policy: proof.Fix}
	for _, own := range lines {
		claim.Patches = append(claim.Patches, proof.Patch{Lines: []textdiff.Stretch{own}})
	}
	trial, err := project.Prover.Begin(ctx, claim)
	if err != nil {
		return nil, err
	}
	grades, _, err := trial.Weigh(ctx)
	return grades, err
}
