"""The commands that pawl runs: plan, trim, and old or new, which try each function of that tree in a process of its own."""

from __future__ import annotations

import contextlib
import gc
import importlib
import importlib.util
import json
import os
import select
import signal
import sys
import time
import traceback
from pathlib import Path
from typing import Any, Callable

from . import files, loading
from .hooks import HOOKS
from .invent import Inventor
from .plan import plan
from .recipe import Node, load, nodes
from .trim import trim
from .worker import Json, Task, Worker, limit_resources, write_log
from .world import WORLD

# Inputs to try on each function: as many as share out, within these bounds.
SHARED, FEWEST, MOST = 12_000, 200, 2000
MAX_WORKERS, MAX_DEATHS, MAX_LOADS = 4, 3, 100
PATIENCE = 60  # seconds that one input, or one import, may take before its process is ended from outside
clock = time.monotonic


class Captured:
    """What the tests did, in an order that depends on content alone."""

    def __init__(self, home: Path) -> None:
        self.calls: dict[int, dict[int, list[Node]]] = {}
        self.objects: dict[str, list[Node]] = {}
        self.modules: dict[str, str] = {}
        self.paths: list[str] = []
        self.python = sys.executable
        lines = {line for log in home.glob("*.calls") for line in log.read_text().splitlines(keepends=True) if line.endswith("\n")}
        for line in sorted(lines, key=lambda line: (len(line), line)):
            kind, *parts = json.loads(line)
            if kind == "imports":
                self.python, self.paths = files.absolute(parts[0]), list(dict.fromkeys([*map(files.absolute, parts[1]), *self.paths]))
                self.modules |= {name: files.absolute(path) for name, path in parts[2].items()}
                continue
            node = load(parts[-1])
            if kind == "call":
                self.calls.setdefault(parts[0], {}).setdefault(parts[1], []).append(node)
            for inner in nodes(node):
                if inner.tag == "object" and inner.kids[0].kids[0].tag == "ref":
                    known = self.objects.setdefault(inner.kids[0].kids[0].meta, [])
                    known += [inner] * (len(known) < 8 and inner not in known and all(n.tag != "hole" for n in nodes(inner)))


class Finder:
    """Finds a module where the tests had it, as pytest loads some by their paths."""

    def __init__(self, modules: dict[str, str]) -> None:
        self.modules = modules

    def find_spec(self, name: str, *_: Any, **__: Any) -> Any:
        return importlib.util.spec_from_file_location(name, self.modules[name]) if name in self.modules else None


def module_name(path: str, captured: Captured) -> str:
    file = Path(files.Tree.root, path)
    for name, known in sorted(captured.modules.items()):
        if name != "__main__" and known == str(file):
            return name
    file = file.parent if file.stem == "__init__" else file.with_suffix("")
    top = file.parent
    while (top / "__init__.py").exists() and top != top.parent:
        top = top.parent
    sys.path.insert(0, str(top))
    return ".".join(file.relative_to(top).parts)


def _too_slow(*_: object) -> None:
    raise TimeoutError("it took too long")


def import_module(name: str) -> str:
    """Returns why a module cannot be loaded, or ""."""
    signal.signal(signal.SIGALRM, _too_slow)
    signal.alarm(PATIENCE)
    try:
        importlib.import_module(name)
    except BaseException as error:
        return f"its module cannot be imported outside the tests: {type(error).__name__}: {error}"
    finally:
        signal.alarm(0)
    return ""


class Running:
    """A worker's process, watched from outside, since a call may never give way."""

    def __init__(self, task: Task, work: Callable[[Task], None]) -> None:
        self.task, self.input, self.since = task, b"", clock()
        self.ended, alive = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                work(task)
            except BaseException as error:
                where = traceback.extract_tb(error.__traceback__)[-1]
                write_log(task, [{"blind": f"the probe failed on it: {error!r} at {Path(where.filename).name}:{where.lineno}"}])
            finally:
                task.current[:] = bytes(16)
                os._exit(0)
        os.close(alive)

    def is_over(self) -> bool:
        if self.task.current[:] != self.input:
            self.input, self.since = self.task.current[:], clock()
        elif clock() - self.since > PATIENCE:
            os.kill(self.pid, signal.SIGKILL)
        if os.waitpid(self.pid, os.WNOHANG)[0] == 0:
            return False
        os.close(self.ended)
        return True


