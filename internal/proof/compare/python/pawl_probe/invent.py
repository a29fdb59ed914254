"""Builds values from annotations, and from the objects that the tests made."""

from __future__ import annotations

import collections.abc as abc
import datetime
import decimal
import enum
import inspect
import os
import pathlib
import re
import sys
import types
import typing
from typing import Any

from . import files
from .encode import Encoder, signature
from .recipe import Node, call, group, kw, lit, name_of, resolve
from .world import WORLD

UNKNOWN: Any = Any
NONE = lit(None)
MAX_DEPTH = 4
UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))
A_FILE = Node("path", "data.txt")
IDENTITY = Node("code", "lambda *args, **kwargs: args[0] if args else None")


def _moment(*parts: int) -> Node:
    return call("datetime:datetime", *map(lit, parts))


EXAMPLES: dict[Any, list[Node]] = {
    type(None): [NONE],
    bool: [lit(True), lit(False)],
    int: [lit(3), lit(0), lit(1), lit(10)],
    float: [lit(2.5), lit(0.0), lit(10.0)],
    complex: [call("builtins:complex", lit(1.0), lit(2.0))],
    str: [lit("ab cd"), lit("12"), lit("Xy")],
    bytes: [lit(b"ab cd"), lit(b"12")],
    bytearray: [call("builtins:bytearray", lit(b"ab cd"))],
    range: [call("builtins:range", lit(4))],
    slice: [call("builtins:slice", lit(1), lit(3), NONE)],
    re.Pattern: [call("re:compile", lit("[a-c]+"))],
    pathlib.Path: [call("pathlib:Path", A_FILE), call("pathlib:Path", Node("path", ""))],
    decimal.Decimal: [call("decimal:Decimal", lit("2.50")), call("decimal:Decimal", lit("10"))],
    datetime.date: [call("datetime:date", lit(2024), lit(2), lit(29)), call("datetime:date", lit(2023), lit(12), lit(31))],
    datetime.datetime: [_moment(2024, 2, 29, 13, 30, 5), _moment(2023, 12, 31, 0, 0, 0)],
    datetime.timedelta: [call("datetime:timedelta", lit(1), lit(90), lit(0))],
    typing.TextIO: [call("io:StringIO", lit("one\ntwo 2\n"))],
    typing.BinaryIO: [call("io:BytesIO", lit(b"one\ntwo 2\n"))],
    Exception: [call("builtins:ValueError", lit("bad"))],
    type: [Node("ref", "builtins:int"), Node("ref", "builtins:str")],
}
EXAMPLES |= {os.PathLike: EXAMPLES[pathlib.Path], pathlib.PurePath: EXAMPLES[pathlib.Path], BaseException: EXAMPLES[Exception]}
EXAMPLES[typing.IO] = EXAMPLES[typing.TextIO] + EXAMPLES[typing.BinaryIO]
NUMBERS = group("list", map(lit, (3, 1, 2)))
ANYTHING = [lit(3), lit("ab cd"), NUMBERS, group("list", map(lit, ("b", "a", "cd"))), group("dict", [group("pair", [lit("a"), lit(1)])])]
SHAPES: dict[Any, tuple[str, ...]] = {
    list: ("list",),
    set: ("set",),
    frozenset: ("frozenset",),
    abc.Set: ("set", "frozenset"),
    abc.MutableSet: ("set",),
    abc.MutableSequence: ("list",),
    abc.Sequence: ("list", "tuple"),
    abc.Reversible: ("list", "tuple"),
    abc.Sized: ("list", "tuple"),
    abc.Collection: ("list", "tuple", "set"),
    abc.Container: ("list", "set"),
    abc.Iterable: ("list", "iter", "tuple"),
    abc.Iterator: ("iter",),
    abc.Generator: ("iter",),
}
MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)


