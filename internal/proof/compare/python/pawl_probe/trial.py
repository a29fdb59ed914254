"""Calls a function on one input, and observes all that it does."""

from __future__ import annotations

import hashlib
import inspect
import os
import re
import types
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from typing import Any

from . import files
from .build import Builder, CallbackError, MissingError
from .hooks import HOOKS
from .recipe import ARGS, ENV, FILES, GLOBALS, THEN, Node
from .render import MAX_ITEMS, Renderer, is_deliberate
from .state import CONTAINERS, State, refill
from .subject import Subject
from .world import WORLD

ADDRESS = re.compile(r"""(?<= at )0x[0-9a-f]{6,}|(?<= id=')\d{8,}""")
GIVEN, SHARING = "what was given", "sharing"
MAX_TEXT = 100_000 if os.environ.get("PAWL_PROBE_WHOLE") else 500


@dataclass
class Outcome:
    seen: list[tuple[str, str]] = field(default_factory=list)
    sites: set[int] = field(default_factory=set)
    callees: set[int] = field(default_factory=set)
    makers: set[int] = field(default_factory=set)  # the probed functions that ran while the input was made
    start: str = ""  # the arguments as those left them
    ties: str = ""  # what those share with the values that they were made from
    operands: dict[int, tuple[Any, Any]] = field(default_factory=dict)
    floats: str = ""  # in full
    work: int = 0
    blind: str = ""
    stray: str = ""  # a path outside its folder that it tried to change
    outside: bool = False  # the input is not one that the function is meant for
    unmade: bool = False  # the input could not be made
    overrun: bool = False
    cut: bool = False  # the result goes on beyond what was seen
    read_clock: bool = False
    uses: tuple[str, ...] = ()  # other ways to use the result
    returned: Any = None  # a function that it returned, and that the input has no arguments for

    def untied(self) -> str:
        """A digest of what was seen, but for that which the ties alone can change."""
        return hashlib.sha256(ascii([seen for seen in self.seen if seen[0] not in (GIVEN, SHARING)]).encode()).hexdigest()[:12]


class Stage:
    """What trials share, and must leave as they found it."""

    def __init__(self, subject: Subject) -> None:
        self.subject, self.state = subject, State(subject.module)
        self.environment = dict(os.environ)
        self.laid: tuple[Node, ...] | None = ()

    def lay_out(self, node: Node) -> None:
        if WORLD.wrote or self.laid != node.kids[FILES].kids:
            armed, WORLD.armed, self.laid = WORLD.armed, False, None
            files.lay_out(WORLD.folder, node.kids[FILES].kids)
            WORLD.armed, WORLD.wrote, self.laid = armed, False, node.kids[FILES].kids

    def clear(self, node: Node) -> None:
        self.state.restore()
        WORLD.output()
        if WORLD.wrote:
            self.laid = None
        if WORLD.set_environment or node.kids[ENV].kids:
            os.environ.clear()
            os.environ.update(self.environment)


