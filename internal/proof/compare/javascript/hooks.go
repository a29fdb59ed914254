package javascript

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
)

// hookLoader reaches runtime/capture.cjs from any kind of module, and past the require of a test runner.
// It is old syntax, since the project's own tools must read it.
const hookLoader = `
function __pawl() {
  if (!__pawl.hooks) {
    __pawl.hooks = { call: function () {}, made: function () {} };
    try {
      var file = %s, host = globalThis.process;
      __pawl.hooks = (host.getBuiltinModule ? host.getBuiltinModule("module").createRequire(file) : require)(file);
    } catch (absent) {}
  }
  return __pawl.hooks;
}
`

// withHooks returns a file in which each function of the catalog reports its calls to the module at a path.
func (c *catalog) withHooks(f *file, capture string) string {
	var s splices
	c.addHooks(&s, f.Root)
	quoted, _ := json.Marshal(capture)
	return unchecked(f.path, s.apply(f.Text)) + fmt.Sprintf(hookLoader, quoted)
}

// unchecked keeps a runner that checks types from stopping at the hooks.
func unchecked(name, text string) string {
	if !strings.Contains(path.Ext(name), "ts") {
		return text
	}
	at := 0
	if strings.HasPrefix(text, "#!") {
		at = strings.Index(text, "\n") + 1
	}
	return text[:at] + "// @ts-nocheck\n" + text[at:]
}

func (c *catalog) addHooks(s *splices, n *syntax.Node) {
	if n == nil {
		return
	}
	id, hooked := c.ofCode[n]
	if !hooked {
		for _, kid := range n.Kids {
			c.addHooks(s, kid)
		}
		return
	}
	receiver, arguments, body := "void 0", "arguments", n.Last()
	if c.Callables[id].Class >= 0 {
		receiver = "this"
	}
	if n.Has(syntax.Arrow) {
		arguments = rebuild(&syntax.Node{Kind: syntax.Array, Kids: n.Parameters()})
	}
	call := fmt.Sprintf("__pawl().call(%d, %s, %s)", id, receiver, arguments)
	switch {
	case !body.Is(syntax.Block):
		s.insert(body.Start, "(%s, ", call)
		c.addHooks(s, body)
		s.insert(body.End, ")")
	case c.Callables[id].Role == constructor:
		s.insert(bodyStart(body), ";var __pawlGiven = %s;", call)
		c.addHooks(s, body)
		s.insert(body.End-1, ";__pawl().made(this, __pawlGiven);")
	default:
		s.insert(bodyStart(body), ";%s;", call)
		c.addHooks(s, body)
	}
}

// rebuild writes an expression that puts together again what a pattern took apart.
func rebuild(n *syntax.Node) string {
	var parts []string
	switch {
	case n == nil:
		return "void 0"
	case n.Is(syntax.Name):
		return n.Text
	case n.Is(syntax.Spread), n.Has(syntax.Rest):
		return "..." + rebuild(n.Kids[0])
	case n.Is(syntax.Member):
		key, _ := json.Marshal(n.Text)
		return string(key) + ": " + rebuild(n.Last())
	case !n.Is(syntax.Array) && !n.Is(syntax.Object):
		return rebuild(n.Kids[0])
	}
	for _, kid := range n.Kids {
		parts = append(parts, rebuild(kid))
	}
	if n.Is(syntax.Array) {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
