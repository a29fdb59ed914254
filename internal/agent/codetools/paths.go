package codetools

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

const (
	maxSymlinkHops = 8
	maxPathBytes   = 1024
	maxNameBytes   = 255
)

var (
	absolute = regexp.MustCompile(`^(/|~(/|$)|[A-Za-z]:(/|$))`)
	// gitFolder matches the spellings that some file system takes for .git.
	gitFolder = regexp.MustCompile(`(?i)^(\.git|git~1)[. ]*(:.*)?$`)
)

// resolve returns the clean path, inside the project, that a model's path stands for. It follows
// symlinks that stay inside. The path need not exist.
func (s *Session) resolve(given string) (string, error) {
	name := given
	if !s.exists(name) {
		name = strings.ReplaceAll(strings.TrimSpace(name), `\`, "/")
	}
	switch {
	case name == "":
		return "", errors.New("path is required")
	case len(name) > maxPathBytes || strings.ContainsFunc(name, unicode.IsControl):
		return "", fmt.Errorf("%q is not a usable path", text.Clip(given, 80))
	}
	for hop := range maxSymlinkHops {
		if name = path.Clean(name); absolute.MatchString(name) || name == ".." || strings.HasPrefix(name, "../") {
			if hop > 0 {
				return "", fmt.Errorf("%s leads outside the project through a symlink", given)
			}
			return "", fmt.Errorf("%s is outside the project; paths are relative to the project's folder", given)
		}
		next, err := s.followFirstSymlink(name)
		if err != nil || next == "" {
			return name, err
		}
		name = next
	}
	return "", fmt.Errorf("%s leads through too many symlinks", given)
}

// followFirstSymlink checks each part of a clean path. It returns "" if none is a symlink.
func (s *Session) followFirstSymlink(name string) (string, error) {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		prefix := path.Join(parts[:i+1]...)
		switch mode := s.project.Files.Mode(prefix); {
		case gitFolder.MatchString(strings.Map(dropInvisible, part)):
			return "", fmt.Errorf("%s is git's own, and outside the project", name)
		case len(part) > maxNameBytes:
			return "", fmt.Errorf("%q is not a usable path", text.Clip(name, 80))
		case mode == git.ModeSubmodule:
			return "", fmt.Errorf("%s is a submodule, and outside the project", prefix)
		case mode == git.ModeSymlink:
			target, err := s.project.Files.Read(prefix)
			if err != nil || absolute.Match(target) {
				return string(target), err
			}
			return path.Join(path.Dir(prefix), string(target), path.Join(parts[i+1:]...)), nil
		case i < len(parts)-1 && s.exists(prefix):
			return "", fmt.Errorf("%s is a file, not a folder", prefix)
		}
	}
	return "", nil
}

// dropInvisible removes the characters that HFS+ ignores in a name.
func dropInvisible(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}

func (s *Session) exists(name string) bool {
	return s.edits[name] != nil || s.project.Files.Mode(name) != 0
}

func (s *Session) isFolder(name string) bool {
	for edited := range s.edits {
		if strings.HasPrefix(edited, name+"/") {
			return true
		}
	}
	return s.project.Files.IsDir(name)
}

// created lists the files that the task has added.
func (s *Session) created() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.edits)), func(name string) bool { return s.project.Files.Mode(name) != 0 })
}

func (s *Session) paths() []string { return slices.Concat(s.project.Files.Paths(), s.created()) }

// notAFile says what is at a path instead of a file, and what the model may have meant.
func (s *Session) notAFile(name string) error {
	const maxListed = 1500
	var names []string
	if s.isFolder(name) {
		for _, other := range s.paths() {
			if inside, ok := strings.CutPrefix(other, strings.TrimPrefix(name+"/", "./")); ok {
				names = append(names, strings.SplitAfter(inside, "/")[0])
			}
		}
		return fmt.Errorf("%s is a folder, not a file; it holds %s", name, text.Clip(strings.Join(slices.Compact(names), " "), maxListed))
	}
	for _, other := range s.paths() {
		if strings.EqualFold(path.Base(other), path.Base(name)) && len(names) < 3 {
			names = append(names, other)
		}
	}
	if names != nil {
		return fmt.Errorf("file not found: %s; did you mean %s?", name, strings.Join(names, " or "))
	}
	return fmt.Errorf("file not found: %s", name)
}
