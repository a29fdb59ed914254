package repeat

import (
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// A fix that is longer than this, in lines or in tokens, fits its own place alone.
const (
	maxLines  = 12
	maxTokens = 200
)

// Learn returns the templates of a patch that cleared some findings of one file. The edits are of whole lines.
// It passes over what the patch did outside the findings' functions, such as adding an import or a helper.
func Learn(content []byte, edits []textdiff.Edit, cleared []finding.Finding) (templates []Template) {
	if len(cleared) == 0 || len(content) > source.MaxBytes {
		return nil
	}
	file := Read(cleared[0].Path, content)
	for n, own := range shareOut(file, edits, cleared) {
		if len(own) == 0 {
			continue
		}
		f := cleared[n]
		start, end := min(own[0].Start, file.offset(f.Line, 0)), max(own[len(own)-1].End, file.offset(f.Line+1, 0))
		for i := range own {
			own[i].Start, own[i].End = own[i].Start-start, own[i].End-start
		}
		after, fits := textdiff.Apply(content[start:end], own)
		if !fits || file.lineAt(end)-file.lineAt(start) > maxLines {
			continue
		}
		if t, ok := generalise(Read(f.Path, content[start:end]), Read(f.Path, after)); ok {
			t.Rule, t.Language, t.Line = RuleOf(f), file.language, t.Line+file.lineAt(start)-1-f.Line
			templates = append(templates, t)
		}
	}
	return templates
}

// shareOut gives each edit to the nearest finding in its function. A finding that shares an edit gets none.
func shareOut(file *File, edits []textdiff.Edit, findings []finding.Finding) [][]textdiff.Edit {
	parsed := source.Parse(file.path, []byte(file.text))
	own, shares := make([][]textdiff.Edit, len(findings)), make([]bool, len(findings))
	for _, e := range byLine(file, edits) {
		first, last := file.lineAt(e.Start), file.lineAt(e.End-1) // An insertion has last just above first.
		nearest, least := -1, 0
		for n, f := range findings {
			home := homeOf(parsed, f.Line)
			if home == nil || last < home.Line || first > home.End {
				continue
			}
			distance := max(first-f.Line, f.Line-last, 0)
			if nearest >= 0 && distance+least == 0 {
				shares[n], shares[nearest] = true, true
			}
			if nearest < 0 || distance < least {
				nearest, least = n, distance
			}
		}
		if nearest >= 0 {
			own[nearest] = append(own[nearest], e)
		}
	}
	for n := range own {
		if shares[n] {
			own[n] = nil
		}
	}
	return own
}

// homeOf returns the function around a line, or else its statement at the top of the file.
func homeOf(file *source.File, line int) *source.Statement {
	s := file.Around(line)
	for s != nil && s.Parent != nil && s.Kind != source.Function {
		s = s.Parent
	}
	return s
}

// byLine returns a file's edits, with those that keep their number of lines cut into an edit a line.
func byLine(file *File, edits []textdiff.Edit) (cut []textdiff.Edit) {
	for _, e := range slices.DeleteFunc(slices.Clone(edits), func(e textdiff.Edit) bool { return e.Path != file.path }) {
		old, fresh := textdiff.Lines([]byte(file.text[e.Start:e.End])), textdiff.Lines([]byte(e.Text))
		if len(old) != len(fresh) {
			cut = append(cut, e)
			continue
		}
		for i, line := range old {
			cut = append(cut, textdiff.Edit{Path: e.Path, Start: e.Start, End: e.Start + len(line), Text: fresh[i]})
			e.Start += len(line)
		}
	}
	return cut
}
