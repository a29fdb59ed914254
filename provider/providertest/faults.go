package providertest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/provider"
)

type faultCase struct {
	fault Fault
	check func(*testing.T, Stage)
}

func faultCases() []faultCase {
	// Whether a broken reply is the server's fault or the connection's, pawl tries again.
	broken := fails(provider.BadReply, provider.Unavailable, provider.Unreachable)
	return []faultCase{
		{WrongKey, fails(provider.Misconfigured)},
		{RateLimited, fails(provider.RateLimited)},
		{ServerError, fails(provider.Unavailable)},
		{Overloaded, fails(provider.Unavailable)},
		{BadRequest, fails(provider.BadRequest)},
		{TooLong, fails(provider.TooLong)},
		{Down, fails(provider.Unreachable, provider.Unavailable)},
		{StallBefore, endsWithContext},
		{StallDuring, endsWithContext},
		{Severed, broken},
		{Empty, broken},
		{Garbage, broken},
		{Endless, broken},
		{OutOfTokens, stops(provider.CutOff)},
		{Declined, stops(provider.Refusal)},
	}
}

func fails(kinds ...provider.Kind) func(*testing.T, Stage) {
	return func(t *testing.T, stage Stage) {
		ctx := bounded(t)
		reply, err := stage.Provider.Generate(ctx, newRequest("task"))
		if ctx.Err() != nil {
			t.Fatalf("Generate had not failed after %v", patience)
		}
		failed, ok := errors.AsType[*provider.Error](err)
		if !ok {
			t.Fatalf("got %+v, %v; want a *provider.Error", reply, err)
		}
		if !slices.Contains(kinds, failed.Kind) {
			t.Errorf("%q is of the kind %s, want %v", err, failed.Kind, kinds)
		}
		if strings.Contains(err.Error()+failed.Hint, Key) {
			t.Errorf("the error holds the key: %v", err)
		}
		if asked := time.Duration(stage.RetryAfter) * time.Second; failed.Kind == provider.RateLimited && failed.RetryAfter != asked {
			t.Errorf("RetryAfter is %v, want %v", failed.RetryAfter, asked)
		}
		if n := len(stage.Received()); n > 1 {
			t.Errorf("Generate made %d attempts; pawl owns retries", n)
		}
	}
}

func stops(want provider.Stop) func(*testing.T, Stage) {
	return func(t *testing.T, stage Stage) {
		if reply, err := stage.Provider.Generate(bounded(t), newRequest("task")); err != nil || reply.Stop != want {
			t.Errorf("got the stop %q and the error %v, want the stop %q", reply.Stop, err, want)
		}
	}
}

// endsWithContext cancels a request once the backend has it, as pawl does at the response timeout.
func endsWithContext(t *testing.T, stage Stage) {
	ctx, cancel := context.WithCancel(bounded(t))
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := stage.Provider.Generate(ctx, newRequest("task"))
		ended <- err
	}()
	// The last wait lets the first half of a reply arrive.
	for received := false; !received; {
		received = len(stage.Received()) > 0
		select {
		case err := <-ended:
			t.Fatalf("Generate did not wait for the reply: %v", err)
		case <-time.After(20 * time.Millisecond):
		}
	}
	cancel()
	select {
	case err := <-ended:
		if err == nil {
			t.Error("Generate gave a reply that never ended")
		}
	case <-time.After(patience):
		t.Error("Generate outlives its context")
	}
}
