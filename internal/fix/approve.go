package fix

import (
	"context"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

// approve proves the patches that waited for review again, on the branch's tip, and appends them.
// A fix that is on the branch already is marked as read.
func (j *Job) approve(ctx context.Context, answer Answer) (declined []string, err error) {
	l := j.ledger
	waiting := slices.DeleteFunc(l.casesOf(answer.Findings), func(c *openCase) bool { return c.Cause != ForReview })
	committed := len(l.Landings)
	if len(waiting) > 0 {
		j.enter("proof", "Proving "+text.Count(len(waiting), "approved patch")+" on the branch's tip", 0)
		if err := j.standOnBranch(ctx); err != nil {
			return nil, err
		}
	}
	for len(waiting) > 0 {
		var reasons []string
		if waiting, reasons, err = j.landApproved(ctx, waiting); err != nil {
			return nil, err
		}
		declined = append(declined, reasons...)
	}
	if len(l.Landings) > committed {
		flaky, err := j.takeBackFlaky(ctx, committed)
		if err != nil {
			return nil, err
		}
		for _, e := range flaky {
			declined = append(declined, e.Selector()+" is not fixed: "+comesAndGoes)
		}
	}
	var landed []string
	for _, id := range answer.Findings {
		if e := l.entry(id); e.fixed() {
			e.Approved, landed = true, append(landed, id)
		}
	}
	if err := j.Rejections.record(landed, ""); err != nil {
		return nil, err
	}
	return declined, j.cutCommits(ctx, committed)
}

// landApproved returns the cases that collided with others, and why any was turned away.
func (j *Job) landApproved(ctx context.Context, cases []*openCase) (collided []*openCase, declined []string, err error) {
	tip, err := j.sources(ctx, j.ledger.Tip)
	if err != nil {
		return nil, nil, err
	}
	decline := func(c *openCase, why string) {
		declined = append(declined, fmt.Sprintf("%s is not fixed: %s", j.ledger.entry(j.ledger.unfixedIn(c)[0]).Selector(), why))
	}
	var patches []*patch
	var tried []*openCase
	for _, c := range cases {
		base, err := j.sources(ctx, c.Base)
		if err != nil {
			return nil, nil, err
		}
		proposed, _ := compose(base, &patch{Edits: c.Edits}) // It fitted when it was proposed.
		contents, fits := carry(contentsIn(base, proposed), proposed, tip)
		switch {
		case len(j.ledger.unfixedIn(c)) == 0:
		case !slices.ContainsFunc(c.Findings, func(id string) bool { return j.current(id) != nil }):
			decline(c, "the branch no longer has that finding")
		case !fits:
			decline(c, "its lines have changed on the branch; merge the branch and run pawl fix again")
		default:
			patches, tried = append(patches, &patch{Findings: c.Findings, Rule: c.Rule, By: c.By, Edits: editsBetween(tip, contents)}), append(tried, c)
		}
	}
	settled, err := j.settle(ctx, patches, true)
	if err != nil {
		return nil, nil, err
	}
	if err := j.land(ctx, tip, patches, settled); err != nil {
		return nil, nil, err
	}
	for i, r := range settled.Rulings {
		if r.Verdict == proof.Proved {
			r = ruling{Verdict: proof.Refused, Obligation: proof.FindingGone, Reason: "the patch has landed, but clears only its other findings"}
		}
		switch c := tried[i]; {
		case len(j.ledger.unfixedIn(c)) == 0:
		case r.Verdict == proof.Refused:
			c.Cause, c.Obligation, c.Reason, c.Output = Refused, r.Obligation, r.Reason, r.Output
			for _, id := range c.Findings {
				j.ledger.entry(id).Reason = r.Reason
			}
			decline(c, "the proof refused it: "+r.Reason)
		case r.Verdict == proof.Undecided:
			decline(c, "the proof is undecided: "+r.Reason)
		default:
			collided = append(collided, c)
		}
	}
	return collided, declined, nil
}

func contentsIn(tree *sources, of git.Edits) git.Edits {
	contents := git.Edits{}
	for path := range of {
		contents[path] = tree.file(path).content
	}
	return contents
}

// carry makes, in the files of tip, the change from one version of them to another.
func carry(from, to git.Edits, tip *sources) (contents git.Edits, fits bool) {
	contents = git.Edits{}
	for path := range to {
		if contents[path], fits = textdiff.Merge(from[path], to[path], tip.file(path).content); !fits {
			if contents[path], fits = textdiff.MergeWords(from[path], to[path], tip.file(path).content); !fits {
				return nil, false
			}
		}
	}
	return contents, true
}
