package fix

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSiftKeepsWhatHoldsWithinItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfNDistinct(rapid.Int(), 1, 100, rapid.ID).Draw(t, "items")
		bad := setOf(rapid.SliceOfN(rapid.SampledFrom(items), 0, 4).Draw(t, "bad"))
		limit, asked := rapid.IntRange(1, 80).Draw(t, "limit"), 0
		var held []int
		kept, left, _ := sift(items, limit, func(some []int) (string, error) {
			if asked++; slices.ContainsFunc(some, func(item int) bool { return bad[item] }) {
				return "bad", nil
			}
			held = some
			return "", nil
		})
		all := slices.Clone(kept)
		for _, group := range left {
			all = append(all, group.items...)
		}
		switch {
		case asked > limit, len(bad) == 0 && asked > 1:
			t.Fatalf("asked %d questions", asked)
		case !slices.Equal(kept, held):
			t.Fatalf("kept %v, but %v held last", kept, held)
		case len(all) != len(items) || len(setOf(all)) != len(items):
			t.Fatalf("accounted for %v", all)
		case limit > 14*len(bad) && len(kept) != len(items)-len(bad):
			t.Fatalf("kept only %v", kept)
		}
	})
}
