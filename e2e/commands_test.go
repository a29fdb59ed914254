package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pawl/pawl/internal/testkit"
)

func init() {
	commands["need"] = need
	commands["commit"] = commit
	commands["exits"] = exits
	commands["json"] = jsonMatches
	commands["jsonenv"] = jsonEnv
	commands["replace"] = replace
}

// need TOOL... skips the script unless the tools are installed.
func need(ts *testscript.TestScript, _ bool, tools []string) {
	testkit.Need(ts.Value(stopperKey{}).(testscript.T), tools...)
}

// commit commits everything in the current folder, which it makes a repository if need be.
func commit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-q", "--allow-empty", "-m", "work"))
}

// exits CODE PROGRAM ARG... runs a program and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json PATH PATTERN checks that a value of the JSON on stdout matches a regular expression whole.
// PATH is dotted: a number indexes a list, # is its length, and key=value picks its first such object.
func jsonMatches(ts *testscript.TestScript, neg bool, args []string) {
	value := jsonValue(ts, args[0])
	if regexp.MustCompile(`(?s)^(?:`+args[1]+`)$`).MatchString(value) == neg {
		ts.Fatalf("%s is %s", args[0], value)
	}
}

// jsonenv NAME PATH sets a variable to a value of the JSON on stdout.
func jsonEnv(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], jsonValue(ts, args[1]))
}

func jsonValue(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for step := range strings.SplitSeq(path, ".") {
		var found bool
		if value, found = descend(value, step); !found {
			ts.Fatalf("no %q on the way to %s", step, path)
		}
	}
	return plain(value)
}

func descend(value any, step string) (any, bool) {
	if object, ok := value.(map[string]any); ok {
		field, found := object[step]
		return field, found
	}
	list, ok := value.([]any)
	if step == "#" {
		return len(list), ok
	}
	key, want, _ := strings.Cut(step, "=")
	for i, item := range list {
		if object, _ := item.(map[string]any); step == strconv.Itoa(i) || plain(object[key]) == want {
			return item, true
		}
	}
	return nil, false
}

func plain(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// replace FILE OLD NEW replaces the first OLD in a file. Both may hold \n, \r and \t.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t").Replace
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, unescape(args[1])) {
		ts.Fatalf("%s does not hold %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, unescape(args[1]), unescape(args[2]), 1)), 0o644))
}
