package git

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// filters knows which source files git stores in another form than the user sees, as git-crypt has it.
// Those are read through their smudge filter, since no tool could work on what is stored, and written
// through their clean filter. Any other file stays as stored, as it may be sealed for being secret.
type filters struct {
	mu      sync.Mutex
	drivers []string          // nil until git has been asked
	applies map[string]bool   // by path from the top
	smudged map[string][]byte // by id and path
}

// learnFilters asks git about the paths that list gives, if the user has set any filter up.
func (r *Repo) learnFilters(ctx context.Context, list func() []string) error {
	f := &r.filters
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.drivers == nil {
		// It exits 1 if there is none.
		out, _ := r.Git(ctx, nil, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(smudge|process)$`)
		if err := ctx.Err(); err != nil {
			return err
		}
		f.drivers, f.applies, f.smudged = []string{}, map[string]bool{}, map[string][]byte{}
		for _, key := range records(out) {
			// A smudge by Git LFS would download; LargeFile has what is here already.
			if driver := key[len("filter."):strings.LastIndexByte(key, '.')]; driver != "lfs" {
				f.drivers = append(f.drivers, driver)
			}
		}
	}
	if len(f.drivers) == 0 {
		return nil
	}
	names := slices.DeleteFunc(list(), func(name string) bool {
		_, known := f.applies[name]
		return known
	})
	if len(names) == 0 {
		return nil
	}
	out, err := r.Git(ctx, joinRecords(names), "check-attr", "-z", "--stdin", "filter")
	for answer := range slices.Chunk(strings.Split(string(out), "\x00"), 3) { // path, attribute, value
		if len(answer) == 3 {
			f.applies[answer[0]] = slices.Contains(f.drivers, answer[2])
		}
	}
	return err
}

// hasFilter reports whether one of the user's filters applies to a path that learnFilters was given.
func (r *Repo) hasFilter(name string) bool {
	r.filters.mu.Lock()
	defer r.filters.mu.Unlock()
	return r.filters.applies[name]
}

// Smudges reports whether Content gives a file in another form than git stores. The path is from the top.
func (r *Repo) Smudges(name string, e Entry) bool {
	return e.IsBlob() && e.Mode != ModeSymlink && r.hasFilter(name) && HasSourceName(name)
}

// Content returns what an entry of a tree holds, as pawl works on it. The path is from the top.
func (r *Repo) Content(name string, e Entry) ([]byte, error) {
	switch {
	case e.Mode == 0:
		return nil, nil
	case e.Mode == ModeSubmodule:
		return []byte(e.ID), nil
	case !r.Smudges(name, e):
		return r.objects.blob(e.ID)
	}
	r.filters.mu.Lock()
	defer r.filters.mu.Unlock()
	content, ok := r.filters.smudged[e.ID+name]
	if !ok {
		var err error
		// Like the other reads of objects, it serves every caller.
		if content, err = r.asOnDisk(context.Background(), name, e); err != nil {
			return nil, fmt.Errorf("git's filter cannot read %s: %w", r.fromProject(name), err)
		}
		r.filters.smudged[e.ID+name] = content
	}
	return bytes.Clone(content), nil
}

// asOnDisk returns a file as git would check it out.
func (r *Repo) asOnDisk(ctx context.Context, name string, e Entry) ([]byte, error) {
	if e.Mode == 0 {
		return nil, nil
	}
	content, err := r.Git(ctx, nil, "cat-file", "--filters", "--path="+name, e.ID)
	return append([]byte{}, content...), err
}

// clean stores content as `git add` would at that path, and returns its id.
func (r *Repo) clean(ctx context.Context, name string, content []byte) (string, error) {
	// Git would store the content as it is if a filter that is not required fails.
	var args []string
	for _, driver := range r.filters.drivers {
		args = append(args, "-c", "filter."+driver+".required=true")
	}
	id, err := r.Git(ctx, content, append(args, "hash-object", "-w", "--stdin", "--path="+name)...)
	if err != nil {
		return "", fmt.Errorf("git's filter cannot store %s: %w", r.fromProject(name), err)
	}
	return strings.TrimSpace(string(id)), nil
}
