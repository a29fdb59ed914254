package search

import (
	"context"
	"fmt"
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pawl/pawl/internal/proof"
)

// A flaw shows whenever all its patches are in a set.
type flaw struct {
	patches  []int
	stage    int
	nearness Nearness
	// near are the patches that the judge finds near it, rightly or not.
	near []int
	// test is the test that it fails, if any. With company, that test passes when it is run alone.
	test string
	// runs are the patches that the test is seen to run, which may leave out the flaw's own.
	runs              []int
	company, blinding bool
	// hiding means that it shows only if no other flaw does.
	hiding bool
	// alone means that it shows only in a set with no other patch.
	alone  bool
	result proof.Result
}

// A fakeJudge knows the flaws. Where it is flaky, it objects to a set that it has not seen, for no reason.
type fakeJudge struct {
	flaws         []flaw
	flakiness     float64
	random        *rand.Rand
	seen          map[string]bool
	flakes        int
	asked, proofs int
	proved        []int
	families      func(patch int) []string
}

func (j *fakeJudge) Families(patch int) []string {
	if j.families == nil {
		return nil
	}
	return j.families(patch)
}

func (j *fakeJudge) object(patches []int, counts func(flaw) bool) *Objection {
	j.asked++
	in := func(patch int) bool { return slices.Contains(patches, patch) }
	var objection *Objection
	for n, f := range j.flaws {
		if !counts(f) || f.alone && len(patches) > 1 || slices.ContainsFunc(f.patches, func(p int) bool { return !in(p) }) || objection != nil && objection.Stage < f.stage {
			continue
		}
		fault := Fault{Fault: proof.Fault{Result: f.result, Test: f.test, Detail: fmt.Sprint(n)}, Symptom: fmt.Sprint(n), Nearness: f.nearness}
		fault.Suspects = slices.DeleteFunc(slices.Clone(f.near), func(p int) bool { return !in(p) })
		switch {
		case objection == nil || f.stage < objection.Stage || f.blinding && !objection.Blinding:
			objection = &Objection{Stage: f.stage, Blinding: f.blinding, Faults: []Fault{fault}}
		case f.blinding == objection.Blinding && !f.hiding:
			objection.Faults = append(objection.Faults, fault)
		}
	}
	key := fmt.Sprint(slices.Sorted(slices.Values(patches)))
	if objection == nil && !j.seen[key] && j.flakes < maxFruitless && j.random.Float64() < j.flakiness {
		j.flakes++
		objection = &Objection{Stage: 2, Faults: []Fault{{Fault: proof.Fault{Result: proof.Fail, Test: "flaky", Detail: "flaky"}, Symptom: "flaky"}}}
	}
	j.seen[key] = true
	return objection
}

func (j *fakeJudge) Prove(_ context.Context, patches []int) (*Objection, error) {
	j.proofs++
	objection := j.object(patches, func(flaw) bool { return true })
	if j.proved = nil; objection == nil {
		j.proved = slices.Clone(patches)
	}
	return objection, nil
}

func (j *fakeJudge) Repeat(_ context.Context, patches []int, earlier *Objection) (*Objection, error) {
	return j.object(patches, func(f flaw) bool { return f.stage == earlier.Stage }), nil
}

func (j *fakeJudge) Retest(_ context.Context, patches []int, tests []string) (*Objection, error) {
	return j.object(patches, func(f flaw) bool { return slices.Contains(tests, f.test) && !f.company }), nil
}

func (j *fakeJudge) Trace(_ context.Context, patches []int, tests []string, visit func(string, []int) bool) error {
	for _, test := range tests {
		j.asked++
		var ran []int
		if i := slices.IndexFunc(j.flaws, func(f flaw) bool { return f.test == test && !f.company }); i >= 0 {
			ran = slices.DeleteFunc(slices.Clone(patches), func(p int) bool { return !slices.Contains(j.flaws[i].runs, p) })
		}
		if !visit(test, ran) {
			break
		}
	}
	return nil
}

func (j *fakeJudge) Likelihood(patches []int, _ *Objection) map[int]int {
	likelihood := map[int]int{}
	for _, patch := range patches {
		likelihood[patch] = patch % 3
	}
	return likelihood
}

