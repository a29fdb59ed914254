package guard

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
)

const own = "https://example.com"

func newGuard(allow ...Pattern) *Guard {
	return New(Rules{Origins: []string{own}, Pages: []string{own + "/start"}, Allow: allow}, func(Write, Fate, int) error { return nil })
}

func post(address, body string) Request {
	return Request{ID: address + body, Method: "POST", URL: address, Body: body}
}

func get(path string) Request  { return Request{ID: path, Method: "GET", URL: own + path} }
func page(path string) Request { return Request{ID: path, Method: "GET", URL: own + path, Kind: Page} }
func say(body string) Request {
	return Request{Method: Message, URL: "wss://example.com/live", Body: body}
}

func (r Request) as(kind Kind) Request { r.Kind = kind; return r }

func image(path string) Request {
	return Request{ID: path, Method: "GET", URL: own + path, Kind: Asset, Header: http.Header{"Accept": {"image/webp,*/*"}}}
}

func action(id string) Request {
	request := post(own+"/cancel", "[]")
	request.Header = http.Header{"Next-Action": {id}}
	return request
}

func persisted(name, hash string) Request {
	return post(own+"/graphql", fmt.Sprintf(`{"operationName": %q, "extensions": {"persistedQuery": {"sha256Hash": %q}}}`, name, hash))
}

// What becomes of a request.
const (
	sent    = "sent"
	held    = "held"
	muted   = "muted"
	refused = "refused"
)

// try returns where to read what has become of a request.
func try(g *Guard, request Request) *string {
	g.mu.Lock()
	before := len(g.held)
	g.mu.Unlock()
	fate := held
	g.Judge(request, func(verdict Verdict) bool {
		if verdict != Refuse || !request.navigates() || len(g.held) == before {
			fate = map[Verdict]string{Send: sent, Feign: muted, Refuse: refused}[verdict]
		}
		return true
	})
	return &fate
}

