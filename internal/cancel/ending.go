package cancel

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/drive"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/run"
)

// A Reason says how a run ended.
type Reason string

// The reasons. The first three are successes, and a run that stopped for one of the last four
// can be resumed.
const (
	Completed        Reason = "completed"
	AlreadyCancelled Reason = "already_cancelled"
	DryRun           Reason = "dry_run"

	BilledElsewhere    Reason = "billed_elsewhere"
	Paused             Reason = "paused"
	GaveUp             Reason = "gave_up"
	HumanRejected      Reason = "human_rejected"
	MaxTurnsExceeded   Reason = "max_turns_exceeded"
	LLMNoAction        Reason = "llm_no_action"
	VerificationFailed Reason = "verification_failed"

	Unconfirmed Reason = "unconfirmed"
	LLMError    Reason = "llm_error"
	MCPError    Reason = "mcp_error"
	Interrupted Reason = "interrupted"
)

func (r Reason) verified() bool { return r == Completed || r == AlreadyCancelled }
func (r Reason) succeeds() bool { return r.verified() || r == DryRun }

// An ending is how a process left a run.
type ending struct {
	Reason  Reason `json:"reason"`
	Summary string `json:"summary,omitempty"`
	Turns   int    `json:"turns"`
	// URL is the page that the summary speaks of, and Account is the evidence, if that is it.
	URL     string         `json:"url,omitempty"`
	Account *drive.Account `json:"account,omitempty"`
	// Learned says that the run's folder holds a service file of the model's steps.
	Learned bool `json:"learned,omitempty"`
}

// endingOf returns the ending that a move brings about, whoever ordered it. It may have no Reason.
// This is the only place that can call a subscription cancelled.
func (j *job) endingOf(m drive.Move) ending {
	if m.Declined != "" && !m.Unconfirmed {
		return ending{Reason: HumanRejected, Summary: m.Declined + ".", URL: m.Page.URL, Turns: j.turns}
	}
	var end ending
	if m.Account != nil {
		reading := j.Service.ReadAccount(m.Account.Page)
		switch end = j.endingOfState(reading, "account page"); {
		case reading.State == service.Cancelled:
			end = ending{Reason: Completed, Summary: "The subscription is cancelled: the account page " + reading.Why}
		case j.Service.WasCancelled(m.Account.Page, j.pagesLookedAt()):
			end = ending{Reason: AlreadyCancelled, Summary: "The subscription was cancelled already: the account page " +
				j.Service.Read(m.Account.Page).Why + ", and the pages behind it do not offer to cancel."}
		case m.Account.Confirmed:
			end = ending{Reason: Completed, Summary: "The subscription is cancelled, as you confirmed: the account page " + j.Service.Change(m.Account.Page).String()}
		}
		end.URL, end.Account = m.Account.Page.URL, m.Account
	}
	if end.Reason == "" && m.Unconfirmed {
		end.Reason = Unconfirmed
		end.Summary = "The site took an approved request, and does not show a cancellation yet: " + j.whyUnverified(m)
	}
	end.Turns = j.turns
	return end
}

// pagesLookedAt returns where the clicks so far have led, unless one of them sent anything.
func (j *job) pagesLookedAt() (pages []snapshot.Page) {
	for _, m := range j.moves {
		if len(m.Approved) > 0 || m.Unknown {
			return nil
		}
		if m.Done != nil && m.Done.Click != "" && !m.Done.Optional {
			pages = append(pages, m.Page)
		}
	}
	return pages
}

// endingOfState returns the ending for a subscription that cannot be cancelled here.
func (j *job) endingOfState(reading service.Reading, page string) ending {
	switch reading.State {
	case service.BilledElsewhere:
		return ending{Reason: BilledElsewhere, Turns: j.turns, Summary: fmt.Sprintf("Another company bills this subscription, so cancel it there: the %s %s", page, reading.Why)}
	case service.Paused:
		return ending{Reason: Paused, Turns: j.turns, Summary: fmt.Sprintf("The subscription is paused, not cancelled, and may start again: the %s %s", page, reading.Why)}
	}
	return ending{}
}

