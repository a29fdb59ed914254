package fix

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/fix/owners"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// A Split says what the fixes of one part have in common.
type Split string

// The ways to split a run.
const (
	ByOwner Split = "owner"
	ByRule  Split = "rule"
	ByDir   Split = "dir"
)

// Splits lists them.
var Splits = []Split{ByOwner, ByRule, ByDir}

// Check fails if a project cannot be split this way.
func (s Split) Check(files *git.Files) error {
	_, err := s.namer(files)
	return err
}

// series is the same for split runs that were asked the same, so that the parts of one take the place of the other's.
func (o Options) series() string {
	if o.Split == "" {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %v", []any{o.Split, o.Paths, o.Findings, o.Rules, o.Enable, o.Severity, o.Model, o.MinEvidence},
		[]any{o.Adopt, o.Limit, o.UnsafeEdits}))
	return fmt.Sprintf("%x", sum[:4])
}

// namer returns the function that names the part for a rule's edit to a file.
func (s Split) namer(files *git.Files) (func(rule, file string) string, error) {
	switch s {
	case ByOwner:
		codeowners, err := readOwners(files)
		return byFile(func(file string) string {
			if names := codeowners.Of(path.Join(files.Prefix(), file)); len(names) > 0 {
				return strings.Join(names, " ")
			}
			return "unowned"
		}), err
	case ByDir:
		return byFile(func(file string) string { return folderOf(files, file) }), nil
	}
	return func(rule, _ string) string { return rule }, nil
}

func byFile(name func(file string) string) func(rule, file string) string {
	known := map[string]string{}
	return func(_, file string) string {
		if known[file] == "" {
			known[file] = name(file)
		}
		return known[file]
	}
}

func readOwners(files *git.Files) (owners.File, error) {
	top := ""
	if files.Prefix() != "." {
		top = strings.Repeat("../", strings.Count(files.Prefix(), "/")+1)
	}
	for _, place := range owners.Places {
		switch {
		case files.Mode(top+place) == 0 || files.IsDir(top+place):
		case files.Size(top+place) >= owners.MaxBytes:
			return nil, failure.Usage("GitHub ignores %s, which is over 3 MB", place).Try("shorten it, or use --split dir")
		default:
			content, err := files.Read(top + place)
			return owners.Parse(text.Decode(content)), err
		}
	}
	return nil, failure.Usage("--split owner needs a CODEOWNERS file, at the top of the repository or in .github or docs").
		Try("add one, or use --split dir")
}

// folderOf returns the topmost folder on a file's path that holds files of its kind, so that one like src or
// packages, which only holds other folders, makes no part. It does not depend on what is fixed, so reruns agree.
func folderOf(files *git.Files, file string) string {
	for _, folder := range slices.Backward(folders(file)) {
		if slices.ContainsFunc(files.List(folder), func(name string) bool {
			return path.Ext(name) == path.Ext(file) && !files.IsDir(path.Join(folder, name))
		}) {
			return folder
		}
	}
	return path.Dir(file)
}

var unfitForBranch = regexp.MustCompile(`[^a-z0-9]+`)

const maxSuffixBytes = 60

// suffixOf returns what a part's branch adds to the name of the run's, which is none of those that are taken.
func suffixOf(name string, taken map[string]bool) string {
	if name == "." {
		name = "top"
	}
	suffix := "-" + strings.Trim(unfitForBranch.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if suffix == "-" || len(suffix) > maxSuffixBytes || taken[suffix] {
		sum := sha256.Sum256([]byte(name))
		suffix = fmt.Sprintf("%s-%x", strings.TrimSuffix(suffix[:min(len(suffix), maxSuffixBytes)], "-"), sum[:3])
	}
	taken[suffix] = true
	return suffix
}
