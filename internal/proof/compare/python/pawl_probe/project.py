"""What the rest of the project has to do with a changed file."""

from __future__ import annotations

import ast
import re
import sys
import sysconfig
from functools import cached_property
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath

from .outline import bindings, last_name

NOISY = {"this", "antigravity", "__future__", "readline", "rlcompleter", "site", "__hello__"}


def stem(path: str) -> str:
    name = PurePosixPath(path)
    return name.parent.name if name.stem == "__init__" else name.stem


class Project:
    """The Python files of the new tree, which is the working folder."""

    def __init__(self, paths: list[str], tests: list[str]) -> None:
        self.paths, self.tests = paths, tests

    @cached_property
    def texts(self) -> dict[str, str]:
        return {path: Path(path).read_text("utf-8", "replace") for path in self.paths if Path(path).is_file()}

    @cached_property
    def words(self) -> dict[str, set[str]]:
        return {path: set(re.findall(r"\w+", text)) for path, text in self.texts.items()}

    def is_quiet(self, origin: str) -> bool:
        """Whether an import is of the standard library, and does nothing as it loads."""
        top = re.split(r"[.:]", origin)[0]
        if not top or top in NOISY or f"{top}.py" in self.paths or f"{top}/__init__.py" in self.paths:
            return False
        library = sysconfig.get_path("stdlib")
        return top in sys.builtin_module_names or PathFinder.find_spec(top, [library, f"{library}/lib-dynload"]) is not None

    def takes(self, path: str, name: str) -> bool:
        """Whether another file may use a module's name, or a method if name is ".method"."""
        word = name.lstrip(".")
        others = [other for other, words in self.words.items() if other != path and word in words]
        if word != name:
            return bool(others)
        return any(
            self._imports(other, stem(path), name) for other in others if stem(path) in self.words[other] or "import *" in self.texts[other]
        )

    def takes_all(self, path: str) -> bool:
        """Whether another file may import all of a module's names."""
        star = re.compile(rf"from\s+(\S*\b{re.escape(stem(path))}|\.+)\s+import\s*\*")
        return any(star.search(text) for other, text in self.texts.items() if other != path and "*" in text)

    def _imports(self, path: str, module: str, name: str) -> bool:
        try:
            nodes = list(ast.walk(ast.parse(self.texts[path].lstrip("\ufeff"))))
        except (SyntaxError, ValueError):
            return True
        bound = [item for node in nodes for item in bindings(node).items()]
        aliases = {module} | {alias for alias, origin in bound if re.split(r"[.:]", origin)[-1] == module}
        for _, origin in bound:
            source, _, taken = origin.partition(":")
            if source.rpartition(".")[2] in (module, "") and (taken == name or (taken == "*" and name not in dict(bound))):
                return True
        texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
        attributes = [node for node in nodes if isinstance(node, ast.Attribute) and node.attr == name]
        return any(text == name or f"{module}.{name}" in text for text in texts) or any(last_name(a.value) in aliases for a in attributes)

    def tests_of(self, names: set[str]) -> list[str]:
        """The test files that mention one of the names, or none if all should run."""
        found = [path for path in self.tests if names & self.words.get(path, set())]
        return [] if any(not re.fullmatch(r"test_.*|.*_test", stem(path)) for path in found) else found
