"""Notices what a call changes in the project's modules, classes and defaults, and puts it back."""

from __future__ import annotations

import collections
import contextlib
import sys
import types
from typing import Any

from . import files
from .world import WORLD

CONTAINERS = (dict, list, set, collections.deque, bytearray)
MAX_DEPTH, MAX_SIZE = 4, 5000
ABSENT = object()


class State:
    """The state of one module, and of the project's modules that it draws on."""

    def __init__(self, module: types.ModuleType) -> None:
        self._kept: list[tuple[str, Any, Any, Any]] = []  # a name, the owner, its live content and a copy
        self._caches: list[Any] = []
        self._seen: set[int] = set()
        homes = {
            getattr(v, "__name__" if isinstance(v, types.ModuleType) else "__module__", "") for v in vars(module).values() if _is_code(v)
        }
        for name in [module.__name__, *sorted(map(str, homes - {module.__name__}))]:
            if files.is_source(WORLD.file_of(name)):
                self._keep("", vars(sys.modules[name]), 0)

    def _keep(self, name: str, value: Any, depth: int) -> None:
        kind = type(value)
        if id(value) in self._seen or depth > MAX_DEPTH or kind in (str, int, float, types.ModuleType):
            return
        self._seen.add(id(value))
        if hasattr(kind, "cache_clear"):
            self._caches.append(value)
        elif kind is types.FunctionType:
            self._keep_function(name, value, depth)
        elif kind in (staticmethod, classmethod):
            self._keep(name, value.__func__, depth)
        elif issubclass(kind, type):
            if files.is_source(WORLD.file_of(value.__module__)):
                self._keep_names(name + ".", value, vars(value), depth)
        elif issubclass(kind, dict) and not name:
            self._keep_names("", value, value, depth)
        elif issubclass(kind, (*CONTAINERS, tuple)) and len(value) <= MAX_SIZE:
            if not issubclass(kind, tuple):
                self._kept.append((name, value, value, _copy(value)))
            for item in list(value.values() if isinstance(value, dict) else value):
                self._keep(name + "[…]", item, depth + 1)
        elif kind.__dictoffset__ and files.is_source(WORLD.file_of(kind.__module__)):
            self._keep_names(name + ".", vars(value), vars(value), depth)

    def _keep_function(self, name: str, function: types.FunctionType, depth: int) -> None:
        # These have no name that both sides share. What they retain shows in a second call.
        held = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):
                held.append(cell.cell_contents)
        for item in held:
            self._keep("?" + name, item, depth + 1)

    def _keep_names(self, prefix: str, owner: Any, names: Any, depth: int) -> None:
        self._kept.append((prefix, owner, names, dict(names)))
        for name, item in list(names.items()):
            if name == "__init__" or not name.startswith("__"):
                self._keep(prefix + name, item, depth + 1)

    def changes(self) -> list[tuple[str, Any]]:
        found = []
        for name, _, live, copy in self._changed():
            if name[-1:] in ("", "."):
                names = [k for k in {**copy, **live} if copy.get(k, ABSENT) is not live.get(k, ABSENT) and not k.startswith("__")]
                found += [(name + k, live.get(k)) for k in names if not isinstance(live.get(k), types.ModuleType)]
            else:
                found.append((name, live))
        shared = [change for change in found if change[0][0] != "?" and WORLD.hidden.isdisjoint(change[0].replace("[", ".").split("."))]
        return sorted(shared, key=lambda change: change[0])

    def restore(self) -> None:
        for cache in self._caches:
            cache.cache_clear()
        for _, owner, live, copy in self._changed():
            if isinstance(owner, type):
                for name in [k for k in {**copy, **live} if copy.get(k, ABSENT) is not live.get(k, ABSENT)]:
                    setattr(owner, name, copy[name]) if name in copy else delattr(owner, name)
            else:
                refill(owner, copy)

    def _changed(self) -> list[tuple[str, Any, Any, Any]]:
        try:
            return [kept for kept in self._kept if kept[2] != kept[3]]
        except Exception:  # a value that refuses to be compared has come
            return self._kept


def refill(container: Any, content: Any) -> None:
    container.clear()
    if isinstance(container, dict):
        for name, item in content.items():
            container[name] = item
    else:
        (container.update if isinstance(container, set) else container.extend)(content)


def _copy(value: Any) -> Any:
    return next(kind for kind in (collections.OrderedDict, *CONTAINERS) if isinstance(value, kind))(value)


def _is_code(value: Any) -> bool:
    return issubclass(type(value), (type, types.FunctionType, types.ModuleType))
