package browser

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
)

//go:embed sockets.js
var socketScript string

// A target is a tab, a frame of another site or a worker, with pawl's own session on it.
type target struct {
	ID      string `json:"targetId"`
	Type    string `json:"type"`
	Context string `json:"browserContextId"`
	session string
}

// targets attaches to each target before its first script runs, and puts its sockets to the guard.
type targets struct {
	devtools *devtools
	traffic  *traffic

	mu  sync.Mutex
	all []target
	// aside is the browser context in which the account page is read, and frames are its frames.
	aside  string
	frames map[string]bool
	// turn is closed when the last socket event has been dealt with, as messages keep their order.
	turn chan struct{}
}

var autoAttach = params{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}

// hear takes an event of one of pawl's own sessions. It must not block.
func (t *targets) hear(ctx context.Context, event message) {
	var about struct {
		Session string `json:"sessionId"`
		Target  target `json:"targetInfo"`
		Frame   string `json:"frameId"`
	}
	switch event.Method {
	case "Fetch.requestPaused":
		go t.traffic.handle(ctx, event)
		return
	case "Runtime.bindingCalled":
		t.queue(func() { t.judgeSocket(ctx, event) })
		return
	case "Target.attachedToTarget", "Target.detachedFromTarget", "Page.frameAttached":
		if json.Unmarshal(event.Params, &about) != nil {
			return
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case event.Method == "Target.attachedToTarget" && about.Target.Type != "browser":
		about.Target.session = about.Session
		t.all = append(t.all, about.Target)
		t.devtools.claim(about.Session)
		go t.prepare(about.Target)
	case event.Method == "Target.detachedFromTarget":
		t.all = slices.DeleteFunc(t.all, func(known target) bool { return known.session == about.Session })
	case event.Method == "Page.frameAttached" && t.isAside(func(known target) bool { return known.session == event.Session }):
		t.frames[about.Frame] = true
	}
}

func (t *targets) queue(work func()) {
	before, done := t.turn, make(chan struct{})
	t.turn = done
	go func() {
		defer close(done)
		if before != nil {
			<-before
		}
		work()
	}()
}

// prepare installs the socket guard, and lets the target start. One that waits to start answers
// nothing, so the commands are sent in order with no wait.
func (t *targets) prepare(on target) {
	post := func(method string, arguments params) { t.devtools.post(on.session, method, arguments) }
	post("Runtime.enable", nil)
	post("Runtime.addBinding", params{"name": "pawlAsk"})
	if on.Type == "page" || on.Type == "iframe" {
		post("Page.enable", nil)
		post("Page.addScriptToEvaluateOnNewDocument", params{"source": socketScript, "runImmediately": true})
	} else {
		post("Runtime.evaluate", params{"expression": socketScript})
	}
	post("Target.setAutoAttach", autoAttach)
	post("Runtime.runIfWaitingForDebugger", nil)
}

func (t *targets) judgeSocket(ctx context.Context, event message) {
	var binding struct {
		Payload string `json:"payload"`
		Context int    `json:"executionContextId"`
	}
	var asked struct {
		ID              int
		Kind, URL, Text string
		Bytes           []byte
	}
	if json.Unmarshal(event.Params, &binding) != nil || json.Unmarshal([]byte(binding.Payload), &asked) != nil {
		return
	}
	reply := "socket " + event.Session
	if asked.Kind == "heard" {
		t.traffic.forget(reply)
		return
	}
	request := guard.Request{Method: guard.Message, URL: asked.URL, Body: asked.Text + string(asked.Bytes)}
	if asked.Kind == "open" {
		request.Method = http.MethodGet
	}
	t.mu.Lock()
	request.Aside = t.isAside(func(known target) bool { return known.session == event.Session })
	t.mu.Unlock()
	t.traffic.guard.Judge(request, func(verdict guard.Verdict) bool {
		if verdict == guard.Send && !request.KeepsAlive() {
			t.traffic.expect(reply, replyPatience)
		}
		var answer struct{ Result struct{ Value bool } }
		expression := fmt.Sprintf("pawlDeliver(%d, %t)", asked.ID, verdict == guard.Send)
		err := t.devtools.call(ctx, event.Session, "Runtime.evaluate", params{"expression": expression, "contextId": binding.Context}, &answer)
		// With no answer from the page, the message may have left.
		return answer.Result.Value || IsFatal(err)
	})
}

func (t *targets) isAside(is func(target) bool) bool {
	return slices.ContainsFunc(t.all, func(known target) bool { return t.aside != "" && known.Context == t.aside && is(known) })
}

// place says whether a frame is a tab's own, and whether it is in the tab that reads the account page.
func (t *targets) place(frame string) (top, aside bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	top = slices.ContainsFunc(t.all, func(known target) bool { return known.ID == frame && known.Type == "page" })
	return top, t.frames[frame] || t.isAside(func(known target) bool { return known.ID == frame })
}

func (t *targets) setAside(browserContext string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.aside, t.frames = browserContext, map[string]bool{}
}

// tabs returns the tabs in which the account page is read, or else all the others.
func (t *targets) tabs(aside bool) []target {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.all), func(known target) bool {
		return known.Type != "page" || (t.aside != "" && known.Context == t.aside) != aside
	})
}

// firstTab waits for one of tabs.
func (t *targets) firstTab(ctx context.Context, aside bool) (target, error) {
	for deadline := time.Now().Add(callTimeout); time.Now().Before(deadline); {
		if tabs := t.tabs(aside); len(tabs) > 0 {
			return tabs[0], nil
		}
		if err := Pause(ctx, pollInterval); err != nil {
			return target{}, err
		}
	}
	return target{}, ErrTimeout
}
