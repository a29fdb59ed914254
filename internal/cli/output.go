package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// print writes a command's result: value, a struct or map, under --json, and otherwise what draw draws.
func (s *session) print(value any, draw func(*report.Terminal)) error {
	return s.printBeside(value, nil, draw)
}

// printBeside is print for a result that may come with an error, which it returns.
func (s *session) printBeside(value any, failed error, draw func(*report.Terminal)) error {
	s.progress.Clear()
	s.printed = true
	if s.json {
		return errors.Join(failed, writeJSON(s.stdout, value, failed))
	}
	terminal := report.NewTerminal(s.stdout, s.plain)
	draw(terminal)
	return errors.Join(failed, terminal.Flush())
}

// printRun prints the run that a command worked on, if it got as far as having one, and takes the
// exit code from a view that has one.
func (s *session) printRun(view run.View, err error) error {
	if view == nil {
		return err
	}
	if judged, ok := view.(interface{ ExitCode() int }); ok {
		s.exit = judged.ExitCode()
	}
	return s.printBeside(view, err, func(t *report.Terminal) { app.Draw(t, view) })
}

func (s *session) printError(err error) {
	if s.json && !s.printed {
		_ = writeJSON(s.stdout, struct{}{}, err) // The error goes to stderr too.
	}
	_, _ = fmt.Fprintf(s.stderr, "pawl: %s\n", text.Safe(describe(err)))
}

func describe(err error) string {
	if failure.ExitCode(err) == failure.ExitInterrupted {
		return "interrupted"
	}
	return err.Error()
}

// writeJSON writes value's object with the schema version, and any error, as its first fields.
func writeJSON(w io.Writer, value any, failed error) error {
	envelope := struct {
		Schema int    `json:"schema"`
		Error  string `json:"error,omitempty"`
	}{Schema: 1}
	if failed != nil {
		envelope.Error = describe(failed)
	}
	head, err := json.Marshal(envelope)
	if err != nil {
		return err
	}
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	head, body = text.SafeJSON(head), text.SafeJSON(body)
	if len(body) <= len("{}") {
		_, err = fmt.Fprintf(w, "%s\n", head)
		return err
	}
	_, err = fmt.Fprintf(w, "%s,%s\n", head[:len(head)-1], body[1:])
	return err
}

// ask implements run.Asker on stdin, terminal or not.
func (s *session) ask(ctx context.Context, question string) (string, error) {
	s.progress.Clear()
	if _, err := io.WriteString(s.stderr, text.Safe(question)); err != nil {
		return "", err
	}
	if s.noInput {
		_, _ = fmt.Fprintln(s.stderr, "no (--no-input)")
		return "", io.EOF
	}
	lines := make(chan string, 1)
	go func() {
		line, _ := s.stdin.ReadString('\n') // An empty line without its end means the end of input.
		lines <- line
	}()
	select {
	case <-ctx.Done():
		_, _ = fmt.Fprintln(s.stderr)
		return "", ctx.Err()
	case line := <-lines:
		if line == "" {
			_, _ = fmt.Fprintln(s.stderr)
			return "", io.EOF
		}
		if !term.IsTerminal(int(os.Stdin.Fd())) {
			_, _ = fmt.Fprintln(s.stderr) // No terminal echoed the end of the line.
		}
		return strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")), nil
	}
}
