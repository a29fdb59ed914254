package checkout

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl/pawl/internal/disk"
)

// pnpBin is the folder that a checkout adds to each workspace of Yarn's Plug'n'Play, in place of node_modules/.bin.
const pnpBin = ".pnp.bin"

// plugAndPlay is what Yarn has installed without node_modules. It is read from Yarn's map, so Yarn need not run.
// Its paths are absolute.
type plugAndPlay struct {
	roots    map[string]bool   // folders with a .pnp.cjs
	packages map[string]bool   // WORKSPACE/NAME, for each direct dependency
	programs map[string]string // for each launcher in a pnpBin, the script that it starts
	caches   map[string]bool   // folders of archives
}

type pnpPackage struct {
	PackageLocation     string
	PackageDependencies [][2]json.RawMessage
}

var (
	pnpState   = regexp.MustCompile(`(?s)RAW_RUNTIME_STATE =\s*'(.*?[^\\])';\r?\n`)
	pnpEscapes = strings.NewReplacer("\\\n", "", "\\\r\n", "", `\'`, `'`, `\\`, `\`)
	// pnpVirtual is a made-up folder that stands for the one so many levels up.
	pnpVirtual = regexp.MustCompile(`^(.*)/__virtual__/[^/]+/(\d{1,3})/(.*)$`)
)

func findPlugAndPlay(maps []string) plugAndPlay {
	p := plugAndPlay{roots: map[string]bool{}, packages: map[string]bool{}, programs: map[string]string{}, caches: map[string]bool{}}
	for _, name := range maps {
		root := filepath.Dir(name)
		state, _ := os.ReadFile(filepath.Join(root, ".pnp.data.json"))
		if script, _ := os.ReadFile(name); pnpState.Match(script) {
			state = []byte(pnpEscapes.Replace(string(pnpState.FindSubmatch(script)[1])))
		}
		p.roots[root] = true
		p.read(root, state)
	}
	return p
}

// read uses what it understands of a map. A tool that it misses is then reported as not installed.
func (p plugAndPlay) read(root string, state []byte) {
	var data struct{ PackageRegistryData [][2]json.RawMessage }
	_ = json.Unmarshal(state, &data)
	all := map[[2]string]pnpPackage{}
	for _, entry := range data.PackageRegistryData {
		var versions [][2]json.RawMessage
		_ = json.Unmarshal(entry[1], &versions)
		for _, version := range versions {
			var one pnpPackage
			_ = json.Unmarshal(version[1], &one)
			all[[2]string{jsonString(entry[0]), jsonString(version[0])}] = one
			if archive, _, ok := strings.Cut(pnpPlace(root, one.PackageLocation), ".zip/"); ok {
				p.caches[filepath.Dir(archive)] = true
			}
		}
	}
	for id, workspace := range all {
		if !strings.HasPrefix(id[1], "workspace:") {
			continue
		}
		dir := filepath.Join(root, workspace.PackageLocation)
		for _, dependency := range workspace.PackageDependencies {
			locator := [2]string{jsonString(dependency[0]), jsonString(dependency[1])}
			p.packages[filepath.Join(dir, locator[0])] = true
			_ = json.Unmarshal(dependency[1], &locator) // An alias has both halves.
			location := all[locator].PackageLocation
			for program, script := range programsOf(pnpPlace(root, location), locator[0]) {
				if location != "" && filepath.Base(program) == program {
					p.programs[filepath.Join(dir, pnpBin, program)] = path.Join(jsonString(dependency[0]), script)
				}
			}
		}
	}
}

func jsonString(raw json.RawMessage) (s string) {
	_ = json.Unmarshal(raw, &s)
	return s
}

// pnpPlace returns where a package really is.
func pnpPlace(root, location string) string {
	if virtual := pnpVirtual.FindStringSubmatch(location); virtual != nil {
		levels, _ := strconv.Atoi(virtual[2])
		location = virtual[1] + "/" + strings.Repeat("../", levels) + virtual[3]
	}
	return filepath.Join(root, location)
}

// programsOf reads the bin entries of the package at a place, which may lie inside an archive.
func programsOf(place, name string) (programs map[string]string) {
	content, _ := os.ReadFile(filepath.Join(place, "package.json"))
	if archive, inside, ok := strings.Cut(place, ".zip/"); ok {
		if files, err := zip.OpenReader(archive + ".zip"); err == nil {
			content, _ = fs.ReadFile(files, path.Join(inside, "package.json"))
			_ = files.Close()
		}
	}
	var manifest struct{ Bin json.RawMessage }
	_ = json.Unmarshal(content, &manifest)
	if script := jsonString(manifest.Bin); script != "" {
		return map[string]string{path.Base(name): script}
	}
	_ = json.Unmarshal(manifest.Bin, &programs)
	return programs
}

// pnpLauncher is given a script as PACKAGE/PATH, and asks the map where that is.
const pnpLauncher = `#!/bin/sh
exec node "$(node -p 'require("pnpapi").resolveToUnqualified(process.argv[1], process.argv[2])' %s "$0")" "$@"
`

func (p plugAndPlay) addLaunchers(root *extra) {
	for launcher, script := range p.programs {
		if quoted, err := syntax.Quote(script, syntax.LangPOSIX); err == nil {
			root.put(launcher, extra{content: fmt.Appendf(nil, pnpLauncher, quoted), executable: true})
		}
	}
}

var pnpLocation = regexp.MustCompile(`"packageLocation": "([^"]+)/"`)