class Trial:
    def __init__(self, stage: Stage, node: Node) -> None:
        self.stage, self.subject, self.node = stage, stage.subject, node
        self.outcome, self.renderer, self.builder = Outcome(), Renderer(), Builder(WORLD.folder)
        self.arguments: list[Any] = []
        self.failed = False

    def run(self) -> None:
        try:
            positional, named = self._prepare()
        except MissingError as error:
            WORLD.lose(f"its inputs need {error}, which is gone")
            self.outcome.unmade = True
            return
        except (Exception, SystemExit) as error:
            self.outcome.unmade = True
            self._see("result", f"raises {self.renderer.text(error)} before the call")
            return
        self.arguments = [*positional, *named.values()]
        HOOKS.sites, HOOKS.operands, WORLD.listening = set(), {}, True
        self.outcome.makers, HOOKS.callees = HOOKS.callees, set()
        if self.outcome.makers:
            first = Renderer()
            self.outcome.start = _clean(f"{first.items(self.arguments)} {first.aliases}")
            self.outcome.ties = _clean(f"{first.items(self.builder.given)} {first.aliases}")
        self._see("result", self._call(positional, named, "the result"))
        self.outcome.operands = dict(HOOKS.operands)
        if self.outcome.outside:
            return
        self._effects(positional, named, "")
        if not self.outcome.cut:
            self._see("second call", "called again, " + self._call(positional, named, "the second result"))
            self.outcome.outside = False
            self.renderer.forget_arguments()
            self._effects(positional, named, "after a second call, ")
        WORLD.listening = False
        self.outcome.cut |= self.renderer.cut
        self.outcome.sites = set(HOOKS.sites)
        left = list({id(iterator): iterator for iterator in self.renderer.waiting}.values())[:20]
        self._see("rest", left and "leaves iterators with " + ", ".join(map(self.renderer.drain, left)))
        functions = self.renderer.functions[:8]
        self._see("functions", functions and "hands out functions that, given 3, return " + ", ".join(map(_sample, functions)))
        self.outcome.floats = repr(self.renderer.floats) if self.renderer.floats else ""
        self._see(SHARING, "; ".join(self.renderer.aliases))

    def _prepare(self) -> tuple[list[Any], dict[str, Any]]:
        self.stage.lay_out(self.node)
        os.environ.update(self.builder.arguments(self.node.kids[ENV].kids)[1])
        WORLD.armed = True
        namespace = vars(self.subject.module)
        for name, value in self.builder.arguments(self.node.kids[GLOBALS].kids)[1].items():
            if type(value) is type(namespace.get(name)) and isinstance(value, CONTAINERS):
                refill(namespace[name], value)
            else:
                namespace[name] = value
        arguments = self.builder.arguments(self.node.kids[ARGS].kids)
        if self.node.kids[FILES].kids:  # they are as the call found them, whatever making its arguments did
            self.stage.lay_out(self.node)
        WORLD.output()
        return arguments

    def _see(self, aspect: str, text: Any) -> None:
        if text:
            self.outcome.seen.append((aspect, _clean(text)))

    def _effects(self, positional: list[Any], named: dict[str, Any], when: str) -> None:
        WORLD.settle()
        show, events = self.renderer.named, WORLD.events
        names = self.subject.parameters + [f"argument {i}" for i in range(len(self.subject.parameters), len(positional))]
        arguments = [(name, value) for name, value in [*zip(names, positional), *named.items()] if _can_change(value)]
        texts = {f"state of {name}": f"leaves {name} as {show(name, value)}" for name, value in arguments}
        if self.builder.given and not when:
            texts[GIVEN] = "leaves what was given earlier as " + Renderer().items(self.builder.given)
        texts["module state"] = ", ".join(f"leaves {name} as {show(name, value)}" for name, value in self.stage.state.changes())
        texts["output"] = WORLD.output()
        if WORLD.wrote or self.node.kids[FILES].kids:
            texts["files"] = "leaves " + (files.describe(WORLD.folder) if WORLD.wrote else _as_laid(self.node, WORLD.folder))
        if WORLD.set_environment:
            settings = sorted(set(os.environ.items()) ^ set(self.stage.environment.items()))
            texts["environment"] = f"changes the environment by {settings}, and works in {os.getcwd()}"
        if any(not event.startswith(("yields", "returns")) for event in events):
            texts["calls"] = ", then ".join(events)
        WORLD.events = []
        for aspect, text in texts.items():
            self._see(when + aspect, text and when + text)

    def _call(self, positional: list[Any], named: dict[str, Any], name: str) -> str:
        told: list[str] = []
        try:
            result = self.subject.call(positional, named)
            for later in self.node.kids[THEN].kids:
                if callable(result):
                    more, more_named = self.builder.arguments(later.kids)
                    if later is self.node.kids[THEN].kids[-1]:
                        told.append(f"returns a function{_identity(result)} that")
                        self._use(result(*more, **more_named), name, told)
                        told.append("and then")
                        self.failed = True  # what the second call of a closure raises is no fault of the input
                    result = result(*more, **more_named)
            self._use(result, name, told)
        except (MemoryError, RecursionError):
            raise
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            self.outcome.outside = not self.failed and isinstance(error, (TypeError, AttributeError)) and not is_deliberate(error)
            told.append(f"{'then ' * bool(told)}raises {self.renderer.named('the exception', error)}")
        return " ".join(told)

    def _use(self, result: Any, name: str, told: list[str]) -> None:
        kind = type(result)
        if inspect.isawaitable(result):
            told.append("once awaited,")
            self._use(WORLD.wait(_awaited(result)), name, told)
        elif kind.__module__ == "contextlib" and (hasattr(kind, "__enter__") or hasattr(kind, "__aenter__")):
            self._enter(result, name, told)
        elif issubclass(kind, (Iterator, AsyncIterator)) and not hasattr(kind, "readable") and self.subject.kind != "constructor":
            self._iterate(result, name, told)
        elif _is_closure(result):
            self.outcome.returned = result
            self.outcome.cut = True
            told.append("returns a function")
        else:
            met = len(self.renderer.waiting)
            told.append("returns " + self.renderer.named(name, result))
            if kind in (tuple, list, dict):
                self._drain(met, told)

    def _drain(self, met: int, told: list[str]) -> None:
        while len(self.renderer.waiting) > met and not self.renderer.cut:
            told.append("with an iterator of " + self.renderer.drain(self.renderer.waiting.pop(met)))

    def _iterate(self, result: Any, name: str, told: list[str]) -> None:
        is_async, use = isinstance(result, AsyncIterator), self.node.meta
        prefix = "a" * is_async
        is_generator = hasattr(result, prefix + "throw")
        self.outcome.uses = ("close", "throw", "send")[: 1 + is_generator + self.subject.planned["receives"]]

        def ask(method: str, *arguments: Any) -> Any:
            answer = getattr(result, method)(*arguments)
            return WORLD.wait(_awaited(answer)) if is_async else answer

        told.append("yields asynchronously" if is_async else "yields")
        WORLD.note("returns an iterator")
        items: list[str] = []
        try:
            while len(items) < (1 if use == "close" else MAX_ITEMS):
                if use == "send" and items and is_generator:
                    item = ask(prefix + "send", len(items))
                elif use == "throw" and len(items) == 1 and is_generator:
                    item = ask(prefix + "throw", CallbackError("thrown in"))
                else:
                    item = ask(f"__{prefix}next__")
                met = len(self.renderer.waiting)
                shown = [self.renderer.named(name, item)]
                self._drain(met, shown)
                items.append(" ".join(shown))
                WORLD.note(f"yields item {len(items)}")
            self.outcome.cut |= use != "close"
            if is_generator:
                ask(prefix + "close")
        except (StopIteration, StopAsyncIteration) as stop:
            if getattr(stop, "value", None) is not None:
                items.append(f"<returns {self.renderer.named(name, getattr(stop, 'value', None))}>")
        finally:
            told.append(f"[{', '.join(items)}]")

    def _enter(self, manager: Any, name: str, told: list[str]) -> None:
        self.outcome.uses = ("throw",)
        is_async = hasattr(manager, "__aenter__") and not hasattr(manager, "__enter__")
        WORLD.note("returns a context manager")
        value = WORLD.wait(manager.__aenter__()) if is_async else manager.__enter__()
        inside = [self.renderer.named(name, value), *(f"{k} = {Renderer().text(v)}" for k, v in self.stage.state.changes())]
        inside += [f"an argument being {Renderer().text(argument)}" for argument in self.arguments if _can_change(argument)]
        told.append(f"enters with {', '.join(inside)}{' and ' + files.describe(WORLD.folder) if WORLD.wrote else ''},")
        WORLD.note("runs the body of the with statement")
        error = ValueError("thrown in") if self.node.meta == "throw" else None
        details = (error and type(error), error, None)
        swallowed = WORLD.wait(manager.__aexit__(*details)) if is_async else manager.__exit__(*details)
        told.append("and swallows the exception" if swallowed and error else "and exits")


