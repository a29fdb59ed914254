"""Loads a module whose imports alone changed, in a process that has loaded nothing else of the project."""

from __future__ import annotations

import os
import sys
from typing import Any

from . import files
from .worker import Json

KEY = "0" * 15 + "1"


def observe(name: str, planned: Json, loaded_before: set[str]) -> list[Json]:
    """Tells what came in with a module, and what the names that both sides import stand for."""
    names = vars(sys.modules[name])
    if os.path.realpath(names.get("__file__") or "") != os.path.realpath(os.path.join(files.Tree.root, planned["path"])):
        return [{"blind": f"another module is named {name} too"}]
    standard = getattr(sys, "stdlib_module_names", ())
    brought = [other for other in sys.modules if other not in loaded_before and other.partition(".")[0] not in standard]
    faint = [{"aspect": f"what {word} stands for", "text": _identify(names.get(word))} for word in planned["imported"]]
    faint.append({"aspect": "the modules that they load", "text": " ".join(brought)})
    return [{"key": KEY, "input": f"import {name}", "faint": faint}, {"exhaustive": True}]


def _identify(value: Any) -> str:
    if type(value) in (type(sys), type, type(observe), type(len)):
        return f"{getattr(value, '__module__', None) or ''} {value.__name__}".strip()
    return f"a {type(value).__name__}"
