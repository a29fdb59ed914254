"""Keeps the tests of a large file from running if they cannot lead to a probed function."""

from __future__ import annotations

import ast
import re
from pathlib import Path

from .outline import assigned, bindings, walk

# A smaller file runs whole, since a test may get to a function by way of another module.
MANY_TESTS = 100


def is_large(text: str) -> bool:
    return len(re.findall(r"def test", text)) > MANY_TESTS


def _is_test(node: ast.AST) -> bool:
    return isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name.startswith("test")


def _words(nodes: list[ast.AST]) -> set[str]:
    found: set[str] = set()
    for inner in (inner for node in nodes for inner in walk(node)):
        for field in ("id", "attr", "arg", "value"):
            if isinstance(text := getattr(inner, field, None), str):
                found.update(re.findall(r"\w+", text))
    return found


def idle_tests(tree: ast.Module, names: set[str]) -> list[ast.stmt]:
    """The tests that mention none of the names, nor a helper, fixture or class that does."""
    helpers: list[tuple[str, set[str], set[str]]] = []  # a name, the words in it, and its base classes
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            shared = [inner for inner in ast.iter_child_nodes(node) if not _is_test(inner)]
            helpers.append((node.name, _words(shared), _words([*node.bases])))
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            helpers += [(node.name, _words([node]), set())] * (not _is_test(node))
        elif assigned(node):
            helpers.append((assigned(node), _words([node]), set()))
        helpers += [(alias, {re.split(r"[.:]", origin)[-1]}, set()) for alias, origin in bindings(node).items()]
    leading, inherited = set(names), set[str]()
    while more := [(name, bases) for name, words, bases in helpers if name not in leading and words & leading]:
        leading.update(name for name, _ in more)
        inherited.update(*(bases for _, bases in more))
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef) and node.name not in leading | inherited]
    tests = [node for body in (tree.body, *(outer.body for outer in classes)) for node in body if _is_test(node)]
    return [test for test in tests if not _words([test]) & leading]


def trim(path: str, names: set[str]) -> None:
    """Gives each idle test a name that no runner looks for."""
    content = Path(path).read_bytes()
    lines = content.splitlines(keepends=True)
    for test in idle_tests(ast.parse(content), names):
        lines[test.lineno - 1] = lines[test.lineno - 1].replace(b"def test", b"def _test", 1)
    Path(path).write_bytes(b"".join(lines))
