package proof

import (
	"bytes"
	"slices"
	"sort"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// facts are what reading a file says of one piece. They outlive the file's parse, which is large.
type facts struct {
	// code and comments hold, for each side, the piece's lines that have code and the comments that reach into it.
	code     [2][]int
	comments [2][]remark
	// prose marks a document, and opaque a file that is not read as statements.
	prose, opaque bool
	// ran says that a passing test ran some of the change, and unrun lists the new lines that none ran.
	ran   bool
	unrun []int
}

func (t *trial) gatherFacts(byChange [][]*piece) {
	for i, change := range t.diff.Changes {
		pieces := byChange[i]
		switch language := source.LanguageOf(change.Path, change.After); {
		case language == source.Prose:
			for _, p := range pieces {
				p.prose = true
			}
		case isOpaque(change):
			for _, p := range pieces {
				p.opaque, p.unrun = true, []int{p.firstLine()}
			}
		default:
			for side, file := range parseSides(change) {
				readSide(pieces, t.diff.Changes, textdiff.Side(side), file)
			}
		}
	}
}

// gatherRuns adds what the tests ran, once they have passed.
func (t *trial) gatherRuns(byChange [][]*piece) {
	for i, change := range t.diff.Changes {
		if first := byChange[i][0]; !first.prose && !first.opaque {
			t.readRuns(change, parseSides(change), byChange[i])
		}
	}
}

func parseSides(change git.Change) [2]*source.File {
	return [2]*source.File{source.Parse(change.Path, change.Before), source.Parse(change.Path, change.After)}
}

func isOpaque(change git.Change) bool {
	large := max(len(change.Before), len(change.After)) > source.MaxBytes
	return large || bytes.IndexByte(change.After, 0) >= 0 || change.OldMode != change.NewMode && change.OldMode != 0
}

// firstLine is where a piece stands in the new file.
func (p *piece) firstLine() int { return max(min(p.NewStart+1, p.NewEnd), 1) }

func readSide(pieces []*piece, changes []git.Change, side textdiff.Side, file *source.File) {
	hasCode := make([]bool, file.Lines()+2)
	for _, token := range file.Tokens {
		last := token.Line + bytes.Count([]byte(file.Text[token.Offset:token.End]), []byte("\n"))
		for line := token.Line; line <= min(last, file.Lines()); line++ {
			hasCode[line] = true
		}
	}
	remarks := remarksOf(file)
	for _, p := range pieces {
		lines := p.Stretch(changes, side)
		for line := lines.First; line <= min(lines.Last, file.Lines()); line++ {
			if hasCode[line] {
				p.code[side] = append(p.code[side], line)
			}
		}
		// A gap inside a long comment takes that comment too.
		from := sort.Search(len(remarks), func(i int) bool { return remarks[i].End >= lines.First })
		to := sort.Search(len(remarks), func(i int) bool { return remarks[i].Line > lines.Last })
		p.comments[side] = slices.Clone(remarks[from:max(from, to)])
	}
}
