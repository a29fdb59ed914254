package cancel

import (
	"cmp"
	"errors"
	"path/filepath"
	"time"

	"github.com/pawl/pawl/internal/cancel/drive"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/run"
)

// A Result is the account of a run. Its text comes from a site or a model, and is untrusted.
type Result struct {
	run.State
	Service string `json:"service"`
	// Model is empty for a run that followed recorded steps.
	Model   string `json:"model,omitempty"`
	Success bool   `json:"success"`
	// Verified says that the account page, freshly loaded, showed a cancelled subscription.
	Verified bool `json:"verified"`
	// Confirmed says that the person judged that page, as pawl did not know its words.
	Confirmed bool `json:"confirmed,omitempty"`
	// Reason is empty while the run goes on.
	Reason  Reason `json:"reason"`
	Summary string `json:"summary,omitempty"`
	// Turns counts the model's replies.
	Turns    int    `json:"turns"`
	FinalURL string `json:"final_url"`
	// Checked is when the account page gave the ending, and Screenshot shows it.
	Checked    time.Time `json:"checked,omitzero"`
	Screenshot string    `json:"screenshot,omitempty"`
	// Steps says what was done in the browser, a line each.
	Steps []string `json:"steps"`
	// Like every path here, those of the approvals' screenshots are absolute.
	Approvals []drive.Approval `json:"approvals"`
	Writes    []drive.Write    `json:"writes"`
	Receipt   string           `json:"receipt,omitempty"`
	// ServiceFile holds the steps of a verified run of a model.
	ServiceFile string `json:"service_file,omitempty"`
}

// ExitCode returns the code with which the run ends the program, unless an error says otherwise.
func (r *Result) ExitCode() int {
	if r.Success {
		return 0
	}
	return failure.ExitNo
}

// View returns the account of a run, from its journal alone.
func View(h *run.History) (*Result, error) {
	var end ending
	if _, err := h.Find(kindEnding, "", &end); err != nil {
		return nil, err
	}
	// An ending counts once the status has followed it, and until the run is resumed.
	switch status := h.State().Status; {
	case status == run.Interrupted:
		end = ending{Reason: Interrupted, Turns: h.State().Usage.ModelCalls}
	case status == run.Waiting && end.Reason == Unconfirmed:
	case status != run.Done && status != run.Failed && status != run.Error:
		end = ending{Turns: h.State().Usage.ModelCalls}
	}
	result, err := resultOf(h, end)
	if err == nil && (result.Status.Ended() && end.Reason != "" || end.Reason == Unconfirmed) {
		result.Receipt = filepath.Join(h.Dir, receiptFile)
	}
	return result, err
}

func resultOf(h *run.History, end ending) (*Result, error) {
	var settings Settings
	moves, movesErr := run.All[drive.Move](h, kindMove)
	approvals, approvalsErr := drive.Approvals(h)
	writes, writesErr := drive.Writes(h)
	if err := errors.Join(h.Settings(&settings), movesErr, approvalsErr, writesErr); err != nil {
		return nil, err
	}
	inRun := func(name string) string {
		if name == "" {
			return ""
		}
		return filepath.Join(h.Dir, filepath.FromSlash(name))
	}
	r := &Result{
		State: h.State(), Service: settings.Service.Name, Model: settings.Model,
		Success: end.Reason.succeeds(), Verified: end.Reason.verified(), Reason: end.Reason, Summary: end.Summary,
		Turns: end.Turns, Steps: []string{}, Approvals: approvals, Writes: writes,
	}
	for _, m := range moves {
		if r.FinalURL = m.Page.URL; m.Done != nil {
			r.Steps = append(r.Steps, m.Done.String())
		}
	}
	r.FinalURL = cmp.Or(end.URL, r.FinalURL)
	for i, approval := range approvals {
		r.Approvals[i].Screenshot = inRun(approval.Screenshot)
	}
	if end.Account != nil {
		r.Checked, r.Screenshot, r.Confirmed = end.Account.Time, inRun(end.Account.Screenshot), end.Account.Confirmed
	}
	if end.Learned {
		r.ServiceFile = inRun(serviceFile)
	}
	return r, nil
}
