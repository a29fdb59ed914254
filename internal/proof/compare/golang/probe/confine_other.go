//go:build !linux || !(amd64 || arm64)

package probe

// confine has no filter for this platform. The sandbox and the watchdog still hold.
func confine() {}
