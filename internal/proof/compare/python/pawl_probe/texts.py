"""Variants of a text, and texts that match a pattern."""

from __future__ import annotations

import importlib
import random
import re
import sys
from typing import Any

SEPARATORS = [
    " ",
    "\t",
    "\n",
    "\r\n",
    "\r",
    "\u2028",
    "\x0c",
    "\xa0",
    ",",
    ".",
    "-",
    "_",
    "/",
    ":",
    "=",
    "#",
    "'",
    '"',
    "\\",
    "%",
    "{",
    "0",
]
ODD = ["é", "ß", "İ", "日本", "٣", "²", "😀", "\ufeff", "\0", "<&>", "%s", "{0}", "..", "*", "-1", "1.5", "007", "1_0"]
TOKEN = re.compile(r"\d+|[^\W\d]+|\s+|.")
CATEGORIES = {"DIGIT": "079٣", "WORD": "aZ_5é", "SPACE": " \t\n"}
MAX_TOKENS = 24


def variants(text: str, constants: list[str]) -> list[list[str]]:
    """Kinds of variant. All of the first are worth trying, and some of each other."""
    tokens = [match.span() for match in TOKEN.finditer(text)]
    tokens = tokens[: MAX_TOKENS // 2] + tokens[MAX_TOKENS // 2 :][-MAX_TOKENS // 2 :]
    words = [(start, end) for start, end in tokens if text[start:end].isalnum()]
    cuts = sorted({0, len(text), *(end for _, end in tokens)})
    ends = sorted({len(text), *(match.start() for match in re.finditer("\n", text[:400]))})
    marks = [constant for constant in constants if constant and not constant.isalnum()]
    lines = text.splitlines(keepends=True)
    first = ["", text.upper(), text.lower(), " " + text, text + " ", text + "\n", text[:-1], text[1:], text + text, " ", text.title()]
    first += [text[:1], text + "é", text.replace("\n", "\r\n"), text.replace(" ", "  "), text + "\n\n", text + " " + text]
    numbers = [(a, b, int(text[a:b])) for a, b in words if text[a:b].isdecimal() and b - a < 9]
    return [
        first,
        constants,
        [text[:a] + text[b:] for a, b in tokens],
        [text[:a] + constant + text[b:] for a, b in words[:4] + words[4:][-2:] for constant in constants],
        [form for c in constants for form in (text + c, c + text, c + text + c, text + c + c, c + c + text, c.upper(), c[:-1], c + c[-1:])],
        [text + c[::-1] for c in constants] + [c[-1:] + text for c in constants] + [text + c[:1] for c in constants],
        [text[:cut] + mark + text[cut:] for cut in cuts for mark in marks],
        [text[:cut] + gap + mark + gap + "x" + text[cut:] for cut in ends for mark in marks for gap in ("", " ")],
        [text[:cut] + mark + text[cut:] for cut in cuts for mark in SEPARATORS[:8]],
        [text[:cut] + mark + "x" + text[cut:] for cut in ends for mark in SEPARATORS[:8]],
        [text[:cut] + mark + text[cut:] for cut in cuts for mark in SEPARATORS[8:]],
        [form for odd in ODD for form in (odd, odd + text, text + odd)] + [text[:a] + odd + text[b:] for a, b in words[:3] for odd in ODD],
        [text[:a] + str(other) + text[b:] for a, b, number in numbers for other in (0, 1, number - 1, number + 1, -number, number * 100)],
        [text[:b] + text[a:] for a, b in tokens] + [text[:a] + text[a:b].swapcase() + text[b:] for a, b in words],
        [
            "".join(lines[:i] + more + lines[i + 1 :])
            for i, line in enumerate(lines[:8])
            for more in ([], [line, line], ["\n", line], ["  ", line])
        ]
        + ["".join(reversed(lines))],
    ]


def matching(pattern: str) -> list[str]:
    """Some texts that a regular expression is likely to match."""
    parser = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
    try:
        parsed = parser.parse(pattern)
    except Exception:  # any string that is passed to something called split or match gets here
        return []
    chance = random.Random(pattern)
    return list(dict.fromkeys(_sample(parsed, chance)[:80] for _ in range(12)))


def _sample(parts: Any, chance: random.Random) -> str:
    return "".join(_sample_one(str(code), argument, chance) for code, argument in parts)


def _sample_one(code: str, argument: Any, chance: random.Random) -> str:
    if code == "LITERAL":
        return chr(argument)
    if code == "RANGE":
        return chr(chance.choice([argument[0], argument[1], chance.randint(*argument)]))
    if code == "IN" and str(argument[0][0]) != "NEGATE":
        return _sample([chance.choice(argument)], chance)
    if code in ("IN", "ANY", "NOT_LITERAL", "CATEGORY"):
        return chance.choice(CATEGORIES.get(str(argument).removeprefix("CATEGORY_"), "ax1-"))
    if code == "BRANCH":
        return _sample(chance.choice(argument[1]), chance)
    if code.endswith("_REPEAT"):
        least, most, parts = argument
        count = chance.choice([least, min(most, least + 1), most if most < 20 else least + 3])
        return "".join(_sample(parts, chance) for _ in range(min(count, 70)))
    return _sample(argument[-1], chance) if code == "SUBPATTERN" else ""
