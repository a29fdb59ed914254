package parse

import (
	"encoding/json"
	"errors"

	"github.com/pawl/pawl/internal/finding"
)

// readPawl reads what `pawl check --json` printed.
func readPawl(r *Report, d document) error {
	var failure json.RawMessage
	err := d.object(targets{"error": &failure, "findings": items(r, d, func(f finding.Finding) {
		r.add(Diagnostic{
			Tool: f.Check, Rule: f.Rule, Path: f.Path, Message: f.Message,
			Severity: Severity(string(f.Severity)), Start: at(f.Line, f.Column), EndLine: f.EndLine,
		})
	})})
	if err == nil && len(failure) > 0 {
		return errors.New("it is of a run that failed")
	}
	return err
}
