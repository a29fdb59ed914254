package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const adopterRole = "adopt"

func init() { ServeRole(adopterRole, adopterMain) }

// underAdopter rewrites cmd to run under an adopter: a copy of this program
// that inherits every orphan among the child's descendants, and kills them all
// when the child exits or the lifeline closes.
func underAdopter(cmd *exec.Cmd, lifeline *os.File) bool {
	if filepath.IsAbs(cmd.Path) && unix.Access(cmd.Path, unix.X_OK) != nil {
		return false // Let the plain start report why.
	}
	self, err := RoleArgs(adopterRole)
	if err != nil {
		return false
	}
	cmd.Args = slices.Concat(self, []string{strconv.Itoa(len(cmd.ExtraFiles)), cmd.Path}, cmd.Args)
	cmd.Path = "/proc/self/exe"
	cmd.ExtraFiles = append(slices.Clone(cmd.ExtraFiles), lifeline)
	return true
}

// adopterMain takes the number of extra files, the program, and its argv.
func adopterMain(args []string) int {
	extra, _ := strconv.Atoi(args[0])
	var files []*os.File
	for fd := range 3 + extra + 1 {
		files = append(files, os.NewFile(uintptr(fd), ""))
	}
	lifeline, files := files[3+extra], files[:3+extra]
	syscall.CloseOnExec(3 + extra)
	// Signals to the group are meant for the child. Ignoring them would be inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

	child, err := os.StartProcess(args[1], args[2:], &os.ProcAttr{Files: files})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 127
	}
	closeAll(files...)
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		_ = child.Kill()
	}()
	return reap(child.Pid)
}

// reap waits for the child, then kills orphans until none is left.
func reap(child int) (code int) {
	ended := false
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return code
		}
		if pid == child {
			code, ended = statusCode(status), true
		}
		if ended && killChildren() == 0 {
			return code
		}
	}
}

// killChildren kills this process's children, and counts them.
func killChildren() (killed int) {
	self := strconv.Itoa(os.Getpid())
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line reads "PID (NAME) STATE PARENT ...", and NAME may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) > 1 && string(fields[1]) == self && syscall.Kill(pid, syscall.SIGKILL) == nil {
			killed++
		}
	}
	return killed
}
