package agentcli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/providers/program"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

const (
	maxOutput = 32 << 20
	// A CLI forgets nothing, so it starts afresh once it holds this much more than the request does.
	maxSurplus = 8_000
)

// oneAtATime corrects what a job may have said about several calls in one reply.
const oneAtATime = "Calls run one at a time: each sees the effect of the one before, line numbers included."

// unreadable is how the CLIs say that a reply was empty or not JSON, which must cost a turn and not the run.
var unreadable = regexp.MustCompile(`(?i)stream (ended without|closed before)|incomplete JSON|returned an empty|no final response text|malformed function call`)

// A session is one process of a CLI.
type session struct {
	cli     *cli
	dir     string
	secrets []string
	bridge  *bridge
	process *proc.Process
	ended   chan struct{} // closed once all of its output is read

	request provider.Request // that it started with
	held    int              // the bytes of conversation that it has been given
	pending *call
	arrived []*call // and wait behind pending

	usageLag       time.Duration
	charged        provider.Usage
	chargedReplies int

	mu      sync.Mutex
	account account
	flooded bool
}

func start(ctx context.Context, c *cli, config provider.Config, request provider.Request) (_ *session, err error) {
	l, err := c.newLaunch(config)
	if err != nil {
		return nil, err
	}
	s := &session{cli: c, request: request, ended: make(chan struct{})}
	defer func() {
		if err != nil {
			s.stop()
		}
	}()
	if err := s.furnish(ctx, l); err != nil {
		return nil, err
	}
	prompt := wire.Transcript("", request.Messages)
	s.held, s.secrets, s.usageLag = len(prompt), l.secrets(), l.usageLag
	// It outlives the request that started it; stop ends it.
	s.process, err = proc.Start(context.Background(), proc.Command{
		Args: l.args, Dir: filepath.Join(s.dir, workFolder), Env: proc.ScrubbedEnv(l.env...), Stdin: strings.NewReader(prompt),
	})
	if err != nil {
		return nil, err
	}
	go s.listen()
	return s, nil
}

// furnish makes the folder, the system prompt and the tools, and lets the CLI's recipe point at them.
func (s *session) furnish(ctx context.Context, l *launch) (err error) {
	if s.dir, err = os.MkdirTemp("", "pawl-"+s.cli.name+"-"); err != nil {
		return err
	}
	system := cmp.Or(s.request.System, "Answer the task.")
	if len(s.request.Tools) > 0 {
		if s.bridge, err = newBridge(s.request.Tools, s.receiveLogs); err != nil {
			return err
		}
		system += "\n\n" + oneAtATime
		l.toolsURL, l.collectorURL = s.bridge.origin+toolsPath, s.bridge.origin
		l.env = append(l.env, tokenEnv+"="+s.bridge.token)
	}
	l.dir, l.systemFile = s.dir, filepath.Join(s.dir, "system.md")
	if err := errors.Join(os.Mkdir(filepath.Join(s.dir, workFolder), 0o700), os.WriteFile(l.systemFile, []byte(system), 0o600)); err != nil {
		return err
	}
	return s.cli.prepare(ctx, l)
}

func (s *session) listen() {
	defer close(s.ended)
	output := &io.LimitedReader{R: s.process.Stdout, N: maxOutput}
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxOutput+1)
	for lines.Scan() {
		if event := gjson.Parse(lines.Text()); event.IsObject() {
			s.mu.Lock()
			s.cli.read(event, &s.account)
			s.mu.Unlock()
		}
	}
	if output.N == 0 {
		s.flooded = true
		s.process.Kill()
	}
	s.process.Wait()
}

// resume hands the pending call its result, if request goes on from where the CLI stands.
func (s *session) resume(request provider.Request) bool {
	at := slices.IndexFunc(request.Messages, func(m provider.Message) bool {
		return m.From == provider.ToolResult && m.CallID == s.pending.ID
	})
	if at < 0 || request.System != s.request.System || !reflect.DeepEqual(request.Tools, s.request.Tools) {
		return false
	}
	result := request.Messages[at]
	for _, later := range request.Messages[at+1:] {
		if later.From != provider.User {
			return false
		}
		result.Text += "\n\n" + later.Text
	}
	if s.held += len(s.pending.Arguments) + len(result.Text); s.held > len(wire.Transcript("", request.Messages))+maxSurplus {
		return false
	}
	s.gather()
	return s.pending.answer(result)
}

// next waits for the CLI to call a tool or to end.
func (s *session) next(ctx context.Context) (provider.Reply, error) {
	var calls <-chan *call
	if s.bridge != nil {
		calls = s.bridge.calls
	}
	// A call that came before the last result went back is from a reply that has been waited for.
	if len(s.arrived) == 0 {
		select {
		case <-ctx.Done():
			return provider.Reply{}, ctx.Err()
		case <-s.ended:
			return s.lastWords()
		case c := <-calls:
			s.arrived = append(s.arrived, c)
			s.awaitUsage(ctx)
		}
	}
	s.pending = s.earliest(ctx)
	made := s.pending.Call
	made.Arguments = wire.RedactReply(made.Arguments, s.secrets...)
	return provider.Reply{Message: provider.Message{From: provider.Assistant, Calls: []provider.Call{made}}, Stop: provider.Finished}, nil
}

func (s *session) lastWords() (provider.Reply, error) {
	a, code := s.snapshot(), s.process.Wait()
	switch {
	case s.flooded:
		return provider.Reply{}, wire.BadReply("the output of %s did not end within %d MB", s.cli.program, maxOutput>>20)
	case a.stop == "" && (a.failure != "" || code != 0):
		said := cmp.Or(wire.Redact(a.failure, s.secrets...), program.Tail(wire.Redact(s.process.Stderr(), s.secrets...)))
		if s.cli.exitsWithStatus && code >= http.StatusBadRequest-256 {
			a.status = code + 256
		}
		err := program.Failure(a.status, fmt.Sprintf("%s failed (exit %d): %s", s.cli.program, code, wire.Excerpt(said)))
		switch {
		case err.Kind == provider.Misconfigured:
			err.Hint = cmp.Or(err.Hint, s.cli.signInHint())
		case err.Kind == provider.Unavailable && unreadable.MatchString(said):
			err.Kind = provider.BadReply
		}
		return provider.Reply{}, err
	case a.stop == "" && !a.finished:
		return provider.Reply{}, wire.BadReply("%s ended without a result", s.cli.program)
	}
	message := provider.Message{From: provider.Assistant, Text: wire.RedactReply(a.text, s.secrets...)}
	return provider.Reply{Message: message, Stop: cmp.Or(a.stop, provider.Finished)}, nil
}

func (s *session) snapshot() account {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.account
}

// stop ends the process and removes what it was given. A nil session has nothing.
func (s *session) stop() {
	if s == nil {
		return
	}
	if s.process != nil {
		s.process.Kill()
		<-s.ended
	}
	if s.bridge != nil {
		s.bridge.close()
	}
	_ = os.RemoveAll(s.dir) // It is in the temporary folder.
}

type object = map[string]any

func writeJSON(path string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
