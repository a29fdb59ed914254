package main

import (
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of each sandbox that ends. Bubblewrap does not wait for
// its own, so their CPU time would otherwise be counted nowhere.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// reapOrphans returns the CPU time of those that have ended since it was last called.
func reapOrphans() (cpu time.Duration) {
	for {
		var usage unix.Rusage
		if pid, err := unix.Wait4(-1, nil, unix.WNOHANG, &usage); err != nil || pid <= 0 {
			return cpu
		}
		cpu += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
}
