package sandbox

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pawl/pawl/internal/disk"
)

const (
	sandboxUser = "pawl"
	// standInID is root's user and group id inside: servers such as PostgreSQL refuse to be root.
	standInID = 1000
)

// addAccount gives the user inside a name, which many programs insist on. The first entry for an id counts.
func (s *Sandbox) addAccount() error {
	uid, gid := os.Geteuid(), os.Getegid()
	if uid == 0 {
		uid, gid = standInID, standInID
	}
	accounts, err := os.ReadFile("/etc/passwd")
	if err != nil || os.Geteuid() != 0 && bytes.Contains(accounts, fmt.Appendf(nil, ":x:%d:", uid)) {
		return nil
	}
	home := AccountHome()
	if disk.IsDir(filepath.Join(os.Getenv("HOME"), ".m2", "repository")) {
		home = os.Getenv("HOME") // Java reads its home from here alone.
	}
	s.env = append(s.env, "USER="+sandboxUser, "LOGNAME="+sandboxUser)
	groups, _ := os.ReadFile("/etc/group")
	return errors.Join(
		s.addFile(disk.RealPath("/etc/passwd"), fmt.Appendf(nil, "%s:x:%d:%d::%s:/bin/sh\n%s", sandboxUser, uid, gid, home, accounts)),
		s.addFile(disk.RealPath("/etc/group"), fmt.Appendf(nil, "%s:x:%d:\n%s", sandboxUser, gid, groups)),
	)
}

// addFile shows content at target.
func (s *Sandbox) addFile(target string, content []byte) error {
	source, err := s.storeFile(content)
	s.view.mounts = append(s.view.mounts, Mount{Kind: ReadOnly, Source: source, Target: target})
	return err
}

// storeFile names a file by its content, so that other pools can share it.
func (s *Sandbox) storeFile(content []byte) (string, error) {
	name := filepath.Join(s.needs.StateDir, fmt.Sprintf("%x", sha256.Sum256(content)))
	if stored, err := os.ReadFile(name); err == nil && bytes.Equal(stored, content) {
		return name, nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600) // Not truncated: another may be writing the same.
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return name, errors.Join(err, file.Close())
}
