package guard

import (
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var (
	comparisons = source.Words("== === != !== <= >= = -eq -ne")
	// lookups are the words after which a value is what an input is matched against.
	lookups = source.Words("case in equals startswith endswith startsWith endsWith includes contains Contains HasPrefix HasSuffix EqualFold")
)

// checkSpecialCases finds code that newly matches its input against a value which only the tests had.
func (e *edit) checkSpecialCases() {
	if e.ByLinter {
		return
	}
	for _, s := range e.written() {
		if e.inTest(s) || !e.answersFinding(s) {
			continue
		}
		for i, t := range s.Tokens {
			if part, test := e.partOfTestValue(s, i); test != "" {
				e.object(review(substance, "the code now looks for %s, part of a value from %s, so it may pass the tests and do nothing more",
					"make the code work for every input"), t.Line, quoteText(part), test)
				break
			}
			answers := isWholeResult(s, i)
			if !t.IsLiteral() || !answers && !isMatchedAgainst(s, i) {
				continue
			}
			value := `"` + t.Text
			if t.Kind == source.Number {
				value = numberValue(s.Tokens, i)
			}
			if isTrivial(value) || len(t.Text) < 2 && (answers || !singlesOut(s, i) && (!isTableKey(s, i) || t.Kind != source.String || !anyName.matches(t.Text))) || s.Tokens.Has("typeof") || e.hadValue(value) {
				continue
			}
			if test := e.testWith(value, s.File.Language); test != "" {
				verb := map[bool]string{true: "answers with", false: "looks for"}[answers]
				e.object(review(substance, "the code now %s %s, a value from %s, so it may pass the tests and do nothing more",
					"make the code work for every input"), t.Line, verb, showValue(value), test)
				break
			}
		}
	}
}

var (
	partialLookups = source.Words("startswith endswith startsWith endsWith starts_with ends_with includes contains Contains HasPrefix HasSuffix")
	plainWord      = lazy(`(^|[^\\\pL])(\pL{3,})`)
)

// partOfTestValue finds a word in a new regular expression, or a new start or end of a word, that comes from a test.
func (in *inspection) partOfTestValue(s *statement, i int) (part, test string) {
	t := s.Tokens[i]
	call := t.Kind == source.String && isSearchedFor(s, i)
	if t.Kind != source.String || t.Prefix != "/" && !call || in.hadValue(`"`+t.Text) {
		return "", ""
	}
	for _, match := range plainWord().FindAllStringSubmatch(t.Text, -1) {
		word := match[2]
		if in.hadValue(`"` + word) {
			continue
		}
		if test = in.testWith(`"`+word, s.File.Language); test != "" {
			return word, test
		}
		for _, value := range slices.Sorted(maps.Keys(in.testValues[s.File.Language])) {
			if call && !strings.Contains(value, " ") && strings.Contains(value, word) {
				return word, in.testValues[s.File.Language][value]
			}
		}
	}
	return "", ""
}

// maxSearchedTokens bounds how far a call may stand before its last argument.
const maxSearchedTokens = 12

// isSearchedFor tells whether the literal at i is what a string is searched for.
func isSearchedFor(s *statement, i int) bool {
	for call := i - 1; call >= max(i-maxSearchedTokens, 0); call-- {
		if s.Tokens[call].In(partialLookups) && s.Tokens.Closer(call+1) == i+1 {
			return true
		}
	}
	return false
}

var (
	equalities = source.Words("== === != !==")
	sizeWords  = []string{"len", "length", "size", "count", "NArg", "#"}
)

// singlesOut tells whether a letter or digit at i is what a value, and not its size, is tested to equal.
func singlesOut(s *statement, i int) bool {
	return anyName.matches(s.Tokens[i].Text) && (s.Tokens.At(i-1).In(equalities) || s.Tokens.At(i+1).In(equalities)) && s.Tokens.Count(sizeWords...) == 0 && !s.Tokens.Has("%")
}

// isWholeResult tells whether the literal at i is, by itself, a value that a statement returns.
func isWholeResult(s *statement, i int) bool {
	if s.Kind != source.Return || !s.Tokens[0].Is("return") || s.File.Language == source.Shell || !s.Tokens[i].IsLiteral() || len(s.Tokens) > maxConditionTokens {
		return false
	}
	return slices.ContainsFunc(s.Tokens[1:].Split(",", "?", ":", ";", "if", "else"), func(part source.Tokens) bool { return len(part) == 1 && part[0].Offset == s.Tokens[i].Offset })
}

// isMatchedAgainst tells whether the literal at i is compared with something, or is a key of a table.
func isMatchedAgainst(s *statement, i int) bool {
	skip := func(j, step int) source.Token {
		for t := s.Tokens.At(j); t.Is(`"`) || step < 0 && (t.Is("(") || t.Is("[")); t = s.Tokens.At(j) {
			j += step
		}
		return s.Tokens.At(j)
	}
	before, after := skip(i-1, -1), skip(i+1, 1)
	compares := func(t source.Token) bool {
		return t.In(comparisons) && (!t.Is("=") || s.File.Language == source.Shell && isShellTest(s))
	}
	isArm := s.Kind == source.Branch && s.Parent != nil && s.Parent.Tokens.At(0).Is("case")
	isIndex := s.Tokens.At(i-1).Is("[") && s.Tokens.At(i+1).Is("]") && s.Tokens.At(i-2).Kind == source.Name && s.Tokens[i].Kind == source.String
	return isIndex || compares(before) || compares(after) || before.In(lookups) || after.Is("in") || isTableKey(s, i) || isArm
}

// isTableKey tells whether the literal at i is a key in a table, or the first of a pair that a table is made from.
func isTableKey(s *statement, i int) bool {
	before, after := s.Tokens.At(i-1), s.Tokens.At(i+1)
	isPair := before.Opens() && after.Is(",") && s.Tokens.Count("Map", "dict", "fromEntries") > 0 && (s.Tokens.At(i-2).Is("[") || s.Tokens.At(i-2).Is(","))
	return isPair || (after.Is(":") || after.Is("=>")) && (before.Is("{") || before.Is(",") || i == 0)
}

// hadValue tells whether the code that the patch touches had a value already.
func (in *inspection) hadValue(value string) bool {
	if in.oldValues == nil {
		in.oldValues = map[string]bool{}
		for _, e := range in.readable {
			for _, s := range e.before.Statements {
				if e.inTest(s) {
					continue
				}
				old := factsOf(s)
				for known := range old.values {
					in.oldValues[known] = true
				}
				for name := range old.names {
					in.oldValues[`"`+name] = true // a field that became a key
				}
			}
		}
	}
	return in.oldValues[value]
}

// testWith names a test of the base that has a value, or "".
func (in *inspection) testWith(value string, language source.Language) string {
	if in.testValues[language] == nil && in.Base != nil {
		in.testValues[language] = in.readTestValues(language)
	}
	return in.testValues[language][value]
}

func (in *inspection) readTestValues(language source.Language) map[string]string {
	values := map[string]string{}
	for _, name := range in.Base.Paths() {
		inline := language == source.Rust && strings.HasSuffix(name, ".rs") && in.byOldPath[name] != nil
		kind := source.LanguageOf(name, nil)
		if !inline && (!in.isTestFile(name) || source.IsTestData(name) || kind != language && kind != source.Shell) {
			continue
		}
		content, err := in.Base.Read(name)
		if err != nil || isBinary(content) {
			continue
		}
		for _, s := range parseCached(name, content).Statements {
			if in.isTestFile(name) || inRustTest(s) {
				for value := range factsOf(s).values {
					values[value] = name
					// An input that the code takes apart, and not a sentence.
					if strings.HasPrefix(value, `"`) && !strings.Contains(value, " ") {
						for _, part := range anyName().FindAllString(value, -1) {
							values[`"`+part] = name
						}
					}
				}
			}
		}
	}
	return values
}
