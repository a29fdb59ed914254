// Package agentcli makes a provider of an agent's command line, so that a user's
// subscription can do pawl's work under pawl's limits.
//
// The CLI runs as a coroutine. Generate starts it in an empty folder, with its
// own tools off and the request's tools served over MCP, and returns its first
// call as the reply. The next Generate of that task hands the result back. With
// no process to hand it to, the CLI starts afresh from a transcript.
package agentcli

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

func init() {
	for _, cli := range []*cli{claude, codex, gemini} {
		provider.Register(cli.info(), func(config provider.Config) (provider.Provider, error) {
			return &agent{cli: cli, config: config, parked: map[string]*session{}}, nil
		})
	}
}

// toolTimeout is how long a CLI is told to wait for a result. If it gives up, it starts afresh.
const toolTimeout = 30 * time.Minute

type agent struct {
	cli    *cli
	config provider.Config

	mu     sync.Mutex
	parked map[string]*session // by task: each waits for the result of a call
}

func (a *agent) Info() provider.Info { return a.cli.info() }

func (a *agent) Validate(ctx context.Context) error { return a.cli.validate(ctx, a.config) }

func (a *agent) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	s := a.take(request.Task)
	if s != nil && !s.resume(request) {
		s.stop()
		s = nil
	}
	if s == nil {
		var err error
		if s, err = start(ctx, a.cli, a.config, request); err != nil {
			return provider.Reply{}, err
		}
	}
	reply, err := s.next(ctx)
	if err == nil {
		reply.Usage = s.charge(wire.EstimateUsage(request, reply.Message))
	}
	if len(reply.Message.Calls) == 0 {
		s.stop()
		return reply, err
	}
	a.mu.Lock()
	twin := a.parked[request.Task]
	a.parked[request.Task] = s
	a.mu.Unlock()
	twin.stop()
	return reply, nil
}

func (a *agent) take(task string) *session {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.parked[task]
	delete(a.parked, task)
	return s
}

func (a *agent) Release(task string) { a.take(task).stop() }

func (a *agent) Close() error {
	a.mu.Lock()
	tasks := slices.Collect(maps.Keys(a.parked))
	a.mu.Unlock()
	for _, task := range tasks {
		a.Release(task)
	}
	return nil
}
