"""Turns what a call left behind into text that is equal just when no caller could tell the difference."""

from __future__ import annotations

import collections
import dis
import enum
import functools
import io
import re
import types
from collections.abc import Iterator
from itertools import islice
from typing import Any

from . import files
from .hooks import HOOKS
from .world import WORLD

MAX_NODES, MAX_DEPTH, MAX_ITEMS = 6000, 30, 100
ATOMS = {type(None), bool, int, str, bytes, complex, range, slice, type(...), type(NotImplemented)}
BY_REPR = {"datetime", "decimal", "fractions", "pathlib", "uuid", "ipaddress", "zoneinfo", "typing", "operator", "array", "re", "time"}
BY_TYPE = {"_thread", "threading", "logging", "_abc", "abc", "weakref", "contextvars", "_contextvars"}
RAISE = dis.opmap["RAISE_VARARGS"]


class Standin:
    """A value that the probe made, and that goes by its label."""

    label = ""


def is_deliberate(error: BaseException) -> bool:
    """Whether the project or a callback raised it, and so chose its words."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if trace is None:
        return True
    code = trace.tb_frame.f_code
    return code.co_code[trace.tb_lasti] == RAISE and (files.is_source(code.co_filename) or code.co_filename == "<callback>")


def attributes(value: Any) -> dict[str, Any]:
    found = dict(getattr(value, "__dict__", None) or {}) if type(value).__dictoffset__ else {}
    for kind in type(value).__mro__:
        if "__slots__" in vars(kind):
            slots = [name for name, slot in vars(kind).items() if isinstance(slot, types.MemberDescriptorType)]
            found.update((name, getattr(value, name)) for name in slots if hasattr(value, name))
    return {name: found[name] for name in sorted(found) if name not in WORLD.hidden}


class Renderer:
    """Renders the values of one trial, and notes which of them are one object."""

    def __init__(self) -> None:
        self.aliases: dict[str, None] = {}
        self.waiting: list[Any] = []  # iterators that were met, and not read
        self.functions: list[Any] = []  # changed closures that were met, and not called
        self.floats: list[float] = []
        self.cut = False
        self._first: dict[int, tuple[str, Any]] = {}
        self._open: set[int] = set()
        self._left = MAX_NODES
        self._name = ""

    def forget_arguments(self) -> None:
        """They are about to be met again."""
        self._first = {number: first for number, first in self._first.items() if first[0].endswith("result")}

    def named(self, name: str, value: Any) -> str:
        self._name = name
        return self.text(value)

    def text(self, value: Any) -> str:
        kind = type(value)
        if kind in ATOMS:
            return hex(value) if kind is int and value.bit_length() > 4000 else repr(value)
        if kind is float:  # the order of a sum may change the last bits
            self.floats.append(value + 0.0)
            return repr(float(f"{value:.12g}") + 0.0)
        self._left -= 1
        if id(value) in self._open:
            return "..."
        if self._left < 0 or len(self._open) > MAX_DEPTH:
            self.cut = True
            return "..."
        self._open.add(id(value))
        try:
            return self._collection(value) or self._code(value) or self._object(value)
        finally:
            self._open.discard(id(value))

    def items(self, values: Any) -> str:
        return ", ".join(map(self.text, values))

    def drain(self, iterator: Any) -> str:
        shown = []
        try:
            for item in islice(iterator, MAX_ITEMS):
                shown.append(self.text(item))
        except MemoryError:
            raise
        except Exception as error:
            shown.append(f"<raises {self.text(error)}>")
        self.cut |= len(shown) >= MAX_ITEMS
        return f"[{', '.join(shown)}]"

    def _meet(self, value: Any) -> None:
        where = self._name if len(self._open) == 1 else f"a part of {self._name}"
        if id(value) in self._first:
            first = self._first[id(value)][0]
            self.aliases[f"{where} and {first} are one object" if where != first else f"{self._name} holds one object twice"] = None
        else:
            self._first[id(value)] = (where, value)

    def _collection(self, value: Any) -> str:
        kind = type(value)
        if issubclass(kind, (list, dict, set, bytearray, collections.deque)):
            self._meet(value)
        if issubclass(kind, (dict, types.MappingProxyType)):
            pairs = dict.items(value) if issubclass(kind, dict) and not issubclass(kind, collections.OrderedDict) else value.items()
            text = "{" + ", ".join(f"{self.text(k)}: {self.text(v)}" for k, v in list(pairs)) + "}"
        elif issubclass(kind, (set, frozenset)):
            text = "{" + ", ".join(sorted(map(self.text, value))) + "}" if value else "set()"
        elif issubclass(kind, tuple):
            text = f"({self.items(value)}{',' * (len(value) == 1)})"
        elif issubclass(kind, (list, bytearray, collections.deque, collections.abc.MappingView)):
            text = f"[{self.items(value)}]"
        else:
            return ""
        if kind in (list, dict, set, tuple):
            return text
        settings = {name: getattr(value, name) for name in ("maxlen", "default_factory") if hasattr(kind, name)}
        return f"{kind.__name__}({', '.join([text, *self._fields({**settings, **attributes(value)})])})"

    def _code(self, value: Any) -> str:
        kind = type(value)
        if issubclass(kind, Standin):
            return str(value.label)
        if issubclass(kind, (type, types.ModuleType)):
            return str(value.__name__)
        if _is_changed(value.func if kind is functools.partial else value):
            WORLD.lose("it hands out a function that the probe cannot try in full")
            self.functions.append(value)
            return "<function>"
        if kind is functools.partial:
            return f"partial({self.items([value.func, *value.args])}, {self.text(value.keywords)})"
        if kind in (types.MethodType, types.BuiltinFunctionType, types.MethodWrapperType):
            return f"{self.text(value.__self__)}.{value.__name__}"
        if kind is not types.FunctionType:
            return str(value.__qualname__) if callable(value) and hasattr(value, "__qualname__") and not _is_own(kind) else ""
        if hasattr(value, "__pawl_label__") and not files.is_source(value.__code__.co_filename):
            return str(value.__pawl_label__)
        if "<" not in value.__qualname__ and not value.__closure__:
            return str(value.__qualname__)
        # Code that has not changed is told by its name and what it holds. Changed code answers for itself.
        if any(value.__code__ in _inner_code(function.__code__) for function in HOOKS.functions.values()):
            return "<function>"
        return f"<function holding {self.items(cell.cell_contents for cell in value.__closure__ or () if _is_filled(cell))}>"

    def _fields(self, fields: dict[str, Any]) -> list[str]:
        return [f"{name}={self.text(item)}" for name, item in fields.items()]

    def error(self, error: BaseException) -> str:
        """The runtime's own words are left out: they differ between two ways to make one mistake."""
        is_chosen = is_deliberate(error) or type(error).__module__ != "builtins" or isinstance(error, (KeyError, SystemExit))
        words = [self.items(error.args)] if error.args and is_chosen else []
        own = self._fields(attributes(error))
        cause = f" from {self.text(error.__cause__)}" if error.__suppress_context__ and is_deliberate(error) else ""
        return f"{type(error).__name__}({', '.join(words + own)}){cause}" if words or own or cause else type(error).__name__

    def _object(self, value: Any) -> str:
        kind = type(value)
        home = kind.__module__.partition(".")[0]
        if issubclass(kind, BaseException):
            return self.error(value)
        if issubclass(kind, enum.Enum):
            return f"{kind.__name__}.{value.name or value.value}"
        if kind is re.Match:
            return f"<match {value.span()} {value[0]!r} {value.groups()!r}>"
        if kind is re.Pattern:
            return f"re.compile({value.pattern!r}, {value.flags})"
        if home in BY_REPR:
            return repr(value)
        if home in BY_TYPE or kind is object:
            return f"<{kind.__name__}{' locked' if hasattr(kind, 'locked') and value.locked() else ''}>"
        if kind.__module__ == "unittest.mock" and hasattr(kind, "mock_calls"):
            return f"<mock called as {self.items(map(tuple, value.mock_calls))}>"
        if issubclass(kind, io.IOBase) and not _is_own(kind):
            return self._stream(value)
        self._meet_if_mutable(value)
        if issubclass(kind, Iterator) and not _is_own(kind):
            self.waiting.append(value)
            return "<iterator>"
        return self._state(value)

    def _meet_if_mutable(self, value: Any) -> None:
        if not getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False) and not isinstance(
            value, (str, bytes, int, float)
        ):
            self._meet(value)

    def _stream(self, value: Any) -> str:
        if value.closed:
            return "<closed file>"
        content = self.text(value.getvalue()) if hasattr(value, "getvalue") else self.text(getattr(value, "name", None))
        try:
            return f"<file {content} at {value.tell()}>"
        except OSError:
            return f"<file {content}>"

    def _state(self, value: Any) -> str:
        kind = type(value)
        if kind.__module__.startswith(("asyncio", "_asyncio")):
            return f"<{kind.__name__} {self.items(getattr(value, name, None) for name in ('_queue', '_value', '_locked', '_state'))}>"
        parts = self._fields(attributes(value))
        base = next(base for base in kind.__mro__ if not base.__flags__ & (1 << 9) or ("__new__" in vars(base) and not _is_python(base)))
        if base in ATOMS or base is float:
            parts.insert(0, base.__repr__(value))  # type: ignore[call-arg]
        elif base not in (object, types.SimpleNamespace):  # it has state in C
            try:
                parts.insert(0, self.items(value.__reduce_ex__(4)[1:]) if not hasattr(kind, "hexdigest") else value.hexdigest())
            except Exception:
                WORLD.lose(f"the probe cannot look into a {kind.__name__}")
        return f"{kind.__name__}({', '.join(parts)})"


def _is_changed(value: Any) -> bool:
    """Whether the function on trial made this one."""
    return type(value) is types.FunctionType and value.__code__ in _inner_code(HOOKS.functions[WORLD.number].__code__)


def _is_python(kind: type) -> bool:
    return isinstance(vars(kind)["__new__"], staticmethod)


def _is_own(kind: type) -> bool:
    return kind.__module__ == "tests" or files.is_source(WORLD.file_of(kind.__module__))


def _is_filled(cell: types.CellType) -> bool:
    return cell != types.CellType()


@functools.cache
def _inner_code(code: types.CodeType) -> frozenset[types.CodeType]:
    inner = [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
    return frozenset(inner).union(*map(_inner_code, inner))
