"""A fingerprint of the code behind a script.

Snakemake watches a rule's script but not the modules that it imports. As a parameter, the fingerprint
reruns a job when their code changes, and not when a comment, a docstring or the layout does.
"""

import ast
import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jointchip.locations import PACKAGE, WORKFLOW


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    # Several times as fast as ast.walk, which visits every expression too.
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield child
            yield from _statements(child)


def _files_of(module: str) -> list[Path]:
    package, *parts = module.split(".")
    base = PACKAGE.joinpath(*parts)
    candidates = (base.with_suffix(".py"), base / "__init__.py")
    return [path for path in candidates if package == "jointchip" and parts and path.is_file()]


@cache
def parsed(path: Path) -> tuple[str, list[Path]]:
    """A file's syntax without its docstrings, and the files of the package that it imports."""
    tree, modules = ast.parse(path.read_bytes()), []
    for node in _statements(tree):
        match node:
            case ast.ImportFrom(module=str(module)):
                modules += [module, *(f"{module}.{alias.name}" for alias in node.names)]
            case ast.Import():
                modules += [alias.name for alias in node.names]
            case ast.Expr(value=ast.Constant(value=str()) as docstring):
                docstring.value = ""
    return ast.dump(tree, annotate_fields=False), [file for name in modules for file in _files_of(name)]


@cache
def fingerprint(script: str, resources: str = "") -> str:
    """Covers scripts/`script`.py, all that it imports from the package, and a folder of `resources`."""
    pending, syntax = [WORKFLOW / "scripts" / f"{script}.py"], {}
    while pending:
        if (path := pending.pop()) not in syntax:
            syntax[path], imported = parsed(path)
            pending += imported
    files = (WORKFLOW / "resources" / resources).glob("[!.]*") if resources else ()
    contents = [*map(str.encode, syntax.values()), *map(Path.read_bytes, files)]
    return hashlib.sha256(b"".join(sorted(contents))).hexdigest()[:16]


def code_of(script: str, resources: str = "") -> Callable[[Any], str]:
    """The fingerprint as a parameter, worked out only if the rule has a job."""
    return lambda wildcards: fingerprint(script, resources)
