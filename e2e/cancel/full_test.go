//go:build linux && full

package cancel

func init() { everything = true }
