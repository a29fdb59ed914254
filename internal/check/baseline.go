package check

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// BaselineFile is the name of a project's baseline.
const BaselineFile = ".pawl-baseline.json"

// baselineVersion must change with the file's layout, and with the way that ids are made.
const baselineVersion = 1

// A Baseline is the backlog that a project has accepted. A nil Baseline is that of a project with none.
type Baseline struct{ entries map[string]baselineEntry }

// A baselineEntry is matched by its id; the rest is for people. It has no line, which every edit would change.
type baselineEntry struct {
	ID      string `json:"id"`
	Path    string `json:"path"`
	Check   string `json:"check"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

func loadBaseline(files *git.Files) (*Baseline, error) {
	data, err := files.Read(BaselineFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return parseBaseline(data)
}

func parseBaseline(data []byte) (*Baseline, error) {
	var file struct {
		Version  int
		Findings []baselineEntry
	}
	err := json.Unmarshal(text.UTF8(data), &file)
	if file.Version > baselineVersion {
		return nil, failure.Usage("%s has version %d, and this pawl reads up to %d", BaselineFile, file.Version, baselineVersion).Try("upgrade pawl")
	}
	if err == nil && (file.Version < 1 || slices.ContainsFunc(file.Findings, func(e baselineEntry) bool { return e.ID == "" })) {
		err = errors.New("it lacks a version or a finding's id")
	}
	if err != nil {
		return nil, failure.Usage("%s is damaged: %w", BaselineFile, err).Try("restore it from git, or delete it and run `pawl check --update-baseline`")
	}
	b := &Baseline{entries: make(map[string]baselineEntry, len(file.Findings))}
	for _, entry := range file.Findings {
		b.entries[entry.ID] = entry
	}
	return b, nil
}

// Baseline returns the project's baseline, or nil.
func (s *Suite) Baseline() *Baseline { return s.baseline }

func (b *Baseline) has(id string) bool { return b != nil && b.entries[id].ID != "" }

// Len returns the number of findings in the baseline.
func (b *Baseline) Len() int {
	if b == nil {
		return 0
	}
	return len(b.entries)
}

// Shrink returns the baseline without the findings that are gone. covered says where findings
// were looked for; entries elsewhere stay.
func (b *Baseline) Shrink(findings []finding.Finding, covered func(check, path string) bool) *Baseline {
	shrunk := &Baseline{entries: map[string]baselineEntry{}}
	if b == nil {
		return shrunk
	}
	present := make(map[string]bool, len(findings))
	for _, f := range findings {
		present[f.ID] = true
	}
	for id, entry := range b.entries {
		if present[id] || !covered(entry.Check, entry.Path) {
			shrunk.entries[id] = entry
		}
	}
	return shrunk
}

// Accept adds the open findings, and marks them. Exempt ones stay out, so that they count when their exemption ends.
func (b *Baseline) Accept(findings []finding.Finding) {
	for i, f := range findings {
		if f.Open() {
			b.entries[f.ID] = baselineEntry{ID: f.ID, Path: f.Path, Check: f.Check, Rule: f.Rule, Message: text.Clip(text.Line(f.Message), 200)}
			findings[i].Baselined = true
		}
	}
}

// Encode returns the baseline's file: sorted, a finding a line, so that it diffs and merges well.
func (b *Baseline) Encode() []byte {
	entries := slices.SortedFunc(maps.Values(b.entries), func(a, b baselineEntry) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Rule, b.Rule), strings.Compare(a.ID, b.ID))
	})
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\n  \"version\": %d,\n  \"findings\": [", baselineVersion)
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for i, entry := range entries {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n    ")
		_ = encoder.Encode(entry) // Strings always encode.
		out.Truncate(out.Len() - len("\n"))
	}
	out.WriteString("\n  ]\n}\n")
	return out.Bytes()
}
