package report

import (
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/text"
)

// unlink is an invisible character that keeps a forge from reading a mention or a reference,
// which a backslash would not.
const unlink = "&#8203;"

var (
	markdownEscapes = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`,
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@"+unlink, "#", `\#`+unlink,
	)
	// autolinks become links, or close issues, with no markup at all.
	autolinks = regexp.MustCompile(`(?i)(www|gh)([.-])|(:)(//)`)
	// blockOpeners make a list, a rule or a heading when they open a line.
	blockOpeners = regexp.MustCompile(`^(?:(\d+)([.)])|([-+=]))`)
	backticks    = regexp.MustCompile("`+")
)

// MarkdownText returns untrusted text as one line of Markdown that shows just that text.
func MarkdownText(s string) string {
	s = autolinks.ReplaceAllString(markdownEscapes.Replace(text.Line(s)), "${1}${3}"+unlink+"${2}${4}")
	return blockOpeners.ReplaceAllString(s, `${1}\${2}${3}`)
}

// MarkdownCode returns untrusted text as a code span, or as text where a span would need care.
func MarkdownCode(s string) string {
	if s = text.Line(s); s == "" || strings.ContainsAny(s, "`|<>@") {
		return MarkdownText(s)
	}
	return "`" + s + "`"
}

// markdownBlock returns untrusted text in a fence that it cannot close.
func markdownBlock(language, s string) string {
	fence := "```"
	for _, ticks := range backticks.FindAllString(s, -1) {
		if len(ticks) >= len(fence) {
			fence = ticks + "`"
		}
	}
	return fence + language + "\n" + strings.Trim(text.Safe(s), "\n") + "\n" + fence + "\n"
}