// relocatePackages rewrites Yarn's maps for a checkout that is not at the project's own path. Links will not
// do, since Yarn knows a package by its real path.
func (p *Pool) relocatePackages(extras *extra, s *slot) {
	for root := range p.pnp.roots {
		relocate := func(entry string) string {
			location := pnpLocation.FindStringSubmatch(entry)[1]
			place := pnpPlace(root, location)
			isLinked := slices.ContainsFunc(p.untracked.folders, func(dir string) bool { return disk.Within(dir, place) })
			if !isLinked && disk.Within(p.repo.Top, place) {
				return entry
			}
			moved, _ := filepath.Rel(s.mirror(root), place)
			if virtual := pnpVirtual.FindStringSubmatch(location); virtual != nil {
				moved, _ = filepath.Rel(filepath.Join(s.mirror(root), virtual[1]), place)
				folder := strings.TrimSuffix(location, virtual[2]+"/"+virtual[3])
				moved = fmt.Sprintf("%s%d/%s", folder, strings.Count(moved, "../"), strings.ReplaceAll(moved, "../", ""))
			}
			return strings.Replace(entry, location, moved, 1)
		}
		for _, name := range []string{filepath.Join(root, ".pnp.cjs"), filepath.Join(root, ".pnp.data.json")} {
			if content, err := os.ReadFile(name); err == nil {
				extras.put(name, extra{content: []byte(pnpLocation.ReplaceAllStringFunc(string(content), relocate))})
			}
		}
	}
}

// pnpOptions are the NODE_OPTIONS with which Yarn starts a script.
func (c *Checkout) pnpOptions(root string) string {
	options := os.Getenv("NODE_OPTIONS") + " --require " + strconv.Quote(c.seen(filepath.Join(root, ".pnp.cjs")))
	if loader := filepath.Join(root, ".pnp.loader.mjs"); disk.Exists(loader) {
		options += " --no-warnings --experimental-loader " + (&url.URL{Scheme: "file", Path: filepath.ToSlash(c.seen(loader))}).String()
	}
	return options
}

// HasPackage reports whether Node finds a package from the project's folder dir.
func (c *Checkout) HasPackage(dir, name string) bool {
	for _, parent := range disk.Ancestors(filepath.Join(c.pool.repo.Dir, dir, "_")) {
		if c.pool.pnp.packages[filepath.Join(parent, name)] || disk.Exists(c.pool.source(filepath.Join(parent, "node_modules", name))) {
			return true
		}
	}
	return false
}
