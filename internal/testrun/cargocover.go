package testrun

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proc"
)

// findLLVMTools prints the llvm-profdata of rustc's own LLVM, as no other reads its profiles.
const findLLVMTools = `major=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
for tool in "$(rustc --print target-libdir)/../bin/llvm-profdata" "llvm-profdata-$major" llvm-profdata; do
  "$tool" merge --version 2>/dev/null | grep -q "version $major\." && command -v "$tool" && exit
done; exit 1`

// testAndExport takes llvm-profdata, llvm-cov, a folder for reports, and the command that tests. The tests may start
// the project's other programs too.
const testAndExport = `profdata=$1 cov=$2 out=$3; shift 3
"$@" >"$out/log" 2>&1; status=$?; cat "$out/log"; [ $status = 0 ] || exit $status
{ sed -n 's/^ *Running [^(]* (\(.*\))$/\1/p' "$out/log"; ls -d "$CARGO_TARGET_DIR"/debug/*; } 2>/dev/null | {
  set --
  while read -r file; do [ -f "$file" ] && [ -x "$file" ] && set -- "$@" "-object=$file"; done
  "$profdata" merge -sparse --failure-mode=all -o "$out/all.profdata" "$out/profiles" &&
    "$cov" export -format=lcov -skip-functions "-instr-profile=$out/all.profdata" "$@" >"$out/lcov"
} || true`

// startCargo instruments the workspace's own crates alone, through a wrapper, since RUSTFLAGS would replace the
// project's flags and compile each dependency anew.
func startCargo(a *attempt) (step, error) {
	command, err := cargoCommand(a)
	unmeasured := step{command, readCargo}
	if err != nil || !a.options.Coverage {
		return unmeasured, err
	}
	// Cargo's cache goes by the wrapper's path.
	const wrapper = "rustc-with-coverage"
	scratch, err := os.OpenRoot(a.checkout.Scratch)
	if err != nil {
		return step{}, err
	}
	defer func() { _ = scratch.Close() }()
	err = scratch.WriteFile(wrapper, []byte("#!/bin/sh\nexec \"$@\" -Cinstrument-coverage\n"), 0o700)
	command.Env = slices.Concat(command.Env, []string{
		"RUSTC_WORKSPACE_WRAPPER=" + filepath.Join(a.checkout.Scratch, wrapper), "LLVM_PROFILE_FILE=" + a.outFile("profiles/%%m.profraw"),
	})
	return step{shell(findLLVMTools), func(a *attempt, found proc.Result) {
		if found.ExitCode != 0 {
			a.cannotMeasure("Rust's coverage needs `rustup component add llvm-tools`")
			a.next(unmeasured)
			return
		}
		profdata := strings.TrimSpace(string(found.Stdout))
		cov := filepath.Join(filepath.Dir(profdata), strings.Replace(filepath.Base(profdata), "profdata", "cov", 1))
		command.Args = slices.Concat(shell(testAndExport).Args, []string{"sh", profdata, cov, a.out}, command.Args)
		a.next(step{command, readMeasuredCargo(unmeasured)})
	}}, err
}

func readMeasuredCargo(unmeasured step) func(*attempt, proc.Result) {
	return func(a *attempt, result proc.Result) {
		if result.ExitCode != 0 && strings.Contains(result.Output(), "profiler_builtins") {
			a.cannotMeasure("this Rust toolchain has no profiler")
			a.next(unmeasured)
			return
		}
		readCargo(a, result)
		a.eachOut("lcov", func(content []byte) { a.coverLCOV(string(content)) })
		if result.ExitCode == 0 && len(a.Coverage) == 0 {
			a.cannotMeasure("llvm-cov gave no lines: " + lastWords(string(result.Stderr)))
		}
	}
}
