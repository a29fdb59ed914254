"""The files that belong to an input: found beside a test's call, laid out for each trial, and read back after it.

A recipe's files are nodes: file (meta: its name; kids: its content and its time), folder, and link (kid: its target).
"""

from __future__ import annotations

import functools
import os
import re
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from .recipe import Node, group, lit

MAX_FILES, MAX_BYTES = 24, 20_000
EPOCH = 1_700_000_000  # the time at which every trial starts


class Tree:
    """The project, as the driver and the test processes are told of it."""

    root = ""
    tests: frozenset[str] = frozenset()


@functools.cache
def is_source(path: str, *, tests: bool | None = None) -> bool:
    """Whether a file is the project's own and, if tests is given, whether it is or is not a test."""
    name = os.path.abspath(path).removeprefix(Tree.root + "/")
    own = not name.startswith("/") and not path.startswith("<") and "site-packages" not in name and "/pawl_probe/" not in name
    return own and tests in (None, name in Tree.tests)


def relative(path: str) -> str:
    """A path in the project as any checkout of it can use it."""
    path = os.path.abspath(path)
    return "." if path == Tree.root else path.removeprefix(Tree.root + "/")


def absolute(path: str) -> str:
    return os.path.normpath(os.path.join(Tree.root, path))


@functools.cache
def _temporary() -> re.Pattern[str]:
    return re.compile(re.escape(tempfile.gettempdir()) + r"/(pytest-of-[^/]+/pytest-\d+/(popen-gw\d+/)?[^/]+|tmp[^/]+)")


def locate(text: str, roots: set[str]) -> Node | None:
    """A recipe for text, if it names a temporary file or a data file of the project. Adds what to copy to roots."""
    if "/" not in text or len(text) > 500 or "\0" in text:
        return None
    if text.startswith(Tree.root + "/") or not text.startswith("/"):
        if not os.path.isfile(text):
            return None
        roots.add(os.path.abspath(text))
        return Node("path", os.path.basename(text))
    match = _temporary().match(text)
    if not match:
        return None
    roots.add(match[0])
    return Node("path", text[match.end() + 1 :] or ("" if os.path.isdir(match[0]) else "file" + Path(text).suffix))


def _entries(root: str) -> Iterator[tuple[str, str]]:
    for entry in sorted(os.scandir(root), key=lambda entry: entry.name):
        yield entry.path, entry.name
        if entry.is_dir(follow_symlinks=False):
            yield from ((path, f"{entry.name}/{name}") for path, name in _entries(entry.path))


def collect(roots: set[str]) -> list[Node]:
    if _temporary().match(os.getcwd()) and not os.getcwd().startswith(Tree.root):
        roots = roots | {os.getcwd()}
    found: dict[str, Node] = {}
    for root in sorted(roots):
        alone = os.path.basename(root) if root.startswith(Tree.root + "/") else "file" + Path(root).suffix
        for path, name in islice(_entries(root), MAX_FILES) if os.path.isdir(root) else [(root, alone)]:
            if os.path.islink(path):
                found[name] = group("link", [lit(os.readlink(path).removeprefix(root + "/"))], name)
            elif os.path.isdir(path):
                found[name] = Node("folder", name)
            elif os.path.isfile(path) and os.path.getsize(path) <= MAX_BYTES:
                # Only a time that the test set is the same in every run.
                modified = os.path.getmtime(path)
                is_set = abs(time.time() - modified) > 3600 and not path.startswith(Tree.root + "/")
                found[name] = a_file(name, Path(path).read_bytes(), int(modified) if is_set else EPOCH - 60)
    return [found[name] for name in sorted(found)]


def a_file(name: str, content: bytes, modified: int = EPOCH - 60) -> Node:
    return group("file", [lit(_readable(content)), lit(modified)], name)


def _readable(content: bytes) -> str | bytes:
    if content.startswith(b"\x1f\x8b\x08"):  # gzip stores the time of writing
        content = content[:4] + bytes(4) + content[8:]
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content


def lay_out(folder: str, files: tuple[Node, ...]) -> None:
    """Makes folder hold these files alone, and work in it."""
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    for entry in list(os.scandir(folder)):
        shutil.rmtree(entry.path) if entry.is_dir(follow_symlinks=False) else os.unlink(entry.path)
    for node in files:
        if "/" in node.meta:
            os.makedirs(os.path.dirname(node.meta), exist_ok=True)
        if node.tag == "folder":
            os.makedirs(node.meta, exist_ok=True)
        elif node.tag == "link":
            os.symlink(node.kids[0].meta, node.meta)
        else:
            content, modified = node.kids
            with open(node.meta, "wb") as stream:
                stream.write(content.meta.encode("latin-1" if content.tag == "bytes" else "utf-8"))
            os.utime(node.meta, (modified.meta, modified.meta))


def describe(folder: str) -> str:
    found = []
    for path, name in _entries(folder):
        mode = os.lstat(path).st_mode
        if stat.S_ISREG(mode):
            rights = "" if stat.S_IMODE(mode) == 0o644 else f" (mode {stat.S_IMODE(mode):o})"
            found.append(f"{name}{rights} holding {_readable(Path(path).read_bytes())!r}")
        else:
            found.append(f"{name} -> {os.readlink(path)}" if stat.S_ISLNK(mode) else name + "/")
    return ", ".join(found) or "no files"
