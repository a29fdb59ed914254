//go:build full

package e2e

import "testing"

func TestFull(t *testing.T) { runScripts(t, "testdata/full") }

func init() { killPoints = 100 }
