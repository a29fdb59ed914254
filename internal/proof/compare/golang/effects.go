package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// The tables in this file name what code takes from the standard library, as path.Name.

// fakes have a function of the same name in package probe.
var fakes = []string{
	"time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "os.Exit", "os.Getenv", "os.LookupEnv",
	"log.Fatal", "log.Fatalf", "log.Fatalln",
}

var usesFiles = regexp.MustCompile(`^(os\.(Open|Create|Read|Write|Mkdir|Remove|Rename|L?[sS]tat|` +
	`Chmod|Symlink|Link|Truncate|DirFS|CopyFS)|io/ioutil\.(ReadFile|WriteFile|ReadDir|Temp)|path/filepath\.(Walk|Glob|EvalSymlinks))`)

// pathArguments says how many of a function's first arguments name files that it changes or walks.
var pathArguments = map[string]int{
	"os.Create": 1, "os.OpenFile": 1, "os.WriteFile": 1, "os.Mkdir": 1, "os.MkdirAll": 1, "os.Remove": 1, "os.RemoveAll": 1,
	"os.Chmod": 1, "os.Truncate": 1, "os.CreateTemp": 1, "os.MkdirTemp": 1, "os.CopyFS": 1, "os.Rename": 2, "os.Link": 2, "os.Symlink": 2,
	"io/ioutil.WriteFile": 1, "io/ioutil.TempFile": 1, "io/ioutil.TempDir": 1, "path/filepath.Walk": 1, "path/filepath.WalkDir": 1,
}

// readsPath are the functions whose first argument names a file that they only read.
var readsPath = []string{
	"os.Open", "os.ReadFile", "os.ReadDir", "os.Stat", "os.Lstat", "os.Readlink", "io/ioutil.ReadFile", "io/ioutil.ReadDir",
}

// unseen are the effects that the probe cannot observe. A call ends before one that is refused.
var unseen = []struct {
	names *regexp.Regexp
	why   string
	hook  string
}{
	{regexp.MustCompile(`^(os/exec\.Command|os\.(StartProcess|FindProcess)|syscall\.(Exec|ForkExec|Kill))`),
		"it starts or signals a process", "Refuse"},
	{regexp.MustCompile(`^(net|crypto/tls|net/smtp|net/rpc)\.(Dial|Listen|Lookup|Resolve|SendMail)`), "it uses the network", "Refuse"},
	{regexp.MustCompile(`^net/http\.(Get|Head|Post|PostForm|ListenAndServe\w*|DefaultClient)$`), "it uses the network", "Refuse"},
	{regexp.MustCompile(`^(os\.(Chdir|Setenv|Unsetenv|Clearenv)|os/signal\.|log\.Set|log/slog\.SetDefault)`),
		"it changes the process's settings", "Refuse"},
	{regexp.MustCompile(`^(runtime\.(Caller|Stack)|runtime/debug\.(Print)?Stack)`), "it reads its own stack", "Refuse"},
	{regexp.MustCompile(`^time\.AfterFunc`), "it sets a timer", "Refuse"},
	{regexp.MustCompile(`^(time\.(NewTimer|NewTicker|Tick)$|context\.With(Timeout|Deadline))`), "it sets a timer", "Unknown"},
	{regexp.MustCompile(`^(os\.(Args|Stdin|Environ|ExpandEnv)|fmt\.Scan(f|ln)?)$`),
		"it reads the process's arguments, input or environment", "Unknown"},
	{regexp.MustCompile(`^(os\.(L?[cC]hown|Chtimes)|syscall\.[A-Z][a-z]+$|C\.)`), "it calls the system directly", "Unknown"},
	{regexp.MustCompile(`^(flag\.(Parse|Set|Var|\w+Var|Arg\w*|Bool|Int|String|Duration|CommandLine)|net/http\.Handle(Func)?|` +
		`expvar\.\w+|database/sql\.Register|runtime\.(SetFinalizer|GOMAXPROCS))$`), "it uses the state of a standard package", "Unknown"},
}

