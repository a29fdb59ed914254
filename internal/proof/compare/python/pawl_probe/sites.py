"""Finds the statements that changed, and rewrites functions to report the branches that they take."""

from __future__ import annotations

import ast
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast

from .outline import ANNOTATIONS, BLOCKS, DEFS, Def, blocks, head, is_text, last_name, uses, walk

ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
NEVER_RETURNS = re.compile(r"(^|_)(exit|abort|error|fail|die|raise)($|_)")
Site = tuple[int, str]


def rows(node: ast.AST, trail: str = "") -> Iterator[tuple[str, ast.stmt]]:
    """Each statement, after a text that tells what it says and what it is nested in."""
    for name, block in blocks(node):
        for statement in block:
            if not is_text(statement):
                place = f"{trail}/{type(node).__name__}.{name}"
                words = [
                    getattr(statement, word, None) for word in ("name", "names") if not isinstance(statement, (ast.Import, ast.ImportFrom))
                ]
                yield f"{place} {type(statement).__name__} {words} {[ast.dump(part) for part in head(statement)]}", statement
                yield from rows(statement, place)


def changed_statements(old: Def | None, new: Def | None, names: set[str]) -> list[ast.stmt]:
    """Those of both sides that differ or use one of the names, and those that read what these set."""
    sides = [list(rows(node)) if node else [] for node in (old, new)]
    matcher = difflib.SequenceMatcher(None, [text for text, _ in sides[0]], [text for text, _ in sides[1]], autojunk=False)
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    changed = [row[1] for _, a, b, c, d in edits for row in sides[0][a:b] + sides[1][c:d]]
    everything = [statement for side in sides for _, statement in side]
    changed += [statement for statement in everything if names & uses(*head(statement))]
    parts = [inner for statement in changed for part in head(statement) for inner in walk(part)]
    stored = {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    return changed + [statement for statement in everything if stored & uses(*head(statement))]


def comparisons(node: Def | None) -> set[str]:
    return {ast.dump(inner) for inner in walk(node) if isinstance(inner, ast.Compare)} if node else set()


def hook(name: str, *arguments: int | ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name("__pawl__", ast.Load()), name, ast.Load())
    return ast.Call(function, [ast.Constant(a) if isinstance(a, int) else a for a in arguments], [])


def prepend(node: Def | ast.Module, statement: ast.stmt) -> None:
    start = 0
    while start < len(node.body) and (is_text(node.body[start]) or getattr(node.body[start], "module", "") == "__future__"):
        start += 1
    node.body.insert(start, statement)


def report_calls(node: Def, function: int, depth: int = 0) -> None:
    """Makes a function, and those that it defines, report their arguments."""
    for statement in list(_own_statements(node)):
        if isinstance(statement, DEFS):
            report_calls(statement, function, depth + 1)
    a = node.args
    positional = [p.arg for p in a.posonlyargs + a.args] + ([f"*{a.vararg.arg}"] if a.vararg else [])
    named = [f"{p.arg!r}: {p.arg}" for p in a.kwonlyargs] + ([f"**{a.kwarg.arg}"] if a.kwarg else [])
    prepend(node, ast.parse(f"__pawl__.called({function}, {depth}, [{', '.join(positional)}], {{{', '.join(named)}}})").body[0])
    if not depth:
        node.decorator_list.append(hook("defined", function))


def _own_statements(node: ast.AST) -> Iterator[ast.stmt]:
    for _, block in blocks(node):
        for statement in block:
            yield statement
            if not isinstance(statement, (*DEFS, ast.ClassDef)):
                yield from _own_statements(statement)


def brief(node: ast.AST) -> str:
    text = ast.unparse(node)
    return text if len(text) <= 40 else text[:39] + "…"


@dataclass
class Marker:
    """Numbers the sites of all files and both sides, and remembers those of each statement."""

    count: int = 0
    sites: dict[ast.stmt, list[Site]] = field(default_factory=dict)
    _own: list[Site] = field(default_factory=list)
    _where: str = ""
    _suffix: str = ""
    _kept: set[str] = field(default_factory=set)

    def mark(self, node: Def, *, old: bool, kept: set[str]) -> None:
        """Rewrites a function. The comparisons in kept are on both sides, so their boundaries need not be met."""
        self._suffix, self._kept = " of the old code" if old else "", kept
        node.body = self._block(node.body)

    def site(self, *outcomes: str) -> int:
        """Takes one number for each outcome. An empty one need not be reached."""
        first = self.count
        self.count += len(outcomes)
        self._own += [(first + i, what) for i, what in enumerate(outcomes) if what]
        return first

    def _block(self, block: list[ast.stmt]) -> list[ast.stmt]:
        return [marked for statement in block for marked in self._statement(statement)]

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        if is_text(node) or isinstance(node, (ast.Global, ast.Nonlocal)):
            return [node]
        self._own = self.sites[node] = []
        where = self._where = f"line {getattr(node, 'pattern', node).lineno}{self._suffix}"
        self._children(node)
        if isinstance(node, ast.Return) and node.value:
            node.value = hook("passed", self.site(where), node.value)
            return [node]
        if isinstance(node, ast.Raise) and node.exc:
            node.exc = hook("passed", self.site(where), node.exc)
            return [node]
        if (
            isinstance(node, ast.Expr)
            and isinstance(node.value, ast.Call)
            and NEVER_RETURNS.search(last_name(node.value))
            and node.value.args
        ):
            if not isinstance(node.value.args[-1], ast.Starred):
                node.value.args[-1] = hook("passed", self.site(where), node.value.args[-1])
                return [node]
        # A site comes after what it stands for, since a statement that raises has not been seen to work.
        reached = ast.Expr(hook("passed", self.site(where)))
        for name, block in blocks(node):
            setattr(node, name, self._block(block))
        if isinstance(node, DEFS) or (not blocks(node) and not isinstance(node, (ast.Return, ast.Raise, ast.Break, ast.Continue))):
            return [node, reached]
        body = getattr(node, "body", None)
        if body is None or isinstance(node, (ast.If, ast.ClassDef)):
            return [reached, node]
        body.insert(0, reached)
        return [node]

    def _children(self, node: ast.AST) -> None:
        for name, value in ast.iter_fields(node):
            if name in (*ANNOTATIONS, "pattern", "type_params") or (name in BLOCKS and isinstance(value, list)):
                continue
            visit = self._condition if name in ("test", "ifs", "guard") else self._expression
            if isinstance(value, list):
                value[:] = [visit(cast(ast.expr, item)) if isinstance(item, ast.AST) else item for item in value]
            elif isinstance(value, ast.AST):
                setattr(node, name, visit(cast(ast.expr, value)))

    def _outcomes(self, node: ast.expr) -> int:
        return self.site(*(f"{brief(node)} being {outcome} on {self._where}" for outcome in ("true", "false")))

    def _condition(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.BoolOp):
            node.values = [self._condition(value) for value in node.values]
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self._condition(node.operand)
        elif not isinstance(node, ast.Constant):
            return hook("decided", self._outcomes(node), self._expression(node, judged=True))
        return node

    def _expression(self, node: ast.expr, *, judged: bool = False) -> ast.expr:
        if isinstance(node, ast.BoolOp):
            *first, last = node.values
            node.values = [hook("weighed", self._outcomes(value), self._expression(value, judged=True)) for value in first]
            node.values.append(self._part(last))
        elif isinstance(node, ast.Compare):
            return self._comparison(node) if judged else hook("weighed", self._outcomes(node), self._comparison(node))
        else:
            lazy = [name for name in ("elt", "body", "orelse") if hasattr(node, name)] + ["value"] * isinstance(node, ast.DictComp)
            sites = [self.site(f"{brief(getattr(node, name))} on {self._where}") for name in lazy]
            self._children(node)
            for name, site in zip(lazy, sites):
                setattr(node, name, hook("passed", site, getattr(node, name)))
        return node

    def _part(self, node: ast.expr) -> ast.expr:
        return hook("passed", self.site(f"{brief(node)} on {self._where}"), self._expression(node))

    def _comparison(self, node: ast.Compare) -> ast.expr:
        operands, needed = [node.left, *node.comparators], ast.dump(node) not in self._kept
        sites = [self._boundary(a, b, needed=needed and isinstance(op, ORDERINGS)) for a, op, b in zip(operands, node.ops, operands[1:])]
        operands = [self._expression(operand) for operand in operands]
        for i, (op, site) in enumerate(zip(node.ops, sites)):
            if not isinstance(op, (ast.Is, ast.IsNot)):
                operands[i], operands[i + 1] = hook("left", site, operands[i]), hook("right", site, operands[i + 1])
        node.left, *node.comparators = operands
        return node

    def _boundary(self, a: ast.expr, b: ast.expr, *, needed: bool) -> int:
        possible = {"below": not _is_least(b, a), "equal to": True, "above": not _is_least(a, b)}
        return self.site(*(f"{brief(a)} {word} {brief(b)} on {self._where}" if needed and can else "" for word, can in possible.items()))


def _is_least(bound: ast.expr, value: ast.expr) -> bool:
    is_count = isinstance(value, ast.Call) and last_name(value) in ("len", "abs", "count")
    return is_count and isinstance(bound, ast.Constant) and bound.value == 0
