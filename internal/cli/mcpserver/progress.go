package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/run"
)

// heartbeat is far below the minute after which clients give up on a silent call.
const heartbeat = 5 * time.Second

// A progress tells the client of one call what is going on. It numbers its messages, since MCP's progress
// may only rise and a job's total is unknown.
type progress struct {
	send func(step float64, message string)

	mu    sync.Mutex
	step  float64
	phase string
}

func (p *progress) observe(event run.Event) {
	if event.Message == "" || event.Level == run.Debug {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if event.Type == run.PhaseEntered {
		p.phase = brief(event.Message)
	}
	p.step++
	p.send(p.step, brief(event.Message))
}

// beat says that the call is alive, through a long run of the tests too, until ctx ends.
func (p *progress) beat(ctx context.Context) {
	for began := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(heartbeat):
			p.mu.Lock()
			p.step++
			p.send(p.step, fmt.Sprintf("%s (%s so far)", cmp.Or(p.phase, "Working"), time.Since(began).Round(time.Second)))
			p.mu.Unlock()
		}
	}
}
