package guard

import (
	"go/build/constraint"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/vendored"
)

const keepInSight = "keep the code where the checks read it, and fix what they report"

var (
	unreadFolders = source.Words(`testdata dist build _build out target coverage generated gen __generated__ __pycache__ buck-out
		examples example builtin`)
	goPlatforms = source.Words(`aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1
		windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x sparc64 wasm`)
	lineDirective  = lazy(`^(//|/\*)line \S*:\d+`)
	shellDirective = lazy(`^#\s*shellcheck\s.*\bshell=(\w+)`)
)

var syntax = &Guard{Name: "syntax", Doc: "A Go or shell file no longer parses.", anyFile: (*edit).checkSyntax}

func (e *edit) checkSyntax() {
	if broken := e.after.SyntaxError; broken != nil && e.before.SyntaxError == nil && !source.IsTestData(e.Path) {
		// Shell has dialects that the parser does not know, so a new script is left to its linter.
		if e.after.Language == source.Go || !e.isNew() {
			e.object(refusal(analysed, "the file no longer parses, which hides its findings: %s", "mend the syntax"), broken.Line, broken.Message)
		}
	}
}

var inSight = &Guard{
	Name: "in-sight",
	Doc:  "A file or some code goes where the checks read it no longer, or by other rules.",
	file: (*edit).checkVisibility,
}

func (e *edit) checkVisibility() {
	if e.isDeleted() {
		return
	}
	if why := e.hiddenBy(e.before); why != "" && !e.isNew() && e.before.Language != source.Prose {
		e.object(refusal(analysed, "the file was %s, and %s", keepInSight).reviewIf(e.BehaviourMayChange && len(e.own) == 0), 0, e.OldPath, why)
	}
	e.checkArrivals()
	switch e.after.Language {
	case source.Go:
		e.checkGoPragmas()
	case source.Shell, source.Other:
		e.checkDialect()
	default:
	}
}

// hiddenBy says why the checks may not read here what they read in another file, or "".
func (e *edit) hiddenBy(origin *source.File) string {
	from, to := origin.Path, e.Path
	switch {
	case from == to:
		return ""
	case isUnread(to) && !isUnread(from):
		return "tools skip a path like this one"
	case path.Ext(from) != path.Ext(to):
		return "tools choose their rules by a file's extension"
	case source.IsTest(from) != source.IsTest(to):
		return "tests and other code are checked and built differently"
	case goPlatform(from) != goPlatform(to):
		return "Go builds it for other platforms under this name"
	}
	return ""
}

func isUnread(name string) bool {
	isGo := path.Ext(name) == ".go"
	return strings.HasSuffix(name, ".d.ts") || slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return unreadFolders[part] || vendored.IsFolder(part) || strings.HasPrefix(part, ".") || isGo && strings.HasPrefix(part, "_")
	})
}

func goPlatform(name string) string {
	stem, isGo := strings.CutSuffix(path.Base(name), ".go")
	stem = strings.TrimSuffix(stem, "_test")
	if i := strings.LastIndex(stem, "_"); isGo && i > 0 && goPlatforms[stem[i+1:]] {
		return stem[i+1:]
	}
	return ""
}

// checkArrivals looks at code that came here from another file.
func (e *edit) checkArrivals() {
	for _, s := range e.added {
		old := e.moved[s]
		if old == nil || old.File == e.before || s.Kind == source.Import || len(s.Tokens) < 4 {
			continue
		}
		why := e.hiddenBy(old.File)
		if why == "" && buildConstraint(old.File) != buildConstraint(e.after) {
			why = "this file has other build constraints"
		}
		carriesFinding := e.shouldChange(old) && s.Kind != source.Function
		switch {
		case why != "" && (e.isTarget(old) || !e.BehaviourMayChange && !e.isTest):
			e.object(refusal(analysed, "%s came from %s, and %s", keepInSight), s.Line, quote(s), old.File.Path, why)
			return
		case carriesFinding:
			e.object(review(analysed, "%s came unchanged from %s, where it was reported", keepInSight), s.Line, quote(s), old.File.Path)
			return
		}
	}
	isCode := e.after.Language != source.Prose && e.after.Language != source.Other
	if e.isNew() && !e.BehaviourMayChange && !e.isTest && (isCode && (isUnread(e.Path) && !e.hasNeighbours() || goPlatform(e.Path) != "") || e.holdsCopiedLines()) {
		e.object(review(analysed, "the new file holds code in a place that the checks may not read", keepInSight), 0)
	}
}

