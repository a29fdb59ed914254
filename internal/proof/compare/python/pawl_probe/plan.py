"""Turns a change into the functions to probe, and into the sources that report to the probe. It runs none of the project."""

from __future__ import annotations

import ast
import base64
from collections.abc import Iterable
from typing import Any

from .change import TOP_LEVEL, Change
from .outline import Outline, Unit, assigned, is_private, is_text, last_name, uses, walk
from .project import Project
from .sites import Marker, Site, changed_statements, comparisons, hook, prepend, report_calls
from .trim import is_large

Json = dict[str, Any]
# The driver has loaded the probe already; a test process has not. pawl puts in the path.
PROLOGUE = "__import__('sys').modules.get('pawl_probe') or __import__('runpy').run_path('@PAWL_BOOT@')"
MAX_CONSTANTS = 80


def plan(job: Json) -> Json:
    project, marker = Project(job["paths"], job["tests"]), Marker()
    result: Json = {"functions": [], "regions": [], "bearings": [], "files": [], "skipped": {}, "hidden": []}
    words: set[str] = set()
    for file in job["files"]:
        try:
            change = Change(file["path"], [base64.b64decode(source or "") for source in file["sources"]], file["wanted"], project)
            words.update(word for key in change.probed for word in change.callers(key))
            _add(result, change, marker)
        except (SyntaxError, ValueError, RecursionError) as error:
            result["skipped"][file["path"]] = f"this Python cannot read it: {error}"
    result["tests"], result["all_tests"] = project.tests_of(words), project.tests
    result["words"], result["large"] = sorted(words), [path for path in result["tests"] if is_large(project.texts[path])]
    return result


def _add(result: Json, change: Change, marker: Marker) -> None:
    keys = [key for key in change.new.units if key in change.probed]
    numbers = {key: len(result["functions"]) + i for i, key in enumerate(keys)}
    # Private state that only one side has cannot be set beside the other's.
    lone = (change.old.fields ^ change.new.fields) | (change.old.variables ^ change.new.variables) - _shared(change)
    hidden = sorted(name for name in lone if is_private(name) and not all(name in o.names or "." + name in o.names for o in change.sides))
    statements = {key: _statements(change, key) for key in keys}
    functions = [_describe(change, key, statements[key], hidden) for key in keys]
    if keys:
        sources = [_rewrite(change, side, numbers, marker) for side in (0, 1)]
        capturing = Outline(change.sources[0])
        for key, number in numbers.items():
            report_calls(capturing.units[key].node, number)
        result["files"].append({"path": change.path, "sources": sources, "capturing": _source(capturing)})
    for key, function in zip(keys, functions):
        needs: list[Site] = sorted({site for statement in statements[key] for site in marker.sites.get(statement, [])})
        old, new = (outline.units[key].defaults for outline in change.sides)
        function["entry"] = marker.site("")
        function["absent"] = {name: marker.site("") for name in old if old[name] != new.get(name)}
        needs += [(site, f"a call that leaves out {name}") for name, site in function["absent"].items()]
        function["needs"] = [{"id": site, "what": what} for site, what in [(function["entry"], "its first line"), *needs]]
    if any(TOP_LEVEL in region.functions for region in change.regions):
        numbers[TOP_LEVEL] = len(result["functions"]) + len(functions)
        functions.append(_top_level(change))
    result["functions"] += functions
    result["hidden"] += hidden
    for kind, regions in {"regions": change.regions, "bearings": change.bearings}.items():
        for region in regions:
            stretch = {"path": change.path, "side": region.side, "first": region.first, "last": region.last}
            result[kind].append({**stretch, "functions": sorted(numbers[key] for key in region.functions)})


def _top_level(change: Change) -> Json:
    old, new = (outline.imports for outline in change.sides)
    name = f"the top level of {change.path.rpartition('/')[2]}"
    return {
        "name": name,
        "path": change.path,
        "line": 1,
        "kind": "load",
        "untraced": True,
        "imported": sorted(name for name, _ in old & new),
    }


def _shared(change: Change) -> set[str]:
    return set(change.old.definitions) & set(change.new.definitions)


def _statements(change: Change, key: str) -> list[ast.stmt]:
    """What inputs must get through: the changes in a function, and in the helpers that it answers for."""
    names = change.probed[key]
    helpers = {k for outline in change.sides for k, unit in outline.units.items() if k not in change.paired and unit.handle in names}
    found = []
    for other in [key, *sorted(helpers)]:
        old, new = (outline.units.get(other) for outline in change.sides)
        found += changed_statements(old.node if old else None, new.node if new else None, names)
    return found


