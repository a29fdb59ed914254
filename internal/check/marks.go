package check

import (
	"bytes"
	"path"
	"slices"

	"github.com/pawl/pawl/internal/check/mark"
	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/git"
)

// A Markable is a check whose findings pawl can hide one by one, in the tool's own way.
type Markable struct {
	Check, Dir string
	Sources    preset.Sources
	// Forms are the ways to do so, the narrowest first.
	Forms []*mark.Form
}

// Reads reports whether a file is one of the check's.
func (m Markable) Reads(files *git.Files, name string) bool {
	return preset.Within(m.Dir, name) && m.Sources.Has(files, name)
}

// FormsFor returns the forms that can hide a finding in one of its files.
func (m Markable) FormsFor(files *git.Files, name string) []*mark.Form {
	return slices.DeleteFunc(slices.Clone(m.Forms), func(form *mark.Form) bool {
		for base, words := range form.NotBelow {
			for dir := path.Dir(name); dir != m.Dir && dir != "."; dir = path.Dir(dir) {
				if content, _ := files.Read(path.Join(dir, base)); bytes.Contains(content, []byte(words)) {
					return true
				}
			}
		}
		return false
	})
}

// Markables lists the checks that have marks.
func (s *Suite) Markables() []Markable {
	var all []Markable
	for _, c := range s.checks {
		listed := func(m Markable) bool { return m.Check == c.name && m.Dir == c.dir }
		if c.linter != nil && len(c.linter.Marks) > 0 && !slices.ContainsFunc(all, listed) {
			all = append(all, Markable{c.name, c.dir, c.linter.Sources, c.linter.Marks})
		}
	}
	return all
}

// Retext returns a file with what change makes of its text, saved with the line ends and the byte order mark that it had.
// A file in UTF-16 stays as it is.
func Retext(content []byte, change func(text string) string) []byte {
	before := string(plain(content))
	if !isPlainText(content) {
		return content
	}
	if after := change(before); after != before {
		return likeOriginal(content, []byte(after))
	}
	return content
}
