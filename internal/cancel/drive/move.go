package drive

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/cancel/wording"
	"github.com/pawl/pawl/internal/run"
)

// A Verb is a kind of Order.
type Verb string

// The verbs.
const (
	// Act takes a step.
	Act Verb = "act"
	// Look reads the page again, after a wait if the order names one.
	Look Verb = "look"
	// Ask puts the model's question to the person.
	Ask Verb = "ask"
	// Verify loads the account page afresh.
	Verify Verb = "verify"
	// Glance is Verify for a run that is over: it sends nothing more, and waits for no sign-in.
	Glance Verb = "glance"
)

// An Order is what a model or a service file wants done.
type Order struct {
	Verb Verb         `json:"verb"`
	Step service.Step `json:"step,omitzero"`
	// Ref and URL bind the step to the element that a model saw, and to its page.
	Ref string `json:"ref,omitempty"`
	URL string `json:"url,omitempty"`
	// Seconds is how long to wait, and Gone is a text whose end a Look waits for.
	Seconds  float64 `json:"seconds,omitempty"`
	Gone     string  `json:"gone,omitempty"`
	Question string  `json:"question,omitempty"`
}

// String says what the order is, in a line that is safe to show.
func (o Order) String() string {
	switch o.Verb {
	case Act:
		return o.Step.String()
	case Ask:
		return "ask " + service.Quote(o.Question)
	case Verify, Glance:
		return "check the account page"
	}
	return "look at the page"
}

func (o Order) duration() time.Duration {
	return time.Duration(min(o.Seconds, maxWait.Seconds()) * float64(time.Second))
}

// A Move is an order and what came of it.
type Move struct {
	Order Order `json:"order"`
	// Done is the step that was taken, as a service file would write it.
	Done *service.Step `json:"done,omitempty"`
	// From is the page that it was taken on, and Link is where its element pointed.
	From string `json:"from,omitempty"`
	Link string `json:"link,omitempty"`
	// Checkpoint says that the step needed a yes beforehand.
	Checkpoint bool `json:"checkpoint,omitempty"`
	// Allowed and Approved are the writes that it sent.
	Allowed  []guard.Write `json:"allowed,omitempty"`
	Approved []guard.Write `json:"approved,omitempty"`

	// Final says that an approved write had the look of a last step, and Rejected that the site
	// answered one with an error.
	Final    bool `json:"final,omitempty"`
	Rejected bool `json:"rejected,omitempty"`
	// Unconfirmed says that the site has taken what may be the cancellation, and the account page
	// does not show it. It ends the run.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Origins are those that the person added to the service.
	Origins []string `json:"origins,omitempty"`

	// Problem is why the order failed, and Unknown says that it may have taken effect all the same.
	Problem string `json:"problem,omitempty"`
	Unknown bool   `json:"unknown,omitempty"`
	// Declined is what the person said no to. It ends the run.
	Declined string `json:"declined,omitempty"`
	// SignedIn says that the browser was handed to the person.
	SignedIn bool `json:"signed_in,omitempty"`
	// SignInPages are the pages on which that happened.
	SignInPages []string `json:"sign_in_pages,omitempty"`
	Notes       []string `json:"notes,omitempty"`

	// Page is the current tab afterwards, cut to size.
	Page    snapshot.Page `json:"page"`
	Account *Account      `json:"account,omitempty"`
}

// wrote reports whether the move sent anything that had a yes, other than a plain link's page.
func (m Move) wrote() bool {
	return m.Final || slices.ContainsFunc(m.Approved, func(w guard.Write) bool { return w.Method != http.MethodGet })
}

// saidFinal reports whether the click said of itself that it was the last.
func (m Move) saidFinal() bool { return m.Done != nil && wording.Commits(m.Done.Click) }

// An Account is the account page, freshly loaded.
type Account struct {
	Time time.Time     `json:"time"`
	Page snapshot.Page `json:"page"`
	// Screenshot names a file in the run's folder.
	Screenshot string `json:"screenshot,omitempty"`
	// Confirmed says that the person, shown how the page had changed, called it a cancellation.
	Confirmed bool `json:"confirmed,omitempty"`
}

// An Approval is a question that was put to the person, and its answer.
type Approval struct {
	Time     time.Time `json:"time"`
	Question string    `json:"question"`
	URL      string    `json:"url"`
	Approved bool      `json:"approved"`
	// By is ByPerson or ByFlag.
	By         string `json:"by"`
	Screenshot string `json:"screenshot,omitempty"`
}

// Who can answer a question.
const (
	ByPerson = "person"
	ByFlag   = "--no-checkpoint"
)

// A Write is a write of the browser's and its fate.
type Write struct {
	Time time.Time `json:"time"`
	guard.Write
	Fate guard.Fate `json:"fate"`
	// Status is the site's answer to an approved write, or zero if none came.
	Status int `json:"status,omitempty"`
}

// Unanswered reports whether the site was sent the write and gave no answer. A message expects none.
func (w Write) Unanswered() bool {
	return w.Fate == guard.Approved && w.Status == 0 && w.Method != guard.Message && !strings.HasPrefix(w.URL, "ws")
}

const (
	kindApproval = "cancel-approval"
	kindWrite    = "cancel-write"
)

// Approvals returns each question of a run that was answered.
func Approvals(h *run.History) ([]Approval, error) { return run.All[Approval](h, kindApproval) }

// Writes returns each approved write of a run with its answer, and the first of each other kind.
func Writes(h *run.History) ([]Write, error) {
	records, err := run.All[Write](h, kindWrite)
	writes := []Write{}
	for _, record := range records {
		if record.Fate != guard.Answered && record.Fate != guard.Withdrawn {
			writes = append(writes, record)
			continue
		}
		for i, w := range slices.Backward(writes) {
			if w.Fate == guard.Approved && w.Status == 0 && w.String() == record.String() {
				if writes[i].Status = record.Status; record.Fate == guard.Withdrawn {
					writes[i].Fate = guard.Withdrawn
				}
				break
			}
		}
	}
	return writes, err
}

// Path returns the moves that lead from the start page to where the last one ended.
func Path(s service.Service, moves []Move) []Move {
	var path []Move
	for _, m := range moves {
		wrote := slices.ContainsFunc(path, func(m Move) bool { return m.wrote() })
		atStart := service.SamePage(m.Page.URL, string(s.StartURL))
		switch {
		case atStart && (m.SignedIn && s.Read(m.Page).State != service.Cancelled || !wrote && m.Done != nil && m.Done.Open != ""):
			path = nil
		case m.Done != nil:
			path = append(path, m)
		}
	}
	return path
}
