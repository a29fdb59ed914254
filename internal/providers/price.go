package providers

import (
	"regexp"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/providers/manual"
	"github.com/pawl/pawl/provider"
)

// A Price is in US dollars for a million tokens.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	Cached     float64 `json:"cached"`
	CacheWrite float64 `json:"cache_write"`
}

// Cost returns what a reply cost, in US dollars.
func (p *Price) Cost(u provider.Usage) float64 {
	fresh := u.InputTokens - u.CachedTokens - u.CacheWriteTokens
	return (float64(fresh)*p.Input + float64(u.CachedTokens)*p.Cached +
		float64(u.CacheWriteTokens)*p.CacheWrite + float64(u.OutputTokens)*p.Output) / 1e6
}

// listPrices holds the vendors' prices for short contexts, as of December 2026.
var listPrices = map[string]Price{
	"claude-fable-5-1":  {10, 50, 0.25, 12.5},
	"claude-opus-5-5":   {4, 20, 0.2, 5},
	"claude-opus-5":     {5, 25, 0.5, 6.25},
	"claude-opus-4-8":   {5, 25, 0.5, 6.25},
	"claude-opus-4-7":   {5, 25, 0.5, 6.25},
	"claude-opus-4-6":   {5, 25, 0.5, 6.25},
	"claude-opus-4-5":   {5, 25, 0.5, 6.25},
	"claude-sonnet-5-5": {2, 10, 0.1, 2.5},
	"claude-sonnet-5":   {2, 10, 0.2, 2.5},
	"claude-sonnet-4-6": {3, 15, 0.3, 3.75},
	"claude-sonnet-4-5": {3, 15, 0.3, 3.75},
	"claude-haiku-4-5":  {1, 5, 0.1, 1.25},

	"gpt-6.1-sol":   {2, 10, 0.1, 2.5},
	"gpt-6.1-terra": {1, 5, 0.05, 1.25},
	"gpt-6-astra":   {10, 50, 1, 12.5},
	"gpt-6-sol":     {2, 10, 0.2, 2.5},
	"gpt-6-luna":    {0.1, 0.5, 0.01, 0.125},
	"gpt-5.6-sol":   {4, 20, 0.4, 5},
	"gpt-5.6-terra": {2, 12, 0.2, 2.5},
	"gpt-5.6-luna":  {0.2, 1.2, 0.02, 0.25},
	"gpt-5.5":       {5, 30, 0.5, 5},
	"gpt-5.4":       {2.5, 15, 0.25, 2.5},
	"gpt-5.4-mini":  {0.75, 4.5, 0.075, 0.75},
	"gpt-5":         {1.25, 10, 0.125, 1.25},
	"gpt-5-mini":    {0.25, 2, 0.025, 0.25},
	"gpt-4.1":       {2, 8, 0.5, 2},
	"gpt-4o":        {2.5, 10, 1.25, 2.5},
	"gpt-4o-mini":   {0.15, 0.6, 0.075, 0.15},

	"gemini-4-argon":   {2, 10, 0.1, 2},
	"gemini-3.8-flash": {0.75, 3.75, 0.075, 0.75},
	"gemini-3.7-flash": {0.75, 3.75, 0.075, 0.75},
	"gemini-2.5-pro":   {1.25, 10, 0.125, 1.25},
	"gemini-2.5-flash": {0.3, 2.5, 0.03, 0.3},

	"text-embedding-3-small": {Input: 0.02},
	"text-embedding-3-large": {Input: 0.13},
	"gemini-embedding-001":   {Input: 0.15},
}

var snapshotDate = regexp.MustCompile(`-\d{4}-?\d\d-?\d\d$`)

// priceOf takes the user's price under the first of names that has one, else the list price, else nil.
func priceOf(info provider.Info, own map[string]config.Price, names ...string) *Price {
	for _, name := range names {
		set, ok := own[name]
		if !ok {
			continue
		}
		price := Price{set.Input, set.Output, set.Input, set.Input}
		if set.Cached != nil {
			price.Cached = *set.Cached
		}
		if set.CacheWrite != nil {
			price.CacheWrite = *set.CacheWrite
		}
		return &price
	}
	if info.Name == manual.Name {
		return &Price{}
	}
	if price, ok := listPrices[snapshotDate.ReplaceAllString(info.Model, "")]; ok {
		return &price
	}
	return nil
}
