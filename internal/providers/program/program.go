// Package program is what the providers that run a program share: finding it, and reading its failures.
package program

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

// Locate turns the user's command into arguments that work from any folder. A
// single string is split as a shell would, or given to sh if it has pipes and the like.
func Locate(command []string, hint string) ([]string, error) {
	args := slices.Clone(command)
	if len(args) == 1 {
		if _, err := exec.LookPath(args[0]); err != nil {
			args = split(args[0])
		}
	}
	if len(args) == 0 {
		return nil, &provider.Error{Kind: provider.Misconfigured, Message: "no command is set", Hint: hint}
	}
	path, err := exec.LookPath(args[0])
	if err == nil {
		args[0], err = filepath.Abs(path)
	}
	if err != nil {
		return nil, &provider.Error{Kind: provider.Misconfigured, Message: fmt.Sprintf("%q is not installed, or not executable", args[0]), Hint: hint}
	}
	return args, nil
}

var needsShell = regexp.MustCompile("[$`]|^\\s*\\w+=")

func split(line string) []string {
	words, err := shell.Fields(line, nil)
	if err != nil || needsShell.MatchString(line) {
		return []string{"sh", "-c", line}
	}
	return words
}

// NeedKey fails if key_env names a variable that is not set.
func NeedKey(keyEnv string) error {
	if keyEnv != "" && strings.TrimSpace(os.Getenv(keyEnv)) == "" {
		return wire.MissingKey(keyEnv)
	}
	return nil
}

var secretName = regexp.MustCompile(`(?i)KEY|TOKEN|SECRET|PASSWORD|HEADERS`)

// Secrets returns the values in a program's environment that must not be quoted from its output.
func Secrets(env []string) []string {
	var secrets []string
	for _, pair := range env {
		if name, value, _ := strings.Cut(pair, "="); secretName.MatchString(name) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

var (
	httpStatus = regexp.MustCompile(`(?i)\b(?:status|code|error|http)\b\D{0,8}([45]\d\d)\b`)
	signedOut  = regexp.MustCompile(`(?i)not logged in|unauthorized|missing environment variable|set an auth method|invalid auth method`)
	busy       = regexp.MustCompile(`(?i)rate.limit|too many requests|RESOURCE_EXHAUSTED|usage limit`)
	misused    = regexp.MustCompile(`(?i)unknown (option|argument|feature)|unexpected argument|invalid_request_error|INVALID_ARGUMENT`)
)

// Failure classifies a program's complaint, with the HTTP status behind it if that is known.
// One that names no cause may pass, so it counts as a server's error.
func Failure(status int, complaint string) *provider.Error {
	unexplained := false
	switch found := httpStatus.FindStringSubmatch(complaint); {
	case status != 0:
	case found != nil:
		status, _ = strconv.Atoi(found[1]) // The pattern matched three digits.
	case signedOut.MatchString(complaint):
		status = http.StatusUnauthorized
	case busy.MatchString(complaint):
		status = http.StatusTooManyRequests
	case misused.MatchString(complaint):
		status = http.StatusBadRequest
	default:
		status, unexplained = http.StatusInternalServerError, true
	}
	err := &provider.Error{Kind: wire.KindOf(status, complaint), Message: complaint, RetryAfter: wire.WaitIn(complaint)}
	err.Overloaded, err.Billed = wire.Overloaded(status, complaint), unexplained || wire.GaveUp(status)
	if err.Kind == provider.Misconfigured {
		err.Hint = wire.CreditHint(status, complaint)
	}
	return err
}

// Tail returns the end of a program's output, where its complaint usually is.
func Tail(output string) string {
	const keep = 350
	output = strings.TrimSpace(output)
	return strings.ToValidUTF8(output[max(len(output)-keep, 0):], "")
}
