"""Makes values from recipes. Callbacks and iterators among them tell the world what is asked of them."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import importlib
import inspect
from collections.abc import Iterable
from types import CodeType
from typing import Any, Callable

from .recipe import Node, resolve
from .render import Renderer, Standin
from .show import label
from .world import WORLD

COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "pair": tuple,
    "dict": dict,
}


class MissingError(Exception):
    """A recipe names something that this tree lacks."""


class CallbackError(Exception):
    """What a failing callback or iterator raises."""


class OneShot(Standin):
    def __init__(self, items: Iterable[Any], name: str, fails_at: int = 0) -> None:
        self.items, self.label, self.fails_at, self.count = iter(items), name, fails_at, 0

    def __iter__(self) -> OneShot:
        return self

    def __next__(self) -> Any:
        self.count += 1
        if self.count == self.fails_at:
            raise CallbackError(self.label)
        item = next(self.items)
        WORLD.note(f"takes item {self.count} of {self.label}")
        return item


def spy(function: Any, name: str, fails_at: int = 0) -> Any:
    count = 0

    def begin(positional: tuple[Any, ...], named: dict[str, Any]) -> None:
        nonlocal count
        count += 1
        if WORLD.listening:
            renderer = Renderer()
            shown = [*map(renderer.text, positional), *(f"{k}={renderer.text(v)}" for k, v in sorted(named.items()))]
            WORLD.note(f"calls {name}({', '.join(shown)})")
        if count == fails_at:
            raise CallbackError(name)

    def plain(*positional: Any, **named: Any) -> Any:
        begin(positional, named)
        return function(*positional, **named)

    async def slow(*positional: Any, **named: Any) -> Any:
        begin(positional, named)
        own = count
        await asyncio.sleep(0.001 / own)  # later calls end first, if they run side by side
        WORLD.note(f"call {own} of {name} ends")
        return await function(*positional, **named)

    wrapper: Any = functools.wraps(function)(slow if inspect.iscoroutinefunction(function) else plain)
    wrapper.__pawl_label__ = name
    return wrapper


@functools.lru_cache(maxsize=1024)
def _compiled(source: str) -> tuple[CodeType, str]:
    if source.startswith("lambda"):
        return compile(f"made = {source}", "<callback>", "exec", dont_inherit=True), "made"
    code = compile("from __future__ import annotations\n" + source, "<callback>", "exec", dont_inherit=True)
    return code, code.co_names[-1]


class Builder:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.given: list[Any] = []  # the containers that went into making objects
        self._inside = 0
        self._iterators = 0

    def arguments(self, nodes: Iterable[Node]) -> tuple[list[Any], dict[str, Any]]:
        positional: list[Any] = []
        named = {}
        for node in nodes:
            if node.tag == "kw":
                named[node.meta] = self.value(node.kids[0])
            else:
                positional.append(positional[node.meta] if node.tag == "same" else self.value(node))
        return positional, named

    def value(self, node: Node) -> Any:
        if node.tag == "lit":
            return node.meta
        if node.tag not in COLLECTIONS:
            return getattr(self, "_" + node.tag)(node)
        made = COLLECTIONS[node.tag](map(self.value, node.kids))
        if self._inside and node.tag in ("list", "dict", "set"):
            self.given.append(made)
        return made

    def _bytes(self, node: Node) -> Any:
        return node.meta.encode("latin-1")

    def _path(self, node: Node) -> str:
        return f"{self.folder}/{node.meta}" if node.meta else self.folder

    def _ref(self, node: Node) -> Any:
        try:
            return resolve(node.meta)
        except (ImportError, AttributeError) as error:
            raise MissingError(node.meta) from error

    def _iter(self, node: Node, fails_at: int = 0) -> OneShot:
        self._iterators += 1
        return OneShot([self.value(kid) for kid in node.kids], f"iterator {self._iterators}", fails_at)

    def _call(self, node: Node) -> Any:
        positional, named = self.arguments(node.kids[1:])
        made = self.value(node.kids[0])(*positional, **named)
        if made is None and node.kids[0].tag == "attr" and node.kids[0].meta in ("match", "fullmatch"):
            raise ValueError("the text no longer matches")
        return made

    def _attr(self, node: Node) -> Any:
        found = getattr(self.value(node.kids[0]), node.meta)
        return found if node.kids[0].tag == "ref" else spy(found, label(node))

    def _object(self, node: Node) -> Any:
        self._inside += 1
        made = self.value(node.kids[0])
        for step in node.kids[1:]:
            positional, named = self.arguments(step.kids)
            if step.tag == "put":
                setattr(made, step.meta, positional[0])
            elif inspect.iscoroutine(result := getattr(made, step.meta)(*positional, **named)):
                WORLD.wait(result)
        self._inside -= 1
        return made

    def _reduced(self, node: Node) -> Any:
        inside, self._inside = self._inside, -100  # an object's own state is no caller's
        make, arguments, state, items, pairs = map(self.value, node.kids)
        self._inside = inside
        made = make(*arguments)
        if state is not None and hasattr(made, "__setstate__"):
            made.__setstate__(state)
        elif state is not None:
            for part in state if isinstance(state, tuple) else [state]:
                for name, item in (part or {}).items():
                    object.__setattr__(made, name, item)
        for item in items:
            made.append(item)
        for name, item in pairs:
            made[name] = item
        return made

    def _code(self, node: Node, fails_at: int = 0) -> Any:
        code, name = _compiled(node.meta)
        scope = {"__name__": "tests", **self.arguments(node.kids)[1]}
        exec(code, scope)
        return scope[name] if isinstance(scope[name], type) else spy(scope[name], label(node), fails_at)

    def _returns(self, node: Node, fails_at: int = 0) -> Any:
        result = self.value(node.kids[0])

        async def awaited(*_: Any, **__: Any) -> Any:
            return result

        return spy(awaited if node.meta == "async" else lambda *_, **__: result, "callback", fails_at)

    def _fails(self, node: Node) -> Any:
        inner = node.kids[0]
        if inner.tag in ("iter", "code", "returns"):
            return getattr(self, "_" + inner.tag)(inner, node.meta)
        return spy(self.value(inner), label(inner), node.meta)

    def _mock(self, node: Node) -> Any:
        mock = getattr(importlib.import_module("unittest.mock"), node.meta)()
        for name, item in self.arguments(node.kids)[1].items():
            with contextlib.suppress(AttributeError):
                setattr(mock, name, item)
        return mock
