package golang_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/proof/compare/golang"
	"github.com/pawl/pawl/internal/testkit"
)

func TestWhatCannotBeSeenCostsOnlyItsOwnFunction_Slow(t *testing.T) {
	t.Parallel()
	files := fixture("hazards")
	got := verdicts(compareVersion(t, files, 1))
	for _, match := range regexp.MustCompile(`// (.*)\nfunc (\w+)`).FindAllStringSubmatch(files["app/app.go"], -1) {
		start, later, _ := strings.Cut(match[1], " … ")
		if verdict := got[match[2]]; !strings.HasPrefix(verdict, start) || !strings.Contains(verdict, later) {
			t.Errorf("%s: got %q, want %q", match[2], verdict, match[1])
		}
	}
}

func TestSlipsHaveWitnesses_Slow(t *testing.T) {
	t.Parallel()
	wantAll(t, "pairs", 2, "witness: ")
}

func TestWhoAnswersForAChange(t *testing.T) {
	t.Parallel()
	const user = "\nfunc User() { _ = x }\n"
	// Each case wants the functions to probe, or "open" if some changed line must be left in no region.
	for name, c := range map[string]struct{ source, want string }{
		"a function":               {"func F() int { return «1¦2» }", "F"},
		"a private constant":       {"const x = «1¦2»" + user, "User"},
		"an exported constant":     {"const X, x = «1¦2», 0" + user, "open"},
		"an enumeration":           {"const (\n«¦y = iota\n»x = iota\nZ\n)" + user, "open"},
		"a table through another":  {"var y = []int{«1¦2»}\nvar x = len(y)" + user, "User"},
		"a table that init reads":  {"var x = «1¦2»\nfunc init() { println(x) }" + user, "open"},
		"a variable that works":    {"«¦var y = f()»\nfunc f() int { println(); return 0 }", "open"},
		"a new helper":             {"«¦func f() int { return 1 }»\nfunc F() int { return «1¦f()» }", "F"},
		"a private signature":      {"func x(«int¦any») {}" + user, "User"},
		"an exported signature":    {"func F(«int¦any») {}", "open"},
		"a new exported method":    {"type T int\n«¦func (T) String() string { return \"\" }»", "open"},
		"a method of an interface": {"type t int\nfunc (t) m() {}\nfunc F(i interface{ m() }) { «_ = 1¦i.m()» }", "F"},
		"a type":                   {"type t struct{ a «int¦int8» }", "open"},
		"a standard import":        {"«¦import \"strings\"»\nfunc F() { «_ = 1¦_ = strings.Cut» }", "F"},
		"a blank import":           {"«¦import _ \"image/png\"»", "open"},
		"an import that is traded": {"import \"«text¦html»/template\"\nvar _ = template.New", "open"},
		"a directive":              {"«¦//go:noinline»\nfunc F() {}", "open"},
		"a comment":                {"// F «is¦was».\nfunc F() {}", ""},
	} {
		files := map[string]string{"go.mod": "module m\ngo 1.22\n", "m.go": "package m\n" + c.source + "\n"}
		job, _ := newJob(t, testkit.Repo(t, versions(files, 0)), edits(files, 1))
		plan := must(golang.Language{}.Plan(t.Context(), &job))
		var names []string
		for _, function := range plan.Functions {
			names = append(names, function.Name)
		}
		got := strings.Join(names, " ")
		for _, lines := range job.Wanted {
			for line := lines; line.First <= lines.Last; line.First++ {
				if line.Last = line.First; !slices.ContainsFunc(plan.Regions, func(r compare.Region) bool { return r.Meets(line) }) {
					got = "open"
				}
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
