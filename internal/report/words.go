package report

import (
	"fmt"
	"time"

	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// This file holds the phrases that the terminal and the documents share.

// Place names a line of a file, or the file if line is 0.
func Place(path string, line int) string {
	if line == 0 {
		return text.Line(path)
	}
	return fmt.Sprintf("%s:%d", text.Line(path), line)
}

func cost(u run.Usage) string {
	if u.ModelCalls == 0 {
		return "no model was called"
	}
	price := "price unknown"
	if u.CostUSD != nil {
		price = Dollars(*u.CostUSD)
	}
	cached := ""
	if u.CachedTokens > 0 {
		cached = fmt.Sprintf(" (%d cached)", u.CachedTokens)
	}
	embedded := ""
	if u.EmbeddingCalls > 0 {
		embedded = fmt.Sprintf(", %d embedded", u.EmbeddingTokens)
	}
	lost := ""
	if u.LostAttempts > 0 {
		lost = fmt.Sprintf("; %s with no whole reply, counted at the most: %d tokens", text.Count(u.LostAttempts, "attempt"), u.LostTokens)
	}
	calls := text.Count(u.ModelCalls, "model call")
	return fmt.Sprintf("%s: %s, %d tokens in%s, %d out%s%s", price, calls, u.InputTokens, cached, u.OutputTokens, embedded, lost)
}

// Dollars spells an amount, with more places for a small one.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.1 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

func elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// First returns at most limit items, and how many are left over.
func First[T any](items []T, limit int) (shown []T, more int) {
	shown = items[:min(len(items), limit)]
	return shown, len(items) - len(shown)
}

// Moment writes a time for a reader in any zone.
func Moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }
