package testrun

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/failure"
)

// Missing returns, by the names that Names gives, the error for each runner
// whose program is not installed. It runs nothing.
func (s *Suite) Missing(checkout *checkout.Checkout) map[string]error {
	missing := map[string]error{}
	for _, t := range s.targets {
		if program := t.absentProgram(checkout); program != "" {
			missing[t.name()] = t.missing(program)
		}
	}
	return missing
}

func (t *target) missing(program string) error {
	return failure.Usage("the tests need %s, which is neither in the project nor on PATH", program).
		Try("%s, or name another command under tests in pawl.yaml", cmp.Or(t.runner.install, "install it"))
}

var shellBuiltins = strings.Fields(`. : [ alias cd command eval exec exit export read set shift source trap type ulimit umask unset wait`)

// absentProgram returns a program that the target starts by name and that is not installed, or "".
// A path into the project does not count, as a patch may be why it is gone.
func (t *target) absentProgram(checkout *checkout.Checkout) string {
	programs := []string{t.runner.program}
	for _, step := range t.stepsWith(t.script) {
		if calls := callsIn(step); len(calls) > 0 {
			programs = append(programs, calls[0][0])
		}
	}
	for _, program := range programs {
		if program == "" || strings.Contains(program, "/") || slices.Contains(shellBuiltins, program) {
			continue
		}
		if _, err := checkout.LookPathIn(t.Dir, program); err != nil {
			return program
		}
	}
	return ""
}
