"""Writes a live value down as a recipe, without disturbing it."""

from __future__ import annotations

import ast
import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import inspect
import io
import os
import re
import sys
import time
import types
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePath
from typing import Any, Callable

from . import files
from .recipe import HOLE, Node, call, group, kw, lit, name_of

MAX_NODES, MAX_ITEMS, MAX_TEXT, MAX_DEPTH = 400, 40, 4000, 12
# The marks of classes whose objects are made from their fields.
RECORDS = ("__dataclass_fields__", "_fields", "__attrs_attrs__", "model_fields")
STARTED, HOUR = time.time(), 3600


def _steady(seconds: float) -> float:
    """A reading of the clock would differ in every run. It has a fraction, which a time that a test spells out seldom has."""
    away = seconds - STARTED
    return float(files.EPOCH + round(away / HOUR) * HOUR) if abs(away) < 400 * 24 * HOUR and round(seconds, 3) != seconds else seconds


def _moment(v: datetime.datetime) -> list[Any]:
    if v.microsecond % 1000 and 1971 < v.year < 3000 and (steady := _steady(v.timestamp())) != v.timestamp():
        v = v.fromtimestamp(steady, v.tzinfo)
    return [v.year, v.month, v.day, v.hour, v.minute, v.second, v.microsecond, v.tzinfo]


# The arguments that make each of these again.
CONSTRUCTORS: dict[type, Callable[[Any], list[Any]]] = {
    range: lambda v: [v.start, v.stop, v.step] if v.step != 1 else [v.start, v.stop] if v.start else [v.stop],
    slice: lambda v: [v.start, v.stop, v.step],
    complex: lambda v: [v.real, v.imag],
    bytearray: lambda v: [bytes(v)],
    object: lambda _: [],
    collections.deque: lambda v: [list(v)] if v.maxlen is None else [list(v), v.maxlen],
    collections.OrderedDict: lambda v: [dict(v)],
    collections.Counter: lambda v: [dict(v)],
    collections.defaultdict: lambda v: [v.default_factory, dict(v)],
    datetime.date: lambda v: [v.year, v.month, v.day],
    datetime.datetime: _moment,
    datetime.timedelta: lambda v: [v.days, v.seconds, v.microseconds],
    decimal.Decimal: lambda v: [str(v)],
    fractions.Fraction: lambda v: [v.numerator, v.denominator],
    io.StringIO: lambda v: [v.getvalue()],
    io.BytesIO: lambda v: [v.getvalue()],
}


@dataclasses.dataclass
class History:
    """How an object of the project was made, and what has been done to it."""

    value: object
    steps: list[Node]
    roots: set[str]
    public: dict[str, Any] = dataclasses.field(default_factory=dict)  # its attributes after the last step
    busy: bool = True  # one of its methods is running


HISTORIES: dict[int, History] = {}


def public_attributes(value: object) -> dict[str, Any]:
    try:
        return {name: item for name, item in object.__getattribute__(value, "__dict__").items() if not name.startswith("_")}
    except AttributeError:
        return {}


