"""The inputs that differ from one input in one thing, and that keep to its types."""

from __future__ import annotations

import enum
import inspect
import random
import typing
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import Any

from . import files
from .encode import signature
from .invent import (
    NONE,
    UNKNOWN,
    Inventor,
    hints_of,
    is_typed_dict,
    members,
)
from .recipe import ARGS, ENV, FILES, GLOBALS, SEQUENCES, THEN, Node, Place, call, group, kw, lit, nodes
from .subject import Subject
from .values import Options, Values, item_types, kind_of, resolved, result_type

Spot = tuple[Place, Options]
MAX_VARIED = 4  # items of one collection


class Varier:
    def __init__(self, subject: Subject, inventor: Inventor, seeds: list[Node]) -> None:
        self.subject, self.inventor, self.values = subject, inventor, Values(subject, inventor)
        self.elsewhere: dict[object, dict[Node, None]] = {}  # what the tests passed, by parameter or method
        for node in (inner for seed in seeds for inner in nodes(seed)):
            if node.tag in ("kw", "step"):
                self.elsewhere.setdefault((node.tag, node.meta), {})[node.kids[0] if node.tag == "kw" else node] = None
            elif node.tag == "args":
                for i, kid in enumerate(node.kids):
                    self.elsewhere.setdefault(i, {})[kid] = None

    def spots(self, node: Node) -> list[Spot]:
        self.values.near = list({repr(n.meta): n.meta for n in nodes(node.kids[ARGS]) if n.tag == "lit"}.values())[:12]
        self.values.near += [
            len(n.kids) or len(n.meta or "")
            for n in node.kids[ARGS].kids
            if n.tag in SEQUENCES or (isinstance(n.meta, str) and n.tag == "lit")
        ]
        skip = int(self.subject.signed is not self.subject.function)
        found = list(self._call(node.kids[ARGS], (ARGS,), self.subject.signed, skip, top=True))
        found += self._files(node)
        if self.subject.function.__name__ in ("__exit__", "__aexit__"):
            errors = [(Node("ref", name), call(name, lit("bad")), NONE) for name in ("builtins:ValueError", "builtins:KeyboardInterrupt")]
            found.append(((ARGS,), [[group("args", [node.kids[ARGS].kids[0], *details]) for details in [*errors, [NONE] * 3]]]))
        env = node.kids[ENV]
        for name in self.subject.planned["environment"]:
            others = [kid for kid in env.kids if kid.meta != name]
            found.append(((ENV,), [[env.having([*others, kw(name, lit(v))]) for v in ("", "1", "0", "x")], [env.having(others)]]))
        for part in (ENV, GLOBALS):
            for i, kid in enumerate(node.kids[part].kids):
                found += self._value(kid.kids[0], (part, i, 0), UNKNOWN)
        for i, later in enumerate(node.kids[THEN].kids):
            found += self._call(later, (THEN, i), None, 0)
        return [(place, options) for place, options in found if any(options)]

    def _call(self, node: Node, place: Place, function: Any, start: int, *, top: bool = False, skip: int = 0) -> Iterator[Spot]:
        """Varies the arguments, which are the kids from start on."""
        parameters, hints = list(signature(function).parameters.values())[skip:], hints_of(function)
        fixed = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        rest = next((p for p in parameters if p.kind == p.VAR_POSITIONAL), None)
        by_name = {p.name: p for p in parameters}
        count = sum(kid.tag != "kw" for kid in node.kids[start:])
        for i, kid in enumerate(node.kids[start:], start):
            named = kid.tag == "kw"
            parameter = by_name.get(kid.meta) if named else fixed[i - start] if i - start < len(fixed) else rest
            hint = hints[parameter.name] if parameter else UNKNOWN
            value, where = (kid.kids[0], (*place, i, 0)) if named else (kid, (*place, i))
            if top and i == 0 and self.subject.kind in ("class", "constructor"):
                continue
            yield from self._value(value, where, hint)
            if top and parameter and members(hint) == [UNKNOWN]:
                yield where, [self.values.of_checked_types([parameter.name])]
            seen = self.elsewhere.get(("kw", kid.meta) if named else i if top else None, {})
            optional = parameter is not None and parameter.default is None
            twins = [
                Node("same", j)
                for j in range(i)
                if top and not named and kid.tag in ("list", "dict", "object") and kind_of(node.kids[j]) == kind_of(kid)
            ]
            yield where, [[NONE] * optional + twins[:1], [other for other in seen if other.tag != "kw"][:20]]
            if (named and (not parameter or parameter.default is not parameter.empty)) or (not named and parameter is rest and rest):
                yield place, [[node.having(node.kids[:i] + node.kids[i + 1 :])]]
        given = {p.name for p in fixed[:count]} | {kid.meta for kid in node.kids if kid.tag == "kw"}
        for parameter in parameters:
            if parameter.name not in given:
                yield (
                    place,
                    self._added(node, start + count, parameter, hints[parameter.name], is_next=parameter in [*fixed, rest][count:][:1]),
                )

    def _added(self, node: Node, end: int, parameter: inspect.Parameter, hint: Any, *, is_next: bool) -> Options:
        """Fills in an argument that the call leaves out."""
        if parameter.kind == parameter.VAR_KEYWORD:
            names = [text for text in self.values.texts if text.isidentifier() and all(kid.meta != text for kid in node.kids)]
            return [[], [node.having([*node.kids, kw(name, value)]) for name in [*names[:6], "extra"] for value in (lit(1), lit(0), NONE)]]
        seen = list(self.elsewhere.get(("kw", parameter.name), ()))[:3]
        values = seen + ([] if seen and hint is UNKNOWN else self.inventor.for_parameter(parameter, hint)[:6])
        values += [other for value in values[:2] for other in self.values.options(value, hint)[0][:3]]
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            return [[node.having([*node.kids, kw(parameter.name, value)]) for value in values]]
        if parameter.kind == parameter.VAR_POSITIONAL and not is_next and end:
            values, is_next = [node.kids[end - 1]], all(kid.tag != "kw" for kid in node.kids) or hint is UNKNOWN
        return [[node.having([*node.kids[:end], value, *node.kids[end:]]) for value in values if is_next]]

    def _value(self, node: Node, place: Place, hint: Any) -> Iterator[Spot]:
        yield place, self.values.options(node, hint)
        if node.tag == "call" and node.kids[0].meta in ("datetime:date", "datetime:datetime"):
            yield from self._moment(node, place)
        elif node.tag == "call":
            # Making a value of another library with other arguments might do anything.
            yield from self._call(node, place, _callee(node), 1) if node.kids[0].meta != "builtins:open" else ()
        elif node.tag == "object":
            yield from self._object(node, place)
        elif node.tag in ("returns", "fails"):
            yield from self._value(node.kids[0], (*place, 0), result_type(hint) if node.tag == "returns" else UNKNOWN)
        elif node.tag == "mock":
            yield from (spot for i, kid in enumerate(node.kids) for spot in self._value(kid.kids[0], (*place, i, 0), UNKNOWN))
        elif node.tag in (*SEQUENCES, "dict"):
            for i in sorted({*range(min(len(node.kids), MAX_VARIED - 1)), len(node.kids) - 1} - {-1}):
                inner = item_types(hint, node, i)
                if node.tag != "dict":
                    yield from self._value(node.kids[i], (*place, i), inner[0])
                    continue
                if not any(map(is_typed_dict, members(hint))):
                    yield from self._value(node.kids[i].kids[0], (*place, i, 0), inner[0])
                yield from self._value(node.kids[i].kids[1], (*place, i, 1), inner[1])

    def _moment(self, node: Node, place: Place) -> Iterator[Spot]:
        for i, edges in enumerate([(2000, 2100), (1, 2, 12), (1, 28, 29, 31), (0, 12, 23), (0, 59), (0, 59), (0, 500_000)], 1):
            if i < len(node.kids):
                value = node.kids[i].meta
                near = [n + d for n in self.values.near + self.values.numbers if type(n) is int and abs(n - value) < 60 for d in (0, -1, 1)]
                yield (*place, i), [[lit(n) for n in (value + 1, value - 1, *edges)], [lit(n) for n in near]]

    def _object(self, node: Node, place: Place) -> Iterator[Spot]:
        yield from self._call(node.kids[0], (*place, 0), kind := _callee(node.kids[0]), 1)
        for i, step in enumerate(node.kids[1:], 1):
            yield from self._call(step, (*place, i), getattr(kind, step.meta, None) if step.tag == "step" else None, 0, skip=1)
        steps = []
        for name in dir(kind) if place == (ARGS, 0) and len(node.kids) < 12 else ():
            method = inspect.getattr_static(kind, name, None)
            if not name.startswith("_") and inspect.isfunction(method) and files.is_source(method.__code__.co_filename):
                invented = [self.inventor.arguments(method, choice, skip=1) for choice in range(2)]
                seen = list(self.elsewhere.get(("step", name), ()))[:2]
                is_typed = UNKNOWN not in list(hints_of(method).values())[1:]
                steps += seen + [
                    group("step", arguments, name) for arguments in invented if arguments is not None and (is_typed or not seen)
                ]
        longer = [node.having([*node.kids, step]) for step in steps]
        yield place, [[node.having(node.kids[:i] + node.kids[i + 1 :]) for i in range(1, len(node.kids))] + longer[:12], longer[12:]]
        yield (
            place,
            [
                [],
                [node.having([*node.kids, step, step]) for step in steps],
                [node.having([*node.kids, a, b]) for a in steps[:8] for b in steps[:8]],
            ],
        )

    def _files(self, node: Node) -> Iterator[Spot]:
        folder = node.kids[FILES]
        kids, names = list(folder.kids), {kid.meta for kid in folder.kids}
        for name in sorted({inner.meta.strip("/") for inner in nodes(node.kids[ARGS]) if inner.tag == "path"} - names):
            prefix = name + "/" if name else ""
            more = [[files.a_file(prefix + leaf, b"one\ntwo 2\n")] for leaf in ["new.txt", ".hidden", "sub/deep.txt"]]
            more += [
                [files.a_file(prefix + "x" + text.lstrip("*"), b"one\n")]
                for text in self.values.texts
                if text.lstrip("*")[:1] == "." and "/" not in text
            ]
            if name:
                more[:0] = [[files.a_file(name, b"one\ntwo 2\n")], _linked(files.a_file(name, b"one\ntwo 2\n")), [Node("folder", name)]]
            yield (FILES,), [[folder.having(kids + extra) for extra in more[:6]], [folder.having(kids + extra) for extra in more[6:]]]
        for i, kid in enumerate(kids[:6]):
            others = kids[:i] + kids[i + 1 :]
            if kid.tag == "file":
                swaps = [[], _linked(kid), [Node("folder", kid.meta)], [kid, Node("file", kid.meta + ".bak", kid.kids)]]
                yield (FILES,), [[folder.having(others + swap) for swap in swaps]]
                if kid.kids[0].tag == "lit":
                    yield from self._value(kid.kids[0], (FILES, i, 0), UNKNOWN)
                    yield (FILES, i, 0), [[lit(kid.kids[0].meta.encode() + b"\xe9\xff"), lit("\ufeff" + kid.kids[0].meta)]]


