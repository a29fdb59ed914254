package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/pawl/pawl/internal/cli/fleet"
	"github.com/pawl/pawl/internal/fix/fixview"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// The most rows of each table: once the campaign is drawn for good, and while it is redrawn.
const campaignRows, liveRows = 100, 8

var repoTones = map[run.Status]report.Tone{run.Done: report.Good, run.Failed: report.Bad,
	run.Aborted: report.Caution, fleet.Pending: report.Faint}

// campaignProgress returns what reports each repository as it ends.
func (s *session) campaignProgress() func(*fleet.Status) {
	var told map[int]bool
	return func(status *fleet.Status) {
		if told == nil {
			told = map[int]bool{}
			s.app.Observer.Emit(run.Event{Type: run.PhaseEntered, Phase: "fleet",
				Message: "Fixing " + text.Count(len(status.Repos), "repository"), Total: len(status.Repos)})
		}
		for i, repo := range status.Repos {
			if repo.Status.Ended() && !told[i] {
				told[i] = true
				s.app.Observer.Logf(run.Info, "fleet", "%s: %s, fixed %d of %d",
					repo.URL, repo.Status, repo.Counts.Fixed, repo.Counts.Found)
			}
		}
		s.app.Observer.Emit(run.Event{Phase: "fleet", Done: len(told), Total: len(status.Repos)})
		if status.Ended() {
			s.app.Observer.Emit(run.Event{Type: run.WorkflowCompleted, Phase: "fleet"})
		}
	}
}

// liveCampaign returns what redraws a campaign on a screen of its own, or nil where nobody watches.
func (s *session) liveCampaign() (see func(*fleet.Status), done func()) {
	if s.json || !report.NewTerminal(s.stdout, s.plain).OnScreen() {
		return nil, func() {}
	}
	enter, leave := ansi.SetModeAltScreenSaveCursor, ""
	see = func(status *fleet.Status) {
		t := report.NewTerminal(s.stdout, s.plain)
		t.Printf("%s", enter+ansi.CursorHomePosition+ansi.EraseScreenBelow)
		enter, leave = "", ansi.ResetModeAltScreenSaveCursor
		drawCampaign(t, status, liveRows)
		_ = t.Flush() // The last drawing reports any failure.
	}
	return see, func() { _, _ = fmt.Fprint(s.stdout, leave) }
}

func (s *session) printCampaign(status *fleet.Status, err error) error {
	if status == nil {
		return err
	}
	return s.printBeside(status, err, func(t *report.Terminal) { drawCampaign(t, status, campaignRows) })
}

func drawCampaign(t *report.Terminal, status *fleet.Status, limit int) {
	table := func(title string, header []string, rows [][]string) {
		if len(rows) == 0 {
			return
		}
		t.Heading("%s", title)
		shown, more := report.First(rows, limit)
		t.Table(header, shown)
		t.More(more, report.AllInJSON)
	}
	order := []run.Status{run.Running, run.Failed, run.Done, run.Aborted, fleet.Pending}
	var repos, rules, causes [][]string
	for _, repo := range slices.SortedStableFunc(slices.Values(status.Repos), func(a, b fleet.Repo) int {
		return slices.Index(order, a.Status) - slices.Index(order, b.Status)
	}) {
		c := repo.Counts
		repos = append(repos,
			[]string{text.Line(strings.TrimSpace(repo.URL + " " + repo.Base)), t.Paint(repoTones[repo.Status], string(repo.Status)),
				strconv.Itoa(c.Found), strconv.Itoa(c.Fixed), strconv.Itoa(c.Escalated), text.Line(whereabouts(repo))})
	}
	for _, rule := range status.Rules {
		rules = append(rules, fixview.CountsRow(t, text.Line(rule.Rule), rule.Counts))
	}
	for _, c := range status.Escalations {
		causes = append(causes, []string{text.Line(c.Rule), text.Line(strings.TrimSpace(string(c.Cause) + " " + c.Obligation)),
			strconv.Itoa(c.Findings), strconv.Itoa(c.Repos)})
	}
	table("Repositories", []string{"repository", "status", "found", "fixed", "escalated", ""}, repos)
	table("Findings by rule", fixview.CountsHeader, rules)
	table("Escalations by cause", []string{"rule", "cause", "findings", "repositories"}, causes)
	t.Gap()
	tone := report.Good
	if status.Count(run.Done) < len(status.Repos) {
		tone = report.Caution
	}
	t.Item(tone, "Fixed %d of %s; %d of %s done, %d failed.", status.Counts.Fixed, text.Count(status.Counts.Found, "finding"),
		status.Count(run.Done), text.Count(len(status.Repos), "repository"), status.Count(run.Failed))
	t.Field("Campaign", fmt.Sprintf("%s is %s", text.Line(status.Campaign), status.Status))
	if status.CostUSD == nil {
		t.Field("Cost", "unknown")
	} else if *status.CostUSD > 0 {
		t.Field("Cost", fmt.Sprintf("$%.2f", *status.CostUSD))
	}
	switch status.Status {
	case run.Running:
		t.Next("pawl fleet status " + text.Line(status.Campaign))
	case run.Interrupted:
		t.Next("pawl fleet resume " + text.Line(status.Campaign))
	}
}

// whereabouts says what a repository is doing, what went wrong, or where its result is.
func whereabouts(repo fleet.Repo) string {
	var parts []string
	if repo.Status == run.Running {
		parts = append(parts,
			fmt.Sprintf("%s on %s, attempt %d", cmp.Or(repo.Phase, "starting"), cmp.Or(repo.Worker, "a worker"), repo.Attempts))
	}
	switch {
	case repo.Pushed:
		parts = append(parts, cmp.Or(repo.PullRequest, "pushed "+*repo.Branch))
	case repo.Branch != nil:
		parts = append(parts, *repo.Branch)
	}
	if repo.Dir != "" {
		parts = append(parts, fmt.Sprintf("run %s in %s:%s", repo.Run, repo.Worker, repo.Dir))
	}
	if repo.ByHand > 0 {
		parts = append(parts, "not fully adopted: pawl status on that run says what is left to do by hand")
	} else if repo.Marked > 0 {
		parts = append(parts, text.Count(repo.Marked, "finding")+" marked")
	}
	return strings.Join(slices.DeleteFunc(append(parts, repo.Error, repo.Note), func(part string) bool { return part == "" }), "; ")
}
