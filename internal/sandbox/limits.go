package sandbox

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// Limits bound one command with all that it starts. A zero stands for the default.
type Limits struct {
	MemoryBytes int64 // default: half of what the machine or container has
	Processes   int
	TmpBytes    int64
}

const (
	defaultProcesses = 1024
	defaultTmpBytes  = 2 << 30
	// assumedMemory stands in where the machine does not tell.
	assumedMemory = 16 << 30
)

func (l Limits) withDefaults() Limits {
	return Limits{
		MemoryBytes: cmp.Or(l.MemoryBytes, machineMemory()/2),
		Processes:   cmp.Or(l.Processes, defaultProcesses),
		TmpBytes:    cmp.Or(l.TmpBytes, defaultTmpBytes),
	}
}

func machineMemory() int64 {
	total := int64(assumedMemory)
	info, _ := os.ReadFile("/proc/meminfo")
	if fields := bytes.Fields(info); len(fields) > 1 { // "MemTotal: N kB"
		total = cmp.Or(number(fields[1])<<10, total)
	}
	for _, name := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		limit, _ := os.ReadFile(name)
		total = min(total, cmp.Or(number(bytes.TrimSpace(limit)), total))
	}
	return total
}

// watch returns a proc.Command.Watch that holds a command to the limits, and to that of tmp if it is on disk.
//
// The kernel's own limits do not serve: an ordinary user may have no cgroup, RLIMIT_NPROC spares root, and
// RLIMIT_DATA counts the address space that race detectors reserve and never touch.
func (l Limits) watch(tmp string) func(pid int) string {
	tmpMeasured, followed := time.Now(), &family{}
	return func(pid int) string {
		processes, memory := followed.measure(pid)
		switch {
		case processes > l.Processes:
			return fmt.Sprintf("started more than %d processes, the limit of sandbox.processes", l.Processes)
		case memory > l.MemoryBytes:
			return fmt.Sprintf("took more than %d MB of memory, the limit of sandbox.memory_mb", l.MemoryBytes>>20)
		case tmp == "" || time.Since(tmpMeasured) < time.Second:
			return ""
		case diskUse(tmp) > l.TmpBytes:
			return fmt.Sprintf("wrote more than %d MB of temporary files, the limit of sandbox.tmp_mb", l.TmpBytes>>20)
		}
		tmpMeasured = time.Now()
		return ""
	}
}

// A family follows a command and its descendants. Orphans count too: both sandboxes have a first process that adopts them.
type family struct {
	// strangers are the machine's other processes, by id. Most stay, and need not be looked at again.
	strangers map[string]bool
	looks     int
}

// looksAtAll is how seldom even strangers are looked at: an id may pass to another process between two looks.
const looksAtAll = 20

// measure counts the processes, and the memory that they hold and no file backs.
func (f *family) measure(root int) (processes int, memory int64) {
	if f.looks++; f.looks%looksAtAll == 0 {
		f.strangers = nil
	}
	children := f.childrenByParent()
	for queue := []string{strconv.Itoa(root)}; len(queue) > 0; queue = queue[1:] {
		processes++
		status, _ := os.ReadFile("/proc/" + queue[0] + "/status")
		for _, name := range []string{"\nRssAnon:", "\nRssShmem:"} {
			_, rest, _ := bytes.Cut(status, []byte(name))
			kilobytes, _, _ := bytes.Cut(rest, []byte(" kB"))
			memory += number(bytes.TrimSpace(kilobytes)) << 10
		}
		queue = append(queue, children[queue[0]]...)
		delete(children, queue[0])
	}
	// Only what descends from the top is surely a stranger: a parent may have ended while the list was read.
	for queue := slices.Concat([]string{"0"}, slices.Collect(maps.Keys(f.strangers))); len(queue) > 0; queue = queue[1:] {
		for _, child := range children[queue[0]] {
			if child != strconv.Itoa(root) {
				queue, f.strangers[child] = append(queue, child), true
			}
		}
	}
	return processes, memory
}

// childrenByParent leaves out the strangers, and forgets those that have ended, whose ids will be used again.
func (f *family) childrenByParent() map[string][]string {
	children, strangers := map[string][]string{}, map[string]bool{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if f.strangers[entry.Name()] {
			strangers[entry.Name()] = true
		} else if number([]byte(entry.Name())) != 0 {
			// The line reads "PID (NAME) STATE PARENT ...", and NAME may hold anything.
			stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
			if fields := bytes.SplitN(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" "), 4); len(fields) == 4 {
				children[string(fields[2])] = append(children[string(fields[2])], entry.Name())
			}
		}
	}
	f.strangers = strangers
	return children
}

func number(digits []byte) int64 {
	n, _ := strconv.ParseInt(string(digits), 10, 64)
	return n
}

func diskUse(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, _ error) error {
		if info != nil {
			size += info.Size()
		}
		return nil
	})
	return size
}
