package codetools

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/text"
)

// Limits in bytes on the wire.
const (
	maxResultBytes = 8_000
	maxLineBytes   = 1_000
	maxLoadedBytes = 10_000
	maxLoadedFiles = 8
)

type pathArguments struct {
	Path string `json:"path"`
}

type readArguments struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
}

func (s *Session) readFile(_ context.Context, a readArguments) (agent.Result, error) {
	d, err := s.open(a.Path)
	if err != nil {
		return agent.Result{}, err
	}
	// Some models send 0 for a parameter that they mean to leave out.
	first, last, origins := cmp.Or(a.StartLine, 1), cmp.Or(a.EndLine, math.MaxInt), s.originsOf(d)
	if err := origins.check(d.path, first, last); err != nil {
		return agent.Result{}, err
	}
	s.examined[d.path] = true
	start, end := origins.around(first, last)
	return agent.Succeed("%s", d.listing(start, end, maxResultBytes)), nil
}

func (s *Session) loadContext(_ context.Context, a pathArguments) (agent.Result, error) {
	d, err := s.open(a.Path)
	if err != nil {
		return agent.Result{}, err
	}
	s.examined[d.path] = true
	if !slices.Contains(s.loaded, d.path) {
		s.loaded = append(s.loaded, d.path)
	}
	note := ""
	if len(s.loaded) > maxLoadedFiles {
		note = fmt.Sprintf(", in place of %s, as only %d files fit", s.loaded[0], maxLoadedFiles)
		s.loaded = s.loaded[1:]
	}
	return agent.Succeed("kept in view%s: %s", note, d.listing(0, len(d.lines), maxResultBytes)), nil
}

// loadedFiles shows the loaded files as they now stand. Large ones share what small ones leave.
func (s *Session) loadedFiles() string {
	var documents []*document
	var listings []string
	for _, name := range s.loaded {
		if d, err := s.document(name); err == nil {
			documents, listings = append(documents, d), append(listings, d.listing(0, len(d.lines), maxResultBytes))
		}
	}
	if len(documents) == 0 {
		return ""
	}
	share := agent.Share(listings, maxLoadedBytes)
	for i, d := range documents {
		if agent.WireSize(listings[i]) > share {
			listings[i] = d.listing(0, len(d.lines), share)
		}
	}
	return "The files that you loaded, as they now stand:\n\n" + strings.Join(listings, "\n\n")
}

// listing shows as many of the lines [start, end) as fit in limit bytes, and says how to read on.
func (d *document) listing(start, end, limit int) string {
	const headingAndFooter = 120
	var body strings.Builder
	room := limit - headingAndFooter - agent.WireSize(d.path)
	shown := start
	for ; shown < end; shown++ {
		line := d.numbered(shown)
		if room -= agent.WireSize(line); room < 0 {
			break
		}
		body.WriteString(line)
	}
	heading := fmt.Sprintf("%s, lines %d-%d of %d", d.path, start+1, shown, len(d.lines))
	if shown == start {
		heading = fmt.Sprintf("%s, %s", d.path, text.Count(len(d.lines), "line"))
	}
	if shown < end {
		fmt.Fprintf(&body, "\n[%d more; read_file with start_line %d goes on]", end-shown, shown+1)
	}
	return heading + body.String()
}

// numbered returns the line at an index as models see it, after a line feed.
func (d *document) numbered(index int) string {
	return fmt.Sprintf("\n%d|%s", index+1, agent.Fit(strings.TrimSuffix(d.lines[index], "\n"), maxLineBytes))
}
