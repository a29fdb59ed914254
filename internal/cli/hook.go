package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/cli/hook"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

func (s *session) hookCommand() *cobra.Command {
	var sandbox string
	command := &cobra.Command{
		Use:   "hook",
		Short: "Keep Claude Code from finishing while the proof refuses its work",
		Long: `Keep Claude Code from finishing while the proof refuses its work.

Claude Code runs this command, with an event on stdin. Set that up with pawl hook install.`,
		Args: cobra.NoArgs,
	}
	command.Flags().StringVar(&sandbox, "sandbox", "auto", sandboxUsage)
	answer := s.action(func(ctx context.Context, _ []string) error { return s.answerHook(ctx, sandbox) })
	command.RunE = func(command *cobra.Command, args []string) error { return notBlocking(answer(command, args)) }
	command.SetFlagErrorFunc(func(failed *cobra.Command, err error) error {
		if failed != command {
			return err
		}
		return notBlocking(err)
	})
	command.AddCommand(
		s.hookSettingsCommand("install", "Add the hook to Claude Code's settings", hook.Install, "The hook is now in", "The hook was already in"),
		s.hookSettingsCommand("uninstall", "Take the hook out of Claude Code's settings", hook.Uninstall, "The hook is gone from", "The hook was not in"),
	)
	return command
}

// notBlocking gives every failure the exit code 1. Claude Code reads 2 as "go on working", which for a
// fault that the agent cannot mend would never end.
func notBlocking(err error) error {
	if err == nil {
		return nil
	}
	failed := failure.Usage("%s", err)
	failed.Exit = failure.ExitNo
	return failed
}

func (s *session) answerHook(ctx context.Context, sandbox string) error {
	if err := checkSandbox(sandbox); err != nil {
		return err
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("this command is for Claude Code to run; set that up with pawl hook install")
	}
	payload, err := hook.ReadPayload(s.stdin)
	if err != nil {
		return err
	}
	reply, err := hook.Hook{
		Dir: s.app.Dir, StateDir: filepath.Join(s.app.Store.Home, "hooks"), Look: s.app.Look,
		Prove: func(ctx context.Context, dir, base string) (*proof.Proof, error) {
			there, err := app.New(dir)
			if err != nil {
				return nil, err
			}
			there.ForAgent = true
			return there.Prove(ctx, app.ProveOptions{Base: base, Sandbox: sandbox})
		},
	}.Handle(ctx, payload)
	if err != nil || reply == (hook.Reply{}) {
		return err
	}
	encoded, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	return s.print(reply, func(t *report.Terminal) { t.Printf("%s\n", text.SafeJSON(encoded)) })
}

type hookSettings struct {
	File    string `json:"file"`
	Changed bool   `json:"changed"`
}

func (s *session) hookSettingsCommand(name, short string, edit func(path, command string) (bool, error), changed, unchanged string) *cobra.Command {
	var local, user bool
	command := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	command.Flags().BoolVar(&local, "local", false, "use .claude/settings.local.json, which is yours alone, instead of .claude/settings.json")
	command.Flags().BoolVar(&user, "user", false, "use your own settings, which hold for every project")
	command.MarkFlagsMutuallyExclusive("local", "user")
	command.RunE = s.action(func(context.Context, []string) error {
		settings := hookSettings{File: s.app.Path(filepath.Join(".claude", "settings.json"))}
		if local {
			settings.File = s.app.Path(filepath.Join(".claude", "settings.local.json"))
		} else if user {
			home, err := os.UserHomeDir()
			if err != nil {
				return failure.Usage("find your settings: %w", err).Try("set HOME")
			}
			settings.File = filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "settings.json")
		}
		program, err := ownName()
		if err != nil {
			return err
		}
		if settings.Changed, err = edit(settings.File, program+" hook"); err != nil {
			return err
		}
		return s.print(settings, func(t *report.Terminal) {
			t.Printf("%s %s %s\n", t.Mark(report.Good), map[bool]string{true: changed, false: unchanged}[settings.Changed], text.Line(settings.File))
		})
	})
	return command
}

// ownName is how a shell starts this program: by its bare name if that works, which suits a shared file.
func ownName() (string, error) {
	if _, err := exec.LookPath("pawl"); err == nil {
		return "pawl", nil
	}
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(filepath.ToSlash(path), "/go-build") {
		return "", failure.Usage("go run keeps pawl only for a while, so a hook cannot rely on it").Try("run go install ./cmd/pawl, and use that")
	}
	return syntax.Quote(path, syntax.LangPOSIX)
}
