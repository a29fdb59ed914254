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
	"claude-fable-5-2":      {8, 40, 0.2, 10},
	"claude-fable-5":        {10, 50, 1, 12.5},
	"claude-mythos-5-2":     {8, 40, 0.2, 10},
	"claude-mythos-5-1":     {10, 50, 0.25, 12.5},
	"claude-mythos-5":       {10, 50, 1, 12.5},
	"claude-mythos-preview": {10, 50, 1, 12.5},
	"claude-haiku-5-5":      {0.1, 0.5, 0.01, 0.125},
	"claude-fable-5-1":      {10, 50, 0.25, 12.5},
	"claude-opus-5-5":       {4, 20, 0.2, 5},
	"claude-opus-5":         {5, 25, 0.5, 6.25},
	"claude-opus-4-8":       {5, 25, 0.5, 6.25},
	"claude-opus-4-7":       {5, 25, 0.5, 6.25},
	"claude-opus-4-6":       {5, 25, 0.5, 6.25},
	"claude-opus-4-5":       {5, 25, 0.5, 6.25},
	"claude-sonnet-5-5":     {2, 10, 0.1, 2.5},
	"claude-sonnet-5":       {2, 10, 0.2, 2.5},
	"claude-sonnet-4-6":     {3, 15, 0.3, 3.75},
	"claude-sonnet-4-5":     {3, 15, 0.3, 3.75},
	"claude-haiku-4-5":      {1, 5, 0.1, 1.25},

	"gpt-6.3-astra":            {8, 40, 0.4, 10},
	"gpt-6.2-astra":            {8, 40, 0.4, 10},
	"gpt-6.2-astra-law":        {8, 40, 0.4, 10},
	"gpt-6.2-sol":              {2, 10, 0.1, 2.5},
	"gpt-6-cyber":              {20, 100, 2, 25},
	"gpt-6-rosalind":           {10, 50, 1, 12.5},
	"gpt-6.1-sol":              {2, 10, 0.1, 2.5},
	"gpt-6.1-terra":            {1, 5, 0.05, 1.25},
	"gpt-6-astra":              {10, 50, 1, 12.5},
	"gpt-6-sol":                {2, 10, 0.2, 2.5},
	"gpt-6-luna":               {0.1, 0.5, 0.01, 0.125},
	"gpt-5.6-sol":              {4, 20, 0.4, 5},
	"gpt-5.6-terra":            {2, 12, 0.2, 2.5},
	"gpt-5.6-luna":             {0.2, 1.2, 0.02, 0.25},
	"gpt-5.5":                  {5, 30, 0.5, 5},
	"gpt-5.4":                  {2.5, 15, 0.25, 2.5},
	"gpt-5.4-mini":             {0.75, 4.5, 0.075, 0.75},
	"gpt-5":                    {1.25, 10, 0.125, 1.25},
	"gpt-5-mini":               {0.25, 2, 0.025, 0.25},
	"gpt-5.6-cyber":            {12.5, 75, 1.25, 15.625},
	"gpt-5.5-pro":              {30, 180, 30, 30},
	"gpt-5.4-pro":              {30, 180, 30, 30},
	"gpt-5.4-nano":             {0.2, 1.25, 0.02, 0.2},
	"gpt-5.3-codex":            {1.75, 14, 0.175, 1.75},
	"gpt-5.3-chat-latest":      {1.75, 14, 0.175, 1.75},
	"gpt-5.2":                  {1.75, 14, 0.175, 1.75},
	"gpt-5.2-pro":              {21, 168, 21, 21},
	"gpt-5.2-codex":            {1.75, 14, 0.175, 1.75},
	"gpt-5.2-chat-latest":      {1.75, 14, 0.175, 1.75},
	"gpt-5.1":                  {1.25, 10, 0.125, 1.25},
	"gpt-5.1-codex":            {1.25, 10, 0.125, 1.25},
	"gpt-5.1-codex-max":        {1.25, 10, 0.125, 1.25},
	"gpt-5.1-codex-mini":       {0.25, 2, 0.025, 0.25},
	"gpt-5.1-chat-latest":      {1.25, 10, 0.125, 1.25},
	"gpt-5-pro":                {15, 120, 15, 15},
	"gpt-5-codex":              {1.25, 10, 0.125, 1.25},
	"gpt-5-nano":               {0.05, 0.4, 0.005, 0.05},
	"gpt-5-chat-latest":        {1.25, 10, 0.125, 1.25},
	"gpt-daybreak-blue-latest": {5, 30, 0.5, 6.25},
	"gpt-daybreak-red-latest":  {12.5, 75, 1.25, 15.625},
	"o4-mini":                  {1.1, 4.4, 0.275, 1.1},
	"o3":                       {2, 8, 0.5, 2},
	"o3-pro":                   {20, 80, 20, 20},
	"o3-mini":                  {1.1, 4.4, 0.55, 1.1},
	"o1":                       {15, 60, 7.5, 15},
	"o1-pro":                   {150, 600, 150, 150},
	"gpt-4.1-mini":             {0.4, 1.6, 0.1, 0.4},
	"gpt-4.1-nano":             {0.1, 0.4, 0.025, 0.1},
	"gpt-4-turbo":              {10, 30, 10, 10},
	"gpt-4":                    {30, 60, 30, 30},
	"gpt-3.5-turbo":            {0.5, 1.5, 0.5, 0.5},
	"gpt-4.1":                  {2, 8, 0.5, 2},
	"gpt-4o":                   {2.5, 10, 1.25, 2.5},
	"gpt-4o-mini":              {0.15, 0.6, 0.075, 0.15},

	"gemini-4-argon":         {2, 10, 0.1, 2},
	"gemini-4-carbon":        {4, 20, 0.2, 4},
	"gemini-4-neon":          {3, 15, 0.15, 3},
	"gemini-4-hydrogen":      {1.5, 7.5, 0.075, 1.5},
	"gemini-3.6-flash":       {0.75, 3.75, 0.075, 0.75},
	"gemini-3.5-flash":       {1.5, 9, 0.15, 1.5},
	"gemini-3.5-flash-lite":  {0.3, 2.5, 0.03, 0.3},
	"gemini-3.1-pro-preview": {2, 12, 0.2, 2},
	"gemini-3.1-flash-lite":  {0.25, 1.5, 0.025, 0.25},
	"gemini-2.5-flash-lite":  {0.1, 0.4, 0.01, 0.1},
	"gemini-3.8-flash":       {0.75, 3.75, 0.075, 0.75},
	"gemini-3.7-flash":       {0.75, 3.75, 0.075, 0.75},
	"gemini-2.5-pro":         {1.25, 10, 0.125, 1.25},
	"gemini-2.5-flash":       {0.3, 2.5, 0.03, 0.3},

	"text-embedding-3-small": {Input: 0.02},
	"text-embedding-3-large": {Input: 0.13},
	"gemini-embedding-001":   {Input: 0.15},
}

// notOfModel matches what a snapshot, a cloud or a router adds to the name of a model.
var notOfModel = regexp.MustCompile(`[-@]\d{4}-?\d\d-?\d\d$|^(anthropic[./]|openai/|google/|models/)`)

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
	if price, ok := listPrices[notOfModel.ReplaceAllString(info.Model, "")]; ok {
		return &price
	}
	return nil
}