class Encoder:
    def __init__(self, namespace: dict[str, Any] | None = None) -> None:
        self.roots: set[str] = set()  # the files and folders that the values name
        self._namespace = namespace or {}
        self._left, self._open = MAX_NODES, list[int]()

    def arguments(self, function: Any, positional: list[Any], named: dict[str, Any], skip: int = 0) -> list[Node]:
        """Leaves out defaults and names the optional arguments, as a caller would. The first skip are not among those given."""
        parameters = list(signature(function).parameters.values())[skip:]
        fixed = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        positional, named = list(positional), dict(named)
        while (
            len(positional) < len(fixed)
            and fixed[len(positional)].default is inspect.Parameter.empty
            and fixed[len(positional)].name in named
        ):
            positional.append(named.pop(fixed[len(positional)].name))
        while 0 < len(positional) <= len(fixed):
            last = fixed[len(positional) - 1]
            if last.default is last.empty or last.kind == last.POSITIONAL_ONLY:
                break
            named = {last.name: positional.pop(), **named}
        defaults = {p.name: p.default for p in parameters}
        given = {name: value for name, value in named.items() if name not in defaults or defaults[name] is not value}
        return [*map(self.value, positional), *(kw(name, self.value(value)) for name, value in given.items())]

    def value(self, value: Any) -> Node:
        self._left -= 1
        if self._left < 0 or len(self._open) > MAX_DEPTH or id(value) in self._open:
            return HOLE
        self._open.append(id(value))
        try:
            return self._plain(value) or self._named(value) or self._made(value) or self._reduced(value)
        except Exception:  # any object may refuse any question
            return HOLE
        finally:
            self._open.pop()

    def _plain(self, value: Any) -> Node | None:
        kind = type(value)
        if kind in (str, bytes):
            return (kind is str and files.locate(value, self.roots)) or lit(value[:MAX_TEXT])
        if kind is float:
            return lit(_steady(value))
        if value is None or kind in (bool, int):
            return lit(value) if kind is not int or value.bit_length() < 2000 else HOLE
        if kind in (list, tuple):
            return group(kind.__name__, map(self.value, value[:MAX_ITEMS]))
        if kind in (set, frozenset):
            return group(kind.__name__, sorted(map(self.value, islice(value, MAX_ITEMS)), key=repr))
        if kind is dict:
            return group("dict", (group("pair", map(self.value, pair)) for pair in islice(value.items(), MAX_ITEMS)))
        return None

    def _named(self, value: Any) -> Node | None:
        kind = type(value)
        if kind is types.ModuleType:
            return Node("ref", value.__name__ + ":")
        if issubclass(kind, enum.Enum) and name_of(kind) and value.name in kind.__members__:
            return Node("ref", f"{name_of(kind)}.{value.name}")
        if value is datetime.timezone.utc:
            return Node("ref", "datetime:timezone.utc")
        if kind is object:  # a sentinel
            return next((Node("ref", f"{self._namespace['__name__']}:{k}") for k, v in self._namespace.items() if v is value), None)
        if kind.__module__ == "unittest.mock":
            return self._mock(value)
        if not callable(value):
            return None
        if (kind is types.FunctionType and not files.is_source(value.__code__.co_filename, tests=True)) or kind is not types.FunctionType:
            if name_of(value):
                return Node("ref", name_of(value))
        if kind is types.FunctionType or issubclass(kind, type):
            return self._code(value)
        owner = getattr(value, "__self__", getattr(value, "__objclass__", None))
        return None if owner is None else kw(value.__name__, self.value(owner), "attr")

    def _made(self, value: Any) -> Node | None:
        kind, history = type(value), HISTORIES.get(id(value))
        if history:
            self.roots |= history.roots
            return group("object", [*history.steps, *self.puts(history)])
        if kind in CONSTRUCTORS:
            return call(name_of(kind), *map(self.value, CONSTRUCTORS[kind](value)))
        if isinstance(value, PurePath):
            return call("pathlib:Path" if isinstance(value, Path) else name_of(kind), self.value(str(value)))
        if kind is re.Pattern:
            return call("re:compile", lit(value.pattern), *[lit(value.flags)] * (value.flags != re.UNICODE))
        if kind is re.Match:
            return self._match(value)
        if kind is functools.partial:
            return call("functools:partial", *self.arguments(None, [value.func, *value.args], value.keywords))
        if isinstance(value, io.IOBase) and isinstance(name := getattr(value, "name", None), str) and os.path.isfile(name):
            return call("builtins:open", self.value(name), lit(getattr(value, "mode", "r")))
        if any(hasattr(kind, mark) for mark in RECORDS) and all(hasattr(value, name) for name in signature(kind).parameters):
            return group("object", [self.by_fields(value)])
        if kind.__module__ == "_thread":
            return call("threading:RLock" if kind.__name__ == "RLock" else "threading:Lock")
        if isinstance(value, BaseException):
            return group("call", [self.value(kind), *map(self.value, value.args)])
        return self._iterator(value) if isinstance(value, Iterator) and kind.__module__ in ("builtins", "itertools") else None

    def _match(self, value: re.Match[Any]) -> Node:
        """The search that finds it again."""
        for method in ("match", "fullmatch"):
            again = getattr(value.re, method)(value.string, value.start())
            if again and again.regs == value.regs:
                start = [lit(value.start())] * bool(value.start())
                return group("call", [kw(method, self.value(value.re), "attr"), self.value(value.string), *start])
        return HOLE

    def by_fields(self, value: Any) -> Node:
        given = {name: getattr(value, name) for name in signature(type(value)).parameters}
        return group("call", [self.value(type(value)), *self.arguments(type(value), [], given)])

    def puts(self, history: History) -> list[Node]:
        """The attributes that were set from outside."""
        now = {} if history.busy else public_attributes(history.value)
        return [kw(name, self.value(item), "put") for name, item in now.items() if history.public.get(name, HOLE) is not item]

    def _iterator(self, value: Any) -> Node:
        if not type(value).__name__.endswith("iterator") or "callable" in type(value).__name__:
            return Node("hole", "iter")
        make, arguments, *state = value.__reduce__()
        copy = make(*arguments)
        if state and state[0] is not None:
            copy.__setstate__(state[0])
        return group("iter", map(self.value, islice(copy, MAX_ITEMS)))

    def _reduced(self, value: Any) -> Node:
        make, arguments, state, items, pairs = (*value.__reduce_ex__(4), None, None, None)[:5]
        return group("reduced", map(self.value, (make, arguments, state, list(items or ()), list(pairs or ()))))

    def _mock(self, mock: Any) -> Node:
        module = sys.modules["unittest.mock"]
        settings = {name: item for name, item in public_attributes(mock).items() if name != "method_calls"}
        settings.update({name: child for name, child in mock._mock_children.items() if isinstance(child, module.NonCallableMock)})
        if mock._mock_return_value is not module.DEFAULT:
            settings["return_value"] = mock._mock_return_value
        if mock._mock_side_effect is not None:
            settings["side_effect"] = getattr(mock._mock_side_effect, "obj", mock._mock_side_effect)
        kind = "AsyncMock" if isinstance(mock, module.AsyncMockMixin) else "MagicMock"
        return group("mock", (kw(name, self.value(item)) for name, item in sorted(settings.items())), kind)

    def _code(self, value: Any) -> Node:
        """A function or class that has no name to import it by goes by its source."""
        functions = [value] if inspect.isfunction(value) else [f for f in vars(value).values() if inspect.isfunction(f)]
        functions = [getattr(f, "__pawl_watched__", f) for f in functions]
        scope = dict(functions[0].__globals__ if functions else vars(sys.modules[value.__module__]))
        for function in functions:
            scope.update((name, cell.cell_contents) for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()))
        source, names = _definition(
            scope["__file__"], functions[0].__code__ if functions else None, None if value in functions else value.__name__
        )
        return group("code", (kw(name, self.value(scope[name])) for name in names if name in scope), source)


