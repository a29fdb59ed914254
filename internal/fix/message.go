package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// treeTrailer ends each of pawl's commits, so that one which a person has amended can be told apart.
const treeTrailer = git.TreeTrailer + ": "

// describe returns the account and the message of a commit.
func (j *Job) describe(landings []*landing, tree git.Tree) (Commit, string) {
	var rules, authors []string
	where := inTests
	included := map[*landing]bool{}
	for _, l := range landings {
		included[l] = true
		rules, authors = append(rules, text.Line(l.Rule)), append(authors, j.authorOf(l))
		where = min(where, topicOf(l).where)
	}
	var cleared, unrun strings.Builder
	commit := Commit{Rule: distinct(rules), By: landings[len(landings)-1].By}
	for _, e := range j.ledger.Entries {
		if e.fixed() && included[j.ledger.Landings[e.Landing-1]] {
			commit.Fixed++
			by := j.ledger.Landings[e.Landing-1]
			evidence := string(by.Evidence)
			if by.Repeat {
				evidence += ", a repeat"
			}
			fmt.Fprintf(&cleared, "  %s %s (%s, %s)\n", text.Line(j.shown(e.Finding).Place()), text.Line(e.Rule), e.ID, evidence)
		}
	}
	for _, l := range landings {
		for _, line := range l.Untested {
			fmt.Fprintf(&unrun, "  %s:%d\n", text.Line(line.Path), line.Line)
		}
	}
	commit.Subject = fmt.Sprintf("lint(%s): clear %s%s", commit.Rule, text.Count(commit.Fixed, "finding"), where)

	var message strings.Builder
	fmt.Fprintf(&message, "%s\n\nEdits by %s.\n%s\n\nFindings, placed as before the run, with their evidence:\n%s\n", commit.Subject, distinct(authors), j.provedBy(), &cleared)
	if unrun.Len() > 0 {
		fmt.Fprintf(&message, "No test was seen to run these lines of the proved tree:\n%s\n", &unrun)
	}
	return commit, message.String() + j.trailers(tree)
}

func (j *Job) trailers(tree git.Tree) string {
	return fmt.Sprintf("%s: %s\n%s%s\n", git.RunTrailer, j.Run.ID, treeTrailer, tree)
}

func (j *Job) authorOf(l *landing) string {
	if l.By == Model {
		return "the model " + text.Line(j.Model)
	}
	return "the linter"
}

func (j *Job) provedBy() string {
	what := "Proved together with the rest of the run"
	if j.ProveEach {
		what = "Proved by itself"
	}
	tools := slices.Concat(j.ledger.Checks, j.ledger.Tests)
	if len(tools) == 0 {
		return what + "."
	}
	return fmt.Sprintf("%s, by: %s.", what, text.Line(strings.Join(tools, ", ")))
}

func distinct(words []string) string {
	slices.Sort(words)
	return strings.Join(slices.Compact(words), ", ")
}