func TestWhatAPageSendsAsItLoadsAndAfterAClick(t *testing.T) {
	const hash = "5d1f0c9be27a48c3a6f01b7e94d2c8a350e6b1f7"
	for _, c := range []struct {
		request       Request
		load, clicked string
	}{
		{Request{Method: "GET", URL: "https://cdn.example.net/a"}, sent, sent},
		{get("/chunks/cancel.js").as(Asset), sent, sent},
		{get("/cancel").as(Asset), sent, held},
		{get("/api/offers"), sent, sent},
		{get("/q7?callback=f").as(Asset), sent, held},
		{image("/q7?u=1"), sent, muted},
		{image("/_next/image?url=/a.png"), sent, sent},
		{get("/t?e=click"), sent, muted},
		{get("/api/offers?choose=3"), sent, held},
		{get("/api/q7"), sent, held},
		{page("/start"), sent, sent},
		{page("/start?t=a1"), sent, held},
		{page("/next"), sent, held},
		{Request{Method: "PURGE", URL: own + "/a"}, held, held},
		{post(own+"/a", "").as(Page), held, held},
		{post("https://example.net/a", ""), refused, refused},

		{post(own+"/graphql", `{"query": "{ plan }"}`), sent, sent},
		{post(own+"/graphql", `[{"query": "query A { mutation }"}, {"query": "query B { b }"}]`), sent, sent},
		{post("https://example.net/graphql", `{"query": "{ plan }"}`), refused, refused},
		{post(own+"/graphql", `{"query": "query A { a } mutation B { x }", "operationName": "GetB"}`), held, held},
		{post(own+"/graphql", `[{"query": "{ a }"}, {"query": "mutation { x }"}]`), held, held},
		{post(own+"/graphql", `{"query": "{ a }", "action": "cancel"}`), held, held},
		{post(own+"/graphql?query=mutation{x}", `{"query": "{ a }"}`), held, held},
		{persisted("", hash), sent, held},
		{persisted("GetCancelOffers", hash), sent, sent},
		{persisted("CancelFlowQuery", hash), sent, sent},
		{persisted("CancelPlan", hash), held, held},
		{persisted("CancelEligibility", hash), sent, held},
		{post(own+"/api/cancel-preview", "{}"), sent, held},
		{persisted("ConfirmCancelPage", hash), held, held},
		{persisted("GetAndCancelPlan", hash), held, held},
		{post(own+"/rpc", `{"jsonrpc": "2.0", "id": 1, "method": "plan.get"}`), sent, sent},
		{post(own+"/rpc", `{"jsonrpc": "2.0", "id": 1, "method": "plan.status"}`), sent, held},
		{post(own+"/rpc", `{"jsonrpc": "2.0", "id": 1, "method": "list.unsubscribe"}`), held, held},
		{post(own+"/rpc", `[{"method": "plan.get"}, {"m": 7}]`), sent, held},
		{post(own+"/trpc/plan.get,plan.cancel", `{}`), held, held},
		{post(own+"/sync", `{"changes": [{"status": "cancelled"}]}`), held, held},
		{action(hash), sent, held},

		{say(`[null,"7","phoenix","heartbeat",{}]`), sent, sent},
		{say(`{"type": "ping", "then": "x"}`), sent, held},
		{say(`["4","9","lv:a","event",{"type":"click","event":"go"}]`), sent, held},
		{say(`42["cancel"]`), held, held},
		{say(`{"type":"subscribe","payload":{"query":"mutation { x }"}}`), held, held},
		{say("\x0a\x02ab"), sent, held},
		{say("3"), sent, held},

		{post(own+"/collect", "a"), muted, muted},
		{post(own+"/heartbeat", "a"), muted, muted},
		{post(own+"/events/cancel_click", ""), muted, muted},
		{post(own+"/api/consent", "all"), muted, muted},
		{post(own+"/analytics/cancel-click", ""), muted, muted},
		{post(own+"/x", "a").as(Beacon), muted, muted},
		{post(own+"/x", `{"e": "click", "on": "Cancel"}`), muted, muted},
		{post(own+"/rpc", `{"method": "trackEvent"}`), muted, muted},
		{post(own+"/cancel", "").as(Beacon), held, held},
	} {
		loading, clicked := newGuard(), newGuard()
		loading.Load()
		clicked.Begin(Cause{Label: "Continue", Page: own + "/start"})
		if load, click := *try(loading, c.request), *try(clicked, c.request); load != c.load || click != c.clicked {
			t.Errorf("%s %s %q: %s on load and %s after a click, want %s and %s",
				c.request.Method, c.request.URL, c.request.Body, load, click, c.load, c.clicked)
		}
	}
}

func TestWhichLinksAreFollowedUnasked(t *testing.T) {
	for _, c := range []struct {
		label, path string
		afterAYes   bool
		want        string
	}{
		{"Manage my membership", "/m/123", false, sent},
		{"Billing", "/portal/k3j4h5g6f7/invoices?tab=2", false, sent},
		{"Billing", "/portal/z9y8x7w6v5/invoices", false, held},
		{"Billing", "/billing?t=1", false, held},
		{"My account", "/cancel", false, held},
		{"Cancel membership", "/membership", false, held},
		{"Weiter", "/a", true, held},
		{"Continue", "/cancel/confirm", true, held},
		{"No thanks", "/cancel/confirm", false, held},
		{"No thanks", "/cancel/confirm", true, sent},
		{"Continue to cancel", "/cancel/survey", true, sent},
		{"No thanks, continue cancelling", "/cancel/2", true, sent},
		{"No thanks", "/cancel?step=2", true, sent},
		{"No thanks", "/cancel/now", true, held},
		{"No thanks", "/cancel/confirm?t=1", true, held},
		{"No thanks, cancel", "/cancel/confirm", true, held},
	} {
		g := newGuard()
		if c.afterAYes {
			g.Begin(Cause{Approved: true})
			try(g, page("/first"))
		}
		g.Begin(Cause{Label: c.label, Page: own + "/portal/k3j4h5g6f7"})
		if got := *try(g, page(c.path)); got != c.want {
			t.Errorf("%q to %s is %s", c.label, c.path, got)
		}
	}
}

