package guard

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
)

const own = "https://example.com"

func newGuard(allow ...Pattern) *Guard {
	return New(Rules{Origins: []string{own}, Allow: allow}, func(Write, Fate, int) error { return nil })
}

func post(address, body string) Request {
	return Request{ID: address + body, Method: "POST", URL: address, Body: body}
}

func TestWhatNeedsNoApproval(t *testing.T) {
	for _, c := range []struct {
		request Request
		sent    bool
	}{
		{Request{Method: "GET", URL: "https://cdn.example.net/a.js"}, true},
		{Request{Method: "PURGE", URL: own + "/a"}, false},
		{post(own+"/survey", ""), true},
		{post("https://EXAMPLE.com:443/survey?page=2", ""), true},
		{Request{Method: "DELETE", URL: own + "/survey"}, false},
		{post(own+"/survey/cancel", ""), false},
		{post("https://example.com.example.net/survey", ""), false},
		{post("http://example.com/survey", ""), false},
		{post(own+"/answers/1", ""), true},
		{post(own+"/answers/..%2Fcancel", ""), false},
		{post(own+"/api?do=read", ""), true},
		{post(own+"/api?do=read&do=cancel", ""), false},
		{post("https://log.example.net/hit", ""), true},

		{post(own+"/graphql", `{"query": "{ plan }"}`), true},
		{post(own+"/graphql", `[{"query": "query A { mutation }"}, {"query": "query B { b }"}]`), true},
		{post("https://example.net/graphql", `{"query": "{ plan }"}`), false},
		{post(own+"/graphql", `{"query": "query A { a } mutation B { cancel }", "operationName": "B"}`), false},
		{post(own+"/graphql", `[{"query": "{ a }"}, {"query": "mutation { cancel }"}]`), false},
		{post(own+"/graphql", `{"query": "mutation { cancel }", "query": "{ a }"}`), false},
		{post(own+"/graphql", `{"query": "{ a }", "action": "cancel"}`), false},
		{post(own+"/graphql", `{"operationName": "Get", "extensions": {"persistedQuery": {}}}`), false},
		{post(own+"/graphql?query=mutation{cancel}", `{"query": "{ a }"}`), false},
	} {
		g := newGuard("POST /survey", "post /answers/*", "POST /api?do=read", "POST https://log.example.net/hit")
		if sent := g.Admit(c.request); sent != c.sent {
			t.Errorf("%s %s %s: sent is %v", c.request.Method, c.request.URL, c.request.Body, sent)
		}
	}
}

func TestAPermitIsForTheWriteThatWasShown(t *testing.T) {
	const shown = `{"do": "cancel", "plan": 7, "csrf": "ab", "at": 1767000000000}`
	for body, sent := range map[string]bool{
		shown: true,
		`{"do": "cancel", "plan": 7, "csrf": "cd", "at": 1767000009999}`:                true,
		`{"do": "upgrade", "plan": 7, "csrf": "ab", "at": 1767000000000}`:               false,
		`{"do": "cancel", "plan": 8, "csrf": "ab", "at": 1767000000000}`:                false,
		`{"do": "cancel", "plan": 7, "csrf": "ab", "at": 1767000000000, "erase": true}`: false,
	} {
		g := newGuard()
		g.Admit(post(own+"/api", shown))
		g.Permit(g.Stopped()...)
		if got := g.Admit(post(own+"/api", body)); got != sent {
			t.Errorf("%s: sent is %v", body, got)
		}
	}
}

func TestNoMoreWritesThanPermits(t *testing.T) {
	for seed := range uint64(50) {
		random, g := rand.New(rand.NewPCG(seed, 0)), newGuard()
		var sent atomic.Int32
		var all sync.WaitGroup
		permits := random.IntN(4)
		for range permits {
			g.Permit()
		}
		for i := range 20 {
			all.Go(func() {
				request := post(fmt.Sprintf("%s/%d", own, i), "")
				if g.Admit(request) {
					sent.Add(1)
					g.Answer(request.ID, 200)
				}
			})
		}
		if all.Wait(); int(sent.Load()) != permits {
			t.Errorf("seed %d: %d writes for %d permits", seed, sent.Load(), permits)
		}
	}
}

func TestAnUnansweredWriteIsNotSentAgain(t *testing.T) {
	g, request := newGuard(), post(own+"/cancel", "")
	g.Permit()
	g.Permit()
	if !g.Admit(request) || g.Admit(request) {
		t.Fatal("it was not sent exactly once")
	}
	if g.Answer(request.ID, 500); !g.Admit(request) {
		t.Error("it cannot be tried again after an error")
	}
}

func TestAWriteThatCannotBeRecordedIsNotSent(t *testing.T) {
	g := New(Rules{Origins: []string{own}}, func(Write, Fate, int) error { return errors.New("the disk is full") })
	if g.Permit(); g.Admit(post(own+"/cancel", "")) {
		t.Error("it was sent")
	}
}

func TestChatterSpendsNoPermit(t *testing.T) {
	g := newGuard()
	g.Admit(post(own+"/api", `{"do": "view", "n": 1}`))
	g.Admit(post(own+"/api", `{"do": "list", "n": 1}`))
	g.Disregard(g.Stopped()...)
	g.Permit()
	if g.Admit(post(own+"/api", `{"do": "view", "n": 22}`)) || !g.Admit(post(own+"/api", `{"do": "cancel", "n": 3}`)) {
		t.Error("the permit went to the wrong write")
	}
}

func TestSignInOpensTheGuardForItsLengthAlone(t *testing.T) {
	g, request := newGuard(), post("https://id.example.net/session", "")
	done := g.SignIn()
	during := g.Admit(request)
	if done(); !during || g.Admit(request) {
		t.Errorf("sent during the sign-in: %v; or else it was sent after", during)
	}
}

func FuzzAdmit(f *testing.F) {
	f.Add("application/json", `{"query": "{ a }"}`)
	f.Add("multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=a\r\n\r\nb\r\n--b--")
	f.Add("application/x-www-form-urlencoded", "a=b&c")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		g, request := newGuard(), Request{Method: "PUT", URL: own + "/a", ContentType: contentType, Body: body}
		if g.Admit(request) {
			t.Fatal("a write was sent with no permit")
		}
		if g.Permit(g.Stopped()...); !g.Admit(request) {
			t.Fatal("a write does not resemble itself")
		}
	})
}
