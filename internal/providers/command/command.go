// Package command is any program that reads a prompt and prints a reply.
package command

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/providers/program"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

var info = provider.Info{
	Name:           "command",
	Description:    "Any program that reads a prompt on stdin and prints a reply",
	RequiresConfig: true,
	ConfigKeys:     []string{"command", "model", "key_env", "env", "response_timeout"},
	TextOnly:       true,
	Unbounded:      true,
}

const maxReply = 4 << 20

func init() {
	provider.Register(info, func(config provider.Config) (provider.Provider, error) {
		if len(config.Command) == 0 && config.Model != "" {
			// As in --model 'command:llm -m qwen'.
			config.Command, config.Model = []string{config.Model}, ""
		}
		return runner{config}, nil
	})
}

type runner struct{ config provider.Config }

func (runner) Info() provider.Info { return info }

func (r runner) Validate(context.Context) error {
	_, err := r.locate()
	return err
}

func (r runner) locate() ([]string, error) {
	if err := program.NeedKey(r.config.KeyEnv); err != nil {
		return nil, err
	}
	return program.Locate(r.config.Command, "set command under providers in your config, or write command:PROGRAM")
}

// Generate runs the program in an empty folder, so that its reply is its only way into the project.
func (r runner) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	args, err := r.locate()
	if err != nil {
		return provider.Reply{}, err
	}
	dir, err := os.MkdirTemp("", "pawl-command-")
	if err != nil {
		return provider.Reply{}, err
	}
	defer os.RemoveAll(dir)
	env := proc.ScrubbedEnv(slices.Concat(r.config.Env, []string{
		r.config.KeyEnv, "PAWL_JOB=" + request.Job, "PAWL_ROLE=" + request.Role, "PAWL_RUN=" + request.Run, "PAWL_MODEL_NAME=" + r.config.Model,
	})...)
	result, err := proc.Run(ctx, proc.Command{
		Args:      args,
		Dir:       dir,
		Stdin:     strings.NewReader(wire.Transcript(request.System, request.Messages)),
		MaxOutput: maxReply,
		Env:       env,
	})
	if err != nil {
		return provider.Reply{}, err
	}
	return read(result, append(program.Secrets(env), os.Getenv(r.config.KeyEnv)))
}

func read(result proc.Result, secrets []string) (provider.Reply, error) {
	said := string(result.Stdout)
	complaint := wire.Excerpt(program.Tail(wire.Redact(said+"\n"+string(result.Stderr), secrets...)))
	switch {
	case result.Flooded:
		return provider.Reply{}, wire.BadReply("the command's output did not end within %d MB", maxReply>>20)
	case result.ExitCode != 0:
		return provider.Reply{}, program.Failure(0, fmt.Sprintf("the command exited with %d: %s", result.ExitCode, complaint))
	case strings.TrimSpace(said) == "":
		return provider.Reply{}, wire.BadReply("the command printed nothing. %s", complaint)
	}
	return provider.Reply{Message: provider.Message{From: provider.Assistant, Text: wire.RedactReply(said, secrets...)}, Stop: provider.Finished}, nil
}
