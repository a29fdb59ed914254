package testrun

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/proc"
)

//go:embed reporters/PawlLines.java
var javaAgent []byte

// withJavaAgent compiles pawl's own agent for coverage, and then runs the tests with it, or without it
// if this JDK cannot compile it.
func withJavaAgent(a *attempt, tests step) (step, error) {
	if _, missing := a.checkout.LookPathIn(a.Dir, "javac"); missing != nil {
		a.cannotMeasure("pawl's agent needs javac")
		return tests, nil //nolint:nilerr // The tests may still run.
	}
	// The agent is on the boot path, so that every class loader finds it.
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	manifest, err := archive.Create("META-INF/MANIFEST.MF")
	if err != nil {
		return tests, err
	}
	_, err = manifest.Write([]byte("Manifest-Version: 1.0\nPremain-Class: PawlLines\nBoot-Class-Path: agent/\n"))
	err = errors.Join(err, archive.Close(), os.Mkdir(a.outFile("agent"), 0o700),
		os.WriteFile(a.outFile("agent.jar"), jar.Bytes(), 0o600), os.WriteFile(a.outFile("PawlLines.java"), javaAgent, 0o600))
	compile := append(strings.Fields("javac -source 8 -target 8 -XDignore.symbol.file -d"), a.outFile("agent"), a.outFile("PawlLines.java"))
	return step{proc.Command{Args: compile}, func(a *attempt, result proc.Result) {
		if result.ExitCode == 0 {
			options := fmt.Sprintf(`%s "-javaagent:%s=%s"`, a.checkout.Getenv("JAVA_TOOL_OPTIONS"), a.outFile("agent.jar"), a.out)
			tests.command.Env = append(tests.command.Env, "JAVA_TOOL_OPTIONS="+options)
		} else {
			a.cannotMeasure("this JDK cannot compile pawl's agent; add JaCoCo to the POM")
		}
		a.queue = append(a.queue, tests)
	}}, err
}

func coverJavaAgent(a *attempt) {
	sources := map[string]string{}
	a.eachOut("*.lines", func(content []byte) {
		for record := range strings.Lines(string(content)) {
			fields := strings.SplitN(strings.TrimSpace(record), " ", 3)
			if len(fields) < 3 {
				continue
			}
			if address, err := url.Parse(fields[2]); err == nil && sources[fields[2]] == "" {
				if name, ok := a.projectPath(address.Path); ok {
					sources[fields[2]] = name
				}
			}
			if line, err := strconv.Atoi(fields[1]); err == nil && sources[fields[2]] != "" {
				a.coverLine(sources[fields[2]], line, fields[0] == "true")
			}
		}
	})
	for _, name := range sources {
		a.fillStatements(name)
	}
}
