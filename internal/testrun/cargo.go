package testrun

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

var cargoRunner = &runner{
	name:    "cargo",
	program: "cargo",
	install: "install Rust",
	configs: strings.Fields(`rust-toolchain rust-toolchain.toml`),
	detect:  outermost("Cargo.toml"),
	start:   startCargo,
	canSkip: true,

	picksByName: true,
}

// outermost detects the folders with a manifest that lie in no other: the tool itself finds the members.
func outermost(manifest string) func(*git.Files) []string {
	return func(files *git.Files) (dirs []string) {
		for _, dir := range foldersWith(files, manifest) {
			if nearest(dirs, dir) == "" {
				dirs = append(dirs, dir)
			}
		}
		return dirs
	}
}

func cargoCommand(a *attempt) (proc.Command, error) {
	cargo, err := a.checkout.LookPathIn(a.Dir, "cargo")
	args := []string{"--no-fail-fast", "--color=never", "--message-format=short"}
	if !slices.ContainsFunc(a.Args, func(arg string) bool {
		return arg == "-p" || arg == "--workspace" || strings.HasPrefix(arg, "--package")
	}) {
		args = append(args, "--workspace")
	}
	// Cargo names each test binary on one stream, and the binary lists its tests on the other.
	command := shell(`exec "$@" 2>&1`)
	command.Args = slices.Concat(command.Args, []string{"sh", cargo, "test"}, args, a.Args)
	only := cargoFilters(a.options.Only)
	if len(a.skip)+len(only) > 0 && !slices.Contains(a.Args, "--") {
		command.Args = append(command.Args, "--")
	}
	command.Args = append(command.Args, only...)
	for _, name := range a.skip {
		command.Args = append(command.Args, "--skip", name)
	}
	command.Env = []string{"CARGO_TARGET_DIR=" + a.checkout.TestCacheDir("cargo"), "CARGO_TERM_QUIET=false"}
	return command, err
}

var cargoTestName = regexp.MustCompile(`^[^:]+: ([\pL\pN_:]+)(?: #\d+)?$`)

// cargoFilters returns the paths of the named tests, or nil if one has none, as a doctest does.
func cargoFilters(names []string) (filters []string) {
	for _, name := range names {
		match := cargoTestName.FindStringSubmatch(name)
		if match == nil {
			return nil
		}
		filters = append(filters, match[1])
	}
	return filters
}

var (
	cargoBinary  = regexp.MustCompile(`^\s+(?:Running (?:unittests )?(.+) \(.*[/\\](.+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests (\S+))$`)
	cargoTest    = regexp.MustCompile(`^test (.+?)(?: - should panic)? \.\.\. (.*)$`)
	cargoOutcome = regexp.MustCompile(`^(ok|FAILED|ignored)\b`)
	cargoOutput  = regexp.MustCompile(`^---- (.+) stdout ----$`)
	docTestLine  = regexp.MustCompile(` ?\(line \d+\)`)
	rustError    = regexp.MustCompile(`(?m)^(\S.*?\.rs):(\d+):\d+: (error.*)$`)

	cargoOutcomes = map[string]Outcome{"ok": Passed, "FAILED": Failed, "ignored": Skipped}
)

// parseCargo names a test after its crate and its binary. A doctest's name loses its line, which any edit above would move.
func parseCargo(output string) []verdict {
	var verdicts []verdict
	binary, byName, printing := "", map[string]int{}, -1
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		if match := cargoBinary.FindStringSubmatch(line); match != nil {
			binary, byName, printing = match[2]+match[3], map[string]int{}, -1
			if path.Base(match[1]) == "main.rs" {
				binary += " (bin)"
			}
		} else if match := cargoOutput.FindStringSubmatch(line); match != nil {
			if i, ok := byName[match[1]]; ok {
				printing = i
			}
		} else if printing >= 0 {
			if len(verdicts[printing].output) < maxOutput {
				verdicts[printing].output += line + "\n"
			}
			if line == "failures:" {
				printing = -1
			}
		} else if match := cargoTest.FindStringSubmatch(line); match != nil {
			byName[match[1]] = len(verdicts)
			name := binary + ": " + docTestLine.ReplaceAllString(match[1], "")
			verdicts = append(verdicts, verdict{name: name, id: match[1], outcome: cargoOutcomes[cargoOutcome.FindString(match[2])]})
		} else if last := len(verdicts) - 1; last >= 0 && verdicts[last].outcome == "" {
			// On one thread, what a test's children print comes between its name and its result.
			verdicts[last].outcome = cargoOutcomes[line]
		}
	}
	for i := range verdicts {
		if verdicts[i].outcome == "" {
			verdicts[i].outcome = Failed
		}
	}
	// Threads end in any order, and twins are numbered in this one.
	slices.SortStableFunc(verdicts, func(a, b verdict) int { return docTestRank(a) - docTestRank(b) })
	return verdicts
}

func docTestRank(v verdict) int {
	line, _ := strconv.Atoi(strings.Trim(docTestLine.FindString(v.id), " (line)"))
	return line
}

func readCargo(a *attempt, result proc.Result) {
	output := plain(result.Output())
	a.add(parseCargo(output)...)
	if len(a.Tests) > 0 || result.ExitCode == 0 {
		return
	}
	if problems := a.problemsIn(rustError, output); len(problems) > 0 {
		a.addBroken(a.name(), output, problems...)
	} else {
		a.breakDown("no test ran", output)
	}
}
