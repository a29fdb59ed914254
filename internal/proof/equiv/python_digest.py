"""Compile each text on standard input, and print a digest of its program.

Line numbers are left out, and so are the names of local variables where
nothing can read them. Docstrings and the annotations that Python keeps count.
"""

from __future__ import annotations

import ast
import base64
import hashlib
import json
import re
import sys
import warnings
from types import CodeType

# With one of these, a function can read the names of its variables.
READS_LOCALS = frozenset({"locals", "vars", "dir", "eval", "exec", "query", "f_locals", "_getframe", "currentframe"})
VARARGS, VARKEYWORDS = 0x04, 0x08


def describe(value: object, *, with_names: bool) -> object:
    """Spell a constant so that 1, 1.0 and True differ, and a set has one order."""
    if isinstance(value, CodeType):
        return describe_code(value, with_names=with_names)
    if isinstance(value, tuple):
        return ["tuple", [describe(item, with_names=with_names) for item in value]]
    if isinstance(value, frozenset):
        return ["set", sorted(repr(describe(item, with_names=with_names)) for item in value)]
    if type(value) is int:
        return hex(value)
    return ascii(value) + type(value).__name__


def describe_code(code: CodeType, *, with_names: bool) -> object:
    """Spell all of a code object that decides what it does."""
    parameters = code.co_argcount + code.co_kwonlyargcount
    parameters += bool(code.co_flags & VARARGS) + bool(code.co_flags & VARKEYWORDS)
    # A helper elsewhere may look a variable up by a name in a string, as a template or a query does.
    words = {word for constant in code.co_consts if isinstance(constant, str) for word in re.findall(r"\w+", constant)}
    return [
        getattr(code, "co_qualname", code.co_name),
        [code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags],
        [name if with_names or i < parameters or name in words else "" for i, name in enumerate(code.co_varnames)],
        [code.co_names, code.co_cellvars, code.co_freevars],
        code.co_code.hex(),
        getattr(code, "co_exceptiontable", b"").hex(),
        [describe(constant, with_names=with_names) for constant in code.co_consts],
    ]


def digest(value: object) -> str:
    """Shorten a description."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def program_of(content: bytes) -> dict[str, str]:
    """Compile one text, without running it."""
    tree = ast.parse(content)
    annotations = []
    with_names = False
    for node in ast.walk(tree):
        if isinstance(node, ast.AnnAssign):
            annotations.append(ast.dump(node.annotation))
        name = getattr(node, "id", None) or getattr(node, "attr", None)
        with_names = with_names or name in READS_LOCALS
        # On one line, the compiler leaves no instruction that only marks a line.
        if hasattr(node, "lineno"):
            vars(node).update(lineno=1, end_lineno=1, col_offset=0, end_col_offset=0)
    code = compile(tree, "", "exec", dont_inherit=True, optimize=0)
    return {"code": digest(describe(code, with_names=with_names)), "erased": digest(annotations)}


def main() -> None:
    """Answer for each text, in order."""
    warnings.simplefilter("ignore")
    programs = []
    for text in json.load(sys.stdin):
        try:
            programs.append(program_of(base64.b64decode(text["content"] or "")))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            version = f"Python {sys.version_info.major}.{sys.version_info.minor}"
            programs.append({"error": f"{version} says {getattr(error, 'msg', None) or type(error).__name__}"})
    json.dump(programs, sys.stdout)


if __name__ == "__main__":
    main()
