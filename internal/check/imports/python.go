package imports

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var python = dialect{
	read: readPython, binds: bindsInPython, mentions: pythonMentions, resolve: resolvePython, insertion: pythonInsertion,
	keeps: func(f *file, b binding) bool {
		return path.Base(f.Path) == "__init__.py" || b.module == "__future__" || b.name == "*" || b.item == b.name+" as "+b.name
	},
}

var (
	standardModules = source.Words(`abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 calendar cmath codecs
		collections configparser contextlib contextvars copy csv ctypes dataclasses datetime decimal difflib dis enum errno fnmatch
		fractions functools gc getpass gettext glob graphlib gzip hashlib heapq hmac html http importlib inspect io ipaddress itertools
		json keyword locale logging lzma math mimetypes mmap multiprocessing numbers operator os pathlib pickle pkgutil platform posixpath
		pprint queue random re secrets select shlex shutil signal socket sqlite3 ssl stat statistics string struct subprocess sys sysconfig
		tarfile tempfile textwrap threading time timeit tokenize tomllib traceback types typing unicodedata unittest uuid warnings weakref
		zipfile zlib zoneinfo`)
	// standardNames holds, by module, the names that mean only one thing in the standard library.
	standardNames = map[string]map[string]bool{
		"abc":         source.Words("ABC ABCMeta abstractmethod"),
		"collections": source.Words("ChainMap Counter OrderedDict defaultdict deque namedtuple"),
		"collections.abc": source.Words(`AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Coroutine Generator
			Hashable Iterable Iterator Mapping MutableMapping MutableSequence Sequence Sized`),
		"contextlib":  source.Words("ExitStack asynccontextmanager closing contextmanager nullcontext suppress"),
		"dataclasses": source.Words("asdict dataclass"),
		"datetime":    source.Words("timedelta timezone"),
		"decimal":     source.Words("Decimal"),
		"enum":        source.Words("Enum IntEnum"),
		"fractions":   source.Words("Fraction"),
		"functools":   source.Words("cached_property lru_cache partial reduce singledispatch total_ordering wraps"),
		"io":          source.Words("BytesIO StringIO"),
		"itertools":   source.Words("accumulate chain dropwhile groupby islice pairwise starmap takewhile zip_longest"),
		"operator":    source.Words("attrgetter itemgetter methodcaller"),
		"pathlib":     source.Words("Path PurePath"),
		"types":       source.Words("MappingProxyType ModuleType SimpleNamespace TracebackType"),
		"typing": source.Words(`IO TYPE_CHECKING Annotated Any BinaryIO ClassVar Dict Final Generic List Literal NamedTuple NoReturn
			Optional Protocol Set TextIO Tuple Type TypeVar TypedDict Union cast overload`),
	}
	// pythonBuiltins need no import, whatever a neighbour has put in their place.
	pythonBuiltins = source.Words(`abs all any bin bool bytes callable chr compile complex dict dir divmod enumerate eval exit filter float
		format hash hex id input int iter len list map max min next object open pow print property range repr reversed round set slice
		sorted str sum super tuple type vars zip self cls ConnectionError TimeoutError PermissionError FileNotFoundError Warning`)
	pythonDeclarers = source.Words("def class as global nonlocal")
)

func readPython(s *source.Statement) (statement, bool) {
	tokens, text := s.Tokens, s.File.Text
	read := statement{start: tokens[0].Offset, end: tokens[len(tokens)-1].End}
	keyword := tokens.Index("import")
	if keyword < 0 || keyword == len(tokens)-1 {
		return read, false
	}
	names := tokens[keyword+1:]
	if keyword > 0 {
		if names[0].Is("(") {
			names = names[1:max(len(names)-1, 1)]
		}
		read.items(text, names, binding{module: strings.TrimSpace(text[tokens[0].End:tokens[keyword].Offset]), listed: true})
		return read, len(read.bindings) > 0
	}
	read.items(text, names, binding{})
	for i := range read.bindings {
		b := &read.bindings[i]
		if b.module = strings.Fields(b.item)[0]; b.module == b.item {
			b.name, _, _ = strings.Cut(b.item, ".")
		}
	}
	return read, len(read.bindings) > 0
}

