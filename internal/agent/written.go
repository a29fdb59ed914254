package agent

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/provider"
)

// maxCandidates bounds the search for calls in a long text that is full of braces.
const maxCandidates = 500

var (
	// callOpening matches an object, a line that opens with NAME( or NAME {, and the two XML forms.
	callOpening = regexp.MustCompile(`(?m)<(?:function=|invoke name=")([\w.-]+)"?>|^[ \t>*\x60-]*([\w.]+):?[ \t]*[({]|\{`)
	xmlClosing  = regexp.MustCompile(`</(?:function|invoke)>`)
	xmlArgument = regexp.MustCompile(`(?s)<parameter(?:=| name=")(\w+)"?>\n?(.*?)\n?</parameter>`)
	thinking    = regexp.MustCompile(`(?s)^\s*<think>.*?(</think>|$)`)
	// callTag stands before a call, or a list of calls, in the templates of open models.
	callTag = regexp.MustCompile(`(<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>)\s*\[?\s*$`)
	// wrapping is what may stand around calls in a reply that consists of nothing else.
	wrapping = regexp.MustCompile("^(\\s|[\\[\\],]|```\\w*)*$")
	nameKeys = []string{"name", "tool", "tool_name", "action", "function"}
)

// writtenCalls returns the calls that a model wrote into its text instead of making them.
// Where a text can be the answer, and may quote a call, they count only if they are tagged as
// calls or are all that it says.
func (b toolbox) writtenCalls(reply string, mayBeAnswer bool) []provider.Call {
	if len(b) == 0 {
		return nil
	}
	var calls, tagged []provider.Call
	var prose strings.Builder
	rest, afterTagged := thinking.ReplaceAllString(reply, ""), false
	for range maxCandidates {
		match := callOpening.FindStringSubmatchIndex(rest)
		if match == nil {
			break
		}
		gap := rest[:match[0]]
		isTagged := callTag.MatchString(gap) || afterTagged && strings.TrimSpace(gap) == ","
		call, after, ok := b.callAt(rest, match, isTagged)
		prose.WriteString(gap)
		if !ok {
			prose.WriteString(rest[match[0] : len(rest)-len(after)])
		} else if calls = append(calls, call); isTagged || rest[match[0]] == '<' {
			tagged = append(tagged, call)
		}
		rest, afterTagged = after, ok && isTagged
	}
	if len(tagged) > 0 || mayBeAnswer && !wrapping.MatchString(prose.String()+rest) {
		return tagged
	}
	return calls
}

// callAt reads the call that callOpening matched in source, and returns the text to go on with.
func (b toolbox) callAt(source string, match []int, isTagged bool) (call provider.Call, rest string, ok bool) {
	rest = source[match[1]:]
	if match[2] >= 0 {
		return xmlCall(source[match[2]:match[3]], rest)
	}
	value, after, ok := parseLenient(source[match[1]-1:])
	if match[4] >= 0 && b.isOwnName(source[match[4]:match[5]]) {
		if !ok { // NAME({...})
			value, after, ok = parseLenient(rest)
			after = strings.TrimPrefix(after, ")")
		}
		if _, isObject := value.(map[string]any); ok && isObject {
			return provider.Call{Name: source[match[4]:match[5]], Arguments: string(encode(value))}, after, true
		}
		return call, rest, false
	}
	if object, isObject := value.(map[string]any); ok && isObject {
		if call = callIn(object); b.find(call.Name) != nil || isTagged {
			return call, after, true
		}
	}
	if isTagged {
		return brokenCall(source[match[0]:])
	}
	return call, rest, false
}

// isOwnName leaves out aliases, since a line of quoted code may well read done() or write(x=1).
func (b toolbox) isOwnName(name string) bool {
	tool := b.find(name)
	return tool != nil && strings.HasSuffix(name, tool.Name)
}

func xmlCall(name, source string) (provider.Call, string, bool) {
	end := xmlClosing.FindStringIndex(source)
	if end == nil {
		return provider.Call{}, source, false
	}
	body, arguments := source[:end[0]], map[string]any{}
	for _, parameter := range xmlArgument.FindAllStringSubmatch(body, -1) {
		arguments[parameter[1]] = parameter[2]
	}
	if len(arguments) > 0 {
		body = string(encode(arguments))
	}
	return provider.Call{Name: name, Arguments: body}, source[end[1]:], true
}

// callIn reads {"name": N, "arguments": A} under any of their usual keys, or with A spread beside N.
func callIn(object map[string]any) provider.Call {
	i := slices.IndexFunc(nameKeys, func(key string) bool { _, ok := object[key].(string); return ok })
	if i < 0 {
		if inner, ok := object["function"].(map[string]any); ok {
			return callIn(inner)
		}
		return provider.Call{Arguments: string(encode(object))}
	}
	name, _ := object[nameKeys[i]].(string)
	delete(object, nameKeys[i])
	for _, key := range argumentKeys {
		if arguments, ok := object[key]; ok {
			return provider.Call{Name: name, Arguments: string(encode(arguments))}
		}
	}
	return provider.Call{Name: name, Arguments: string(encode(object))}
}

var writtenName = regexp.MustCompile(`"name"\s*:\s*"([\w.-]+)"`)

// brokenCall keeps a tagged call that cannot be read, so that the model hears what is wrong with it.
func brokenCall(source string) (provider.Call, string, bool) {
	body, rest, _ := strings.Cut(source, "</tool_call>")
	call := provider.Call{Arguments: body}
	if name := writtenName.FindStringSubmatch(body); name != nil {
		call.Name = name[1]
	}
	return call, rest, true
}
