package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/providers/chat"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

const (
	// Ollama loads the model again for each new size of context, so it starts ample and only doubles.
	firstContext = 16_384
	// replyRoom is what a context keeps free for the reply, if the model has that much.
	replyRoom = 8_192
	// bytesPerToken is on the low side for code.
	bytesPerToken = 3
)

// A card is what Ollama says of a model.
type card struct {
	// native says that the server has Ollama's own API. A proxy in front of it may pass on only Chat Completions.
	native  bool
	noTools bool
	// longest is the context that the model was trained for, or zero.
	longest int
}

func (c *client) cardOf(ctx context.Context, model string) (card, error) {
	if known := c.card.Load(); known != nil {
		return *known, nil
	}
	var found card
	for _, ask := range [][2]string{{"version", "version"}, {"tags", "models"}} {
		body, err := c.Get(ctx, "../api/"+ask[0])
		if found.native = gjson.GetBytes(body, ask[1]).Exists(); found.native {
			break
		}
		if known, ok := errors.AsType[*provider.Error](err); ctx.Err() != nil || ok && known.Kind == provider.Unreachable {
			return found, err
		}
	}
	if found.native {
		body, _ := c.Post(ctx, "../api/show", wire.Object{"model": model}, nil) // A request to generate will say what is wrong.
		abilities := gjson.GetBytes(body, "capabilities")
		found.noTools = abilities.IsArray() && !abilities.Get(`#(=="tools")`).Exists()
		for name, value := range gjson.GetBytes(body, "model_info").Map() {
			if _, rest, _ := strings.Cut(name, "."); rest == "context_length" {
				found.longest = int(value.Int())
			}
		}
	}
	c.card.Store(&found)
	return found, nil
}

// Generate uses Ollama's own API, as only that sets the size of the context. Left alone, the context
// may be 4,096 tokens, and Ollama drops the oldest messages of a longer request without a word.
func (c *client) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	model, err := c.Model(ctx)
	if err != nil {
		return provider.Reply{}, err
	}
	about, err := c.cardOf(ctx, model)
	if err != nil {
		return provider.Reply{}, err
	}
	if !about.native {
		return c.Client.Generate(ctx, request)
	}
	if about.noTools {
		request = wire.WithToolsAsText(request)
	}
	body := wire.Object{"model": model, "messages": messages(request), "stream": false, "truncate": false, "shift": false}
	if len(request.Tools) > 0 {
		body["tools"] = chat.Tools(request.Tools)
	}
	options, params := splitParams(c.params)
	if options["num_ctx"], err = c.contextFor(body, about, options["num_ctx"]); err != nil {
		return provider.Reply{}, err
	}
	if body["options"] = options; request.MaxTokens > 0 {
		options["num_predict"] = request.MaxTokens
	}
	reply, err := c.Post(ctx, "../api/chat", body, params)
	if wire.StatusOf(err) == http.StatusNotFound && !strings.Contains(err.Error(), model) {
		c.card.Store(&card{})
		return c.Client.Generate(ctx, request)
	}
	if err != nil {
		return provider.Reply{}, err
	}
	return readReply(reply)
}

// contextFor returns a size of context that holds body and a reply. The user may have chosen one.
func (c *client) contextFor(body wire.Object, about card, chosen any) (int, error) {
	encoded, _ := wire.Encode(body) // Post reports what cannot be encoded.
	needed := len(encoded) / bytesPerToken
	c.mu.Lock()
	defer c.mu.Unlock()
	size := cmp.Or(c.size, firstContext)
	for size < needed+replyRoom {
		size *= 2
	}
	size = min(cmp.Or(int(gjson.Parse(fmt.Sprint(chosen)).Int()), size), cmp.Or(about.longest, size))
	if needed >= size {
		// Ollama before 0.12.6 ignores truncate.
		return 0, &provider.Error{Kind: provider.TooLong, Message: fmt.Sprintf("about %d tokens do not fit a context of %d", needed, size)}
	}
	c.size = size
	return size, nil
}

// samplingParams stand at the top of a Chat Completions request, and under options in Ollama's own.
var samplingParams = []string{"temperature", "top_p", "top_k", "seed", "stop", "frequency_penalty", "presence_penalty", "num_ctx"}

func splitParams(given wire.Object) (options, rest wire.Object) {
	options, rest = wire.Object{}, wire.Object{}
	for name, value := range given {
		switch inner, isObject := value.(wire.Object); {
		case name == "options" && isObject:
			maps.Copy(options, inner)
		case slices.Contains(samplingParams, name):
			options[name] = value
		case name == "reasoning_effort" && value == "none":
			rest["think"] = false
		case name == "reasoning_effort":
			rest["think"] = value
		default:
			rest[name] = value
		}
	}
	return options, rest
}
