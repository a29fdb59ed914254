// Package hook keeps a Claude Code session from finishing while the proof refuses its work.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/proof/proofview"
	"github.com/pawl/pawl/internal/text"
)

const (
	// maxBlocks is how often in a row an agent is sent back before a person is told instead.
	maxBlocks       = 5
	maxPayloadBytes = 64 << 20
	maxReasonBytes  = 6000
	maxLimitBytes   = 600
)

// The events that the hook is installed for.
const (
	promptEvent = "UserPromptSubmit"
	stopEvent   = "Stop"
)

// A Payload is what Claude Code says of an event.
type Payload struct {
	Session string `json:"session_id"`
	Event   string `json:"hook_event_name"`
	Cwd     string `json:"cwd"`
	// Continued says that a Stop hook has already sent the agent back in this turn.
	Continued bool `json:"stop_hook_active"`
}

// ReadPayload reads one event.
func ReadPayload(r io.Reader) (Payload, error) {
	var payload *Payload
	err := json.NewDecoder(io.LimitReader(r, maxPayloadBytes)).Decode(&payload)
	if errors.Is(err, io.EOF) || err == nil && (payload == nil || *payload == Payload{}) {
		err = errors.New("it names no event")
	}
	if err != nil {
		return Payload{}, fmt.Errorf("the hook's input is not a JSON event of Claude Code: %w; to set the hook up, run pawl hook install", err)
	}
	return *payload, nil
}

// A Reply tells Claude Code what to do. The zero Reply lets the agent go on or finish.
type Reply struct {
	Decision string `json:"decision,omitempty"`
	// Reason is for the agent, and Message for the person.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"systemMessage,omitempty"`
}

// A Hook answers events.
type Hook struct {
	// Dir stands in for an event that names no folder, and StateDir is where turns are remembered.
	Dir, StateDir string
	// Look takes a snapshot of the working tree of dir.
	Look func(ctx context.Context, dir string) (git.Snapshot, error)
	// Prove judges the working tree of dir against a tree, or against HEAD if base is "".
	Prove func(ctx context.Context, dir, base string) (*proof.Proof, error)
}

// Handle answers one event.
func (h Hook) Handle(ctx context.Context, payload Payload) (Reply, error) {
	t := loadTurn(h.StateDir, payload.Session)
	switch payload.Event {
	case promptEvent, "SessionStart":
		return Reply{}, h.begin(ctx, payload, t)
	case stopEvent, "SubagentStop", "":
		reply, err := h.stop(ctx, payload, t)
		t.Open = reply.Decision != ""
		// A block that cannot be counted could repeat for ever.
		if err = errors.Join(err, t.save()); err != nil {
			return Reply{}, err
		}
		return reply, nil
	}
	return Reply{}, nil
}

// begin records the tree that the agent starts from. So it is not blamed for the person's own work, and
// cannot hide its work in a commit. A turn that was interrupted keeps its tree, as nothing judged it.
func (h Hook) begin(ctx context.Context, payload Payload, t *turn) error {
	t.Blocks = 0
	if !t.Open {
		t.Dir, t.Base = h.projectDir(ctx, payload), ""
		// A folder that git cannot read is reported when the agent stops, not at each prompt too.
		if snapshot, err := h.Look(ctx, t.Dir); err == nil {
			t.Base, t.Open = string(snapshot.Tree), true
		}
	}
	forgetOldTurns(h.StateDir)
	return t.save()
}

func (h Hook) stop(ctx context.Context, payload Payload, t *turn) (Reply, error) {
	dir := h.projectDir(ctx, payload)
	if t.Base != "" {
		dir = t.Dir
	}
	now, err := h.Look(ctx, dir)
	if err != nil {
		return Reply{}, err
	}
	if string(now.Tree) == cmp.Or(t.Base, string(now.HeadTree)) {
		t.Blocks = 0
		return Reply{}, nil
	}
	judged, err := h.Prove(ctx, dir, t.Base)
	if err != nil {
		return Reply{}, fmt.Errorf("the agent's work was not judged: %w", err)
	}
	why := text.Clip(text.Safe(judged.Explain()), maxReasonBytes)
	ran := "It was judged by " + text.Line(judged.Summary()) + limits(judged)
	why += "\n" + ran
	if judged.Verdict != proof.Refused {
		t.Blocks = 0
		return Reply{Message: map[proof.Verdict]string{
			proof.Proved:    "pawl: this change is proved. " + ran,
			proof.Review:    "pawl: nothing failed, but this change needs your review.\n" + why,
			proof.Undecided: "pawl: this change is not proved, because a tool gave no answer.\n" + why,
		}[judged.Verdict]}, nil
	}
	if t.Blocks > maxBlocks && !payload.Continued {
		t.Blocks = 0
	}
	if t.Blocks++; t.Blocks > maxBlocks {
		return Reply{Message: fmt.Sprintf("pawl: the proof still refuses this change after %d tries, so it is yours to judge.\n%s", maxBlocks, why)}, nil
	}
	return Reply{Decision: "block", Reason: fmt.Sprintf(
		"pawl refused this change, so you cannot finish yet (try %d of %d).\n\n%s\n\nMend the cause, not the check. To judge your work again, run: pawl prove --base %.12s",
		t.Blocks, maxBlocks, why, cmp.Or(t.Base, "HEAD"))}, nil
}

// limits lists, a line each, what the verdict does not cover or rests on.
func limits(judged *proof.Proof) string {
	all := slices.Clone(judged.Warnings)
	if !judged.Sandbox.Active || judged.Sandbox.Detail != "" {
		all = append(all, proofview.Sandbox(judged.Sandbox))
	}
	if n := len(judged.Untested); n > 0 && judged.Verdict != proof.Refused {
		all = append(all, fmt.Sprintf("no passing test is known to have run %s", text.Count(n, "changed line")))
	}
	var lines strings.Builder
	for _, limit := range all {
		lines.WriteString("\n- " + text.Clip(text.Line(limit), maxLimitBytes))
	}
	return text.Clip(lines.String(), maxReasonBytes)
}

// projectDir is where the session was started, unless the agent now works in another working tree.
func (h Hook) projectDir(ctx context.Context, payload Payload) string {
	cwd, project := cmp.Or(payload.Cwd, h.Dir), os.Getenv("CLAUDE_PROJECT_DIR")
	if project == "" || project == cwd {
		return cwd
	}
	projectTop, err := git.TopLevel(ctx, project)
	if top, cwdErr := git.TopLevel(ctx, cwd); err != nil || cwdErr == nil && top != projectTop {
		return cwd
	}
	return project
}
