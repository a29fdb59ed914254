package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/provider"
)

// takeLimit moves a limit on replies out of the user's params, where it would overrule a budget's.
func takeLimit(params map[string]any) (rest map[string]any, limit int) {
	rest = maps.Clone(params)
	for name, value := range params {
		switch name {
		case "max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens":
			encoded, _ := json.Marshal(value) // It came from YAML.
			if n := int(gjson.ParseBytes(encoded).Int()); n > 0 {
				limit = n
				delete(rest, name)
			}
		case "generationConfig":
			if inner, ok := value.(map[string]any); ok {
				var n int
				rest[name], n = takeLimit(inner)
				limit = max(limit, n)
			}
		}
	}
	return rest, limit
}

// limitRefused is how servers say that a model's replies cannot be as long as was allowed.
var limitRefused = regexp.MustCompile(`(?is)max_?(completion_|output_?|new_)?tokens.*` +
	`(too large|at most|maximum|exceed|less than|range|<=)|` +
	`in the completion\)|(too large|exceed|range).*max_?(completion_|output_?|new_)?tokens`)

const (
	leastCeiling = 1024
	// usualLimit is what a provider sends by itself to an API that demands a limit.
	usualLimit = 32_000
)

// generate makes one attempt. No API tells how long a model's replies can be, so a limit that the
// server refuses is halved until it is taken, and then remembered.
func (m *Model) generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	for {
		if ceiling := int(m.ceiling.Load()); ceiling > 0 {
			request.MaxTokens = min(cmp.Or(request.MaxTokens, ceiling), ceiling)
		}
		reply, err := m.provider.Generate(ctx, request)
		refused, ok := errors.AsType[*provider.Error](err)
		if !ok || refused.Kind != provider.BadRequest && refused.Kind != provider.TooLong {
			return reply, err
		}
		if refused.Kind == provider.BadRequest {
			request.MaxTokens = cmp.Or(request.MaxTokens, usualLimit)
		}
		if request.MaxTokens/2 < leastCeiling || !limitRefused.MatchString(refused.Message) {
			return reply, err
		}
		if request.MaxTokens /= 2; refused.Kind == provider.BadRequest {
			m.ceiling.Store(int64(request.MaxTokens)) // What fits a context depends on the request.
		}
	}
}
