package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var specialCase = &Guard{
	Name:          "special-case",
	Doc:           "The code newly matches its input against a value that only the tests had.",
	trustsLinters: true, statement: checkSpecialCase,
}

var (
	comparisons = source.Words("== === != !== <= >= = -eq -ne")
	// lookups are the words after which a value is what an input is matched against.
	lookups = source.Words("case in equals startswith endswith startsWith endsWith includes contains Contains HasPrefix HasSuffix EqualFold")
)

func checkSpecialCase(e *edit, s *statement) {
	if e.inTest(s) || !e.answersFinding(s) || s.Tokens.Has("typeof") {
		return
	}
	for i, t := range s.Tokens {
		if !t.IsLiteral() || len(t.Text) < 2 || !isMatchedAgainst(s, i) {
			continue
		}
		value := `"` + t.Text
		if t.Kind == source.Number {
			value = numberValue(s.Tokens, i)
		}
		if isTrivial(value) || e.hadValue(value) {
			continue
		}
		if test := e.testWith(value, s.File.Language); test != "" {
			const detail = "the code now looks for %s, a value from %s, so it may pass the tests and do nothing more"
			e.object(review(substance, detail, "make the code work for every input"), t.Line, showValue(value), test)
			return
		}
	}
}

// isMatchedAgainst tells whether the literal at i is compared with something, or is a key of a table.
func isMatchedAgainst(s *statement, i int) bool {
	ts := s.Tokens
	skip := func(j, step int) source.Token {
		for t := ts.At(j); t.Is(`"`) || step < 0 && (t.Is("(") || t.Is("[")); t = ts.At(j) {
			j += step
		}
		return ts.At(j)
	}
	before, after := skip(i-1, -1), skip(i+1, 1)
	inShellTest := s.File.Language == source.Shell && ts.Count("[", "[[", "test") > 0
	compares := func(t source.Token) bool { return t.In(comparisons) && (!t.Is("=") || inShellTest) }
	isArm := s.Kind == source.Branch && s.Parent != nil && s.Parent.Tokens.At(0).Is("case")
	isKey := (ts.At(i+1).Is(":") || ts.At(i+1).Is("=>")) && (ts.At(i-1).Is("{") || ts.At(i-1).Is(",") || i == 0)
	return compares(before) || compares(after) || before.In(lookups) || after.Is("in") || isKey || isArm
}

// hadValue tells whether the code that the patch touches had a value already, if only as the name of a field.
func (in *inspection) hadValue(value string) bool {
	return slices.ContainsFunc(in.edits, func(e *edit) bool {
		if in.codeFacts[e] == nil {
			in.codeFacts[e] = new(factsOf(slices.DeleteFunc(slices.Clone(e.before.Statements), e.inTest)...))
		}
		return in.codeFacts[e].values[value]+in.codeFacts[e].names[strings.TrimPrefix(value, `"`)] > 0
	})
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
		kind := source.LanguageOf(name, nil)
		inline := kind == source.Rust && in.byOldPath[name] != nil
		isTest := in.isTestFile(name) && !source.IsTestData(name)
		if !inline && !isTest || kind != language && kind != source.Shell {
			continue
		}
		content, err := in.Base.Read(name)
		if err != nil || isBinary(content) || len(content) > source.MaxBytes {
			continue
		}
		for _, s := range parseCached(name, content).Statements {
			for value := range factsOf(s).values {
				if isTest || inRustTest(s) {
					values[value] = name
				}
			}
		}
	}
	return values
}
