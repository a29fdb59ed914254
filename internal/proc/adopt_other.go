//go:build unix && !linux

package proc

import (
	"os"
	"os/exec"
)

// underAdopter reports false: only Linux lets a process adopt orphans.
func underAdopter(*exec.Cmd, *os.File) bool { return false }