// guardFor returns the hook to put before a statement with an effect that cannot be seen, or "".
func (p *project) guardFor(statement ast.Stmt) (hook string) {
	ast.Inspect(statement, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			return false
		case *ast.SelectorExpr:
			from, name := p.foreign(n)
			for _, effect := range unseen {
				if from != "" && effect.names.MatchString(from+"."+name) && !strings.Contains(hook, "Refuse") {
					hook = fmt.Sprintf("pawlprobe.%s(%q);", effect.hook, effect.why)
				}
			}
		}
		return true
	})
	if from := p.changesForeignState(statement); hook == "" && from != "" {
		return fmt.Sprintf("pawlprobe.Unknown(%q);", "it may change the state of package "+from)
	}
	return hook
}

// changesForeignState returns the package whose variable a statement sets, or that it calls for no result but an error.
// The standard library's calls are known.
func (p *project) changesForeignState(statement ast.Stmt) string {
	packageOf := func(e ast.Expr) string {
		if imported, ok := p.info.Uses[rootOf(e)].(*types.PkgName); ok && imported.Imported().Scope().Len() == 0 {
			return imported.Imported().Path()
		}
		return ""
	}
	var call ast.Expr
	switch n := statement.(type) {
	case *ast.ExprStmt:
		call = n.X
	case *ast.DeferStmt:
		call = n.Call
	case *ast.GoStmt:
		call = n.Call
	case *ast.IfStmt:
		return p.changesForeignState(n.Init)
	case *ast.AssignStmt:
		if from := packageOf(n.Lhs[0]); from != "" {
			return from
		}
		if id, ok := n.Lhs[0].(*ast.Ident); ok && len(n.Lhs) == 1 && (id.Name == "_" || id.Name == "err") {
			call = n.Rhs[0]
		}
	}
	if from := packageOf(call); !source.IsStandardGo(from) && !strings.HasPrefix(from, "golang.org/x/exp/") && !strings.HasSuffix(from, "/errors") {
		return from
	}
	return ""
}

var makesValue = regexp.MustCompile(`^(errors\.New|fmt\.(Errorf|Sprint\w*)|regexp\.MustCompile|` +
	`(strings|bytes|math|reflect|slices|maps)\.\w+|time\.Duration)$`)

// worksAsItLoads reports a variable whose value comes from a call that may have effects.
func (p *project) worksAsItLoads(d *decl) (works bool) {
	ast.Inspect(d.node, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && d.kind == token.VAR {
			from, name := p.foreign(call.Fun)
			_, builtin := p.info.Uses[rootOf(call.Fun)].(*types.Builtin)
			works = works || !builtin && !p.info.Types[call.Fun].IsType() && !makesValue.MatchString(from+"."+name)
		}
		_, isClosure := n.(*ast.FuncLit)
		return !isClosure
	})
	return works
}

const changedGoroutine = "a changed goroutine"

var coordinating = []string{"Lock", "Unlock", "RLock", "RUnlock", "TryLock", "Wait", "Done", "Do", "Go", "Load", "Store", "CompareAndSwap"}

// coordinationIn lists what a declaration does to get along with other goroutines, and the fields that it touches outside its lock.
func coordinationIn(d *decl) (steps []string) {
	locked, unlocked := token.NoPos, token.NoPos
	deferred := map[ast.Expr]bool{}
	var selectors []*ast.SelectorExpr
	for n := range ast.Preorder(d.node) {
		switch n := n.(type) {
		case *ast.DeferStmt:
			deferred[n.Call.Fun] = true
		case *ast.GoStmt:
			if steps = append(steps, "go"); d.file.changedBetween(n.Pos(), n.End()) {
				steps = append(steps, changedGoroutine)
			}
		case *ast.SelectStmt:
			steps = append(steps, "select")
		case *ast.SelectorExpr:
			name := n.Sel.Name
			if id, _ := n.X.(*ast.Ident); slices.Contains(coordinating, name) || id != nil && id.Name == "atomic" {
				steps = append(steps, name)
			} else {
				selectors = append(selectors, n)
			}
			if strings.HasSuffix(name, "Lock") && locked == token.NoPos {
				locked = n.Pos()
			} else if strings.HasSuffix(name, "Unlock") && !deferred[n] {
				unlocked = n.Pos()
			}
		}
	}
	for _, n := range selectors {
		if n.Pos() < locked || unlocked != token.NoPos && n.Pos() > unlocked {
			steps = addOnce(steps, "unlocked "+n.Sel.Name)
		}
	}
	return steps
}
