package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
)

// A message is a command, reply or event of the DevTools protocol.
type message struct {
	ID      int             `json:"id,omitempty"`
	Session string          `json:"sessionId,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

type params = map[string]any

// devtools speaks to Chromium over its pipe. The root session, and any session that pawl claims,
// is pawl's own; the others belong to the guest, which is Playwright MCP.
type devtools struct {
	writing sync.Mutex
	pipe    io.Writer
	closed  chan struct{}

	mu      sync.Mutex
	lastID  int
	replies map[int]chan message
	own     map[string]bool
	guest   func(message)
}

func newDevtools(pipe io.Writer) *devtools {
	return &devtools{pipe: pipe, closed: make(chan struct{}), replies: map[int]chan message{}, own: map[string]bool{"": true}}
}

// read routes messages until the pipe closes. onEvent hears those of pawl's own sessions, and must not block.
func (d *devtools) read(pipe io.Reader, onEvent func(message)) {
	defer close(d.closed)
	reader := bufio.NewReader(pipe)
	for {
		data, err := reader.ReadBytes(0)
		if err != nil {
			return
		}
		var m message
		if json.Unmarshal(data[:len(data)-1], &m) != nil {
			continue
		}
		d.mu.Lock()
		own, reply, guest := d.own[m.Session], d.replies[m.ID], d.guest
		d.mu.Unlock()
		switch {
		case !own && guest != nil:
			guest(m)
		case own && reply != nil:
			reply <- m
		case own && m.Method != "":
			onEvent(m)
		}
	}
}

func (d *devtools) setGuest(guest func(message)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.guest = guest
}

func (d *devtools) send(m message) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	d.writing.Lock()
	defer d.writing.Unlock()
	if _, err := d.pipe.Write(append(data, 0)); err != nil {
		return ErrLost
	}
	return nil
}

// call runs a command, and reads its result into a pointer unless that is nil.
func (d *devtools) call(ctx context.Context, session, method string, arguments params, result any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, ErrTimeout)
	defer cancel()
	if arguments == nil {
		arguments = params{}
	}
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	id, reply := d.expect()
	defer d.forget(id)
	if err := d.send(message{ID: id, Session: session, Method: method, Params: encoded}); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-d.closed:
		return ErrLost
	case m := <-reply:
		if m.Error != nil {
			return Refusal(fmt.Sprintf("the browser refused %s: %s", method, m.Error))
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	}
}

// post sends a command, and does not wait for its result.
func (d *devtools) post(session, method string, arguments params) {
	id, _ := d.expect()
	d.forget(id)
	if arguments == nil {
		arguments = params{}
	}
	if encoded, err := json.Marshal(arguments); err == nil {
		_ = d.send(message{ID: id, Session: session, Method: method, Params: encoded}) // The next call finds a lost pipe.
	}
}

func (d *devtools) claim(session string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.own[session] = true
}

func (d *devtools) expect() (int, <-chan message) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastID++
	d.replies[d.lastID] = make(chan message, 1)
	return d.lastID, d.replies[d.lastID]
}

func (d *devtools) forget(id int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.replies, id)
}

// attach opens a session by one of the Target domain's methods.
func (d *devtools) attach(ctx context.Context, method string, arguments params) (session string, err error) {
	var attached struct {
		Session string `json:"sessionId"`
	}
	err = d.call(ctx, "", method, arguments, &attached)
	return attached.Session, err
}

func (d *devtools) detach(ctx context.Context, session string) {
	// A session that cannot be detached has ended already.
	_ = d.call(ctx, "", "Target.detachFromTarget", params{"sessionId": session}, nil)
}
