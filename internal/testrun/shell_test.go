package testrun

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

const bashSign = `#!/usr/bin/env bash
set -eu # RAN
. "${0%/*}/lib.bash" # RAN
if [ "$1" -lt 0 ]; then # RAN
  echo -1 # UNRUN
  exit # UNRUN
fi
[[ $1 != 0 ]] || echo zero # UNRUN
one=$(one) # RAN
case $one in # RAN
1) echo "$one" ;; # RAN
*) echo never ;; # UNRUN
esac
`

const bashLib = "one() {\n  echo 1 # RAN\n}\ntwo() {\n  echo 2 # RAN\n}\nthree() {\n  echo 3 # UNRUN\n}\n"

func TestBats(t *testing.T) {
	testkit.Need(t, "bats")
	t.Parallel()
	p := newProject(t, files{
		"sign.sh": bashSign, "lib.bash": bashLib, "loud.sh": "set -x\ntrue\n",
		"test/a.bats": "@test 'positive' {\n[ \"$(bash ./sign.sh 2)\" = 1 ]\n}\n@test 'old' {\nbash ./sign.sh -1\nfalse\n}\n@test 'later' {\nskip\n}\n",
		"test/b.bats": "@test 'sourced' {\n. ./lib.bash\nrun two\n}\n@test 'reads a trace' {\nrun bash loud.sh\n[ \"$output\" = '+ true' ]\n}\n",
	})
	report := p.run(nil, Options{Coverage: true})
	wantTests(t, report, outcomes{
		"test/a.bats > positive": Passed, "test/a.bats > old": Failed, "test/a.bats > later": Skipped,
		"test/b.bats > sourced": Passed, "test/b.bats > reads a trace": Passed,
	})
	wantCoverage(t, report, "sign.sh", bashSign)
	wantCoverage(t, report, "lib.bash", bashLib)
	report = p.run(files{"lib.bash": strings.Replace(bashLib, "echo 1", "echo 5", 1)}, Options{Only: []string{"test/a.bats > positive"}})
	wantTests(t, report, outcomes{"test/a.bats > positive": Failed, "test/a.bats > old": Failed, "test/a.bats > later": Skipped})
}

func TestACommandsBashIsMeasured(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"pawl.yaml": "tests: [{run: sh test.sh}]\n", "test.sh": "bash ./sign.sh 2\n", "sign.sh": bashSign, "lib.bash": bashLib})
	wantCoverage(t, p.run(nil, Options{Coverage: true}), "sign.sh", bashSign)
	report := p.run(files{"test.sh": "true\n"}, Options{Coverage: true})
	wantText(t, "why there is no coverage", strings.Join(report.Unmeasured, ""), "`lcov`")
}
