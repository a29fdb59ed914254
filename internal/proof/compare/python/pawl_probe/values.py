"""The values that can stand in for one value."""

from __future__ import annotations

import inspect
import math
import typing
from collections.abc import Iterable
from typing import Any

from . import texts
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
    is_finite,
    is_typed_dict,
    members,
)
from .recipe import SEQUENCES, Node, group, lit, resolve
from .subject import Subject

# The options for one place, in kinds. All of the first kind are worth trying, and some of each other.
Options = list[list[Node]]
MAX_LENGTH = 300  # of a collection or text that is made longer


class Values:
    def __init__(self, subject: Subject, inventor: Inventor) -> None:
        self.subject, self.inventor = subject, inventor
        constants = subject.planned["constants"]
        self.numbers = [c for c in constants if not isinstance(c, str)]
        self.texts = [c for c in constants if isinstance(c, str)]
        self.texts += [text for pattern in subject.planned["patterns"] for text in texts.matching(pattern)]
        self.near: list[Any] = []  # the other values and lengths in the input at hand

    def options(self, node: Node, hint: Any) -> Options:
        typed = [] if members(hint) == [UNKNOWN] else self.inventor.examples(hint)
        if is_finite(hint):
            return [typed]
        options = self._own_options(node, hint) or [[]]
        of_other_types = list({kind_of(example): example for example in reversed(typed) if kind_of(example) != kind_of(node)}.values())
        if node == NONE:
            of_other_types += (
                [zero for example in typed[:2] for zero in self.options(example, UNKNOWN)[0][:2]] if typed[:1] != [NONE] else []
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
            kinds.append([near for near in self.near if isinstance(near, str)])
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
        value = resolved(node.meta) if node.tag == "ref" else None
        if is_finite(type(value)) and value is not None:
            return [self.inventor.examples(type(value))]
        is_function = (node.tag == "code" and not node.meta.startswith(("class", "@"))) or inspect.isroutine(value)
        if not is_function and node.tag not in ("returns", "attr"):
            return []
        is_async = str(node.meta).startswith("async")
        results = [lit(0), lit(1), NONE] if members(result_type(hint)) == [UNKNOWN] else self.inventor.examples(result_type(hint))[:3]
        others = [group("returns", [result], "async" if is_async else None) for result in results]
        return [
            [group("fails", [node], n) for n in (1, 2)] + others,
            [IDENTITY] * (hint is UNKNOWN and not is_async) + [group("fails", [node], 3)],
        ]

    def _lengths(self) -> list[int]:
        return [n for n in self.numbers + self.near if type(n) is int and 1 < n <= MAX_LENGTH][:8]

    def _numbers(self, value: float, *, floats: bool) -> list[list[float]]:
        near = [n for n in self.near if type(n) in (int, float)]
        kinds: list[list[float]] = [
            [0, 1, -1, value + 1, value - 1, 2],
            [n + d for n in self.numbers for d in (0, -1, 1)],
            [n + d for n in near for d in (0, -1, 1)],
            [-value, value * 2, value // 2, 3, 4, 5, 7, 10, 12, -2, -3, -7, 25, 60, 99, 100, 255, 256, 1000, 12345],
            [n * k for n in self.numbers[:8] for k in (-1, 2)] + [a * b for a in self.numbers[:4] for b in self.numbers[:4]],
            [2**53 + 1, 10**18 + 7] * (self.subject.planned["divides"] and type(value) is int),
        ]
        if not floats and isinstance(value, int):
            return [[int(n) for n in kind if math.isfinite(n)] for kind in kinds]
        kinds[0] += [0.5, value + 0.5]
        kinds.append([n + d for n in self.numbers for d in (-0.001, 0.001, -0.5, 0.5)])
        kinds.append([-0.5, 1.5, 2.5, -2.5, 0.1, 2.675, 1.005, 1 / 3, 1e-9, 1234567.891, value + 0.001])
        return [[float(n) if isinstance(value, float) else n for n in kind] for kind in kinds]

    def _collection(self, node: Node, hint: Any) -> Options:
        kids, inner = list(node.kids), item_types(hint, node, 0)
        if any(map(_is_record, members(hint))) and node.tag in ("tuple", "dict"):
            optional = {key for member in members(hint) for key in getattr(member, "__optional_keys__", ())}
            return [[node.having(k for k in kids if k is not kid) for kid in kids if node.tag == "dict" and kid.kids[0].meta in optional]]
        if node.tag == "dict":
            values = [kid.kids[1] for kid in kids[:2]] or self.inventor.examples(inner[1], 1)[:2]
            is_textual = all(isinstance(kid.kids[0].meta, str) for kid in kids) and {UNKNOWN, str} & set(members(inner[0]))
            keys = [lit(text) for text in [*self.texts, *self.near, "a"] if isinstance(text, str)] if is_textual else []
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
            others = self.of_checked_types(name for name in self.subject.planned["checked"] if name not in self.subject.parameters)
            options[0] += [node.having([*kids, other]) for other in others]
        return options

    def _siblings(self, kids: list[Node], hint: Any) -> list[Node]:
        """Items that would be at home beside these."""
        typed = self.inventor.examples(hint, 1) if not kids or members(hint) != [UNKNOWN] else []
        like = [other for kid in kids[:1] if kid.tag in ("lit", "bytes") for kind in self._own_options(kid, hint)[:2] for other in kind[:8]]
        return [node for node in dict.fromkeys(typed + like) if node not in kids]

    def of_checked_types(self, names: Iterable[str]) -> list[Node]:
        """Code that asks what type a value has expects each type that it names, and others."""
        asked = dict.fromkeys(text for name in names for text in self.subject.planned["checked"].get(name, ()))
        kinds = [evaluate(text, vars(self.subject.module)) for text in asked]
        return [example for kind in kinds for example in self.inventor.examples(kind)[:1]] + [lit(3), lit("ab"), lit(True), NUMBERS] * bool(
            kinds
        )


def _latin(text: str) -> str:
    return text if all(ord(c) < 256 for c in text) else text.encode(errors="replace").decode("latin-1")


def kind_of(node: Node) -> object:
    if node.tag in ("object", "call"):
        return kind_of(node.kids[0])
    return type(node.meta) if node.tag == "lit" else node.meta if node.tag == "ref" else node.tag


def resolved(name: str) -> Any:
    try:
        return resolve(name)
    except Exception:
        return None


def _is_record(hint: Any) -> bool:
    return is_typed_dict(hint) or (typing.get_origin(hint) is tuple and ... not in typing.get_args(hint))


def result_type(hint: Any) -> Any:
    result = next((typing.get_args(member)[-1] for member in members(hint) if len(typing.get_args(member)) == 2), UNKNOWN)
    return typing.get_args(result)[-1] if getattr(typing.get_origin(result), "__name__", "") in ("Awaitable", "Coroutine") else result


def item_types(hint: Any, node: Node, index: int) -> list[Any]:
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
