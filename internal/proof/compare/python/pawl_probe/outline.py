"""What a module defines, and which names each part of it uses."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Union

Def = Union[ast.FunctionDef, ast.AsyncFunctionDef]
DEFS = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)
BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
ANNOTATIONS = ("annotation", "returns")
KINDS = {
    "staticmethod": "function",
    "classmethod": "class",
    "property": "getter",
    "cached_property": "getter",
    "getter": "getter",
    "setter": "setter",
    "deleter": "deleter",
}
MUTATORS = {"append", "add", "update", "extend", "insert", "setdefault", "pop", "remove", "discard", "clear", "appendleft"}


def walk(node: ast.AST, skip: tuple[str, ...] = ANNOTATIONS) -> Iterator[ast.AST]:
    yield node
    for field, value in ast.iter_fields(node):
        if field not in skip:
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from walk(child, skip)


def blocks(node: ast.AST) -> list[tuple[str, list[ast.stmt]]]:
    return [(field, block) for field in BLOCKS if isinstance(block := getattr(node, field, None), list)]


def head(node: ast.AST) -> list[ast.AST]:
    """The parts of a statement that are neither in its blocks nor annotations."""
    values = [value for field, value in ast.iter_fields(node) if field not in BLOCKS + ANNOTATIONS]
    return [part for value in values for part in (value if isinstance(value, list) else [value]) if isinstance(part, ast.AST)]


def uses(*nodes: ast.AST) -> set[str]:
    """Names that are read, and attributes as ".name". A string may stand for either, as in getattr."""
    found: set[str] = set()
    for node in (inner for outer in nodes for inner in walk(outer)):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            found.add(node.id)
        elif isinstance(node, ast.Global):
            found.update(node.names)
        elif isinstance(node, ast.Attribute):
            found.add("." + node.attr)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
            found.update((node.value, "." + node.value))
    return found


def last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_private(name: str) -> bool:
    return name.lstrip(".").startswith("_") and not name.endswith("__")


def span(node: ast.stmt) -> tuple[int, int]:
    return min(n.lineno for n in [node, *getattr(node, "decorator_list", [])]), node.end_lineno or node.lineno


def assigned(node: ast.AST) -> str:
    """The name that a statement such as `x = 1` binds, or ""."""
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return targets[0].id if len(targets) == 1 and isinstance(targets[0], ast.Name) else ""


def bindings(node: ast.AST) -> dict[str, str]:
    """Where each name that an import binds comes from."""
    if isinstance(node, ast.ImportFrom):
        return {a.asname or a.name: f"{'.' * node.level}{node.module or ''}:{a.name}" for a in node.names}
    if isinstance(node, ast.Import):
        return {a.asname or a.name.partition(".")[0]: a.name for a in node.names}
    return {}


@dataclass
class Unit:
    """A function or method that has a name outside any other function."""

    node: Def
    owner: str

    @property
    def name(self) -> str:
        return f"{self.owner}.{self.node.name}".lstrip(".")

    @property
    def handle(self) -> str:
        """How `uses` reports it."""
        return "." + self.node.name if self.owner else self.node.name

    @cached_property
    def kind(self) -> str:
        if not self.owner:
            return "function"
        if self.node.name in ("__init__", "__new__", "__post_init__"):
            return "constructor"
        return next((KINDS[name] for name in map(last_name, self.node.decorator_list) if name in KINDS), "method")

    @cached_property
    def shape(self) -> object:
        """What callers must know of it."""
        a = self.node.args
        groups: list[Sequence[ast.arg | None]] = [a.posonlyargs, a.args, [a.vararg], a.kwonlyargs, [a.kwarg]]
        return self.kind, [[p.arg for p in group if p] for group in groups]

    @cached_property
    def defaults(self) -> dict[str, str]:
        a = self.node.args
        pairs = [*zip(reversed(a.posonlyargs + a.args), reversed(a.defaults)), *zip(a.kwonlyargs, a.kw_defaults)]
        return {p.arg: ast.dump(value) for p, value in pairs if value}

    @cached_property
    def uses(self) -> set[str]:
        return uses(self.node.args, *self.node.body)


class Outline:
    """One version of a file."""

    def __init__(self, source: bytes) -> None:
        self.tree = ast.parse(source)
        self.lines = source.split(b"\n")
        self.units: dict[str, Unit] = {}
        self.loose: list[tuple[ast.stmt, set[str]]] = []  # what runs as the module loads, and the names it uses
        self._read(self.tree.body, "")

    def _read(self, block: list[ast.stmt], owner: str) -> None:
        for node in block:
            if isinstance(node, DEFS):
                unit = Unit(node, owner)
                key = unit.name
                while key in self.units:  # overloads, setters, and versions for other platforms
                    key += "'"
                self.units[key] = unit
                self.loose.append((node, uses(*node.decorator_list)))
                continue
            self.loose.append((node, uses(*head(node))))
            for _, inner in blocks(node):
                self._read(inner, f"{owner}.{node.name}".lstrip(".") if isinstance(node, ast.ClassDef) else owner)

    @cached_property
    def definitions(self) -> dict[str, list[str]]:
        """Everything that gives each name its value, in a form to compare."""
        found: dict[str, list[str]] = {}
        for node, _ in self.loose:
            for name, origin in bindings(node).items():
                found.setdefault(name, []).append(origin)
            if isinstance(node, (*DEFS, ast.ClassDef)):
                found.setdefault(node.name, []).append("def")
            for part in (inner for outer in head(node) for inner in walk(outer)):
                if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                    found.setdefault(part.id, []).append(" ".join(map(ast.dump, head(node))))
        return found

    @cached_property
    def imports(self) -> set[tuple[str, str]]:
        """Each name that the top level imports, with where it comes from."""
        return {item for node in self.tree.body for item in bindings(node).items()}

    @cached_property
    def variables(self) -> set[str]:
        """The module's names that its functions change."""
        found: set[str] = set()
        for node in (inner for unit in self.units.values() for inner in walk(unit.node)):
            if isinstance(node, ast.Global):
                found.update(node.names)
            elif isinstance(node, (ast.Subscript, ast.Attribute)) and isinstance(node.value, ast.Name):
                if not isinstance(node.ctx, ast.Load) or last_name(node) in MUTATORS:
                    found.add(node.value.id)
        return found & {assigned(node) for node in self.tree.body}

    @cached_property
    def names(self) -> set[str]:
        """Every name that is read anywhere, in annotations too."""
        return uses(self.tree) | {node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name)}

    @cached_property
    def fields(self) -> set[str]:
        return {n.attr for n in walk(self.tree) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