def hints_of(function: Any) -> dict[str, Any]:
    """Each annotation that can be evaluated, with the names that are imported for type checkers alone."""
    owners = function.__mro__ if isinstance(function, type) else [function]
    found = {}
    for name, parameter in signature(function).parameters.items():
        hint = parameter.annotation
        for owner in owners if isinstance(hint, (str, typing.ForwardRef)) else ():
            module = sys.modules.get(getattr(owner, "__module__", ""))
            hint = evaluate(hint, vars(module) if module else {}) if isinstance(hint, (str, typing.ForwardRef)) else hint
        found[name] = UNKNOWN if hint is parameter.empty or isinstance(hint, str) else hint
    return found


def evaluate(hint: Any, scope: dict[str, Any]) -> Any:
    text = getattr(hint, "__forward_arg__", hint)
    try:
        return eval(text, {**vars(typing), **vars(abc), "Path": pathlib.Path, "os": os, **Inventor.classes, **scope})
    except Exception:
        parts = re.split(r"\|(?![^\[]*\])", text)  # Python 3.9 cannot evaluate X | Y
        return typing.Union[tuple(evaluate(part.strip(), scope) for part in parts)] if len(parts) > 1 else UNKNOWN


def members(hint: Any) -> list[Any]:
    """The types of which a value may be one."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in UNIONS:
        return [member for argument in arguments for member in members(argument)]
    if origin in (typing.Annotated, typing.Final):
        return members(arguments[0])
    if isinstance(hint, typing.TypeVar):
        return [member for bound in hint.__constraints__ or [hint.__bound__ or UNKNOWN] for member in members(bound)]
    if isinstance(hint, (str, typing.ForwardRef)):
        return [Inventor.classes.get(hint if isinstance(hint, str) else hint.__forward_arg__, UNKNOWN)]
    inner = getattr(hint, "__supertype__", None) or (type(hint).__name__ == "TypeAliasType" and hint.__value__)
    return members(inner) if inner else [type(None) if hint is None else UNKNOWN if hint is object else hint]


def is_finite(hint: Any) -> bool:
    def finite(one: Any) -> bool:
        return one in (bool, type(None)) or typing.get_origin(one) is typing.Literal or isinstance(one, enum.EnumMeta)

    return all(map(finite, members(hint)))


def is_typed_dict(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, dict) and hasattr(hint, "__total__")


def fields_of(kind: type) -> dict[str, Any]:
    scope = vars(sys.modules[kind.__module__])
    return {
        name: evaluate(hint, scope) if isinstance(hint, (str, typing.ForwardRef)) else hint for name, hint in kind.__annotations__.items()
    }


class Inventor:
    classes: typing.ClassVar[dict[str, type]] = {}  # the project's, by their bare names

    def __init__(self, objects: dict[str, list[Node]]) -> None:
        self.objects = objects  # by the name of their class
        self._known: dict[str, list[Node]] = {}

    def examples(self, hint: Any, depth: int = 0) -> list[Node]:
        """Values of a type, the most ordinary first."""
        key = f"{depth} {hint!r}"
        if key not in self._known:
            found = [node for member in members(hint) for node in self._examples(member, depth)] if depth <= MAX_DEPTH else []
            self._known[key] = sorted(found, key=lambda node: node == NONE)
        return self._known[key]

    def _examples(self, hint: Any, depth: int) -> list[Node]:
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if hint is UNKNOWN:
            return [lit(3), lit(1), lit(2)] if depth else ANYTHING
        if origin is typing.Literal or isinstance(hint, enum.EnumMeta):
            return [Encoder().value(value) for value in arguments or hint]
        if origin is type and arguments and name_of(arguments[0]):
            return [Node("ref", name_of(arguments[0]))]
        if not isinstance(origin, type):
            return []
        if origin in EXAMPLES:
            return EXAMPLES[origin]
        if origin is abc.Callable:  # type: ignore[comparison-overlap]
            return self._callbacks(arguments[-1] if arguments else UNKNOWN, depth)
        inner = [self.examples(argument, depth + 1) for argument in arguments if argument is not ...] or [self.examples(UNKNOWN, 1)]
        if origin is tuple and arguments and ... not in arguments:
            return [group("tuple", (options[i % len(options)] for options in inner)) for i in range(3)] if all(inner) else []
        if origin in SHAPES or origin is tuple:
            return [group(tag, items) for items in _selections(inner[0]) for tag in SHAPES.get(origin, ("tuple",))]
        if origin in MAPPINGS:
            keys = inner[0] if arguments else self.examples(str)
            return [group("dict", (group("pair", pair) for pair in zip(keys[:size], inner[-1] * 3))) for size in (3, 1)]
        return self._instances(origin, depth)

    def _callbacks(self, result: Any, depth: int) -> list[Node]:
        if typing.get_origin(result) in (abc.Awaitable, abc.Coroutine):
            return [group("returns", [value], "async") for value in self.examples(typing.get_args(result)[-1], depth + 1)[:2]]
        constant = [group("returns", [value]) for value in self.examples(result, depth + 1)[:3]]
        return [IDENTITY, *constant] if members(result) == [UNKNOWN] else constant

    def _instances(self, kind: type, depth: int) -> list[Node]:
        if is_typed_dict(kind):
            fields = {name: self.examples(hint, depth + 1) for name, hint in fields_of(kind).items()}
            return [group("dict", (group("pair", [lit(k), v[i % len(v)]]) for k, v in fields.items() if v)) for i in range(3)]
        seen = [node for name, nodes in self.objects.items() if _is_kind(name, kind) for node in nodes[:3]][:6]
        made = []
        for one in [kind, *type.__subclasses__(kind)][:4]:
            if name_of(one) and files.is_source(WORLD.file_of(one.__module__)) and not inspect.isabstract(one):
                if not getattr(one, "_is_protocol", False):
                    calls = [self.arguments(one, choice, depth=depth + 1, whole=whole) for whole in (False, True) for choice in range(3)]
                    made += [group("object", [call(name_of(one), *arguments)]) for arguments in calls if arguments is not None]
        return list(dict.fromkeys(seen + made))

    def for_parameter(self, parameter: inspect.Parameter, hint: Any, depth: int = 0) -> list[Node]:
        found = self.examples(hint, depth)
        name = parameter.name.lower()
        if re.search(r"path|file|(^|_)dir|folder", name) and {UNKNOWN, str} & set(members(hint)):
            return [Node("path", "" if re.search("dir|folder", name) else "data.txt"), *found]
        if hint is not UNKNOWN:
            return found
        if parameter.default not in (None, parameter.empty) and (default := Encoder().value(parameter.default)).tag in ("lit", "bytes"):
            return self.examples(type(default.meta) if default.tag == "lit" else bytes)
        if re.search(r"func|^fn?$|callback|pred|^key$|hook|handler|^on_", name):
            return self._callbacks(UNKNOWN, depth)
        like = Inventor.classes.get(name.title().replace("_", ""))
        return (self.examples(like, depth) if like else []) + ANYTHING

    def arguments(self, function: Any, choice: int, skip: int = 0, depth: int = 0, *, whole: bool = False) -> list[Node] | None:
        """One value for each required parameter, and if whole, for the annotated optional ones too. Each choice gives another mix."""
        hints, found = hints_of(function), []
        for i, parameter in enumerate(list(signature(function).parameters.values())[skip:]):
            options = self.for_parameter(parameter, hints[parameter.name], depth)
            if parameter.kind == parameter.VAR_POSITIONAL and options and not depth:
                found += [options[choice % len(options)]] * (choice % 2 + 1)
            is_optional = parameter.default is not parameter.empty
            is_added = whole and options and hints[parameter.name] is not UNKNOWN and parameter.kind != parameter.POSITIONAL_ONLY
            if (is_optional and not is_added) or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            if not options:
                return None
            value = options[(choice + i * (choice // len(options))) % len(options)]
            found.append(kw(parameter.name, value) if is_optional or parameter.kind == parameter.KEYWORD_ONLY else value)
        return found


def _selections(items: list[Node]) -> list[list[Node]]:
    """Some lists of items. They are in one order by length and in another by content, and the last has the fullest items."""
    return [list(chosen) for chosen in dict.fromkeys(map(tuple, (items[:3], items[1::-1], items[:1], items[1:2], items[-3:])))]


def _is_kind(name: str, kind: type) -> bool:
    try:
        return issubclass(resolve(name), kind)
    except Exception:
        return False
