"""The surroundings of a trial: the same clock and chance on both sides, and a note of each effect.

This makes trials alike and their effects visible. It is the sandbox, not this, that contains them.
"""

from __future__ import annotations

import asyncio
import builtins
import datetime
import functools
import gc
import io
import logging
import os
import random
import selectors
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Awaitable
from typing import Any, Callable

from . import files
from .hooks import HOOKS, Overrun

UNSEEN = {
    "it starts a process": (
        "subprocess.",
        "os.system",
        "os.exec",
        "os.fork",
        "os.posix_spawn",
        "os.spawn",
        "os.kill",
        "pty.",
        "webbrowser.",
    ),
    "it uses the network": ("socket.connect", "socket.bind", "socket.send", "socket.getaddrinfo", "socket.gethostby", "socket.getnameinfo"),
    "it calls foreign code": ("ctypes.dlopen", "ctypes.dlsym", "ctypes.call_function"),
    "it uses a database": ("sqlite3.connect",),
    "it writes to the system log": ("syslog.",),
}
# The audit events that change files, and which of their arguments are paths.
WRITES = {"os.remove": [0], "os.rmdir": [0], "os.mkdir": [0], "os.rename": [0, 1], "os.link": [0, 1], "os.symlink": [1], "os.truncate": [0]}
WRITES |= {"os.chmod": [0], "os.chown": [0], "os.utime": [0], "shutil.rmtree": [0]}
CLOCKS = {"time": files.EPOCH, "monotonic": 5000, "perf_counter": 9000, "process_time": 1}
PLAIN_RECORD = set(vars(logging.makeLogRecord({})))
MAX_EVENTS = 5000


class Refused(BaseException):
    """A call tried something that the probe could not watch."""


