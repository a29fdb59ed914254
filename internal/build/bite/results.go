package bite

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// A wrong result keeps its type wherever it can, and is neither null nor empty, so that only a test of the value
// notices it. In Python and JavaScript an object gives way to one of its class whose every answer is wrong.
const (
	wrongText  = `"Zz-not-the-result"`
	pythonSkew = `(lambda w: w(w))(lambda w: lambda v: (lambda s: (not v) if v is True or v is False else 0 if v is None ` +
		`else v + 1 if isinstance(v, (0 .__class__, .0.__class__)) ` +
		`else ` + wrongText + ` if isinstance(v, "".__class__) else b` + wrongText + ` if isinstance(v, b"".__class__) ` +
		`else ([s(x) for x in v + v[:1]] or [0]) if v.__class__ is [].__class__ ` +
		`else ((*[s(x) for x in v],) or (0,)) if v.__class__ is ().__class__ ` +
		`else ({k: s(x) for k, x in v.items()} or {0: 0}) if v.__class__ is {}.__class__ ` +
		`else ().__class__.__class__("Wrong", (), {"__class__": v.__class__, "__getattr__": lambda _, name: s(getattr(v, name)), ` +
		`"__call__": lambda _, *a, **k: s(v(*a, **k)), "__getitem__": lambda _, k: s(v[k]), ` +
		`"__iter__": lambda _: (s(x) for x in v)})())(w(w)))((%s))`
	javaScriptSkew = `((v) => { const skew = (v) => typeof v === "boolean" ? !v : typeof v === "number" ? v + 1 : ` +
		`typeof v === "string" ? ` + wrongText + ` : typeof v === "function" ? (...a) => skew(v(...a)) : ` +
		`Array.isArray(v) ? [...v, v[0]].map(skew) : v instanceof Promise ? v.then(skew) : v == null ? 0 : ` +
		`Object.getPrototypeOf(v) === Object.prototype ? ` +
		`Object.fromEntries([["z", 0], ...Object.entries(v).map(([k, x]) => [k, skew(x)])]) : ` +
		`new Proxy(Object.create(Object.getPrototypeOf(v)), { get: (_, k) => k === Symbol.iterator && v[k] ? ` +
		`function* () { for (const x of v) yield skew(x); } : typeof k === "symbol" ? undefined : k === "constructor" ? v[k] : ` +
		`skew(typeof v[k] === "function" ? v[k].bind(v) : v[k]) }); return skew(v); })(%s)`
	// javaBlank makes an object of the same class with no field set. Its names are unlikely to shadow the project's.
	javaBlank = `new Object() { @SuppressWarnings("all") <Z> Z blank(Z z_) { try { return (Z) (z_ == null ? null : ` +
		`z_ instanceof String ? ` + wrongText + ` : z_ instanceof java.util.Optional ? ((java.util.Optional<Object>) z_).map(this::blank) : ` +
		`z_ instanceof java.util.List ? java.util.Collections.nCopies(((java.util.List<?>) z_).size() + 1, null) : allocate(z_.getClass())); ` +
		`} catch (ReflectiveOperationException e_) { throw new IllegalStateException(e_); } } ` +
		`Object allocate(Class<?> c_) throws ReflectiveOperationException { ` +
		`java.lang.reflect.Field f_ = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe"); f_.setAccessible(true); ` +
		`return f_.getType().getMethod("allocateInstance", Class.class).invoke(f_.get(null), c_); } }.blank(%s)`
)

// A skew is a form that spoils a value of some declared types.
type skew struct {
	declared *regexp.Regexp
	form     string
	aim      aim
}

type skews []skew

// of returns the first that fits a type, or one with no form.
func (s skews) of(declared string) skew {
	for _, one := range s {
		if one.declared.MatchString(declared) {
			return one
		}
	}
	return skew{}
}

func always(form string) func(source.Tokens) skews {
	return func(source.Tokens) skews { return skews{{form: form, aim: result}} }
}

