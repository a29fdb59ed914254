package adopt

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/textdiff"
)

// Configure returns the contents of the config files that turn rules on in a base, and the edits that it leaves to a person.
func (m *Marker) Configure(ctx context.Context, base git.Tree, rules check.Rules) (contents git.Edits, left []check.ConfigEdit, err error) {
	files, err := m.Prover.Repo.Files(ctx, base)
	if err != nil {
		return nil, nil, err
	}
	contents = git.Edits{}
	for _, edit := range m.Prover.Checks.ConfigEdits(files) {
		for name, content := range edit.Edits {
			if earlier, shared := contents[name]; shared {
				before, _ := files.Read(name)
				if edit.Edits[name], shared = textdiff.Merge(before, earlier, content); !shared {
					edit.Why = "another linter's rules go into the same lines"
				}
			}
		}
		if edit.Why == "" {
			if edit.Edits, err = m.Prover.Repair(ctx, files, edit.Edits); err != nil {
				return nil, nil, err
			}
			if err = m.restyle(ctx, base, edit.Edits, rules); err != nil {
				return nil, nil, err
			}
			if edit.Why, err = m.judgeConfig(ctx, base, edit, rules); err != nil {
				return nil, nil, err
			}
		}
		if edit.Why == "" {
			maps.Copy(contents, edit.Edits)
			continue
		}
		if others := slices.DeleteFunc(slices.Sorted(maps.Keys(edit.Edits)), func(name string) bool { return name == edit.File }); len(others) > 0 {
			edit.Why += check.AlsoIn(others)
		}
		left = append(left, edit)
	}
	return contents, left, nil
}

// restyle makes the linter's safe edits for what it finds in the new lines of some configs, which may be code that it reads.
func (m *Marker) restyle(ctx context.Context, base git.Tree, contents git.Edits, rules check.Rules) error {
	for range maxRounds {
		tree, err := m.Prover.Repo.Write(ctx, base, contents)
		if err != nil {
			return err
		}
		if report, err := m.Plain.Check(ctx, tree); err != nil || unusable(report) != "" {
			return err
		}
		brought, err := m.brought(ctx, base, tree, nil)
		if err != nil {
			return err
		}
		edits := map[string][]textdiff.Edit{}
		for _, f := range brought {
			if contents[f.Path] == nil || rules.Cover(f) || f.Fix == nil || f.Fix.Unsafe {
				continue
			}
			more := slices.Concat(edits[f.Path], f.Fix.Edits)
			_, fits := textdiff.Apply(contents[f.Path], more)
			if fits && !slices.ContainsFunc(more, func(e textdiff.Edit) bool { return e.Path != f.Path }) {
				edits[f.Path] = more
			}
		}
		if len(edits) == 0 {
			break
		}
		for name, own := range edits {
			contents[name], _ = textdiff.Apply(contents[name], own)
		}
	}
	return nil
}

