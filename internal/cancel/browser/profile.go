package browser

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"

	"github.com/pawl/pawl/internal/failure"
)

// DefaultProfile returns the folder of a named profile. It is below dir, unless the browser is a
// snap: a snap may not open hidden folders, so the profile goes into the snap's own.
func DefaultProfile(dir, name string) string {
	program, err := findBrowser()
	home, homeErr := os.UserHomeDir()
	if snap := snapName(program); err == nil && homeErr == nil && snap != "" {
		return filepath.Join(home, "snap", snap, "common", "pawl", name)
	}
	return filepath.Join(dir, name)
}

var snapCommand = regexp.MustCompile(`/snap/bin/([a-z0-9-]+)`)

// snapName returns the snap that a program starts, or "". Ubuntu's chromium-browser is a script that starts one.
func snapName(program string) string {
	says := program
	for link := program; len(says) < 4096; {
		next, err := os.Readlink(link)
		if err != nil {
			break
		}
		if filepath.Base(next) == "snap" {
			return filepath.Base(link)
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(link), next)
		}
		link, says = next, says+" "+next
	}
	if info, err := os.Stat(program); err == nil && info.Size() < 1<<16 {
		script, _ := os.ReadFile(program) // What cannot be read is no script.
		says += " " + string(script)
	}
	if found := snapCommand.FindStringSubmatch(says); found != nil {
		return found[1]
	}
	return ""
}

// A profile is the folder in which Chromium keeps its cookies, held by one run at a time.
type profile struct {
	lock *flock.Flock
	// scratch is the server's folder. It may hold page content, so it stays out of the run's.
	scratch string
}

func openProfile(ctx context.Context, dir string) (*profile, error) {
	unusable := func(err error) error {
		return failure.Usage("cannot use the browser profile %s: %w", dir, err).Try("name another folder with --profile-dir")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, unusable(err)
	}
	// Cookies are credentials; but a folder that holds other things keeps the mode that it has.
	entries, _ := os.ReadDir(dir)
	if _, err := os.Stat(filepath.Join(dir, "Local State")); err == nil || len(entries) == 0 {
		if err := os.Chmod(dir, 0o700); err != nil {
			return nil, unusable(err)
		}
	}
	p := &profile{lock: flock.New(filepath.Join(dir, "pawl.lock")), scratch: filepath.Join(dir, "pawl-scratch")}
	locked, err := p.lock.TryLock()
	if err != nil {
		return nil, unusable(err)
	}
	if !locked || openInAnotherBrowser(ctx, dir) {
		_ = p.lock.Close()
		return nil, failure.Unreachable("the browser profile %s is in use", dir).
			Try("close the run or browser that has it open, or name another with --profile-dir")
	}
	// A killed run leaves its scratch folder behind.
	if err := errors.Join(os.RemoveAll(p.scratch), os.Mkdir(p.scratch, 0o700)); err != nil {
		p.close()
		return nil, unusable(err)
	}
	return p, nil
}

// openInAnotherBrowser looks for the socket through which a second Chromium would hand its tabs to
// the first. It gives the browser of a run that was just killed a moment to go.
func openInAnotherBrowser(ctx context.Context, dir string) bool {
	for range 10 {
		socket, err := os.Readlink(filepath.Join(dir, "SingletonSocket"))
		if err != nil {
			return false
		}
		connection, err := new(net.Dialer).DialContext(ctx, "unix", socket)
		if err != nil {
			return false
		}
		_ = connection.Close()
		_ = Pause(ctx, 200*time.Millisecond) // Once ctx has ended, the next dial fails.
	}
	return true
}

func (p *profile) close() {
	_ = os.RemoveAll(p.scratch)
	_ = p.lock.Close()
}
