//go:build !linux && !darwin

package workspace

import "io/fs"

func changeTime(fs.FileInfo) int64 { return 0 }

func owner(fs.FileInfo) (uid, gid int) { return -1, -1 }
