package locate

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding/parse"
)

var (
	fileURI = regexp.MustCompile(`^file:(?://(?:localhost)?)?(/|[A-Za-z]:)`)
	drive   = regexp.MustCompile(`^/?([A-Za-z]):/`)
)

type resolved struct {
	path  string
	known bool
}

// Path returns the project's name for a path that a tool wrote while it ran in dir, and whether
// the project has such a file.
func (p *Project) Path(written, dir string) (string, bool) {
	key := [2]string{written, dir}
	result, ok := p.paths[key]
	if !ok {
		if p.paths == nil {
			p.paths = map[[2]string]resolved{}
		}
		result = p.resolve(written, dir)
		p.paths[key] = result
	}
	return result.path, result.known
}

func (p *Project) resolve(written, dir string) resolved {
	candidates := spellings(written)
	for _, candidate := range candidates {
		if name := p.relative(candidate, dir); p.Mode(name) != 0 {
			return resolved{name, true}
		}
	}
	literal := p.relative(candidates[0], dir)
	if p.isUntracked(literal) {
		return resolved{literal, false}
	}
	for _, candidate := range candidates {
		if name := p.fromAbove(candidate, dir); name != "" {
			return resolved{name, true}
		}
	}
	return resolved{literal, false}
}

// fromAbove reads a path as starting in a folder above dir, as a workspace's do. A slash in front may stand for the top.
func (p *Project) fromAbove(name, dir string) string {
	if _, err := os.Lstat(name); isAbsolute(name) && err == nil {
		return ""
	}
	for {
		// By way of the top, so that a path that climbs out of the project and back in is spelt as the project's.
		inRepository := path.Join(p.Prefix, dir, name)
		if relative, err := filepath.Rel(path.Clean(p.Prefix), inRepository); err == nil && p.Mode(filepath.ToSlash(relative)) != 0 {
			return filepath.ToSlash(relative)
		}
		if folder := path.Join(p.Prefix, dir); folder == "." || strings.HasPrefix(folder, "..") {
			return ""
		}
		dir = path.Join(dir, "..")
	}
}

// spellings returns the ways to read a path, the literal one first: a name may hold a % or a backslash.
func spellings(written string) []string {
	literal := fileURI.ReplaceAllString(written, "$1")
	all := []string{literal}
	if decoded, err := url.PathUnescape(literal); err == nil && literal == written {
		all = append(all, decoded)
	} else if err == nil {
		all = []string{decoded, literal}
	}
	for _, spelling := range slices.Clone(all) {
		all = append(all, strings.ReplaceAll(spelling, `\`, "/"))
	}
	return all
}

// relative returns name as the project would call it; a name elsewhere stays absolute or starts with "..".
func (p *Project) relative(name, dir string) string {
	if !isAbsolute(name) {
		if name = path.Join(dir, name); !strings.HasPrefix(name, "../") || len(p.Roots) == 0 {
			return name
		}
		// The path may climb out of the project and come back in.
		if back := p.relative(path.Join(canonical(p.Roots[0]), name), dir); !isAbsolute(back) {
			return back
		}
		return name
	}
	for _, root := range p.Roots {
		if inside, ok := strings.CutPrefix(canonical(name), strings.TrimSuffix(canonical(strings.ReplaceAll(root, `\`, "/")), "/")+"/"); ok {
			return inside
		}
	}
	for _, root := range p.Roots {
		top, nested := strings.CutSuffix(canonical(root), path.Clean("/"+p.Prefix))
		if relative, err := filepath.Rel(root, name); nested && err == nil && strings.HasPrefix(name, top+"/") {
			return filepath.ToSlash(relative)
		}
	}
	return name
}

func isAbsolute(name string) bool { return strings.HasPrefix(name, "/") || drive.MatchString(name) }

// canonical cleans an absolute path, and spells a drive as /c:.
func canonical(name string) string {
	if match := drive.FindStringSubmatch(name); match != nil {
		name = "/" + strings.ToLower(match[1]) + ":/" + name[len(match[0]):]
	}
	return path.Clean("/" + name)
}

// AdoptRoot recognises a report that was made on another machine, and returns the project's folder
// there. That takes a report with no path in the project, and a folder that does not exist here.
func (p *Project) AdoptRoot(diagnostics []parse.Diagnostic) string {
	votes := map[string]int{}
	counted := map[string]bool{"": true}
	for _, d := range diagnostics {
		if counted[d.Path] {
			continue
		}
		counted[d.Path] = true
		if _, known := p.Path(d.Path, "."); known {
			return ""
		}
		for _, root := range p.possibleRoots(d.Path) {
			votes[root]++
		}
	}
	best := ""
	for root, count := range votes {
		if count > votes[best] || count == votes[best] && root < best {
			best = root
		}
	}
	if _, err := os.Stat(best); best == "" || err == nil {
		return ""
	}
	p.Roots, p.paths = append(p.Roots, best), nil
	return best
}

func (p *Project) possibleRoots(written string) []string {
	var roots []string
	for _, name := range spellings(written) {
		if !isAbsolute(name) {
			continue
		}
		name = canonical(name)
		for i := 1; i < len(name); i++ {
			if name[i] == '/' && p.Mode(name[i+1:]) != 0 && !slices.Contains(roots, name[:i]) {
				roots = append(roots, name[:i])
			}
		}
	}
	return roots
}