// backlog makes patches of which some are bad alone and some in pairs. No patch has two flaws.
func backlog(seed uint64, flakiness float64) (*fakeJudge, []int) {
	random := rand.New(rand.NewPCG(seed, 1))
	patches := random.Perm(1 + random.IntN(200))
	judge := &fakeJudge{flakiness: flakiness, random: random, seen: map[string]bool{}}
	free := random.Perm(len(patches))
	for range random.IntN(7) {
		size := 1 + random.IntN(4)/3
		if len(free) < size {
			break
		}
		f := flaw{patches: free[:size], stage: random.IntN(3), result: proof.Fail}
		free = free[size:]
		switch bystander := random.IntN(len(patches)); {
		case f.stage == 2:
			f.test, f.company = fmt.Sprint("test", f.patches), random.IntN(4) == 0
			if f.runs = random.Perm(len(patches))[:random.IntN(len(patches))/4]; random.IntN(4) > 0 {
				f.runs = append(f.runs, f.patches...)
			}
		case random.IntN(4) == 0 && size == 1:
			f.nearness, f.near = Certain, f.patches
		case random.IntN(2) == 0:
			f.nearness, f.near, f.blinding = Within, f.patches, f.stage == 1 && random.IntN(3) == 0
		case random.IntN(2) == 0 && slices.Contains(free, bystander):
			f.near = []int{bystander, f.patches[0]}
		}
		judge.flaws = append(judge.flaws, f)
	}
	return judge, patches
}

func TestEveryGoodPatchLandsInFewProofs(t *testing.T) {
	for _, flakiness := range []float64{0, 0.2} {
		for seed := range uint64(400) {
			judge, patches := backlog(seed, flakiness)
			result, err := Run(t.Context(), judge, patches)
			if err != nil {
				t.Fatal(err)
			}
			fail := func(format string, args ...any) {
				t.Fatalf("seed %d, flakiness %v, flaws %+v: %s", seed, flakiness, judge.flaws, fmt.Sprintf(format, args...))
			}
			if len(result.Proved) > 0 && !slices.Equal(result.Proved, judge.proved) {
				fail("the result is not the set that was last proved")
			}
			if len(result.Proved)+len(result.Held) != len(patches) || len(result.Held) != len(judge.flaws) {
				fail("%d proved of %d, and held %v", len(result.Proved), len(patches), slices.Sorted(maps.Keys(result.Held)))
			}
			for patch, faults := range result.Held {
				var n int
				if _, err := fmt.Sscan(faults[0].Detail, &n); err != nil || !slices.Contains(judge.flaws[n].patches, patch) {
					fail("patch %d is held for %q", patch, faults[0].Detail)
				}
			}
			if most := (len(judge.flaws) + judge.flakes + 1) * (3*bits.Len(uint(len(patches))) + 14); judge.asked > most {
				fail("%d questions, where %d are allowed", judge.asked, most)
			}
		}
	}
}

func TestTestsThatRunFewPatchesShareTheirQuestions(t *testing.T) {
	judge := &fakeJudge{random: rand.New(rand.NewPCG(1, 1)), seen: map[string]bool{}}
	for n := range 5 {
		first := 100 * n
		runs := []int{first, first + 1, first + 2, first + 3}
		judge.flaws = append(judge.flaws, flaw{patches: runs[n%4:][:1], runs: runs, stage: 2, test: fmt.Sprint("test", n), result: proof.Fail})
	}
	result, err := Run(t.Context(), judge, judge.random.Perm(500))
	// Two proofs, five traces, two runs to halve four suspects, and one for each that is left.
	if held := slices.Sorted(maps.Keys(result.Held)); err != nil || !slices.Equal(held, []int{0, 101, 202, 303, 400}) || judge.asked > 14 {
		t.Errorf("held %v after %d questions: %v", held, judge.asked, err)
	}
}

func TestAPatchThatATestOnlyRunsIsNotHeldForAnother(t *testing.T) {
	for _, runs := range [][2][]int{{{3}, {7}}, {{7}, {3}}} {
		judge := &fakeJudge{random: rand.New(rand.NewPCG(1, 1)), seen: map[string]bool{}}
		for n, ran := range runs {
			judge.flaws = append(judge.flaws, flaw{patches: []int{3}, runs: ran, stage: 2, test: fmt.Sprint("test", n), result: proof.Fail})
		}
		result, err := Run(t.Context(), judge, judge.random.Perm(20))
		if held := slices.Sorted(maps.Keys(result.Held)); err != nil || !slices.Equal(held, []int{3}) {
			t.Errorf("where the tests run %v, held %v: %v", runs, held, err)
		}
	}
}

func TestFaultsInThePatchesOwnLinesCostOneMoreProofInAll(t *testing.T) {
	judge := &fakeJudge{random: rand.New(rand.NewPCG(1, 1)), seen: map[string]bool{}}
	for patch := range 50 {
		judge.flaws = append(judge.flaws, flaw{patches: []int{patch}, near: []int{patch, patch + 1}, nearness: Within, result: proof.Fail})
	}
	result, _ := Run(t.Context(), judge, judge.random.Perm(1000))
	if len(result.Held) != 50 || judge.asked != 2 {
		t.Errorf("held %d in %d proofs, want 50 in 2", len(result.Held), judge.asked)
	}
}