func (j *job) endingOnArrival(arrivals []drive.Move) ending {
	j.learn(arrivals, len(arrivals)-1)
	end := j.endingOf(arrivals[len(arrivals)-1])
	if j.Settings.Model != "" {
		end.Turns = j.history().State().Usage.ModelCalls
	}
	if acted := len(j.recorded) > 0 || j.gotYes(); end.Reason == Completed && !acted {
		end.Reason = AlreadyCancelled
		end.Summary = "The subscription was cancelled already: the account page " + j.Service.ReadAccount(end.Account.Page).Why
	}
	return end
}

// history returns the journal that holds the past: the run's own, or that of the run it replays.
func (j *job) history() *run.History {
	if original := j.run.Replaying(); original != nil {
		return original
	}
	return j.run.History
}

func (j *job) gotYes() bool {
	approvals, err := drive.Approvals(j.history())
	return err != nil || slices.ContainsFunc(approvals, func(a drive.Approval) bool { return a.Approved })
}

// secondOpinion lets the account page overrule a failure: a model may give up, or run out of
// turns, after the click that did the work.
func (j *job) secondOpinion(ctx context.Context, end ending) (ending, error) {
	acted := slices.ContainsFunc(j.moves, func(m drive.Move) bool { return m.Done != nil })
	if end.Reason.succeeds() || end.Reason == Unconfirmed || end.Account != nil || !acted || end.Reason == HumanRejected && !j.gotYes() {
		return end, nil
	}
	last := j.moves[len(j.moves)-1]
	m, err := j.do(ctx, "At the end", drive.Order{Verb: drive.Glance})
	if err != nil {
		return end, err
	}
	settled := j.endingOf(m)
	if settled.Account != nil && settled.Reason != "" && (settled.Reason != Unconfirmed || end.Reason != HumanRejected) {
		return settled, nil
	}
	return j.explained(end, last), nil
}

// explained names the cause of a failure, if the page that the run got stuck on gives it.
func (j *job) explained(end ending, stuck drive.Move) ending {
	if cause := j.endingOfState(j.Service.Read(stuck.Page), "page"); cause.Reason != "" && end.Reason != HumanRejected {
		cause.URL = stuck.Page.URL
		return cause
	}
	return end
}

// whyUnverified completes a sentence about a Verify move that did not end the run.
func (j *job) whyUnverified(m drive.Move) string {
	if m.Account == nil {
		return "the account page could not be loaded: " + cmp.Or(m.Problem, m.Declined)
	}
	return "the account page " + j.Service.ReadAccount(m.Account.Page).Why
}

// errInDoubt keeps a run resumable whose steps broke off at one with an unknown outcome.
var errInDoubt = fmt.Errorf("%w during a step, and the account is not cancelled", browser.ErrLost)

// finish records an ending, and writes the files that a person keeps.
func (j *job) finish(end ending) (err error) {
	if end.Reason == Completed && j.Settings.Model != "" {
		if end.Learned, err = j.saveSteps(end.Account.Page); err != nil {
			return err
		}
	}
	if err := j.run.Append(kindEnding, "", end); err != nil {
		return err
	}
	if err := writeReceipt(j.run, end); err != nil {
		return err
	}
	if end.Reason == Unconfirmed {
		return j.run.SetStatus(run.Waiting, "pawl resume "+j.run.ID+" looks at the account page again", nil)
	}
	status, event := run.Done, run.WorkflowCompleted
	if !end.Reason.succeeds() {
		status, event = run.Failed, run.WorkflowFailed
	}
	j.Observer.Emit(run.Event{Type: event, Run: j.run.ID, Phase: Job})
	return j.run.SetStatus(status, "", nil)
}
