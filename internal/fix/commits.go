package fix

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// A topic is what the patches of one commit have in common.
type topic struct {
	by   Author
	rule string
	// where is "" or inTests.
	where string
}

const inTests = " in tests"

func topicOf(l *landing) topic {
	if slices.ContainsFunc(l.Edits, func(e textdiff.Edit) bool { return !source.IsTest(e.Path) }) {
		return topic{by: l.By, rule: l.Rule}
	}
	return topic{by: l.By, rule: l.Rule, where: inTests}
}

// A draft is a commit in the making: the contents that it gives the files it changes.
type draft struct {
	topic
	landings []*landing
	contents git.Edits
}

// cutCommits commits the landings after the first few, a commit a topic where their order allows.
// The last commit holds the tree that was proved.
func (j *Job) cutCommits(ctx context.Context, committed int) (err error) {
	l, landings := j.ledger, j.ledger.Landings[committed:]
	if len(landings) == 0 {
		return nil
	}
	j.enter("commit", "Committing", 0)
	if err := j.startBranch(ctx); err != nil {
		return err
	}
	l.Onto, l.OntoTree = l.Commit, landings[0].Base
	start, err := j.sources(ctx, l.OntoTree)
	if err != nil {
		return err
	}
	var drafts []*draft
	for len(landings) > 0 {
		step := landings
		if end := slices.IndexFunc(landings, func(other *landing) bool { return other.Base != landings[0].Base }); end >= 0 {
			step = landings[:end]
		}
		if drafts, err = j.draftStep(ctx, start, drafts, step); err != nil {
			return err
		}
		landings = landings[len(step):]
	}
	return j.commitDrafts(ctx, drafts)
}

// draftStep shares out, by topic, the change that some patches were proved to make together.
func (j *Job) draftStep(ctx context.Context, start *sources, drafts []*draft, step []*landing) ([]*draft, error) {
	base, err := j.sources(ctx, step[0].Base)
	if err != nil {
		return nil, err
	}
	changes, err := j.Repo.Diff(ctx, step[0].Base, step[0].Tree)
	if err != nil {
		return nil, err
	}
	proved, current := git.Edits{}, git.Edits{}
	for _, change := range changes {
		proved[change.Path], current[change.Path] = change.After, change.Before
	}
	parts := byTopic(step)
	lastPart := map[string]*draft{}
	for _, part := range parts {
		for _, l := range part.landings {
			for _, e := range l.Edits {
				lastPart[e.Path] = part
			}
		}
	}
	soFar := map[string]*patch{}
	for _, part := range parts {
		touched := map[string]*patch{}
		for _, l := range part.landings {
			for _, e := range l.Edits {
				if _, changed := proved[e.Path]; changed && lastPart[e.Path] != part {
					soFar[e.Path] = cmp.Or(soFar[e.Path], &patch{})
					soFar[e.Path].Edits, touched[e.Path] = append(soFar[e.Path].Edits, e), soFar[e.Path]
				}
			}
		}
		partial, _ := compose(base, slices.Collect(maps.Values(touched))...) // They fitted together.
		if part.contents, err = j.Adviser.Repair(ctx, base.Files, partial); err != nil {
			return nil, err
		}
		for path, content := range proved {
			if cmp.Or(lastPart[path], parts[len(parts)-1]) == part {
				part.contents[path] = content
			}
		}
		if !hoist(start, drafts, part, current) {
			drafts = append(drafts, part)
		}
		maps.Copy(current, part.contents)
	}
	return drafts, nil
}

func byTopic(landings []*landing) []*draft {
	drafts := map[topic]*draft{}
	for _, l := range landings {
		t := topicOf(l)
		drafts[t] = cmp.Or(drafts[t], &draft{topic: t})
		drafts[t].landings = append(drafts[t].landings, l)
	}
	return slices.SortedFunc(maps.Values(drafts), func(a, b *draft) int {
		return cmp.Or(cmp.Compare(a.rule, b.rule), cmp.Compare(a.by, b.by), cmp.Compare(a.where, b.where))
	})
}

// hoist folds a draft into an earlier one of its topic, if its change merges cleanly with all that
// came between. Start holds the files before the drafts, and current as they leave them.
func hoist(start *sources, drafts []*draft, late *draft, current git.Edits) bool {
	home := -1
	for i, d := range drafts {
		if d.topic == late.topic {
			home = i
		}
	}
	if home < 0 {
		return false
	}
	merged := make([]git.Edits, len(drafts))
	for path, after := range late.contents {
		content := start.file(path).content
		for i, d := range drafts {
			changed, changes := d.contents[path]
			if changes {
				content = changed
			}
			if i < home || i > home && !changes {
				continue
			}
			result, ok := after, true
			if !bytes.Equal(content, current[path]) {
				result, ok = textdiff.Merge(current[path], content, after)
			}
			if !ok {
				return false
			}
			if merged[i] == nil {
				merged[i] = git.Edits{}
			}
			merged[i][path] = result
		}
	}
	for i, d := range drafts {
		maps.Copy(d.contents, merged[i])
	}
	drafts[home].landings = append(drafts[home].landings, late.landings...)
	return true
}

// commitDrafts makes the commits. A draft that changes nothing, or that --prove-each cannot prove
// alone, goes into the next.
func (j *Job) commitDrafts(ctx context.Context, drafts []*draft) (err error) {
	l := j.ledger
	parent, tree := l.OntoTree, l.OntoTree
	var landings []*landing
	for n, d := range drafts {
		landings = append(landings, d.landings...)
		if n == len(drafts)-1 {
			tree = l.Tip
		} else if tree, err = j.Repo.Write(ctx, tree, d.contents); err != nil {
			return err
		} else if stands, err := j.standsAlone(ctx, parent, tree); err != nil {
			return err
		} else if !stands {
			continue
		}
		commit, message := j.describe(landings, tree)
		if commit.ID, err = j.Repo.Commit(ctx, tree, l.Commit, message); err != nil {
			return err
		}
		for _, landed := range landings {
			landed.Commit = commit.ID
		}
		l.Commit, l.Commits, parent, landings = commit.ID, append(l.Commits, commit), tree, nil
	}
	l.Effort = l.Effort.Plus(j.Prover.TakeEffort())
	return j.keep(ctx, l.Commit)
}

func (j *Job) standsAlone(ctx context.Context, parent, tree git.Tree) (bool, error) {
	if tree == parent || tree == j.ledger.Tip || !j.ProveEach {
		return tree != parent && tree != j.ledger.Tip, nil
	}
	// What called for a review was settled when the patches were proved together.
	faults, err := j.stillHolds(ctx, parent, tree)
	return err == nil && len(faults) == 0, err
}
