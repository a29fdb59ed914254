package probe

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

// patience is the last resort for a child that neither ends nor uses up its time on the processor.
const patience = 3 * time.Minute

// Main is called once the package under test has loaded. If the binary was started to drive, it never returns.
func Main() {
	if os.Getenv(ModeVariable) != Driving {
		return
	}
	loadSpec()
	if index, err := strconv.Atoi(os.Getenv(childVariable)); err == nil {
		drive(spec.Functions[index])
		check(os.Remove(inFolder(markFile(spec.Functions[index]))))
		os.Exit(0)
	}
	var children sync.WaitGroup
	turns := make(chan struct{}, min(runtime.NumCPU(), 4))
	for index := range spec.Functions {
		turns <- struct{}{}
		children.Add(1)
		go func() {
			defer func() { <-turns; children.Done() }()
			supervise(index)
		}()
	}
	children.Wait()
	os.Exit(0)
}

// supervise drives one function in a child process, so that nothing it does can cost another its grade.
func supervise(index int) {
	f := spec.Functions[index]
	log := json.NewEncoder(appendTo(logFile(f)))
	if len(instances[f.ID]) == 0 {
		check(log.Encode(record{Function: f.ID, Blind: "its file is not part of the build"}))
		return
	}
	check(log.Encode(record{Function: f.ID, Began: true}))
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	child := exec.CommandContext(ctx, must(os.Executable()))
	child.Env = append(os.Environ(), childVariable+"="+strconv.Itoa(index), "GODEBUG=randseednop=0")
	stdout, stderr := must(os.CreateTemp("", "out")), must(os.CreateTemp("", "err"))
	child.Stdout, child.Stderr = stdout, stderr
	// Each input is a short goroutine and a little garbage. Waking threads and collecting would take longer than it does.
	child.Env = append(child.Env, "GOTRACEBACK=none", "GOMAXPROCS=1", "GOGC=800", "GOMEMLIMIT=512MiB")
	err := child.Run()
	output, _ := os.ReadFile(stderr.Name())
	for _, file := range []*os.File{stdout, stderr} {
		_, _ = file.Close(), os.Remove(file.Name())
	}
	if _, stillMarked := os.Stat(inFolder(markFile(f))); err == nil && stillMarked != nil {
		check(log.Encode(record{Function: f.ID, Ended: true}))
		return
	}
	how, repeatable := death(child.ProcessState.String(), string(output))
	check(log.Encode(record{Function: f.ID, Blind: "under some input it " + how}))
	if key, _ := os.ReadFile(inFolder(markFile(f))); len(key) > 0 && repeatable && !spec.Old {
		check(log.Encode(record{Function: f.ID, Key: strings.TrimSpace(string(key)), Seen: []observation{{"result", how}}}))
	}
}

var lastWords = regexp.MustCompile(`(?m)^(fatal error|panic): .*`)

// death says how a child ended, and whether that is the code's own doing and not a limit of the probe.
func death(status, output string) (how string, repeatable bool) {
	words := lastWords.FindAllString(output[max(len(output)-4096, 0):], -1)
	switch {
	case strings.Contains(status, "bad system call"):
		return "starts a process or opens a socket", false
	case strings.HasPrefix(status, "signal"):
		return "hangs or runs too long", false
	case len(words) == 0:
		return "ends the process with " + status, true
	case strings.Contains(words[0], "memory") && !strings.Contains(words[0], "address"):
		return "runs out of memory", false
	}
	return "crashes with " + words[0], !strings.Contains(words[0], "the probe failed")
}
