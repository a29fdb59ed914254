package parse

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A sarifRun holds what the results of one run refer to.
type sarifRun struct {
	report *Report
	tool   struct {
		Driver     sarifComponent
		Extensions []sarifComponent
	}
	columnKind  string
	bases       map[string]sarifArtifact
	artifacts   []struct{ Location sarifArtifact }
	invocations []sarifInvocation
	hasResults  bool

	paths map[string]sarifArtifact
	// references has one entry for each diagnostic of the run.
	references []sarifReference
}

type sarifComponent struct {
	Name                 string
	Rules                []sarifRule
	GlobalMessageStrings map[string]sarifText
}

type sarifRule struct {
	ID                   string
	DefaultConfiguration struct{ Level string }
	ShortDescription     sarifText
	MessageStrings       map[string]sarifText
}

type sarifReference struct {
	ruleIndex int
	messageID string
	arguments []string
}

type sarifInvocation struct {
	ExecutionSuccessful                                        *bool
	ToolExecutionNotifications, ToolConfigurationNotifications []struct {
		Level     string
		Message   sarifMessage
		Locations []sarifLocation
	}
}

var sarifUnits = map[string]Unit{"utf16CodeUnits": UTF16, "unicodeCodePoints": CodePoints}

func readSARIFRun(r *Report, d document) error {
	run := &sarifRun{report: r, paths: map[string]sarifArtifact{}}
	first := len(r.Diagnostics)
	into := targets{
		"tool": &run.tool, "columnKind": &run.columnKind, "originalUriBaseIds": &run.bases,
		"artifacts": &run.artifacts, "invocations": &run.invocations,
		"results": func() error {
			var err error
			run.hasResults, err = d.list(decodeEach(d, run.addResult))
			return err
		},
	}
	if err := d.fields(into); err != nil {
		return err
	}
	r.recognised = true
	if err := run.judgeInvocations(); err != nil {
		return err
	}
	run.finish(r.Diagnostics[first:])
	return nil
}

// judgeInvocations keeps a tool's own errors as broken code, and fails if it says that it did not finish.
func (run *sarifRun) judgeInvocations() error {
	succeeded, failed, explained := false, false, false
	for _, invocation := range run.invocations {
		if done := invocation.ExecutionSuccessful; done != nil {
			succeeded, failed = succeeded || *done, failed || !*done
		}
		for _, note := range slices.Concat(invocation.ToolConfigurationNotifications, invocation.ToolExecutionNotifications) {
			if note.Level == "error" {
				d := run.located(note.Locations)
				d.Message, d.Broken, explained = note.Message.Text, true, true
				run.report.add(d)
			}
		}
	}
	switch {
	case explained:
		return nil
	case failed:
		return fmt.Errorf("it says that %s did not run to its end", cmp.Or(run.tool.Driver.Name, "the tool"))
	case !run.hasResults && !succeeded:
		return errors.New("it has a run without a list of results")
	}
	return nil
}

func (run *sarifRun) finish(diagnostics []Diagnostic) {
	paths := make(map[string]string, len(run.paths))
	for key, artifact := range run.paths {
		paths[key] = run.resolve(artifact)
	}
	rules := map[string]*sarifRule{}
	for _, component := range append(run.tool.Extensions, run.tool.Driver) {
		for i, rule := range component.Rules {
			rules[rule.ID] = &component.Rules[i]
		}
	}
	for i := range diagnostics {
		d := &diagnostics[i]
		d.Tool, d.Unit, d.Path = run.tool.Driver.Name, sarifUnits[run.columnKind], paths[d.Path]
		if d.Fix != nil {
			for j, edit := range d.Fix.Edits {
				d.Fix.Edits[j].Path = paths[edit.Path]
			}
		}
		if i < len(run.references) {
			run.describe(d, run.references[i], rules)
		}
	}
}

// describe fills in what a result leaves to its rule.
func (run *sarifRun) describe(d *Diagnostic, reference sarifReference, rules map[string]*sarifRule) {
	if i := reference.ruleIndex; d.Rule == "" && 0 <= i && i < len(run.tool.Driver.Rules) {
		d.Rule = run.tool.Driver.Rules[i].ID
	}
	var rule sarifRule
	if known := rules[d.Rule]; known != nil {
		rule = *known
	}
	d.Severity = cmp.Or(d.Severity, Severity(rule.DefaultConfiguration.Level))
	id := reference.messageID
	d.Message = cmp.Or(d.Message, rule.MessageStrings[id].Text, run.tool.Driver.GlobalMessageStrings[id].Text, rule.ShortDescription.Text)
	if len(reference.arguments) > 0 {
		pairs := []string{"{{", "{", "}}", "}"}
		for i, argument := range reference.arguments {
			pairs = append(pairs, "{"+strconv.Itoa(i)+"}", clip(argument))
		}
		d.Message = strings.NewReplacer(pairs...).Replace(clip(d.Message))
	}
	d.Message = clip(d.Message)
}

// resolve returns an artifact's path, under the bases that the run defines.
func (run *sarifRun) resolve(artifact sarifArtifact) string {
	if i := valueOr(artifact.Index, -1); artifact.URI == "" && 0 <= i && i < len(run.artifacts) {
		artifact = run.artifacts[i].Location
	}
	uri := artifact.URI
	const longestChain = 16
	for range longestChain {
		base, ok := run.bases[artifact.URIBaseID]
		if !ok || uri == "" || strings.HasPrefix(uri, "/") || strings.Contains(uri, ":/") {
			break
		}
		if base.URI != "" {
			uri = strings.TrimSuffix(base.URI, "/") + "/" + uri
		}
		artifact = base
	}
	if decoded, err := url.PathUnescape(uri); err == nil && !strings.HasPrefix(uri, "file:") {
		return decoded
	}
	return uri
}
