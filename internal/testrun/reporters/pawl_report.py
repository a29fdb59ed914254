"""Tells pawl how each test ended and which lines ran, for pytest and for unittest.

It appends one JSON object a line to files in its own folder. It must load in
any Python 3 project, so it needs nothing but the standard library.
"""

from __future__ import annotations

import ast
import dis
import json
import os
import sys
import threading
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any, Callable

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "settings.json"), encoding="utf-8") as stream:
    SETTINGS: dict[str, Any] = json.load(stream)
EVENTS = os.open(os.path.join(HERE, f"{os.getpid()}.events"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
START = os.getcwd()


def emit(**event: Any) -> None:
    os.write(EVENTS, json.dumps(event).encode() + b"\n")


def is_own(name: str) -> bool:
    return name.startswith(SETTINGS["root"] + os.sep) and name.endswith(".py") and "site-packages" not in name


def lines_of(code: CodeType) -> set[int]:
    return {line for _, line in dis.findlinestarts(code) if line}


# What one test may spend on being followed, and what a step in the project's own code costs of that.
ALLOWANCE, OWN_STEP = 1_000_000, 30
Follower = Callable[[FrameType, str, Any], Any]


class Tracer:
    """Notes the lines that run. Tracing makes Python several times slower, so it stops following a function
    once all its lines have run, and a test once that has run long. Lines are then missed, and never made up."""

    def __init__(self) -> None:
        self.ran: dict[str, set[int]] = {}
        self.followers: dict[int, tuple[Follower | None, int]] = {}  # by id, as code is slow to hash
        self.kept: list[CodeType] = []  # so that no id is used twice
        self.left = sys.maxsize

    def start(self, allowance: int = ALLOWANCE) -> None:
        if SETTINGS["coverage"]:
            self.left = allowance
            threading.settrace(self.enter)
            sys.settrace(self.enter)

    def enter(self, frame: FrameType, _event: str, _arg: Any) -> Follower | None:
        try:
            follower, cost = self.followers[id(frame.f_code)]
        except KeyError:
            self.kept.append(frame.f_code)
            follower = self.follower(frame.f_code)
            cost = OWN_STEP if follower else 1
            self.followers[id(frame.f_code)] = follower, cost
        self.left -= cost
        if self.left < 0:
            sys.settrace(None)
        return follower

    def follower(self, code: CodeType) -> Follower | None:
        name = os.path.normpath(os.path.join(START, code.co_filename))
        if not is_own(name):
            return None
        ran, waiting = self.ran.setdefault(name, set()), lines_of(code) - {code.co_firstlineno}

        def follow(frame: FrameType, event: str, _arg: Any) -> Follower:
            if event == "line":
                ran.add(frame.f_lineno)
                waiting.discard(frame.f_lineno)
                if not waiting:
                    self.followers[id(code)], frame.f_trace_lines = (None, OWN_STEP), False
                self.left -= OWN_STEP
                if self.left < 0:
                    sys.settrace(None)
            return follow

        return follow

    def stop(self) -> dict[str, set[int]]:
        sys.settrace(None)
        return dict(self.ran)


TRACER = Tracer()
TRACER.start(sys.maxsize)


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


def line_states(name: str, ran: set[int]) -> dict[int, bool]:
    """A line with no bytecode of its own, such as part of a constant, goes by its statement."""
    with open(name, "rb") as source:
        tree = ast.parse(source.read())
    states: dict[int, bool] = {}
    for node in ast.walk(tree):  # outer statements come first
        if isinstance(node, ast.stmt):
            span = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            if not isinstance(node, (ast.Global, ast.Nonlocal)):
                states.update(dict.fromkeys(span, not ran.isdisjoint(span)))
    for code in code_objects(compile(tree, name, "exec", dont_inherit=True)):
        states.update({line: line in ran for line in lines_of(code)})
    return states


def finish() -> None:
    """Reports the lines that ran, and the files that were loaded."""
    for name, ran in TRACER.stop().items():
        try:
            emit(kind="lines", file=name, lines=line_states(name, set(ran)))
        except (OSError, SyntaxError, ValueError):
            continue  # a test made the file, and it is no source of the project's
    for module in list(sys.modules.values()):
        # Asking a lazy module for an attribute would load it.
        file = object.__getattribute__(module, "__dict__").get("__file__") if issubclass(type(module), type(sys)) else None
        if isinstance(file, str) and "site-packages" not in file:
            emit(kind="loaded", file=os.path.realpath(file))


def is_wanted(name: str) -> bool:
    """Says whether to run a test, given its name within the folder."""
    folder = "" if SETTINGS["folder"] == "." else SETTINGS["folder"] + "/"
    return name not in SKIPPED and (not ONLY or folder + name in ONLY)


SKIPPED = set(SETTINGS["skip"] or ())
# A name that is no test's stands for a whole file.
ONLY = set(SETTINGS["only"] or ()) if all("::" in name for name in SETTINGS["only"] or ()) else set()
