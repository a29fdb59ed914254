// Package equiv asks each language's own compiler whether a patch leaves the same program.
//
// Some compilers take one file at a time, and are shown each patch alone (files.go). The others take
// a whole package, once a side, and a patch answers for the declarations that it touches (units.go).
// Comments are not judged here: compilers drop them.
package equiv

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

// timeout bounds one start of a compiler.
const timeout = 5 * time.Minute

// A compiler judges the files of one language.
type compiler interface {
	reads(change git.Change) bool
	// judge lowers the answer of each patch that changes the program in these files.
	judge(ctx context.Context, job *Job, files []*file, answers []Answer) error
}

var compilers = []compiler{goCompiler, pythonCompiler, javaScriptCompiler, rustCompiler, javaCompiler, shellCompiler}

// A Job is a change, shared out among patches.
type Job struct {
	Trees   [2]*git.Files
	Changes []git.Change
	// Pieces holds each patch's share of the changes. A piece may belong to several patches.
	Pieces [][]Piece
	Pool   *checkout.Pool
	// LowerJSX compares JSX as the calls that it becomes, where a comment in braces is no child. Else it is text.
	LowerJSX bool
}

// A Piece is some changed lines of the file at Job.Changes[Change].
type Piece struct {
	Change int
	textdiff.Hunk
}

// Stretch returns the piece's lines on one side. It has none where that side only has a gap.
func (p Piece) Stretch(changes []git.Change, side textdiff.Side) textdiff.Stretch {
	change := changes[p.Change]
	if side == textdiff.Old {
		return textdiff.Stretch{Side: side, Path: cmp.Or(change.OldPath, change.Path), First: p.OldStart + 1, Last: p.OldEnd}
	}
	return textdiff.Stretch{Side: side, Path: change.Path, First: p.NewStart + 1, Last: p.NewEnd}
}

// An Answer is the compilers' word on one patch.
type Answer struct {
	Same bool
	// Unknown says why the compiler could not tell, where the program may yet be the same.
	Unknown string
	// Retyped means that types or annotations changed, which the compiler erased.
	Retyped bool
}

func (a *Answer) differs() { a.Same = false }

func (a *Answer) cannotTell(why string) { a.Same, a.Unknown = false, cmp.Or(a.Unknown, why) }

// A file is a changed file with the pieces of each patch that edits it.
type file struct {
	git.Change
	pieces map[int][]Piece
}

func (f *file) cannotTell(answers []Answer, why string) {
	for patch := range f.pieces {
		answers[patch].cannotTell(why)
	}
}

// Judge answers for each patch. A compiler that fails costs its patches the answer; the error is ctx's.
func Judge(ctx context.Context, job Job) ([]Answer, error) {
	answers := make([]Answer, len(job.Pieces))
	files := make([]*file, len(job.Changes))
	for i, change := range job.Changes {
		files[i] = &file{Change: change, pieces: map[int][]Piece{}}
	}
	for patch, pieces := range job.Pieces {
		answers[patch].Same = true
		for _, piece := range pieces {
			files[piece.Change].pieces[patch] = append(files[piece.Change].pieces[patch], piece)
		}
	}
	byCompiler := make([][]*file, len(compilers))
	for _, f := range files {
		switch i := slices.IndexFunc(compilers, func(c compiler) bool { return c.reads(f.Change) }); {
		case i < 0:
			f.cannotTell(answers, "no compiler reads "+f.Path)
		case max(len(f.Before), len(f.After)) > source.MaxBytes:
			f.cannotTell(answers, fmt.Sprintf("%s is over %d MB, and is not compiled", f.Path, source.MaxBytes>>20))
		case !f.onlyEdited():
			f.cannotTell(answers, f.Path+" has another name or mode")
		default:
			byCompiler[i] = append(byCompiler[i], f)
		}
	}
	for i, own := range byCompiler {
		if len(own) == 0 {
			continue
		}
		if err := compilers[i].judge(ctx, &job, own, answers); err != nil {
			for _, f := range own {
				f.cannotTell(answers, text.Clip(text.Line(err.Error()), 300))
			}
		}
	}
	return answers, ctx.Err()
}

// onlyEdited reports whether a file is a plain one that was edited, added or removed where it stands.
func (f *file) onlyEdited() bool {
	plain := func(mode uint32) bool { return mode == 0 || mode == git.ModeFile || mode == git.ModeExecutable }
	sameMode := f.OldMode == f.NewMode || f.OldMode == 0 || f.NewMode == 0
	return plain(f.OldMode) && plain(f.NewMode) && sameMode && cmp.Or(f.OldPath, f.Path) == f.Path
}

// run starts a compiler, and makes an error of any end but a clean one.
func run(ctx context.Context, c *checkout.Checkout, command proc.Command) (proc.Result, error) {
	command.Timeout = timeout
	result, err := c.Run(ctx, command)
	switch name := filepath.Base(command.Args[0]); {
	case err != nil:
		return result, fmt.Errorf("%s could not be started: %w", name, err)
	case result.TimedOut:
		return result, fmt.Errorf("%s did not end within %s", name, timeout)
	case result.ExitCode != 0:
		lines := strings.Split(strings.TrimSpace(string(result.Stderr)), "\n")
		if first := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error") }); first >= 0 {
			lines = lines[:first+1]
		}
		return result, errors.New(name + " failed: " + cmp.Or(lines[len(lines)-1], fmt.Sprint("exit code ", result.ExitCode)))
	}
	return result, nil
}

// digest shortens some texts to one, which no other texts give.
func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return string(hash.Sum(nil))
}
