// Package failure holds errors that know their exit code and the user's next step.
package failure

import (
	"context"
	"errors"
	"fmt"
)

// The exit codes of pawl.
const (
	ExitNo          = 1
	ExitUsage       = 2
	ExitUnreachable = 3
	ExitInterrupted = 130
)

// An Error is a failure with an exit code and, where there is one, a next step.
type Error struct {
	Exit int
	Hint string
	err  error
}

// Usage reports bad arguments, configuration or input.
func Usage(format string, args ...any) *Error {
	return &Error{Exit: ExitUsage, err: fmt.Errorf(format, args...)}
}

// No marks an error as the answer no, unless it is nil or has a code of its own.
func No(err error) error {
	if _, known := errors.AsType[*Error](err); known || err == nil {
		return err
	}
	return &Error{Exit: ExitNo, err: err}
}

// Unreachable reports a model, browser or server that could not be reached.
func Unreachable(format string, args ...any) *Error {
	return &Error{Exit: ExitUnreachable, err: fmt.Errorf(format, args...)}
}

// Try returns the error with a next step for the user.
func (e *Error) Try(format string, args ...any) *Error {
	return &Error{Exit: e.Exit, Hint: fmt.Sprintf(format, args...), err: e.err}
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.err.Error()
	}
	return e.err.Error() + "; " + e.Hint
}

func (e *Error) Unwrap() error { return e.err }

// ExitCode returns the code with which err ends the program.
func ExitCode(err error) int {
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		return ExitInterrupted
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Exit
	}
	return ExitUsage // A breakdown must not pass for the answer no.
}

// IsUsage reports whether the user must change something, so that to try again is no use.
func IsUsage(err error) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Exit == ExitUsage && !errors.Is(err, context.Canceled)
}
