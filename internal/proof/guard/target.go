package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
)

// A target is a finding that the patch clears, with the code that it is about.
type target struct {
	finding.Finding
	edit *edit
	// statement is the old one that the finding points into, or nil, and name the name that it points at, or "".
	statement *statement
	name      string
}

// maxOnALine bounds how many statements of one line a finding is taken to be about. Minified code has thousands.
const maxOnALine = 16

func (in *inspection) addTargets(findings []finding.Finding) {
	for _, f := range findings {
		e := in.byOldPath[f.Path]
		if e == nil && !in.ByLinter {
			e = in.unchanged(f.Path)
		}
		if e == nil {
			continue
		}
		t := &target{Finding: f, edit: e}
		on := e.statementsOn(f)
		if len(on) > 0 {
			t.statement = on[0]
		}
		for _, s := range on {
			e.targetsOn[s] = append(e.targetsOn[s], t)
			if token, found := s.TokenAt(f.Line, f.Column); found {
				if t.statement = s; token.Kind == source.Name {
					t.name = token.Text
				}
			}
		}
		outer := scopeOf(e.before.Around(f.Line))
		in.targets, e.own, e.targetsIn[outer] = append(in.targets, t), append(e.own, t), append(e.targetsIn[outer], t)
	}
}

func (e *edit) statementsOn(f finding.Finding) []*statement {
	if e.onLine[f.Line] == nil {
		e.onLine[f.Line] = e.before.StatementsOn(f.Line)
	}
	on := e.onLine[f.Line]
	if len(on) <= maxOnALine {
		return on
	}
	offset := e.before.Offset(f.Line, f.Column)
	at, _ := slices.BinarySearchFunc(on, offset, func(s *statement, offset int) int { return s.Tokens.At(0).Offset - offset })
	return on[max(at-1, 0):min(at+1, len(on))]
}

// unchanged reads a file that the patch left alone, in which a finding went all the same.
func (in *inspection) unchanged(path string) *edit {
	if in.Base == nil {
		return nil
	}
	content, err := in.Base.Read(path)
	if err != nil || len(content) > source.MaxBytes {
		return nil
	}
	return in.newEdit(git.Change{Path: path, Before: content, After: content, OldMode: regularFile, NewMode: regularFile})
}

// isTarget tells whether the patch clears a finding on an old statement.
func (in *inspection) isTarget(old *statement) bool {
	return old != nil && len(in.byFile[old.File].targetsOn[old]) > 0
}

// shouldChange is isTarget for a finding whose rule asks for other behaviour.
func (in *inspection) shouldChange(old *statement) bool {
	return old != nil && slices.ContainsFunc(in.byFile[old.File].targetsOn[old], (*target).asksForChange)
}

func (t *target) asksForChange() bool { return t.Kind == finding.Change }

// isReported tells whether an old statement has a finding, cleared or not.
func (in *inspection) isReported(old *statement) bool {
	return in.isTarget(old) || slices.ContainsFunc(in.Known, func(f finding.Finding) bool {
		return f.Path == old.File.Path && slices.ContainsFunc(old.Tokens, func(t source.Token) bool { return t.Line == f.Line })
	})
}

// wasAskedFor tells whether a check asked for an old statement, or one that went with it, to change.
func (in *inspection) wasAskedFor(old *statement) bool {
	e := in.byFile[old.File]
	return in.ByLinter || in.isTarget(old) || e.hunkOf[old] != nil && slices.ContainsFunc(e.hunkOf[old].Removed, in.isTarget)
}

// targetsNear lists the targets in the scope where a new statement stands.
func (e *edit) targetsNear(s *statement) []*target {
	outer := scopeOf(s)
	if was := e.was(outer); was != nil || outer == nil {
		return e.targetsIn[was]
	}
	// A new function stands in for the code that calls it.
	for _, user := range e.uses[outer.Name] {
		if was := e.was(scopeOf(user)); was != nil {
			return e.byFile[was.File].targetsIn[was]
		}
	}
	return nil
}

// answersFinding tells whether a new statement is there because of a finding, as all are in a fix.
func (e *edit) answersFinding(s *statement) bool {
	return !e.BehaviourMayChange || len(e.targetsNear(s)) > 0
}

// shouldChangeBehaviour tells whether a new statement stands near a finding whose rule asks for that.
func (e *edit) shouldChangeBehaviour(s *statement) bool {
	return slices.ContainsFunc(e.targetsNear(s), (*target).asksForChange)
}
