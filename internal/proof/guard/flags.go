package guard

import (
	"slices"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
)

// A family groups the rules, of any linter, that have the same honest fixes.
type family uint8

const (
	unknownFamily family = iota
	unchecked            // a result or an error is ignored
	dangerous            // a call must not be made
	selfAssigned
	undocumented
	emptyBlock
	tooComplex
	undefined
	unreachable
	unused
	leftover // a print or a breakpoint
	blindCatch
	sharedDefault
	unclosed
	neverReassigned
	misordered // arguments or operands stand in the wrong order
	redundant  // the statement can go
	needless   // a part of the statement can go
	restyled   // the same thing should be said another way
)

// families is tried in order, each against "RULE: message".
var families = []struct {
	family  family
	pattern pattern
}{
	{unchecked, lazy(`^(errcheck|unusedresult|lostcancel|forcetypeassert|errchkjson|unused_must_use|SC2164|SA4017|RUF006)\b|no-floating-promises|_must_use:|` +
		`(?i:G104|unhandled.error|errors? unhandled|is not checked|must be (used|checked)|result of .* (not used|ignored)|return value .*ignored)`)},
	{dangerous, lazy(`^(S(10[1-8]|[3567]\d\d)|PGH001|B102|B307|SC2294|SC211[45]|gosec|no-eval|no-implied-eval|no-new-func)\b|(?i:insecure|\beval\b|injection)`)},
	{selfAssigned, lazy(`^(assign|SA4018|PLW0127|SC2269)\b|(?i:self.assign|assigned to itself)`)},
	{undocumented, lazy(`^(D10\d|D419|C011[456]|ST1000|missing_docs|MissingJavadoc\w*)\b|require-jsdoc|missing_\w+_doc\b|` +
		`(?i:should have (a package )?comment|missing (a )?(doc|javadoc|jsdoc)|have a package comment)`)},
	{emptyBlock, lazy(`^(S110|S112|SA9003|Empty(Catch|Control)?(Block|Statement))\b|no-empty(-function)?:|(?i:empty.(block|branch|catch)|block is empty)`)},
	{tooComplex, lazy(`^(gocyclo|gocognit|cyclop|funlen|nestif|maintidx|C901|PLR091[125]|PLR1702|max-(depth|statements|lines[\w-]*))\b|` +
		`(?i:complexity|too complex|too.many.(branches|statements|lines|return))`)},
	{undefined, lazy(`^(no-undef|F821|E0602|SC2154|SC2153|TS2304|TS2552|name-defined)\b`)},
	{unreachable, lazy(`^SC2317\b|(?i:unreachable)`)},
	{unused, lazy(`^(unparam|ineffassign|wastedassign|deadcode|dead_code|F811|B007|SC2329)\b|no-useless-assignment|` +
		`(?i:unused|never (used|read|invoked|accessed|constructed)|not used|ineffectual)`)},
	{leftover, lazy(`^(T20[13]|T100|forbidigo|[\w:/-]*(console|debugger|dbg|print(ln|_stdout|_stderr)?)):`)},
	{blindCatch, lazy(`^(E722|BLE001|B017|PT011|W070[23]|W0718|IllegalCatch|AvoidCatching\w+)\b|(?i:(bare|blind|broad).except)`)},
	{sharedDefault, lazy(`^(B006|W0102)\b|dangerous-default`)},
	{unclosed, lazy(`^(SIM115|R1732|bodyclose|sqlclosecheck|CloseResource)\b|consider-using-with|(?i:(must be|never|not) closed|resource leak)`)},
	{neverReassigned, lazy(`prefer-const:|useConst:|(?i:never reassigned)`)},
	{misordered, lazy(`^(PLW1114|W1114)\b|(?i:\border\b|swap|\breverse|expected.actual|argOrder)`)},
	{redundant, lazy(`^(ERA001|UP036|B01[58]|copyloopvar|forvar|plusbuild|nolintlint|RUF100)\b|` +
		`(?i:pointless|no effect|useless (expression|statement|constructor)|duplicate|repeated|can be deleted)`)},
	{needless, lazy(`^(unconvert|bools)\b|(?i:redundant|unnecessar|unneeded|useless|needless|superfluous|can be (removed|omitted)|should omit|always (true|false))`)},
	{restyled, lazy(`^(S1\d\d\d|QF\d+|SIM\d+|C4\d+|UP\d+|PERF\d+|FURB\d+|RET\d+|PIE\d+|PTH\d+|modernize|gosimple|perfsprint|intrange|SC2181)\b|` +
		`(?i:\binstead\b|\breplace|\brewrite|simplif|\bprefer|moderni[sz]|\b(should|could|can|consider) (use|using|omit|be)|: use |\bS1\d\d\d|\bQF1|deprecated|collaps|manual)`)},
}

// A flag is a finding with the code that it is about.
type flag struct {
	finding.Finding
	// statements have a token on the finding's line, the outermost first.
	statements []*statement
	target     bool
	family     func() family
	// dropped is what the linter's own edit would take out.
	dropped func() facts
	// advice is the rule and the message without the names that it quotes, and words all words of the message.
	advice func() string
	words  func() []string
}

