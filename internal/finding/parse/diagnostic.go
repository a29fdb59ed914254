package parse

import "github.com/pawl/pawl/internal/finding"

// A Diagnostic is a finding in the tool's own terms: its paths and its way of counting.
type Diagnostic struct {
	// Tool is the name that the report gives its tool, if any.
	Tool    string
	Rule    string
	SubRule string
	// Kind is for whoever knows the tool to fill in.
	Kind     finding.Kind
	Path     string
	Message  string
	Severity finding.Severity
	Start    Position
	EndLine  int
	Fix      *Fix
	// Unit is what the report says its columns and offsets count; Usual is what its format implies.
	Unit, Usual Unit
	// Broken marks a syntax, load or config error.
	Broken bool
	// Partial marks a place that the tool's own parser cannot read, in code that may be sound.
	Partial bool
	// Suppressed marks what a directive hides.
	Suppressed bool
}

// A Fix is a tool's own edit.
type Fix struct {
	Edits  []Replacement
	Unsafe bool
	// Flaw says why the edits cannot be used, where the report alone shows it.
	Flaw string
	// Clamped is set when edits to other files may pose as edits at this file's first or last byte.
	Clamped bool
}

// A Replacement is an edit as a tool words it. Only the file can tell which bytes it means.
type Replacement struct {
	// Path is "" for the diagnostic's own file.
	Path       string
	Start, End Position
	Text       string
	// Old is the text that the tool saw in the range, if it says.
	Old string
}

// A Position is a line and a column, both counted from 1, or an offset counted from 0.
type Position struct {
	Kind PositionKind
	Line int
	// Index is the column or the offset.
	Index int
}

// A PositionKind says how to read a Position.
type PositionKind uint8

// The kinds of position.
const (
	// Column counts the diagnostic's units from the start of Line.
	Column PositionKind = iota
	// EndOfLine stands before the line end of Line.
	EndOfLine
	// Offset counts the diagnostic's units from the start of the text.
	Offset
	// ByteOffset counts bytes from the start of the file.
	ByteOffset
)

// A Unit is what columns and offsets count. Only Bytes count a byte order mark.
type Unit uint8

// The units. The zero Unit is an unknown one.
const (
	Bytes Unit = iota + 1
	CodePoints
	UTF16
)

// Units holds the units by the names that presets and pawl.yaml give them.
var Units = map[string]Unit{"bytes": Bytes, "codepoints": CodePoints, "utf16": UTF16}

func at(line, column int) Position { return Position{Line: line, Index: column} }

func byteEdit(path string, start, end int, text string) Replacement {
	return Replacement{Path: path, Start: Position{Kind: ByteOffset, Index: start}, End: Position{Kind: ByteOffset, Index: end}, Text: text}
}