// judgeConfig asks the linter whether an edit does what it should, and says what is wrong with it, if anything. It must
// bring each finding that the run saw for the rules, and take none away. The base is used, as it has the most.
func (m *Marker) judgeConfig(ctx context.Context, base git.Tree, edit check.ConfigEdit, rules check.Rules) (string, error) {
	tree, err := m.Prover.Repo.Write(ctx, base, edit.Edits)
	if err != nil {
		return "", err
	}
	wanted, err := m.Prover.Check(ctx, base)
	if err != nil {
		return "", err
	}
	got, err := m.Plain.Check(ctx, tree)
	if err != nil {
		return "", err
	}
	if why := unusable(got); why != "" {
		return "with the edit, " + why, nil
	}
	before, err := m.Plain.Check(ctx, base)
	if err != nil {
		return "", err
	}
	if name := lostSight(before.Seen[edit.Check], got.Seen[edit.Check]); name != "" {
		return fmt.Sprintf("with the edit, %s would no longer read %s", edit.Check, name), nil
	}
	inConfig := func(f finding.Finding) bool { return edit.Edits[f.Path] != nil }
	expected := slices.DeleteFunc(slices.Clone(wanted.Findings), func(f finding.Finding) bool {
		return !rules.Cover(f) || !slices.ContainsFunc(edit.Dirs, func(dir string) bool { return f.Check == edit.Check && isIn(dir, f.Path) })
	})
	// A complaint that a directive names a rule which is off goes once that is on.
	others := slices.DeleteFunc(slices.Clone(before.Findings), func(f finding.Finding) bool {
		return rules.Cover(f) || slices.ContainsFunc(rules, func(r check.Rule) bool { return strings.Contains(f.Message, r.Name) })
	})
	expected = slices.DeleteFunc(append(expected, others...), inConfig)
	missing, _ := compare(expected, got.Findings, nil)
	if i := slices.IndexFunc(expected, func(f finding.Finding) bool { return missing[f.ID] }); i >= 0 {
		return fmt.Sprintf("with the edit alone, %s would not report %s", edit.Check, expected[i].Selector()), nil
	}
	brought, err := m.brought(ctx, base, tree, rules)
	if i := slices.IndexFunc(brought, func(f finding.Finding) bool { return inConfig(f) && !rules.Cover(f) }); i >= 0 {
		return "the edit would itself be a finding of " + brought[i].Rule, err
	}
	return "", err
}

func isIn(dir, name string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }

// brought returns what the linters, with a tree's own config, report of some rules, or did not report on the base.
func (m *Marker) brought(ctx context.Context, base, tree git.Tree, rules check.Rules) ([]finding.Finding, error) {
	before, err := m.Plain.Check(ctx, base)
	if err != nil {
		return nil, err
	}
	after, err := m.Plain.Check(ctx, tree)
	if err != nil {
		return nil, err
	}
	if why := unusable(after); why != "" {
		return nil, fmt.Errorf("the checks give no answer with the rules on: %s", why)
	}
	diff, err := m.Prover.Diff(ctx, base, tree)
	if err != nil {
		return nil, err
	}
	isNew := map[int]bool{}
	for _, i := range diff.Follow(before.Findings, after.Findings).New {
		isNew[i] = true
	}
	var found []finding.Finding
	for i, f := range after.Findings {
		if isNew[i] || rules.Cover(f) {
			found = append(found, f)
		}
	}
	return found, nil
}

// Stands says why a tree, which is another with marks, does not pass its own config's checks and the tests as that does, or is "".
func (m *Marker) Stands(ctx context.Context, base, tree git.Tree) (objection string, err error) {
	brought, err := m.brought(ctx, base, tree, nil)
	if err != nil {
		return "", err
	}
	if len(brought) > 0 {
		return "they bring " + brought[0].Selector(), nil
	}
	return m.Tested(ctx, base, tree)
}

// Remaining returns what the linters still report on a finished tree, with nothing but its own config: the findings that
// have come with the rules, and how many others those rules' linters have.
func (m *Marker) Remaining(ctx context.Context, base, tree git.Tree, rules check.Rules) (brought []finding.Finding, others int, err error) {
	if brought, err = m.brought(ctx, base, tree, rules); err != nil {
		return nil, 0, err
	}
	report, err := m.Plain.Check(ctx, tree)
	if err != nil {
		return nil, 0, err
	}
	isOwn := func(f finding.Finding) bool {
		return slices.ContainsFunc(rules, func(r check.Rule) bool { return r.Check == f.Check })
	}
	isBrought := map[string]bool{}
	for _, f := range brought {
		isBrought[f.ID] = true
	}
	for _, f := range report.Findings {
		if isOwn(f) && !isBrought[f.ID] {
			others++
		}
	}
	for _, problem := range report.Unread {
		if problem.Path != "" && isOwn(finding.Finding{Check: problem.Tool}) {
			others++ // The linter fails on a file that it cannot parse.
		}
	}
	return brought, others, nil
}
