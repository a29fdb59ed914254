package parse

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

type biomePosition struct{ Line, Column int }

// A biomeDiagnostic has either lines and a plain message or, in earlier versions, a span and a description.
type biomeDiagnostic struct {
	Category, Severity, Description string
	Message                         json.RawMessage
	Location                        struct {
		Path       json.RawMessage
		Start, End biomePosition
		Span       []int
	}
}

func readBiome(r *Report, d document) error {
	return d.object(targets{"diagnostics": items(r, d, func(item biomeDiagnostic) {
		where := item.Location
		var file struct{ File string }
		_, _ = json.Unmarshal(where.Path, &file), json.Unmarshal(where.Path, &file.File) // It has one of the two forms.
		_ = json.Unmarshal(item.Message, &item.Description)
		diagnostic := Diagnostic{
			Tool: "biome", Rule: item.Category, Path: file.File, Message: item.Description, Severity: Severity(item.Severity),
			Start: at(where.Start.Line, where.Start.Column), EndLine: where.End.Line, Usual: CodePoints,
		}
		if len(where.Span) > 0 {
			diagnostic.Start = Position{Kind: ByteOffset, Index: where.Span[0]}
		}
		// Notes on its config, such as that the schema is of another version, are not about the code.
		if aboutConfig := item.Category == "deserialize" || item.Category == "configuration"; !aboutConfig || item.Severity == "error" {
			r.add(diagnostic)
		}
	})})
}

type oxlintDiagnostic struct {
	Message, Code, Severity, Filename string
	Labels                            []struct{ Span struct{ Line, Column int } }
}

var (
	oxlintCode     = regexp.MustCompile(`^(?:eslint-plugin-)?([\w-]+?)(?:-eslint)?\((.*)\)$`)
	oxlintUnopened = regexp.MustCompile(`^Failed to open file "?(.*?)"? with error`)
)

// readOxlint names rules as a config does, since the codes differ from one version to the next.
func readOxlint(r *Report, d document) error {
	return d.object(targets{"diagnostics": items(r, d, func(item oxlintDiagnostic) {
		diagnostic := Diagnostic{
			Tool: "oxlint", Path: item.Filename, Message: item.Message, Severity: Severity(item.Severity),
			Rule: cmp.Or(strings.TrimPrefix(oxlintCode.ReplaceAllString(item.Code, "$1/$2"), "eslint/"), "unused-directive"),
		}
		diagnostic.Broken = item.Code == "" && !strings.HasPrefix(item.Message, "Unused ") || strings.HasPrefix(item.Code, "TS(")
		if unopened := oxlintUnopened.FindStringSubmatch(item.Message); unopened != nil {
			diagnostic.Path = unopened[1]
		}
		if len(item.Labels) > 0 {
			diagnostic.Start = at(item.Labels[0].Span.Line, item.Labels[0].Span.Column)
		}
		r.add(diagnostic)
	})})
}
