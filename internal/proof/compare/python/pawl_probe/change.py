"""Decides, for one changed file, which functions to probe and for which lines they answer."""

from __future__ import annotations

import ast
import builtins
from dataclasses import dataclass, field
from functools import cached_property

from .outline import IMPORTS, KINDS, Outline, Unit, assigned, bindings, is_private, is_text, last_name, span, uses, walk
from .project import Project, stem

# Calls that make a value and do nothing else.
INERT = {"compile", "frozenset", "set", "dict", "list", "tuple", "object", "range", "TypeVar", "getLogger", "timedelta", "Decimal"}
INERT |= {"MappingProxyType", "maketrans", "itemgetter", "attrgetter", "split", "join", "float", "len", "Struct", "items"}
# Decorators that neither read annotations nor hand the function to others.
PLAIN = {*KINDS, "contextmanager", "asynccontextmanager", "lru_cache", "cache", "abstractmethod", "wraps", "override", "final"}
# With one of these, code can get at a name that it does not spell.
BY_NAME = {"eval", "exec", "globals", "vars", "locals"}
# The key of what a module does as it loads.
TOP_LEVEL = "<module>"


@dataclass
class Reach:
    """The functions through which a change to one name shows."""

    functions: set[str] = field(default_factory=set)
    through: set[str] = field(default_factory=set)  # the name, and the helpers and tables on the way
    whole: bool = True  # whether it can show nowhere else


@dataclass
class Region:
    side: int
    first: int
    last: int
    functions: set[str]


