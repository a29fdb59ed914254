package compare

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func call(function, n int, result string, more ...func(*Record)) Record {
	r := Record{Function: function, Key: fmt.Sprint(n), Input: fmt.Sprintf("f(%d)", n), Distance: n, Sites: []int{1}}
	r.Seen = []Observation{{"result", "returns " + result}}
	for _, change := range more {
		change(&r)
	}
	return r
}

func agreeing(function, count int) (records []Record) {
	for n := range count {
		records = append(records, call(function, 100+n, "0"))
	}
	return records
}

func logOf(records ...Record) logs {
	l := logs{}
	for _, r := range records {
		line, _ := json.Marshal(r)
		l.parse(line)
	}
	return l
}

var oneFunction = []Function{{Name: "f", Needs: []Site{{ID: 1, What: "line 3"}}}}

func TestWhatIsMissingIsSaid(t *testing.T) {
	enough := agreeing(0, minInputs)
	with := func(more ...Record) []Record { return append(agreeing(0, minInputs), more...) }
	outside, unsteady := func(r *Record) { r.Outside = true }, func(r *Record) { r.Unsteady = true }
	doubtful, faint := func(r *Record) { r.Doubtful = true }, func(r *Record) { r.Faint = []Observation{{"private state", "1"}} }
	few := append(agreeing(0, 2), Record{Exhaustive: true})
	for name, c := range map[string]struct {
		old, fresh []Record
		needs      int
		want       string
	}{
		"all agree":           {enough, enough, 1, ""},
		"outside its domain":  {with(call(0, 1, "1", outside)), with(call(0, 1, "2")), 1, ""},
		"a doubtful input":    {with(call(0, 1, "1", doubtful)), with(call(0, 1, "2")), 1, "may never give: f(1): before, returns 1"},
		"a faint difference":  {with(call(0, 1, "1")), with(call(0, 1, "1", faint)), 1, "differ in private state, after f(1)"},
		"a small domain":      {few, few, 1, ""},
		"never called":        {nil, nil, 1, "no test calls it"},
		"on one side only":    {enough, agreeing(0, 3), 1, "only 3 distinct inputs"},
		"a branch unreached":  {enough, enough, 2, "no input reached line 3"},
		"an unseen effect":    {enough, with(Record{Blind: "it starts a process"}), 1, "it starts a process"},
		"killed half way":     {enough, with(Record{Began: true}), 1, "it hung"},
		"the clock":           {with(call(0, 1, "1", unsteady)), with(call(0, 1, "1")), 1, "different results"},
		"two processes":       {with(call(0, 1, "1"), call(0, 1, "2")), with(call(0, 1, "1")), 1, "different results"},
		"it does not recur":   {with(call(0, 1, "1")), with(call(0, 1, "2")), 1, "not when it ran alone"},
		"the new code throws": {with(call(0, 1, "1")), with(call(0, 1, "2", outside)), 1, "not when it ran alone"},
	} {
		functions := []Function{{Name: "f", Needs: []Site{{ID: c.needs, What: "line 3"}}}}
		got := conclude(join(functions, [2]logs{logOf(c.old...), logOf(c.fresh...)}), [2]logs{})[0]
		if got.Witness != nil || !strings.Contains(got.Missing, c.want) || (c.want == "") != (got.Missing == "") {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
	}
}

func TestTheWitnessIsTheNearestThatRecursInAnyOrder(t *testing.T) {
	old := []Record{call(0, 0, "1"), call(0, 1, "1"), call(0, 2, "1"), call(0, 3, "1")}
	fresh := []Record{call(0, 0, "1"), call(0, 1, "2"), call(0, 2, "3"), call(0, 3, "4")}
	again := [2]logs{logOf(old...), logOf(call(0, 1, "1"), fresh[2], fresh[3])}
	for seed := range uint64(20) {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(old), reflect.Swapper(old))
		got := conclude(join(oneFunction, [2]logs{logOf(old...), logOf(fresh...)}), again)[0].Witness
		if want := (Witness{"f", "f(2)", "returns 1", "returns 3"}); got == nil || *got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestACallerIsNotBlamedForItsCallee(t *testing.T) {
	through := func(i int) func(*Record) { return func(r *Record) { r.Entered = []int{i} } }
	functions := []Function{{Name: "caller"}, {Name: "callee"}, {Name: "even"}, {Name: "odd"}}
	side := func(result string) logs {
		return logOf(call(0, 0, result, through(1)), call(1, 0, result), call(2, 0, result, through(3)), call(3, 0, result, through(2)))
	}
	both := [2]logs{side("1"), side("2")}
	for i, outcome := range conclude(join(functions, both), both) {
		if blamed := outcome.Witness != nil; blamed != (i == 1 || i == 2) || blamed == strings.Contains(outcome.Missing, "it calls") {
			t.Errorf("%s: %+v", functions[i].Name, outcome)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add([]byte(`{"function":0,"key":"a","seen":[{"aspect":"result","text":"1"}],"entered":[7,-1]}`), []byte(`{"function":0,"key":"a"}`))
	f.Fuzz(func(t *testing.T, old, fresh []byte) {
		both := [2]logs{{}, {}}
		both[0].parse(old)
		both[1].parse(fresh)
		if got := conclude(join(oneFunction, both), both)[0]; got.Witness != nil && got.Missing != "" {
			t.Errorf("both a witness and a reason for none: %+v", got)
		}
	})
}
