package build

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/answer"
	"github.com/pawl/pawl/internal/build/deps"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

// A removal is what a change takes away.
type removal struct {
	// account says all of it, a line each.
	account []string
	// planned are the removed names that the plan or the task mentions.
	planned []string
	// tests are the names and titles of the old tests that use those, or that the plan mentions.
	tests []string
	// gaps are the files that lose so much that the answer may have left it out by mistake.
	gaps         []proof.Fault
	addsFunction bool
}

const (
	// A file has a gap if it loses gapLines, or loses smallGapLines that are most of it.
	gapLines      = 25
	smallGapLines = 8
)

var word = regexp.MustCompile(`[\pL\pN_]+`)

func wordsOf(s string) map[string]bool {
	return source.Words(strings.Join(word.FindAllString(s, -1), " "))
}

func readRemoval(changes []git.Change, plan string, isTest func(string) bool) *removal {
	r, mentioned := &removal{}, wordsOf(plan)
	changes = slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return deps.IsLock(c.Path) })
	var old []*source.File
	had, has := map[string]bool{}, map[string]bool{}
	for _, change := range changes {
		old = append(old, source.Parse(change.OldPath, change.Before))
		for _, s := range definitions(old[len(old)-1]) {
			had[qualified(s)] = true
		}
	}
	for _, change := range changes {
		for _, s := range definitions(source.Parse(change.Path, change.After)) {
			has[qualified(s)] = true
			r.addsFunction = r.addsFunction || s.Kind == source.Function && !had[qualified(s)] && !isTest(change.Path)
		}
	}
	for i, change := range changes {
		if change.NewMode == 0 {
			r.account = append(r.account, "the file "+change.Path)
		}
		for _, s := range definitions(old[i]) {
			if has[qualified(s)] {
				continue
			}
			r.account = append(r.account, qualified(s)+" in "+change.OldPath)
			if name := nameOf(s); mentioned[name] && isTest(change.OldPath) {
				r.tests = append(r.tests, name)
			} else if mentioned[name] {
				r.planned = append(r.planned, name)
			}
		}
	}
	for _, file := range old {
		r.findTests(file)
	}
	r.findGaps(changes)
	return r
}

// definitions lists functions and types, and what else a file declares at its top.
func definitions(file *source.File) []*source.Statement {
	if file.Language == source.Other || file.Language == source.Prose {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(file.Statements), func(s *source.Statement) bool {
		return nameOf(s) == "" || s.Parent != nil && s.Parent.Function() != nil
	})
}

func nameOf(s *source.Statement) string {
	if s.Name == "" && s.Parent == nil && s.Kind == source.Plain && len(s.Binds()) == 1 {
		return s.Binds()[0]
	}
	return s.Name
}

func qualified(s *source.Statement) string { return strings.TrimPrefix(s.Owner()+"."+nameOf(s), ".") }

// findTests notes the function, or in JavaScript the titled block, around each use of a planned name.
func (r *removal) findTests(file *source.File) {
	for _, s := range file.Statements {
		if !slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return slices.Contains(r.planned, t.Text) }) {
			continue
		}
		for around := s; around != nil; around = around.Parent {
			title := slices.IndexFunc(around.Tokens, func(t source.Token) bool { return t.Kind == source.String })
			if around.Kind == source.Function {
				r.tests = append(r.tests, around.Name)
				break
			} else if title > 0 && (around.Tokens.At(0).Is("it") || around.Tokens.At(0).Is("test")) {
				r.tests = append(r.tests, around.Tokens[title].Text)
				break
			}
		}
	}
}

// retires reports whether a test goes with what the plan removes.
func (r *removal) retires(test string) bool {
	plain := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }
	words := wordsOf(test)
	return slices.ContainsFunc(r.planned, func(name string) bool { return len(name) > 2 && strings.Contains(plain(test), plain(name)) }) ||
		slices.ContainsFunc(r.tests, func(name string) bool {
			return words[name] || word.FindString(name) != name && strings.Contains(test, name)
		})
}

// findGaps counts the lines that nothing takes the place of, and that did not move elsewhere in the change.
func (r *removal) findGaps(changes []git.Change) {
	moved := map[string]bool{}
	hunks := make([][]textdiff.Hunk, len(changes))
	for i, change := range changes {
		fresh := textdiff.Lines(change.After)
		hunks[i] = textdiff.Hunks(change.Before, change.After)
		for _, h := range hunks[i] {
			for _, line := range fresh[h.NewStart:h.NewEnd] {
				moved[strings.TrimSpace(line)] = true
			}
		}
	}
	for i, change := range changes {
		old, lost, at := textdiff.Lines(change.Before), 0, 0
		for _, h := range hunks[i] {
			gone := slices.DeleteFunc(slices.Clone(old[h.OldStart:h.OldEnd]), func(line string) bool { return moved[strings.TrimSpace(line)] })
			if net := min(len(gone), h.OldEnd-h.OldStart-(h.NewEnd-h.NewStart)); net > 0 {
				lost, at = lost+net, h.NewStart+1
			}
		}
		// No test misses what data or a document loses, so unrelated new lines do not make up for most of one.
		if language := source.LanguageOf(change.Path, change.After); language == source.Other || language == source.Prose {
			gone := slices.DeleteFunc(slices.Clone(old), func(line string) bool { return moved[strings.TrimSpace(line)] })
			if n := answer.Vanished(gone, textdiff.Lines(change.After)); n > lost && isMostOf(n, old) {
				lost, at = n, max(at, 1)
			}
		}
		if lost == 0 || change.NewMode == 0 {
			continue
		}
		r.account = append(r.account, fmt.Sprintf("%s of the %d in %s", text.Count(lost, "line"), len(old), change.Path))
		if lost >= gapLines || isMostOf(lost, old) {
			r.gaps = append(r.gaps, proof.Fault{
				Result: proof.NeedsReview, Path: change.Path, Line: at, Detail: fmt.Sprintf("%d of its %d lines are deleted", lost, len(old)),
			})
		}
	}
}

func isMostOf(lost int, lines []string) bool { return lost >= smallGapLines && 2*lost > len(lines) }
