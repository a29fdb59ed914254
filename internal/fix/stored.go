package fix

import (
	"encoding/json"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/textdiff"
)

// The kinds of record that a fix run writes.
const (
	kindBaseline   = "fix-baseline"
	kindSettlement = "fix-settlement"
	kindRuleDoc    = "fix-rule-doc"
	kindLedger     = "fix-ledger"
	kindAnswer     = "fix-answer"
	kindPublishing = "fix-publishing"
	kindPublished  = "fix-published"
	kindApplied    = "fix-applied"
	kindPending    = "fix-pending"
	kindResult     = "fix-result"
	kindLanded     = "fix-landed"
)

// Findings keep their linter's edits when they are stored.
type Findings []finding.Finding

type storedFinding struct {
	finding.Finding
	Edits  []textdiff.Edit `json:"edits,omitempty"`
	Unsafe bool            `json:"unsafe,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (findings Findings) MarshalJSON() ([]byte, error) {
	if findings == nil {
		return []byte("null"), nil
	}
	stored := make([]storedFinding, len(findings))
	for i, f := range findings {
		stored[i].Finding = f
		if f.Fix != nil {
			stored[i].Edits, stored[i].Unsafe = f.Fix.Edits, f.Fix.Unsafe
		}
	}
	return json.Marshal(stored)
}

// UnmarshalJSON implements json.Unmarshaler.
func (findings *Findings) UnmarshalJSON(data []byte) error {
	var stored []storedFinding
	if err := json.Unmarshal(data, &stored); err != nil || stored == nil {
		return err
	}
	*findings = make(Findings, len(stored))
	for i, s := range stored {
		if len(s.Edits) > 0 {
			s.Fix = &finding.Fix{Edits: s.Edits, Unsafe: s.Unsafe}
		}
		(*findings)[i] = s.Finding
	}
	return nil
}
