package parse

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
)

type sarifText struct{ Text, Markdown string }

type sarifMessage struct {
	sarifText
	ID        string
	Arguments []string
}

type sarifArtifact struct {
	URI       string
	URIBaseID string
	Index     *int
}

type sarifRegion struct {
	StartLine, StartColumn, EndLine, EndColumn *int
	CharOffset, ByteOffset                     *int
	CharLength, ByteLength                     int
	Snippet                                    sarifText
}

type sarifLocation struct {
	PhysicalLocation struct {
		ArtifactLocation sarifArtifact
		Region           sarifRegion
	}
}

type sarifResult struct {
	RuleID    string
	RuleIndex *int
	Rule      struct {
		ID    string
		Index *int
	}
	Kind, Level, BaselineState string
	Message                    sarifMessage
	Locations                  []sarifLocation
	Suppressions               []sarifSuppression
	Fixes                      []sarifFix
}

type sarifSuppression struct{ Status string }

type sarifFix struct {
	ArtifactChanges []struct {
		ArtifactLocation sarifArtifact
		Replacements     []struct {
			DeletedRegion   sarifRegion
			InsertedContent struct {
				Text   string
				Binary []byte
			}
		}
	}
}

func readSARIF(r *Report, d document) error {
	return d.object(targets{"runs": func() error {
		_, err := d.list(func() error { return readSARIFRun(r, d) })
		if err == nil && !r.recognised {
			return errors.New("it holds no run of any tool")
		}
		return err
	}})
}

// addResult keeps a result. What it takes from the rest of its run, which may come later, is left for finish.
func (run *sarifRun) addResult(result sarifResult) {
	if slices.Contains([]string{"pass", "notApplicable", "informational"}, result.Kind) || result.BaselineState == "absent" {
		return
	}
	d := run.located(result.Locations)
	d.Rule = cmp.Or(result.RuleID, result.Rule.ID)
	d.Message = cmp.Or(result.Message.Text, result.Message.Markdown)
	d.Suppressed = slices.ContainsFunc(result.Suppressions, func(s sarifSuppression) bool { return s.Status == "" || s.Status == "accepted" })
	if result.Level != "" {
		d.Severity = Severity(result.Level)
	}
	if len(result.Fixes) > 0 {
		d.Fix = run.fix(result.Fixes[0]) // further fixes are alternatives
	}
	run.report.add(d)
	if len(run.references) <= MaxDiagnostics {
		index := valueOr(cmp.Or(result.RuleIndex, result.Rule.Index), -1)
		run.references = append(run.references, sarifReference{index, result.Message.ID, result.Message.Arguments})
	}
}

func (run *sarifRun) located(locations []sarifLocation) Diagnostic {
	if len(locations) == 0 {
		return Diagnostic{}
	}
	place := locations[0].PhysicalLocation
	d := Diagnostic{Path: run.pathKey(place.ArtifactLocation), EndLine: valueOr(place.Region.EndLine, 0)}
	if place.Region.StartLine != nil {
		d.Start = at(*place.Region.StartLine, valueOr(place.Region.StartColumn, 0))
	} else {
		d.Start, _ = place.Region.offsets()
	}
	return d
}

func (run *sarifRun) fix(fix sarifFix) *Fix {
	var edits []Replacement
	for _, change := range fix.ArtifactChanges {
		for _, replacement := range change.Replacements {
			start, end := replacement.DeletedRegion.span()
			edits = append(edits, Replacement{
				Path: run.pathKey(change.ArtifactLocation), Start: start, End: end, Old: replacement.DeletedRegion.Snippet.Text,
				Text: cmp.Or(replacement.InsertedContent.Text, string(replacement.InsertedContent.Binary)),
			})
		}
	}
	return &Fix{Edits: edits}
}

// pathKey stands in for a path until finish can resolve it.
func (run *sarifRun) pathKey(artifact sarifArtifact) string {
	key := shared(artifact.URIBaseID + "\x00" + artifact.URI + "\x00" + strconv.Itoa(valueOr(artifact.Index, -1)))
	run.paths[key] = artifact
	return key
}

// span prefers offsets, which need no guess at where lines end.
func (region sarifRegion) span() (start, end Position) {
	if start, end = region.offsets(); start.Kind != Column || region.StartLine == nil {
		return start, end
	}
	end = Position{Kind: EndOfLine, Line: valueOr(region.EndLine, *region.StartLine)}
	if region.EndColumn != nil {
		end = at(end.Line, *region.EndColumn)
	}
	return at(*region.StartLine, valueOr(region.StartColumn, 1)), end
}

func (region sarifRegion) offsets() (start, end Position) {
	// SARIF spells an absent offset as -1, and an offset beside a line may come without its length.
	usable := func(offset *int, length int) bool {
		return valueOr(offset, -1) != -1 && (region.StartLine == nil || length != 0)
	}
	switch {
	case usable(region.ByteOffset, region.ByteLength):
		return Position{Kind: ByteOffset, Index: *region.ByteOffset}, Position{Kind: ByteOffset, Index: *region.ByteOffset + region.ByteLength}
	case usable(region.CharOffset, region.CharLength):
		return Position{Kind: Offset, Index: *region.CharOffset}, Position{Kind: Offset, Index: *region.CharOffset + region.CharLength}
	}
	return Position{}, Position{}
}

func valueOr(value *int, fallback int) int {
	if value == nil {
		return fallback
	}
	return *value
}