func TestPatchesThatBreakTestsCostOneMoreWholeProofInAll(t *testing.T) {
	judge := &fakeJudge{random: rand.New(rand.NewPCG(1, 1)), seen: map[string]bool{}}
	for patch := range 5 {
		judge.flaws = append(judge.flaws, flaw{patches: []int{patch}, stage: 2, test: fmt.Sprint("test", patch), result: proof.Fail})
	}
	result, _ := Run(t.Context(), judge, judge.random.Perm(1000))
	if len(result.Held) != 5 || judge.proofs != 2 {
		t.Errorf("held %d in %d whole proofs, want 5 in 2", len(result.Held), judge.proofs)
	}
}

// familyBacklog has 1,000 patches of two rules in ten folders. The faults of the bad ones hide each other.
func familyBacklog(stage int, isBad func(patch int) bool) (judge *fakeJudge, bad []int) {
	judge = &fakeJudge{random: rand.New(rand.NewPCG(1, 1)), seen: map[string]bool{}}
	judge.families = func(patch int) []string { return []string{fmt.Sprint(patch % 2), fmt.Sprint(patch%2, patch/100)} }
	for patch := range 1000 {
		if !isBad(patch) {
			continue
		}
		f := flaw{patches: []int{patch}, stage: stage, result: proof.Fail, hiding: true}
		if stage == 2 {
			f.test = "test"
		} else {
			f.nearness, f.near = Within, f.patches
		}
		judge.flaws, bad = append(judge.flaws, f), append(bad, patch)
	}
	return judge, bad
}

func TestAFamilyThatAlwaysFailsIsHeldAfterASample(t *testing.T) {
	for name, isBad := range map[string]func(int) bool{
		"a rule":                 func(patch int) bool { return patch%2 == 0 },
		"a rule in one folder":   func(patch int) bool { return patch%2 == 0 && patch < 100 },
		"in all folders but one": func(patch int) bool { return patch%2 == 0 && patch < 900 },
	} {
		for stage := 1; stage <= 2; stage++ {
			judge, bad := familyBacklog(stage, isBad)
			result, err := Run(t.Context(), judge, judge.random.Perm(1000))
			if held := slices.Sorted(maps.Keys(result.Held)); err != nil || !slices.Equal(held, bad) || !slices.Equal(result.Proved, judge.proved) {
				t.Fatalf("%s, stage %d: held %d of %d bad patches: %v", name, stage, len(held), len(bad), err)
			}
			untried := len(slices.DeleteFunc(slices.Clone(bad), func(patch int) bool { return result.Held[patch][0].Guard != "untried" }))
			if untried < len(bad)*2/3 || untried > len(bad)-samples {
				t.Errorf("%s, stage %d: %d of %d are said to be untried, after %d questions", name, stage, untried, len(bad), judge.asked)
			}
		}
	}
}

func TestAFamilyThatIsHalfGoodLosesOnlyItsBadPatches(t *testing.T) {
	judge, bad := familyBacklog(1, func(patch int) bool { return patch%4 == 0 && patch < 300 })
	result, err := Run(t.Context(), judge, judge.random.Perm(1000))
	if held := slices.Sorted(maps.Keys(result.Held)); err != nil || !slices.Equal(held, bad) {
		t.Errorf("held %d, of which %d are bad: %v", len(held), len(bad), err)
	}
}

func TestAFamilyThatPassesInCompanyIsNotTriedAlone(t *testing.T) {
	judge, bad := familyBacklog(1, func(patch int) bool { return patch%2 == 0 && patch < 2*minStrikes })
	for patch := 2 * minStrikes; patch < 1000; patch += 2 {
		judge.flaws = append(judge.flaws, flaw{patches: []int{patch}, stage: 1, result: proof.Fail, alone: true})
	}
	judge.flaws = append(judge.flaws, flaw{patches: []int{999}, stage: 3, result: proof.Fail, nearness: Certain, near: []int{999}})
	result, err := Run(t.Context(), judge, judge.random.Perm(1000))
	if held := slices.Sorted(maps.Keys(result.Held)); err != nil || !slices.Equal(held, append(bad, 999)) {
		t.Errorf("held %d, of which %d are bad: %v", len(held), len(bad)+1, err)
	}
}

func TestAJudgeThatNeverAnswersEndsTheSearch(t *testing.T) {
	judge := &fakeJudge{random: rand.New(rand.NewPCG(1, 1)), seen: map[string]bool{}, flaws: []flaw{{stage: 2, result: proof.Unknown}}}
	result, _ := Run(t.Context(), judge, judge.random.Perm(1000))
	if len(result.Proved) > 0 || result.Held[7].Verdict() != proof.Undecided || judge.asked > 60 {
		t.Errorf("proved %d in %d questions; one is held as %s", len(result.Proved), judge.asked, result.Held[7].Verdict())
	}
}