def signature(function: Any) -> inspect.Signature:
    try:
        return _signature(function)
    except (TypeError, ValueError):
        return inspect.Signature()


_signature = functools.lru_cache(maxsize=4096)(inspect.signature)


@functools.cache
def _definitions(path: str) -> list[Any]:
    kinds = (ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    return [node for node in ast.walk(ast.parse(Path(path).read_bytes())) if isinstance(node, kinds)]


@functools.cache
def _definition(path: str, code: types.CodeType | None, class_name: str | None) -> tuple[str, list[str]]:
    """The source of a function, or of the class around it, and the names that it takes from outside."""
    found = [node for node in _definitions(path) if getattr(node, "name", "<lambda>") == (class_name or (code and code.co_name))]
    if code:
        starts = [min(n.lineno for n in [node, *getattr(node, "decorator_list", [])]) for node in found]
        found = [node for node, start in zip(found, starts) if start <= code.co_firstlineno <= node.end_lineno]
    if code and len(found) > 1:  # lambdas on one line
        found.sort(key=lambda node: _likeness(node, code))
    node = ast.parse(ast.unparse(found[-1]).replace("nonlocal ", "global ")).body[0]
    if not class_name and hasattr(node, "decorator_list"):
        node.decorator_list = []
    for inner in ast.walk(node):
        if hasattr(inner, "body") and isinstance(inner.body, list):
            inner.body = [statement for statement in inner.body if not ast.unparse(statement).startswith("__pawl__")]
    own = {inner.arg for inner in ast.walk(node) if isinstance(inner, ast.arg)} | {getattr(node, "name", "")}
    return ast.unparse(node), sorted({inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)} - own)


def _likeness(node: ast.AST, code: types.CodeType) -> int:
    compiled = compile(ast.unparse(node), "", "exec", dont_inherit=True)
    other = next(constant for constant in compiled.co_consts if isinstance(constant, types.CodeType))
    return sum(getattr(other, part) == getattr(code, part) for part in ("co_code", "co_consts", "co_names", "co_varnames"))
