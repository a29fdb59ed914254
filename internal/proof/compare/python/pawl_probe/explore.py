"""Chooses the inputs for one function, on the old tree: the tests' own calls, then variants of the most telling."""

from __future__ import annotations

import functools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Callable

from . import files
from .encode import Encoder, signature
from .invent import IDENTITY, NUMBERS, UNKNOWN, Inventor, hints_of, is_finite
from .recipe import ARGS, FILES, GLOBALS, HOLE, THEN, Node, Place, an_input, group, key, kw, lit, nodes, replace
from .subject import Subject
from .trial import Outcome
from .vary import Spot, Varier, in_order, in_turn, is_choice

MAX_SEEDS, MAX_BASES, MAX_PRUNED, INVENTED = 60, 24, 12, 12
LARGE = 16  # a number or length above this may make honest work endless
LIGHT = 3000  # the most work that an input may take and still be varied
WORK_AN_INPUT = 300  # an input counts against the budget once more for every so much work
ANOTHER_TIME = 400 * 86400 + 7 * 3600 + 1234.5


@dataclass
class Entry:
    node: Node
    key: str
    distance: int
    outcome: Outcome
    unsteady: bool = False
    turns: int = 1  # its share of the variants
    spots: list[Spot] | None = None


class Explorer:
    def __init__(
        self, subject: Subject, run: Callable[[Node, str, float], Outcome], inventor: Inventor, calls: dict[int, list[Node]]
    ) -> None:
        self.subject, self.run, self.inventor, self.calls = subject, run, inventor, calls
        self.chance = random.Random(subject.name)
        self.entries: list[Entry] = []
        self.blind = ""
        self.exhaustive = False
        self.is_guessing = False  # neither a test nor annotations tell what it takes
        self.reached: set[int] = set()
        self._bases: list[Entry] = []
        self._tried: set[str] = set()
        self._results: set[object] = set()
        self._overruns = self._spent = 0
        self._needed = {need["id"] for need in subject.planned["needs"] if "of the old code" in need["what"]}
        self._varier = Varier(subject, inventor, calls.get(0, [])[: MAX_SEEDS * 3])

    def explore(self, budget: int) -> None:
        self._start(budget)
        if not self.entries and not self.blind and self.subject.decorated is not self.subject.function:
            self.subject.bare = True
            self._tried.clear()
            self._start(budget)
        for _ in range(3):
            start = self._spent
            self._singles(start + budget * 6 // 10)
            self._steer()
            self._mixes(start + budget)
            if len(self.entries) < 60:  # few things can be varied, so vary the variants
                self._bases += [entry for entry in self.entries if entry.spots is None and entry.outcome.work <= LIGHT]
            elif self._needed <= self.reached or self.blind:
                break
        self._recast()
        hints = list(hints_of(self.subject.function).values())
        is_alone = self.subject.kind == "function" and not self.subject.planned["variables"] and not self.subject.planned["environment"]
        given = [[inner for inner in nodes(entry.node.kids[ARGS]) if inner.tag not in ("args", "kw")] for entry in self.entries]
        seen_finite = any(len(values) == len(hints) for values in given) and all(is_choice(v) for values in given for v in values)
        self.exhaustive = is_alone and len(hints) <= 3 and (all(map(is_finite, hints)) or seen_finite)
        whole = sum(not entry.outcome.cut for entry in self.entries)
        if whole < min(20, len(self.entries)):
            self.blind = self.blind or "its results go on beyond what the probe looks at"

    def attempt(self, node: Node, distance: int, like: Entry | None = None) -> None:
        """Runs an input, and keeps it if the function is meant for it. With like, only if it gives the same result."""
        name = key(node)
        if name in self._tried or (self._overruns > 2 and _is_large(node)) or self._overruns > 8:
            return
        self._tried.add(name)
        outcome = self.run(node, name, 0)
        self._spent += 1 + min(outcome.work, LIGHT) // WORK_AN_INPUT
        if outcome.overrun:
            self._overruns += distance > 0
            if distance and not _is_large(node):
                self.blind = self.blind or "it hung, exited or ran out of time under some input"
            return
        if outcome.stray and distance and _names_path(node, outcome.stray):
            return  # a variant made up that path
        if outcome.unmade or outcome.outside or (like and like.outcome.seen[0] != outcome.seen[0]):
            return
        if self.subject.number not in outcome.callees:
            return
        if outcome.returned and len(node.kids[THEN].kids) < 3:
            for later in self._later_calls(outcome.returned, len(node.kids[THEN].kids) + 1):
                self.attempt(replace(node, (THEN,), node.kids[THEN].having([*node.kids[THEN].kids, later])), distance)
            return
        self.blind = self.blind or outcome.blind
        entry = Entry(node, name, distance, outcome)
        if not outcome.blind:
            self._check(entry)
        self.entries.append(entry)
        self._learn(entry, may_vary=like is None)

    def _check(self, entry: Entry) -> None:
        seen = entry.outcome.seen
        if len(self.entries) < 10 or len(self.entries) % 16 == 0:
            entry.unsteady = self.run(entry.node, entry.key, 0).seen != seen
        if entry.outcome.read_clock and not self.blind and self.run(entry.node, entry.key, ANOTHER_TIME).seen != seen:
            self.blind = "what it does depends on the clock"

    def _learn(self, entry: Entry, *, may_vary: bool) -> None:
        outcome = entry.outcome
        result = outcome.seen[0][1]
        sort = (result.partition("(")[0] if result.startswith("raises") else "", bool(entry.node.kids[FILES].kids), len(outcome.seen))
        is_new = not outcome.sites <= self.reached or sort not in self._results or (len(self._bases) < 3 and not entry.distance)
        if len(self._bases) < 2 or outcome.sites & self._needed - self.reached:
            entry.turns = 4
        if not outcome.cut:
            self.reached |= outcome.sites
        if is_new and may_vary and outcome.work <= LIGHT and (not outcome.cut or sort not in self._results):
            self._results.add(sort)
            self._bases.append(entry)

    def _later_calls(self, closure: Any, depth: int) -> list[Node]:
        seen = [node for node in map(_filled, self.calls.get(depth, [])) if HOLE not in nodes(node)][:3]
        invented = [] if seen else [self.inventor.arguments(closure, choice) for choice in range(3)]
        fallback = [] if seen else [[IDENTITY]]
        return seen + [group("args", arguments) for arguments in invented + fallback if arguments is not None]

    def _start(self, budget: int) -> None:
        seeds = self.calls.get(0, [])
        stride = max(1, len(seeds) // max(MAX_SEEDS // 2, budget // 5))
        for i, seed in enumerate(seeds[: MAX_SEEDS // 2] + seeds[MAX_SEEDS // 2 :: stride]):
            filled = _filled(seed)
            if HOLE not in nodes(filled):
                self.attempt(self._pruned(filled) if i < MAX_PRUNED else filled, int(filled != seed))
        is_typed = UNKNOWN not in list(hints_of(self.subject.signed).values())[self.subject.kind != "function" :]
        self.is_guessing = not self._bases and not is_typed
        for choice in range(3 * is_typed if self._bases else INVENTED * 3):
            if node := self._invented(choice):
                self.attempt(node, 2)

    def _pruned(self, node: Node) -> Node:
        """Leaves out of each object's history the steps that make no difference."""
        steps = [place for place, inner in _places(node, ()) if inner.tag == "step"][-12:]
        seen = self.run(node, key(node), 0).seen if steps else []
        for *place, i in reversed(steps):
            owner = functools.reduce(lambda parent, j: parent.kids[j], place, node)
            shorter = replace(node, tuple(place), owner.having(owner.kids[:i] + owner.kids[i + 1 :]))
            if self.run(shorter, key(shorter), 0).seen == seen:
                node = shorter
        return node

    def _invented(self, choice: int) -> Node | None:
        subject = self.subject
        first = [] if subject.kind == "function" else [subject.first_argument()]
        if first == [None]:
            receivers = self.inventor.examples(subject.owner)
            first = [receivers[choice % len(receivers)] if receivers else None]
        rest = self.inventor.arguments(subject.signed, choice, skip=len(first) if subject.signed is subject.function else 0)
        if rest is None or None in first:
            return None
        arguments = [node for node in [*first, *rest] if node]
        named = {inner.meta for argument in arguments for inner in nodes(argument) if inner.tag == "path"}
        variables = [kw(name, _filled(Encoder().value(vars(subject.module).get(name)))) for name in subject.planned["variables"]]
        variables = [variable for variable in variables if HOLE not in nodes(variable)]
        return an_input(arguments, [files.a_file("data.txt", b"one\ntwo 2\n")] * bool(named & {"", "data.txt"}), (), variables)

    def _spots(self, entry: Entry) -> list[Spot]:
        if entry.spots is None:
            uses = [Node("input", use, entry.node.kids) for use in entry.outcome.uses]
            entry.spots = self._varier.spots(entry.node) + [((), [uses])] * bool(uses)
        return entry.spots

    def _neighbours(self, entry: Entry) -> Iterator[tuple[Node, int]]:
        for place, option in in_order(self._spots(entry), self.chance):
            yield replace(entry.node, place, option), entry.distance + 1

    def _singles(self, limit: int) -> None:
        """Takes turns among the bases, and among those that turn up meanwhile."""
        sources: list[Iterator[tuple[Node, int]]] = []
        while self._spent < limit and self._overruns <= 8:
            sources += map(self._neighbours, self._bases[len(sources) : MAX_BASES])
            batch = [found for base, source in zip(self._bases, sources) for _ in range(base.turns) if (found := next(source, None))]
            if not batch:
                return
            for node, distance in batch:
                self.attempt(node, distance)

    def _steer(self) -> None:
        """Moves one value so that a comparison meets an outcome that it has not met."""
        limit = self._spent + 150
        for entry in self._bases:  # it grows meanwhile
            wanting = [pair for site, pair in sorted(entry.outcome.operands.items()) if not {site, site + 1, site + 2} <= self.reached]
            leaves = [(place, inner) for place, inner in _places(entry.node, ()) if inner.tag == "lit"][:12]
            moves = ([(place, value) for place, leaf in leaves for value in _moved(leaf, a, b)] for a, b in wanting[:8])
            for place, value in in_turn(moves):
                if self._spent >= limit:
                    return
                self.attempt(replace(entry.node, place, value), entry.distance + 1)

    def _mixes(self, limit: int) -> None:
        """Two or three changes at once."""
        bases = [base for base in self._bases[: MAX_BASES * 2] for _ in range(base.turns)]
        for _ in range(max(0, limit - self._spent) * 3 // 2):
            if self._spent >= limit or not self._bases:
                return
            entry = self.chance.choice(bases)
            spots = self._spots(entry)
            chosen = self.chance.sample(spots, min(len(spots), self.chance.choice((2, 2, 3))))
            node, done = entry.node, list[Place]()
            for place, options in sorted(chosen, key=lambda spot: len(spot[0])):
                if all(place[: len(other)] != other for other in done):  # it has not been moved or replaced
                    kind = (
                        options[0] if options[0] and self.chance.random() < 0.6 else self.chance.choice([kind for kind in options if kind])
                    )
                    node = replace(node, place, self.chance.choice(kind))
                    done.append(place)
            self.attempt(node, entry.distance + len(done))

    def _recast(self) -> None:
        """Passes an iterator or a tuple for a list, where the old code takes one just as well."""
        hints, parameters = hints_of(self.subject.signed), list(signature(self.subject.function).parameters)
        small = [entry for entry in self.entries if entry.outcome.work <= LIGHT][:200:8]
        empty = [entry for entry in self.entries if Node("list") in entry.node.kids[ARGS].kids][:3]
        for entry in self._bases[:MAX_BASES] + empty + small:
            for i, argument in enumerate(entry.node.kids[ARGS].kids):
                if argument.tag in ("list", "tuple") and hints.get(parameters[min(i, len(parameters) - 1)], UNKNOWN) is UNKNOWN:
                    for tag in ("iter", "tuple") if self._takes(entry) else ():
                        self.attempt(replace(entry.node, (ARGS, i), Node(tag, None, argument.kids)), entry.distance + 1, like=entry)

    def _takes(self, entry: Entry) -> bool:
        return not entry.outcome.seen[0][1].startswith("raises")


def _filled(node: Node) -> Node:
    """Stands numbers in for a generator, and leaves out the items and optional arguments that could not be copied."""
    if node.tag == "hole" and node.meta:
        return Node("iter", None, NUMBERS.kids)
    kids = [_filled(kid) for kid in node.kids]
    if node.tag in ("list", "set", "iter", "args", "globals"):
        kids = [kid for kid in kids if (node.tag == "args" and kid.tag != "kw") or HOLE not in (kid, *kid.kids)]
    return node.having(kids)


def _names_path(node: Node, path: str) -> bool:
    texts = [inner.meta for inner in nodes(node) if inner.tag == "lit" and isinstance(inner.meta, str)]
    return any(text.startswith(("/", "..")) and (path.startswith(text) or f"/{text}" in path) for text in texts)


def _is_large(node: Node) -> bool:
    def large(inner: Node) -> bool:
        size = (
            abs(inner.meta) if type(inner.meta) in (int, float) else len(inner.meta) if inner.tag in ("lit", "bytes") and inner.meta else 0
        )
        return max(size, len(inner.kids) * 2) > LARGE

    return any(large(inner) for part in (ARGS, GLOBALS, THEN) for inner in nodes(node.kids[part]) if not isinstance(inner.meta, bool))


def _places(node: Node, place: Place) -> Iterator[tuple[Place, Node]]:
    yield place, node
    if node.tag not in ("reduced", "code"):
        for i, kid in enumerate(node.kids):
            yield from _places(kid, (*place, i))


def _moved(leaf: Node, a: Any, b: Any) -> list[Node]:
    value, kind = leaf.meta, type(leaf.meta)
    if kind is str and isinstance(a, str):
        others = (
            [b]
            if isinstance(b, str)
            else sorted(x for x in b if isinstance(x, str))[:12]
            if type(b) in (dict, set, frozenset, list, tuple)
            else []
        )
        swaps = [(a, other) for other in others] + [(b, a)] * isinstance(b, str)
        return [lit(value.replace(old, new, 1)) for old, new in swaps if old in value and (old or not value)]
    if {type(a), type(b)} <= {int, float} and abs(a - b) < 1e15:
        if kind in (int, float):
            return [lit(kind(value + sign * (b - a) + d)) for sign in (1, -1) for d in (0, 1, -1)]
        if kind is str and type(a) is int:
            return [lit(value.replace(str(a), str(b + d), 1)) for d in (0, 1, -1) if str(a) in value]
    return []
