package agentcli

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/provider"
)

const (
	// stragglerWait is how long a call is held for an earlier one, which the CLI may have refused to make.
	stragglerWait = 2 * time.Second
	poll          = 5 * time.Millisecond
)

// earliest takes from s.arrived the call that the model wrote first. A CLI that makes a
// reply's calls all at once might otherwise have complete overtake the edit before it.
func (s *session) earliest(ctx context.Context) *call {
	deadline := time.Now().Add(stragglerWait)
	for s.cli.callsAtOnce {
		late := time.Now().After(deadline) || ctx.Err() != nil
		if at := s.announcedNext(late); at >= 0 {
			return s.takeArrived(at)
		}
		if late {
			break
		}
		select {
		case c := <-s.bridge.calls:
			s.arrived = append(s.arrived, c)
		case <-time.After(poll):
		}
	}
	return s.takeArrived(0)
}

// announcedNext finds the next announced call in s.arrived, or returns -1. If skip is set, it passes over those that never came.
func (s *session) announcedNext(skip bool) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, wanted := range s.account.announced {
		if at := slices.IndexFunc(s.arrived, func(c *call) bool { return c.Name == wanted.Name && c.Arguments == wanted.Arguments }); at >= 0 {
			s.account.announced = s.account.announced[i+1:]
			return at
		}
		if !skip {
			break
		}
	}
	return -1
}

// gather takes in the calls that are already waiting.
func (s *session) gather() {
	for {
		select {
		case c := <-s.bridge.calls:
			s.arrived = append(s.arrived, c)
		default:
			return
		}
	}
}

func (s *session) takeArrived(at int) *call {
	c := s.arrived[at]
	s.arrived = slices.Delete(s.arrived, at, at+1)
	return c
}

// newCall spells a call's arguments in one way, without the parameter that Gemini CLI adds to every tool.
func newCall(name, arguments string) provider.Call {
	fields := map[string]json.RawMessage{}
	if arguments != "" && json.Unmarshal([]byte(arguments), &fields) != nil {
		return provider.Call{Name: name, Arguments: arguments}
	}
	delete(fields, "wait_for_previous")
	var spelled strings.Builder
	encoder := json.NewEncoder(&spelled)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(fields) // They were just decoded.
	return provider.Call{Name: name, Arguments: strings.TrimSpace(spelled.String())}
}
