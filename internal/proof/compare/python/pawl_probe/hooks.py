"""What rewritten code calls, under the name __pawl__. Each hook hands back what it is given."""

from __future__ import annotations

import builtins
import dataclasses
import datetime
import numbers
import sys
from pathlib import PurePath
from typing import Any, Callable

ORDERED = (numbers.Number, str, bytes, tuple, list, set, frozenset, datetime.date, datetime.time, datetime.timedelta, PurePath)


class Overrun(BaseException):
    """A call did more work than it may."""


class Hooks:
    def __init__(self) -> None:
        self.functions: dict[int, Any] = {}  # as they are before any decorator
        self.called: Callable[[int, int, list[Any], dict[str, Any]], None] = lambda *_: None
        self.reset(sys.maxsize)

    def reset(self, fuel: int) -> None:
        self.fuel = fuel
        self.sites: set[int] = set()
        self.callees: set[int] = set()
        self.operands: dict[int, tuple[Any, Any]] = {}  # the first that each comparison met
        self._lefts: dict[tuple[int, int], Any] = {}

    def defined(self, number: int) -> Callable[[Any], Any]:
        def keep(function: Any) -> Any:
            self.functions[number] = function
            return function

        return keep

    def entered(self, number: int) -> None:
        self.callees.add(number)

    def passed(self, site: int, value: Any = None) -> Any:
        self.sites.add(site)
        self.fuel -= 1
        if self.fuel < 0:
            raise Overrun
        return value

    def decided(self, site: int, value: Any) -> bool:
        if value:
            self.sites.add(site)
            return True
        self.sites.add(site + 1)
        return False

    def weighed(self, site: int, value: Any) -> Any:
        """As decided, where the value itself goes on. Asking a foreign object for its truth could have effects."""
        kind = type(value)
        if kind.__module__ in ("builtins", "collections", "decimal", "datetime") or not hasattr(kind, "__bool__"):
            self.sites.add(site if value else site + 1)
        return value

    def left(self, site: int, value: Any) -> Any:
        self._lefts[site, id(sys._getframe(1))] = value
        return value

    def right(self, site: int, value: Any) -> Any:
        other = self._lefts.pop((site, id(sys._getframe(1))), None)
        if site not in self.operands:
            self.operands[site] = (other, value)
        kind = type(value)
        if kind is int or kind is str or isinstance(value, ORDERED) or dataclasses.is_dataclass(value):
            try:
                if type(other) is kind or (isinstance(other, ORDERED) and not isinstance(value, (tuple, list, set, frozenset))):
                    self.sites.add(site + (1 if other == value else 0 if other < value else 2))
            except (TypeError, ValueError, ArithmeticError):
                pass
        return value


HOOKS = Hooks()
vars(builtins)["__pawl__"] = HOOKS
