package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
}

func (e *PendingError) Error() string {
	return fmt.Sprintf("give %s to a model, and save its answer as %s", e.PromptFile, e.ResponseFile)
}

func (e *PendingError) Unwrap() error { return provider.ErrPending }

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_-]+`)

func (m *Model) askPerson(key string, request provider.Request) (provider.Reply, error) {
	// The hash keeps apart two keys that differ only in what a file name cannot hold.
	stem := "manual/" + strings.TrimSuffix(text.Clip(unsafeInFileName.ReplaceAllString(key, "-"), 80), "…") + "-" + hashOf(key)[:6]
	responseFile := filepath.Join(m.run.Dir, filepath.FromSlash(stem+"-response.md"))
	saved, err := os.ReadFile(responseFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return provider.Reply{}, fmt.Errorf("read the answer: %w", err)
	}
	if answer := text.Decode(saved); strings.TrimSpace(answer) != "" {
		return provider.Reply{Message: provider.Message{From: provider.Assistant, Text: answer}, Stop: provider.Finished}, nil
	}
	request = wire.WithToolsAsText(request)
	promptFile, err := m.run.WriteFile(stem+"-prompt.md", []byte(wire.Transcript(request.System, request.Messages)))
	if err != nil {
		return provider.Reply{}, err
	}
	return provider.Reply{}, &PendingError{PromptFile: promptFile, ResponseFile: responseFile}
}