var (
	javaSkews = skews{
		{regexp.MustCompile(`\b[bB]oolean$`), `!(%s)`, result},
		{regexp.MustCompile(`\b(int|Integer|[lL]ong|[dD]ouble|[fF]loat)$`), `(%s) + 1`, result},
		{regexp.MustCompile(`\bBigDecimal$`), `(%s).add(java.math.BigDecimal.ONE)`, result},
		{regexp.MustCompile(`\bString$`), javaBlank, result},
		{regexp.MustCompile(`(\b[A-Z]\w*|>|\])$`), javaBlank, blank},
	}
	// rustSkews spoil the value v.
	rustSkews = skews{
		{regexp.MustCompile(`^String$`), `String::from(` + wrongText + `)`, result},
		{regexp.MustCompile(`^&('\w+ )?str$`), wrongText, result},
		{regexp.MustCompile(`^bool$`), `!v`, result},
		{regexp.MustCompile(`^[iu](\d+|size)$`), `v ^ 1`, result},
		{regexp.MustCompile(`^f\d+$`), `v + 1.0`, result},
		{regexp.MustCompile(``), `Default::default()`, blank},
	}
	rustHolder = regexp.MustCompile(`^(?:\w+::)*(Option|Vec|Result)<([^,]*?)(?:,.*)?>$`)
	rustUnit   = regexp.MustCompile(`^(?:\w+::)*Result(?:$|<\(\))`)
)

// forHead counts a blank as a wrong result where a function is given anything to put in it.
func (s skew) forHead(head source.Tokens, isMethod bool) skew {
	if open := head.Index("("); s.aim == blank && (isMethod || open >= 0 && len(head.Inside(open)) > 0) {
		s.aim = result
	}
	return s
}

func javaSkew(head source.Tokens) skews {
	for i := range head {
		if head.At(i + 1).Is("(") {
			return skews{javaSkews.of(head[:i].Shape()).forHead(head, !head.Has("static"))}
		}
	}
	return nil
}

func rustSkew(head source.Tokens) (all skews) {
	arrow := head.Index("->")
	if arrow < 0 {
		return nil
	}
	declared := head[arrow+1:]
	if end := declared.Index("where", "{"); end >= 0 {
		declared = declared[:end]
	}
	name := declared.Shape()
	if rustUnit.MatchString(name) {
		return skews{{form: `if true { Ok(()) } else { %s }`, aim: effect}}
	}
	s := rustSkews.of(name)
	if match := rustHolder.FindStringSubmatch(name); match != nil {
		form := "v.map(|v| { let _ = &v; %s })"
		if match[1] == "Vec" {
			form = "v.into_iter().map(|v| { let _ = &v; %s }).collect()"
		}
		if match[1] != "Result" {
			all = skews{{form: `if true { Default::default() } else { %s }`, aim: absence}}
		}
		s = rustSkews.of(match[2])
		s.form = fmt.Sprintf(form, s.form)
	}
	s.form = "{ let v: " + strings.ReplaceAll(name, "%", "%%") + " = %s; let _ = &v; " + s.form + " }"
	return append(all, s.forHead(head[max(head.Index("fn"), 0):], false))
}

var (
	constants = source.Words("true false True False")
	nothing   = regexp.MustCompile(`^(?:None|null|undefined|Optional\.empty\(\)|Ok\(\(\)\)|Err\(.*|(?:self|this))$`)
)

// aimOfReturn tells a computed result from a constant, which a test may have no cause to look at,
// and from giving up, which says nothing of the results on other paths.
func aimOfReturn(returned source.Tokens) aim {
	switch {
	case nothing.MatchString(returned.Shape()):
		return condition
	case len(returned) == 1 && (returned[0].IsLiteral() || returned[0].In(constants)):
		return value
	}
	return result
}

// results spoils what a statement returns.
func (f *file) results(s *source.Statement, skewsFor func(head source.Tokens) skews) (all []Break) {
	returned, function := returnedBy(s)
	if returned == nil || skewsFor == nil || aimOfReturn(returned) == condition {
		return nil
	}
	inClosure := f.fresh.Language == source.JavaScript && s.Within(func(around *source.Statement) bool {
		return around != s && around != function && function.Holds(around) && (around.Kind == source.Plain || around.Kind == source.Return)
	})
	for _, skew := range skewsFor(function.Tokens) {
		if skew.aim.isResult() && (inClosure || aimOfReturn(returned) == value) {
			skew.aim = value
		}
		if skew.form != "" {
			what := map[aim]string{absence: "no result", effect: "the call left out"}[skew.aim]
			all = append(all, f.wrap(s, returned, skew.form, skew.aim, cmp.Or(what, "a wrong result")))
		}
	}
	return all
}

// entries has each new Rust function panic as it starts. Its result may be of a type that nothing can
// spoil, and its coverage is often unknown, so this is how one that no test runs is found.
func (f *file) entries(s *source.Statement) []Break {
	if f.fresh.Language != source.Rust || s.Kind != source.Function || len(s.Children) == 0 || s.Tokens.Index("{") < 0 {
		return nil
	}
	at := s.Tokens[s.Tokens.Index("{")].End
	return []Break{f.replace(s.Line, at, at, " if true { panic!(); }", entry, "a panic as it starts")}
}