def _describe(change: Change, key: str, statements: list[ast.stmt], hidden: list[str]) -> Json:
    old, new = (outline.units[key] for outline in change.sides)
    near = [node for outline in change.sides for node in _surroundings(outline, outline.units[key])]
    used = uses(*near)
    unseen = [name for name in hidden if {name, "." + name} & (old.uses | new.uses | uses(*statements))]
    return {
        "name": new.name,
        "path": change.path,
        "line": new.node.lineno,
        "kind": new.kind,
        "unfit": f"it keeps state in {unseen[0]}, which only one version has" if unseen else "",
        "constants": _constants([*statements, *near]),
        "patterns": _first_arguments(near, {"compile", "match", "fullmatch", "search", "sub", "findall", "finditer", "split"}),
        "environment": [name for name in _first_arguments(near, {"getenv", "get", "environ"}) if name.isidentifier() and name.isupper()],
        "variables": sorted(used & change.old.variables & _shared(change)),
        "checked": _checked_types([old.node, new.node]),
        "drops_encoding": _encodings(change.old, old) > _encodings(change.new, new),
        "receives": _receives(old),
        "divides": any(isinstance(node, ast.Div) or last_name(node) in ("float", "sqrt") for s in statements for node in walk(s)),
    }


def _checked_types(nodes: list[ast.AST]) -> dict[str, list[str]]:
    """The types that isinstance asks of each name."""
    found: dict[str, list[str]] = {}
    for node in (inner for outer in nodes for inner in walk(outer)):
        if isinstance(node, ast.Call) and last_name(node) == "isinstance" and len(node.args) == 2:
            value, kinds = node.args
            found.setdefault(ast.unparse(value), []).extend(map(ast.unparse, getattr(kinds, "elts", [kinds])))
    return found


def _encodings(outline: Outline, unit: Unit) -> int:
    """The fewer of two counts tells that a file is now opened in whatever encoding the system has."""
    calls = [node for outer in _surroundings(outline, unit) for node in walk(outer) if isinstance(node, ast.Call)]
    opens = [node for node in calls if last_name(node) in ("open", "read_text", "write_text")]
    return sum("encoding=" in (text := ast.unparse(node)) or "'utf" in text.lower() for node in opens)


def _receives(unit: Unit) -> bool:
    """Whether a generator uses what is sent into it."""
    inner = list(walk(unit.node))
    return not {node for node in inner if isinstance(node, ast.Yield)} <= {node.value for node in inner if isinstance(node, ast.Expr)}


def _surroundings(outline: Outline, unit: Unit) -> list[ast.AST]:
    """A function, and the functions and constants of its file that it uses, the nearest first."""
    found: list[ast.AST] = [unit.node]
    for _ in range(2):
        used = uses(*found)
        nodes: list[ast.AST] = [node for node, _ in outline.loose if assigned(node) and {assigned(node), "." + assigned(node)} & used]
        nodes += [other.node for other in outline.units.values() if other.handle in used]
        found += [node for node in nodes if node not in found]
    return found


def _constants(nodes: Iterable[ast.AST]) -> list[object]:
    found: dict[str, object] = {}
    for outer in nodes:
        inner = list(walk(outer))
        prose = {part for node in inner if is_text(node) or isinstance(node, ast.Raise) for part in walk(node)}
        for node in inner:
            if isinstance(node, ast.Constant) and node not in prose:
                value = node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value
                if type(value) in (int, float, str) and len(str(value)) <= 40 and value != float("inf"):
                    found.setdefault(repr(value), value)
    return list(found.values())[:MAX_CONSTANTS]


def _first_arguments(nodes: list[ast.AST], callees: set[str]) -> list[str]:
    inner = [node for outer in nodes for node in walk(outer)]
    firsts = [node.args[0] for node in inner if isinstance(node, ast.Call) and node.args and last_name(node) in callees]
    firsts += [node.slice for node in inner if isinstance(node, ast.Subscript) and last_name(node.value) in callees]
    return sorted({node.value for node in firsts if isinstance(node, ast.Constant) and isinstance(node.value, str)})


def _rewrite(change: Change, side: int, numbers: dict[str, int], marker: Marker) -> str:
    outline, others = change.sides[side], Outline(change.sources[1 - side]).units
    for key, unit in outline.units.items():
        # Compilers such as numba's read the body of what they decorate.
        if key in numbers or not any("jit" in last_name(decorator) for decorator in unit.node.decorator_list):
            kept = comparisons(others[key].node if key in others else None) if not change.probed.get(key) else set()
            marker.mark(unit.node, old=side == 0, kept=kept)
        if key in numbers:
            prepend(unit.node, ast.Expr(hook("entered", numbers[key])))
            unit.node.decorator_list.append(hook("defined", numbers[key]))
    return _source(outline)


def _source(outline: Outline) -> str:
    prepend(outline.tree, ast.parse(PROLOGUE).body[0])
    text = ast.unparse(ast.fix_missing_locations(outline.tree)) + "\n"
    compile(text, "the probed file", "exec", dont_inherit=True)
    return text
