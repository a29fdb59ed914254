package drive

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// maxKinds bounds what a page that writes in a loop can add to the journal.
const maxKinds = 200

// A ledger journals the fate of each write, an approved one before it leaves. The guard calls it
// from any goroutine.
type ledger struct {
	run *run.Run

	mu     sync.Mutex
	seen   map[string]bool
	tally  tally
	notes  []string
	err    error
	closed bool
}

// A tally is what has been sent since the last action began.
type tally struct {
	allowed, approved []guard.Write
	// rejected says that the site answered an approved write with an error.
	rejected bool
	// barred says that the action tried to repeat an earlier one's write.
	barred bool
}

func newLedger(r *run.Run) *ledger { return &ledger{run: r, seen: map[string]bool{}} }

func (l *ledger) record(write guard.Write, fate guard.Fate, status int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return errors.New("the session has ended")
	}
	name, kind := text.Clip(text.Line(write.String()), 200), string(fate)+write.String()
	first := !l.seen[kind] && len(l.seen) < maxKinds
	if first {
		l.seen[kind] = true
	}
	switch {
	case fate == guard.Approved:
		l.tally.approved = append(l.tally.approved, write)
	case fate == guard.Withdrawn:
		l.tally.approved = l.tally.approved[:max(len(l.tally.approved)-1, 0)]
	case fate == guard.Allowed && len(l.tally.allowed) < maxKinds:
		l.tally.allowed = append(l.tally.allowed, write)
	case fate == guard.Answered && status >= http.StatusBadRequest:
		l.tally.rejected = true
		l.notes = append(l.notes, fmt.Sprintf("The site answered %s with HTTP %d.", name, status))
	case fate == guard.Barred:
		l.tally.barred = true
		if first {
			l.notes = append(l.notes, fmt.Sprintf("%s was sent once and may have taken effect, so it is not sent again.", name))
		}
	}
	if !first && !slices.Contains([]guard.Fate{guard.Approved, guard.Answered, guard.Withdrawn}, fate) {
		return nil
	}
	err := l.run.Append(kindWrite, "", Write{Time: time.Now().UTC(), Write: write, Fate: fate, Status: status})
	l.err = cmp.Or(l.err, err)
	return err
}

func (l *ledger) sent() tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tally
}

func (l *ledger) reset(to tally) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tally = to
}

func (l *ledger) takeNotes() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	notes := l.notes
	l.notes = nil
	return notes
}

// failure returns the first error of the journal.
func (l *ledger) failure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

func (l *ledger) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
}
