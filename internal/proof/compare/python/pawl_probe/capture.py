"""Runs inside the project's tests, under any runner, and writes down the calls of the probed functions."""

from __future__ import annotations

import builtins
import contextlib
import functools
import inspect
import json
import os
import random
import sys
import threading
import unittest
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import files
from .encode import HISTORIES, Encoder, History, public_attributes
from .hooks import HOOKS
from .recipe import Node, an_input, group, kw, lit

# Limits hold for each test, so that it does not matter in which order or process the tests run.
CALLS_A_TEST, CALLS_A_RUN, OBJECTS_A_TEST, MAX_STEPS = 64, 300, 30, 10
# A test that has made this many calls has shown what it can, and is cut short.
ENOUGH = 3000
STEPS = {"__setitem__", "__delitem__", "__enter__", "__exit__", "__call__", "__next__", "__iadd__"}


class Capture:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.plan = json.loads((home / "plan.json").read_bytes())
        self.counts: Counter[object] = Counter()
        self.test = ""
        self.busy = False
        self.thread = threading.get_ident()
        self.written: set[str] = set()
        self.modules = 0
        self._environ, self._write, self._open = os.environ, os.write, os.open  # tests may replace these

    def emit(self, *record: object) -> None:
        line = json.dumps(record) + "\n"
        if line not in self.written:
            self.written.add(line)
            log = self._open(f"{self.home}/{os.getpid()}.calls", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            self._write(log, line.encode())
            os.close(log)

    def is_due(self, what: object, limit: int) -> bool:
        if self.busy:
            return False
        test = self._environ.get("PYTEST_CURRENT_TEST", "")
        if test != self.test:
            self.test = test
            self.counts.clear()
        self.counts[what] = count = self.counts[what] + 1
        if count == ENOUGH and test.endswith("(call)") and threading.get_ident() == self.thread:
            raise unittest.SkipTest("pawl has seen enough of this test")
        return count <= (limit if test else CALLS_A_RUN) or count & (count - 1) == 0

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Nothing that goes wrong in here may reach the test."""
        self.busy = True
        with contextlib.suppress(Exception):
            yield
        self.busy = False

    def called(self, number: int, depth: int, positional: list[Any], named: dict[str, Any]) -> None:
        if self.is_due((number, depth), CALLS_A_TEST):
            with self.aside():
                self.note_imports()
                self.emit("call", number, depth, self.encode(number, depth, positional, named))

    def encode(self, number: int, depth: int, positional: list[Any], named: dict[str, Any]) -> Node:
        function, planned = HOOKS.functions[number], self.plan["functions"][number]
        encoder = Encoder(function.__globals__)
        if depth:
            return group("args", encoder.arguments(None, positional, named))
        if function.__name__ == "__post_init__":
            arguments = list(encoder.by_fields(positional[0]).kids)
        else:
            if function.__name__ == "__init__":
                positional[0] = type(positional[0])
            arguments = encoder.arguments(function, positional, named)
        env = [kw(name, lit(self._environ[name])) for name in planned["environment"] if name in self._environ]
        variables = [kw(name, encoder.value(function.__globals__.get(name))) for name in planned["variables"]]
        return an_input(arguments, files.collect(encoder.roots), env, variables)

    def note_imports(self) -> None:
        """Tells the driver how the tests import the project."""
        if self.modules != len(sys.modules):
            self.modules = len(sys.modules)
            paths = {name: public_file(module) for name, module in list(sys.modules.items())}
            modules = {name: files.relative(path) for name, path in paths.items() if path and files.is_source(path)}
            self.emit("imports", files.relative(sys.executable), [files.relative(str(path)) for path in sys.path], modules)

    def watch(self, kind: type) -> None:
        """Has a class of the project keep the history of its objects, from which they can be made again."""
        for name, method in list(vars(kind).items()):
            is_step = name in STEPS or name == "__init__" or not name.startswith(("_", "test"))
            if is_step and inspect.isfunction(method) and files.is_source(method.__code__.co_filename):
                if not method.__code__.co_flags & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR):
                    with contextlib.suppress(Exception):
                        setattr(kind, name, self.watched(name, method))

    def watched(self, name: str, method: Any) -> Any:
        def plain(*positional: Any, **named: Any) -> Any:
            if not positional or (name != "__init__" and id(positional[0]) not in HISTORIES):
                return method(*positional, **named)
            with self.step(name, method, positional, named):
                return method(*positional, **named)

        async def awaited(*positional: Any, **named: Any) -> Any:
            with self.step(name, method, positional, named):
                return await method(*positional, **named)

        wrapper: Any = functools.wraps(method)(awaited if inspect.iscoroutinefunction(method) else plain)
        wrapper.__pawl_watched__ = method
        return wrapper

    @contextlib.contextmanager
    def step(self, name: str, method: Any, positional: tuple[Any, ...], named: dict[str, Any]) -> Iterator[None]:
        history, step = HISTORIES.get(id(positional[0])) if positional else None, None
        is_new = name == "__init__" and not history and self.is_due(type(positional[0]), OBJECTS_A_TEST)
        if is_new or (history and not (history.busy or self.busy) and len(history.steps) < MAX_STEPS):
            with self.aside():
                encoder = Encoder(method.__globals__)
                arguments = encoder.arguments(method, list(positional[1:]), named, skip=1)
                if history:
                    history.steps += encoder.puts(history)
                    history.roots |= encoder.roots
                    step = group("step", arguments, name)
                else:
                    made = group("call", [encoder.value(type(positional[0])), *arguments])
                    history = HISTORIES[id(positional[0])] = History(positional[0], [made], encoder.roots, busy=False)
                    self.emit("object", group("object", [made]))
        if not history or history.busy:
            yield
            return
        history.busy = True
        try:
            yield
            history.steps += [step] if step else []
        finally:
            history.busy, history.public = False, public_attributes(history.value)


def public_file(module: object) -> str:
    # Asking a lazy module for an attribute would load it.
    path = object.__getattribute__(module, "__dict__").get("__file__") if issubclass(type(module), type(sys)) else None
    return path if isinstance(path, str) else ""


def start(home: Path) -> None:
    capture = Capture(home)
    files.Tree.root, files.Tree.tests = (home / "root").read_text(), frozenset(capture.plan["all_tests"])
    HOOKS.called = capture.called
    random.seed(0)
    for module in list(sys.modules.values()):
        if public_file(module) and files.is_source(public_file(module)):
            for value in list(vars(module).values()):
                if issubclass(type(value), type) and value.__module__ == module.__name__:
                    capture.watch(value)
    build_class = builtins.__build_class__

    def build_and_watch(body: Any, /, *positional: Any, **named: Any) -> Any:
        kind = build_class(body, *positional, **named)
        if isinstance(kind, type) and files.is_source(body.__code__.co_filename) and not issubclass(kind, unittest.TestCase):
            capture.watch(kind)
        return kind

    vars(builtins)["__build_class__"] = build_and_watch
    with capture.aside():
        capture.note_imports()
