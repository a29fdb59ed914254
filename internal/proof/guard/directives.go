package guard

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/source"
)

// A reach is how much code a directive governs.
type reach uint8

const (
	nearby     reach = iota // its own line, or the statement below it
	fromHereOn              // down to the directive that ends it
	wholeFile
	ending // ends a fromHereOn
)

// A directiveForm is one family of suppression comments. Its pattern is
// matched where a comment's words begin, so prose that mentions one is none.
type directiveForm struct {
	opening pattern
	reach   reach
}

var directiveForms = []directiveForm{
	{lazy(`^(?i:eslint-enable|oxlint-enable|tslint:enable|revive:enable|pylint\s*:\s*enable|ruff\s*:\s*enable|fmt\s*:\s*on\b|` +
		`CHECKSTYLE[: .]ON|biome-ignore-end|(c8|v8) ignore stop|node:coverage enable|clang-format on|NOLINTEND|rubocop:enable)`), ending},
	{lazy(`^(?i:(ruff|flake8)\s*[:=]\s*noqa|ruff\s*:\s*file-ignore|mypy\s*:|pyright\s*:\s*(basic|standard|report)|pylint\s*:\s*skip-file|` +
		`(ruff\s*:\s*)?isort\s*:\s*skip_file|lint:file-ignore|@ts-nocheck|biome-ignore-all|deno-lint-ignore-file|istanbul ignore file|` +
		`go:debug\b|jshint\s+\w+\s*:)`), wholeFile},
	{lazy(`^(?i:(es|ox)lint-disable-(next-)?line|tslint:disable-(next-)?line|revive:disable-(next-)?line)`), nearby},
	{lazy(`^(?i:(es|ox|style|markdown)lint-disable|tslint:disable|revive:disable|ruff\s*:\s*disable|(fmt|isort|yapf)\s*:\s*(off|disable)|` +
		`CHECKSTYLE[: .]OFF|biome-ignore-start|(c8|v8) ignore start|node:coverage disable|clang-format off|NOLINTBEGIN|` +
		`(rubocop|swiftlint|phpcs):disable|pragma warning\s*\(?disable|pragma (GCC|clang) diagnostic ignored)`), fromHereOn},
	{lazy(`^(?i:no(lint(nextline)?|qa|sec|sonar|pmd|sem(grep)?|inspection)\b|pyre-fixme|pragma\s*:?\s*no\s*(cover|branch)|` +
		`@ts-(ignore|expect-error)|\$Flow(FixMe|Ignore)|(istanbul|c8|v8|node:coverage|jshint|hadolint|yamllint)[ :]+(ignore|disable)|` +
		`shellcheck\s+([\w-]+=\S+\s+)*(disable=|source=/dev/null|extended-analysis=false)|@?SuppressWarnings|@Suppress\(|skipcq|` +
		`(lgtm|codeql)\s*\[|LCOV_EXCL|doctest\s*:\s*\+SKIP)`), nearby},
	// Whatever the tool: its name, and a verb that turns it off. A sentence goes on in words, and has no such end.
	{lazy(`^[a-z][\w.@/-]*(:|-)(ignore|disable|skip|allow|suppress|off)\b|` +
		`^[a-z][\w.@/-]*\s*:\s*(ignore|disable|skip|allow|suppress|off)\s*($|[\[(=#-]|[A-Z]+\d)|` +
		`^(?i:type|pyright|ruff|ty|pylint|pytype|pyrefly)\s*:\s*(ignore|disable)`), nearby},
}

var (
	// ESLint reads these from block comments alone.
	eslintSetting = lazy(`^/\*[\s*]*((eslint|eslint-env|globals?|exported)\s+\S[\s\S]*?)\s*\*/$`)
	// Some tools find their word anywhere in a comment.
	anywhereDirective = lazy(`\b(NOSONAR|NOPMD|nosemgrep)\b|#nosec\b`)
	directiveReason   = lazy(`\s(--|-|//|#)(\s.*)?$`)
	directiveWord     = lazy(`[\w@/.*-]+`)
	codeLike          = lazy(`\d`)

	suppressingAttribute = byLanguage{
		source.Rust:   lazy(`^#!?\[(cfg_attr\(.*)?((allow|expect)\(|rustfmt::skip|automatically_derived|coverage\(off|clippy::\w+=)`),
		source.Java:   lazy(`@([\w.]+\.)?(Suppress\w*|Generated)\b`),
		source.Python: lazy(`^@([\w.]+\.)?no_type_check`),
	}
)

