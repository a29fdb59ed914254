package testrun

import (
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

var makefiles = []string{"GNUmakefile", "Makefile", "makefile"}

var makeRunner = &runner{
	name:       "make",
	program:    "make",
	install:    "install make",
	configs:    makefiles,
	detect:     detectMake,
	prepare:    startedAs("make test"),
	start:      startScript,
	cover:      coverCommand,
	lastResort: true,
}

var (
	makeRule = regexp.MustCompile(`(?m)^([\w./-]+) *::?(?: ([^=\n]*))?\n((?:\t.*\n)*)`)
	// noMereTest matches a rule that lints, which a backlog would fail, or that needs more than the project.
	noMereTest = regexp.MustCompile(`(?i)lint|shellcheck|flake8|ruff|\b(docker|podman|vagrant|sudo|curl|wget|install|clone)\b`)
)

// detectMake finds a target named test that does nothing but build and test, going by its rule and those that it needs.
func detectMake(files *git.Files) []string {
	rules, needs := map[string]string{}, map[string]string{}
	for _, name := range makefiles {
		content, _ := files.Read(name)
		for _, rule := range makeRule.FindAllStringSubmatch(strings.ReplaceAll(text.Decode(content), "\r", "")+"\n", -1) {
			rules[rule[1]] += rule[0]
			needs[rule[1]] += " " + rule[2]
		}
	}
	if rules["test"] == "" {
		return nil
	}
	for pending := []string{"test"}; len(pending) > 0; pending = pending[1:] {
		target := pending[0]
		if noMereTest.MatchString(rules[target]) {
			return nil
		}
		pending = append(pending, strings.Fields(needs[target])...)
		delete(rules, target)
		delete(needs, target)
	}
	return []string{"."}
}
