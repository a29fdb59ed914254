"""Tries one function, in a process of its own, and writes its log."""

from __future__ import annotations

import hashlib
import json
import mmap
import os
import resource
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .bench import Bench, endless
from .explore import Explorer
from .invent import Inventor
from .recipe import ARGS, Node, load
from .show import show_input
from .subject import Subject
from .trial import Outcome
from .world import WORLD

Json = dict[str, Any]
# Work is counted in statements. An input that the old code handles within the first limit may take the second before it counts as endless.
FUEL, MORE_FUEL = 30_000, 1_500_000
SECONDS, MORE_SECONDS = 0.3, 3.0  # of processor time, for work outside the changed files
MEMORY = 1 << 30
MAX_SHOWN = 700
FOLDER = os.environ.get("TMPDIR", "/tmp") + "/pawl-probe"


@dataclass
class Task:
    number: int
    planned: Json
    only: str = ""  # the key of the one input to run
    fatal: set[str] = field(default_factory=set)  # inputs that ended an earlier process
    current: mmap.mmap = field(default_factory=lambda: mmap.mmap(-1, 16))  # the input that is running, for the driver to read


class Worker:
    def __init__(self, task: Task, home: Path, *, old: bool) -> None:
        self.task, self.home, self.old = task, home, old
        self.records: list[Json] = [{"began": True}]
        self.needs = {need["id"] for need in task.planned["needs"]}
        WORLD.enter(task.number, f"{FOLDER}/{task.number}/tmp")
        limit_resources()
        self.subject = Subject(task.number, task.planned)
        self.where = ""
        if task.planned["drops_encoding"]:
            WORLD.use_latin_1()
            self.where = ", where the system's encoding is Latin-1"
        self.bench = Bench(self.subject, *((FUEL, SECONDS) if old and not task.only else (MORE_FUEL, MORE_SECONDS)))

    def run(self, node: Node, key: str, shift: float = 0) -> Outcome:
        if key in self.task.fatal:
            return endless()
        self.task.current[:] = key.encode()
        outcome = self.bench.run(node, shift)
        self.task.current[:] = bytes(16)
        return outcome

    def explore(self, inventor: Inventor, calls: dict[int, list[Node]], budget: int) -> None:
        explorer = Explorer(self.subject, self.run, inventor, calls)
        explorer.explore(budget)
        for entry in explorer.entries:
            shown = show_input(entry.node, self.subject.name, self.subject.kind)[:MAX_SHOWN].encode(errors="backslashreplace").decode()
            marks = {"unsteady": entry.unsteady, "doubtful": explorer.is_guessing}
            self._record(entry.node, entry.key, entry.outcome, input=shown + self.where, distance=entry.distance, **marks)
        self.records.append({"blind": explorer.blind, "exhaustive": explorer.exhaustive})
        inputs = {entry.key: (entry.node, entry.outcome.start, entry.outcome.ties, entry.outcome.untied()) for entry in explorer.entries}
        kept = {"bare": self.subject.bare, "exhaustive": explorer.exhaustive, "inputs": inputs}
        (self.home / f"{self.task.number}.inputs").write_text(json.dumps(kept))

    def replay(self) -> None:
        kept = json.loads((self.home / f"{self.task.number}.inputs").read_bytes())
        self.subject.bare, overruns = kept["bare"], 0
        for key in [self.task.only] if self.task.only else kept["inputs"]:
            recipe, start, ties, untied = kept["inputs"][key]
            node = load(recipe)
            outcome = self.run(node, key)
            # If it was given something else, those that made it share the blame.
            if outcome.start != start or (outcome.ties != ties and outcome.untied() == untied):
                outcome.callees |= outcome.makers
            if outcome.seen:
                self._record(node, key, outcome)
            self.records += [{"blind": outcome.blind}] * bool(outcome.blind)
            overruns += outcome.overrun
            if overruns > 1:
                self.records.append({"blind": "it hung, exited or ran out of time under some input"})
                break
        self.records.append({"exhaustive": kept["exhaustive"]})

    def _record(self, node: Node, key: str, outcome: Outcome, **more: Any) -> None:
        sites = outcome.sites | {self.task.planned["entry"]}
        arguments = node.kids[ARGS].kids
        given = {*self.subject.parameters[: sum(a.tag != "kw" for a in arguments)], *(a.meta for a in arguments if a.tag == "kw")}
        sites |= {site for name, site in self.task.planned["absent"].items() if name not in given}
        seen = [{"aspect": aspect, "text": text} for aspect, text in outcome.seen]
        if outcome.floats:
            more["faint"] = [{"aspect": "the last digits of a float", "text": hashlib.sha256(outcome.floats.encode()).hexdigest()[:12]}]
        reached = [] if outcome.cut else sorted(sites & self.needs)
        self.records.append({"key": key, "seen": seen, "sites": reached, "entered": sorted(outcome.callees - {self.task.number}), **more})

    def finish(self) -> None:
        write_log(self.task, [*self.records, {"ended": True}])


def limit_resources() -> None:
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for limit, value in {resource.RLIMIT_AS: size + MEMORY, resource.RLIMIT_FSIZE: MEMORY // 16, resource.RLIMIT_CORE: 0}.items():
        resource.setrlimit(limit, (value, value))


def write_log(task: Task, records: list[Json]) -> None:
    lines = [json.dumps({"function": task.number, **record}) + "\n" for record in records]
    Path(os.environ["PAWL_PROBE"], f"{task.number}-{task.only}.log").write_text("".join(lines))