class World:
    def __init__(self) -> None:
        self.number = -1  # the function on trial
        self.folder = ""
        self.hidden: set[str] = set()  # private names that one side lacks
        self.armed = self.listening = False
        self.loop: asyncio.AbstractEventLoop | None = None
        self._outputs: list[int] = []
        self._chance = random.Random()
        self._reasons: dict[str, str] = {}
        self.reset(0)

    def reset(self, shift: float) -> None:
        self.events: list[str] = []
        self.blind = self.stray = ""
        self.wrote = self.read_clock = self.set_environment = False
        self.elapsed, self._seeded, self._names = shift, False, 0

    def note(self, event: str) -> None:
        if self.listening:
            self.events.append(event)
            if len(self.events) > MAX_EVENTS + HOOKS.fuel:
                raise Overrun

    def lose(self, why: str) -> None:
        self.blind = self.blind or why

    def file_of(self, module: str) -> str:
        return getattr(sys.modules.get(module), "__file__", None) or "<none>"

    def install(self) -> None:
        """Comes before the project is imported, which may keep references to what is replaced here."""
        os.environ["TZ"] = "PWL-5:30"  # local time must be told from UTC
        time.tzset()
        os.umask(0o022)
        self._install_clock()
        vars(os)["urandom"] = vars(random)["_urandom"] = self._urandom
        vars(tempfile)["_get_candidate_names"] = lambda: iter(self._temporary_name, None)
        random.seed(0)
        sys.addaudithook(self._audit)

    def enter(self, number: int, folder: str) -> None:
        """Makes this process the one that tries a function."""
        self.number, self.folder = number, folder
        files.lay_out(folder, ())
        for descriptor in (1, 2):
            self._outputs.append(os.open(f"{folder}.{descriptor}", os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND))
            os.dup2(self._outputs[-1], descriptor)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = folder
        self.loop = asyncio.SelectorEventLoop(_Impatient())
        asyncio.set_event_loop(self.loop)
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", ResourceWarning)
        vars(warnings)["showwarning"] = self._warned
        setattr(logging.Logger, "isEnabledFor", lambda logger, _: logger.name != "asyncio")  # noqa: B010
        setattr(logging.Logger, "handle", lambda _, record: self._logged(record))  # noqa: B010

    def use_latin_1(self) -> None:
        """Acts as a system whose own encoding is not UTF-8."""
        real = io.open

        def open_(file: Any, mode: str = "r", buffering: int = -1, encoding: str | None = None, *rest: Any, **named: Any) -> Any:
            return real(file, mode, buffering, encoding or (None if "b" in mode else "latin-1"), *rest, **named)

        vars(builtins)["open"] = vars(io)["open"] = open_
        vars(io)["text_encoding"] = lambda encoding, *_: encoding

    def wait(self, awaitable: Awaitable[Any]) -> Any:
        assert self.loop
        return self.loop.run_until_complete(awaitable)

    def settle(self) -> None:
        """Ends what a call left running."""
        assert self.loop
        if threading.active_count() > 1:
            self.lose("it leaves a thread running")
        if tasks := asyncio.all_tasks(self.loop):
            self.lose("it leaves a task running")
            for task in tasks:
                task.cancel()
            self.wait(asyncio.wait(tasks, timeout=1))

    def output(self) -> str:
        """What was printed since the last time."""
        parts = []
        for name, stream, descriptor in zip(("prints", "prints to stderr"), (sys.__stdout__, sys.__stderr__), self._outputs):
            if stream and not stream.closed:
                stream.flush()
            if size := os.lseek(descriptor, 0, os.SEEK_END):
                parts.append(f"{name} {os.pread(descriptor, size, 0).decode(errors='backslashreplace')!r}")
                os.ftruncate(descriptor, 0)
        return " and ".join(parts)

    def _warned(self, message: Any, category: type, filename: str, *_: Any) -> None:
        self.note(f"warns {category.__name__}({str(message)!r}) about {'its own line' if files.is_source(filename) else 'its caller'}")

    def _logged(self, record: logging.LogRecord) -> None:
        try:
            message = repr(record.getMessage())
        except Exception:
            message = "a message that cannot be formatted"
        trace = f" with the {record.exc_info[0].__name__}" if record.exc_info and record.exc_info[0] else ""
        extra = {name: value for name, value in vars(record).items() if name not in PLAIN_RECORD}
        self.note(f"logs {record.levelname} {message}{trace}{f' and {extra}' * bool(extra)} to {record.name}")

    def _urandom(self, size: int) -> bytes:
        if not self._seeded:
            self._seeded = True
            self._chance.seed(1)
        return self._chance.randbytes(size)

    def _temporary_name(self) -> str:
        self._names += 1
        return f"{self._names:08}"

    def _reader(self, base: float, scale: int) -> Callable[[], float]:
        def read() -> float:
            if files.is_source(sys._getframe(1).f_code.co_filename):
                return self._tick(base, scale)
            self.read_clock = True
            return self._tick(base, scale, 0)

        return read

    def _tick(self, base: float, scale: int = 1, step: float = 1 / 1024) -> float:
        self.read_clock = True
        self.elapsed += step
        return base + self.elapsed if scale == 1 else int((base + self.elapsed) * scale)

    def _convert(self, convert: Callable[[float], Any], at: float | None = None) -> Any:
        return convert(self._tick(files.EPOCH) if at is None else at)

    def _sleep(self, seconds: float) -> None:
        self.elapsed += seconds
        self.note(f"sleeps {float(seconds)} s")

    def _install_clock(self) -> None:
        replaced: dict[str, Any] = {"sleep": functools.partial(self._sleep)}
        for name, base in CLOCKS.items():
            replaced[name], replaced[name + "_ns"] = self._reader(base, 1), self._reader(base, 10**9)
        for name in ("gmtime", "localtime", "ctime"):
            replaced[name] = functools.partial(self._convert, getattr(time, name))
        replaced["strftime"] = lambda form, at=None, real=time.strftime: real(form, at or time.localtime())
        for name, function in replaced.items():
            function.__module__, function.__qualname__ = "time", name
            setattr(time, name, _Unbound(function))
        # The class is written in C, so its methods can be replaced only in its own dictionary.
        methods = gc.get_referents(vars(datetime.datetime))[0]
        methods["now"] = classmethod(lambda kind, tz=None: kind.fromtimestamp(self._tick(files.EPOCH), tz))
        methods["utcnow"] = classmethod(lambda kind: kind.now(datetime.timezone.utc).replace(tzinfo=None))
        gc.get_referents(vars(datetime.date))[0]["today"] = classmethod(lambda kind: kind.fromtimestamp(self._tick(files.EPOCH)))
        (vars(sys).get("_clear_internal_caches") or vars(sys)["_clear_type_cache"])()

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.armed:
            return
        if event == "open":
            if arguments[2] & (os.O_WRONLY | os.O_RDWR):
                self._writes(arguments[0])
        elif event in WRITES:
            for place in WRITES[event]:
                self._writes(arguments[place])
        elif event in ("os.putenv", "os.unsetenv", "os.chdir"):
            self.set_environment = self.wrote = True
        else:
            if event not in self._reasons:
                self._reasons[event] = next((why for why, prefixes in UNSEEN.items() if event.startswith(prefixes)), "")
            if self._reasons[event]:
                self.lose(self._reasons[event])
                raise Refused

    def _writes(self, path: Any) -> None:
        self.wrote = True
        if not isinstance(path, int) and not (os.path.abspath(os.fsdecode(path)) + "/").startswith((self.folder + "/", os.devnull)):
            self.stray = os.fsdecode(path)
            self.lose("it changes files that it was not given")
            raise Refused


class _Unbound:
    """Like a function written in C, it does not become a method when a class holds it."""

    def __init__(self, function: Any) -> None:
        self.__name__ = self.__qualname__ = function.__qualname__
        self.__module__ = "time"
        self.__class__ = type("builtin", (_Unbound,), {"__call__": staticmethod(function)})


class _Impatient(selectors.SelectSelector):
    """Moves the clock on instead of waiting for it."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout is None and threading.active_count() == 1:
            return super().select(0) or _stuck()
        WORLD.elapsed += timeout or 0
        return super().select(timeout and 0)


def _stuck() -> list[tuple[selectors.SelectorKey, int]]:
    raise Overrun


WORLD = World()
