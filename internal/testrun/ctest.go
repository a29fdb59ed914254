package testrun

import (
	"errors"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

var ctestRunner = &runner{
	name:    "ctest",
	program: "ctest",
	install: "install CMake 3.21 or later",
	configs: strings.Fields(`CMakeLists.txt *.cmake CMakePresets.json`),
	detect:  detectCTest,
	prepare: prepareCTest,
	start:   startCTest,
	aside:   true,
}

var (
	enablesCTest = regexp.MustCompile(`(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)`)
	// testsOption is a project's switch for its tests, which is often off.
	testsOption = regexp.MustCompile(`(?im)^\s*option\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST(?:S|ING)?|[a-z\d]+_TESTS?)\s`)
	cError      = regexp.MustCompile(`(?m)^(\S.*?):(\d+):\d+: ((?:fatal )?error: .*)$`)
)

func cmakeText(files *git.Files, dir string) (all []byte) {
	for _, name := range ownFiles(files, "CMakeLists.txt", "*.cmake") {
		if contains(dir, name) {
			content, _ := files.Read(name)
			all = append(append(all, content...), '\n')
		}
	}
	return all
}

func detectCTest(files *git.Files) []string {
	return slices.DeleteFunc(outermost("CMakeLists.txt")(files), func(dir string) bool { return !enablesCTest.Match(cmakeText(files, dir)) })
}

func prepareCTest(t *target, files *git.Files, _ *config.Project) {
	var switches []string
	for _, option := range testsOption.FindAllSubmatch(cmakeText(files, t.Dir), -1) {
		switches = append(switches, "-D"+string(option[1])+"=ON")
	}
	t.Args = append(switches, t.Args...)
}

// startCTest builds in a folder that is kept, so that a patch compiles only what it changes.
func startCTest(a *attempt) (step, error) {
	a.cannotMeasure("pawl measures no C or C++; name a command that writes `lcov` in pawl.yaml")
	build := a.checkout.TestCacheDir("cmake-" + strings.ReplaceAll(a.Dir, "/", "%"))
	configure := []string{"cmake", "-S.", "-B" + build, "-DBUILD_TESTING=ON", "-DFETCHCONTENT_FULLY_DISCONNECTED=ON"}
	test := []string{"ctest", "--test-dir", build, "--output-junit", a.outFile("ctest.xml")}
	for _, arg := range a.Args {
		if strings.HasPrefix(arg, "-D") {
			configure = append(configure, arg)
		} else {
			test = append(test, arg)
		}
	}
	compile := []string{"cmake", "--build", build, "--parallel", strconv.Itoa(runtime.NumCPU())}
	script, err := allOf(configure, compile, test)
	return step{shell(script), readCTest}, err
}

// allOf joins commands into one, which ends with the first that fails.
func allOf(commands ...[]string) (script string, err error) {
	for i, words := range commands {
		if i > 0 {
			script += " &&"
		}
		for _, word := range words {
			quoted, unquotable := syntax.Quote(word, syntax.LangPOSIX)
			script, err = script+" "+quoted, errors.Join(err, unquotable)
		}
	}
	return script, err
}

func readCTest(a *attempt, result proc.Result) {
	err := a.readJUnitFiles(a.outFile("ctest.xml"))
	switch problems := a.problemsIn(cError, result.Output()); {
	case err == nil, result.ExitCode == 0 && strings.Contains(result.Output(), "No tests were found"):
	case len(problems) > 0:
		a.addBroken(a.name(), result.Output(), problems...)
	default:
		a.breakDown("no test ran", result.Output())
	}
}
