//go:build full

package python

import "testing"

func TestRightFixesAndSlipsInFull(t *testing.T) { testFixtures(t, "testdata/full/*.txtar") }
