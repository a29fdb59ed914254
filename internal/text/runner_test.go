package text_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/text"
)

func TestSafeBreaksRunnerCommands(t *testing.T) {
	for written, want := range map[string]string{
		"::error::x":            `\::error::x`,
		"a\n \t::add-mask::b":   "a\n \t\\::add-mask::b",
		"see ##[group]x":        `see ##\[group]x`,
		"##vso[task.complete]":  `##vso\[task.complete]`,
		"std::vector ## [a] #[": "std::vector ## [a] #[",
	} {
		if got := text.Safe(written); got != want {
			t.Errorf("Safe(%q) = %q, want %q", written, got, want)
		}
	}
}

func TestSafeTextAndJSONHoldNoCommand(t *testing.T) {
	pieces := rapid.SampledFrom([]string{":", "#", "[", " ", "\n", "\r", "\x1b", "\u009b", "\u202e", "\u00a0", `\`, `"`, "é"})
	rapid.Check(t, func(t *rapid.T) {
		written := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		encoded, _ := json.Marshal(written)
		encoded = text.SafeJSON(encoded)
		var decoded string
		if err := json.Unmarshal(encoded, &decoded); err != nil || decoded != written {
			t.Fatalf("%s decodes as %q, %v", encoded, decoded, err)
		}
		for line := range strings.Lines(text.Safe(written) + "\n" + text.Line(written) + "\n" + string(encoded)) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.ContainsAny(line, "\r\x1b\u009b\u202e") {
				t.Fatalf("not safe: %q", line)
			}
		}
	})
}
