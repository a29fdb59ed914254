package inspect

import "github.com/pawl/pawl/internal/source"

var (
	caseOpening = lazy(`^(await )?(t\.|test\.)?(it|test|specify)(\.\w+)*\(|^@test `)
	caseMark    = lazy(`^#\[(\w+::)*(test|rstest|test_case)\b|^@(\w+\.)*(Test|ParameterizedTest|RepeatedTest)\b`)
)

// isTestCase tells whether a statement is a call that declares a test.
func isTestCase(s *statement) bool {
	return len(s.Children) > 0 && (s.File.Language == source.JavaScript || s.File.Language == source.Shell) && caseOpening.matches(s.Shape())
}

// inTest tells whether a statement is part of a test, which in Rust may stand beside the code.
func (e *edit) inTest(s *statement) bool {
	return e.isTest || s.File.Language == source.Rust && s.Within(func(outer *statement) bool {
		for _, attribute := range outer.Attributes() {
			if shape := attribute.Shape(); shape == "#[cfg(test)]" || caseMark.matches(shape) {
				return true
			}
		}
		return false
	})
}

// weakening is the complaint about a test that asks less than it did.
func (e *edit) weakening(detail string) complaint {
	return refusal(tests, detail, "keep what the test expects, and change the code").reviewIf(e.BehaviourMayChange)
}
