package build

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/answer"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// extract returns the tree that a response makes of the code so far, or fails with unusable.
func (j *job) extract(ctx context.Context, hash string) (git.Tree, error) {
	response, err := j.folder.text(hash)
	if err != nil {
		return "", err
	}
	current, err := j.Repo.Files(ctx, j.code())
	if err != nil {
		return "", err
	}
	files, err := answer.Files(response, func(path string) bool { return current.Mode(path) != 0 || j.Visit.Draft.Exact[path] != "" })
	if err != nil {
		return "", unusable(err.Error())
	}
	edits, err := j.editsOf(files, current)
	if err != nil {
		return "", err
	}
	if !j.Visit.Draft.Stands && !slices.ContainsFunc(files, func(f answer.File) bool { return !f.IsWhole() || f.Content != "" }) {
		return "", unusable("the answer holds no files: give a diff, SEARCH and REPLACE blocks, " +
			"or a fenced block whose first line is a comment with only the file's path")
	}
	tree, err := j.Repo.Write(ctx, j.code(), edits)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", unusable(err.Error())
	case tree == j.settings.Snapshot.Tree:
		return "", unusable("the answer leaves the project as it was")
	}
	return tree, nil
}

// editsOf takes the parts of an answer in order, each on top of those before.
func (j *job) editsOf(files []answer.File, current *git.Files) (edits git.Edits, err error) {
	edits = git.Edits{}
	for _, file := range files {
		old, isEdited := edits[file.Source()]
		if !isEdited {
			old, _ = current.Read(file.Source()) // A new file has none.
		}
		switch edits[file.Source()] = nil; {
		case file.Delete:
		case file.IsWhole():
			if edits[file.Path], err = j.bytesOf(file, old); err != nil {
				return nil, err
			}
		default:
			if edits[file.Path], err = file.Edit(old); err != nil {
				return nil, unusable(err.Error())
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		if old, missing := current.Read(name); missing == nil {
			if err := answer.CheckWhole(name, text.Decode(old), text.Decode(edits[name])); err != nil {
				return nil, unusable(err.Error())
			}
		}
	}
	return edits, nil
}

// bytesOf returns what a whole block stands for: a tool's exact edit, or else its text saved as the file was.
func (j *job) bytesOf(file answer.File, old []byte) ([]byte, error) {
	if hash := j.Visit.Draft.Exact[file.Path]; hash != "" {
		exact, err := j.folder.blob(hash)
		if err != nil || answer.Trimmed(text.Decode(exact)) == file.Content {
			return append([]byte{}, exact...), err
		}
	}
	if file.Content == "" && !isBlank(old) {
		return nil, unusable(fmt.Sprintf("the block for %s is empty: write the whole file, or delete: before its path to remove it", file.Path))
	}
	if answer.Trimmed(text.Decode(old)) == file.Content {
		return append([]byte{}, old...), nil
	}
	content := file.Content
	if crlf := bytes.Count(old, []byte("\r\n")); 2*crlf > bytes.Count(old, []byte("\n")) {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	if bytes.HasPrefix(old, []byte("\ufeff")) {
		content = "\ufeff" + content
	}
	return []byte(content), nil
}
