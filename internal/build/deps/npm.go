package deps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/disk"
)

var npm = &manager{
	name: "npm", manifests: []string{"package.json"}, locks: []string{"package-lock.json", "npm-shrinkwrap.json"},
	applies: func(has func(string) bool) bool {
		return has("package-lock.json") || !has("pnpm-lock.yaml") && !has("yarn.lock") && !has("bun.lock")
	},
	read: readPackage, vet: vetSpecs, resolve: installPackages,
}

func readPackage(_, content string) (map[string]string, error) {
	var manifest map[string]any
	if err := json.Unmarshal([]byte(content), &manifest); err != nil {
		return nil, err
	}
	versions := map[string]string{}
	for _, section := range strings.Fields("dependencies devDependencies optionalDependencies peerDependencies overrides") {
		entries, _ := manifest[section].(map[string]any)
		for name, version := range entries {
			versions[name] = cmp.Or(strings.TrimSpace(versions[name]+" "+fmt.Sprint(version)), "*")
		}
	}
	return versions, nil
}

// fromGit matches git's addresses and the shorthand OWNER/NAME. npm builds such a package to install it.
var fromGit = regexp.MustCompile(`(?i)(?:^|[\s:\[])(?:git[+:@]|github:|gitlab:|bitbucket:|gist:)|^[\w-][\w.-]*/|\.git\b|//(?:www\.)?git`)

func vetSpecs(_ *Request, m Manifest) error {
	for _, d := range m.Dependencies {
		if fromGit.MatchString(d.Version) {
			return fmt.Errorf("%s comes from git, and installing it would run its code; name a version in the registry", d.Name)
		}
	}
	return nil
}

// installPackages starts from a copy of the user's packages, some of which work only because their scripts once ran.
func installPackages(w *workshop) error {
	folders := []string{path.Join(w.dir, "node_modules")}
	for _, name := range w.base.Paths() {
		isMember := w.dir == "." || strings.HasPrefix(name, w.dir+"/")
		if path.Base(name) == "package.json" && isMember && path.Dir(name) != w.dir {
			folders = append(folders, path.Join(path.Dir(name), "node_modules"))
		}
	}
	for _, folder := range folders {
		own, copied := filepath.Join(w.project, folder), filepath.Join(w.root, folder)
		if disk.IsDir(own) && !disk.Exists(copied) {
			if err := os.CopyFS(copied, os.DirFS(own)); err != nil {
				return fmt.Errorf("copy %s: %w", folder, err)
			}
		}
	}
	err := w.run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")
	for _, folder := range folders {
		if !w.base.IsDir(folder) {
			w.provide(folder, "")
		}
	}
	return err
}
