package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pawl/pawl/internal/proc"
)

// timeout bounds one git command.
const timeout = 30 * time.Minute

// gitSettings keep git from running the user's programs and from writing
// anything but what it was asked to.
var gitSettings = []string{
	"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.untrackedCache=false", "core.splitIndex=false",
	"core.safecrlf=false", "core.ignoreStat=false", "index.sparse=false", "gc.auto=0", "maintenance.auto=false",
}

// gitVariables say who the user is and where their settings are. Any other
// GIT_ variable, as a hook inherits them, could point git at another index or
// repository.
var gitVariables = []string{
	"GIT_CONFIG_", "GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_EXEC_PATH=", "GIT_CEILING_DIRECTORIES=",
	"GIT_DISCOVERY_ACROSS_FILESYSTEM=", "GIT_SSH", "GIT_SSL_", "GIT_ASKPASS=", "EMAIL=", "SSH_AUTH_SOCK=", "SUDO_UID=",
}

// remoteCommands may need any variable: a credential helper reads its own.
var remoteCommands = []string{"push", "fetch", "ls-remote", "clone"}

type gitCall struct {
	dir     string
	args    []string
	env     []string
	stdin   []byte
	timeout time.Duration // 0 for the usual
}

// verb is git's subcommand, which follows any settings.
func (c gitCall) verb() string {
	args := c.args
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

func (c gitCall) isRemote() bool { return slices.Contains(remoteCommands, c.verb()) }

func (c gitCall) command() proc.Command {
	args := []string{"git"}
	for _, setting := range gitSettings {
		args = append(args, "-c", setting)
	}
	env := proc.ScrubbedEnv()
	for _, pair := range os.Environ() {
		wanted := slices.ContainsFunc(gitVariables, func(prefix string) bool { return strings.HasPrefix(pair, prefix) })
		if wanted || c.isRemote() && !strings.HasPrefix(pair, "GIT_") {
			env = append(env, pair)
		}
	}
	env = append(env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0")
	return proc.Command{Args: append(args, c.args...), Dir: c.dir, Env: append(env, c.env...)}
}

// A gitError is a git command that ran and failed.
type gitError struct {
	verb   string
	code   int
	stderr string
}

func (e *gitError) Error() string {
	if e.stderr == "" {
		return fmt.Sprintf("git %s: exit code %d", e.verb, e.code)
	}
	return fmt.Sprintf("git %s: %s", e.verb, e.stderr)
}

var spent atomic.Int64

// Spent returns how long this process has waited for git's commands.
func Spent() time.Duration { return time.Duration(spent.Load()) }

func runGit(ctx context.Context, call gitCall) ([]byte, error) {
	defer func(started time.Time) { spent.Add(int64(time.Since(started))) }(time.Now())
	command := call.command()
	command.Stdin, command.Timeout = bytes.NewReader(call.stdin), cmp.Or(call.timeout, timeout)
	result, err := proc.Run(ctx, command)
	if err == nil && result.ExitCode != 0 {
		err = &gitError{verb: call.verb(), code: result.ExitCode, stderr: strings.TrimSpace(string(result.Stderr))}
	}
	return result.Stdout, err
}

// Git runs git at the repository's top, with hooks off, and returns its output.
func (r *Repo) Git(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	return r.run(ctx, gitCall{args: args, stdin: stdin})
}

func (r *Repo) run(ctx context.Context, call gitCall) ([]byte, error) {
	// What is fetched belongs to the user's refs, and what is pushed has been kept.
	if call.dir = r.Top; !call.isRemote() {
		call.env = append(r.storeEnv(), call.env...)
	}
	return runGit(ctx, call)
}

func (r *Repo) gitLine(ctx context.Context, args ...string) (string, error) {
	out, err := r.Git(ctx, nil, args...)
	return strings.TrimSpace(string(out)), err
}

// records splits the output of a git command that was given -z.
func records(out []byte) []string {
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 })
}

func joinRecords(names []string) []byte { return []byte(strings.Join(names, "\x00") + "\x00") }
