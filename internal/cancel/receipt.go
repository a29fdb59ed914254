package cancel

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

const receiptFile = "receipt.md"

// writeReceipt writes what a person would show the company, if it billed them again.
func writeReceipt(r *run.Run, end ending) error {
	result, err := resultOf(r.History, end)
	if err != nil {
		return err
	}
	var out strings.Builder
	linef := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	picture := func(path string) string {
		if path == "" {
			return "no screenshot"
		}
		return fmt.Sprintf("[screenshot](screenshots/%s)", filepath.Base(path))
	}
	when := result.Checked
	if when.IsZero() {
		when = time.Now()
	}
	linef("# Receipt: %s\n", literal(result.Service))
	linef("- Result: %s, %s", result.Reason, map[bool]string{true: "verified", false: "not verified"}[result.Verified])
	linef("- Summary: %s", literal(result.Summary))
	linef("- Time: %s", stamp(when))
	linef("- Page: %s, %s", literal(result.FinalURL), picture(result.Screenshot))
	linef("- Run: %s", result.ID)
	for i, approval := range result.Approvals {
		if i == 0 {
			linef("\n## Approvals\n")
		}
		linef("- %s, %s by %s: %s on %s, %s", stamp(approval.Time), map[bool]string{true: "approved", false: "refused"}[approval.Approved],
			approval.By, literal(approval.Question), literal(approval.URL), picture(approval.Screenshot))
	}
	for i, write := range result.Writes {
		if i == 0 {
			linef("\n## Writes\n")
		}
		answer := ""
		if write.Status != 0 {
			answer = fmt.Sprintf(", answered with HTTP %d", write.Status)
		} else if write.Unanswered() {
			answer = ", not answered"
		}
		linef("- %s, %s%s: %s", stamp(write.Time), write.Fate, answer, literal(write.String()))
	}
	_, err = r.WriteFile(receiptFile, []byte(out.String()))
	return err
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// literal puts untrusted text in a code span, where Markdown leaves it alone.
func literal(s string) string { return "`" + strings.ReplaceAll(text.Line(s), "`", "'") + "`" }
