package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

func summarise(w io.Writer, result fix.Result, calls []run.Call) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "Run %s with %s: %s\n\nrule\tfound\tfixed\tescalated\tfailed\tskipped\n", result.ID, result.Model, result.Status)
	for _, r := range append(result.Rules, fix.RuleCounts{Rule: "all", Counts: result.Counts}) {
		fmt.Fprintf(out, "%s\t%d\t%d\t%d\t%d\t%d\n", text.Line(r.Rule), r.Found, r.Fixed, r.Escalated, r.Failed, r.Skipped)
	}
	tries, refused, otherErrors := 0, 0, 0
	for _, call := range calls {
		switch {
		case call.Tool == codetools.ToolComplete:
			if tries++; !call.Success {
				refused++
			}
		case !call.Success:
			otherErrors++
		}
	}
	usage := result.Usage
	fmt.Fprintf(out, "\nrequests\t%d\n", usage.ModelCalls)
	fmt.Fprintf(out, "refused tries\t%d of %d\n", refused, tries)
	fmt.Fprintf(out, "other calls that failed\t%d of %d\n", otherErrors, len(calls)-tries)
	fmt.Fprintf(out, "tokens\t%d in, of which %d cached; %d out\n", usage.InputTokens, usage.CachedTokens, usage.OutputTokens)
	if fixed := result.Counts.Fixed; fixed > 0 {
		fmt.Fprintf(out, "tokens a fix\t%d, misses included\n", (usage.InputTokens+usage.OutputTokens)/fixed)
	}
	fmt.Fprintln(out)
	for _, f := range result.Findings {
		fmt.Fprintf(out, "%s\t%s\t%s\n", f.Outcome, text.Line(f.Selector()), text.Clip(text.Line(f.Reason), 160))
	}
	return out.Flush()
}
