package report

import (
	"slices"
	"testing"
)

func TestALongLineBreaksAfterASpaceAndLosesNothing(t *testing.T) {
	for line, want := range map[string][]string{
		"":                   {""},
		"it should check it": {"it should ", "check it"},
		"a 0123456789abcdef": {"a 0123456789", "abcdef"},
		"日本語日本語日本語":          {"日本語日本語", "日本語"},
		"a patch b  checks ": {"a patch b  ", "checks "},
	} {
		if got := breakLine(line, 12); !slices.Equal(got, want) {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}
