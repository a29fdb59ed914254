package codetools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/vendored"
)

const (
	defaultResults = 20
	maxResults     = 100
	maxRowBytes    = 160
)

type searchArguments struct {
	Pattern     string `json:"pattern"`
	SearchType  string `json:"search_type"`
	FilePattern string `json:"file_pattern"`
	MaxResults  int    `json:"max_results"`
}

func (s *Session) searchCode(ctx context.Context, a searchArguments) (agent.Result, error) {
	glob := path.Clean(strings.TrimSpace(a.FilePattern))
	switch {
	case a.Pattern == "":
		return agent.Result{}, errors.New("pattern is required")
	case a.MaxResults < 0:
		return agent.Result{}, errors.New("max_results must be positive")
	case absolute.MatchString(glob) || strings.HasPrefix(glob+"/", "../"):
		return agent.Result{}, fmt.Errorf("file_pattern %s is outside the project", a.FilePattern)
	case !doublestar.ValidatePattern(glob):
		return agent.Result{}, fmt.Errorf("file_pattern %q is not a glob such as **/*.go", a.FilePattern)
	}
	switch documents := s.documents(ctx, glob); strings.ToLower(a.SearchType) {
	case "", "regex":
		return searchRegex(documents, a.Pattern, min(cmp.Or(a.MaxResults, defaultResults), maxResults))
	case "semantic":
		return s.searchMeaning(ctx, documents, a.Pattern, min(cmp.Or(a.MaxResults, defaultPassages), maxResults)), nil
	}
	return agent.Result{}, fmt.Errorf("search_type %q is neither regex nor semantic", a.SearchType)
}

// documents yields the text files that a glob selects, with the task's edits.
func (s *Session) documents(ctx context.Context, glob string) iter.Seq[*document] {
	return func(yield func(*document) bool) {
		for _, name := range s.paths() {
			if !selects(glob, name) || s.project.Files.Mode(name) == git.ModeSymlink {
				continue
			}
			// Binary and huge files fail to open, and are passed over.
			if d, err := s.document(name); ctx.Err() != nil || err == nil && !yield(d) {
				return
			}
		}
	}
}

// selects matches a glob against a path, its folders, or its last part if the glob has but one.
func selects(glob, name string) bool {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		// Dependencies are searched only when file_pattern names them.
		if vendored.IsFolder(folder) && !strings.Contains(glob, folder) {
			return false
		}
	}
	return glob == "." || glob == name || doublestar.MatchUnvalidated(glob, name) ||
		doublestar.MatchUnvalidated(glob+"/**", name) || doublestar.MatchUnvalidated(glob, path.Base(name))
}

func searchRegex(documents iter.Seq[*document], pattern string, limit int) (agent.Result, error) {
	if _, err := regexp.Compile(pattern); err != nil {
		return agent.Result{}, fmt.Errorf("bad regex (RE2 syntax; escape a literal bracket with a backslash): %s", text.Clip(err.Error(), 300))
	}
	matcher, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return agent.Result{}, err
	}
	var found rows
	for d := range documents {
		for i, line := range d.lines {
			line = strings.TrimSuffix(line, "\n")
			at := matcher.FindStringIndex(line)
			if at != nil && (len(found.rows) == limit || !found.add("%s:%d: %s", d.path, i+1, excerpt(line, at[0]))) {
				return agent.Succeed("the first %s; there are more, so narrow the pattern or file_pattern%s", text.Count(len(found.rows), "match"), found), nil
			}
		}
	}
	return agent.Succeed("%s%s", text.Count(len(found.rows), "match"), found), nil
}

// excerpt shortens a line, keeping the byte at a position in sight.
func excerpt(line string, position int) string {
	if len(line) > maxRowBytes && position > maxRowBytes/2 {
		line = "…" + strings.ToValidUTF8(line[position-maxRowBytes/2:], "")
	}
	return text.Clip(strings.TrimSpace(line), maxRowBytes)
}

// rows are search results that fit in one tool result.
type rows struct {
	rows []string
	size int
}

func (r *rows) add(format string, args ...any) bool {
	row := "\n" + fmt.Sprintf(format, args...)
	if r.size += agent.WireSize(row); r.size > maxResultBytes {
		return false
	}
	r.rows = append(r.rows, row)
	return true
}

func (r rows) String() string { return strings.Join(r.rows, "") }
