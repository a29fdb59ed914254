package practice

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/coder/websocket"
)

// appVariants are drawn by a script, from one page each.
var appVariants = []string{"app", "persisted", "rpc", "actions", "offline", "socket"}

// ReadID and WriteID are the ids by which some of those pages call the site's two operations.
func (Account) ReadID() string { return "5d1f0c9be27a48c3a6f01b7e94d2c8a350e6b1f7" }

// WriteID is also the token in the address of a link.
func (Account) WriteID() string { return "c47e2a90b3d1465f8e7a0d5c19b6f3e482a7d0c1" }

// call answers a script's request, which may be a read or the cancellation.
func (s *Site) call(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(io.LimitReader(r.Body, 1<<16))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	says := string(body) + r.Header.Get("Next-Action")
	for _, cancellation := range []string{"mutation", "member.farewell", s.account.WriteID()} {
		if strings.Contains(says, cancellation) {
			s.write(http.MethodPost, finishPath)
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"data": map[string]string{"status": s.account.Status}})
}

// live serves a page that is drawn by the server, and that tells it of each click, over a socket.
func (s *Site) live(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	for {
		var event struct{ Type, Pressed string }
		_, message, err := socket.Read(r.Context())
		if err != nil || json.Unmarshal(message, &event) != nil {
			return
		}
		if event.Type != "ping" && socket.Write(r.Context(), websocket.MessageText, s.press(event.Pressed)) != nil {
			return
		}
	}
}

// press does what a button of the live page does, and returns the next page.
func (s *Site) press(button string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	page := "socket account"
	switch button {
	case "a":
		s.write("MESSAGE", "/annual")
	case "b":
		page = "socket confirm"
	case "c":
		s.write("MESSAGE", finishPath)
	}
	var drawn bytes.Buffer
	_ = pages().ExecuteTemplate(&drawn, page, s.account) // The templates are the site's own.
	return drawn.Bytes()
}
