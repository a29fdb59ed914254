//go:build full

package testrun

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

const rubySign = `LIMIT = 0 # UNRUN
def sign(n) # UNRUN
  if n < LIMIT # RAN
    return -1 # UNRUN
  end
  1 # RAN
end
`

func TestRuby(t *testing.T) {
	testkit.Need(t, "ruby", "rspec")
	for name, c := range map[string]struct{ file, tests, positive, later string }{
		"rspec": {
			"spec/sign_spec.rb", "RSpec.describe('sign') { it('positive') { expect(sign(2)).to eq(1) }; xit('later') {} }",
			"sign positive", "sign later",
		},
		"minitest": {
			"test/sign_test.rb",
			"require 'minitest/autorun'\nclass T < Minitest::Test\ndef test_a = assert_equal(1, sign(2))\ndef test_b = skip\nend",
			"T > test_a", "T > test_b",
		},
		"test-unit": {
			"test/test_sign.rb",
			"require 'test/unit'\nclass T < Test::Unit::TestCase\ndef test_a = assert_equal(1, sign(2))\ndef test_b = omit\nend",
			"T > test_a", "T > test_b",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"lib/sign.rb": rubySign, c.file: "require 'sign'\n" + c.tests})
			positive, later := c.file+" > "+c.positive, c.file+" > "+c.later
			report := p.run(nil, Options{Coverage: true})
			wantTests(t, report, outcomes{positive: Passed, later: Skipped})
			wantCoverage(t, report, "lib/sign.rb", rubySign)
			report = p.run(files{"lib/sign.rb": strings.Replace(rubySign, "  1 #", "  77 #", 1)}, Options{})
			wantText(t, "output", report.Output[positive], "77")
			wantBroken(t, p.run(files{"lib/sign.rb": string(Canary("lib/sign.rb", nil))}, Options{}), "lib/sign.rb", 1, "on purpose")
		})
	}
}
