//go:build unix

package proc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// In this role the test binary is a pawl whose child holds descriptor 3.
func init() {
	ServeRole("parent", func(args []string) int {
		command := sh(args[0])
		command.ExtraFiles, command.Adopt = []*os.File{os.NewFile(3, "")}, len(args) > 1
		result, _ := Run(context.Background(), command)
		return result.ExitCode
	})
}

func sh(script string) Command { return Command{Args: []string{"sh", "-c", script}} }

func run(t *testing.T, command Command) Result {
	t.Helper()
	result, err := Run(t.Context(), command)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestResult(t *testing.T) {
	for _, adopt := range []bool{false, true} {
		command := sh(`cat; echo err >&2; exit 3`)
		command.Stdin, command.Adopt = strings.NewReader("in "), adopt
		if result := run(t, command); result.Output() != "in err\n" || result.ExitCode != 3 {
			t.Errorf("adopt %v: %+v", adopt, result)
		}
		command.Args = sh(`kill -TERM $$`).Args
		if code := run(t, command).ExitCode; code != 128+15 {
			t.Errorf("adopt %v: exit code after SIGTERM = %d", adopt, code)
		}
		if _, err := Run(t.Context(), Command{Args: []string{"no-such-program"}, Adopt: adopt}); !errors.Is(err, exec.ErrNotFound) {
			t.Errorf("adopt %v: error = %v", adopt, err)
		}
	}
}

func TestNoiseIsDroppedBeforeItCounts(t *testing.T) {
	command := sh(`{ printf 'x%05000d\n' 0; printf '%05000dx\n' 0; echo x; printf end; } >&2`)
	command.MaxOutput, command.Noise = 6000, func(line []byte) bool { return strings.HasPrefix(string(line), "x") }
	if result := run(t, command); result.Flooded || result.Output() != strings.Repeat("0", 5000)+"x\nend" {
		t.Errorf("flooded %v, with %d bytes", result.Flooded, len(result.Stderr))
	}
}

func TestLimits(t *testing.T) {
	if result := run(t, Command{Args: []string{"sleep", "600"}, Timeout: 20 * time.Millisecond}); !result.TimedOut || result.ExitCode == 0 {
		t.Errorf("a hung command: %+v", result)
	}
	for _, script := range []string{"yes", "yes >&2", "printf 12345678901"} {
		command := sh(script)
		command.MaxOutput = 10
		if result := run(t, command); !result.Flooded || result.ExitCode == 0 || len(result.Output()) != 10 {
			t.Errorf("%s: %+v", script, result)
		}
	}
	if result := run(t, Command{Args: []string{"printf", "1234567890"}, MaxOutput: 10}); result.Flooded {
		t.Error("output of exactly the limit counts as a flood")
	}
}

// A witness is a pipe that the descendants inherit. It reaches its end once all of them are dead.
type witness struct {
	t           *testing.T
	read, write *os.File
}

func newWitness(t *testing.T) witness {
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { closeAll(read, write) })
	_ = read.SetReadDeadline(time.Now().Add(time.Minute))
	return witness{t, read, write}
}

func (w witness) awaitStart() { _, _ = w.read.Read(make([]byte, 1)) }

func (w witness) wantAllDead() {
	w.t.Helper()
	closeAll(w.write)
	if _, err := io.ReadAll(w.read); err != nil {
		w.t.Errorf("a descendant lives on: %v", err)
	}
}

// leavers start a descendant that ignores polite signals, and then write to the witness.
func leavers() map[bool]string {
	scripts := map[bool]string{false: `trap '' TERM HUP INT; sleep 100 & echo >&3`}
	if runtime.GOOS == "linux" {
		scripts[true] = `setsid sh -c 'sleep 100 & echo >&3'`
	}
	return scripts
}

func TestNoDescendantOutlivesItsCommand(t *testing.T) {
	for adopt, script := range leavers() {
		w := newWitness(t)
		command := sh(script)
		command.ExtraFiles, command.Adopt = []*os.File{w.write}, adopt
		run(t, command)
		w.wantAllDead()
	}
}

func TestNoDescendantOutlivesTheContext(t *testing.T) {
	for adopt, script := range leavers() {
		w := newWitness(t)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { w.awaitStart(); cancel() }()
		command := sh(script + "; sleep 100")
		command.ExtraFiles, command.Adopt = []*os.File{w.write}, adopt
		if _, err := Run(ctx, command); !errors.Is(err, context.Canceled) {
			t.Errorf("error = %v", err)
		}
		w.wantAllDead()
	}
}

func TestNoDescendantOutlivesAKilledParent(t *testing.T) {
	for adopt, script := range leavers() {
		args, err := RoleArgs("parent")
		if args = append(args, script+"; sleep 100"); adopt {
			args = append(args, "adopt")
		}
		w, parent := newWitness(t), exec.Command(args[0], args[1:]...)
		parent.ExtraFiles = []*os.File{w.write}
		if err := errors.Join(err, parent.Start()); err != nil {
			t.Fatal(err)
		}
		w.awaitStart()
		_, _ = parent.Process.Kill(), parent.Wait()
		w.wantAllDead()
	}
}

func TestStopGoesInStages(t *testing.T) {
	for script, want := range map[string]int{
		`echo up; cat; exit 4`:                          4,
		`trap 'exit 5' TERM; echo up; sleep 100 & wait`: 5,
		`trap '' TERM; echo up; sleep 100`:              128 + 9,
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			p, err := Start(t.Context(), sh("echo log >&2; "+script))
			if err != nil {
				t.Fatal(err)
			}
			_, _ = bufio.NewReader(p.Stdout).ReadString('\n')
			p.Stop(time.Second)
			if code := p.Wait(); code != want || p.Stderr() != "log\n" {
				t.Errorf("exit code %d, want %d; stderr %q", code, want, p.Stderr())
			}
		})
	}
}

func TestChildrenGetNoSecret(t *testing.T) {
	for name, value := range map[string]string{
		"OPENAI_API_KEY": "made-up", "ANY_NAME": "made-up", "GOPROXY": "https://me:made-up@proxy.example", "HTTPS_PROXY": "me:made-up@proxy.example:8080",
		"GOFLAGS": "-tags=x", "LC_TIME": "C",
	} {
		t.Setenv(name, value)
	}
	seen := run(t, Command{Args: []string{"env"}}).Output()
	if strings.Contains(seen, "made-up") || !strings.Contains(seen, "GOFLAGS=-tags=x") || !strings.Contains(seen, "LC_TIME=C") {
		t.Errorf("the child's environment:\n%s", seen)
	}
	if env := ScrubbedEnv("ANY_NAME", "UNSET_NAME", "A=b"); !slices.Equal(env[len(env)-2:], []string{"ANY_NAME=made-up", "A=b"}) {
		t.Errorf("extras = %q", env[len(env)-2:])
	}
}
