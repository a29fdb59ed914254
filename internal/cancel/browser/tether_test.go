package browser

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
)

func TestTetherCarriesNothingUnlessOpen(t *testing.T) {
	var received atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { received.Add(1) }))
	defer site.Close()
	tether, err := newTether(t.Context(), guard.New(guard.Rules{Origins: []string{site.URL}}, nil))
	if err != nil {
		t.Fatal(err)
	}
	defer tether.close()
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "socks5h", Host: tether.listener.Addr().String()})}}
	send := func() int32 {
		if answer, err := client.Post(strings.Replace(site.URL, "127.0.0.1", "localhost", 1), "", nil); err == nil {
			_ = answer.Body.Close()
		}
		return received.Swap(0)
	}
	before := send()
	tether.open.Store(true)
	during := send()
	tether.sever()
	if after := send(); before != 0 || during != 1 || after != 0 {
		t.Errorf("the site got %d writes before, %d during and %d after", before, during, after)
	}
}

func TestOnlyAServiceOnThisMachineIsKeptToIt(t *testing.T) {
	if !onLoopback([]string{"http://127.0.0.1:8000", "http://app.localhost"}) || onLoopback([]string{"http://localhost", "https://example.com"}) {
		t.Error("the wrong service is confined")
	}
}

func TestTunnelThroughTheUsersProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic YTpi" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		tunnel, _, _ := http.NewResponseController(w).Hijack()
		defer tunnel.Close()
		_, _ = io.WriteString(tunnel, "HTTP/1.1 200 OK\r\n\r\n")
		_, _ = tunnel.Read(make([]byte, 1))
		_, _ = io.WriteString(tunnel, r.Host)
	}))
	defer proxy.Close()
	address := &url.URL{Host: proxy.Listener.Addr().String()}
	if _, err := dialThrough(t.Context(), address, "site.test:443"); err == nil || !strings.Contains(err.Error(), "407") {
		t.Errorf("with no login: %v", err)
	}
	address.User = url.UserPassword("a", "b")
	tunnel, err := dialThrough(t.Context(), address, "site.test:443")
	if err != nil {
		t.Fatal(err)
	}
	_, _ = tunnel.Write([]byte{0})
	if got, _ := io.ReadAll(tunnel); string(got) != "site.test:443" {
		t.Errorf("the tunnel leads to %q", got)
	}
}

func TestRelayAdmitsOnlyItsToken(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	pipe, _ := net.Pipe()
	_ = pipe.Close()
	relay, err := newRelay(ctx, newDevtools(pipe))
	if err != nil {
		t.Fatal(err)
	}
	defer relay.close()
	bare := strings.TrimSuffix(relay.endpoint, relay.path)
	for endpoint, admitted := range map[string]bool{relay.endpoint: true, bare: false, bare + "/json/version": false, relay.endpoint + "x": false} {
		socket, _, err := websocket.Dial(ctx, endpoint, nil)
		if (err == nil) != admitted {
			t.Errorf("%s: %v", endpoint, err)
		}
		if err == nil {
			_ = socket.CloseNow()
		}
	}
}