func TestAReadMayBeRepeatedButNotItsNeighbour(t *testing.T) {
	rpc := func(id int, method string) Request {
		return post(own+"/rpc", fmt.Sprintf(`{"id": %d, "method": %q}`, id, method))
	}
	for _, c := range [][3]Request{
		{persisted("", "aaaa11111111"), persisted("", "aaaa11111111"), persisted("", "aaaa22222222")},
		{action("40aa11111111"), action("40aa11111111"), action("40aa22222222")},
		{rpc(1, "a.b"), rpc(2, "a.b"), rpc(3, "a.c")},
		{post(own+"/api", `{"id": 1}`), post(own+"/api", `{"id": 1}`), post(own+"/api", `{"id": 2}`)},
		{say("\x01a"), say("\x01a"), say("\x01b")},
	} {
		// To list the endpoint changes nothing.
		for _, g := range []*Guard{newGuard(), newGuard("POST /**")} {
			g.Load()
			first := *try(g, c[0])
			g.Begin(Cause{Label: "Continue"})
			if again, other := *try(g, c[1]), *try(g, c[2]); first != sent || again != sent || other != held {
				t.Errorf("%s with %v: %s, then %s, and its neighbour is %s", c[0].Body, g.rules.Allow, first, again, other)
			}
		}
	}
}

func TestAllowWrites(t *testing.T) {
	for address, want := range map[string]string{
		own + "/survey":                          sent,
		"https://EXAMPLE.com:443/survey?page=2":  sent,
		own + "/survey/cancel":                   held,
		"https://example.com.example.net/survey": refused,
		"http://example.com/survey":              refused,
		own + "/answers/1":                       sent,
		own + "/answers/..%2Fcancel":             held,
		own + "/api?do=next":                     sent,
		own + "/api?do=next&do=cancel":           held,
		own + "/survey?action=cancel":            held,
		"https://log.example.net/hit":            sent,
	} {
		g := newGuard("POST /survey", "post /answers/*", "POST /api?do=next", "POST https://log.example.net/hit")
		if got := *try(g, post(address, "")); got != want {
			t.Errorf("%s is %s", address, got)
		}
	}
}

func TestAYesIsNotSpentOnABeacon(t *testing.T) {
	g := newGuard()
	g.Begin(Cause{Label: "Finish", Approved: true})
	beacon, nameless := try(g, post(own+"/x", "").as(Beacon)), try(g, post(own+"/y", "1"))
	cancel := try(g, post(own+"/cancel", ""))
	if g.Release(g.Own()); *beacon != muted || *nameless != muted || *cancel != sent {
		t.Errorf("the beacon is %s, the nameless request %s and the cancellation %s", *beacon, *nameless, *cancel)
	}
}

func TestABannersRequestIsSentOnlyIfItIsAboutCookies(t *testing.T) {
	for path, want := range map[string]string{"/consent": sent, "/x": muted, "/cookies/cancel": held} {
		g := newGuard()
		if g.Begin(Cause{Label: "Accept all", Consent: true}); *try(g, post(own+path, "")) != want {
			t.Errorf("%s is not %s", path, want)
		}
	}
}

func TestWhatAClickStoredIsNotSentByTheNextPage(t *testing.T) {
	g := newGuard()
	g.Begin(Cause{Label: "Continue"})
	g.Begin(Cause{Label: "Back to my account"})
	try(g, page("/start"))
	if g.Arrived(); *try(g, post(own+"/outbox", "7")) != held {
		t.Error("it was sent")
	}
}

func TestAPageThatALinkLedToLoadsUnasked(t *testing.T) {
	g := newGuard()
	g.Begin(Cause{Label: "Cancel membership", Link: own + "/start"})
	try(g, page("/start"))
	if g.Arrived(); *try(g, get("/q")) != sent || *try(g, post(own+"/q", "7")) != sent {
		t.Error("its reads were held")
	}
}

