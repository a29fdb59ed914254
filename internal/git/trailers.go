package git

// The keys of the trailers by which pawl knows its own commits.
const (
	// RunTrailer names the run that made a commit.
	RunTrailer = "Pawl-Run"
	// TreeTrailer names the tree that pawl gave it, so that an amended commit shows.
	TreeTrailer = "Pawl-Tree"
	// PartTrailer marks the commit of a part, so that a later run knows the pull request of a part that it no
	// longer has. Its value is the series of runs that it is from, and then what its branch adds to the name of theirs.
	PartTrailer = "Pawl-Part"
)
