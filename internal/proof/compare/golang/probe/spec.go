// Package probe is the part of the comparison that runs inside a project's test binary.
//
// Its source is copied into the project's module, so it uses only the standard library of Go 1.22.
// The binary is started in one of two ways. To capture, the tests run as usual, and the arguments of
// probed calls are written down as trees of nodes. To drive, no test runs: one child process for each
// function builds values from such trees, calls the function and logs what happened. The old side
// explores, and writes down the steps that it took; the new side replays those steps.
package probe

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// The variables that steer a probed binary.
const (
	// folderVariable is compare.FolderVariable. Its folder holds SpecFile and gets all that the probe writes.
	folderVariable = "PAWL_PROBE"
	// ModeVariable is Capturing or Driving.
	ModeVariable = "PAWL_GO_MODE"
	Capturing    = "capture"
	Driving      = "drive"

	childVariable = "PAWL_GO_FUNCTION"
)

// SpecFile holds a Spec as JSON.
const SpecFile = "go-spec.json"

// StepsFile names the file in which the old side leaves a function's inputs for the new.
func StepsFile(function int) string { return fmt.Sprintf("go-%d.steps", function) }

// A Spec tells the binary of one package what to do.
type Spec struct {
	// Module is the path of the project's module. Only its types have their private fields varied.
	Module string
	// Package is the name of the package under test.
	Package string
	// Old says that this is the old side, and Explore that it has yet to find its inputs.
	Old, Explore bool
	// OneSided are the fields, as Type.field, and the variables, as path.name, that the other side lacks.
	OneSided  map[string]bool
	Functions []*Function
}

// A Function says what is known of a probed function from its source on both sides.
type Function struct {
	ID   int
	Name string
	// Parameters are named in order, with the receiver first if Method is set.
	Parameters []string
	Method     bool
	// Donor is the id under which other methods capture its receiver, or 0.
	Donor int
	// Needs are the sites of the old side that inputs must reach.
	Needs []int
	// Strings and Numbers are the constants that it can reach, the nearest first.
	Strings [][]byte
	Numbers []string
	// Fields gives for each selected name the number of calls between the function and the nearest use.
	Fields map[string]int
	// Variables are the package-level ones that it can reach, and Settings those that a caller may have set.
	Variables, Settings []string
	// Tables are the variables whose declarations changed. No search is sure to read every entry, so they are compared whole.
	Tables []string
	// Files, Environment and Random say whether it can reach code that uses those.
	Files, Environment, Random bool
	// Only, unless nil, holds the keys of the only inputs to run.
	Only []string
}

var spec Spec

func inFolder(name string) string { return filepath.Join(os.Getenv(folderVariable), name) }

func loadSpec() {
	content, err := os.ReadFile(inFolder(SpecFile))
	check(err)
	check(json.Unmarshal(content, &spec))
}

// check ends the probe on a failure of its own plumbing. The function that it worked on is then not graded.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "fatal error: the probe failed:", err)
		os.Exit(2)
	}
}

// A record is a line of the log, in the format that package compare reads.
type record struct {
	Function   int           `json:"function"`
	Key        string        `json:"key,omitempty"`
	Input      string        `json:"input,omitempty"`
	Distance   int           `json:"distance,omitempty"`
	Seen       []observation `json:"seen,omitempty"`
	Faint      []observation `json:"faint,omitempty"`
	Sites      []int         `json:"sites,omitempty"`
	Entered    []int         `json:"entered,omitempty"`
	Unsteady   bool          `json:"unsteady,omitempty"`
	Blind      string        `json:"blind,omitempty"`
	Began      bool          `json:"began,omitempty"`
	Ended      bool          `json:"ended,omitempty"`
	Exhaustive bool          `json:"exhaustive,omitempty"`
}

type observation struct {
	Aspect string `json:"aspect"`
	Text   string `json:"text"`
}

func appendTo(name string) *os.File {
	file, err := os.OpenFile(inFolder(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(err)
	return file
}