func TestAPermitIsForTheWriteThatWasShown(t *testing.T) {
	const shown = `{"do": "cancel", "plan": 7, "csrf": "ab", "at": 1767000000000}`
	for body, want := range map[string]string{
		shown: sent,
		`{"do": "cancel", "plan": 7, "csrf": "cd", "at": 1767000009999}`:                sent,
		`{"do": "upgrade", "plan": 7, "csrf": "ab", "at": 1767000000000}`:               held,
		`{"do": "cancel", "plan": 8, "csrf": "ab", "at": 1767000000000}`:                held,
		`{"do": "cancel", "plan": 7, "csrf": "ab", "at": 1767000000000, "erase": true}`: held,
	} {
		g := newGuard()
		try(g, post(own+"/api", shown).as(Page))
		g.Permit(Cause{}, g.Release(g.Own()))
		if got := *try(g, post(own+"/api", body).as(Page)); got != want {
			t.Errorf("%s is %s", body, got)
		}
	}
}

func TestOneYesSendsOneWrite(t *testing.T) {
	for seed := range uint64(50) {
		random, g := rand.New(rand.NewPCG(seed, 0)), newGuard()
		var left atomic.Int32
		var all sync.WaitGroup
		yeses := random.IntN(2)
		g.Begin(Cause{Approved: yeses > 0})
		for range 20 {
			request := post(fmt.Sprintf("%s/cancel/%d", own, random.IntN(5)), "")
			all.Go(func() {
				g.Judge(request, func(verdict Verdict) bool {
					if verdict == Send {
						left.Add(1)
					}
					return true
				})
			})
		}
		if all.Wait(); int(left.Load()) != yeses {
			t.Errorf("seed %d: %d writes for %d yeses", seed, left.Load(), yeses)
		}
	}
}

func TestALastStepIsSentAgainOnlyAfterAnError(t *testing.T) {
	for status, want := range map[int]string{0: refused, 200: refused, 500: sent} {
		g, request := newGuard(), post(own+"/cancel", "")
		g.Begin(Cause{Approved: true})
		if try(g, request); status != 0 {
			g.Answer(request.ID, status)
		}
		if g.Begin(Cause{Approved: true}); *try(g, request) != want {
			t.Errorf("after HTTP %d it is not %s", status, want)
		}
	}
}

func TestAWriteThatCannotBeRecordedIsNotSent(t *testing.T) {
	g := New(Rules{Origins: []string{own}}, func(Write, Fate, int) error { return errors.New("the disk is full") })
	waiting := try(g, post(own+"/a", ""))
	g.Release(g.Own())
	if g.Begin(Cause{Approved: true}); *waiting == sent || *try(g, post(own+"/cancel", "")) == sent {
		t.Error("it was sent")
	}
}

func TestSignInOpensTheGuardForItsLengthAlone(t *testing.T) {
	g, request := newGuard(), post("https://id.example.net/session", "")
	done := g.SignIn(true)
	during := *try(g, request)
	if done(); during != sent || *try(g, request) == sent {
		t.Errorf("it is %s during the sign-in; or else it was sent after", during)
	}
}

func FuzzJudge(f *testing.F) {
	f.Add("application/json", `{"query": "{ a }"}`)
	f.Add("multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=a\r\n\r\nb\r\n--b--")
	f.Add("application/x-www-form-urlencoded", "a=b&c")
	f.Add("", "42/a,1[\"b\"]\x1e")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		g, request := newGuard(), post(own+"/a", body).as(Page)
		request.Header = http.Header{"Content-Type": {contentType}}
		if *try(g, request) == sent {
			t.Fatal("a form was sent with no yes")
		}
		if g.Permit(Cause{}, g.Release(g.Own())); *try(g, request) != sent {
			t.Fatal("a write does not resemble itself")
		}
	})
}
