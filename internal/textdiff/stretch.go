package textdiff

// A Side is one of the two versions in a change.
type Side int

// The sides.
const (
	Old Side = iota
	New
)

// A Stretch is the lines First to Last, counted from 1, of one side's version of a file.
type Stretch struct {
	Side        Side
	Path        string
	First, Last int
}

// Meets reports whether two stretches have a line in common.
func (s Stretch) Meets(other Stretch) bool {
	return s.Side == other.Side && s.Path == other.Path && max(s.First, other.First) <= min(s.Last, other.Last)
}
