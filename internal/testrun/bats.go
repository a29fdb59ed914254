package testrun

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

var batsRunner = &runner{
	name:    "bats",
	install: "install the package bats",
	configs: []string{"setup_suite.bash"},
	detect:  detectBats,
	start:   startBats,
	cover:   coverBash,
	apart:   true,
	aside:   true,
}

// isOfBats tells the tests of bats and its libraries, of which projects keep copies.
func isOfBats(name string) bool { return batsFolder.MatchString(name) }

var batsFolder = regexp.MustCompile(`(^|/)(bats-(core|support|assert|file|mock)|bats/test)/`)

func detectBats(files *git.Files) []string {
	inScript := slices.ContainsFunc(readManifest(files, ".").testSteps(), program("bats").MatchString)
	if inScript || len(ownFiles(files, "*.bats")) == 0 {
		return nil
	}
	return []string{"."}
}

// startBats runs each file by itself, since bats does not say which file a test is in.
func startBats(a *attempt) (step, error) {
	bats := "bats"
	// Projects often bring their own, as a submodule.
	if own := a.written("{test,tests}/{,lib/,libs/}bats{,-core}/bin/bats"); len(own) > 0 {
		bats = path.Join(a.checkout.Root, own[0])
	}
	for i, file := range slices.DeleteFunc(a.testFiles("*.bats"), isOfBats) {
		command := proc.Command{Args: slices.Concat([]string{bats, "--tap"}, a.Args, []string{"./" + file})}
		s := step{command, func(a *attempt, result proc.Result) { a.add(batsVerdicts(a, file, result)...) }}
		if a.options.Coverage {
			traced, err := withBashTrace(a, command, strconv.Itoa(i))
			if err != nil {
				return step{}, err
			}
			s = step{traced, readTracedBats(file, i, s)}
		}
		a.queue = append(a.queue, s)
	}
	return mustPass("bats", proc.Command{Args: []string{bats, "--version"}}), nil
}

// readTracedBats takes coverage from the tests that passed. If one did not, tracing may be why, so an untraced run decides.
func readTracedBats(file string, index int, untraced step) func(*attempt, proc.Result) {
	return func(a *attempt, result proc.Result) {
		verdicts := batsVerdicts(a, file, result)
		for i, v := range verdicts {
			if v.outcome == Passed {
				a.addHits(a.bashHits(fmt.Sprintf("%d.%d.*", index, i+1)))
			}
		}
		if result.ExitCode == 0 {
			a.add(verdicts...)
		} else {
			a.next(untraced)
		}
	}
}

func batsVerdicts(a *attempt, file string, result proc.Result) []verdict {
	file = path.Join(a.Dir, file)
	verdicts := parseTAP(plain(string(result.Stdout)))
	for i := range verdicts {
		verdicts[i].name = file + " > " + verdicts[i].name
	}
	if result.ExitCode != 0 && !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.outcome == Failed }) {
		verdicts = append(verdicts, verdict{name: file, outcome: Failed, output: strings.TrimSpace(result.Output())})
	}
	return verdicts
}