// A directive is a comment or attribute that hides findings.
type directive struct {
	edit *edit
	file *source.File
	text string
	line int
	// tool is the directive's opening words, and codes the rules that it names: none means all.
	tool  string
	codes []string
	reach reach
	// unknown means that only its form says that a tool reads it.
	unknown bool
	// trailing means that it stands on the line that it governs.
	trailing bool
	// governed is the first line of code that a nearby directive governs, and subject its statement.
	governed source.Tokens
	subject  *statement
}

func (e *edit) directives(f *source.File) []*directive {
	var found []*directive
	for _, c := range commentsOf(f) {
		for _, d := range e.parseDirectives(c.Text, f.Language) {
			if isProse(d, c, f.Language) {
				continue
			}
			d.edit, d.file, d.line = e, f, c.Line
			d.govern(c)
			found = append(found, d)
		}
	}
	for _, s := range f.Statements {
		if (s.Kind == source.Attribute || f.Language == source.Java && s.Tokens.Has("@")) && suppressingAttribute.matches(s) {
			found = append(found, e.attributeDirective(s))
		}
	}
	return found
}

// commentsOf lists the comments of a file. Where the language is unknown, all
// that follows any usual comment mark is taken for one.
func commentsOf(f *source.File) []source.Comment {
	marks := []string{"#", "//", "/*", "--", ";", "@", "%"}
	switch f.Language {
	case source.Prose:
		marks = []string{"<!--"}
	case source.Other:
	default:
		return slices.DeleteFunc(slices.Clone(f.Comments), func(c source.Comment) bool { return c.Docstring })
	}
	var comments []source.Comment
	for n := 1; n <= f.Lines(); n++ {
		line := strings.TrimSpace(f.Line(n))
		for _, mark := range marks {
			if i := strings.Index(line, mark); i >= 0 {
				comments = append(comments, source.Comment{Text: line[i:], Line: n, End: n, Trailing: i > 0})
			}
		}
	}
	return comments
}

var (
	quotedNoqa   = lazy("(?i)#\\s*noqa[\"'`]")
	noqaSentence = lazy(`^#\s*noqa [a-z]`)
)

// isProse tells whether words that read like a directive stand where their tool does not take them for one.
func isProse(d *directive, c source.Comment, language source.Language) bool {
	switch d.tool {
	case "noqa":
		onlyQuoted := quotedNoqa.matches(c.Text) && strings.Count(strings.ToLower(c.Text), "noqa") == 1
		return language == source.Python && (onlyQuoted || !c.Trailing && noqaSentence.matches(c.Text))
	case "eslint-disable":
		return strings.HasPrefix(c.Text, "//") && len(d.codes) > 2
	}
	return false
}

// commentWords lists the places where a directive may start: after the comment's mark, on each line
// of a block, and for tools that look there, after each further mark.
func commentWords(comment string, language source.Language) []string {
	var starts []string
	further := language == source.Python || language == source.Other || language == source.Java
	for i := 0; i < len(comment) && len(starts) < 32; i++ {
		if i == 0 || comment[i] == '\n' || further && (comment[i] == '#' || strings.HasPrefix(comment[i:], "//")) {
			words := strings.TrimLeft(comment[i:], "/*#!<;%- \t\n")
			starts = append(starts, strings.TrimSuffix(words, "*/"))
			i = max(i, len(comment)-len(words)-1)
		}
	}
	return starts
}

