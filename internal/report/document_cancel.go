package report

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/cancel/drive"
)

func (d *Document) addCancel(r *cancel.Result) {
	d.Summary = cmp.Or(r.Summary, "The run has not reached an ending.")
	verified := "no"
	if r.Verified {
		verified = "yes: the account page, freshly loaded, showed a cancelled subscription"
	}
	d.Facts = append(d.Facts, facts(
		code("Service", r.Service), code("Result", string(r.Reason)), prose("Verified", verified),
		code("Last page", r.FinalURL), code("Model", r.Model), code("Receipt", r.Receipt),
	)...)
	if r.Screenshot != "" {
		d.add(Section{ID: "account", Title: "The account page", Cards: []Card{{Title: r.FinalURL, Detail: moment(r.Checked), Picture: r.Screenshot, Open: true}}})
	}
	approvals := Section{ID: "approvals", Title: "Checkpoints"}
	for _, approval := range r.Approvals {
		approvals.Cards = append(approvals.Cards, approvalCard(approval))
	}
	d.add(approvals)
	steps := Section{ID: "steps", Title: "Steps", Header: []string{"Step", "Action"}}
	for i, step := range r.Steps {
		steps.Rows = append(steps.Rows, Row{Cells: []string{strconv.Itoa(i + 1), step}})
	}
	d.add(steps)
	writes := Section{ID: "writes", Title: "Writes", Intro: "What the page tried to send, and what pawl did with it.", Header: []string{"Request", "Fate", "Answer"}}
	for _, write := range r.Writes {
		answer := ""
		if write.Status != 0 {
			answer = fmt.Sprint("HTTP ", write.Status)
		}
		writes.Rows = append(writes.Rows, Row{Cells: []string{write.String(), string(write.Fate), answer}})
	}
	d.add(writes)
}

func approvalCard(a drive.Approval) Card {
	tone := Bad
	if a.Approved {
		tone = Good
	}
	return Card{
		Title: a.URL, Detail: moment(a.Time), Tags: []Tag{{approvedOrNot(a.Approved), tone}},
		Facts: facts(prose("Question", a.Question), prose("By", a.By)), Picture: a.Screenshot,
	}
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }
