//go:build amd64 || arm64

package probe

import (
	"runtime"
	"syscall"
	"unsafe"
)

// confine bounds this process's time, memory and files, and has the kernel end it if it opens a socket or starts a process.
// That also holds for code of other modules, which has no hooks. Where the kernel refuses, the sandbox still contains it.
func confine() {
	limits := map[int]uint64{syscall.RLIMIT_CPU: 20, syscall.RLIMIT_DATA: 2 << 30, syscall.RLIMIT_FSIZE: 256 << 20, syscall.RLIMIT_CORE: 0}
	for resource, limit := range limits {
		_ = syscall.Setrlimit(resource, &syscall.Rlimit{Cur: limit, Max: limit})
	}
	const (
		load, ifEqual, ifSet, answer = 0x20, 0x15, 0x45, 0x06
		allow, kill                  = 0x7fff0000, 0x80000000
		noNewPrivileges              = 38
		setFilter, allThreads        = 1, 1
	)
	filter := []syscall.SockFilter{
		{Code: load, K: 0}, // the number of the call
		{Code: ifEqual, K: syscall.SYS_SOCKET, Jt: 5},
		{Code: ifEqual, K: syscall.SYS_EXECVE, Jt: 4},
		{Code: ifEqual, K: syscall.SYS_CLONE, Jf: 2},
		{Code: load, K: 16}, // its first argument
		{Code: ifSet, K: syscall.CLONE_THREAD, Jf: 1},
		{Code: answer, K: allow},
		{Code: answer, K: kill},
	}
	program := syscall.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	seccomp := map[string]uintptr{"amd64": 317, "arm64": 277}[runtime.GOARCH]
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_, _, _ = syscall.RawSyscall6(syscall.SYS_PRCTL, noNewPrivileges, 1, 0, 0, 0, 0)
	_, _, _ = syscall.RawSyscall(seccomp, setFilter, allThreads, uintptr(unsafe.Pointer(&program)))
}
