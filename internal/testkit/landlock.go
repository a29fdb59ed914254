package testkit

import landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"

// HasLandlock reports whether the kernel has a Landlock that pawl accepts.
func HasLandlock() bool {
	version, _ := landlock.LandlockGetABIVersion()
	return version >= 3
}

// NeedLandlock is Need for that Landlock.
func NeedLandlock(t Stopper) {
	if !HasLandlock() {
		Lacking(t, "Linux 6.2 or later, with Landlock")
	}
}
