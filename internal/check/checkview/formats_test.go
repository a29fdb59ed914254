package checkview

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/finding"
)

func TestFindingsPastGitHubsLimitArePlacedInTheLog(t *testing.T) {
	result := &check.Result{Prefix: "app"}
	for line := range maxAnnotations + 1 {
		result.Findings = append(result.Findings, finding.Finding{Rule: "r", Path: "##[a", Line: line + 1, Severity: finding.Warning})
	}
	var out strings.Builder
	err := WriteAnnotations(&out, result)
	if log := out.String(); err != nil || strings.Count(log, "At ") != 1 || !strings.Contains(log, "\nAt app/##\\[a:11 [r]:\n") {
		t.Errorf("%v\n%s", err, log)
	}
}
