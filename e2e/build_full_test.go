//go:build full

package e2e

import "testing"

func TestBuildSurvivesKillAtEveryRecord(t *testing.T) { killBuilds(t, 1) }
