package mcpserver

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pawl/pawl/internal/run"
)

func TestALongPhaseIsNeverSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent []string
		p := &progress{send: func(step float64, message string) { sent = append(sent, fmt.Sprint(step, " ", message)) }}
		p.observe(run.Event{Type: run.PhaseEntered, Message: "Testing"})
		ctx, cancel := context.WithTimeout(t.Context(), 12*time.Second)
		defer cancel()
		p.beat(ctx)
		if !slices.Equal(sent, []string{"1 Testing", "2 Testing (5s so far)", "3 Testing (10s so far)"}) {
			t.Errorf("sent %q", sent)
		}
	})
}
