package answer

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// SamplePath stands in the prompt's example of a file, so that an echo of the example is no file.
const SamplePath = "path/from/the/project/root.ext"

var (
	comment = regexp.MustCompile(`^(?://+|#|--|;+|%|'|(?i:rem) )\s*(.*)$` +
		`|^(?:/\*+|<!--|\{#|\(\*)\s*(.*?)\s*(?:\*/|-->|#\}|\*\))$`)
	label = regexp.MustCompile(`(?i)^(file|filename|filepath|path|delete):\s+`)
	// A name has an extension that starts with a letter, and none of the marks of code or prose.
	fileName   = regexp.MustCompile(`^[^"'<>|?*=;,!:]*\.\pL[\pL\pN_+-]*$`)
	bareName   = regexp.MustCompile(`^(?:[\pL\pN_.~-]*/)+[\pL\pN_.-]+$|^(?:[A-Z]\w*file|LICENSE|README|NOTICE)$`)
	driveOrUNC = regexp.MustCompile(`^(?:[A-Za-z]:)?/+`)
)

// parseHeading reads the first line of a block. It fails for a path that may not be written.
func parseHeading(line string, exists func(string) bool) (file File, ok bool, err error) {
	match := comment.FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return File{}, false, nil
	}
	written := match[1] + match[2]
	labelled := label.FindString(written)
	written = strings.Trim(strings.TrimPrefix(written, labelled), "`")
	file = File{
		Path:   strings.TrimPrefix(strings.ReplaceAll(written, `\`, "/"), "./"),
		Delete: strings.HasPrefix(strings.ToLower(labelled), "delete"),
	}
	if !looksLikePath(file.Path) && !exists(file.Path) && (labelled == "" || file.Delete || file.Path == "") {
		return File{}, false, nil
	}
	return file, true, CheckPath(file.Path, exists)
}

// pathIn returns the path that a line before an edit names: all that it says, or in prose the one
// file of the project that it mentions.
func pathIn(line string, isCode bool, exists func(string) bool) string {
	bare := strings.Trim(line, " \t#*`:/<!->")
	bare = strings.Trim(strings.TrimPrefix(bare, label.FindString(bare)), " *`")
	if strings.HasPrefix(strings.TrimSpace(line), "/") && !strings.HasPrefix(strings.TrimSpace(line), "//") {
		bare = strings.TrimSpace(line) // An absolute path must not pass for one in the project.
	}
	bare = strings.TrimPrefix(strings.ReplaceAll(bare, `\`, "/"), "./")
	if exists(bare) || looksLikePath(bare) && !strings.Contains(bare, " ") {
		return bare
	}
	var named []string
	for _, w := range strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t`*\"'():,=", c) }) {
		if w = strings.TrimRight(w, "."); !isCode && exists(w) && !slices.Contains(named, w) {
			named = append(named, w)
		}
	}
	if len(named) != 1 {
		return ""
	}
	return named[0]
}

func looksLikePath(written string) bool {
	written = driveOrUNC.ReplaceAllString(written, "/")
	first, _, _ := strings.Cut(written, "/")
	if strings.ContainsFunc(first, unicode.IsSpace) {
		return false
	}
	return fileName.MatchString(written) || bareName.MatchString(written)
}

// CheckPath says why an answer may not write to a path, if it may not.
func CheckPath(file string, exists func(string) bool) error {
	segments := strings.Split(file, "/")
	switch {
	case driveOrUNC.MatchString(file), slices.Contains(segments, ".."), segments[0] == "~":
		return fmt.Errorf("the path %q leads outside the project", file)
	case slices.Contains(segments, ""), slices.Contains(segments, "."), strings.ContainsFunc(file, unicode.IsControl):
		return fmt.Errorf("%q is not a plain path", file)
	case slices.ContainsFunc(segments, func(segment string) bool { return strings.EqualFold(segment, ".git") }):
		return fmt.Errorf("the path %q is git's own", file)
	case strings.HasPrefix(path.Base(file), ".") && !exists(file):
		return fmt.Errorf("%q would be a new hidden file, which a build does not add", file)
	}
	return nil
}
