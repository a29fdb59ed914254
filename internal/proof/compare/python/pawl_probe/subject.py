"""A probed function as it is loaded, and the way in which a caller reaches it."""

from __future__ import annotations

import inspect
import sys
from typing import Any

from .hooks import HOOKS
from .recipe import Node, name_of


class Subject:
    def __init__(self, number: int, planned: dict[str, Any]) -> None:
        self.number, self.planned = number, planned
        self.name: str = planned["name"]
        self.kind: str = planned["kind"]
        self.function = HOOKS.functions[number]
        self.module = sys.modules[self.function.__module__]
        *path, own = self.name.split(".")
        self.owner: Any = self.module
        for part in path:
            self.owner = getattr(self.owner, part)
        if path and own.startswith("__") and not own.endswith("__"):
            own = f"_{path[-1].lstrip('_')}{own}"
        self.decorated = vars(self.owner).get(own, self.function)
        # Some decorators take other arguments than the function does. Then it is called without them.
        self.bare = False
        self.parameters = list(inspect.signature(self.function).parameters)
        self.signed = self.owner if own == "__post_init__" else self.function

    def first_argument(self) -> Node | None:
        """The class, for a function that takes one first."""
        return Node("ref", name_of(self.owner)) if self.kind in ("class", "constructor") else None

    def call(self, positional: list[Any], named: dict[str, Any]) -> Any:
        if self.kind == "constructor":
            return self._construct(positional[0], positional[1:], named)
        if self.bare:
            return self.function(*positional, **named)
        if self.kind == "function":
            return getattr(self.decorated, "__func__", self.decorated)(*positional, **named)
        first, *rest = positional
        if self.kind in ("setter", "deleter"):
            return self.decorated.__set__(first, *rest) if rest else self.decorated.__delete__(first)
        bound = self.decorated.__get__(None, first) if self.kind == "class" else self.decorated.__get__(first, type(first))
        return bound if self.kind == "getter" else bound(*rest, **named)

    def _construct(self, kind: Any, rest: list[Any], named: dict[str, Any]) -> Any:
        if self.function.__name__ != "__init__" or kind.__init__ is self.decorated:
            return kind(*rest, **named)
        made = kind.__new__(kind)  # a subclass passed these arguments up
        self.decorated(made, *rest, **named)
        return made
