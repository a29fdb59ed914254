package gemini

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"

	"google.golang.org/genai"

	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

const api = "gemini"

// unsigned is what Gemini accepts on a call that it did not sign, such as one
// that the model wrote as text. Gemini CLI sends the same.
var unsigned, _ = base64.RawURLEncoding.DecodeString("skip_thought_signature_validator")

func contents(messages []provider.Message) []*genai.Content {
	var turns []*genai.Content
	for _, run := range wire.Turns(messages) {
		turn := &genai.Content{Role: genai.RoleUser}
		for _, m := range run {
			switch m.From {
			case provider.Assistant:
				turn.Role, turn.Parts = genai.RoleModel, append(turn.Parts, modelParts(m)...)
			case provider.ToolResult:
				turn.Parts = append(turn.Parts, resultPart(m))
			default:
				turn.Parts = append(turn.Parts, &genai.Part{Text: wire.Text(m)})
			}
		}
		turns = append(turns, turn)
	}
	return turns
}

func resultPart(m provider.Message) *genai.Part {
	field := "output"
	if m.Failed {
		field = "error"
	}
	return &genai.Part{FunctionResponse: &genai.FunctionResponse{ID: m.CallID, Name: m.Tool, Response: map[string]any{field: m.Text}}}
}

// modelParts gives back a reply's own parts, or, if pawl has edited the message
// since, what it says now under the signature of its first call.
func modelParts(m provider.Message) []*genai.Part {
	kept := slices.DeleteFunc(wire.Kept[[]*genai.Part](api, m), func(p *genai.Part) bool { return p == nil })
	keptCalls := slices.DeleteFunc(slices.Clone(kept), func(p *genai.Part) bool { return p.FunctionCall == nil })
	for i := range min(len(keptCalls), len(m.Calls)) {
		keptCalls[i].FunctionCall.ID = m.Calls[i].ID // Gemini may have given none.
	}
	if wire.Unedited(m, readParts(kept)) {
		return slices.DeleteFunc(kept, isEmpty)
	}
	var parts []*genai.Part
	if text := wire.Text(m); text != "" {
		parts = append(parts, &genai.Part{Text: text})
	}
	for i, call := range m.Calls {
		part := &genai.Part{FunctionCall: &genai.FunctionCall{ID: call.ID, Name: call.Name}}
		_ = json.Unmarshal(wire.Arguments(call), &part.FunctionCall.Args) // It is always an object.
		if i == 0 {
			part.ThoughtSignature = unsigned
			if len(keptCalls) > 0 && isSigned(keptCalls[0]) {
				part.ThoughtSignature = keptCalls[0].ThoughtSignature
			}
		}
		parts = append(parts, part)
	}
	return parts
}

func isSigned(p *genai.Part) bool { return len(p.ThoughtSignature) > 0 }

func isEmpty(p *genai.Part) bool { return p.Text == "" && p.FunctionCall == nil && !isSigned(p) }

func readParts(parts []*genai.Part) provider.Message {
	m := provider.Message{From: provider.Assistant}
	for _, part := range parts {
		if call := part.FunctionCall; call != nil {
			arguments := []byte("{}")
			if call.Args != nil {
				arguments, _ = json.Marshal(call.Args) // They came from JSON.
			}
			m.Calls = append(m.Calls, provider.Call{ID: call.ID, Name: call.Name, Arguments: string(arguments)})
		} else if !part.Thought {
			m.Text += part.Text
		}
	}
	return m
}

// stops holds the finish reasons that are not one of Gemini's many kinds of refusal.
// After a malformed call the reply is empty, which costs a turn.
var stops = map[genai.FinishReason]provider.Stop{
	"":                                      provider.Finished,
	genai.FinishReasonUnspecified:           provider.Finished,
	genai.FinishReasonStop:                  provider.Finished,
	genai.FinishReasonOther:                 provider.Finished,
	genai.FinishReasonMalformedFunctionCall: provider.Finished,
	genai.FinishReasonMalformedResponse:     provider.Finished,
	genai.FinishReasonUnexpectedToolCall:    provider.Finished,
	genai.FinishReasonTooManyToolCalls:      provider.CutOff,
	genai.FinishReasonMaxTokens:             provider.CutOff,
	genai.FinishReasonContinuation:          provider.CutOff,
}

func readReply(response *genai.GenerateContentResponse) (provider.Reply, error) {
	var reply provider.Reply
	switch feedback := response.PromptFeedback; {
	case len(response.Candidates) > 0:
		candidate := response.Candidates[0]
		if candidate.Content != nil {
			reply.Message = readParts(candidate.Content.Parts)
			if slices.ContainsFunc(candidate.Content.Parts, isSigned) {
				reply.Message.Opaque = wire.Keep(api, candidate.Content.Parts)
			}
		}
		reply.Stop = cmp.Or(stops[candidate.FinishReason], provider.Refusal)
	case feedback != nil && feedback.BlockReason != "":
		reply.Stop, reply.Message.Text = provider.Refusal, cmp.Or(feedback.BlockReasonMessage, string(feedback.BlockReason))
	default:
		return reply, wire.BadReply("the reply has no candidate")
	}
	reply.Message.From = provider.Assistant
	if usage := response.UsageMetadata; usage != nil {
		reply.Usage = provider.Usage{
			InputTokens:  int(usage.PromptTokenCount) + int(usage.ToolUsePromptTokenCount),
			OutputTokens: int(usage.CandidatesTokenCount) + int(usage.ThoughtsTokenCount),
			CachedTokens: int(usage.CachedContentTokenCount),
		}
	}
	response.SDKHTTPResponse = nil // Its headers are not for the journal.
	var err error
	reply.Raw, err = json.Marshal(response)
	return reply, err
}
