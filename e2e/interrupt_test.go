//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/failure"
)

// Reading a report from a pipe that stays open heeds no context.
func TestASecondInterruptEndsPawl(t *testing.T) {
	t.Parallel()
	pipe := filepath.Join(t.TempDir(), "report")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("pawl", "check", "--from", pipe, "--sandbox", "off")
	command.Dir, command.Env = backlog(t, "true"), userEnv(t.TempDir())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0) // It returns once pawl reads.
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()
	go func() {
		for command.Process.Signal(os.Interrupt) == nil {
			time.Sleep(50 * time.Millisecond)
		}
	}()
	if err := command.Wait(); command.ProcessState.ExitCode() != failure.ExitInterrupted {
		t.Errorf("pawl ended with %v", err)
	}
}
