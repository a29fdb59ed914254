// Package codetools gives a model ten tools to read, search, edit and check a project.
//
// Edits go to an overlay in memory, over a git tree: no tool touches the file system, and nothing
// that the tree lacks, such as an ignored .env, can be read.
package codetools

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/textdiff"
)

// A Runner runs checks or tests on the project with the edits made. The path is a file or folder
// of the project, or "" if the model named none. What it reports is advice, never evidence.
type Runner func(ctx context.Context, edits git.Edits, path string) (output string, passed bool)

// A Project is what the tools work on.
type Project struct {
	Files              *git.Files
	RunCheck, RunTests Runner
	// Embeddings serves semantic search. With none, search ranks by identifiers.
	Embeddings *Embeddings
}

// A Task is the context of the tools, which the model cannot set.
type Task struct {
	ID       string
	Findings []finding.Finding
	// Verify returns why the edits cannot be accepted, or "". It is called by complete.
	Verify func(git.Edits) (refusal string)
}

// A Session holds one task's edits. It is for one goroutine at a time.
type Session struct {
	project Project
	task    Task

	edits    git.Edits
	examined map[string]bool
	loaded   []string
	ending   Ending
	// turn is the reply whose calls are running, and origins its numbering of the files it edited.
	turn    int
	origins map[string]origins
}

// New starts a session with no edits.
func New(project Project, task Task) *Session {
	s := &Session{project: project, task: task, edits: git.Edits{}, examined: map[string]bool{}, origins: map[string]origins{}}
	for _, f := range task.Findings {
		s.examined[f.Path] = true
	}
	return s
}

// Edits returns the files that differ from the project's.
func (s *Session) Edits() git.Edits { return maps.Clone(s.edits) }

// Examined returns the files that the model was shown, read or edited, sorted.
func (s *Session) Examined() []string { return slices.Sorted(maps.Keys(s.examined)) }

// Ending returns what the model said when it last ended the task.
func (s *Session) Ending() Ending { return s.ending }

// Rebase moves the edits onto a newer tree. It drops, and returns, the files whose edits collide.
func (s *Session) Rebase(files *git.Files) (dropped []string) {
	old, edits := s.project.Files, s.edits
	s.project.Files, s.edits = files, git.Edits{}
	clear(s.origins)
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		// A file that a tree lacks reads as empty, which is the right base for a merge.
		base, _ := old.Read(name)
		theirs, _ := files.Read(name)
		merged, ok := edits[name], true
		if !bytes.Equal(base, theirs) {
			merged, ok = merge(base, edits[name], theirs)
		}
		if !ok || old.Mode(name) != 0 && files.Mode(name) == 0 {
			dropped = append(dropped, name)
			continue
		}
		s.store(name, merged)
	}
	return dropped
}

// merge is textdiff.Merge, but lets lines be added where the other side's change starts, as two helpers are.
func merge(base, ours, theirs []byte) ([]byte, bool) {
	own, others := textdiff.Edits("", base, ours), textdiff.Edits("", base, theirs)
	for i, other := range others {
		n := slices.IndexFunc(own, func(e textdiff.Edit) bool { return e.Start == other.Start && e != other })
		switch {
		case n < 0:
			continue
		case other.End == other.Start:
			own[n].Text = other.Text + own[n].Text
		case own[n].End == own[n].Start:
			own[n].End, own[n].Text = other.End, own[n].Text+other.Text
		default:
			return nil, false
		}
		others[i] = own[n]
	}
	return textdiff.Apply(base, append(own, others...))
}

// Revise gives an edited file other content, in the model's stead.
func (s *Session) Revise(name string, content []byte) {
	clear(s.origins)
	s.store(name, content)
}

// store keeps only real changes, so that an edit and its undoing add up to no edit.
func (s *Session) store(name string, content []byte) {
	if original, err := s.project.Files.Read(name); err == nil && bytes.Equal(original, content) {
		delete(s.edits, name)
		return
	}
	s.edits[name] = append([]byte{}, content...) // Nil would delete the file.
}

func (s *Session) beginTurn(turn int) {
	if turn == 0 || turn != s.turn {
		clear(s.origins)
	}
	s.turn = turn
}
