package browser

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
)

// How long a page must be silent to count as settled, and how long its requests are waited for.
const (
	quietTime        = 350 * time.Millisecond
	replyPatience    = 2 * time.Second
	requestPatience  = 5 * time.Second
	approvedPatience = 30 * time.Second
	pollInterval     = 50 * time.Millisecond
)

// emptyPath is a page that pawl answers itself, to reach an origin's storage without its scripts.
const emptyPath = "/.pawl-empty-page"

// traffic puts every request of the browser to the guard, and knows which are under way. It
// listens at the browser's level, where beacons and the requests of workers pass too.
type traffic struct {
	devtools *devtools
	guard    *guard.Guard
	targets  *targets

	mu sync.Mutex
	// inFlight holds, for each request under way, when to stop waiting for it.
	inFlight map[string]time.Time
	lastSeen time.Time
	// documents counts the pages that tabs have loaded.
	documents int
}

type pausedRequest struct {
	ID             string `json:"requestId"`
	RedirectedFrom string `json:"redirectedRequestId"`
	Frame          string `json:"frameId"`
	Type           string `json:"resourceType"`
	Status         int    `json:"responseStatusCode"`
	Failure        string `json:"responseErrorReason"`
	Request        struct {
		Method  string                   `json:"method"`
		URL     string                   `json:"url"`
		Headers map[string]string        `json:"headers"`
		HasBody bool                     `json:"hasPostData"`
		Body    []struct{ Bytes []byte } `json:"postDataEntries"`
	} `json:"request"`
}

var kinds = map[string]guard.Kind{
	"Document": guard.Frame, "Ping": guard.Beacon, "CSPViolationReport": guard.Beacon,
	"Script": guard.Asset, "Stylesheet": guard.Asset, "Image": guard.Asset, "Font": guard.Asset,
	"Media": guard.Asset, "Manifest": guard.Asset, "TextTrack": guard.Asset, "Other": guard.Asset,
}

func (t *traffic) describe(p pausedRequest) guard.Request {
	request := guard.Request{
		ID: p.ID, RedirectedFrom: p.RedirectedFrom, Kind: kinds[p.Type], Method: p.Request.Method, URL: p.Request.URL, Header: http.Header{},
	}
	var top bool
	if top, request.Aside = t.targets.place(p.Frame); top && request.Kind == guard.Frame {
		request.Kind = guard.Page
	}
	for name, value := range p.Request.Headers {
		request.Header.Set(name, value)
	}
	for _, part := range p.Request.Body {
		request.Body += string(part.Bytes)
	}
	if p.Request.HasBody && len(p.Request.Body) == 0 {
		request.Body = "\x00" + rand.Text() // A body that cannot be read is like no other.
	}
	return request
}

func (t *traffic) intercept(ctx context.Context) error {
	if err := t.devtools.call(ctx, "", "Fetch.enable", params{"patterns": []params{{"urlPattern": "*"}}}, nil); err != nil {
		return err
	}
	return t.devtools.call(ctx, "", "Target.setAutoAttach", autoAttach, nil)
}

// handle decides on one event. A request that it cannot read stays paused, and so is never sent.
func (t *traffic) handle(ctx context.Context, event message) {
	var paused pausedRequest
	if json.Unmarshal(event.Params, &paused) != nil {
		return
	}
	request := t.describe(paused)
	switch {
	case paused.Status != 0 || paused.Failure != "":
		t.answered(request, paused.Status)
		_ = t.devtools.call(ctx, "", "Fetch.continueRequest", params{"requestId": paused.ID}, nil) // The page may be gone.
	case strings.HasSuffix(request.URL, emptyPath):
		t.deliver(ctx, paused, guard.Feign)
	default:
		t.guard.Judge(request, func(verdict guard.Verdict) bool { return t.deliver(ctx, paused, verdict) })
	}
}

func (t *traffic) answered(request guard.Request, status int) {
	if status != 0 {
		t.guard.Answer(request.ID, status)
	}
	if redirect := status/100 == 3 && status != http.StatusNotModified; request.Kind == guard.Page && status != 0 && !redirect {
		t.mu.Lock()
		t.documents++
		t.mu.Unlock()
		if !request.Aside {
			t.guard.Arrived()
		}
	}
	t.forget(request.ID)
}

// deliver carries out a verdict, and reports whether the page had not withdrawn the request.
func (t *traffic) deliver(ctx context.Context, paused pausedRequest, verdict guard.Verdict) bool {
	method, arguments := "Fetch.continueRequest", params{"requestId": paused.ID}
	switch {
	case verdict == guard.Refuse:
		// Of all reasons, this one leaves a form's page as it was.
		method, arguments["errorReason"] = "Fetch.failRequest", "Aborted"
	case verdict == guard.Feign:
		method, arguments["responseCode"], arguments["body"] = "Fetch.fulfillRequest", http.StatusOK, []byte("{}")
		arguments["responseHeaders"] = []params{
			{"name": "Content-Type", "value": "text/html"},
			{"name": "Access-Control-Allow-Origin", "value": paused.Request.Headers["Origin"]},
			{"name": "Access-Control-Allow-Credentials", "value": "true"},
		}
	case t.guard.Awaits(paused.ID):
		arguments["interceptResponse"] = true
		t.expect(paused.ID, approvedPatience)
	case kinds[paused.Type] != guard.Asset || paused.Type == "Script":
		arguments["interceptResponse"] = true
		t.expect(paused.ID, requestPatience)
	}
	err := t.devtools.call(ctx, "", method, arguments, nil)
	if err != nil {
		t.forget(paused.ID)
	}
	// With no answer from the browser, the request may have left.
	return err == nil || IsFatal(err)
}

func (t *traffic) forget(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastSeen = time.Now()
	delete(t.inFlight, id)
}

func (t *traffic) expect(id string, patience time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastSeen = time.Now()
	t.inFlight[id] = t.lastSeen.Add(patience)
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
		busy, approved := t.busy()
		if waited := time.Since(began); !approved && waited >= quietTime && (!busy || waited >= requestPatience) {
			return nil
		}
	}
}

// busy reports whether a page is at work on the network, and whether an approved write is part of that.
func (t *traffic) busy() (busy, approved bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A request that its page withdraws is never answered, so each is forgotten in time.
	for id, limit := range t.inFlight {
		if time.Now().After(limit) {
			delete(t.inFlight, id)
		} else if t.guard.Awaits(id) {
			approved = true
		}
	}
	return len(t.inFlight) > 0 || time.Since(t.lastSeen) < quietTime, approved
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
