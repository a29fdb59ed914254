package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	llsyscall "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/proc"
)

func init() { proc.ServeRole(landlockRole, landlockMain) }

func landlockVersion() int {
	version, _ := llsyscall.LandlockGetABIVersion()
	return version
}

// landlockMain takes the file of a ruleset, the descriptor to complain on, and the command.
func landlockMain(args []string) int {
	status, _ := strconv.Atoi(args[1])
	syscall.CloseOnExec(status)
	runtime.LockOSThread() // Capabilities belong to a thread.
	var rules ruleset
	encoded, err := os.ReadFile(args[0])
	if err == nil {
		err = errors.Join(json.Unmarshal(encoded, &rules), os.Remove(args[0]))
	}
	if err == nil {
		err = errors.Join(rules.enforce(), dropCapabilities())
	}
	if err == nil {
		err = syscall.Exec(args[2], args[2:], os.Environ())
	}
	_, _ = fmt.Fprintf(os.NewFile(uintptr(status), ""), "%s: %v", args[2], err)
	return 127
}

func (r ruleset) enforce() error {
	// Best effort would do nothing at all on a kernel that is too old.
	if landlockVersion() < landlockTruncate {
		return errors.New("Landlock is not available") //nolint:staticcheck // It is a name.
	}
	rules := []landlock.Rule{landlock.PathAccess(llsyscall.AccessFSReadDir, r.List...).IgnoreIfMissing()}
	for _, name := range r.Read {
		if disk.IsDir(name) {
			rules = append(rules, landlock.RODirs(name).WithResolveUnix())
		} else if disk.Exists(name) {
			rules = append(rules, landlock.ROFiles(name).WithResolveUnix())
		}
	}
	for _, name := range r.Write {
		if disk.IsDir(name) {
			rules = append(rules, landlock.RWDirs(name).WithRefer())
		} else if disk.Exists(name) {
			rules = append(rules, landlock.RWFiles(name).WithIoctlDev())
		}
	}
	config := landlock.V10.BestEffort()
	if r.Network {
		config.HandledAccessNet = 0
	} else {
		config.HandledAccessNet &^= llsyscall.AccessNetBindTCP | llsyscall.AccessNetBindUDP
		rules = append(rules, freePorts()...)
	}
	return config.Restrict(rules...)
}

// freePorts lets tests reach servers of their own. Landlock knows ports but not hosts, so it allows those
// that the kernel hands out to a server that asks for any, unless something listens there already.
func freePorts() (rules []landlock.Rule) {
	var first, last int
	span, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	if _, err := fmt.Sscan(string(span), &first, &last); err != nil {
		return nil
	}
	const listening = "0A"
	taken := map[int]bool{}
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name)
		for line := range strings.Lines(string(table)) { // "N: ADDRESS:PORT PEER STATE ...", in hexadecimal
			if fields := strings.Fields(line); len(fields) > 3 && fields[3] == listening {
				_, digits, _ := strings.Cut(fields[1], ":")
				port, _ := strconv.ParseUint(digits, 16, 16)
				taken[int(port)] = true
			}
		}
	}
	for port := first; port <= last; port++ {
		if !taken[port] {
			rules = append(rules, landlock.ConnectTCP(uint16(port)))
		}
	}
	return rules
}

// dropCapabilities keeps root from reading other processes' keys in /proc, and from much else that
// Landlock does not cover. Landlock has seen to it that no program gains them again.
func dropCapabilities() error {
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}