func bindsInPython(s *source.Statement, i int) bool {
	before, after := s.Tokens.At(i-1), s.Tokens.At(i+1)
	switch {
	case before.In(pythonDeclarers), after.Is(":="):
		return true
	case after.Is(".") || after.Is("[") || after.Is("("):
		return false
	case s.Kind == source.Function:
		return depthAt(s.Tokens, i) == 1 && (before.Is("(") || before.Is(",") || before.Is("*") || before.Is("**"))
	case after.Is("="):
		return !before.Is(":") && !before.Is("|") // A keyword argument is no use of the name either.
	}
	// The targets of a loop, a lambda, an unpacking or a pattern.
	for _, t := range slices.Backward(s.Tokens[:i]) {
		if t.Is("for") || t.Is("lambda") || t.Is("case") {
			return true
		}
		if t.Is("in") || t.Is(":") || t.Is("=") {
			return false
		}
	}
	return s.Tokens.Index("=") > i || i == 0 && after.Is(":")
}

func depthAt(tokens source.Tokens, i int) (depth int) {
	for _, t := range tokens[:i] {
		if t.Opens() {
			depth++
		} else if t.Closes() {
			depth--
		}
	}
	return depth
}

// pythonMentions finds __all__, quoted annotations, type comments and doctests.
func pythonMentions(f *file) (texts []string) {
	for _, t := range f.Tokens {
		if t.Kind == source.String && (!strings.Contains(t.Text, " ") || strings.ContainsAny(t.Text, "[|")) {
			texts = append(texts, t.Text)
		}
	}
	for _, c := range f.Comments {
		if strings.Contains(c.Text, "type:") || strings.Contains(c.Text, ">>>") {
			texts = append(texts, c.Text)
		}
	}
	return texts
}

// resolvePython prefers what the neighbours import under that name, and then the standard library.
func resolvePython(f *file, name string, neighbours func() []*file) (binding, bool) {
	if _, star := f.importOf("*"); star || pythonBuiltins[name] || strings.HasPrefix(name, "__") {
		return binding{}, false
	}
	// datetime is a module and a class, and only its use can say which.
	if name == "datetime" {
		if strings.Contains(f.Text, "datetime.date") || strings.Contains(f.Text, "datetime.time") {
			return binding{name: name, module: name, item: name}, true
		}
		return binding{name: name, module: name, item: name, listed: true}, true
	}
	if standardModules[name] && !f.uses[name].bare {
		return binding{name: name, module: name, item: name}, true
	}
	own := strings.TrimSuffix(path.Base(f.Path), ".py")
	if b, ok := agreed(name, neighbours()); ok && !strings.HasSuffix("."+b.module, "."+own) {
		return b, true
	}
	for module, names := range standardNames {
		if names[name] {
			return binding{name: name, module: module, item: name, listed: true}, true
		}
	}
	return binding{}, false
}

// pythonOrder sorts as isort does by default: the standard library first, and in each part "import" before "from".
func pythonOrder(b binding) string {
	top, _, _ := strings.Cut(b.module, ".")
	part, form := "2", "0"
	switch {
	case top == "__future__":
		part = "0"
	case standardModules[top]:
		part = "1"
	case top == "":
		part = "3"
	}
	if b.listed {
		form = "1"
	}
	return part + form + b.module
}

func pythonInsertion(f *file, b binding) (string, int) {
	text := "import " + b.item + "\n"
	if b.listed {
		text = "from " + b.module + " " + text
	}
	leading, code := f.leading()
	if len(leading) == 0 {
		if code != nil && (code.Kind == source.Function || code.Kind == source.Type || code.Kind == source.Attribute) {
			text += "\n"
		}
		return text + "\n", f.above(code)
	}
	order := pythonOrder(b)
	next := slices.IndexFunc(leading, func(s statement) bool { return pythonOrder(s.bindings[0]) > order })
	if next < 0 {
		next = len(leading)
	}
	samePart := func(i int) bool {
		return i >= 0 && i < len(leading) && pythonOrder(leading[i].bindings[0])[0] == order[0]
	}
	switch {
	case samePart(next - 1):
		return text, f.lineEnd(leading[next-1].end)
	case samePart(next):
		return text, f.lineStart(leading[next].start)
	case next == 0:
		return text + "\n", f.lineStart(leading[0].start)
	}
	return "\n" + text, f.lineEnd(leading[next-1].end)
}
