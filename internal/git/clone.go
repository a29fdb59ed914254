package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Clone clones one branch, or the default one, into a new folder. No transport may run a command.
func Clone(ctx context.Context, url, branch, dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	args := []string{"clone", "--quiet", "--single-branch", "--no-tags", "--origin=origin"}
	if branch != "" {
		args = append(args, "--branch="+branch)
	}
	_, err := runGit(ctx, gitCall{dir: filepath.Dir(dir), args: append(args, "--", url, dir), env: []string{"GIT_ALLOW_PROTOCOL=file:git:http:https:ssh"}})
	return err
}

// Disown makes a clone of pawl's own look untouched after a tool has worked in it: tracked files are
// put back, and new ones are ignored.
func (r *Repo) Disown(ctx context.Context) error {
	if _, err := r.Git(ctx, nil, "reset", "--quiet", "--hard"); err != nil {
		return err
	}
	untracked, err := r.Git(ctx, nil, "ls-files", "-z", "--others", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	var patterns strings.Builder
	for _, name := range records(untracked) {
		patterns.WriteString("/" + literal.Replace(name) + "\n")
	}
	info := filepath.Join(r.Top, ".git", "info")
	if err := os.MkdirAll(info, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(info, "exclude"), []byte(patterns.String()), 0o644)
}