def in_order(spots: list[Spot], chance: random.Random) -> Iterator[tuple[Place, Node]]:
    """The first kind of every spot, and then the other kinds in turn."""
    firsts = [[(place, option) for option in options[0]] for place, options in spots]
    others = [[(place, option) for option in chance.sample(kind, len(kind))] for place, options in spots for kind in options[1:]]
    return chain(in_turn(firsts), in_turn(others))


Item = typing.TypeVar("Item")


def in_turn(sources: Iterable[Iterable[Item]]) -> Iterator[Item]:
    return (item for round_ in zip_longest(*sources) for item in round_ if item is not None)


def is_choice(node: Node) -> bool:
    """Whether a value is one of a few."""
    return isinstance(node.meta, bool) or node == NONE or (node.tag == "ref" and isinstance(resolved(node.meta), enum.Enum))


def _linked(file: Node) -> list[Node]:
    folder, slash, name = file.meta.rpartition("/")
    return [Node("file", f"{folder}{slash}real-{name}", file.kids), group("link", [lit(f"real-{name}")], file.meta)]


def _callee(node: Node) -> Any:
    """What a call calls, if it is the project's own. Another library's optional arguments are left alone."""
    found = resolved(node.kids[0].meta) if node.kids[0].tag == "ref" else None
    return found if found and files.is_source(getattr(inspect.getmodule(found), "__file__", None) or "<none>") else None
