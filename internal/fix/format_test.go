package fix

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/run"
)

// The stored run waited for a person, was resumed, and had one patch approved and one finding rejected.
// It is of a released format, and is never recorded again.
func TestARunOfFormatOneOpensWhole(t *testing.T) {
	store := run.Store{Home: "testdata/format1"}
	runs, err := store.List()
	if err != nil || len(runs) != 1 || runs[0].Status != run.Done || runs[0].Usage.ModelCalls != 2 {
		t.Fatalf("the runs are %+v, %v", runs, err)
	}
	h, err := store.Read(runs[0].ID)
	if err != nil {
		t.Fatal(err)
	}
	result, err := View(h)
	if err != nil || result.Counts != (Counts{Found: 4, Fixed: 3, Escalated: 1}) || result.Escalations[0].Cases[0].Feedback != "Keep it." {
		t.Errorf("the result is %+v, %v", result, err)
	}
	if calls, err := agent.Calls(h); err != nil || len(calls) != 3 {
		t.Errorf("the calls are %+v, %v", calls, err)
	}
	if rejected, err := (Rejections{Dir: "testdata/format1/project"}).Load(); err != nil || rejected[result.Escalations[0].Findings[0]] != h.ID {
		t.Errorf("the rejections are %v, %v", rejected, err)
	}

	// What resume, approve and replay read must still have a place for every field.
	for kind, into := range map[string]any{
		"settings": &Settings{}, kindBaseline: &baseline{}, kindSettlement: &settlement{}, kindLedger: &ledger{},
		kindAnswer: &Answer{}, kindResult: &Result{}, kindLanded: &[]Landed{}, kindPublishing: new(string),
	} {
		records, err := run.All[json.RawMessage](h, kind)
		if err != nil || len(records) == 0 {
			t.Errorf("no %s record: %v", kind, err)
		}
		for _, record := range records {
			decoder := json.NewDecoder(bytes.NewReader(record))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(into); err != nil {
				t.Errorf("%s: %v", kind, err)
			}
		}
	}
}
