package codetools

import (
	"context"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/text"
)

const maxOutputBytes = 3_000

func (s *Session) runCheck(ctx context.Context, a pathArguments) (agent.Result, error) {
	return s.run(ctx, s.project.RunCheck, "the checks", a.Path)
}

func (s *Session) runTests(ctx context.Context, a pathArguments) (agent.Result, error) {
	return s.run(ctx, s.project.RunTests, "the tests", a.Path)
}

func (s *Session) run(ctx context.Context, runner Runner, what, given string) (agent.Result, error) {
	if runner == nil {
		return agent.Result{}, fmt.Errorf("%s cannot be run in this task", what)
	}
	scope, err := s.scope(given)
	if err != nil {
		return agent.Result{}, err
	}
	output, passed := runner(ctx, s.Edits(), scope)
	output = strings.TrimRight("\n"+bothEnds(strings.TrimSpace(text.Safe(output))), "\n")
	if !passed {
		return agent.Fail("%s did not pass%s", what, output), nil
	}
	return agent.Succeed("%s passed%s", what, output), nil
}

// scope returns the file or folder that a path names, also in the forms of go test and pytest.
func (s *Session) scope(given string) (string, error) {
	given, _, _ = strings.Cut(strings.TrimSpace(given), "::")
	if given == "" {
		return "", nil
	}
	if given == "..." || strings.HasSuffix(given, "/...") {
		given = strings.TrimSuffix(given, "..")
	}
	name, err := s.resolve(given)
	if err == nil && !s.exists(name) && !s.isFolder(name) {
		err = s.notAFile(name)
	}
	return name, err
}

// bothEnds cuts the middle of long output: tools put the first error first, and a summary last.
func bothEnds(output string) string {
	if len(output) <= maxOutputBytes {
		return output
	}
	tail := strings.ToValidUTF8(output[len(output)-maxOutputBytes/3:], "")
	return text.Clip(output, 2*maxOutputBytes/3) + "\n[output cut]\n" + tail
}
