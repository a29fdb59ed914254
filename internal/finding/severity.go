package finding

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/failure"
)

var severities = []Severity{Error, Warning, Info}

// ParseSeverity reads a severity that the user wrote.
func ParseSeverity(written string) (Severity, error) {
	if severity := Severity(strings.ToLower(written)); slices.Contains(severities, severity) {
		return severity, nil
	}
	return "", failure.Usage("unknown severity %q", written).Try("use error, warning or info")
}
