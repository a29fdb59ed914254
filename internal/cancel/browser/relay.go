package browser

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// A relay gives Playwright MCP a DevTools session of its own on Chromium's pipe. Unlike a debug
// port it admits only the holder of its token, and nothing that its guest does can detach the guard.
type relay struct {
	devtools *devtools
	server   *http.Server
	path     string
	// endpoint holds the token, so it goes into no command line, log or message.
	endpoint string
	oneGuest sync.Mutex
}

func newRelay(ctx context.Context, tools *devtools) (*relay, error) {
	listener, err := listenOnLoopback(ctx)
	if err != nil {
		return nil, err
	}
	r := &relay{devtools: tools, path: "/" + rand.Text()}
	r.endpoint = "ws://" + listener.Addr().String() + r.path
	r.server = &http.Server{Handler: r, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = r.server.Serve(listener) }()
	return r, nil
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if subtle.ConstantTimeCompare([]byte(request.URL.Path), []byte(r.path)) != 1 {
		http.NotFound(w, request)
		return
	}
	socket, err := websocket.Accept(w, request, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(-1)
	r.oneGuest.Lock()
	defer r.oneGuest.Unlock()
	r.carry(request.Context(), socket)
}

// carry passes messages both ways, presenting a new browser session as the guest's root.
func (r *relay) carry(ctx context.Context, socket *websocket.Conn) {
	root, err := r.devtools.attach(ctx, "Target.attachToBrowserTarget", nil)
	if err != nil {
		return
	}
	defer r.devtools.detach(context.WithoutCancel(ctx), root)
	r.devtools.setGuest(func(m message) {
		if m.Session == root {
			m.Session = ""
		}
		// The guard shares the pipe, so a guest that stops reading is dropped.
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		if data, err := json.Marshal(m); err == nil {
			_ = socket.Write(ctx, websocket.MessageText, data)
		}
	})
	defer r.devtools.setGuest(nil)
	for {
		_, data, err := socket.Read(ctx)
		var m message
		if err != nil || json.Unmarshal(data, &m) != nil {
			return
		}
		if m.Session == "" {
			m.Session = root
		}
		if r.devtools.send(m) != nil {
			return
		}
	}
}

func (r *relay) close() { _ = r.server.Close() }
