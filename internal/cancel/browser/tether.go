package browser

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
)

// A tether is Chromium's only way to the network: a SOCKS5 proxy inside pawl.
//
// Chromium asks the guard only while the guard is attached. Before that, while it shuts down, and
// once pawl has died, it would send whatever its pages queue. The tether is closed at those times.
type tether struct {
	listener net.Listener
	guard    *guard.Guard
	open     atomic.Bool
	cut      context.CancelFunc
}

const dialTimeout = 20 * time.Second

func newTether(ctx context.Context, judge *guard.Guard) (*tether, error) {
	listener, err := listenOnLoopback(ctx)
	if err != nil {
		return nil, err
	}
	t := &tether{listener: listener, guard: judge}
	ctx, t.cut = context.WithCancel(ctx)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go t.serve(ctx, client)
		}
	}()
	return t, nil
}

func listenOnLoopback(ctx context.Context) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
}

func (t *tether) flags() []string {
	return []string{
		"--proxy-server=socks5://" + t.listener.Addr().String(),
		"--proxy-bypass-list=<-loopback>",
	}
}

// sever drops every connection and refuses new ones. The port stays pawl's until close.
func (t *tether) sever() {
	t.open.Store(false)
	t.cut()
}

func (t *tether) close() {
	t.sever()
	_ = t.listener.Close()
}

// The bytes of RFC 1928 that Chromium uses.
const (
	socksVersion    = 5
	socksConnect    = 1
	socksHostName   = 3
	socksSucceeded  = 0
	socksNotAllowed = 2
)

func (t *tether) serve(ctx context.Context, client net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	host, port, err := readSOCKSRequest(client)
	if err != nil {
		return
	}
	reply := []byte{socksVersion, socksSucceeded, 0, 1, 0, 0, 0, 0, 0, 0}
	site, err := t.dial(ctx, host, port)
	if err != nil {
		reply[1] = socksNotAllowed
		_, _ = client.Write(reply)
		return
	}
	context.AfterFunc(ctx, func() { _ = site.Close() })
	if _, err := client.Write(reply); err != nil {
		return
	}
	var unanswered atomic.Bool
	go func() {
		defer hangUp()
		_, _ = io.Copy(gated{site, func() bool { unanswered.Store(true); return t.open.Load() }}, client)
	}()
	_, _ = io.Copy(gated{client, func() bool { unanswered.Store(false); return true }}, site)
	// When a kept-alive connection closes unanswered, Chromium sends its request again, below the
	// guard. It does not after an answer that it cannot read.
	if unanswered.Load() && t.guard.AwaitsAny() {
		_, _ = io.WriteString(client, "the site hung up\r\n\r\n")
	}
}

// gated asks before each write, so that it stops the moment that the tether is severed.
type gated struct {
	to    io.Writer
	allow func() bool
}

func (g gated) Write(data []byte) (int, error) {
	if !g.allow() {
		return 0, net.ErrClosed
	}
	return g.to.Write(data)
}

var errNotSOCKS = errors.New("not a SOCKS5 request for a host by name")

func readSOCKSRequest(client io.ReadWriter) (host, port string, err error) {
	read := func(n int) []byte {
		data := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(client, data)
		}
		return data
	}
	greeting := read(2)
	if greeting[0] != socksVersion {
		return "", "", errNotSOCKS
	}
	if read(int(greeting[1])); err == nil {
		_, err = client.Write([]byte{socksVersion, socksSucceeded})
	}
	request := read(5)
	if request[1] != socksConnect || request[3] != socksHostName {
		return "", "", errNotSOCKS
	}
	host = strings.Trim(string(read(int(request[4]))), "[]")
	port = strconv.Itoa(int(binary.BigEndian.Uint16(read(2))))
	return host, port, err
}

func (t *tether) dial(ctx context.Context, host, port string) (net.Conn, error) {
	if !t.open.Load() || onLoopback(t.guard.Rules().Origins) && !guard.IsLoopback(host) {
		return nil, net.ErrClosed
	}
	if strings.HasSuffix(host, ".localhost") {
		host = "localhost"
	}
	address := net.JoinHostPort(host, port)
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: "https", Host: address}})
	if err != nil {
		return nil, err
	}
	if proxy != nil {
		return dialThrough(ctx, proxy, address)
	}
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
}

// dialThrough tunnels through the user's own HTTP proxy.
func dialThrough(ctx context.Context, proxy *url.URL, address string) (net.Conn, error) {
	tunnel, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), "80")))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = tunnel.Close() })
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if password, ok := proxy.User.Password(); ok {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	if err := request.Write(tunnel); err != nil {
		return nil, err
	}
	// The site says nothing until Chromium has, so the reader cannot take more than this answer.
	answer, err := http.ReadResponse(bufio.NewReader(tunnel), request)
	if err != nil {
		return nil, err
	}
	if answer.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the proxy answered %s", answer.Status)
	}
	return tunnel, nil
}
