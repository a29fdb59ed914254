package git

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Edits maps paths to their new content. A nil content deletes the file; an
// empty one that is not nil leaves it empty.
type Edits map[string][]byte

// scratchRef exists only in fast-import's memory.
const scratchRef = "refs/pawl/scratch"

// Write returns the tree that edits make of base. A file keeps its mode.
func (r *Repo) Write(ctx context.Context, base Tree, edits Edits) (Tree, error) {
	root, err := r.objects.tree(ctx, base)
	if err != nil || len(edits) == 0 {
		return base, err
	}
	edited := Edits{}
	for name, content := range edits {
		if path.IsAbs(name) {
			return "", fmt.Errorf("cannot write %q: the path must be relative to the project", name)
		}
		edited[r.FromTop(name)] = content
	}

	if err := r.learnFilters(ctx, func() []string { return slices.Collect(maps.Keys(edited)) }); err != nil {
		return "", err
	}

	var deletions, writes bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(edited)) {
		content, old := edited[name], root.find(name)
		if content == nil {
			if old.IsBlob() {
				fmt.Fprintf(&deletions, "D %s\n", quotePath(name))
			}
			continue
		}
		if problem := obstacle(root, edited, name); problem != "" {
			return "", fmt.Errorf("cannot write %q: %s", r.fromProject(name), problem)
		}
		// A new file is in the user's form, whatever its kind.
		cleaned := r.Smudges(name, old) || !old.IsBlob() && r.hasFilter(name)
		if !old.IsBlob() {
			old.Mode = ModeFile
		}
		if cleaned {
			id, err := r.clean(ctx, name, content)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&writes, "M %o %s %s\n", old.Mode, id, quotePath(name))
			continue
		}
		fmt.Fprintf(&writes, "M %o inline %s\ndata %d\n%s\n", old.Mode, quotePath(name), len(content), content)
	}
	return r.importTree(ctx, base, append(deletions.Bytes(), writes.Bytes()...))
}

// importTree applies fast-import's file commands to base, in one process for any number of files.
func (r *Repo) importTree(ctx context.Context, base Tree, commands []byte) (Tree, error) {
	// Resetting the ref keeps it from being written.
	script := fmt.Appendf(nil, "commit %[1]s\ncommitter pawl <> 0 +0000\ndata 0\nM 040000 %[2]s \"\"\n%[3]sls \"\"\n\nreset %[1]s\n\ndone\n",
		scratchRef, base, commands)
	out, err := r.Git(ctx, script, "fast-import", "--quiet", "--done")
	if err != nil {
		return "", err
	}
	fields := strings.Fields(string(out))
	if len(fields) < 3 {
		return Tree(r.emptyTree(ctx)), ctx.Err()
	}
	return Tree(fields[2]), nil
}

func (r *Repo) emptyTree(ctx context.Context) string {
	id, _ := r.gitLine(ctx, "mktree")
	return id
}

// obstacle says why no file can be written at name. Git would silently replace whatever is in the way.
func obstacle(root *Folder, edits Edits, name string) string {
	if slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return !safeName(part) }) {
		return "it is not a file of the repository"
	}
	deleted := func(name string) bool {
		content, ok := edits[name]
		return ok && content == nil && root.find(name).IsBlob()
	}
	old := root.find(name)
	occupied := old.Mode == ModeSubmodule
	old.Sub.walk(name+"/", func(inner string, _ Entry) { occupied = occupied || !deleted(inner) })
	if occupied {
		return "it is a folder"
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		mode := root.find(dir).Mode
		if edits[dir] != nil || mode != 0 && mode != modeFolder && !deleted(dir) {
			return fmt.Sprintf("%q is a file, symlink or submodule", path.Base(dir))
		}
	}
	return ""
}

var pathEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func quotePath(name string) string { return `"` + pathEscapes.Replace(name) + `"` }
