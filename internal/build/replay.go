package build

import (
	"context"
	"errors"
	"fmt"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/run"
)

// Replay takes the recorded run's steps again in a scratch run, with what its people and models
// said, and proves its code afresh. It returns where the two first differ, or "".
func Replay(ctx context.Context, scratch *run.Run, parts Parts) (string, error) {
	j, err := open(scratch, parts)
	if err != nil {
		return "", err
	}
	steps, err := run.All[stepRecord](scratch.Replaying(), kindStep)
	if err != nil {
		return "", err
	}
	for _, recorded := range steps {
		at := j.Position
		if err := j.step(ctx, recorded.Input); err != nil && !errors.Is(err, agent.ErrNotRecorded) {
			return "", err
		}
		if difference, err := agent.FirstDifference(scratch); err != nil {
			return "", err
		} else if difference != nil {
			return difference.String(), nil
		}
		if then, now := recorded.State.summary(), j.summary(); then != now {
			return fmt.Sprintf("after %s: recorded %q, now %q", at, then, now), nil
		}
	}
	return "", nil
}

// summary leaves out prompts and reasons, which quote the output of tools and so vary.
func (s *state) summary() string {
	summary := fmt.Sprintf("%s, due to %s", s.Position, s.Due)
	if s.waits() {
		summary = fmt.Sprintf("waiting at %s", s.shownAt())
	}
	if s.Ended != "" {
		summary = string(s.Ended)
	}
	if s.Visit.Draft.Hash != "" {
		summary += fmt.Sprintf(", answer %.12s", s.Visit.Draft.Hash)
	}
	if len(s.Rounds) > 0 {
		summary += fmt.Sprintf(", tree %.12s %s", s.lastRound().Tree, s.lastRound().Proved)
	}
	return summary
}
