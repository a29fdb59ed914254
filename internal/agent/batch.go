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
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// maxBatchBytes is what a chat window can be expected to take in one message.
const maxBatchBytes = 120_000

const batchRules = "# How to answer\n\nThere are %d tasks below. Each stands alone, and sees the files as they are shown in it. " +
	"Answer them all in one code block. Begin each task's answer with its heading, such as `# Task %s`, and put its calls under that."

// taskHeading matches the start of a task's answer, however a chat window has dressed it.
var taskHeading = regexp.MustCompile(`(?im)^[^\pL\pN\n]*task[^\pL\pN\n]+([0-9a-f]{6})\b.*$`)

// A batchRecord says where the answer to a batch is saved, and where the part under each label then goes.
// The paths are relative to the run's folder.
type batchRecord struct {
	Response string            `json:"response"`
	Parts    map[string]string `json:"parts"`
}

// Gather makes one prompt of the requests that wait for a person, as far as they fit, and returns
// its *PendingError. The requests share one system prompt.
func (m *Model) Gather(waiting []*PendingError) error {
	if len(waiting) == 1 {
		return waiting[0]
	}
	shared, system := sharedOpening(waiting), waiting[0].request.System
	record := batchRecord{Parts: map[string]string{}}
	var tasks strings.Builder
	var keys []string
	for _, p := range waiting {
		task := wire.Transcript("", p.request.Messages)
		task = strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(task, "# Task\n\n"), shared), "\n\n# ", "\n\n## ")
		if len(keys) > 0 && len(system)+len(shared)+tasks.Len()+len(task) > maxBatchBytes {
			break
		}
		fmt.Fprintf(&tasks, "\n# Task %s\n\n%s", labelOf(p.key), task)
		record.Parts[labelOf(p.key)], keys = stemOf(p.key)+responseSuffix, append(keys, p.key)
	}
	stem := fmt.Sprintf("manual/%d-tasks-%s", len(keys), hashOf(keys)[:6])
	record.Response = stem + responseSuffix
	prompt := paragraphs(system, fmt.Sprintf(batchRules, len(keys), labelOf(keys[0])), strings.TrimSpace(shared)) + "\n" + tasks.String()
	promptFile, err := m.run.WriteFile(stem+promptSuffix, []byte(prompt))
	if err = errors.Join(err, m.run.Append(kindBatch, "", record)); err != nil {
		return err
	}
	return &PendingError{PromptFile: promptFile, ResponseFile: m.pathOf(record.Response)}
}

// sharedOpening returns the paragraphs, such as the project's conventions, with which every task begins.
func sharedOpening(waiting []*PendingError) string {
	shared := waiting[0].request.Messages[0].Text
	for _, p := range waiting {
		for shared != "" && (!strings.HasSuffix(shared, "\n\n") || !strings.HasPrefix(p.request.Messages[0].Text, shared)) {
			if end := strings.LastIndex(shared[:len(shared)-1], "\n\n"); end >= 0 {
				shared = shared[:end+len("\n\n")]
			} else {
				shared = ""
			}
		}
	}
	return shared
}

// shareOut saves each part of the answers to batches as its own task's answer.
func (m *Model) shareOut() error {
	batches, err := run.All[batchRecord](m.run.History, kindBatch)
	if err != nil || len(batches) == 0 {
		return err
	}
	latest := batches[len(batches)-1]
	answer, err := m.readAnswer(latest.Response)
	if err != nil || answer == "" {
		return err
	}
	parts := map[string]string{}
	headings := taskHeading.FindAllStringSubmatchIndex(answer, -1)
	for i, at := range headings {
		end := len(answer)
		if i+1 < len(headings) {
			end = headings[i+1][0]
		}
		parts[strings.ToLower(answer[at[2]:at[3]])] += answer[at[1]:end]
	}
	answered := 0
	for label, name := range latest.Parts {
		if strings.TrimSpace(parts[label]) == "" {
			continue
		}
		answered++
		if _, err := m.run.WriteFile(name, []byte(parts[label])); err != nil {
			return err
		}
	}
	if answered < len(latest.Parts) {
		m.options.Observer.Logf(run.Warning, "agent", "the answer has a heading for %d of the %d tasks; the next prompt holds the others",
			answered, len(latest.Parts))
	}
	return nil
}

func (m *Model) pathOf(name string) string { return filepath.Join(m.run.Dir, filepath.FromSlash(name)) }

// readAnswer returns what a person has saved in the run's folder, or "".
func (m *Model) readAnswer(name string) (string, error) {
	saved, err := os.ReadFile(m.pathOf(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read the answer: %w", err)
	}
	if answer := text.Decode(saved); strings.TrimSpace(answer) != "" {
		return answer, nil
	}
	return "", nil
}
