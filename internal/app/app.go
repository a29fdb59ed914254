// Package app turns settings into parts, and sends each request to the job that it is for.
// The command line, the MCP server and the fleet all come in through it.
package app

import (
	"os"
	"path/filepath"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/run"
)

// An App is pawl as one user runs it in one folder.
type App struct {
	// Dir is the absolute folder that pawl was started in.
	Dir      string
	Store    run.Store
	User     config.User
	Observer run.Observer
	Asker    run.Asker
	// ForAgent says that the working tree is a model's work, so none of it runs unconfined without the user's consent.
	ForAgent bool
	// Started is when the user gave the command. An answer is to the run as it stood then.
	Started time.Time
}

// New returns the app for a folder, with the user's config and store.
func New(dir string) (*App, error) {
	started := time.Now()
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(absolute); err != nil || !info.IsDir() {
		return nil, failure.Usage("%s is not a folder", dir).Try("name your project's folder with -C")
	}
	if absolute, err = filepath.EvalSymlinks(absolute); err != nil {
		return nil, err
	}
	store, err := run.DefaultStore()
	if err != nil {
		return nil, err
	}
	user, err := config.LoadUser()
	if err != nil {
		return nil, err
	}
	return &App{Dir: absolute, Store: store, User: user, Started: started}, nil
}

// Path resolves a path that the user typed.
func (a *App) Path(typed string) string {
	if filepath.IsAbs(typed) {
		return typed
	}
	return filepath.Join(a.Dir, typed)
}
