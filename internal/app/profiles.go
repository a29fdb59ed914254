package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/pawl/pawl/internal/build/profile"
)

const defaultProfile = "feature"

// findProfile takes a folder only from the user, since a repository could name any of theirs.
func (a *App) findProfile(projectDir, typed, configured string) (*profile.Profile, error) {
	library := profile.NewLibrary(projectDir)
	if typed != "" && !slices.Contains(library.Names(), typed) && profile.IsFolder(a.Path(typed)) {
		return profile.Open(a.Path(typed))
	}
	return library.Find(cmp.Or(typed, configured, defaultProfile))
}

// Profiles loads every profile that a build here could name.
func (a *App) Profiles(ctx context.Context) ([]*profile.Profile, error) {
	library := profile.NewLibrary(a.profileDir(ctx))
	var all []*profile.Profile
	for _, name := range library.Names() {
		found, err := library.Find(name)
		if err != nil {
			return nil, err
		}
		all = append(all, found)
	}
	return all, nil
}

// Profile loads one profile, by its name or its folder.
func (a *App) Profile(ctx context.Context, name string) (*profile.Profile, error) {
	return a.findProfile(a.profileDir(ctx), name, "")
}

// profileDir is the project's folder, or the app's where there is no project.
func (a *App) profileDir(ctx context.Context) string {
	project, err := a.OpenProject(ctx, ProjectOptions{Sandbox: "off"})
	if err != nil {
		return a.Dir
	}
	defer project.Close()
	return project.Repo.Dir
}
