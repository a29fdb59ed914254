package wire

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/provider"
)

// Transcript writes a conversation as one text, for a reader that takes only a
// prompt. It starts with system, or else a heading, so that no CLI reads a task as its own command.
func Transcript(system string, messages []provider.Message) string {
	var b strings.Builder
	b.WriteString(system)
	for i, m := range messages {
		heading := "Result"
		switch {
		case i == 0:
			heading = "Task"
		case m.From == provider.Assistant:
			heading = "You replied"
		case m.From == provider.ToolResult:
			heading = "Result of " + m.Tool
		}
		fmt.Fprintf(&b, "\n\n# %s\n\n%s", heading, strings.TrimSpace(m.Text))
		for _, call := range m.Calls {
			fmt.Fprintf(&b, "\n(You called %s with %s)", call.Name, call.Arguments)
		}
	}
	return strings.TrimSpace(b.String()) + "\n"
}

const bytesPerToken = 4

// EstimateEmbedding counts bytes, for an embedding model that reports no usage.
func EstimateEmbedding(texts []string) provider.Usage {
	usage := provider.Usage{Estimated: true}
	for _, text := range texts {
		usage.InputTokens += len(text)/bytesPerToken + 1
	}
	return usage
}

// EstimateUsage counts bytes, for a model that reports no usage.
func EstimateUsage(request provider.Request, reply provider.Message) provider.Usage {
	input := len(Transcript(request.System, request.Messages))
	for _, tool := range request.Tools {
		input += len(tool.Name) + len(tool.Description) + len(tool.Parameters)
	}
	output := len(Transcript("", []provider.Message{reply}))
	return provider.Usage{InputTokens: input / bytesPerToken, OutputTokens: output / bytesPerToken, Estimated: true}
}

// WithToolsAsText describes the tools in the system prompt, for a model that has no tool calls.
func WithToolsAsText(request provider.Request) provider.Request {
	if len(request.Tools) == 0 {
		return request
	}
	var out strings.Builder
	out.WriteString(request.System)
	out.WriteString("\n\n# Tools\n\nTo call a tool, write one line for each call, and wait for the results:\n" +
		`<tool_call>{"name": "TOOL", "arguments": {"PARAMETER": "VALUE"}}</tool_call>` + "\n")
	for _, tool := range request.Tools {
		fmt.Fprintf(&out, "\n- %s: %s %s", tool.Name, tool.Description, tool.Parameters)
	}
	request.System, request.Tools = strings.TrimSpace(out.String()), nil
	return request
}
