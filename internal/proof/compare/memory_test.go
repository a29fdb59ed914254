package compare

import (
	"context"
	"testing"
)

type anyLanguage struct{}

func (anyLanguage) Reads(string) bool                         { return true }
func (anyLanguage) Plan(context.Context, *Job) (*Plan, error) { return &Plan{}, nil }

func TestOnlyWhatRanAsItIsNowIsRecalled(t *testing.T) {
	need := Site{ID: 1, What: "line 9"}
	earlier := []Outcome{
		{Function: Function{Name: "alone", Needs: []Site{need}}, Inputs: 30, Missing: need.unreached()},
		{Function: Function{Name: "caller"}, Inputs: 40, entered: map[int]bool{2: true}},
		{Function: Function{Name: "callee"}, Inputs: 50},
		{Function: Function{Name: "table", Untraced: true}, Inputs: 60},
	}
	for name, c := range map[string]struct {
		setting   string
		functions []string
		wholeTree bool
		recalled  bool
	}{
		"a caller is gone":                    {"same", []string{"alone", "callee", "table"}, false, true},
		"a callee is gone with its caller":    {"same", []string{"alone", "table"}, false, true},
		"a callee is gone":                    {"same", []string{"alone", "caller", "table"}, false, false},
		"one that leaves no trace is gone":    {"same", []string{"alone", "caller", "callee"}, false, false},
		"one has other lines":                 {"same", []string{"alone", "callee, edited", "table"}, false, false},
		"a change outside them is not as was": {"other", []string{"alone", "table"}, false, false},
		"they depend on the whole tree":       {"same", []string{"alone", "table"}, true, false},
	} {
		var memory Memory
		memory.keep(anyLanguage{}, &recollection{setting: "same", functions: []string{"alone", "caller", "callee", "table"}}, earlier)
		plan := &Plan{WholeTree: c.wholeTree, Functions: make([]Function, len(c.functions))}
		plan.Functions[0] = Function{Name: "alone", Line: 2, Needs: []Site{{ID: 7, What: "line 5"}}}
		got := memory.recall(anyLanguage{}, &recollection{setting: c.setting, functions: c.functions}, plan)
		switch {
		case (got != nil) != c.recalled:
			t.Errorf("%s: recalled %+v", name, got)
		case c.recalled && (got[0].Inputs != 30 || got[0].Line != 2 || got[0].Missing != "no input reached line 5" || got[len(got)-1].Inputs != 60):
			t.Errorf("%s: the outcomes are not those of these functions, at their new lines: %+v", name, got)
		}
	}
}