def _clean(text: str) -> str:
    """Takes out what differs from run to run, and shortens the rest."""
    text = (
        ADDRESS.sub("…", text.replace(WORLD.folder, "tmp").replace(files.Tree.root + "/", "./")).encode(errors="backslashreplace").decode()
    )
    if len(text) > MAX_TEXT:
        text = f"{text[: MAX_TEXT - 150]} … {text[-120:]} (#{hashlib.sha256(text.encode()).hexdigest()[:12]})"
    return text


def _sample(function: Any) -> str:
    for count in (1, 0, 2):
        try:
            return Renderer().text(function(*[3] * count))
        except Exception as error:
            if not isinstance(error, (TypeError, AttributeError)):
                return type(error).__name__
    return "nothing"


async def _awaited(awaitable: Any) -> Any:
    return await awaitable


def _can_change(value: Any) -> bool:
    return not (value is None or type(value) in (bool, int, float, str, bytes, types.FunctionType) or isinstance(value, type))


def _is_closure(value: Any) -> bool:
    if type(value) is not types.FunctionType or not files.is_source(value.__code__.co_filename):
        return False
    return bool(value.__closure__) or "<" in value.__qualname__


def _identity(function: Any) -> str:
    """A wrapper's name is that of what it wraps. Any other closure may be renamed."""
    return f" that wraps {getattr(function, '__name__', '')}, and" if hasattr(function, "__wrapped__") else ""


_descriptions: dict[tuple[Node, ...], str] = {}


def _as_laid(node: Node, folder: str) -> str:
    laid = node.kids[FILES].kids
    if laid not in _descriptions:
        _descriptions[laid] = files.describe(folder)
    return _descriptions[laid]