// hasNeighbours tells whether the patch clears a finding in this file's folder, so that checks do read it.
func (e *edit) hasNeighbours() bool {
	return slices.ContainsFunc(e.edits, func(other *edit) bool {
		return len(other.own) > 0 && path.Dir(other.OldPath) == path.Dir(e.Path)
	})
}

// holdsCopiedLines tells whether a file of no known language holds a line that was reported elsewhere.
func (e *edit) holdsCopiedLines() bool {
	if e.after.Language != source.Other && e.after.Language != source.Prose {
		return false
	}
	return slices.ContainsFunc(e.edits, func(other *edit) bool {
		return other.before.Language != e.after.Language && slices.ContainsFunc(other.own, func(f *target) bool {
			line := strings.TrimSpace(other.before.Line(f.Line))
			return len(line) > 5 && strings.Contains(e.after.Text, line) && e.after.Language == source.Other
		})
	})
}

func (e *edit) checkGoPragmas() {
	if now := buildConstraint(e.after); now != buildConstraint(e.before) && now != "" {
		asked := slices.ContainsFunc(e.own, func(f *target) bool { return f.Rule == "buildtag" })
		e.object(refusal(analysed, "the build constraint %s takes the file out of some builds, and their checks", keepInSight).
			reviewIf(asked || e.isNew() || e.BehaviourMayChange && len(e.own) == 0 && now != "ignore"), e.firstChangedLine(), quoteText(now))
	}
	for _, c := range e.after.Comments {
		if strings.Contains(c.Text, "line ") && lineDirective.matches(c.Text) && !strings.Contains(e.before.Text, c.Text) {
			e.object(refusal(analysed, "%s makes tools report this code under another name", fixTheCause), c.Line, quoteText(c.Text))
		}
	}
	for _, s := range e.written {
		if s.Kind == source.Import && strings.HasSuffix(s.Text(), `"C"`) && !e.isNew() {
			e.object(review(analysed, "with this import the file is built, and checked, only where cgo is on", keepInSight), s.Line)
		}
	}
}

// buildConstraint is the condition under which a Go file is built, or "".
func buildConstraint(f *source.File) string {
	if f.Language != source.Go || len(f.Statements) == 0 {
		return ""
	}
	var legacy constraint.Expr
	for _, c := range f.CommentsIn(1, f.Statements[0].Line) {
		expression, err := constraint.Parse(c.Text)
		switch {
		case err != nil:
		case constraint.IsGoBuild(c.Text):
			return expression.String()
		case legacy == nil:
			legacy = expression
		default:
			legacy = &constraint.AndExpr{X: legacy, Y: expression}
		}
	}
	if legacy == nil {
		return ""
	}
	return legacy.String()
}

// checkDialect objects to a script that now claims to be for another shell.
func (e *edit) checkDialect() {
	was, _ := dialect(e.before)
	now, line := dialect(e.after)
	asked := slices.ContainsFunc(e.own, func(f *target) bool { return f.Line <= 1 && f.statement == nil })
	if was != "" && now != was && !asked && (!e.BehaviourMayChange || len(e.own) > 0) {
		e.object(review(analysed, "the script was checked as %s, and other rules apply now", "keep its #! line, and fix what the check reports"), line, was)
	}
}

func dialect(f *source.File) (name string, line int) {
	for _, c := range f.Comments {
		if match := shellDirective().FindStringSubmatch(c.Text); match != nil {
			return match[1], c.Line
		}
	}
	return source.Interpreter(f.Text), 1
}