class Change:
    """Both versions of a file. Functions go by their keys in Outline.units."""

    def __init__(self, path: str, sources: list[bytes], wanted: list[list[int]], project: Project) -> None:
        self.path, self.sources, self.wanted, self.project = path, sources, wanted, project
        self.sides = self.old, self.new = Outline(sources[0]), Outline(sources[1])
        self.paired = {key for key, unit in self.new.units.items() if self._is_paired(key, unit)}
        self.probed: dict[str, set[str]] = {}  # each with the changed names that it answers for
        self.regions: list[Region] = []
        self.bearings: list[Region] = []  # lines whose change may show in other places too
        for side, outline in enumerate(self.sides):
            self._add_units(side, outline)
            self._add_statements(side, outline)
            self._add_gaps(side, outline)
        for key in sorted(self.probed):
            self._add_own_lines(key)

    def _is_paired(self, key: str, unit: Unit) -> bool:
        return key in self.old.units and self.old.units[key].shape == unit.shape and not self._is_test(unit)

    def _is_test(self, unit: Unit) -> bool:
        steers = unit.node.name.startswith(("test", "setUp", "tearDown", "setup", "teardown", "pytest_"))
        return self.path in self.project.tests and (steers or "fixture" in map(last_name, unit.node.decorator_list))

    def _wants(self, side: int, node: ast.stmt) -> bool:
        first, last = span(node)
        return any(s == side and start <= last and first <= end for s, start, end in self.wanted)

    def _add_units(self, side: int, outline: Outline) -> None:
        for key, unit in outline.units.items():
            if not self._wants(side, unit.node) or self._is_test(unit):
                continue
            if key in self.paired:
                self.probed.setdefault(key, set())
            else:
                self._answer(side, unit.node, [self._reach(unit.handle)], sound=_is_plain(unit))

    def _add_statements(self, side: int, outline: Outline) -> None:
        body = outline.tree.body
        for node in body:
            if not isinstance(node, (*IMPORTS, ast.Assign, ast.AnnAssign)) or not self._wants(side, node):
                continue
            alone = not any(other is not node and other.lineno <= span(node)[1] and node.lineno <= span(other)[1] for other in body)
            if assigned(node):
                self._answer(side, node, [self._reach(assigned(node))], sound=alone and _is_inert(node))
            elif isinstance(node, IMPORTS):
                reaches = [self._reach(name) for name in bindings(node) if not self._is_idle(name)]
                loads_same = self._loaded(self.old) == self._loaded(self.new) and "*" not in bindings(node)
                quiet = all(self.project.is_quiet(origin) for origin in bindings(node).values()) and "*" not in bindings(node)
                self._answer(side, node, reaches, sound=alone and (quiet or loads_same))

    def _add_gaps(self, side: int, outline: Outline) -> None:
        """Blank lines and comments between definitions do nothing."""
        simple = [node for node, _ in outline.loose if not hasattr(node, "body")] + [unit.node for unit in outline.units.values()]
        taken = {line for first, last in map(span, simple) for line in range(first, last + 1)}
        for number, line in enumerate(outline.lines, 1):
            if number not in taken and (not line.strip() or (number > 2 and line.lstrip().startswith(b"#"))):
                self.regions.append(Region(side, number, number, set()))

    def _add_own_lines(self, key: str) -> None:
        units = [outline.units[key] for outline in self.sides]
        decorators = [[ast.dump(d) for d in unit.node.decorator_list] for unit in units]
        signatures = [(ast.dump(unit.node.args), unit.node.returns and ast.dump(unit.node.returns)) for unit in units]
        same_head = decorators[0] == decorators[1] and (signatures[0] == signatures[1] or _is_plain(units[1]))
        for side, unit in enumerate(units):
            first, last = span(unit.node)
            if not same_head:
                start = unit.node.body[0]
                first = span(start)[0] + bool(self.sides[side].lines[start.lineno - 1][: start.col_offset].strip())
            self.regions.append(Region(side, first, last, {key}))

    def _answer(self, side: int, node: ast.stmt, reaches: list[Reach], *, sound: bool) -> None:
        for reach in reaches:
            for key in reach.functions:
                self.probed.setdefault(key, set()).update(reach.through)
        functions = {key for reach in reaches for key in reach.functions}
        if sound and all(reach.whole and reach.functions for reach in reaches):
            self.regions.append(Region(side, *span(node), functions or ({TOP_LEVEL} if self._shows_in_loading else set())))
        else:
            self.bearings.append(Region(side, *span(node), functions))

    @cached_property
    def _shows_in_loading(self) -> bool:
        """Whether loading the module is safe, and shows all that its other imports could change."""
        is_script = any(isinstance(s, (ast.For, ast.While, ast.With, ast.Expr)) and not is_text(s) for s in self.new.tree.body)
        old, new = (outline.imports for outline in self.sides)
        dropped = [origin for _, origin in old - new]
        # Settings, fixtures and entry points are looked up by name, from outside Python's imports.
        may_be_used = not all(map(self.project.is_quiet, dropped)) or self.project.takes_all(self.path) or BY_NAME & self.new.names
        return not is_script and not (dropped and may_be_used)

    def _loaded(self, outline: Outline) -> list[str]:
        """The modules that may do work as they load, in order. What is taken from a package may be a module too."""
        origins = [origin for node in outline.tree.body for origin in bindings(node).values() if not self.project.is_quiet(origin)]
        modules = set(map(stem, self.project.paths))
        return list(dict.fromkeys(o if o.partition(":")[2] in modules else o.partition(":")[0] for o in origins))

    def _is_idle(self, name: str) -> bool:
        """Whether an imported name is as it was, or comes or goes with the only code that uses it."""
        before, after = (outline.definitions.get(name) for outline in self.sides)
        if before is None:
            return name not in self.old.names or (not hasattr(builtins, name) and "*" not in self.old.definitions)
        if after is None:
            exported = self.path.endswith("__init__.py") and not all(map(self.project.is_quiet, before))
            return name not in self.new.names and not exported and not self.project.takes(self.path, name)
        in_use = any(name in uses(outline.tree) for outline in self.sides)
        is_type = all(origin.startswith(("typing:", "collections.abc:")) for origin in before + after)
        return before == after or (is_type and not in_use)

    def _is_hidden(self, name: str) -> bool:
        """Whether only this file can know of a name."""
        definitions = self.old.definitions.get(name)
        is_new = definitions is None and not name.startswith((".", "__"))
        is_import = any(name in bindings(node) for node in self.old.tree.body) and not self.path.endswith("__init__.py")
        return (is_private(name) or is_new or is_import) and not self.project.takes(self.path, name)

    def _reach(self, start: str) -> Reach:
        reach, queue = Reach(), [start]
        while queue:
            name = queue.pop()
            if name in reach.through:
                continue
            reach.through.add(name)
            reach.whole &= self._is_hidden(name)
            for outline in self.sides:
                for key, unit in outline.units.items():
                    if name in unit.uses and key in self.paired:
                        reach.functions.add(key)
                    elif name in unit.uses:
                        reach.whole &= not self._is_test(unit) and _is_plain(unit)
                        queue.append(unit.handle)
                for node, used in outline.loose:
                    if name.lstrip(".") in used or name in used:
                        is_table = bool(assigned(node)) and node in outline.tree.body and _is_inert(node)
                        reach.whole &= is_table
                        queue += [assigned(node)] * bool(assigned(node))
        return reach

    def callers(self, key: str) -> set[str]:
        """The words by which a test can get to a function: its name, its class, and their users in this file."""
        found: set[str] = set()
        queue = [self.old.units[key]]
        while queue:
            unit = queue.pop()
            if unit.name not in found:
                found.add(unit.name)
                queue += [other for other in self.old.units.values() if {unit.handle, unit.owner} & other.uses]
        return {name.partition(".")[0] for name in found} | {self.old.units[key].node.name.strip("_")}


def _is_plain(unit: Unit) -> bool:
    return all(last_name(decorator) in PLAIN for decorator in unit.node.decorator_list)


def _is_inert(node: ast.stmt) -> bool:
    lambdas = {inner for outer in walk(node) if isinstance(outer, ast.Lambda) for inner in walk(outer.body)}
    return all(last_name(inner) in INERT for inner in walk(node) if isinstance(inner, ast.Call) and inner not in lambdas)
