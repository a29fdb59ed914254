"""The inputs that differ from one input in one thing, and that keep to its types."""

from __future__ import annotations

import enum
import inspect
import random
import typing
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import Any

from . import files, texts
from .encode import signature
from .invent import (
    IDENTITY,
    MAPPINGS,
    NONE,
    NUMBERS,
    SHAPES,
    UNKNOWN,
    Inventor,
    evaluate,
    fields_of,
    hints_of,
    is_finite,
    is_typed_dict,
    members,
)
from .recipe import ARGS, ENV, FILES, GLOBALS, SEQUENCES, THEN, Node, Place, call, group, kw, lit, nodes, resolve
from .subject import Subject

# The options for one place, in kinds. All of the first kind are worth trying, and some of each other.
Options = list[list[Node]]
Spot = tuple[Place, Options]
MAX_VARIED, MAX_LENGTH = 4, 300  # items of one collection; of a collection or text that is made longer


class Varier:
    def __init__(self, subject: Subject, inventor: Inventor, seeds: list[Node]) -> None:
        self.subject, self.inventor = subject, inventor
        constants = subject.planned["constants"]
        self.numbers = [c for c in constants if not isinstance(c, str)]
        self.texts = [c for c in constants if isinstance(c, str)]
        self.texts += [text for pattern in subject.planned["patterns"] for text in texts.matching(pattern)]
        self.elsewhere: dict[object, dict[Node, None]] = {}  # what the tests passed, by parameter or method
        for node in (inner for seed in seeds for inner in nodes(seed)):
            if node.tag in ("kw", "step"):
                self.elsewhere.setdefault((node.tag, node.meta), {})[node.kids[0] if node.tag == "kw" else node] = None
            elif node.tag == "args":
                for i, kid in enumerate(node.kids):
                    self.elsewhere.setdefault(i, {})[kid] = None
        self._near: list[Any] = []

    def spots(self, node: Node) -> list[Spot]:
        self._near = list({repr(n.meta): n.meta for n in nodes(node.kids[ARGS]) if n.tag == "lit"}.values())[:12]
        self._near += [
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
                yield where, [self._of_checked_types([parameter.name])]
            seen = self.elsewhere.get(("kw", kid.meta) if named else i if top else None, {})
            optional = parameter is not None and parameter.default is None
            twins = [
                Node("same", j)
                for j in range(i)
                if top and not named and kid.tag in ("list", "dict", "object") and _kind(node.kids[j]) == _kind(kid)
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

    def _of_checked_types(self, names: Iterable[str]) -> list[Node]:
        """Code that asks what type a value has expects each type that it names, and others."""
        asked = dict.fromkeys(text for name in names for text in self.subject.planned["checked"].get(name, ()))
        kinds = [evaluate(text, vars(self.subject.module)) for text in asked]
        return [example for kind in kinds for example in self.inventor.examples(kind)[:1]] + [lit(3), lit("ab"), lit(True), NUMBERS] * bool(
            kinds
        )

    def _added(self, node: Node, end: int, parameter: inspect.Parameter, hint: Any, *, is_next: bool) -> Options:
        """Fills in an argument that the call leaves out."""
        if parameter.kind == parameter.VAR_KEYWORD:
            names = [text for text in self.texts if text.isidentifier() and all(kid.meta != text for kid in node.kids)]
            return [[], [node.having([*node.kids, kw(name, value)]) for name in [*names[:6], "extra"] for value in (lit(1), lit(0), NONE)]]
        seen = list(self.elsewhere.get(("kw", parameter.name), ()))[:3]
        values = seen + ([] if seen and hint is UNKNOWN else self.inventor.for_parameter(parameter, hint)[:6])
        values += [other for value in values[:2] for other in self._options(value, hint)[0][:3]]
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            return [[node.having([*node.kids, kw(parameter.name, value)]) for value in values]]
        if parameter.kind == parameter.VAR_POSITIONAL and not is_next and end:
            values, is_next = [node.kids[end - 1]], all(kid.tag != "kw" for kid in node.kids) or hint is UNKNOWN
        return [[node.having([*node.kids[:end], value, *node.kids[end:]]) for value in values if is_next]]

    def _value(self, node: Node, place: Place, hint: Any) -> Iterator[Spot]:
        yield place, self._options(node, hint)
        if node.tag == "call" and node.kids[0].meta in ("datetime:date", "datetime:datetime"):
            yield from self._moment(node, place)
        elif node.tag == "call":
            # Making a value of another library with other arguments might do anything.
            yield from self._call(node, place, _callee(node), 1) if node.kids[0].meta != "builtins:open" else ()
        elif node.tag == "object":
            yield from self._object(node, place)
        elif node.tag in ("returns", "fails"):
            yield from self._value(node.kids[0], (*place, 0), _result(hint) if node.tag == "returns" else UNKNOWN)
        elif node.tag == "mock":
            yield from (spot for i, kid in enumerate(node.kids) for spot in self._value(kid.kids[0], (*place, i, 0), UNKNOWN))
        elif node.tag in (*SEQUENCES, "dict"):
            for i in sorted({*range(min(len(node.kids), MAX_VARIED - 1)), len(node.kids) - 1} - {-1}):
                inner = _inner(hint, node, i)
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
                near = [n + d for n in self._near + self.numbers if type(n) is int and abs(n - value) < 60 for d in (0, -1, 1)]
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

    def _options(self, node: Node, hint: Any) -> Options:
        typed = [] if members(hint) == [UNKNOWN] else self.inventor.examples(hint)
        if is_finite(hint):
            return [typed]
        options = self._own_options(node, hint) or [[]]
        of_other_types = list({_kind(example): example for example in reversed(typed) if _kind(example) != _kind(node)}.values())
        if node == NONE:
            of_other_types += (
                [zero for example in typed[:2] for zero in self._options(example, UNKNOWN)[0][:2]] if typed[:1] != [NONE] else []
            )
        if node.tag in SEQUENCES:
            shapes = [tag for member in members(hint) for tag in SHAPES.get(typing.get_origin(member) or member, ())]
            of_other_types = [Node(tag, None, node.kids) for tag in shapes] + [other for other in of_other_types if other.tag not in shapes]
        return [of_other_types + options[0], *options[1:], typed]

    def _own_options(self, node: Node, hint: Any) -> Options:
        tag, value = node.tag, node.meta
        if tag == "lit" and isinstance(value, bool):
            return [[lit(not value)]]
        if tag == "lit" and isinstance(value, (int, float)):
            return [[lit(number) for number in kind] for kind in self._numbers(value, floats=float in members(hint))]
        if tag == "bytes" or (tag == "lit" and isinstance(value, str)):
            kinds = texts.variants(value, self.texts)
            kinds.append([near for near in self._near if isinstance(near, str)])
            kinds.append([((value or "a") * n)[: n + d] for n in self._lengths() for d in (-1, 0, 1)])
            return [[Node(tag, text if tag == "lit" else _latin(text)) for text in kind] for kind in kinds]
        if tag in (*SEQUENCES, "dict"):
            return self._collection(node, hint)
        if tag == "path":
            stem, dot, suffix = value.partition(".")
            names = [
                "missing" + dot + suffix,
                "no/such",
                value + ".bak",
                stem,
                f"a b.c{dot}{suffix}",
                "." + value,
                value.upper(),
                value + "/",
            ]
            return [
                [Node("path", name) for name in names[:2]] + [lit(value or ".")],
                [Node("path", name) for name in [*names[2:], f"no/../{value}"]],
            ]
        return self._callback(node, hint)

    def _callback(self, node: Node, hint: Any) -> Options:
        value = _resolved(node.meta) if node.tag == "ref" else None
        if is_finite(type(value)) and value is not None:
            return [self.inventor.examples(type(value))]
        is_function = (node.tag == "code" and not node.meta.startswith(("class", "@"))) or inspect.isroutine(value)
        if not is_function and node.tag not in ("returns", "attr"):
            return []
        is_async = str(node.meta).startswith("async")
        results = [lit(0), lit(1), NONE] if members(_result(hint)) == [UNKNOWN] else self.inventor.examples(_result(hint))[:3]
        others = [group("returns", [result], "async" if is_async else None) for result in results]
        return [
            [group("fails", [node], n) for n in (1, 2)] + others,
            [IDENTITY] * (hint is UNKNOWN and not is_async) + [group("fails", [node], 3)],
        ]

    def _lengths(self) -> list[int]:
        return [n for n in self.numbers + self._near if type(n) is int and 1 < n <= MAX_LENGTH][:8]

    def _numbers(self, value: float, *, floats: bool) -> list[list[float]]:
        near = [n for n in self._near if type(n) in (int, float)]
        kinds: list[list[float]] = [
            [0, 1, -1, value + 1, value - 1, 2],
            [n + d for n in self.numbers for d in (0, -1, 1)],
            [n + d for n in near for d in (0, -1, 1)],
            [-value, value * 2, value // 2, 3, 4, 5, 7, 10, 12, -2, -3, -7, 25, 60, 99, 100, 255, 256, 1000, 12345],
            [n * k for n in self.numbers[:8] for k in (-1, 2)] + [a * b for a in self.numbers[:4] for b in self.numbers[:4]],
            [2**53 + 1, 10**18 + 7] * (self.subject.planned["divides"] and type(value) is int),
        ]
        if not floats and isinstance(value, int):
            return [[int(n) for n in kind] for kind in kinds]
        kinds[0] += [0.5, value + 0.5]
        kinds.append([n + d for n in self.numbers for d in (-0.001, 0.001, -0.5, 0.5)])
        kinds.append([-0.5, 1.5, 2.5, -2.5, 0.1, 2.675, 1.005, 1 / 3, 1e-9, 1234567.891, value + 0.001])
        return [[float(n) if isinstance(value, float) else n for n in kind] for kind in kinds]

    def _collection(self, node: Node, hint: Any) -> Options:
        kids, inner = list(node.kids), _inner(hint, node, 0)
        if any(map(_is_record, members(hint))) and node.tag in ("tuple", "dict"):
            optional = {key for member in members(hint) for key in getattr(member, "__optional_keys__", ())}
            return [[node.having(k for k in kids if k is not kid) for kid in kids if node.tag == "dict" and kid.kids[0].meta in optional]]
        if node.tag == "dict":
            values = [kid.kids[1] for kid in kids[:2]] or self.inventor.examples(inner[1], 1)[:2]
            is_textual = all(isinstance(kid.kids[0].meta, str) for kid in kids) and {UNKNOWN, str} & set(members(inner[0]))
            keys = [lit(text) for text in [*self.texts, *self._near, "a"] if isinstance(text, str)] if is_textual else []
            keys += self._siblings([kid.kids[0] for kid in kids], inner[0])
            fresh = [group("pair", [key, value]) for key in keys for value in values]
        else:
            fresh = self._siblings(kids, inner[0])
        first = [
            [],
            kids[:1],
            kids[::-1],
            kids + kids[:1],
            kids[1:],
            kids[:-1],
            kids + fresh[:1],
            fresh[:3],
            fresh[:1] + kids,
            kids[:2],
            kids[:1] * 2,
        ]
        shapes = [
            first,
            [[*kids, new] for new in fresh] + [[new, *kids] for new in fresh],
            [kids[:i] + kids[i + 1 :] for i in range(len(kids))]
            + [kids[1:] + kids[:1], sorted(kids, key=repr), kids * 2, kids + fresh[:8]],
            [((kids + fresh) * n)[: n + d] for n in [*self._lengths(), 12] for d in (-1, 0, 1)] if node.tag != "dict" else [],
        ]
        options = [[node.having(shape) for shape in kind] for kind in shapes]
        if node.tag == "iter":
            options[0] += [group("fails", [node], n) for n in (1, 2)]
        if node.tag == "dict" and members(inner[1]) == [UNKNOWN]:
            options[0] += [node.having([*kids[:i], kid.having([kid.kids[0], NONE]), *kids[i + 1 :]]) for i, kid in enumerate(kids[:4])]
        elif members(inner[0]) == [UNKNOWN] and node.tag != "dict":
            options[0] += [node.having([NONE, *kids]), node.having([*kids, NONE])]
            others = self._of_checked_types(name for name in self.subject.planned["checked"] if name not in self.subject.parameters)
            options[0] += [node.having([*kids, other]) for other in others]
        return options

    def _siblings(self, kids: list[Node], hint: Any) -> list[Node]:
        """Items that would be at home beside these."""
        typed = self.inventor.examples(hint, 1) if not kids or members(hint) != [UNKNOWN] else []
        like = [other for kid in kids[:1] if kid.tag in ("lit", "bytes") for kind in self._own_options(kid, hint)[:2] for other in kind[:8]]
        return [node for node in dict.fromkeys(typed + like) if node not in kids]

    def _files(self, node: Node) -> Iterator[Spot]:
        folder = node.kids[FILES]
        kids, names = list(folder.kids), {kid.meta for kid in folder.kids}
        for name in sorted({inner.meta.strip("/") for inner in nodes(node.kids[ARGS]) if inner.tag == "path"} - names):
            prefix = name + "/" if name else ""
            more = [[files.a_file(prefix + leaf, b"one\ntwo 2\n")] for leaf in ["new.txt", ".hidden", "sub/deep.txt"]]
            more += [
                [files.a_file(prefix + "x" + text.lstrip("*"), b"one\n")]
                for text in self.texts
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
    return isinstance(node.meta, bool) or node == NONE or (node.tag == "ref" and isinstance(_resolved(node.meta), enum.Enum))


def _linked(file: Node) -> list[Node]:
    folder, slash, name = file.meta.rpartition("/")
    return [Node("file", f"{folder}{slash}real-{name}", file.kids), group("link", [lit(f"real-{name}")], file.meta)]


def _latin(text: str) -> str:
    return text if all(ord(c) < 256 for c in text) else text.encode(errors="replace").decode("latin-1")


def _kind(node: Node) -> object:
    if node.tag in ("object", "call"):
        return _kind(node.kids[0])
    return type(node.meta) if node.tag == "lit" else node.meta if node.tag == "ref" else node.tag


def _resolved(name: str) -> Any:
    try:
        return resolve(name)
    except Exception:
        return None


def _callee(node: Node) -> Any:
    """What a call calls, if it is the project's own. Another library's optional arguments are left alone."""
    found = _resolved(node.kids[0].meta) if node.kids[0].tag == "ref" else None
    return found if found and files.is_source(getattr(inspect.getmodule(found), "__file__", None) or "<none>") else None


def _is_record(hint: Any) -> bool:
    return is_typed_dict(hint) or (typing.get_origin(hint) is tuple and ... not in typing.get_args(hint))


def _result(hint: Any) -> Any:
    result = next((typing.get_args(member)[-1] for member in members(hint) if len(typing.get_args(member)) == 2), UNKNOWN)
    return typing.get_args(result)[-1] if getattr(typing.get_origin(result), "__name__", "") in ("Awaitable", "Coroutine") else result


def _inner(hint: Any, node: Node, index: int) -> list[Any]:
    """The types of an item, or of a key and its value."""
    for member in members(hint):
        origin, arguments = typing.get_origin(member), typing.get_args(member)
        if node.tag == "dict" and is_typed_dict(member) and node.kids:
            return [str, fields_of(member).get(node.kids[index].kids[0].meta, UNKNOWN)]
        if node.tag == "dict" and origin in MAPPINGS and arguments:
            return list(arguments)
        if node.tag != "dict" and (origin in SHAPES or origin is tuple) and arguments:
            return [arguments[min(index, len(arguments) - 1) if _is_record(member) else 0]]
    return [UNKNOWN, UNKNOWN]
