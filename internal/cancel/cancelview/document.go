package cancelview

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/cancel/drive"
	"github.com/pawl/pawl/internal/report"
)

// Document returns the report of a cancellation.
func Document(r *cancel.Result) *report.Document {
	d := &report.Document{Summary: cmp.Or(r.Summary, "The run has not reached an ending.")}
	verified := "no"
	if r.Verified {
		verified = "yes: the account page, freshly loaded, showed a cancelled subscription"
	}
	d.Facts = append(d.Facts, report.Facts(
		report.Code("Service", r.Service), report.Code("Result", string(r.Reason)), report.Prose("Verified", verified),
		report.Code("Last page", r.FinalURL), report.Code("Model", r.Model), report.Code("Receipt", r.Receipt),
	)...)
	if r.Screenshot != "" {
		d.Add(report.Section{ID: "account", Title: "The account page",
			Cards: []report.Card{{Title: r.FinalURL, Detail: report.Moment(r.Checked), Picture: r.Screenshot, Open: true}}})
	}
	approvals := report.Section{ID: "approvals", Title: "Checkpoints"}
	for _, approval := range r.Approvals {
		approvals.Cards = append(approvals.Cards, approvalCard(approval))
	}
	d.Add(approvals)
	steps := report.Section{ID: "steps", Title: "Steps", Header: []string{"Step", "Action"}}
	for i, step := range r.Steps {
		steps.Rows = append(steps.Rows, report.Row{Cells: []string{strconv.Itoa(i + 1), step}})
	}
	d.Add(steps)
	writes := report.Section{ID: "writes", Title: "Writes", Intro: "What the page tried to send, and what pawl did with it.",
		Header: []string{"Request", "Fate", "Answer"}}
	for _, write := range r.Writes {
		answer := ""
		if write.Status != 0 {
			answer = fmt.Sprint("HTTP ", write.Status)
		}
		writes.Rows = append(writes.Rows, report.Row{Cells: []string{write.String(), string(write.Fate), answer}})
	}
	d.Add(writes)
	return d.Of(r.State)
}

func approvalCard(a drive.Approval) report.Card {
	return report.Card{
		Title: a.URL, Detail: report.Moment(a.Time), Tags: []report.Tag{report.Answer(a.Approved)},
		Facts: report.Facts(report.Prose("Question", a.Question), report.Prose("By", a.By)), Picture: a.Screenshot,
	}
}
