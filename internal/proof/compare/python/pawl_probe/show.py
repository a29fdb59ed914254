"""Writes recipes as the Python that a programmer would type."""

from __future__ import annotations

import builtins
from collections.abc import Sequence

from .recipe import ARGS, ENV, FILES, GLOBALS, THEN, Node

BRACKETS = {"list": "[{}]", "iter": "iter([{}])", "set": "{{{}}}", "frozenset": "frozenset([{}])", "dict": "{{{}}}", "tuple": "({})"}
USES = {"close": ", closed after one item", "throw": ", with an exception thrown into it", "send": ", with numbers sent into it"}


def label(node: Node) -> str:
    """A short name for a callback."""
    if node.tag == "code" and not node.meta.startswith("lambda"):
        return str(node.meta.partition("(")[0].partition(":")[0].split()[-1])
    text = node.meta if node.tag in ("code", "attr") else show(node)
    return f"({text if len(text) < 50 else text[:49] + '…'})" if node.tag == "code" else str(text)


def listed(nodes: Sequence[Node]) -> str:
    return ", ".join(map(show, nodes))


def show(node: Node) -> str:
    tag, meta, kids = node
    if tag in ("lit", "bytes"):
        return repr(meta if tag == "lit" else meta.encode("latin-1"))
    if tag in BRACKETS:
        return "set()" if tag == "set" and not kids else BRACKETS[tag].format(listed(kids) + "," * (tag == "tuple" and len(kids) == 1))
    if tag == "ref":
        module, _, name = meta.partition(":")
        return f"{module}.{name}" if module != "builtins" and hasattr(builtins, name) else str(name or module)
    if tag == "object":
        return f"after({show(kids[0])}; {'; '.join(map(show, kids[1:]))})" if kids[1:] else show(kids[0])
    if tag == "code":
        given = [kid for kid in kids if kid.kids[0].tag != "ref"]
        return (meta if meta.startswith("lambda") else label(node)) + (f" (where {listed(given)})" if given else "")
    return _other(node)


def _other(node: Node) -> str:
    tag, meta, kids = node
    first, rest = show(kids[0]) if kids else "", listed(kids[1:])
    if tag == "reduced":
        kind = kids[1].kids[0] if "newobj" in first and kids[1].kids else kids[0]
        return f"<{show(kind)} {listed([kid for kid in kids[2:] if kid.kids])}>"
    every = f"{first}, {rest}" if rest else first
    forms = {
        "pair": f"{first}: {rest}",
        "kw": f"{meta}={first}",
        "path": repr(f"tmp/{meta}"),
        "call": f"{first}({rest})",
        "step": f".{meta}({every})",
        "put": f".{meta} = {first}",
        "attr": f"{first}.{meta}",
        "returns": f"{'AsyncMock' if meta else 'Mock'}(return_value={first})",
        "fails": f"failing_on_use({meta}, {first})",
        "mock": f"{meta}({every})",
        "same": f"<argument {meta} again>",
        "file": f"tmp/{meta} holding {first}",
        "folder": f"a folder tmp/{meta}",
        "link": f"tmp/{meta} a link to {first}",
    }
    return forms.get(tag, "...")


def show_input(node: Node, name: str, kind: str) -> str:
    arguments, method, before = node.kids[ARGS].kids, name.rpartition(".")[2], ""
    if kind == "function":
        text = f"{name}({listed(arguments)})"
    elif kind == "constructor":
        text = f"{show(arguments[0])}({listed(arguments[1:])})"
    else:
        receiver, rest = arguments[0], listed(arguments[1:])
        owner = show(receiver)
        if receiver.tag == "object" and receiver.kids[1:]:
            before, owner = f"x = {show(receiver.kids[0])}; " + "".join(f"x{show(step)}; " for step in receiver.kids[1:]), "x"
        forms = {"getter": "{}.{}", "setter": "{}.{} = {}", "deleter": "del {}.{}"}
        text = forms.get(kind, "{}.{}({})").format(owner, method, rest)
    text += "".join(f"({listed(later.kids)})" for later in node.kids[THEN].kids) + USES.get(node.meta, "")
    around = [*node.kids[FILES].kids, *node.kids[ENV].kids, *node.kids[GLOBALS].kids]
    return before + text + (f", with {listed(around)}" if around else "")
