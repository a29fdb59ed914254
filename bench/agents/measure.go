package agents

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// measure runs a command that must succeed, and fills in a Row's times and memory.
func measure(command *exec.Cmd) (row Row, err error) {
	var output bytes.Buffer
	command.Stdout, command.Stderr, command.WaitDelay = &output, &output, 10*time.Second
	started := time.Now()
	if err := command.Start(); err != nil {
		return row, err
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case <-time.After(10 * time.Millisecond):
			row.PeakKB = max(row.PeakKB, peakKB(strconv.Itoa(command.Process.Pid)))
		case err := <-ended:
			if err != nil {
				return row, fmt.Errorf("%w: %.1000s", err, &output)
			}
			row.Wall = time.Since(started)
			return row, nil
		}
	}
}

var peakPattern = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakKB returns the largest peak of a live process and its descendants. What the kernel reports
// at the end would include this program's own.
func peakKB(pid string) (peak int64) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	if match := peakPattern.FindSubmatch(status); match != nil {
		peak, _ = strconv.ParseInt(string(match[1]), 10, 64)
	}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			peak = max(peak, peakKB(child))
		}
	}
	return peak
}