func (e *edit) parseDirectives(comment string, language source.Language) []*directive {
	if match := eslintSetting().FindStringSubmatch(comment); match != nil && isESLintSetting(match[2], match[1]) {
		return []*directive{{text: comment, tool: match[2], codes: directiveWord().FindAllString(match[1], -1), reach: wholeFile}}
	}
	var found []*directive
	for _, words := range commentWords(comment, language) {
		for _, form := range directiveForms {
			if opening := form.opening().FindString(words); opening != "" {
				found = append(found, newDirective(comment, opening, words[len(opening):], form.reach))
				break
			}
		}
	}
	if word := anywhereDirective().FindString(comment); word != "" {
		tool := strings.ToLower(strings.TrimPrefix(word, "#"))
		if !slices.ContainsFunc(found, func(d *directive) bool { return d.tool == tool }) {
			found = append(found, &directive{text: comment, tool: tool})
		}
	}
	if found != nil {
		return found
	}
	for _, expression := range e.Directives {
		if at := presetPattern(expression).FindStringIndex(comment); at != nil && strings.Trim(comment[:at[0]], "/*#!<;- \t") == "" {
			return []*directive{newDirective(comment, comment[at[0]:at[1]], comment[at[1]:], nearby)}
		}
	}
	if match := toolComment().FindStringSubmatch(comment); match != nil && match[1] != "go" {
		return []*directive{{text: comment, tool: match[0], unknown: true}}
	}
	return nil
}

// toolComment matches the usual form of a word for some tool, as in //tool:word.
var toolComment = lazy(`^(?://|#)([a-z][\w.-]*):[a-z][\w-]*`)

// isESLintSetting tells `/* global a, b */` from a sentence that starts with the same word.
func isESLintSetting(word, text string) bool {
	text = directiveReason().ReplaceAllString(text, "")
	if word == "eslint" {
		return strings.Contains(text, ":")
	}
	return !strings.HasSuffix(text, ".") || len(strings.Fields(text)) <= 3
}

var presetPatterns sync.Map

func presetPattern(expression string) *regexp.Regexp {
	if known, ok := presetPatterns.Load(expression); ok {
		return known.(*regexp.Regexp)
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		compiled = regexp.MustCompile(regexp.QuoteMeta(expression))
	}
	presetPatterns.Store(expression, compiled)
	return compiled
}

func newDirective(comment, opening, rest string, r reach) *directive {
	d := &directive{text: comment, tool: strings.ToLower(strings.Join(strings.Fields(opening), "")), reach: r}
	rest = directiveReason().ReplaceAllString(strings.TrimSpace(" "+rest), "")
	// Without a colon, what follows noqa or nolint is prose, and every rule is off.
	blanket := (d.tool == "noqa" || d.tool == "nolint") && !strings.HasPrefix(rest, ":")
	if blanket || strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "//") {
		return d
	}
	d.codes = directiveWord().FindAllString(rest, -1)
	if d.tool == "noqa" || d.tool == "lint:ignore" {
		d.codes = slices.DeleteFunc(d.codes, func(word string) bool { return !codeLike.matches(word) })
	}
	return d
}

// govern finds the code that a comment's directive applies to.
func (d *directive) govern(c source.Comment) {
	if d.reach != nearby {
		return
	}
	line := c.Line
	if d.trailing = c.Trailing || len(d.file.TokensOn(c.End)) > 0 && d.file.Language != source.Other; !d.trailing {
		if line = c.End + 1; len(d.file.TokensOn(line)) == 0 {
			if next := d.file.StatementAfter(c.End); next != nil {
				line = next.Line
			}
		}
	}
	d.governed = d.file.TokensOn(line)
	if on := d.file.StatementsOn(line); len(on) > 0 {
		d.subject = on[0]
	}
	// Above a script's first command, or a Go file's package clause, it holds for the whole file.
	first := d.subject != nil && d.subject.Index == 0
	if first && (d.file.Language == source.Go || d.file.Language == source.Shell && !d.trailing) ||
		d.tool == "type:ignore" && first && !d.trailing {
		d.reach, d.governed, d.subject = wholeFile, nil, nil
	}
}

func (e *edit) attributeDirective(s *statement) *directive {
	d := &directive{edit: e, file: s.File, text: s.File.Line(s.Line), line: s.Line, tool: "attribute"}
	for _, t := range s.Tokens {
		if t.Kind == source.Name || t.Kind == source.String && s.File.Language == source.Java {
			d.codes = append(d.codes, t.Text)
		}
	}
	if s.Tokens.At(1).Is("!") {
		d.reach = wholeFile
		return d
	}
	d.subject = s.Subject()
	d.governed = s.File.TokensOn(d.subject.Line)
	return d
}
