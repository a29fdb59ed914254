package codetools

import (
	"path"
	"regexp"

	"github.com/pawl/pawl/internal/source"
)

// A manifest states the oldest version of a language that a project supports.
type manifest struct {
	name    string
	version *regexp.Regexp
}

var manifests = map[source.Language][]manifest{
	source.Go: {{"go.mod", regexp.MustCompile(`(?m)^go \d[\w.]*`)}},
	source.Python: {
		{"pyproject.toml", regexp.MustCompile(`(?m)^(requires-)?python\s*=\s*["'][^"'\n]{1,60}["']`)},
		{"setup.cfg", regexp.MustCompile(`(?m)^python_requires\s*=[^\r\n]{1,60}`)},
		{"setup.py", regexp.MustCompile(`python_requires\s*=\s*["'][^"'\n]{1,60}["']`)},
	},
	source.JavaScript: {{"package.json", regexp.MustCompile(`"node"\s*:\s*"[>^~=\d][^"\n]{0,60}"`)}},
	source.Rust:       {{"Cargo.toml", regexp.MustCompile(`(?m)^rust-version\s*=\s*"[^"\n]{1,20}"`)}},
}

// oldestVersion quotes what the nearest manifest says of the versions that a file must run on, or is "".
func (o *Outline) oldestVersion(name string) string {
	for folder := path.Dir(name); ; folder = path.Dir(folder) {
		for _, m := range manifests[o.file(name).Language] {
			if stated := m.version.Find(o.content(path.Join(folder, m.name))); stated != nil {
				return "\n\n" + m.name + " says: " + string(stated)
			}
		}
		if folder == path.Dir(folder) {
			return ""
		}
	}
}
