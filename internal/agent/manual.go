package agent

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/provider"
)

// A PendingError means that a person must carry a request to a model. Once the answer is in
// ResponseFile, running the task again goes on from there.
type PendingError struct {
	PromptFile   string
	ResponseFile string

	key     string
	request provider.Request
}

func (e *PendingError) Error() string {
	return fmt.Sprintf("give %s to a model, and save its answer as %s", e.PromptFile, e.ResponseFile)
}

func (e *PendingError) Unwrap() error { return provider.ErrPending }

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_-]+`)

const (
	promptSuffix   = "-prompt.md"
	responseSuffix = "-response.md"
)

// labelOf keeps apart two keys that differ only in what a file name cannot hold.
func labelOf(key string) string { return hashOf(key)[:6] }

func stemOf(key string) string {
	return "manual/" + strings.TrimSuffix(text.Clip(unsafeInFileName.ReplaceAllString(key, "-"), 80), "…") + "-" + labelOf(key)
}

func (m *Model) askPerson(key string, request provider.Request) (provider.Reply, error) {
	if err := m.sharedOut(); err != nil {
		return provider.Reply{}, err
	}
	stem := stemOf(key)
	answer, err := m.readAnswer(stem + responseSuffix)
	if err != nil || answer != "" {
		return provider.Reply{Message: provider.Message{From: provider.Assistant, Text: answer}, Stop: provider.Finished}, err
	}
	request = wire.WithToolsAsText(request)
	promptFile, err := m.run.WriteFile(stem+promptSuffix, []byte(wire.Transcript(request.System, request.Messages)))
	if err != nil {
		return provider.Reply{}, err
	}
	pending := &PendingError{PromptFile: promptFile, ResponseFile: m.pathOf(stem + responseSuffix), key: key, request: request}
	return provider.Reply{}, pending
}
