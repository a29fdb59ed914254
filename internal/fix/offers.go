package fix

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/textdiff"
)

// A fixer mends all that it can, and one of its patches may be for several findings. This file takes from such a
// patch what it does for findings that the run is not about.

// maxCutLines bounds the edits that are searched for a place to cut.
const maxCutLines = 64

// ownOffers is narrow for the open findings at the tip. It notes of each why its offer is not used, if it is not.
func (j *Job) ownOffers(ctx context.Context, offered map[string]*offer) (map[string]*offer, error) {
	if len(offered) == 0 {
		return nil, nil
	}
	base, err := j.sources(ctx, j.ledger.Tip)
	if err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, e := range j.ledger.Entries {
		if f := j.current(e.ID); f != nil {
			wanted[f.ID] = e.open() && e.linterCase == nil
		}
	}
	own, tangled := narrow(base, offered, j.tipFindings, wanted)
	for _, e := range j.ledger.open() {
		e.tangled = tangled[j.current(e.ID).ID]
	}
	return own, nil
}

// narrow returns the offers for the wanted findings, less their edits for others. A finding for which wanted holds
// false must stay as it is. Where the edits cannot be told apart, tangled names the other finding's rule.
func narrow(base *sources, offered map[string]*offer, all []finding.Finding, wanted map[string]bool,
) (own map[string]*offer, tangled map[string]string) {
	served := map[*offer][]finding.Finding{}
	for _, f := range all {
		if o := offered[f.ID]; o != nil {
			served[o] = append(served[o], f)
		}
	}
	own, tangled = map[string]*offer{}, map[string]string{}
	for o, findings := range served {
		ours := slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return !wanted[f.ID] })
		others := slices.DeleteFunc(findings, func(f finding.Finding) bool { return wanted[f.ID] })
		// One edit may be the fix of several findings of a rule, as sorting imports is.
		barred := slices.IndexFunc(others, func(f finding.Finding) bool {
			_, mustStay := wanted[f.ID]
			return mustStay || f.Exempt || !slices.ContainsFunc(ours, func(our finding.Finding) bool { return our.Rule == f.Rule })
		})
		if len(ours) > 0 && barred >= 0 {
			o = o.only(base, ours, others)
		}
		for _, f := range ours {
			if o != nil {
				own[f.ID] = o
			} else {
				tangled[f.ID] = others[barred].Rule
			}
		}
	}
	return own, tangled
}

// only returns the offer with its edits to the lines of some findings. It is nil unless all its other edits are to
// the lines of the others.
func (o *offer) only(base *sources, ours, others []finding.Finding) *offer {
	part := &offer{}
	for _, e := range o.Edits {
		first, last := base.lines(e)
		if last-first >= maxCutLines || strings.Count(e.Text, "\n") >= maxCutLines {
			return nil
		}
		var isOurs []bool
		for line := first; line <= last; line++ {
			holds := func(f finding.Finding) bool {
				return f.Path == e.Path && f.Line <= line && line <= max(f.Line, f.EndLine)
			}
			own := slices.ContainsFunc(ours, holds)
			if own == slices.ContainsFunc(others, holds) {
				return nil
			}
			isOurs = append(isOurs, own)
		}
		for len(isOurs) > 0 {
			head, lines := e, slices.Index(isOurs, !isOurs[0])
			if lines < 0 {
				lines = len(isOurs)
			} else if head, e = cutEdit(base.file(e.Path).content, e, lines); head.Path == "" {
				return nil
			}
			if isOurs[0] {
				part.Edits = append(part.Edits, head)
			}
			isOurs = isOurs[lines:]
		}
	}
	if len(part.Edits) == 0 {
		return nil
	}
	return part
}

// cutEdit cuts an edit of whole lines after its first few. Its new lines are cut where each side keeps the most words,
// and its brackets. If no one place is best, the edits have no path.
func cutEdit(content []byte, e textdiff.Edit, lines int) (head, tail textdiff.Edit) {
	oldHead := strings.Join(textdiff.Lines(content[e.Start:e.End])[:lines], "")
	oldTail, at := string(content[e.Start+len(oldHead):e.End]), e.Start+len(oldHead)
	best, cut := -1, 0
	for _, line := range append([]string{""}, textdiff.Lines([]byte(e.Text))...) {
		cut += len(line)
		switch score := wordsInCommon(oldHead, e.Text[:cut]) + wordsInCommon(oldTail, e.Text[cut:]); {
		case bracketDepth(oldHead) != bracketDepth(e.Text[:cut]):
		case score == best:
			head, tail = textdiff.Edit{}, textdiff.Edit{}
		case score > best:
			head = textdiff.Edit{Path: e.Path, Start: e.Start, End: at, Text: e.Text[:cut]}
			tail, best = textdiff.Edit{Path: e.Path, Start: at, End: e.End, Text: e.Text[cut:]}, score
		}
	}
	return head, tail
}

var wordOrSign = regexp.MustCompile(`[\pL\pN_]+|\S`)

func wordsInCommon(a, b string) (n int) {
	left := map[string]int{}
	for _, word := range wordOrSign.FindAllString(a, -1) {
		left[word]++
	}
	for _, word := range wordOrSign.FindAllString(b, -1) {
		if left[word]--; left[word] >= 0 {
			n++
		}
	}
	return n
}

func bracketDepth(code string) (depth int) {
	for _, pair := range []string{"()", "[]", "{}"} {
		depth += strings.Count(code, pair[:1]) - strings.Count(code, pair[1:])
	}
	return depth
}
