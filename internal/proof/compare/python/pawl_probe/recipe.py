"""A recipe tells how to make a value, so that both trees can make their own, as often as needed.

| Tag | meta | kids |
|---|---|---|
| lit, bytes | the value; bytes as Latin-1 | |
| list, tuple, set, frozenset, iter | | the items; iter can be read once |
| dict | | pairs, each of a key and a value |
| path | a name in the scratch folder | |
| ref | "module:name" | |
| call | | what to call, then values and kw (meta: its name) |
| object | | a call, then each step (meta: a method; kids as in call) and put (meta: an attribute) |
| attr | its name | the owner |
| reduced | | the parts that __reduce__ gave |
| code | the source of a function or class | a kw for each name that it needs |
| returns, fails | for fails, on which call | the result; the callback or iterator |
| mock | its class | a kw for each thing that was set |
| same | the place of an earlier argument | |
| hole | | nothing: a value that could not be copied |
| input | how the result is used | args, files, env, globals, then |
"""

from __future__ import annotations

import hashlib
import importlib
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple


class Node(NamedTuple):
    tag: str
    meta: Any = None
    kids: tuple[Node, ...] = ()

    def having(self, kids: Iterable[Node]) -> Node:
        return Node(self.tag, self.meta, tuple(kids))


Place = tuple[int, ...]
SEQUENCES = ("list", "tuple", "set", "frozenset", "iter")
ARGS, FILES, ENV, GLOBALS, THEN = range(5)
HOLE = Node("hole")


def lit(value: object) -> Node:
    return Node("bytes", value.decode("latin-1")) if isinstance(value, bytes) else Node("lit", value)


def group(tag: str, kids: Iterable[Node] = (), meta: object = None) -> Node:
    return Node(tag, meta, tuple(kids))


def kw(name: str, value: Node, tag: str = "kw") -> Node:
    return Node(tag, name, (value,))


def call(name: str, *arguments: Node) -> Node:
    return Node("call", None, (Node("ref", name), *arguments))


def an_input(arguments: Iterable[Node], files: Iterable[Node] = (), env: Iterable[Node] = (), variables: Iterable[Node] = ()) -> Node:
    parts = group("args", arguments), group("files", files), group("env", env), group("globals", variables), group("then")
    return Node("input", "", parts)


def load(data: Any) -> Node:
    return Node(data[0], data[1], tuple(map(load, data[2])))


def key(node: Node) -> str:
    return hashlib.sha256(json.dumps(node).encode()).hexdigest()[:16]


def nodes(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (top := stack.pop())
        stack += top.kids


def replace(node: Node, place: Place, new: Node) -> Node:
    if not place:
        return new
    i = place[0]
    return Node(node.tag, node.meta, (*node.kids[:i], replace(node.kids[i], place[1:], new), *node.kids[i + 1 :]))


def resolve(name: str) -> Any:
    module, _, path = name.partition(":")
    found: Any = importlib.import_module(module)
    for part in path.split(".") if path else ():
        found = getattr(found, part)
    return found


def name_of(value: Any) -> str:
    """The name by which resolve finds a class or function, or ""."""
    name = f"{getattr(value, '__module__', None)}:{getattr(value, '__qualname__', '<')}"
    try:
        return name if "<" not in name and not name.startswith(("None:", "__main__:")) and resolve(name) is value else ""
    except (ImportError, AttributeError):
        return ""
