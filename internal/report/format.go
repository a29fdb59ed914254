// Package report shows results to people, and knows no job. The view package of a job, such as
// fix/fixview, draws on a Terminal and fills in a Document, which each of the Formats can write.
package report

import (
	"cmp"
	"io"
	"math"
)

// A Format is one way to write a Document.
type Format struct {
	Name string
	// Extensions are the endings of file names that choose it.
	Extensions []string
	Write      func(*Document, io.Writer, WriteOptions) error
}

// WriteOptions are what a format may need beside the document.
type WriteOptions struct {
	PawlVersion string
	// MaxBytes limits Markdown, unless it is 0.
	MaxBytes int
}

// Formats are those of pawl report, the default first. A new one is a writer in this package and a line here.
var Formats = []Format{
	{"markdown", nil, func(d *Document, w io.Writer, o WriteOptions) error {
		_, err := io.WriteString(w, d.MarkdownWithin(cmp.Or(o.MaxBytes, math.MaxInt)))
		return err
	}},
	{"html", []string{".html", ".htm"}, func(d *Document, w io.Writer, _ WriteOptions) error { return d.WriteHTML(w) }},
	{"sarif", []string{".sarif"}, func(d *Document, w io.Writer, o WriteOptions) error { return d.WriteSARIF(w, o.PawlVersion) }},
}
