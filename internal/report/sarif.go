package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type object = map[string]any

type sarifResult struct {
	RuleID        string   `json:"ruleId"`
	Level         string   `json:"level"`
	Message       object   `json:"message"`
	Locations     []object `json:"locations,omitempty"`
	Fingerprints  object   `json:"partialFingerprints,omitempty"`
	BaselineState string   `json:"baselineState,omitempty"`
	Suppressions  []object `json:"suppressions,omitempty"`
	Properties    object   `json:"properties"`
}

// WriteSARIF writes the open findings of the project in the repository's folder prefix as a SARIF 2.1.0 log.
// GitHub's code scanning would raise an alert for the others too, however they were marked.
func WriteSARIF(w io.Writer, pawlVersion, prefix string, findings []finding.Finding) error {
	return writeSARIF(w, pawlVersion, prefix, object{}, func(yield func(Result) bool) {
		for _, f := range findings {
			if f.Open() && !yield(Result{Finding: f}) {
				return
			}
		}
	})
}

// WriteSARIF writes what the run says of places in the code as a SARIF 2.1.0 log.
func (d *Document) WriteSARIF(w io.Writer, pawlVersion string) error {
	notifications := []object{}
	for _, warning := range d.Warnings {
		notifications = append(notifications, object{"level": "warning", "message": sarifMessage(warning)})
	}
	log := object{}
	log["invocations"] = []object{{"executionSuccessful": d.State.Status == run.Done, "toolExecutionNotifications": notifications}}
	log["properties"] = object{"run": d.State.ID, "job": d.State.Job,
		"status": d.State.Status, "summary": d.Summary, "usage": d.State.Usage}
	return writeSARIF(w, pawlVersion, d.Prefix, log, slices.Values(d.Results))
}

// writeSARIF encodes one result at a time, as a backlog's results together would fill the memory.
func writeSARIF(w io.Writer, pawlVersion, prefix string, log object, results iter.Seq[Result]) error {
	ids := map[string]bool{}
	for result := range results {
		ids[result.ruleID()] = true
	}
	rules := []object{}
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		rules = append(rules, object{"id": id})
	}
	log["tool"], log["results"] = object{"driver": object{"name": "pawl", "version": pawlVersion, "rules": rules}}, []object{}
	frame, err := json.MarshalIndent(object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{log}}, "", "  ")
	if err != nil {
		return err
	}
	const opening, margin = `"results": [`, "        "
	head, tail, _ := bytes.Cut(text.SafeJSON(frame), []byte(opening))
	out, separator := bufio.NewWriter(w), ""
	_, _ = fmt.Fprintf(out, "%s%s", head, opening) // Flush reports any failure.
	for result := range results {
		if result.Path != "" {
			result.Path = path.Join(prefix, result.Path) // Readers know files by their path in the repository.
		}
		encoded, err := json.MarshalIndent(sarifOf(result), margin, "  ")
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(out, "%s\n%s%s", separator, margin, text.SafeJSON(encoded))
		separator = ","
	}
	_, _ = fmt.Fprintf(out, "%s\n", tail)
	return out.Flush()
}

var sarifLevels = map[finding.Severity]string{finding.Error: "error", finding.Info: "note"}

func (r Result) ruleID() string { return cmp.Or(r.Rule, r.Check) }

func sarifOf(f Result) sarifResult {
	result := sarifResult{
		RuleID:        f.ruleID(),
		BaselineState: f.Baseline,
		Level:         cmp.Or(sarifLevels[f.Severity], "warning"),
		Message:       sarifMessage(cmp.Or(f.Message, f.Rule)),
		Properties:    object{"check": f.Check},
	}
	for name, value := range f.Properties {
		if value != "" {
			result.Properties[name] = value
		}
	}
	if f.ID != "" {
		result.Fingerprints = object{"pawl/v1": f.ID}
	}
	if f.Path != "" {
		result.Locations = []object{{"physicalLocation": sarifPlace(f.Finding)}}
	}
	switch {
	case f.Exempt:
		result.Suppressions = []object{{"kind": "external", "justification": "exempt in pawl.yaml"}}
	case f.Baselined:
		result.Suppressions = []object{{"kind": "external", "justification": "in the baseline"}}
	}
	return result
}

func sarifPlace(f finding.Finding) object {
	// A colon in the first segment would read as a scheme.
	uri := strings.ReplaceAll((&url.URL{Path: f.Path}).EscapedPath(), ":", "%3A")
	place := object{"artifactLocation": object{"uri": uri, "uriBaseId": "%SRCROOT%"}}
	if f.Line > 0 {
		region := object{"startLine": f.Line}
		if f.Column > 0 {
			region["startColumn"] = f.Column
		}
		if f.EndLine > f.Line {
			region["endLine"] = f.EndLine
		}
		place["region"] = region
	}
	return place
}

// sarifMessage escapes a link, the one piece of markup that SARIF reads in plain text.
func sarifMessage(message string) object {
	if strings.Contains(message, "](") {
		message = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(message)
	}
	return object{"text": message}
}
