package locate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/textdiff"
)

const regularFile = 0o100000

// fix converts a tool's fix whole, or says why it cannot be used. A fix that changes nothing is none.
func (p *Project) fix(d parse.Diagnostic, dir string) (*finding.Fix, error) {
	if d.Fix == nil {
		return nil, nil
	}
	if d.Fix.Flaw != "" {
		return nil, errors.New(d.Fix.Flaw)
	}
	edits := make([]textdiff.Edit, len(d.Fix.Edits))
	for i, written := range d.Fix.Edits {
		path, known := p.Path(cmp.Or(written.Path, d.Path), dir)
		if !known || p.Mode(path)&^0o777 != regularFile {
			return nil, fmt.Errorf("%s is not a regular file of the project", path)
		}
		file := p.source(path)
		start, end, err := file.span(written, cmp.Or(d.Unit, d.Usual))
		if err != nil {
			return nil, err
		}
		if d.Fix.Clamped && len(edits) > 1 && (end == 0 || start == len(file.content)) {
			return nil, errors.New("it reaches into another file, which the report does not name")
		}
		replacement := file.withLineEnds(start, end, written.Text)
		if !file.utf8 {
			var kept bool
			if replacement, kept = textdiff.KeepBytes(string(file.content[start:end]), replacement); !kept {
				return nil, errors.New("the file is not in UTF-8, and the edit would change its letters")
			}
		}
		edits[i] = textdiff.Edit{Path: path, Start: start, End: end, Text: replacement}
	}
	edits, err := join(edits)
	edits = slices.DeleteFunc(edits, func(e textdiff.Edit) bool { return string(p.source(e.Path).content[e.Start:e.End]) == e.Text })
	if err != nil || len(edits) == 0 {
		return nil, err
	}
	return &finding.Fix{Edits: edits, Unsafe: d.Fix.Unsafe}, nil
}

// span returns the bytes that an edit replaces. With no known unit, all that fit must agree.
func (s *source) span(edit parse.Replacement, unit parse.Unit) (start, end int, err error) {
	switch {
	case s.utf16:
		return 0, 0, errors.New("the file is in UTF-16")
	case s.loneCR && edit.Start.Kind == parse.Column:
		return 0, 0, errors.New("the file has carriage returns that tools may or may not count as line ends")
	}
	units := []parse.Unit{unit}
	if unit == 0 {
		units = []parse.Unit{parse.Bytes, parse.CodePoints, parse.UTF16}
	}
	fitted := false
	for _, unit := range units {
		from, fromFits := s.offset(edit.Start, unit)
		to, toFits := s.offset(edit.End, unit)
		if !fromFits || !toFits || from > to || edit.Old != "" && edit.Old != string(s.content[from:to]) {
			continue
		}
		if fitted && (from != start || to != end) {
			return 0, 0, errors.New("the report does not say whether it counts bytes, code points or UTF-16 units; set the check's `columns`")
		}
		start, end, fitted = from, to, true
	}
	if !fitted {
		return 0, 0, errors.New("its offsets do not fit the file")
	}
	return start, end, nil
}

// withLineEnds gives new text the line ends of a CRLF file, unless to change them is the edit's whole point.
func (s *source) withLineEnds(start, end int, text string) string {
	if !s.crlf || !strings.Contains(text, "\n") || strings.ReplaceAll(string(s.content[start:end]), "\r\n", "\n") == text {
		return text
	}
	converted := strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	if start > 0 && s.content[start-1] == '\r' && text[0] == '\n' {
		return converted[1:]
	}
	return converted
}

// join sorts the edits of one fix and merges those that touch, so that their order needs no guess later.
func join(edits []textdiff.Edit) ([]textdiff.Edit, error) {
	slices.SortStableFunc(edits, func(a, b textdiff.Edit) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	edits = slices.CompactFunc(edits, func(a, b textdiff.Edit) bool { return a == b && a.Start < a.End })
	joined := edits[:0]
	for _, edit := range edits {
		last := len(joined) - 1
		switch {
		case last < 0 || joined[last].Path != edit.Path || joined[last].End < edit.Start:
			joined = append(joined, edit)
		case joined[last].End > edit.Start:
			return nil, errors.New("its parts overlap")
		default:
			joined[last].End = edit.End
			joined[last].Text += edit.Text
		}
	}
	return joined, nil
}
