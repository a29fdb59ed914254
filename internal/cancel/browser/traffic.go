package browser

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
)

// How long a page must be silent to count as settled, and how long its requests are waited for.
const (
	quietTime        = 350 * time.Millisecond
	requestPatience  = 5 * time.Second
	approvedPatience = 30 * time.Second
	pollInterval     = 50 * time.Millisecond
)

// traffic puts every request of the browser to the guard, and knows which are under way. It
// listens at the browser's level, where beacons and the requests of workers pass too.
type traffic struct {
	devtools *devtools
	guard    *guard.Guard

	mu       sync.Mutex
	inFlight map[string]time.Time
	lastSeen time.Time
}

type pausedRequest struct {
	ID             string `json:"requestId"`
	RedirectedFrom string `json:"redirectedRequestId"`
	Type           string `json:"resourceType"`
	Status         int    `json:"responseStatusCode"`
	Failure        string `json:"responseErrorReason"`
	Request        struct {
		Method  string            `json:"method"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
		Body    string            `json:"postData"`
	} `json:"request"`
}

func (p pausedRequest) forGuard() guard.Request {
	request := guard.Request{ID: p.ID, RedirectedFrom: p.RedirectedFrom, Method: p.Request.Method, URL: p.Request.URL, Body: p.Request.Body}
	request.Navigates = p.Type == "Document"
	for name, value := range p.Request.Headers {
		if strings.EqualFold(name, "Content-Type") {
			request.ContentType = value
		}
	}
	return request
}

func (t *traffic) intercept(ctx context.Context) error {
	return t.devtools.call(ctx, "", "Fetch.enable", params{"patterns": []params{{"urlPattern": "*"}}}, nil)
}

// handle decides on one event. A request that it cannot read stays paused, and so is never sent.
func (t *traffic) handle(ctx context.Context, event message) {
	var paused pausedRequest
	if event.Method != "Fetch.requestPaused" || json.Unmarshal(event.Params, &paused) != nil {
		return
	}
	method, arguments := "Fetch.continueRequest", params{"requestId": paused.ID}
	switch {
	case paused.Status != 0:
		if paused.Type == "Document" {
			t.guard.SetLoaded(true)
		}
		t.guard.Answer(paused.ID, paused.Status)
		t.note(paused.ID, false)
	case paused.Failure != "":
		t.note(paused.ID, false)
	case !t.guard.Admit(paused.forGuard()):
		// Of all reasons, this one leaves a form's page as it was.
		method, arguments["errorReason"] = "Fetch.failRequest", "Aborted"
	case t.guard.Awaits(paused.ID), slices.Contains([]string{"Document", "XHR", "Fetch", "Script"}, paused.Type):
		arguments["interceptResponse"] = true
		t.note(paused.ID, true)
	}
	// This fails for a request that the page has withdrawn, or a browser that is gone.
	_ = t.devtools.call(ctx, "", method, arguments, nil)
}

func (t *traffic) note(id string, begun bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastSeen = time.Now()
	if delete(t.inFlight, id); begun {
		t.inFlight[id] = t.lastSeen
	}
}

// settle waits until the page has been silent for a moment. It gives up on a page that never is.
func (t *traffic) settle(ctx context.Context) error {
	for began := time.Now(); ; {
		if err := Pause(ctx, pollInterval); err != nil {
			return err
		}
		select {
		case <-t.devtools.closed:
			return ErrLost
		default:
		}
		if !t.busy(began) {
			return nil
		}
	}
}

func (t *traffic) busy(since time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A request that its page withdraws is never answered, so each is forgotten in time.
	for id, began := range t.inFlight {
		if t.guard.Awaits(id) && time.Since(began) < approvedPatience {
			return true
		}
		if time.Since(began) > requestPatience {
			delete(t.inFlight, id)
		}
	}
	waited := time.Since(since)
	return waited < quietTime || waited < requestPatience && (len(t.inFlight) > 0 || time.Since(t.lastSeen) < quietTime)
}

// Pause waits for a time, or until ctx ends.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
