package testrun

import (
	"bytes"
	"encoding/xml"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proc"
)

var mavenRunner = &runner{
	name:    "maven",
	program: "mvn",
	install: "install Maven, or run `./mvnw test` once if the project has that",
	configs: strings.Fields(`maven.config jvm.config junit-platform.properties testng.xml`),
	detect:  outermost("pom.xml"),
	start:   startMaven,
	cover:   func(a *attempt) { coverJaCoCo(a); coverJavaAgent(a) },

	picksByName: true,
}

const (
	surefireReports = "**/target/surefire-reports/TEST-*.xml"
	jacocoReports   = "**/target/site/jacoco/jacoco.xml"
)

// startMaven measures coverage with the project's JaCoCo if it has one, and else with pawl's own agent.
func startMaven(a *attempt) (step, error) {
	pom, _ := a.checkout.Files.Read(path.Join(a.Dir, "pom.xml"))
	hasJaCoCo := bytes.Contains(pom, []byte("jacoco-maven-plugin"))
	command, err := mavenCommand(a, hasJaCoCo)
	if err != nil || hasJaCoCo || !a.options.Coverage {
		return step{command, readMaven}, err
	}
	return withJavaAgent(a, step{command, readMaven})
}

func mavenCommand(a *attempt, hasJaCoCo bool) (proc.Command, error) {
	args := []string{"mvn", "--batch-mode", "--quiet", "--fail-at-end", "-Dmaven.test.failure.ignore=true"}
	if a.checkout.Offline() {
		args = append(args, "--offline")
	}
	choosesTests := slices.ContainsFunc(a.Args, func(arg string) bool { return strings.HasPrefix(arg, "-Dtest=") })
	if classes := testClasses(a); classes != nil && !choosesTests {
		// Most modules of a project have none of them.
		args = append(args, "-Dtest="+strings.Join(classes, ","), "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false")
	}
	args = append(slices.Concat(args, a.Args), "test")
	if a.options.Coverage && hasJaCoCo {
		args = append(args, "org.jacoco:jacoco-maven-plugin:report")
	}
	return proc.Command{Args: args}, errors.Join(a.removeWritten(surefireReports), a.removeWritten(jacocoReports))
}

var junitName = regexp.MustCompile(`^((?:\w+\.)*?([A-Z]\w*))(\$[\w$]+)?\.`)

// testClasses returns the classes that hold Options.Only, or nil if a name does not tell, as a display name does not.
func testClasses(a *attempt) (classes []string) {
	for _, name := range a.options.Only {
		match := junitName.FindStringSubmatch(name)
		if match == nil {
			return nil
		}
		if slices.Contains(classes, match[2]+match[3]) {
			continue
		}
		file := "/" + strings.ReplaceAll(match[1], ".", "/") + ".java"
		if !slices.ContainsFunc(a.checkout.Files.Paths(), func(name string) bool { return strings.HasSuffix(name, file) }) {
			return nil
		}
		classes = append(classes, match[2], match[2]+match[3])
	}
	return slices.Compact(slices.Sorted(slices.Values(classes)))
}

var (
	javaError  = regexp.MustCompile(`(?m)^\[ERROR\] (.+\.java):\[(\d+),\d+\] (.+)$`)
	mavenError = regexp.MustCompile(`(?m)^\[ERROR\] \S.*$`)
)

func readMaven(a *attempt, result proc.Result) {
	output := plain(result.Output())
	err := a.readJUnit(surefireReports)
	switch problems := a.problemsIn(javaError, output); {
	case result.ExitCode != 0 && len(problems) > 0:
		a.addBroken(a.name(), output, problems...)
	case result.ExitCode != 0 && len(a.Tests) == 0:
		a.breakDown("no test ran", mavenError.FindString(output))
	case err != nil && !errors.Is(err, errNoReport):
		a.breakDown(err.Error(), "")
	case result.ExitCode != 0:
		a.fail(a.name(), "", output)
	}
}

type jacocoReport struct {
	Packages []struct {
		Name  string `xml:"name,attr"`
		Files []struct {
			Name  string `xml:"name,attr"`
			Lines []struct {
				Number  int `xml:"nr,attr"`
				Covered int `xml:"ci,attr"`
			} `xml:"line"`
		} `xml:"sourcefile"`
	} `xml:"package"`
}

func coverJaCoCo(a *attempt) {
	for _, name := range a.written(jacocoReports) {
		var report jacocoReport
		if content, err := a.checkout.ReadFile(name); err != nil || xml.Unmarshal(content, &report) != nil {
			continue
		}
		module := strings.TrimSuffix(name, strings.TrimPrefix(jacocoReports, "**/"))
		for _, pkg := range report.Packages {
			for _, file := range pkg.Files {
				source := path.Join(module, "src/main/java", pkg.Name, file.Name)
				for _, line := range file.Lines {
					a.coverLine(source, line.Number, line.Covered > 0)
				}
				a.fillStatements(source)
			}
		}
	}
}
