"""Runs trials within limits of work and time."""

from __future__ import annotations

import random
import signal
import sys

from .hooks import HOOKS, Overrun
from .recipe import Node
from .subject import Subject
from .trial import Outcome, Stage, Trial
from .world import WORLD, Refused

WAIT = 10  # seconds, for a call that blocks


def endless() -> Outcome:
    return Outcome([("result", "does not end, or ends the process")], overrun=True)


def _interrupt(*_: object) -> None:
    HOOKS.fuel = -1
    raise Overrun


class Bench:
    """Runs the trials of one function, each from the same start."""

    def __init__(self, subject: Subject, fuel: int, seconds: float) -> None:
        self.subject, self.fuel, self.seconds = subject, fuel, seconds
        self.stage = Stage(subject)
        signal.signal(signal.SIGVTALRM, _interrupt)
        signal.signal(signal.SIGALRM, _interrupt)

    def run(self, node: Node, shift: float = 0) -> Outcome:
        WORLD.reset(shift)
        HOOKS.reset(self.fuel)
        random.seed(0)
        trial = Trial(self.stage, node)
        outcome = trial.outcome
        # The first two timers raise in Python code. The last ends the process, even in the midst of C.
        timers = {
            signal.ITIMER_VIRTUAL: self.seconds,
            signal.ITIMER_REAL: WAIT + self.seconds * 10,
            signal.ITIMER_PROF: self.seconds * 2 + 1,
        }
        try:
            try:
                for timer, seconds in timers.items():
                    signal.setitimer(timer, seconds)
                trial.run()
            finally:
                WORLD.armed = WORLD.listening = False
                for timer in timers:
                    signal.setitimer(timer, 0)
        except (Overrun, MemoryError, RecursionError):
            HOOKS.fuel = -1
        except Refused:
            outcome.seen = [("result", "is stopped, since " + WORLD.blind)]
        if HOOKS.fuel < 0:
            first = outcome.seen if outcome.seen and outcome.seen[0][0] == "result" else []
            outcome = endless()
            if first:
                outcome.seen = [*first, ("second call", "called again, does not end")]
        outcome.work, outcome.callees = self.fuel - HOOKS.fuel, HOOKS.callees
        outcome.blind, outcome.stray, outcome.read_clock = WORLD.blind, WORLD.stray, WORLD.read_clock
        HOOKS.reset(sys.maxsize)
        self.stage.clear(node)
        return outcome
