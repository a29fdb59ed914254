package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

func (s *session) pruneCommand() *cobra.Command {
	var options app.PruneOptions
	var age string
	command := &cobra.Command{
		Use:   "prune",
		Short: "Remove old runs, their refs, and pawl's checkouts and caches",
		Long: `Remove old runs, their refs, and pawl's checkouts and caches.

A live run, a branch and the list of rejected fixes are never removed.`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&age, "older-than", "30d", "remove runs that ended this long ago: an `AGE` such as 7d, 12h or 0")
	flags.BoolVar(&options.Unfinished, "unfinished", false, "also remove old runs that can be resumed, or hold a patch that waits for review")
	flags.BoolVar(&options.DryRun, "dry-run", false, "say what would go, and remove nothing")
	command.RunE = s.action(func(ctx context.Context, _ []string) (err error) {
		if options.OlderThan, err = parseAge(age); err != nil {
			return err
		}
		pruned, err := s.app.Prune(ctx, options)
		if err != nil {
			return err
		}
		return s.print(pruned, func(t *report.Terminal) {
			for _, warning := range pruned.Warnings {
				t.Item(report.Caution, "%s", text.Safe(warning))
			}
			verb := "Removed"
			if pruned.DryRun {
				verb = "Would remove"
			}
			t.Item(report.Good, "%s %s and %.1f MB of checkouts and caches; %s kept.", verb, text.Count(len(pruned.Runs), "run"), float64(pruned.FreedBytes)/1e6, text.Count(pruned.Kept, "run"))
		})
	})
	return command
}

func parseAge(written string) (time.Duration, error) {
	age, err := time.ParseDuration(written)
	if number, inDays := strings.CutSuffix(written, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		age = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || age < 0 {
		return 0, failure.Usage("--older-than %q is not an age", written).Try("write one such as 30d, 12h or 0")
	}
	return age, nil
}