// statement is the one that the finding points into, or nil.
func (f *flag) statement() *statement {
	if len(f.statements) == 0 {
		return nil
	}
	if len(f.statements) > 1 && f.Column > 0 {
		for _, s := range f.statements {
			if s.HasTokenAt(f.Line, f.Column) {
				return s
			}
		}
	}
	return f.statements[0]
}

func (f *flag) is(families ...family) bool { return slices.Contains(families, f.family()) }

func (in *inspection) familyOf(f finding.Finding) family {
	description := f.Rule + ": " + withoutNames(f.Message)
	found, known := in.families[description]
	if !known {
		for _, candidate := range families {
			if candidate.pattern.matches(description) {
				found = candidate.family
				break
			}
		}
		in.families[description] = found
	}
	if found == unknownFamily && f.Fix != nil {
		return restyled
	}
	return found
}

func (in *inspection) findBystanders() {
	for _, f := range in.Targets {
		if in.byOldPath[f.Path] != nil || in.Base == nil || in.ByLinter || in.familyOf(f) != unused {
			continue
		}
		if content, err := in.Base.Read(f.Path); err == nil {
			same := git.Change{Path: f.Path, Before: content, After: content, OldMode: regularFile, NewMode: regularFile}
			in.bystanders = append(in.bystanders, in.newEdit(same))
		}
	}
}

func (in *inspection) placeFindings() {
	place := func(findings []finding.Finding, target bool) {
		for i := range findings {
			if e := in.byOldPath[findings[i].Path]; e != nil {
				e.place(findings[i], target)
			}
		}
	}
	place(in.Targets, true)
	place(in.Known, false)
}

func (e *edit) place(found finding.Finding, target bool) {
	f := &flag{Finding: found, statements: e.before.StatementsOn(found.Line), target: target}
	f.family = sync.OnceValue(func() family { return e.familyOf(found) })
	f.dropped = sync.OnceValue(func() facts { return e.droppedByFix(f) })
	f.advice = sync.OnceValue(func() string { return found.Rule + " " + withoutNames(found.Message) })
	f.words = sync.OnceValue(func() []string { return anyName().FindAllString(found.Message, -1) })
	for _, s := range f.statements {
		e.flagged[s] = append(e.flagged[s], f)
	}
	if target {
		e.targets = append(e.targets, f)
		outer := scopeOf(e.before.Around(found.Line))
		e.targetsIn[outer] = append(e.targetsIn[outer], f)
	}
}

// isFlagged tells whether a check reports one of these families on an old statement.
func (in *inspection) isFlagged(old *statement, families ...family) bool {
	return old != nil && slices.ContainsFunc(in.byFile[old.File].flagged[old], func(f *flag) bool { return f.is(families...) })
}

// isTarget tells whether the patch clears a finding on an old statement.
func (in *inspection) isTarget(old *statement) bool {
	return old != nil && slices.ContainsFunc(in.byFile[old.File].flagged[old], func(f *flag) bool { return f.target })
}

// targetsNear lists the targets in the scope where a new statement stands.
func (e *edit) targetsNear(s *statement) []*flag {
	outer := scopeOf(s)
	if was := e.was(outer); was != nil || outer == nil {
		return e.targetsIn[was]
	}
	// A new function stands in for the code that calls it.
	for _, user := range e.uses[outer.Name] {
		if was := e.was(scopeOf(user)); was != nil {
			return e.byFile[was.File].targetsIn[was]
		}
	}
	return nil
}

// answersFinding tells whether a new statement is there because of a finding,
// as all are under the fix policy.
func (e *edit) answersFinding(s *statement) bool {
	return !e.BehaviourMayChange || len(e.targetsNear(s)) > 0
}

var (
	quotedName = lazy("[`'\"‘]([\\w.$]+)[`'\"’]")
	anyName    = lazy(`[\pL\pN_$]+`)
)

// withoutNames drops the names that a message quotes, so that a variable called order or unused is not read as advice.
func withoutNames(message string) string {
	return quotedName().ReplaceAllStringFunc(message, func(quoted string) string {
		if strings.Trim(quoted, "`'\"‘’") == "eval" {
			return quoted
		}
		return "``"
	})
}

// asks tells whether a finding's rule and its own words match.
func (f *flag) asks(p pattern) bool { return p.matches(f.advice()) }

func (f *flag) mentions(word string) bool { return slices.Contains(f.words(), word) }

// subject is the name on the finding's line that its message speaks of, and the statement that holds it.
func (f *flag) subject() (string, *statement) {
	var quoted []string
	for _, match := range quotedName().FindAllStringSubmatch(f.Message, -1) {
		quoted = append(quoted, match[1][strings.LastIndex(match[1], ".")+1:])
	}
	words := slices.Clone(f.words())
	slices.Reverse(words) // in "func (*T).name is unused", the last name counts
	for _, name := range append(quoted, words...) {
		for _, s := range f.statements {
			if slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return t.Kind == source.Name && t.Text == name && t.Line == f.Line }) {
				return name, s
			}
		}
	}
	return "", nil
}
