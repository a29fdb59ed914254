//go:build !linux && !darwin

package disk

import "io/fs"

func ChangeTime(fs.FileInfo) int64 { return 0 }

func Owner(fs.FileInfo) (uid, gid int) { return -1, -1 }