def run_all(tasks: list[Task], work: Callable[[Task], None]) -> None:
    running: list[Running] = []
    while tasks or running:
        busy = {one.task.number for one in running}  # a function's tasks share its folder
        task = next((task for task in tasks if task.number not in busy), None)
        if task and len(running) < min(MAX_WORKERS, len(os.sched_getaffinity(0))):
            tasks.remove(task)
            running.append(Running(task, work))
            continue
        select.select([one.ended for one in running], [], [], 1)
        for one in [one for one in running if one.is_over()]:
            running.remove(one)
            if any(fatal := one.task.current[:]):
                one.task.fatal.add(fatal.decode())
                one.task.current[:] = bytes(16)
                if len(one.task.fatal) <= MAX_DEATHS:
                    tasks.append(one.task)
                else:
                    write_log(one.task, [{"began": True}])


def load_project(planned: Json, captured: Captured, tasks: list[Task]) -> list[Task]:
    """Imports what the tasks need, and returns those that can run."""
    WORLD.install()
    WORLD.hidden = set(planned["hidden"])
    failures = {path: import_module(module_name(path, captured)) for path in sorted({task.planned["path"] for task in tasks})}
    named = {
        node.meta
        for task in tasks
        for calls in captured.calls.get(task.number, {}).values()
        for c in calls
        for node in nodes(c)
        if node.tag == "ref"
    }
    for name in sorted({name.partition(":")[0] for name in named}):
        import_module(name)
    for name, module in sorted(sys.modules.items()):
        if files.is_source(WORLD.file_of(name)):
            Inventor.classes |= {k: v for k, v in vars(module).items() if issubclass(type(v), type) and v.__module__ == name}
    for task in tasks:
        if task.number not in HOOKS.functions:
            write_log(task, [{"blind": failures[task.planned["path"]] or "this version of Python does not define it"}])
    return [task for task in tasks if task.number in HOOKS.functions]


def load_alone(task: Task, captured: Captured) -> None:
    if task.fatal:
        write_log(task, [{"blind": "it hung or exited as it loaded"}])
        return
    task.current[:] = loading.KEY.encode()
    limit_resources()
    name, before = module_name(task.planned["path"], captured), set(sys.modules)
    failure = import_module(name)
    write_log(task, [{"blind": failure}] if failure else loading.observe(name, task.planned, before))


def probe(home: Path, *, old: bool) -> None:
    planned = json.loads((home / "plan.json").read_bytes())
    files.Tree.root, files.Tree.tests = (home / "root").read_text(), frozenset(planned["all_tests"])
    captured = Captured(home)
    if captured.python != sys.executable and os.path.exists(captured.python) and "again" not in sys.argv:
        os.execv(captured.python, [captured.python, *sys.argv, "again"])
    tasks = [Task(number, function) for number, function in enumerate(planned["functions"])]
    budget = max(FEWEST, min(MOST, SHARED // max(sum(task.planned["kind"] != "load" for task in tasks), 1)))
    with contextlib.suppress(FileNotFoundError):
        only = json.loads(Path(os.environ["PAWL_PROBE"], "only.json").read_bytes())
        tasks = [Task(one["function"], planned["functions"][one["function"]], one["key"]) for one in only]
    sys.argv[1:] = []
    loads = [task for task in tasks if task.planned["kind"] == "load"]
    sys.path[:] = list(dict.fromkeys([*captured.paths, *sys.path[1:], files.Tree.root]))
    sys.meta_path.append(Finder(captured.modules))
    for task in loads[MAX_LOADS:]:
        write_log(task, [{"blind": f"only {MAX_LOADS} modules are loaded for one wave"}])
    run_all(loads[:MAX_LOADS], lambda task: load_alone(task, captured))
    tasks = load_project(planned, captured, [task for task in tasks if task.planned["kind"] != "load"])
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    gc.freeze()

    def work(task: Task) -> None:
        worker = Worker(task, home, old=old)
        if old and not task.only:
            worker.explore(Inventor(captured.objects), captured.calls.get(task.number, {}), budget)
        elif (home / f"{task.number}.inputs").exists():
            worker.replay()
        worker.finish()

    run_all(tasks, work)


def main(home: Path, command: str) -> None:
    if command == "plan":
        (home / "plan.json").write_text(json.dumps(plan(json.loads((home / "job.json").read_bytes()))))
    elif command == "trim":
        planned = json.loads((home / "plan.json").read_bytes())
        for path in planned["large"]:
            with contextlib.suppress(OSError, SyntaxError):  # the old tree may lack it
                trim(path, set(planned["words"]))
    else:
        probe(home, old=command == "old")
        os._exit(0)  # without waiting for threads that the project started
